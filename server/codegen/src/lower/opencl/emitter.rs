//! The state of one round of lowering a kernel.

use ir::{Builder, Id, NO_ID, Op, Version};
use rustc_hash::FxHashMap;
use sema::features;
use sema::hir::Body;
use sema::opencl::kernels::{Kernel, Shared};
use sema::types::{Scalar, Ty};
use spirv::{Capability, Decoration};
use syntax::{Anchor, ItemKey, Symbol, TokenRange};
use workspace::{Db, File};

use super::Unit;
use super::addresses::{Address, PointerVariable};
use super::facts::{Facts, ObjectId};
use super::jumps::{Construct, Label};
use crate::Failure;

/// Calls that are lowered in place, and pointers to one of many objects, can multiply a kernel's size without bound.
const MOST_INSTRUCTIONS: usize = 1_000_000;

#[derive(Clone)]
pub(super) enum Value {
    Nothing,
    Data(Id),
    Pointer(Address),
    /// An image or a sampler, by its position among the kernel's arguments.
    Argument(usize),
    /// By its bits.
    LiteralSampler(u32),
}

/// What a local stands for.
#[derive(Clone)]
pub(super) enum Binding {
    Object(ObjectId),
    Pointer(PointerVariable),
    /// It never changes, and nothing points to it.
    Fixed(Value),
}

/// Where one of several branches leaves a result.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Nothing,
    Data(Id, Ty),
    Pointer(PointerVariable),
}

/// One call of a function of the source.
pub(super) struct Frame<'a> {
    pub body: &'a Body,
    /// The item whose tokens `body` counts; `None` for a built-in.
    pub item: Option<ItemKey>,
    pub locals: Vec<Option<Binding>>,
    /// For a call that is lowered in place: the construct that a `return` leaves, and where its value goes.
    pub exit: Option<(usize, Slot)>,
    pub labels: Vec<Label>,
    /// A jump can pass over a declaration here, so not every use is sure to come after it.
    pub skips_declarations: bool,
}

/// The function of the module that is open.
#[derive(Default)]
pub(super) struct Routine {
    pub constructs: Vec<Construct>,
    /// The variable that says which jump is on its way out of several constructs.
    pub pending_jump: Option<Id>,
    /// The number of the classes of pointers that lie in its memory.
    pub stored_pointers: usize,
}

pub(super) struct Emitter<'a> {
    pub b: Builder,
    pub db: &'a dyn Db,
    pub file: File,
    pub kernel: &'a Kernel,
    pub shared: &'a Shared,
    pub facts: &'a mut Facts,
    pub frame: Frame<'a>,
    pub routine: Routine,
    /// How many of the facts' objects and classes this round has met.
    pub object_count: usize,
    pub class_count: usize,
    /// Each object's variable, and that for the pointers in a raw one.
    pub variables: FxHashMap<(ObjectId, bool), Id>,
    /// The constants of the program, and its strings.
    pub named_objects: FxHashMap<(Symbol, bool), ObjectId>,
    /// The constants whose initialisers are being lowered.
    pub initialising: Vec<(Symbol, ObjectId)>,
    pub types: FxHashMap<(Ty, bool), Id>,
    /// The block of plain arguments.
    pub cluster: Id,
    /// It waits for other work-items' writes to buffers.
    pub orders_buffers: bool,
    pub call_depth: u32,
    pub call_count: u32,
    forbids_contraction: bool,
    positions: Vec<Anchor>,
    failure: Option<Failure>,
}

impl<'a> Frame<'a> {
    pub fn new(body: &'a Body, item: Option<ItemKey>) -> Frame<'a> {
        let (locals, skips_declarations) = (vec![None; body.locals.len()], body.has_labels());
        Frame { body, item, locals, exit: None, labels: Vec::new(), skips_declarations }
    }
}

impl<'a> Emitter<'a> {
    pub fn new(
        db: &'a dyn Db,
        file: File,
        kernel: &'a Kernel,
        shared: &'a Shared,
        facts: &'a mut Facts,
    ) -> Emitter<'a> {
        static NO_CODE: std::sync::LazyLock<Body> = std::sync::LazyLock::new(Body::default);
        let features = features(db, file);
        let mut b = Builder::new(Version::new(1, features.settings.spirv_minor_version()));
        b.capability(Capability::Shader);
        Emitter {
            b,
            db,
            file,
            kernel,
            shared,
            facts,
            frame: Frame::new(&NO_CODE, None),
            routine: Routine::default(),
            object_count: 0,
            class_count: 0,
            variables: FxHashMap::default(),
            named_objects: FxHashMap::default(),
            initialising: Vec::new(),
            types: FxHashMap::default(),
            cluster: NO_ID,
            orders_buffers: false,
            call_depth: 0,
            call_count: 0,
            forbids_contraction: sema::opencl::forbids_contraction(features),
            positions: Vec::new(),
            failure: None,
        }
    }

    pub fn finish(self) -> Unit {
        let mut module = self.b.finish();
        let unmet = match self.failure {
            Some(failure) => Some(failure),
            None if self.facts.have_grown => None,
            None => crate::lower::requirements::declare(&mut module).err().map(Failure::Uncompilable),
        };
        Unit { module, positions: self.positions, failure: unmet }
    }

    /// Gives up on the kernel. The checker has a note for whatever it can foresee.
    pub fn unsupported(&mut self, what: &str) -> Id {
        let message = format!("`{}`: {what} is not supported", self.kernel.signature.name);
        self.failure.get_or_insert(Failure::Uncompilable(message));
        NO_ID
    }

    /// For what the checker should have ruled out.
    pub fn unexpected(&mut self, what: &str) -> Id {
        self.failure.get_or_insert(Failure::Internal(format!("code generation met {what}")));
        NO_ID
    }

    /// Once it is, no more rounds follow, since what they would number may differ.
    pub fn is_too_large(&mut self) -> bool {
        let is_too_large = self.b.size() + self.call_count as usize > MOST_INSTRUCTIONS;
        if is_too_large {
            self.unsupported(&format!("a kernel of more than {MOST_INSTRUCTIONS} instructions"));
            self.facts.are_final = true;
        }
        is_too_large
    }

    pub fn is_at_least(&self, version: Version) -> bool {
        self.b.module().version >= version
    }

    /// Attributes to these tokens what `lower` emits.
    pub fn at<R>(&mut self, tokens: TokenRange, lower: impl FnOnce(&mut Self) -> R) -> R {
        let Some(item) = self.frame.item else { return lower(self) };
        let outer = self.locate(Anchor { item, tokens });
        let result = lower(self);
        self.b.set_position(outer);
        result
    }

    pub fn locate(&mut self, anchor: Anchor) -> ir::Position {
        if self.positions.last() != Some(&anchor) {
            self.positions.push(anchor);
        }
        self.b.set_position(self.positions.len() as u32 - 1)
    }

    /// For a scalar or a vector of up to four, each component of which is one of SPIR-V's.
    pub fn emit(&mut self, op: Op, ty: Ty, operands: &[u32]) -> Id {
        let ty = self.native_type(ty);
        let id = self.b.emit(op, ty, operands);
        // A built-in's definition counts on each rounding that it spells.
        let is_exact = self.forbids_contraction || self.frame.item.is_none();
        if is_exact && matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv) {
            self.b.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    pub fn emit_word(&mut self, op: Op, operands: &[u32]) -> Id {
        self.emit(op, Scalar::U32.ty(), operands)
    }

    pub fn emit_truth(&mut self, op: Op, operands: &[u32]) -> Id {
        self.emit(op, Scalar::Bool.ty(), operands)
    }

    pub fn word(&mut self, value: i64) -> Id {
        self.b.constant_u32(value as u32)
    }

    /// The low word of a scalar that is a constant.
    pub fn known(&self, id: Id) -> Option<u32> {
        self.b.global(id).filter(|inst| matches!(inst.op, Op::Constant | Op::ConstantNull)).map(|inst| inst.arg(0))
    }

    /// A name that no other kernel's unit has.
    pub fn symbol(&self, name: impl std::fmt::Display) -> String {
        format!("{} {name}", self.kernel.signature.name)
    }
}
