//! The Vulkan memory model, in which each access says what the older model says once, of the variable.

use ir::{Id, Op};
use sema::Coherence;
use sema::qualifiers::Flags;
use spirv::{Capability, ImageOperands, MemoryAccess, MemorySemantics, Scope, StorageClass};

use super::operators::Ids;
use super::places::Place;
use super::unit::Lowerer;

impl Lowerer<'_> {
    pub fn follows_vulkan_model(&self) -> bool {
        self.features.coherence.is_some()
    }

    /// What is left of a variable's qualifiers to decorate it with.
    pub fn decorating(&self, flags: Flags) -> Flags {
        if self.follows_vulkan_model() { flags - Flags::COHERENT - Flags::VOLATILE } else { flags }
    }

    /// The scope of an operation that names none.
    pub fn widest_scope(&mut self) -> Id {
        let is_narrow = self.features.coherence == Some(Coherence::QueueFamily);
        let scope = self.b.constant_u32(if is_narrow { Scope::QueueFamily } else { Scope::Device } as u32);
        self.allow_scope(scope);
        scope
    }

    pub fn allow_scope(&mut self, scope: Id) {
        if self.follows_vulkan_model() && self.literal(scope).is_none_or(|scope| scope == Scope::Device as u32) {
            self.b.capability(Capability::VulkanMemoryModelDeviceScope);
        }
    }

    /// The mask of a load or store, and the scope that follows any alignment.
    pub fn modelled_access(&mut self, place: &Place, is_store: bool) -> (MemoryAccess, Option<Id>) {
        use StorageClass::*;
        let scope = match place.class {
            UniformConstant => return (MemoryAccess::NONE, None),
            _ if !self.follows_vulkan_model() => return (MemoryAccess::NONE, None),
            Workgroup => Some(self.b.constant_u32(Scope::Workgroup as u32)),
            Uniform | StorageBuffer | PhysicalStorageBuffer => {
                place.flags.intersects(Flags::COHERENT | Flags::VOLATILE).then(|| self.widest_scope())
            }
            _ => None,
        };
        let shares = if is_store { MemoryAccess::MAKE_POINTER_AVAILABLE } else { MemoryAccess::MAKE_POINTER_VISIBLE };
        let mut mask = scope.map_or(MemoryAccess::NONE, |_| shares | MemoryAccess::NON_PRIVATE_POINTER);
        if place.flags.contains(Flags::NON_PRIVATE)
            && matches!(place.class, Uniform | StorageBuffer | PhysicalStorageBuffer)
        {
            mask |= MemoryAccess::NON_PRIVATE_POINTER;
        }
        mask.set(MemoryAccess::VOLATILE, place.flags.contains(Flags::VOLATILE));
        (mask, scope)
    }

    /// The same for reading or writing a storage image.
    pub fn modelled_texel(&mut self, image: &Place, is_store: bool) -> (ImageOperands, Option<Id>) {
        if !self.follows_vulkan_model() || !image.flags.intersects(Flags::COHERENT | Flags::VOLATILE) {
            let is_ordered = self.follows_vulkan_model() && image.flags.contains(Flags::NON_PRIVATE);
            return (if is_ordered { ImageOperands::NON_PRIVATE_TEXEL } else { ImageOperands::NONE }, None);
        }
        let shares = if is_store { ImageOperands::MAKE_TEXEL_AVAILABLE } else { ImageOperands::MAKE_TEXEL_VISIBLE };
        let mut mask = shares | ImageOperands::NON_PRIVATE_TEXEL;
        mask.set(ImageOperands::VOLATILE_TEXEL, image.flags.contains(Flags::VOLATILE));
        (mask, Some(self.widest_scope()))
    }

    /// Adjusts the operands of a barrier, which end with its memory scope and its semantics.
    pub fn model_barrier(&mut self, op: Op, operands: &mut Ids, names_scope: bool) {
        let ([.., scope, semantics], true) = (operands.as_mut_slice(), self.follows_vulkan_model()) else { return };
        if names_scope {
            return self.allow_scope(*scope);
        }
        let mut bits = MemorySemantics::from_bits_retain(self.literal(*semantics).unwrap_or(0));
        if op == Op::ControlBarrier && bits.is_empty() {
            // The older model orders a patch's outputs without being told.
            bits = MemorySemantics::OUTPUT_MEMORY | MemorySemantics::ACQUIRE_RELEASE;
            *scope = self.b.constant_u32(Scope::Workgroup as u32);
        } else if self.literal(*scope) == Some(Scope::Device as u32) {
            *scope = self.widest_scope();
        }
        *semantics =
            self.b.constant_u32((bits | MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE).bits());
    }
}
