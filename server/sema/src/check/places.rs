//! What may be read and written.

use workspace::Stage;

use super::Checker;
use crate::codes;
use crate::constant::Value;
use crate::dialect::Latitude;
use crate::hir::{ExprId, ExprKind, LocalId, Operation};
use crate::objects::{Access, ObjectKind};
use crate::qualifiers::{Flags, Storage};
use crate::types::{Ty, TyKind};

/// The variable that an expression is part of.
pub(crate) struct Place {
    pub name: &'static str,
    pub storage: Storage,
    /// Those of the variable and of every member on the way.
    pub flags: Flags,
    pub local: Option<LocalId>,
    pub is_behind_reference: bool,
    is_in_resource: bool,
    repeats_component: bool,
    /// The index applied to the variable itself.
    first_index: Option<ExprId>,
}

impl Checker<'_> {
    pub fn place(&self, id: ExprId) -> Option<Place> {
        let root = |name, storage, flags, local| {
            Some(Place {
                name,
                storage,
                flags,
                local,
                is_behind_reference: false,
                is_in_resource: false,
                repeats_component: false,
                first_index: None,
            })
        };
        match &self.body[id].kind {
            ExprKind::Local(id) => {
                root(self.body[*id].name.as_str(), Storage::Private, self.body[*id].flags, Some(*id))
            }
            ExprKind::Global(global) => {
                root(global.name.as_str(), global.qualifiers.storage, global.qualifiers.flags, None)
            }
            ExprKind::Dereference(reference) => {
                let TyKind::Reference(block) = self.ty(*reference).kind() else { return None };
                let place = root("", Storage::Buffer, self.referent(*block)?.qualifiers.flags, None)?;
                Some(Place { is_behind_reference: true, ..place })
            }
            ExprKind::Contents(resource) | ExprKind::Counter(resource) => self.resource_place(*resource),
            ExprKind::Texel(operands) => self.resource_place(operands[0]),
            ExprKind::Retyped(inner) | ExprKind::Bits(inner, _) => {
                let is_patch = self.ty(*inner).object().is_some_and(|object| object.is_patch());
                let place = self.place(*inner)?;
                Some(Place { flags: if is_patch { Flags::CONST } else { place.flags }, ..place })
            }
            ExprKind::Assign { target, gives_old_value: false, .. } if self.allows(Latitude::AssignmentIsPlace) => {
                self.place(*target)
            }
            ExprKind::NonUniform(inner) if self.ty(id).is_opaque() || self.ty(id).is_block() => self.place(*inner),
            ExprKind::Operation(Operation::Index, operands) => {
                let place = self.place(operands[0])?;
                Some(Place { first_index: place.first_index.or(Some(operands[1])), ..place })
            }
            ExprKind::Operation(Operation::Member(index), operands) => {
                let (mut place, member) =
                    (self.place(operands[0])?, &self.ty(operands[0]).as_struct()?.members[*index as usize]);
                place.flags |= member.qualifiers.flags;
                if place.name.is_empty() {
                    place.name = member.name.as_str();
                }
                Some(place)
            }
            ExprKind::Operation(Operation::Swizzle(swizzle), operands) => {
                let (mut place, picked) = (self.place(operands[0])?, swizzle.components());
                place.repeats_component |= (1..picked.len()).any(|at| picked[..at].contains(&picked[at]));
                Some(place)
            }
            _ => None,
        }
    }

    fn resource_place(&self, resource: ExprId) -> Option<Place> {
        let (object, name) = (self.ty(resource).object()?, self.place(resource).map_or("", |place| place.name));
        let (storage, flags) = match object.access {
            _ if object.kind == ObjectKind::Constants => (Storage::Uniform, Flags::empty()),
            Access::Read => (Storage::Buffer, Flags::READ_ONLY),
            Access::Write | Access::Ordered => (Storage::Buffer, Flags::empty()),
        };
        Some(Place {
            name,
            storage,
            flags,
            local: None,
            is_behind_reference: false,
            is_in_resource: true,
            repeats_component: false,
            first_index: None,
        })
    }

    /// Checks that the whole of an expression's value can be read.
    pub fn read(&mut self, id: ExprId) -> ExprId {
        let (ty, at) = (self.ty(id), self.range(id));
        if ty.is_block() {
            return self.fail(codes::INVALID_TYPE, at, "a block cannot be used as a whole; use its members".into());
        }
        if ty.is_unsized_array() && !ty.innermost().is_object() {
            return self.fail(codes::INVALID_ARRAY_SIZE, at, "an array with no size cannot be used as a whole".into());
        }
        match self.place(id) {
            Some(place) if place.flags.contains(Flags::WRITE_ONLY) && !ty.innermost().is_opaque() => {
                self.report(codes::NOT_READABLE, at, format!("cannot read `{}`: it is `writeonly`", place.name));
                id
            }
            _ => id,
        }
    }

    fn is_another_vertex(&self, output: &Place) -> bool {
        let is_own = |index: ExprId| match &self.body[index].kind {
            ExprKind::Global(global) => global.builtin.is_some_and(|builtin| builtin.spirv == "InvocationId"),
            other => *other == ExprKind::Value(Value::Error),
        };
        self.stage() == Some(Stage::TessControl)
            && !output.flags.contains(Flags::PATCH)
            && output.first_index.is_some_and(|index| !is_own(index))
    }

    /// Checks that an expression can be written, and notes that it is.
    pub fn write(&mut self, id: ExprId) -> bool {
        let (ty, at) = (self.ty(id), self.range(id));
        if ty.is_error() {
            return false;
        }
        let Some(place) = self.place(id) else {
            let reason = match self.body[id].kind {
                ExprKind::Value(Value::Error) => return false,
                ExprKind::Value(_) => "a constant",
                _ => "a computed value, not a variable",
            };
            self.report(codes::NOT_ASSIGNABLE, at, format!("cannot assign to this: it is {reason}"));
            return false;
        };
        let reason = match place.storage {
            _ if place.flags.contains(Flags::CONST) => "it is `const`",
            Storage::Input => "it is an input",
            Storage::Uniform | Storage::PushConstant => "it is a uniform",
            Storage::ShaderRecord => "a shader record is read-only",
            Storage::TaskPayload if self.stage() == Some(Stage::Mesh) => "only the task stage writes the payload",
            Storage::HitAttribute if !self.features.is_in(&[Stage::Intersection]) => {
                "only the intersection stage writes it"
            }
            Storage::Buffer if ty.innermost().is_object() => "it is bound by the host",
            _ if ty.contains(&|part| part.is_opaque() || part.is_block() || Ty::is_unsized_array(part)) => {
                "its type cannot be assigned"
            }
            _ if place.is_in_resource && place.flags.contains(Flags::READ_ONLY) => "its type lacks `RW`",
            _ if place.flags.contains(Flags::READ_ONLY) && place.local.is_none() => "it is `readonly`",
            Storage::Output if self.is_another_vertex(&place) => {
                "an invocation may write only the element `gl_InvocationID`"
            }
            _ if place.repeats_component => "the swizzle repeats a component",
            _ => {
                self.body.is_precise |= place.flags.contains(Flags::PRECISE);
                if let Some(local) = place.local {
                    self.body.locals[local.0 as usize].is_written = true;
                }
                return true;
            }
        };
        self.report(codes::NOT_ASSIGNABLE, at, format!("cannot assign to `{}`: {reason}", place.name));
        false
    }
}
