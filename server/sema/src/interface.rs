//! A program's globals as its module has them: sized, placed and bound.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Anchor, Symbol};
use workspace::{Db, File, Item, Stage};

use crate::builtins::BuiltinVariable;
use crate::call_graph::calls;
use crate::definitions::{Ambient, Global, Referent};
use crate::hir::{Declared, ExprKind, PayloadUse, UnsizedUse};
use crate::layout::{Layout, locations};
use crate::modes::{Mode, Modes};
use crate::qualifiers::{Flags, Packing, Qualifiers, Slot, Storage, Subject};
use crate::queries::{Usage, code, declarations, usages};
use crate::types::{Length, Member, Ty};
use crate::{features, sampler_structs};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Interface {
    pub stage: Option<Stage>,
    /// In order of declaration, then the built-ins that are used.
    pub variables: Vec<Variable>,
    indices: FxHashMap<Symbol, usize>,
    pub modes: Modes,
    referents: Vec<Arc<Referent>>,
    pub(crate) defaults: Vec<Qualifiers>,
    /// Those that set an offset, each with the number of variables before it.
    pub(crate) counter_defaults: Vec<(usize, Qualifiers)>,
    pub(crate) payload_uses: Vec<PayloadUse>,
    pub(crate) history: Vec<Event>,
    /// The methods that leave `this` as it is, by key.
    pub reading_methods: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its last declaration.
    pub declared: Arc<Global>,
    /// With the sizes that were left to the stage or to the indices used.
    pub ty: Ty,
    /// With the location or binding that was left to us.
    pub qualifiers: Qualifiers,
    /// A uniform outside any block is this member of [`Interface::loose_uniforms`].
    pub loose_index: Option<u32>,
    /// For a built-in, whether any code names it.
    pub is_used: bool,
    /// Tells a resource from the program's others, as a value. Never 0.
    pub handle: u32,
}

impl Variable {
    pub fn new(global: &Arc<Global>) -> Variable {
        Variable {
            declared: global.clone(),
            ty: global.ty,
            qualifiers: global.qualifiers.clone(),
            loose_index: None,
            is_used: false,
            handle: 0,
        }
    }

    /// Whether it needs a descriptor.
    pub fn is_resource(&self) -> bool {
        matches!(self.qualifiers.storage, Storage::Uniform | Storage::Buffer) && self.loose_index.is_none()
    }

    /// Whether it is an input or output that is matched by location.
    pub fn is_user_varying(&self) -> bool {
        self.qualifiers.storage.is_varying() && self.declared.builtin.is_none_or(|builtin| builtin.is_emulated())
    }
}

/// What bears on whether a later declaration of a variable comes too late, in the order of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// The first use of a built-in.
    Used(Arc<Global>),
    /// With the highest index that was used while it had no size.
    Redeclared(Arc<Global>, Option<u32>),
    BlockRedeclared(Storage, Anchor),
}

/// A built-in variable that a module has though its source does not name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Implied {
    pub variable: &'static BuiltinVariable,
    pub reason: &'static str,
    /// It must stay in the module even if nothing depends on it.
    pub is_kept: bool,
}

#[salsa::tracked(returns(deref))]
pub fn implied_builtins(db: &dyn Db, file: File) -> Vec<Implied> {
    features(db, file).rules().implied_builtins(db, file)
}

/// The highest constant index into an array with no size, or `None` once an index is not constant.
type HighestIndex = Option<u32>;

#[salsa::tracked]
pub fn interface(db: &dyn Db, file: File) -> Interface {
    let mut interface = Interface { stage: features(db, file).settings.stage, ..Interface::default() };
    let mut highest: FxHashMap<Symbol, HighestIndex> = FxHashMap::default();
    let (mut used_builtins, mut default_modes) = (Vec::new(), Vec::<Mode>::new());
    for (declared, usage) in declarations(db, file).zip(&**usages(db, file)) {
        interface.note_history(declared, usage, &highest);
        for global in &declared.globals {
            *interface.entry(global) = Variable::new(global);
        }
        for ambient in &declared.ambient {
            match ambient {
                Ambient::Mode(mode) => interface.modes.0.push(*mode),
                Ambient::Referent(referent) => interface.referents.push(referent.clone()),
                Ambient::Defaults(defaults) if defaults.get(Slot::Offset).is_some() => {
                    interface.counter_defaults.push((interface.variables.len(), defaults.clone()))
                }
                Ambient::Defaults(defaults) => interface.defaults.push(defaults.clone()),
                Ambient::Using { .. } => {}
            }
        }
        for payload in &usage.task_payloads {
            if let Some(&index) = interface.indices.get(payload) {
                interface.variables[index].qualifiers.storage = Storage::TaskPayload;
            }
        }
        default_modes.extend(&usage.default_modes);
        interface.payload_uses.extend(&usage.payload_uses);
        for used in &usage.unsized_uses {
            let so_far = highest.entry(used.global).or_insert(Some(0));
            *so_far = so_far.zip(used.index).map(|(a, b)| a.max(b));
        }
        used_builtins.extend(
            usage.builtin_variables.iter().filter(|_| declared.globals.iter().all(|global| global.builtin.is_none())),
        );
    }
    for mode in default_modes {
        if interface.modes.find(mode.aspect).is_none() {
            interface.modes.0.push(mode);
        }
    }
    for global in used_builtins {
        let source = global.builtin.and_then(|builtin| features(db, file).dialect().library().source_of(builtin));
        interface.entry(&source.map_or_else(|| global.clone(), |source| Arc::new(source.global()))).is_used = true;
    }
    for implied in implied_builtins(db, file) {
        interface.entry(&Arc::new(implied.variable.global())).is_used = true;
    }
    for variable in interface.variables.iter_mut().filter(|variable| !variable.ty.innermost().is_object()) {
        let ty = interface.modes.sized(interface.stage, &variable.qualifiers, variable.ty);
        variable.ty =
            sized_by_use(ty, &variable.qualifiers, highest.get(&variable.declared.key).copied().unwrap_or(Some(0)));
        variable.ty = with_sized_members(variable, &highest).unwrap_or(variable.ty);
    }
    features(db, file).rules().complete_interface(&mut interface, features(db, file));
    interface
}

/// The part of the interface that one item's code needs, so that changes elsewhere leave it alone.
#[salsa::tracked]
pub fn item_interface<'db>(db: &'db dyn Db, item: Item<'db>) -> Interface {
    let (whole, library) = (interface(db, item.root(db)), features(db, item.root(db)).dialect().library());
    let mut part = Interface { stage: whole.stage, referents: whole.referents.clone(), ..Interface::default() };
    let mut add = |variable: Option<&Variable>| {
        if let Some(variable) = variable {
            part.entry(&variable.declared).clone_from(variable);
        }
    };
    let mut reading_methods = Vec::new();
    for body in code(db, item) {
        for expr in &body.exprs {
            match &expr.kind {
                ExprKind::Global(global) if sampler_structs::is_one(global.ty) => {
                    sampler_structs::leaves(global).iter().for_each(|leaf| add(whole.variable(leaf.key)));
                    add(whole.loose_uniforms());
                }
                ExprKind::Global(global) => {
                    let source = global.builtin.and_then(|builtin| library.source_of(builtin)).map(|source| source.key);
                    let variable = whole.variable(source.unwrap_or(global.key));
                    add(variable);
                    add(variable.and_then(|variable| variable.loose_index).and_then(|_| whole.loose_uniforms()));
                }
                ExprKind::Call(callee, _) if callee.receiver.is_some() => {
                    reading_methods.extend(calls(db, item.root(db)).only_reads(callee.key).then_some(callee.key));
                }
                _ => {}
            }
        }
        body.payload_uses.iter().for_each(|used| add(whole.payload(used.storage, used.location)));
    }
    add(whole.task_payload());
    Interface { reading_methods, ..part }
}

/// Only a buffer's last member keeps no size.
fn with_sized_members(variable: &Variable, highest: &FxHashMap<Symbol, HighestIndex>) -> Option<Ty> {
    let block = variable.ty.block()?;
    let is_buffer = matches!(variable.qualifiers.storage, Storage::Buffer | Storage::ShaderRecord);
    let count = block.members.len().saturating_sub(is_buffer.into());
    let mut members =
        block.members[..count].iter().any(|member| member.ty.is_unsized_array()).then(|| block.members.clone())?;
    for (index, member) in members[..count].iter_mut().enumerate() {
        let highest = highest.get(&UnsizedUse::member_key(variable.declared.key, index)).copied().flatten();
        member.ty = sized_by_use(member.ty, &member.qualifiers, highest.or(Some(0)));
    }
    Some(variable.ty.with_innermost(Ty::structure(block.name, members, true)))
}

fn sized_by_use(ty: Ty, qualifiers: &Qualifiers, highest: HighestIndex) -> Ty {
    /// What a built-in array such as `gl_ClipDistance` may need when any element can be read.
    const LARGEST_BUILTIN_ARRAY: u32 = 8;
    let Some((element, length)) = ty.as_array() else { return ty };
    let length = match (length, highest) {
        (Length::Unsized, Some(highest)) => Length::Fixed(highest.saturating_add(1)),
        (Length::Unsized, None) if qualifiers.storage.is_varying() => Length::Fixed(LARGEST_BUILTIN_ARRAY),
        _ => length,
    };
    Ty::array(sized_by_use(element, qualifiers, highest), length)
}

impl Interface {
    /// The key of the block that gathers loose uniforms.
    pub(crate) const LOOSE_UNIFORMS: &str = "<loose uniforms>";

    fn note_history(&mut self, declared: &Declared, usage: &Usage, highest: &FxHashMap<Symbol, HighestIndex>) {
        for ambient in &declared.ambient {
            if let Ambient::Defaults(Qualifiers { storage, subject: Some(subject), .. }) = ambient
                && let Subject::BuiltinBlock(_, at) = **subject
            {
                self.history.push(Event::BlockRedeclared(*storage, at));
            }
        }
        for global in &declared.globals {
            if global.builtin.is_some() || self.indices.contains_key(&global.key) {
                self.history.push(Event::Redeclared(global.clone(), highest.get(&global.key).copied().flatten()));
            }
        }
        if declared.globals.iter().all(|global| global.builtin.is_none()) {
            for global in &usage.builtin_variables {
                if !self.history.iter().any(|event| matches!(event, Event::Used(used) if used.key == global.key)) {
                    self.history.push(Event::Used(global.clone()));
                }
            }
        }
    }

    /// As OpenGL does when it links a program.
    pub(crate) fn complete(&mut self) {
        self.gather_loose_uniforms("gl_DefaultUniformBlock", Packing::Std140);
        self.assign_places();
    }

    /// Gives a binding or a location to whatever lacks one.
    pub(crate) fn assign_places(&mut self) {
        self.assign_bindings();
        self.assign_strides();
        self.assign_locations(Storage::Input);
        self.assign_locations(Storage::Output);
    }

    pub fn variable(&self, key: Symbol) -> Option<&Variable> {
        self.indices.get(&key).map(|&index| &self.variables[index])
    }

    pub fn loose_uniforms(&self) -> Option<&Variable> {
        self.variable(Symbol::new(Interface::LOOSE_UNIFORMS))
    }

    pub fn task_payload(&self) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.qualifiers.storage == Storage::TaskPayload)
    }

    pub fn referent(&self, name: Symbol) -> Option<&Referent> {
        self.referents.iter().find(|referent| referent.name == name).map(|referent| &**referent)
    }

    /// The payload or callable data at a location, outgoing or incoming. `storage` is the outgoing kind.
    pub fn payload(&self, storage: Storage, location: u32) -> Option<&Variable> {
        let incoming =
            if storage == Storage::RayPayload { Storage::IncomingRayPayload } else { Storage::IncomingCallableData };
        let located = |wanted| {
            self.variables
                .iter()
                .find(|v| v.qualifiers.storage == wanted && v.qualifiers.get(Slot::Location) == Some(location))
        };
        located(storage).or_else(|| located(incoming))
    }

    /// A variable's type without the dimension that counts vertices or primitives.
    pub fn per_vertex_type(&self, variable: &Variable) -> Ty {
        let is_arrayed = self.modes.arrayed_length(self.stage, &variable.qualifiers).is_some();
        variable.ty.as_array().filter(|_| is_arrayed).map_or(variable.ty, |(element, _)| element)
    }

    /// The first location and the type of each part of a varying that has a location.
    pub(crate) fn located_parts(&self, variable: &Variable) -> Vec<(u32, Ty, Qualifiers)> {
        let ty = self.per_vertex_type(variable);
        let members = ty.as_struct().map_or(&[][..], |block| &block.members);
        let located = |ty, qualifiers: &Qualifiers| Some((qualifiers.get(Slot::Location)?, ty, qualifiers.clone()));
        let parts: Vec<_> = members.iter().filter_map(|member| located(member.ty, &member.qualifiers)).collect();
        if parts.is_empty() { Vec::from_iter(located(ty, &variable.qualifiers)) } else { parts }
    }

    fn entry(&mut self, global: &Arc<Global>) -> &mut Variable {
        let index = *self.indices.entry(global.key).or_insert(self.variables.len());
        if index == self.variables.len() {
            self.variables.push(Variable::new(global));
        }
        &mut self.variables[index]
    }

    /// Those with an offset of their own come first, in the order of those offsets.
    pub(crate) fn gather_loose_uniforms(&mut self, name: &str, packing: Packing) {
        let is_loose = |variable: &Variable| {
            variable.qualifiers.storage == Storage::Uniform
                && !variable.ty.is_block()
                && !variable.ty.contains(&|part| part.is_opaque() || part.is_object())
        };
        let Some(first) = self.variables.iter().position(is_loose) else { return };
        let mut loose: Vec<&mut Variable> = self.variables.iter_mut().filter(|variable| is_loose(variable)).collect();
        loose.sort_by_key(|variable| variable.qualifiers.get(Slot::Offset).unwrap_or(u32::MAX));
        let mut members = Vec::new();
        for variable in loose {
            variable.loose_index = Some(members.len() as u32);
            let mut qualifiers = Qualifiers::of(Storage::Private, variable.qualifiers.flags & Flags::MAJORNESS);
            qualifiers.inherit(&variable.qualifiers, &[Slot::Offset]);
            members.push(Member { name: variable.declared.name, ty: variable.ty, qualifiers });
        }
        let mut qualifiers = Qualifiers::of(Storage::Uniform, Flags::empty());
        qualifiers.packing = Some(packing);
        let (key, ty) = (Symbol::new(Interface::LOOSE_UNIFORMS), Ty::structure(Symbol::new(name), members, true));
        self.variables.insert(first, Variable::new(&Arc::new(Global::new(Symbol::empty(), key, ty, qualifiers))));
        self.reindex();
    }

    /// To be called once variables have been added or moved.
    pub(crate) fn reindex(&mut self) {
        self.indices =
            self.variables.iter().enumerate().map(|(index, variable)| (variable.declared.key, index)).collect();
    }

    fn assign_bindings(&mut self) {
        let set = |variable: &Variable| variable.qualifiers.get(Slot::Set).unwrap_or(0);
        let stated = |variable: &Variable| Some((set(variable), variable.qualifiers.get(Slot::Binding)?));
        let mut taken: FxHashSet<(u32, u32)> = self.variables.iter().filter_map(stated).collect();
        for variable in self.variables.iter_mut().filter(|variable| variable.is_resource()) {
            let set = set(variable);
            let binding =
                variable.qualifiers.get(Slot::Binding).or_else(|| (0..).find(|&free| taken.insert((set, free))));
            variable.qualifiers.set(Slot::Set, set);
            variable.qualifiers.set(Slot::Binding, binding.unwrap_or(0));
        }
    }

    /// Transform feedback: each captured output states its buffer, and that buffer's stride.
    fn assign_strides(&mut self) {
        let buffer = |qualifiers: &Qualifiers| qualifiers.get(Slot::XfbBuffer).unwrap_or(0);
        let end = |ty, qualifiers: &Qualifiers| {
            Some(qualifiers.get(Slot::XfbOffset)?.saturating_add(Layout::new(Packing::Scalar).extent(ty).size))
        };
        let captured_end = |variable: &Variable| match variable.ty.block() {
            Some(block) => block.members.iter().filter_map(|member| end(member.ty, &member.qualifiers)).max(),
            None => end(variable.ty, &variable.qualifiers),
        };
        let mut strides: FxHashMap<u32, u32> = FxHashMap::default();
        let needed = self.variables.iter().map(|variable| (&variable.qualifiers, captured_end(variable)));
        for (qualifiers, end) in needed.chain(self.defaults.iter().map(|defaults| (defaults, None))) {
            let stride = strides.entry(buffer(qualifiers)).or_default();
            *stride = qualifiers.get(Slot::XfbStride).max(end).unwrap_or(0).max(*stride);
        }
        for variable in self.variables.iter_mut().filter(|variable| captured_end(variable).is_some()) {
            let buffer = buffer(&variable.qualifiers);
            variable.qualifiers.set(Slot::XfbBuffer, buffer);
            variable.qualifiers.set(Slot::XfbStride, strides[&buffer]);
        }
    }

    fn assign_locations(&mut self, storage: Storage) {
        let varyings = || {
            self.variables.iter().enumerate().filter(|(_, v)| v.is_user_varying() && v.qualifiers.storage == storage)
        };
        let stated = varyings().flat_map(|(_, variable)| self.located_parts(variable));
        let mut taken: Vec<_> = stated.map(|(first, ty, _)| first..first.saturating_add(locations(ty))).collect();
        taken.sort_by_key(|range| range.start);
        let (mut assigned, mut next) = (Vec::new(), 0u32);
        for (index, variable) in varyings().filter(|(_, variable)| self.located_parts(variable).is_empty()) {
            let count = locations(self.per_vertex_type(variable));
            for range in &taken {
                if range.start < next.saturating_add(count) && next < range.end {
                    next = range.end;
                }
            }
            assigned.push((index, next));
            next = next.saturating_add(count);
        }
        for (index, location) in assigned {
            self.variables[index].qualifiers.set(Slot::Location, location);
        }
    }
}
