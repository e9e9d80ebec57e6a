//! The unit that declares the entry point, its modes and its whole interface.

use ir::grammar::OperandKind;
use ir::{Id, Op, Version};
use sema::constant::{SpecKind, Value};
use sema::definitions::Signature;
use sema::modes::Aspect;
use sema::qualifiers::{Slot, Storage};
use sema::types::Ty;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode};
use syntax::ItemKey;
use workspace::Stage;

use super::functions::initialiser_symbol;
use super::unit::{Lowerer, Unit};

impl Lowerer<'_> {
    /// `initialisers` are the items whose globals get their values before `main` runs.
    pub fn entry(mut self, main: &Signature, initialisers: &[ItemKey]) -> Option<Unit> {
        let stage = self.stage()?;
        let mut listed = Vec::new();
        for variable in &self.interface.variables {
            let declared = &variable.declared;
            self.locate(declared.at.unwrap_or(main.at));
            match &declared.value {
                Some(Value::Specialised(spec)) if declared.is_folded() => {
                    let id = self.specialised(*spec);
                    if matches!(spec.kind, SpecKind::Operation(..)) && self.b.is_spec_constant(id) {
                        self.b.name(id, declared.name.as_str());
                    }
                }
                _ if declared.is_folded() || variable.loose_index.is_some() => {}
                _ if variable.qualifiers.storage == Storage::RayPayload && stage == Stage::AnyHit => {}
                _ if declared.builtin.is_some() && !variable.is_used => {}
                _ => listed.push(self.global_variable(variable)),
            }
        }
        self.locate(main.at);
        let function = self.entry_function(main, initialisers);
        self.b.entry_point(crate::job::model_of(stage), function, super::ENTRY_POINT, &listed);
        self.execution_modes(function, stage);
        for (extension, capability) in [
            ("GL_EXT_ray_flags_primitive_culling", Capability::RayTraversalPrimitiveCullingKHR),
            ("GL_EXT_opacity_micromap", Capability::RayTracingOpacityMicromapEXT),
        ] {
            if self.features.has(extension) && (stage.is_ray_tracing() || self.features.has("GL_EXT_ray_query")) {
                self.b.capability(capability);
            }
        }
        Some(self.finish())
    }

    fn entry_function(&mut self, main: &Signature, initialisers: &[ItemKey]) -> Id {
        let void = self.ty(Ty::void());
        let main = self.b.import_function(main.key.as_str(), void, &[]);
        if initialisers.is_empty() {
            return main;
        }
        let mut callees: Vec<Id> =
            initialisers.iter().map(|&key| self.b.import_function(&initialiser_symbol(key), void, &[])).collect();
        callees.push(main);
        let (start, _) = self.b.begin_function("<start>", void, &[]);
        self.b.name(start, "start");
        for callee in callees {
            self.b.emit(Op::FunctionCall, void, &[callee]);
        }
        self.b.end_function();
        start
    }

    fn execution_modes(&mut self, function: Id, stage: Stage) {
        let interface = self.interface;
        let uses = |name| {
            interface
                .variables
                .iter()
                .any(|v| v.is_used && v.declared.builtin.is_some_and(|builtin| builtin.spirv == name))
        };
        let lacks = |aspect| interface.modes.find(aspect).is_none();
        let implied = [
            (stage == Stage::Fragment, ExecutionMode::OriginUpperLeft, None),
            (uses("FragDepth"), ExecutionMode::DepthReplacing, None),
            (uses("FragStencilRefEXT"), ExecutionMode::StencilRefReplacingEXT, None),
            (stage == Stage::Geometry && lacks(Aspect::Invocations), ExecutionMode::Invocations, Some(1)),
            (stage == Stage::TessEval && lacks(Aspect::Spacing), ExecutionMode::SpacingEqual, None),
            (stage == Stage::TessEval && lacks(Aspect::Winding), ExecutionMode::VertexOrderCcw, None),
            (
                interface.modes.0.iter().any(|mode| mode.spirv == "PostDepthCoverage"),
                ExecutionMode::EarlyFragmentTests,
                None,
            ),
            (interface.variables.iter().any(|v| v.qualifiers.get(Slot::XfbStride).is_some()), ExecutionMode::Xfb, None),
        ];
        for (_, mode, operand) in implied.into_iter().filter(|(holds, ..)| *holds) {
            self.b.execution_mode(function, mode, operand.as_slice());
        }
        for mode in interface.modes.0.iter().filter(|mode| !mode.spirv.is_empty()) {
            if let Some(known) = ExecutionMode::from_u32(self.enumerant(OperandKind::ExecutionMode, mode.spirv)) {
                self.b.execution_mode(function, known, mode.value.as_slice());
            }
        }
        if stage.has_workgroups() {
            self.workgroup_size(function);
        }
    }

    fn workgroup_size(&mut self, function: Id) {
        let modes = &self.interface.modes;
        let axes = modes.workgroup_axes();
        let specialised = if let Value::Specialised(size) = modes.workgroup_size() { Some(size) } else { None };
        // Before Vulkan 1.3, `LocalSizeId` needs a feature that a device may lack.
        if specialised.is_some() && self.is_at_least(Version::V1_6) {
            let ids = axes.map(|axis| self.specialised(axis));
            return self.b.execution_mode(function, ExecutionMode::LocalSizeId, &ids);
        }
        self.b.execution_mode(
            function,
            ExecutionMode::LocalSize,
            &axes.map(|axis| axis.default.as_index().unwrap_or(1)),
        );
        if let Some(size) = specialised {
            let id = self.specialised(size);
            self.b.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
    }
}
