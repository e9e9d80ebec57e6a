//! Global variables and their decorations.

use ir::grammar::OperandKind;
use ir::{Decorated, Id, Version};
use sema::builtins::BuiltinVariable;
use sema::interface::Variable;
use sema::qualifiers::{Flags, Qualifiers, Slot, Storage};
use sema::types::{ImageClass, Scalar, Ty};
use spirv::{Capability, Decoration, StorageClass};
use workspace::Stage;

use super::types::Form;
use super::unit::Lowerer;

fn flagged(flags: Flags, table: &[(Flags, Decoration)]) -> Vec<Decorated> {
    table
        .iter()
        .filter(|(flag, _)| flags.intersects(*flag))
        .map(|(_, decoration)| Decorated::new(*decoration, &[]))
        .collect()
}

fn numbered<'a>(qualifiers: &'a Qualifiers, table: &'a [(Slot, Decoration)]) -> impl Iterator<Item = Decorated> + 'a {
    table.iter().filter_map(|(slot, decoration)| Some(Decorated::new(*decoration, &[qualifiers.get(*slot)?])))
}

pub(super) fn memory_decorations(flags: Flags) -> Vec<Decorated> {
    let table = [
        (Flags::COHERENT | Flags::VOLATILE, Decoration::Coherent),
        (Flags::VOLATILE, Decoration::Volatile),
        (Flags::RESTRICT, Decoration::Restrict),
        (Flags::READ_ONLY, Decoration::NonWritable),
        (Flags::WRITE_ONLY, Decoration::NonReadable),
    ];
    flagged(flags, &table)
}

/// For an input or output, or a member of a block of them.
pub(super) fn varying_decorations(qualifiers: &Qualifiers) -> Vec<Decorated> {
    if !qualifiers.storage.is_varying() {
        return Vec::new();
    }
    let flags = [
        (Flags::FLAT, Decoration::Flat),
        (Flags::NO_PERSPECTIVE, Decoration::NoPerspective),
        (Flags::CENTROID, Decoration::Centroid),
        (Flags::SAMPLE, Decoration::Sample),
        (Flags::PATCH, Decoration::Patch),
        (Flags::INVARIANT, Decoration::Invariant),
        (Flags::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
        (Flags::PER_VERTEX, Decoration::PerVertexKHR),
    ];
    let slots = [
        (Slot::Location, Decoration::Location),
        (Slot::Component, Decoration::Component),
        (Slot::Index, Decoration::Index),
        (Slot::XfbOffset, Decoration::Offset),
    ];
    numbered(qualifiers, &slots).chain(flagged(qualifiers.flags, &flags)).collect()
}

impl Lowerer<'_> {
    pub fn storage_class(&self, qualifiers: &Qualifiers, ty: Ty) -> StorageClass {
        match qualifiers.storage {
            Storage::Private | Storage::InOut => StorageClass::Private,
            Storage::Input => StorageClass::Input,
            Storage::Output => StorageClass::Output,
            Storage::Uniform if !ty.is_block() && !qualifiers.has(Flags::BLOCK) => StorageClass::UniformConstant,
            Storage::Buffer if self.is_at_least(Version::V1_3) => StorageClass::StorageBuffer,
            Storage::Uniform | Storage::Buffer => StorageClass::Uniform,
            Storage::PushConstant => StorageClass::PushConstant,
            Storage::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
            Storage::Workgroup => StorageClass::Workgroup,
            Storage::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
            Storage::RayPayload => StorageClass::RayPayloadKHR,
            Storage::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
            Storage::HitAttribute => StorageClass::HitAttributeKHR,
            Storage::CallableData => StorageClass::CallableDataKHR,
            Storage::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
        }
    }

    /// Declares the variable in this unit, whole: the optimiser must see its decorations here too.
    pub fn global_variable(&mut self, variable: &Variable) -> Id {
        let (declared, class) = (&variable.declared, self.storage_class(&variable.qualifiers, variable.ty));
        if let Some(id) = self.b.symbol(declared.key.as_str()) {
            return id;
        }
        let pointee = self.stored_ty(variable.ty, Form::of_variable(variable));
        let first_value = declared.value.as_ref().map(|value| self.constant_value(value, variable.ty));
        let id = self.b.global_variable(declared.key.as_str(), class, pointee, first_value);
        let block_name = variable.ty.as_struct().map(|block| block.name).filter(|_| declared.name == "");
        if let Some(name) = block_name.or(Some(declared.name)).filter(|&name| name != "") {
            self.b.name(id, &name.as_str().replace("[].", "_"));
        }
        self.mark_precision(id, variable.ty);
        if variable.ty.is_unsized_array() {
            self.b.capability(Capability::RuntimeDescriptorArray);
        }
        for Decorated { decoration, operands } in self.decorations(variable) {
            self.b.decorate(id, decoration, &operands);
        }
        if class == StorageClass::Private {
            self.mark_aliased(id, variable.ty, Decoration::AliasedPointer);
        }
        id
    }

    /// SPIR-V asks of whatever holds a reference whether others may point to the same memory.
    pub fn mark_aliased(&mut self, holder: Id, ty: Ty, decoration: Decoration) {
        if ty.innermost().is_reference() {
            self.b.decorate(holder, decoration, &[]);
        }
    }

    fn decorations(&mut self, variable: &Variable) -> Vec<Decorated> {
        let mut qualifiers = variable.qualifiers.clone();
        if self.features.is_all_invariant && qualifiers.storage == Storage::Output {
            qualifiers.flags |= Flags::INVARIANT;
        }
        let mut decorations = variable
            .declared
            .builtin
            .filter(|builtin| !builtin.is_emulated())
            .map(|builtin| self.builtin_decorations(builtin, &mut qualifiers))
            .unwrap_or_default();
        decorations.extend(varying_decorations(&qualifiers));
        if let Some(block) = variable.ty.block() {
            // The members have the rest.
            let has_locations = block.members.iter().any(|member| member.qualifiers.get(Slot::Location).is_some());
            decorations.retain(|Decorated { decoration, .. }| match decoration {
                Decoration::Location => !has_locations,
                other => matches!(other, Decoration::Patch | Decoration::PerVertexKHR | Decoration::Invariant),
            });
        }
        if variable.is_resource() {
            let slots = [
                (Slot::Set, Decoration::DescriptorSet),
                (Slot::Binding, Decoration::Binding),
                (Slot::InputAttachment, Decoration::InputAttachmentIndex),
            ];
            decorations.extend(numbered(&qualifiers, &slots));
            let is_image = variable.ty.innermost().image().is_some_and(|image| image.class == ImageClass::Storage);
            if is_image || qualifiers.storage == Storage::Buffer {
                decorations.extend(memory_decorations(self.decorating(qualifiers.flags)));
            }
        }
        if qualifiers.get(Slot::XfbStride).is_some() && qualifiers.get(Slot::XfbBuffer).is_some() {
            decorations.extend(numbered(
                &qualifiers,
                &[(Slot::XfbBuffer, Decoration::XfbBuffer), (Slot::XfbStride, Decoration::XfbStride)],
            ));
        }
        decorations.extend(
            numbered(&qualifiers, &[(Slot::Stream, Decoration::Stream)]).filter(|stream| stream.operands[0] != 0),
        );
        decorations
    }

    /// Also adjusts the qualifiers to what Vulkan demands of this built-in.
    fn builtin_decorations(&mut self, builtin: &BuiltinVariable, qualifiers: &mut Qualifiers) -> Vec<Decorated> {
        if !builtin.capability.is_empty() {
            let capability = Capability::from_u32(self.enumerant(OperandKind::Capability, builtin.capability));
            capability.into_iter().for_each(|capability| self.b.capability(capability));
        }
        let stage = self.stage();
        if stage == Some(Stage::Fragment)
            && qualifiers.storage == Storage::Input
            && builtin.ty.contains_scalar(Scalar::is_integer)
        {
            qualifiers.flags |= Flags::FLAT;
        }
        if builtin.spirv.ends_with("IndicesEXT") {
            qualifiers.flags -= Flags::PER_PRIMITIVE;
        }
        let number = self.enumerant(OperandKind::BuiltIn, builtin.spirv);
        let is_volatile = self.changes_while_running(builtin) && !self.follows_vulkan_model();
        let volatile = is_volatile.then(|| Decorated::new(Decoration::Volatile, &[]));
        std::iter::once(Decorated::new(Decoration::BuiltIn, &[number])).chain(volatile).collect()
    }

    pub fn changes_while_running(&self, builtin: &BuiltinVariable) -> bool {
        let stage = self.context.stage;
        match builtin.spirv {
            "HelperInvocation" => self.is_at_least(Version::V1_6),
            "RayTmaxKHR" => stage == Stage::Intersection,
            other => other.starts_with("Subgroup") && stage.is_ray_tracing() && stage != Stage::AnyHit,
        }
    }
}
