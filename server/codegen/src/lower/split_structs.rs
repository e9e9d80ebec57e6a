//! Structs that hold samplers, as arguments and parameters: each of their members is passed by itself.

use ir::Id;
use sema::hir::{ExprId, ExprKind, Operation};
use sema::sampler_structs::{leaf_types, leaves};
use sema::types::Ty;
use spirv::StorageClass;

use super::places::{Binding, Place};
use super::types::Form;
use super::unit::Lowerer;

fn is_by_pointer(leaf: Ty) -> bool {
    leaf.innermost().is_opaque()
}

impl Lowerer<'_> {
    pub fn split_parameter_types(&mut self, ty: Ty) -> Vec<Id> {
        let passed = |leaf| {
            let id = self.ty(leaf);
            if is_by_pointer(leaf) { self.b.type_pointer(StorageClass::UniformConstant, id) } else { id }
        };
        leaf_types(ty).into_iter().map(passed).collect()
    }

    pub fn bind_split(&mut self, ty: Ty, parameters: &mut impl Iterator<Item = Id>) -> Binding {
        let bind = |(leaf, id)| {
            if is_by_pointer(leaf) {
                return Place::new(id, StorageClass::UniformConstant, leaf, Form::default());
            }
            let copy = self.temporary(leaf);
            self.store(&copy, id);
            copy
        };
        Binding::Split(leaf_types(ty).into_iter().zip(parameters).map(bind).collect())
    }

    pub fn split_arguments(&mut self, argument: ExprId) -> Vec<Id> {
        let places = self.split_places(argument);
        places
            .iter()
            .map(|place| if is_by_pointer(place.ty) { self.pointer(place) } else { self.load(place) })
            .collect()
    }

    /// Where the members of such a struct lie, or those within one of its parts.
    pub fn split_places(&mut self, id: ExprId) -> Vec<Place> {
        match &self.body[id].kind {
            ExprKind::Global(global) => leaves(global).iter().map(|leaf| self.global_place(leaf)).collect(),
            ExprKind::Local(local) if let Some(Binding::Split(places)) = &self.locals[local.0 as usize] => {
                places.clone()
            }
            ExprKind::Operation(Operation::Index, operands) => {
                let (mut places, index) = (self.split_places(operands[0]), self.value(operands[1]));
                places.iter_mut().for_each(|place| self.enter_element(place, index));
                places
            }
            ExprKind::Operation(Operation::Member(index), operands) => {
                let owner = self.body[operands[0]].ty;
                let earlier = (0..*index as usize).filter_map(|member| owner.part(member));
                let start = earlier.map(|member| leaf_types(member).len()).sum();
                self.split_places(operands[0])
                    .into_iter()
                    .skip(start)
                    .take(leaf_types(self.body[id].ty).len())
                    .collect()
            }
            _ => {
                self.unsupported("computing a struct that holds samplers");
                Vec::new()
            }
        }
    }
}
