//! The state of lowering one unit, and the one gate through which its instructions pass.

use ir::grammar::{self, OperandKind};
use ir::{Builder, Id, Module, NO_ID, Op, Version};
use rustc_hash::{FxHashMap, FxHashSet};
use sema::Features;
use sema::constant::{Lane, Spec};
use sema::entry_points::EntryPoint;
use sema::hir::Body;
use sema::interface::Interface;
use sema::layout::Layout;
use sema::qualifiers::ImageFormat;
use sema::types::{Scalar, Ty};
use spirv::{Capability, Decoration};
use syntax::{Anchor, ItemKey, TokenRange};
use workspace::Stage;

use super::functions::Callee;
use super::places::Binding;
use super::types::Form;
use crate::Failure;

/// The formats of the storage images that a call passes. They are part of an image's type in SPIR-V
/// but not in the source, so a function is compiled once for each list. Empty if it takes none.
pub(super) type Formats = Vec<Option<ImageFormat>>;

/// What code may count on, by the entry point that runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Context {
    pub stage: Stage,
    pub has_derivatives: bool,
}

impl Context {
    pub fn of(entry: &EntryPoint) -> Context {
        let has_derivatives =
            entry.wrapper.as_ref().map_or(entry.stage == Stage::Fragment, |wrapper| wrapper.has_derivatives);
        Context { stage: entry.stage, has_derivatives }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Unit {
    pub module: Module,
    /// What each of the module's positions stands for.
    pub positions: Vec<Anchor>,
    pub callees: Vec<Callee>,
    pub failure: Option<Failure>,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    pub merge: Id,
    pub next_iteration: Id,
}

pub(super) struct Lowerer<'a> {
    pub b: Builder,
    pub features: &'a Features,
    pub interface: &'a Interface,
    pub context: Context,
    pub body: &'a Body,
    /// The item whose tokens `body` counts; `None` if no text stands for it.
    pub item: Option<ItemKey>,
    /// No arithmetic may be reordered or fused.
    pub is_precise: bool,
    /// That of the function being lowered.
    pub symbol: String,
    positions: Vec<Anchor>,
    pub callees: Vec<Callee>,
    failure: Option<Failure>,
    pub types: FxHashMap<(Ty, Form), Id>,
    /// Those of the members of each struct that is reached through an address.
    pub offsets: FxHashMap<(Ty, Layout), Vec<u32>>,
    pub specs: FxHashMap<Spec, Id>,
    /// The variables that hold constants of the body, by where their lanes lie.
    pub tables: FxHashMap<(*const Lane, Ty), Id>,
    /// By local; `None` until it is declared, and for a constant.
    pub locals: Vec<Option<Binding>>,
    pub exits: Exits,
    non_uniform: FxHashSet<Id>,
    /// Instructions become specialisation constants rather than code.
    pub is_specialising: bool,
}

pub(super) fn is_relaxed(ty: Ty) -> bool {
    ty.innermost().scalar().is_some_and(Scalar::is_relaxed)
}

fn is_arithmetic(op: Op) -> bool {
    (Op::FNegate as u32..=Op::Dot as u32).contains(&(op as u32))
}

impl<'a> Lowerer<'a> {
    pub fn new(
        features: &'a Features,
        interface: &'a Interface,
        context: Context,
        body: &'a Body,
        item: Option<ItemKey>,
    ) -> Lowerer<'a> {
        let mut b = Builder::new(Version::new(1, features.settings.spirv_minor_version()));
        b.capability(Capability::Shader);
        match context.stage {
            Stage::Geometry => b.capability(Capability::Geometry),
            Stage::TessControl | Stage::TessEval => b.capability(Capability::Tessellation),
            Stage::Task | Stage::Mesh => b.capability(Capability::MeshShadingEXT),
            stage if stage.is_ray_tracing() => b.capability(Capability::RayTracingKHR),
            _ => {}
        }
        Lowerer {
            b,
            features,
            interface,
            context,
            body,
            item,
            is_precise: body.is_precise,
            symbol: String::new(),
            positions: Vec::new(),
            callees: Vec::new(),
            failure: None,
            types: FxHashMap::default(),
            offsets: FxHashMap::default(),
            specs: FxHashMap::default(),
            tables: FxHashMap::default(),
            locals: body.locals.iter().map(|_| None).collect(),
            exits: Exits::default(),
            non_uniform: FxHashSet::default(),
            is_specialising: false,
        }
    }

    pub fn finish(self) -> Unit {
        let follows_vulkan_model = self.follows_vulkan_model();
        let mut module = self.b.finish();
        if follows_vulkan_model {
            module.memory_model = spirv::MemoryModel::Vulkan;
            module.add_capability(Capability::VulkanMemoryModel);
        }
        let unmet = super::requirements::declare(&mut module).err().map(Failure::Uncompilable);
        Unit { module, positions: self.positions, callees: self.callees, failure: self.failure.or(unmet) }
    }

    pub fn stage(&self) -> Option<Stage> {
        Some(self.context.stage)
    }

    pub fn is_at_least(&self, version: Version) -> bool {
        self.b.module().version >= version
    }

    /// Gives up on the unit. The checker has a note for whatever it can foresee.
    pub fn unsupported(&mut self, what: &str) -> Id {
        self.failure.get_or_insert(Failure::Uncompilable(format!("{what} is not supported")));
        NO_ID
    }

    /// For what the checker should have ruled out.
    pub fn unexpected(&mut self, what: &str) -> Id {
        self.failure.get_or_insert(Failure::Internal(format!("code generation met {what}")));
        NO_ID
    }

    pub fn locate(&mut self, anchor: Anchor) -> ir::Position {
        if self.positions.last() != Some(&anchor) {
            self.positions.push(anchor);
        }
        self.b.set_position(self.positions.len() as u32 - 1)
    }

    /// Attributes to these tokens what `lower` emits.
    pub fn at<R>(&mut self, tokens: TokenRange, lower: impl FnOnce(&mut Self) -> R) -> R {
        let Some(item) = self.item else { return lower(self) };
        let outer = self.locate(Anchor { item, tokens });
        let result = lower(self);
        self.b.set_position(outer);
        result
    }

    pub fn emit(&mut self, op: Op, ty: Ty, operands: &[u32]) -> Id {
        let type_id = self.ty(ty);
        let id = self.emit_typed(op, type_id, operands);
        if !self.is_specialising && is_arithmetic(op) {
            self.mark_precision(id, ty);
        }
        id
    }

    /// For a result or a variable of this type.
    pub fn mark_precision(&mut self, id: Id, ty: Ty) {
        if is_relaxed(ty) {
            self.b.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
    }

    pub fn emit_typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        if self.is_specialising {
            return match op {
                Op::CompositeConstruct => self.b.constant_composite(ty, operands),
                _ => self.b.spec_constant_op(op, ty, operands),
            };
        }
        let id = self.b.emit(op, ty, operands);
        let is_arithmetic = is_arithmetic(op);
        if self.is_precise && is_arithmetic && self.is_float(ty) {
            self.b.decorate(id, Decoration::NoContraction, &[]);
        }
        let carries_on = is_arithmetic
            || matches!(
                op,
                Op::Bitcast | Op::AccessChain | Op::Load | Op::SampledImage | Op::Image | Op::ImageTexelPointer
            );
        let ids = if op == Op::Load { &operands[..1] } else { operands };
        if carries_on && ids.iter().any(|operand| self.is_non_uniform(*operand)) {
            self.mark_non_uniform(id);
        }
        id
    }

    fn is_float(&self, ty: Id) -> bool {
        self.b.global(ty).is_some_and(|ty| {
            ty.op == Op::TypeFloat || (matches!(ty.op, Op::TypeVector | Op::TypeMatrix) && self.is_float(ty.arg(0)))
        })
    }

    pub fn is_non_uniform(&self, id: Id) -> bool {
        !self.non_uniform.is_empty() && self.non_uniform.contains(&id)
    }

    pub fn mark_non_uniform(&mut self, id: Id) {
        self.non_uniform.insert(id);
        self.b.decorate(id, Decoration::NonUniform, &[]);
    }

    /// The number of an enumerant that a built-in's declaration or a layout names.
    pub fn enumerant(&mut self, kind: OperandKind, name: &str) -> u32 {
        grammar::enumerant(kind, name)
            .map_or_else(|| self.unexpected(&format!("the unknown {kind:?} `{name}`")), |found| found.value)
    }

    pub fn opcode(&mut self, name: &str) -> Op {
        grammar::opcode(name).unwrap_or_else(|| {
            self.unexpected(&format!("the unknown instruction `{name}`"));
            Op::Nop
        })
    }
}
