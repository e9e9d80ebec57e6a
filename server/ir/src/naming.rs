//! Chooses the name of every id in a listing.
//!
//! A name is a stem, or a stem and an ordinal counted among the ids with that stem. Stems come from
//! debug names, from what a type or constant is, and from the source function and variable that a
//! value came from or is computed for. So an edit renames only the values that share a stem with it.

use std::fmt::Write;
use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::grammar::{self, OperandKind};
use crate::{Block, Definitions, Function, Id, Inst, Module, NO_ID, NumberType};

/// Stems built from other names stop growing here.
const LONGEST_STEM: usize = 64;
/// A broken module's pointers may lead in a circle.
const LONGEST_CHAIN: usize = 16;
const COMPONENTS: [&str; 4] = ["_x", "_y", "_z", "_w"];

#[derive(Default)]
struct Stem {
    text: String,
    last_ordinal: u32,
    /// Whether the stem alone is somebody's name.
    used_bare: bool,
}

#[derive(Clone, Copy, Default)]
struct Name {
    stem: u32,
    /// 0 for the stem alone.
    ordinal: u32,
}

#[derive(Default)]
pub(crate) struct Names {
    stems: Vec<Stem>,
    stem_index: FxHashMap<String, u32>,
    names: Vec<Option<Name>>,
    /// Stems such as `a_1`, which the stem `a` must not reach by counting.
    reserved: FxHashSet<(u32, u32)>,
}

impl Names {
    /// Names the ids of `module` that have no name yet.
    pub fn add(&mut self, module: &Module, files: &[Id], bound: Id) {
        self.names.resize(self.names.len().max(bound as usize), None);
        let mut given: FxHashMap<Id, String> = FxHashMap::default();
        for inst in module.names.iter().filter(|inst| inst.op == Op::Name) {
            // A mangled signature adds nothing to a function's name.
            let name = inst.string(1);
            let name = name.split('(').next().unwrap_or_default();
            if !name.is_empty() {
                given.entry(inst.arg(0)).or_insert_with(|| sanitised(name));
            }
        }
        for entry in module.entry_points.iter().filter(|entry| !entry.name.is_empty()) {
            given.entry(entry.function).or_insert_with(|| sanitised(&entry.name));
        }
        files.iter().for_each(|&file| self.give(file, "file"));
        for function in &module.functions {
            self.give(function.id(), given.get(&function.id()).map_or("function", String::as_str));
        }
        self.name_declarations(module, &given);
        let members = module.names.iter().filter(|inst| inst.op == Op::MemberName);
        let mut facts = Facts {
            debug_names: &given,
            member_names: members.map(|inst| ((inst.arg(0), inst.arg(1)), inst)).collect(),
            definitions: module.definitions(),
            origins: &module.origins,
            origin_stems: vec![None; module.origins.len()],
            purposes: vec![None; bound as usize],
            is_compiled: module.source.language.is_some(),
        };
        module.functions.iter().for_each(|function| self.name_locals(function, &mut facts));
    }

    fn bare(&self, id: Id) -> String {
        let mut name = String::new();
        self.push_bare(id, &mut name);
        name
    }

    #[inline]
    pub fn push(&self, id: Id, out: &mut String) {
        out.push('%');
        self.push_bare(id, out);
    }

    fn push_bare(&self, id: Id, out: &mut String) {
        match self.get(id) {
            Some(name) => {
                out.push_str(&self.stems[name.stem as usize].text);
                if name.ordinal != 0 {
                    out.push('_');
                    push_number(name.ordinal, out);
                }
            }
            None => push_number(id, out),
        }
    }

    /// The length of what [`Names::push`] appends.
    pub fn length(&self, id: Id) -> usize {
        let digits = |number: u32| number.checked_ilog10().map_or(0, |log| log as usize + 2);
        self.get(id).map_or(digits(id), |name| 1 + self.stems[name.stem as usize].text.len() + digits(name.ordinal))
    }

    fn get(&self, id: Id) -> Option<Name> {
        self.names.get(id as usize).copied().flatten()
    }

    fn stem(&mut self, text: &str) -> u32 {
        if let Some(&index) = self.stem_index.get(text) {
            return index;
        }
        let index = self.stems.len() as u32;
        self.stems.push(Stem { text: text.to_owned(), ..Stem::default() });
        self.stem_index.insert(text.to_owned(), index);
        index
    }

    /// Names `id` `text`, or as near to it as is free.
    fn give(&mut self, id: Id, text: &str) {
        if self.get(id).is_some() {
            return;
        }
        let stem = self.stem(text);
        let counted = text.rsplit_once('_').and_then(|(prefix, digits)| Some((prefix, digits.parse::<u32>().ok()?)));
        let counted = counted.map(|(prefix, ordinal)| (self.stem(prefix), ordinal));
        let was_counted =
            counted.is_some_and(|(prefix, n)| (1..=self.stems[prefix as usize].last_ordinal).contains(&n));
        if was_counted || std::mem::replace(&mut self.stems[stem as usize].used_bare, true) {
            self.count(id, stem);
        } else if let Some(slot) = self.names.get_mut(id as usize) {
            *slot = Some(Name { stem, ordinal: 0 });
            self.reserved.extend(counted);
        }
    }

    /// Names `id` with the next ordinal of `stem`.
    fn count(&mut self, id: Id, stem: u32) {
        if self.get(id).is_some() {
            return;
        }
        let ordinal = &mut self.stems[stem as usize].last_ordinal;
        *ordinal += 1;
        while self.reserved.contains(&(stem, *ordinal)) {
            *ordinal += 1;
        }
        if let Some(slot) = self.names.get_mut(id as usize) {
            *slot = Some(Name { stem, ordinal: *ordinal });
        }
    }

    fn name_declarations(&mut self, module: &Module, given: &FxHashMap<Id, String>) {
        let mut numbers = FxHashMap::default();
        let mut text = String::new();
        let declarations = [&module.imports, &module.debug, &module.annotations, &module.globals, &module.trailer];
        for inst in declarations.into_iter().flatten().filter(|inst| inst.id != NO_ID) {
            numbers.extend(NumberType::of(inst).map(|number| (inst.id, number)));
            text.clear();
            match given.get(&inst.id) {
                Some(name) => text.push_str(name),
                None => self.describe(inst, numbers.get(&inst.ty).copied(), &mut text),
            }
            self.give(inst.id, &text);
        }
    }

    /// A stem that says what an unnamed declaration is.
    fn describe(&self, inst: &Inst, number: Option<NumberType>, out: &mut String) {
        let enumerant = |kind, at| {
            let found = grammar::enumeration(kind).and_then(|known| known.by_value(inst.arg(at)));
            found.map_or("", |enumerant| enumerant.name.as_str())
        };
        let (prefix, parts): (String, &[Id]) = match inst.op {
            Op::TypeInt => {
                let name = match inst.arg(0) {
                    8 => "char",
                    16 => "short",
                    64 => "long",
                    _ => "int",
                };
                (format!("{}{name}", if inst.arg(1) == 0 { "u" } else { "" }), &[])
            }
            Op::TypeFloat if inst.arg(0) == 16 => ("half".to_owned(), &[]),
            Op::TypeFloat if inst.arg(0) == 64 => ("double".to_owned(), &[]),
            Op::TypeVector | Op::TypeMatrix => {
                _ = write!(out, "{}{}", if inst.op == Op::TypeVector { "v" } else { "mat" }, inst.arg(1));
                self.push_bare(inst.arg(0), out);
                return out.truncate(LONGEST_STEM);
            }
            Op::TypeArray | Op::TypeRuntimeArray => ("array".to_owned(), &inst.args),
            Op::TypePointer => (format!("ptr_{}", enumerant(OperandKind::StorageClass, 0)), inst.args_from(1)),
            Op::TypeFunction => ("fn".to_owned(), &inst.args),
            Op::TypeImage => {
                (format!("image{}", enumerant(OperandKind::Dim, 1)), inst.args.get(..1).unwrap_or_default())
            }
            Op::TypeSampledImage => ("sampled".to_owned(), &inst.args),
            Op::ConstantTrue => ("true".to_owned(), &[]),
            Op::ConstantFalse => ("false".to_owned(), &[]),
            Op::ConstantNull => ("null".to_owned(), std::slice::from_ref(&inst.ty)),
            Op::Undef => ("undef".to_owned(), std::slice::from_ref(&inst.ty)),
            Op::Constant | Op::ConstantComposite => return self.describe_constant(inst, number, out),
            Op::Variable => (enumerant(OperandKind::StorageClass, 0).to_lowercase(), &[]),
            Op::ExtInstImport => (sanitised(&inst.string(0)), &[]),
            op => (grammar::describe(op).name.trim_start_matches("Type").to_lowercase(), &[]),
        };
        out.push_str(&prefix);
        for &part in parts.iter().take(8) {
            out.push('_');
            self.push_bare(part, out);
        }
        out.truncate(LONGEST_STEM);
    }

    fn describe_constant(&self, inst: &Inst, number: Option<NumberType>, out: &mut String) {
        self.push_bare(inst.ty, out);
        let mut text = String::new();
        if let Some(number) = number {
            number.format(number.bits(&inst.args), &mut text);
            out.push('_');
            out.extend(text.chars().map(|c| match c {
                '-' => 'n',
                '.' | '+' => '_',
                c => c,
            }));
        } else if inst.args.len() <= 4 {
            let is_splat = inst.args.iter().all(|&part| part == inst.arg(0));
            for &part in inst.args.iter().take(if is_splat { 1 } else { 4 }) {
                text.clear();
                self.push_bare(part, &mut text);
                out.push('_');
                out.push_str(text.split_once('_').map_or(&text, |(_, value)| value));
            }
        }
        out.truncate(LONGEST_STEM);
    }

    fn name_locals(&mut self, function: &Function, facts: &mut Facts<'_>) {
        let own = self.stem(&self.bare(function.id()));
        let roles = if facts.is_compiled { block_roles(function) } else { FxHashMap::default() };
        for parameter in &function.parameters {
            self.name_local(parameter.id, own, facts.given(parameter.id));
        }
        for block in &function.blocks {
            if facts.is_compiled {
                self.find_purposes(block, own, facts);
            }
            let stem = block.insts.last().map_or(own, |terminator| self.stem_of(terminator, own, facts));
            let role = roles.get(&block.label).copied().unwrap_or("block");
            self.name_local(block.label, stem, facts.given(block.label).or(Some(role)));
            for inst in block.insts.iter().filter(|inst| inst.id != NO_ID) {
                let given = facts.given(inst.id);
                let stem = if given.is_some() { own } else { self.purposeful_stem(inst, own, facts) };
                self.name_local(inst.id, stem, given);
            }
        }
    }

    fn name_local(&mut self, id: Id, stem: u32, suffix: Option<&str>) {
        match suffix {
            Some(suffix) => self.give(id, &self.suffixed(stem, suffix)),
            None => self.count(id, stem),
        }
    }

    fn suffixed(&self, stem: u32, suffix: &str) -> String {
        [&self.stems[stem as usize].text, "_", suffix].concat()
    }

    /// The source function that an instruction came from, perhaps with a variable.
    fn stem_of(&mut self, inst: &Inst, own: u32, facts: &mut Facts<'_>) -> u32 {
        let index = (inst.origin as usize).wrapping_sub(1);
        match facts.origin_stems.get_mut(index) {
            Some(slot) => *slot.get_or_insert_with(|| self.stem(&sanitised(&facts.origins[index]))),
            None => own,
        }
    }

    /// As [`Names::stem_of`], narrowed by what the value is for. A value never takes another function's name.
    fn purposeful_stem(&mut self, inst: &Inst, own: u32, facts: &mut Facts<'_>) -> u32 {
        let stem = self.stem_of(inst, own, facts);
        let narrows = |purpose: &u32| {
            let rest = self.stems[*purpose as usize].text.strip_prefix(&self.stems[stem as usize].text);
            rest.is_some_and(|rest| rest.starts_with('_'))
        };
        facts.purpose(inst.id).filter(narrows).unwrap_or(stem)
    }

    /// Follows each value forward, within its block, to the variable, result, test or call that it is first computed
    /// for. Its ordinal is then counted among those alone, and the statements around it can come and go.
    fn find_purposes(&mut self, block: &Block, own: u32, facts: &mut Facts<'_>) {
        for inst in &block.insts {
            facts.set_purpose(inst.id, None);
        }
        for inst in block.insts.iter().rev() {
            let word = match inst.op {
                Op::Store => facts.place(inst.arg(0)),
                Op::ReturnValue => Some("result".into()),
                Op::BranchConditional | Op::Switch => Some("test".into()),
                Op::FunctionCall if facts.purpose(inst.id).is_none() => facts.given(inst.arg(0)).map(String::from),
                _ => None,
            };
            let stem = match (facts.given(inst.id), word) {
                (Some(name), _) => self.stem(&self.suffixed(own, name)),
                (None, Some(word)) => {
                    let stem = self.stem_of(inst, own, facts);
                    self.stem(&self.suffixed(stem, &word))
                }
                (None, None) => self.purposeful_stem(inst, own, facts),
            };
            facts.set_purpose(inst.id, Some(stem));
            inst.for_each_id(|id| facts.set_purpose(id, Some(stem)));
        }
    }
}

/// What the names of one module's locals are made from.
struct Facts<'a> {
    debug_names: &'a FxHashMap<Id, String>,
    member_names: FxHashMap<(Id, u32), &'a Inst>,
    definitions: Definitions<'a>,
    origins: &'a [String],
    origin_stems: Vec<Option<u32>>,
    /// For each value, the stem of what it is computed for.
    purposes: Vec<Option<u32>>,
    /// It has a source language, so there are statements and variables to name things after.
    is_compiled: bool,
}

impl<'a> Facts<'a> {
    fn given(&self, id: Id) -> Option<&'a str> {
        self.debug_names.get(&id).map(String::as_str)
    }

    fn purpose(&self, id: Id) -> Option<u32> {
        self.purposes.get(id as usize).copied().flatten()
    }

    fn set_purpose(&mut self, id: Id, stem: Option<u32>) {
        if let Some(slot) = self.purposes.get_mut(id as usize).filter(|_| id != NO_ID) {
            *slot = stem;
        }
    }

    /// The innermost variable or member that a pointer leads to, with the component if it is one of a vector's.
    fn place(&self, pointer: Id) -> Option<String> {
        let is_chain = |inst: &&Inst| matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain);
        let chain = |id| self.definitions.get(id).filter(is_chain);
        let chains: Vec<_> = successors(chain(pointer), |outer| chain(outer.arg(0))).take(LONGEST_CHAIN).collect();
        let variable = chains.last().map_or(pointer, |first| first.arg(0));
        let mut name = self.given(variable).map(String::from);
        let mut ty = self.definitions.type_of(variable)?.arg(1);
        for &index in chains.iter().rev().flat_map(|chain| chain.args_from(1)) {
            let (whole, number) = (self.definitions.get(ty)?, self.definitions.constant(index));
            ty = whole.arg(0);
            match (whole.op, number) {
                (Op::TypeStruct, Some(member)) => {
                    let given = self.member_names.get(&(whole.id, member)).map(|inst| sanitised(&inst.string(2)));
                    (name, ty) = (given.filter(|name| !name.is_empty()).or(name), whole.arg(member as usize));
                }
                (Op::TypeVector, Some(component @ 0..4)) => name.as_mut()?.push_str(COMPONENTS[component as usize]),
                _ => {}
            }
        }
        name
    }
}

/// The part that each block plays in a loop or a selection.
fn block_roles(function: &Function) -> FxHashMap<Id, &'static str> {
    let mut roles = FxHashMap::default();
    for block in &function.blocks {
        let (Some(merge), Some(branch)) = (block.merge(), block.insts.last()) else { continue };
        match (merge.op, branch.op) {
            (Op::LoopMerge, _) => {
                roles.extend([(merge.arg(1), "continue"), (block.label, "loop"), (merge.arg(0), "endloop")])
            }
            (_, Op::Switch) => {
                roles.extend(branch.targets().map(|case| (case, "case")).chain([(merge.arg(0), "endswitch")]))
            }
            _ => roles.extend([(branch.arg(1), "then"), (branch.arg(2), "else"), (merge.arg(0), "endif")]),
        }
    }
    roles
}

/// `name` in the characters that an id may have. A leading digit could clash with an unnamed id.
fn sanitised(name: &str) -> String {
    let guard = name.starts_with(|c: char| c.is_ascii_digit()).then_some('_');
    guard.into_iter().chain(name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })).collect()
}

/// Several times faster than `write!`, and called for most operands.
pub(crate) fn push_number(number: u32, out: &mut String) {
    let mut unit = 10u32.pow(number.checked_ilog10().unwrap_or(0));
    let mut rest = number;
    while unit > 1 {
        out.push(char::from(b'0' + (rest / unit) as u8));
        rest %= unit;
        unit /= 10;
    }
    out.push(char::from(b'0' + rest as u8));
}
