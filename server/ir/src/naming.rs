//! Chooses the name of every id in a listing.
//!
//! A name is a stem, or a stem and an ordinal counted among the ids with that stem. Stems come from
//! debug names, from what a type or constant is, and from the source function and variable that a
//! value came from. So an edit renames only the values that share a stem with it.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::grammar::{self, OperandKind};
use crate::{Function, Id, Inst, Module, NO_ID, NumberType};

/// Stems built from other names stop growing here.
const LONGEST_STEM: usize = 64;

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

pub(crate) struct Names {
    stems: Vec<Stem>,
    stem_index: FxHashMap<String, u32>,
    names: Vec<Option<Name>>,
    /// Stems such as `a_1`, which the stem `a` must not reach by counting.
    reserved: FxHashSet<(u32, u32)>,
}

impl Names {
    pub fn new(module: &Module, files: &[Id], bound: Id) -> Self {
        let mut names = Names {
            stems: Vec::new(),
            stem_index: FxHashMap::default(),
            names: vec![None; bound as usize],
            reserved: FxHashSet::default(),
        };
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
        files.iter().for_each(|&file| names.give(file, "file"));
        for function in &module.functions {
            names.give(function.id(), given.get(&function.id()).map_or("function", String::as_str));
        }
        names.name_declarations(module, &given);
        let mut origins = vec![None; module.origins.len()];
        for function in &module.functions {
            names.name_locals(function, module, &given, &mut origins);
        }
        names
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

    fn name_locals(
        &mut self,
        function: &Function,
        module: &Module,
        given: &FxHashMap<Id, String>,
        origins: &mut [Option<u32>],
    ) {
        let mut own = String::new();
        self.push_bare(function.id(), &mut own);
        let own_stem = self.stem(&own);
        let mut stem_of = |names: &mut Names, inst: &Inst| match origins.get_mut((inst.origin as usize).wrapping_sub(1))
        {
            Some(slot) => {
                *slot.get_or_insert_with(|| names.stem(&sanitised(&module.origins[inst.origin as usize - 1])))
            }
            None => own_stem,
        };
        let mut text = String::new();
        let mut name = |names: &mut Names, id: Id, stem: u32, suffix: Option<&str>| match suffix {
            Some(suffix) => {
                text.clear();
                text.extend([&names.stems[stem as usize].text, "_", suffix]);
                names.give(id, &text);
            }
            None => names.count(id, stem),
        };
        let given = |id| given.get(&id).map(String::as_str);
        for parameter in &function.parameters {
            name(self, parameter.id, own_stem, given(parameter.id));
        }
        for block in &function.blocks {
            let stem = block.insts.last().map_or(own_stem, |terminator| stem_of(self, terminator));
            name(self, block.label, stem, given(block.label).or(Some("block")));
            for inst in block.insts.iter().filter(|inst| inst.id != NO_ID) {
                let given = given(inst.id);
                let stem = if given.is_some() { own_stem } else { stem_of(self, inst) };
                name(self, inst.id, stem, given);
            }
        }
    }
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
