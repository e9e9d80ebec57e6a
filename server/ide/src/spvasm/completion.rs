//! What may be typed at the cursor.

use std::collections::HashSet;
use std::ops::Range;

use codegen::spirv_source::AssembledText;
use ir::assemble::{Token, TokenKind};
use ir::grammar::{self, Opcode, OperandKind as Kind};
use ir::{Id, Op};

use super::hover::mask_part;
use super::instruction::{Instruction, extended_set, instructions};
use super::reference::{self, Entry};
use crate::{Completion, CompletionKind, Completions};

pub(crate) fn completions(text: &AssembledText, offset: usize) -> Completions {
    let word = text.assembly.token_at(offset);
    let range = word.map_or(offset..offset, |word| word.range.clone());
    let items = if text.spelling(&range).starts_with([';', '"', '=']) { Vec::new() } else { items(text, word, &range) };
    Completions { replaces: text.at(&mask_part(text, &range, offset)).range, items, ..Completions::default() }
}

fn items(text: &AssembledText, word: Option<&Token>, range: &Range<usize>) -> Vec<Completion> {
    let tokens = &text.assembly.tokens;
    let before = &tokens[..tokens.partition_point(|token| token.range.start < range.start)];
    let previous = before.iter().rfind(|token| token.kind != TokenKind::Comment);
    let is_id = text.spelling(range).starts_with('%');
    if previous.is_some_and(|previous| previous.kind == TokenKind::Equals) {
        return opcodes(|opcode| opcode.has_result, "Op");
    }
    // Line breaks mean nothing to the assembler, which takes a half-typed instruction for the end of the last.
    let is_operand = word.is_some_and(|word| word.expected.is_some() && word.kind != TokenKind::Unknown);
    let starts_line = previous.is_none_or(|it| text.spelling(&(it.range.end..range.start)).contains(['\n', '\r']));
    let statement = previous.and_then(|previous| text.assembly.statement_at(previous.range.start));
    let Some(statement) = statement.filter(|_| is_operand || !starts_line) else {
        return if is_id { undefined_ids(text, word) } else { opcodes(|opcode| !opcode.has_result, "Op") };
    };

    let instruction = Instruction::new(text, statement);
    let index = instruction.operands().take_while(|operand| operand.range.start < range.start).count();
    let expected = instruction.operands().nth(index).map_or(statement.next_operand, |operand| operand.expected);
    // After a mistake in an instruction, the grammar no longer says what follows.
    match expected.or(is_id.then_some(Kind::IdRef)) {
        None => Vec::new(),
        Some(Kind::LiteralExtInstInteger) => extended_instructions(text, instruction.id_operand(1)),
        Some(Kind::LiteralSpecConstantOpInteger) => opcodes(|opcode| opcode.has_type, ""),
        Some(kind) if grammar::is_id(kind) || kind == Kind::IdResultType => {
            ids(text, instruction, Wanted::by(instruction.op(), kind, index))
        }
        Some(kind) => enumerants(kind),
    }
}

fn item(label: String, kind: CompletionKind, entry: Entry) -> Completion {
    Completion { documentation: entry.description.map(str::to_owned), ..Completion::new(label, kind, entry.signature) }
}

fn opcodes(fits: impl Fn(&Opcode) -> bool, prefix: &str) -> Vec<Completion> {
    let offer = |it: &Opcode| item(format!("{prefix}{}", it.name), CompletionKind::Keyword, reference::opcode(it));
    grammar::opcodes().iter().filter(|opcode| fits(opcode)).map(offer).collect()
}

fn extended_instructions(text: &AssembledText, set: Option<Id>) -> Vec<Completion> {
    let Some((name, set)) = set.and_then(|id| extended_set(text, id)) else { return Vec::new() };
    set.instructions()
        .map(|it| item(it.name.into(), CompletionKind::Function, reference::extended(&name, it)))
        .collect()
}

fn enumerants(kind: Kind) -> Vec<Completion> {
    let known = grammar::enumeration(kind).into_iter().flat_map(|enumeration| enumeration.enumerants());
    known.map(|it| item(it.name.clone(), CompletionKind::Enumerant, reference::enumerant(kind, it))).collect()
}

/// Those that a new instruction may be about to define.
fn undefined_ids(text: &AssembledText, word: Option<&Token>) -> Vec<Completion> {
    let mut known: HashSet<Id> = instructions(text).filter_map(Instruction::result).collect();
    let uses = text.assembly.tokens.iter().filter(|&token| Some(token) != word);
    let undefined = uses.filter(|token| matches!(token.kind, TokenKind::Use(id) if known.insert(id)));
    let offer = |token: &Token| {
        Completion::new(
            text.spelling(&token.range).to_owned(),
            CompletionKind::Variable,
            "used, and not yet defined".into(),
        )
    };
    undefined.map(offer).collect()
}

/// The sort of id that an operand takes.
#[derive(Clone, Copy)]
enum Wanted {
    Anything,
    Type,
    Constant,
    Pointer,
    Value,
    ResultOf(Op),
}

impl Wanted {
    /// `index` counts the words after the opcode.
    fn by(op: Option<Op>, kind: Kind, index: usize) -> Wanted {
        use Op::*;
        let Some(op) = op else { return Wanted::Anything };
        match (op, index) {
            _ if kind == Kind::IdResultType => Wanted::Type,
            _ if kind != Kind::IdRef => Wanted::Constant,
            (Branch | SelectionMerge | LoopMerge, _) | (BranchConditional | Switch, 1..) => Wanted::ResultOf(Label),
            (Phi, _) if index.is_multiple_of(2) => Wanted::ResultOf(Label),
            (EntryPoint | FunctionCall, 1) | (ExecutionMode | ExecutionModeId, 0) => Wanted::ResultOf(Function),
            (ExtInst, 1) => Wanted::ResultOf(ExtInstImport),
            (Function, _) => Wanted::ResultOf(TypeFunction),
            (Line | Source, _) => Wanted::ResultOf(String),
            (MemberName | MemberDecorate | MemberDecorateString, _) => Wanted::ResultOf(TypeStruct),
            (Store, 0) | (CopyMemory, 0 | 1) | (EntryPoint, _) => Wanted::Pointer,
            (Load | AccessChain | InBoundsAccessChain | PtrAccessChain | ArrayLength, 1) => Wanted::Pointer,
            (TypeArray, 1) | (ExecutionModeId, _) => Wanted::Constant,
            (Name, _) => Wanted::Anything,
            _ if op.is_annotation() => Wanted::Anything,
            _ if op.is_type() => Wanted::Type,
            _ if op.is_constant() => Wanted::Constant,
            _ => Wanted::Value,
        }
    }

    fn fits(self, definition: Instruction, pointer_types: &HashSet<Id>) -> bool {
        // A misspelt opcode may be anything.
        let Some(op) = definition.op() else { return true };
        let value_type = definition.result_type().filter(|_| op != Op::Function);
        match self {
            Wanted::Anything => true,
            Wanted::Type => op.is_type(),
            Wanted::Constant => op.is_constant(),
            Wanted::Pointer => value_type.is_some_and(|ty| pointer_types.contains(&ty)),
            Wanted::Value => value_type.is_some(),
            Wanted::ResultOf(wanted) => op == wanted,
        }
    }
}

/// The ids that fit, and that are global or belong to the same function as `user`.
fn ids(text: &AssembledText, user: Instruction, wanted: Wanted) -> Vec<Completion> {
    let (mut definitions, mut pointer_types) = (Vec::new(), HashSet::new());
    let (mut function, mut own_function) = (None, None);
    for instruction in instructions(text) {
        let (op, start) = (instruction.op(), instruction.statement.range.start);
        let is_user = start == user.statement.range.start;
        if matches!(op, Some(Op::Function | Op::FunctionEnd)) {
            function = None;
        }
        if is_user {
            own_function = function;
        } else if let Some(id) = instruction.result() {
            definitions.push((id, instruction, function));
            pointer_types.extend(matches!(op, Some(Op::TypePointer | Op::TypeUntypedPointerKHR)).then_some(id));
        }
        if op == Some(Op::Function) {
            function = Some(start);
        }
    }
    let is_visible =
        |owner: Option<usize>| owner.is_none() || owner == own_function || matches!(wanted, Wanted::Anything);
    let mut offered = HashSet::new();
    definitions.retain(|&(id, it, owner)| is_visible(owner) && wanted.fits(it, &pointer_types) && offered.insert(id));
    definitions.into_iter().map(|(_, definition, _)| id_item(definition)).collect()
}

fn id_item(definition: Instruction) -> Completion {
    let kind = match definition.op() {
        Some(Op::Function) => CompletionKind::Function,
        Some(Op::Label) => CompletionKind::Label,
        Some(op) if op.is_type() => CompletionKind::Type,
        Some(op) if op.is_constant() => CompletionKind::Constant,
        _ => CompletionKind::Variable,
    };
    let (label, detail) = (definition.spell(definition.words().take(1)), definition.spell(definition.words().skip(2)));
    Completion::new(label, kind, detail)
}
