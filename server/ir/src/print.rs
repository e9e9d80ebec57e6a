//! Prints a module as assembly text with friendly names.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::grammar::{self, Expected, ExtendedSet, IdLayout, Operand, OperandKind};
use crate::layout::{DebugInfo, Layout};
use crate::naming::{Names, push_number};
use crate::{Id, Inst, Module, NO_ID, NO_POSITION, NumberType, Position, decode_string};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub text: String,
    /// The position of each line of `text`.
    pub positions: Vec<Position>,
}

/// Results are right-aligned so that opcodes start in this column. It is fixed, or one longer
/// name would move every line.
const MARGIN: &str = "                          ";

/// Text that [`crate::assemble`] and `spirv-as` turn into the words that [`crate::write`] gives.
pub fn print(module: &Module, debug: DebugInfo) -> Listing {
    print_with(&mut Names::default(), module, debug)
}

impl Listing {
    /// A module before and after some passes. An id that both have is named the same in both.
    pub fn pair(before: &Module, after: &Module) -> [Listing; 2] {
        let mut names = Names::default();
        [before, after].map(|module| print_with(&mut names, module, DebugInfo::Omit))
    }
}

fn print_with(names: &mut Names, module: &Module, debug: DebugInfo) -> Listing {
    let layout = Layout::new(module, debug);
    names.add(module, &layout.files, layout.bound);
    let lines = module.code_size() + module.globals.len() + module.names.len() + module.annotations.len() + 64;
    let mut printer = Printer {
        names,
        sets: module.imports.iter().filter_map(|inst| Some((inst.id, ExtendedSet::named(&inst.string(0))?))).collect(),
        numbers: module.globals.iter().filter_map(|inst| Some((inst.id, NumberType::of(inst)?))).collect(),
        types: vec![NO_ID; layout.bound as usize],
        text: String::with_capacity(lines * 80),
        positions: Vec::with_capacity(lines),
    };
    _ = write!(printer.text, "; SPIR-V\n; Version: {}\n", module.version);
    printer.positions.extend([NO_POSITION; 2]);
    layout.for_each(&mut |inst| printer.line(inst));
    Listing { text: printer.text, positions: printer.positions }
}

struct Printer<'a> {
    names: &'a Names,
    sets: Vec<(Id, ExtendedSet)>,
    numbers: FxHashMap<Id, NumberType>,
    /// The type of each value printed so far, for the cases of a switch.
    types: Vec<Id>,
    text: String,
    positions: Vec<Position>,
}

impl Printer<'_> {
    fn line(&mut self, inst: &Inst) {
        if inst.op == Op::Function {
            self.text.push('\n');
            self.positions.push(NO_POSITION);
        }
        if inst.id == NO_ID {
            self.text.push_str(MARGIN);
        } else {
            self.text.push_str(&MARGIN[MARGIN.len().min(self.names.length(inst.id) + 3)..]);
            self.names.push(inst.id, &mut self.text);
            self.text.push_str(" = ");
            if let Some(ty) = self.types.get_mut(inst.id as usize) {
                *ty = inst.ty;
            }
        }
        self.text.push_str("Op");
        self.text.push_str(grammar::describe(inst.op).name);
        if inst.ty != NO_ID {
            self.id(inst.ty);
        }
        match grammar::id_layout(inst) {
            IdLayout::Leading(count) if count == inst.args.len() => inst.args.iter().for_each(|&id| self.id(id)),
            _ if inst.is_extended() => self.extended(inst),
            _ => self.operands(inst),
        }
        self.text.push('\n');
        self.positions.push(inst.position);
    }

    fn id(&mut self, id: Id) {
        self.text.push(' ');
        self.names.push(id, &mut self.text);
    }

    fn operands(&mut self, inst: &Inst) {
        let mut printed = 0;
        // What the grammar can't explain is printed raw, so that even a broken module can be read.
        _ = grammar::for_each_operand(inst, |operand| {
            printed += operand.words.len();
            self.operand(inst, operand);
        });
        inst.args_from(printed).iter().for_each(|word| _ = write!(self.text, " !{word}"));
    }

    fn extended(&mut self, inst: &Inst) {
        self.id(inst.arg(0));
        let set = self.sets.iter().find(|(id, _)| *id == inst.arg(0));
        let known = set.and_then(|(_, set)| set.by_number(inst.arg(1)));
        self.text.push(' ');
        match known {
            Some(extended) => self.text.push_str(extended.name),
            None => push_number(inst.arg(1), &mut self.text),
        }
        let mut expected = Expected::new(known.map_or(&[], |extended| extended.operands));
        for at in 2..inst.args.len() {
            let kind = expected.next().unwrap_or(OperandKind::LiteralInteger);
            let kind = if inst.is_literal(at) { kind } else { OperandKind::IdRef };
            self.operand(inst, Operand { kind, at, words: &inst.args[at..=at] });
        }
    }

    fn operand(&mut self, inst: &Inst, Operand { kind, words, .. }: Operand<'_>) {
        let word = words[0];
        if grammar::is_id(kind) {
            return self.id(word);
        }
        self.text.push(' ');
        match kind {
            OperandKind::LiteralInteger => push_number(word, &mut self.text),
            OperandKind::LiteralString => self.string(&decode_string(words), inst.position),
            OperandKind::LiteralFloat => NumberType::F32.format(u64::from(word), &mut self.text),
            OperandKind::LiteralContextDependentNumber => self.number(inst, words),
            OperandKind::LiteralSpecConstantOpInteger => {
                self.text.push_str(Op::from_u32(word).map_or("", |op| grammar::describe(op).name));
            }
            _ => self.enumerants(kind, word),
        }
    }

    fn number(&mut self, inst: &Inst, words: &[u32]) {
        let ty = if inst.op == Op::Switch { self.types.get(inst.arg(0) as usize) } else { Some(&inst.ty) };
        match ty.and_then(|ty| self.numbers.get(ty)) {
            Some(number) => number.format(number.bits(words), &mut self.text),
            None => self.text.push_str(&words.iter().map(|word| format!("!{word}")).collect::<Vec<_>>().join(" ")),
        }
    }

    fn enumerants(&mut self, kind: OperandKind, word: u32) {
        let Some(enumeration) = grammar::enumeration(kind) else { return push_number(word, &mut self.text) };
        if let Some(whole) = enumeration.by_value(word) {
            return self.text.push_str(&whole.name);
        }
        match enumeration.parts(word).map(|part| Some(part?.name.as_str())).collect::<Option<Vec<_>>>() {
            Some(names) => self.text.push_str(&names.join("|")),
            None => _ = write!(self.text, "!{word}"),
        }
    }

    fn string(&mut self, string: &str, position: Position) {
        self.text.push('"');
        for c in string.chars() {
            match c {
                '"' | '\\' => self.text.push('\\'),
                '\n' => self.positions.push(position),
                _ => {}
            }
            self.text.push(c);
        }
        self.text.push('"');
    }
}
