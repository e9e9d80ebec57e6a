//! Which work-item is running, and how many there are.

use ir::grammar::{self, OperandKind};
use ir::{Decorated, Id, Op, Version};
use sema::builtins::Overload;
use sema::types::{Scalar, Ty};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, StorageClass};

use super::emitter::Emitter;

const AXES: [char; 3] = ['x', 'y', 'z'];

fn triple() -> Ty {
    Ty::vector(Scalar::U32, 3)
}

impl Emitter<'_> {
    fn free_size(&mut self) -> [Id; 3] {
        [0, 1, 2].map(|id| self.specialised(id, 1, &format!("workgroup_size_{}", AXES[id as usize])))
    }

    fn global_offset(&mut self, first_id: u32, axis: u32) -> Id {
        self.specialised(first_id + axis, 0, &format!("global_offset_{}", AXES[axis as usize]))
    }

    /// The built-in constant overrides every kernel's own size, so where some have one, it is the last resort.
    pub fn declare_size(&mut self, function: Id) {
        if let Some(size) = self.kernel.required_size {
            return self.b.execution_mode(function, ExecutionMode::LocalSize, &size);
        }
        let (size, ty) = (self.free_size(), self.value_type(triple()));
        if self.shared.has_required_size && self.is_at_least(Version::V1_6) {
            return self.b.execution_mode(function, ExecutionMode::LocalSizeId, &size);
        }
        let builtin = Decorated::new(Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        self.b.intern_decorated(Op::SpecConstantComposite, ty, &size, &[builtin]);
    }

    pub fn input(&mut self, name: &str, ty: Ty) -> Id {
        let Some(builtin) = grammar::enumerant(OperandKind::BuiltIn, name) else { return self.unexpected(name) };
        if name.contains("Subgroup") {
            self.b.capability(Capability::GroupNonUniform);
        }
        let pointee = self.value_type(ty);
        let variable = self.b.global_variable(&format!("BuiltIn {name}"), StorageClass::Input, pointee, None);
        self.b.decorate(variable, Decoration::BuiltIn, &[builtin.value]);
        self.b.name(variable, name);
        self.emit(Op::Load, ty, &[variable])
    }

    /// What the host sets by one specialisation constant.
    pub fn host_constant(&mut self, overload: &Overload) -> Id {
        match (overload.name, self.shared.work_dimensions, self.shared.largest_subgroup) {
            ("get_work_dim", Some(id), _) => self.specialised(id, 3, "work_dim"),
            (_, _, Some(id)) => self.specialised(id, 1, "subgroup_max_size"),
            _ => self.unexpected("a specialisation constant that has no id"),
        }
    }

    /// One of three values. Past the third dimension, a count is 1 and an index 0.
    pub fn in_dimension(&mut self, overload: &Overload, dimension: Id) -> Id {
        let beyond = self.word(matches!(overload.instruction, "WorkgroupSize" | "NumWorkgroups").into());
        let wanted = self.known(dimension).map_or(0..3, |known| known.min(3)..known.saturating_add(1).min(3));
        let values = match (overload.instruction, self.kernel.required_size, self.shared.global_offset) {
            ("WorkgroupSize", Some(size), _) => Ok(size.map(|size| self.word(size.into()))),
            ("WorkgroupSize", None, _) => Ok(self.free_size()),
            ("OpSpecConstant", _, Some(first)) => Ok([0, 1, 2].map(|axis| self.global_offset(first, axis))),
            ("OpSpecConstant", _, None) => return beyond,
            (builtin, ..) => Err(self.input(builtin, triple())),
        };
        wanted.fold(beyond, |other, axis| {
            let mut value = match values {
                Ok(each) => each[axis as usize],
                Err(vector) => self.emit_word(Op::CompositeExtract, &[vector, axis]),
            };
            if let Some(first) = self.shared.global_offset.filter(|_| overload.name == "get_global_id") {
                let offset = self.global_offset(first, axis);
                value = self.emit_word(Op::IAdd, &[value, offset]);
            }
            if self.known(dimension).is_some() {
                return value;
            }
            let axis = self.word(axis.into());
            let is_wanted = self.emit_truth(Op::IEqual, &[dimension, axis]);
            self.emit_word(Op::Select, &[is_wanted, value, other])
        })
    }
}
