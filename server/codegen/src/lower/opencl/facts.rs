//! What one round of lowering learns for the next. Facts only grow, and only so far, so the rounds end.
//!
//! Objects and classes are numbered in the order in which lowering meets them, which no fact affects.

use rustc_hash::FxHashMap;
use sema::qualifiers::Flags;
use sema::types::{Scalar, Ty};
use smallvec::SmallVec;
use syntax::Symbol;

pub(super) type ObjectId = usize;
pub(super) type Targets = SmallVec<[ObjectId; 2]>;

#[derive(Default)]
pub(super) struct Facts {
    pub objects: Vec<Object>,
    pub classes: FxHashMap<ClassId, Class>,
    /// Memory that holds pointers is cast, so one may be read as another type than it was written as.
    pub mixes_pointers: bool,
    /// The type in which an image's texels are first read or written, by the argument's position.
    pub texels: Vec<(usize, Scalar)>,
    /// What the host must say of images, in the order in which it follows the push constants.
    pub channel_queries: Vec<(usize, ChannelQuery)>,
    pub have_grown: bool,
    /// The kernel cannot be compiled, whatever more is learnt.
    pub are_final: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChannelQuery {
    Order,
    DataType,
}

/// Some memory that a pointer can point into.
#[derive(Clone)]
pub(super) struct Object {
    pub name: Symbol,
    /// An array with no length, where the host decides that.
    pub ty: Ty,
    /// Its address space in the source.
    pub space: Flags,
    pub home: Home,
    /// It is accessed as what its type does not hold, so it is declared as an array of integers this many bytes wide.
    pub raw_unit: Option<u64>,
    /// The width in bytes of the atomic operations on it.
    pub atomic_unit: Option<u64>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Home {
    Function,
    /// With its bytes, of which those at the end may be left out if they are zero.
    Constant(std::rc::Rc<[u8]>),
    Workgroup {
        length_id: Option<u32>,
    },
    Buffer {
        binding: u32,
    },
}

/// The number of a variable, or that of a function with the kind of the pointers that lie in its memory.
pub(super) type ClassId = (usize, Option<Ty>);

/// The pointers that a variable may hold. Their offsets are `base` plus a multiple of `step`, and the variable
/// holds that multiple.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Class {
    pub targets: Targets,
    pub base: Option<i64>,
    pub step: i64,
}

impl Object {
    pub fn is_shared(&self) -> bool {
        matches!(self.home, Home::Workgroup { .. } | Home::Buffer { .. })
    }

    /// The width of its integers, if it is raw. An atomic operation needs one of its own width.
    pub fn unit(&self) -> Option<u64> {
        self.raw_unit.map(|unit| self.atomic_unit.unwrap_or(unit))
    }
}

impl Facts {
    pub fn make_raw(&mut self, object: ObjectId, access_size: u64) {
        let raw_unit = &mut self.objects[object].raw_unit;
        let narrowest = Some(raw_unit.unwrap_or(4).min(access_size));
        self.have_grown |= std::mem::replace(raw_unit, narrowest) != narrowest;
    }

    pub fn note_atomic(&mut self, object: ObjectId, size: u64) {
        let object = &mut self.objects[object];
        self.have_grown |= object.atomic_unit.is_none() && object.raw_unit.is_some();
        object.atomic_unit.get_or_insert(size);
    }

    /// Adds a pointer whose offset is `constant` plus multiples of the `strides`.
    pub fn widen(&mut self, class: ClassId, targets: &[ObjectId], constant: i64, strides: impl Iterator<Item = i64>) {
        let class = self.classes.entry(class).or_default();
        let before = class.clone();
        class.targets.extend(targets.iter().copied().filter(|target| !before.targets.contains(target)));
        let base = *class.base.get_or_insert(constant);
        class.step = strides.chain([constant.wrapping_sub(base)]).fold(class.step, greatest_common_divisor);
        self.have_grown |= *class != before;
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a.wrapping_abs() } else { greatest_common_divisor(b, a.wrapping_rem(b)) }
}
