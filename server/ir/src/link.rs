//! Joins separately generated units into one module.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, MemoryModel, Op};

use crate::{Block, EntryPoint, Function, Id, Inst, Module, NO_ID, NO_POSITION, Position, Version, Words};

/// Merges `units`, adding each one's base to its positions.
///
/// Ids with the same symbol become one, and a function's first definition replaces its imports.
/// Types, constants and strings are deduplicated. Everything keeps the order of the units.
pub fn link(units: &[(&Module, Position)]) -> Module {
    let version = units.iter().map(|(unit, _)| unit.version).max().unwrap_or(Version::V1_6);
    let mut linker = Linker {
        out: Module::new(version),
        by_symbol: FxHashMap::default(),
        interned: FxHashMap::default(),
        declared: FxHashSet::default(),
        variables: Vec::new(),
        variable_index: FxHashMap::default(),
        imported: Vec::new(),
        named: FxHashSet::default(),
        decorated: FxHashSet::default(),
    };
    for &(unit, base) in units {
        linker.add(unit, base);
    }
    linker.finish()
}

struct Linker<'a> {
    out: Module,
    by_symbol: FxHashMap<&'a str, Id>,
    interned: FxHashMap<Vec<u32>, Id>,
    /// The symbols whose declaration or definition has been copied, each with its opcode.
    declared: FxHashSet<(Op, Id)>,
    /// Held back until the end, since a later unit may bring the initialiser.
    variables: Vec<Inst>,
    variable_index: FxHashMap<Id, usize>,
    imported: Vec<(&'a Function, Id, Words)>,
    named: FxHashSet<Id>,
    decorated: FxHashSet<(Op, Words)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// Copied, and nobody else's.
    Own,
    /// Other units may describe it too.
    Shared,
    /// Dropped, with its names and decorations.
    Dropped,
}

/// How one unit's ids, positions and origins map to the linked module's.
struct Mapping {
    ids: Vec<Id>,
    fates: Vec<Fate>,
    position_base: Position,
    origin_base: u32,
}

impl Mapping {
    fn id(&mut self, id: Id, out: &mut Module) -> Id {
        match self.ids.get_mut(id as usize) {
            Some(slot) if id != NO_ID => {
                if *slot == NO_ID {
                    *slot = out.fresh_id();
                }
                *slot
            }
            _ => NO_ID,
        }
    }

    fn set(&mut self, id: Id, to: Id, fate: Fate) {
        if let Some(slot) = self.ids.get_mut(id as usize) {
            *slot = to;
            self.fates[id as usize] = fate;
        }
    }

    fn fate(&self, id: Id) -> Fate {
        self.fates.get(id as usize).copied().unwrap_or(Fate::Dropped)
    }

    fn position(&self, position: Position) -> Position {
        if position == NO_POSITION { position } else { position.saturating_add(self.position_base) }
    }

    /// A copy of `inst` with everything mapped but its result.
    fn operands(&mut self, inst: &Inst, out: &mut Module) -> Inst {
        let mut copy = Inst {
            ty: self.id(inst.ty, out),
            position: self.position(inst.position),
            origin: if inst.origin == 0 { 0 } else { inst.origin + self.origin_base },
            args: Words::from_slice(&inst.args),
            ..*inst
        };
        copy.for_each_id_mut(|id| *id = self.id(*id, out));
        copy
    }

    fn inst(&mut self, inst: &Inst, out: &mut Module) -> Inst {
        let mut copy = self.operands(inst, out);
        copy.id = self.id(inst.id, out);
        copy
    }

    fn insts(&mut self, insts: &[Inst], out: &mut Module) -> Vec<Inst> {
        insts.iter().map(|inst| self.inst(inst, out)).collect()
    }
}

impl<'a> Linker<'a> {
    fn add(&mut self, unit: &'a Module, position_base: Position) {
        let count = unit.bound as usize;
        let origin_base = self.out.origins.len() as u32;
        let mut map = Mapping { ids: vec![NO_ID; count], fates: vec![Fate::Own; count], position_base, origin_base };
        self.add_header(unit);
        for (id, symbol) in &unit.symbols {
            let shared = *self.by_symbol.entry(symbol).or_insert_with(|| self.out.fresh_id());
            map.set(*id, shared, Fate::Shared);
        }
        for inst in &unit.imports {
            let new = self.intern(inst, &[], &mut map);
            self.out.imports.extend(new);
        }
        for inst in &unit.debug {
            let new = self.intern(inst, &[], &mut map);
            self.out.debug.extend(new);
        }
        self.add_globals(unit, &mut map);
        for function in &unit.functions {
            self.add_function(function, &mut map);
        }
        self.add_entry_points(unit, &mut map);
        self.add_descriptions(unit, &mut map);
        let trailer = map.insts(&unit.trailer, &mut self.out);
        self.out.trailer.extend(trailer);
    }

    fn add_header(&mut self, unit: &Module) {
        let out = &mut self.out;
        unit.capabilities.iter().for_each(|&capability| out.add_capability(capability));
        unit.extensions.iter().for_each(|extension| out.add_extension(extension));
        if unit.addressing_model != AddressingModel::Logical {
            out.addressing_model = unit.addressing_model;
        }
        if unit.memory_model != MemoryModel::GLSL450 {
            out.memory_model = unit.memory_model;
        }
        out.source.language = out.source.language.or(unit.source.language);
        out.origins.extend_from_slice(&unit.origins);
    }

    /// Maps `inst` to an equal one if there is one, and else returns the copy to add.
    fn intern(&mut self, inst: &Inst, identity: &[&Inst], map: &mut Mapping) -> Option<Inst> {
        let mut copy = map.operands(inst, &mut self.out);
        let key = key(&copy, identity);
        if let Some(&equal) = self.interned.get(&key) {
            map.set(inst.id, equal, if inst.op == Op::TypeStruct { Fate::Dropped } else { Fate::Shared });
            return None;
        }
        copy.id = map.id(inst.id, &mut self.out);
        map.set(inst.id, copy.id, if inst.op == Op::TypeStruct { Fate::Own } else { Fate::Shared });
        self.interned.insert(key, copy.id);
        Some(copy)
    }

    fn add_globals(&mut self, unit: &Module, map: &mut Mapping) {
        let mut descriptions: FxHashMap<Id, Vec<&Inst>> = FxHashMap::default();
        for inst in unit.annotations.iter().chain(&unit.names) {
            descriptions.entry(inst.arg(0)).or_default().push(inst);
        }
        for inst in &unit.globals {
            let has_symbol = inst.op == Op::TypeForwardPointer || map.fate(inst.id) == Fate::Shared;
            let is_unique = matches!(inst.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse);
            if inst.is_variable() || inst.is_extended() {
                self.add_variable(inst, map);
            } else if has_symbol || is_unique {
                let copy = map.inst(inst, &mut self.out);
                if self.declared.insert((copy.op, if copy.id == NO_ID { copy.arg(0) } else { copy.id })) {
                    if copy.op == Op::TypePointer {
                        self.interned.entry(key(&copy, &[])).or_insert(copy.id);
                    }
                    self.out.globals.push(copy);
                }
            } else {
                let mut identity = descriptions.remove(&inst.id).unwrap_or_default();
                identity.retain(|description| inst.op == Op::TypeStruct || description.op != Op::Name);
                let new = self.intern(inst, &identity, map);
                self.out.globals.extend(new);
            }
        }
    }

    fn add_variable(&mut self, inst: &Inst, map: &mut Mapping) {
        let copy = map.inst(inst, &mut self.out);
        match self.variable_index.get(&copy.id) {
            Some(&index) if copy.args.len() > self.variables[index].args.len() => {
                self.variables[index].args = copy.args
            }
            Some(_) => {}
            None => {
                self.variable_index.insert(copy.id, self.variables.len());
                self.variables.push(copy);
            }
        }
    }

    fn add_function(&mut self, function: &'a Function, map: &mut Mapping) {
        let out = &mut self.out;
        let id = map.id(function.id(), out);
        if function.is_import() || !self.declared.insert((Op::Function, id)) {
            if function.is_import() && !self.declared.contains(&(Op::Function, id)) {
                let types = [function.def.ty, function.def.arg(1)].into_iter();
                let types = types.chain(function.parameters.iter().map(|parameter| parameter.ty));
                self.imported.push((function, id, types.map(|ty| map.id(ty, out)).collect()));
            }
            let locals = function.insts().skip(1).map(|inst| inst.id);
            locals
                .chain(function.blocks.iter().map(|block| block.label))
                .for_each(|id| map.set(id, NO_ID, Fate::Dropped));
            return;
        }
        let def = map.inst(&function.def, out);
        let parameters = map.insts(&function.parameters, out);
        let blocks = function.blocks.iter().map(|block| Block {
            label: map.id(block.label, out),
            position: map.position(block.position),
            insts: map.insts(&block.insts, out),
        });
        let blocks = blocks.collect();
        out.functions.push(Function { def, parameters, blocks });
    }

    fn add_entry_points(&mut self, unit: &Module, map: &mut Mapping) {
        let out = &mut self.out;
        for entry in &unit.entry_points {
            let function = map.id(entry.function, out);
            let interface = entry.interface.iter().map(|&id| map.id(id, out)).collect();
            let position = map.position(entry.position);
            out.entry_points.push(EntryPoint { function, interface, position, name: entry.name.clone(), ..*entry });
        }
        for mode in map.insts(&unit.execution_modes, out) {
            if !out.execution_modes.iter().any(|known| known.args == mode.args) {
                out.execution_modes.push(mode);
            }
        }
    }

    fn add_descriptions(&mut self, unit: &Module, map: &mut Mapping) {
        for inst in unit.names.iter().chain(&unit.annotations) {
            let fate = if inst.op == Op::DecorationGroup { Fate::Own } else { map.fate(inst.arg(0)) };
            if fate == Fate::Dropped {
                continue;
            }
            let copy = map.inst(inst, &mut self.out);
            if matches!(copy.op, Op::Name | Op::MemberName) {
                if fate == Fate::Own || self.named.insert(copy.arg(0)) {
                    self.out.names.push(copy);
                }
            } else if fate == Fate::Own || self.decorated.insert((copy.op, copy.args.clone())) {
                self.out.annotations.push(copy);
            }
        }
    }

    fn finish(mut self) -> Module {
        self.out.globals.append(&mut self.variables);
        // What nobody defines stays a declaration, for the verifier to report.
        for (import, id, types) in self.imported {
            if self.declared.insert((Op::Function, id)) {
                let def = Inst::new(Op::Function, types[0], id, &[import.def.arg(0), types[1]]);
                let parameter = |&ty| Inst::new(Op::FunctionParameter, ty, self.out.fresh_id(), &[]);
                let parameters = types[2..].iter().map(parameter).collect();
                self.out.functions.push(Function { def, parameters, blocks: Vec::new() });
            }
        }
        self.out
    }
}

/// Equal for two declarations exactly when they and the instructions that describe them are.
fn key(inst: &Inst, identity: &[&Inst]) -> Vec<u32> {
    let mut key = Vec::with_capacity(3 + inst.args.len() + 6 * identity.len());
    key.extend([inst.op as u32, inst.ty, inst.args.len() as u32]);
    key.extend_from_slice(&inst.args);
    for description in identity {
        key.extend([description.op as u32, description.args.len() as u32]);
        key.extend_from_slice(description.args_from(1));
    }
    key
}
