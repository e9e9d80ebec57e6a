//! Encodes each statement as words, which are then decoded and loaded as a binary's would be.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::{Assembly, AssemblyError, Statement, Token, TokenKind, lex};
use crate::decode::{Decoder, MAX_BOUND};
use crate::grammar::{self, Expected, LogicalOperand, OperandKind as Kind, OperandQuantifier};
use crate::load::Loader;
use crate::{Id, NO_ID, NumberType, Version, encode_string};

/// The operands of a `DebugOperation` after the first, which the grammar tables leave to its value.
const MORE_INTEGERS: &[LogicalOperand] =
    &[LogicalOperand { kind: Kind::LiteralInteger, quantifier: OperandQuantifier::ZeroOrMore }];

pub(super) fn assemble(text: &str, version: Version) -> Assembly {
    let token = |range: Range<usize>| {
        let kind = if text[range.clone()].starts_with(';') { TokenKind::Comment } else { TokenKind::Unknown };
        Token { range, kind, expected: None }
    };
    let (comments, tokens) =
        lex::words(text).into_iter().map(token).partition(|token| token.kind == TokenKind::Comment);
    let mut assembler = Assembler {
        text,
        tokens,
        ids: FxHashMap::default(),
        id_names: vec![String::new()],
        decoder: Decoder::default(),
        loader: Loader::new(version),
        next_operand: None,
        errors: Vec::new(),
    };
    let statements = assembler.statements();
    let Assembler { mut tokens, id_names, decoder, loader, mut errors, .. } = assembler;
    let (module, complaint) = loader.finish((id_names.len() as Id).max(decoder.highest_id + 1));
    // An instruction with an error is missing from the module, so such a complaint may only echo it.
    if let Some(message) = complaint.filter(|_| errors.is_empty()) {
        let range = statements.last().map_or(0..0, |last| last.range.clone());
        errors.push(AssemblyError { range, message: message.to_owned() });
    }
    tokens.extend::<Vec<Token>>(comments);
    tokens.sort_by_key(|token| token.range.start);
    Assembly { module, errors, tokens, statements, id_names }
}

struct Assembler<'a> {
    text: &'a str,
    /// Without comments.
    tokens: Vec<Token>,
    ids: FxHashMap<&'a str, Id>,
    id_names: Vec<String>,
    decoder: Decoder,
    loader: Loader,
    next_operand: Option<Kind>,
    errors: Vec<AssemblyError>,
}

type Fallible<T> = Result<T, AssemblyError>;

impl<'a> Assembler<'a> {
    fn word(&self, token: usize) -> &'a str {
        self.tokens.get(token).map_or("", |token| &self.text[token.range.clone()])
    }

    fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }

    fn error(&self, token: usize, message: String) -> AssemblyError {
        AssemblyError { range: self.tokens[token].range.clone(), message }
    }

    fn defines(&self, token: usize) -> bool {
        self.word(token).starts_with('%') && self.word(token + 1) == "="
    }

    fn starts_statement(&self, token: usize) -> bool {
        matches!(self.word(token).as_bytes(), [b'O', b'p', b'A'..=b'Z', ..]) || self.defines(token)
    }

    fn statements(&mut self) -> Vec<Statement> {
        let (mut statements, mut start, count) = (Vec::new(), 0, self.tokens.len());
        // After a lost instruction, the loader's complaints about layout would be echoes.
        let mut intact = true;
        while start < count {
            let operands = if self.defines(start) && !self.defines(start + 2) { start + 3 } else { start + 1 };
            let end = (operands..count).find(|&token| self.starts_statement(token)).unwrap_or(count);
            let range = self.span(start..end);
            self.next_operand = None;
            match self.statement(start..end) {
                Ok(words) => {
                    let complaint = self.load(&words, range.start as u32).err().filter(|_| intact);
                    self.errors.extend(complaint.map(|message| AssemblyError { range: range.clone(), message }));
                }
                Err(error) => {
                    intact = false;
                    self.errors.push(error);
                    self.salvage(start..end);
                }
            }
            statements.push(Statement { range, next_operand: self.next_operand });
            start = end;
        }
        statements
    }

    /// Marks the ids in a broken statement, so that navigation still finds them.
    fn salvage(&mut self, tokens: Range<usize>) {
        for token in tokens {
            if self.tokens[token].kind == TokenKind::Unknown {
                _ = self.id(token);
            }
        }
    }

    fn load(&mut self, mut words: &[u32], position: u32) -> Result<(), String> {
        while let Some(&first) = words.first() {
            let length = (first >> 16) as usize;
            let operands = words.get(1..length).ok_or("the word count doesn't match the words that follow")?;
            let inst = self.decoder.decode(first & 0xFFFF, operands, MAX_BOUND)?;
            self.loader.push(inst.at(position))?;
            words = &words[length..];
        }
        Ok(())
    }

    /// The words of one instruction, and of any raw ones (`!word ...`) that follow it.
    fn statement(&mut self, tokens: Range<usize>) -> Fallible<Vec<u32>> {
        let mut words = Vec::new();
        let mut rest = tokens.clone();
        if !self.word(rest.start).starts_with('!') {
            rest.start = self.instruction(tokens.clone(), &mut words)?;
            let length = u16::try_from(words.len());
            let length = length.map_err(|_| self.error(tokens.start, "this instruction is too long".to_owned()))?;
            words[0] |= u32::from(length) << 16;
            if !rest.is_empty() && !self.word(rest.start).starts_with('!') {
                let message = format!("expected an instruction, found `{}`", self.word(rest.start));
                return Err(self.error(rest.start, message));
            }
        }
        rest.try_for_each(|token| self.raw(token, &mut words)).map(|()| words)
    }

    /// Encodes as many of `tokens` as the instruction takes, and returns the first that is left.
    fn instruction(&mut self, tokens: Range<usize>, words: &mut Vec<u32>) -> Fallible<usize> {
        let (start, defines) = (tokens.start, self.defines(tokens.start));
        let at = if defines { start + 2 } else { start };
        let mut result = NO_ID;
        if defines {
            result = self.id(start)?;
            self.tokens[start].kind = TokenKind::Definition(result);
            self.tokens[start + 1].kind = TokenKind::Equals;
        }
        if at >= tokens.end {
            return Err(self.error(tokens.end - 1, "expected an opcode after `=`".to_owned()));
        }
        let name = self.word(at);
        let op = grammar::opcode(name).filter(|_| name.starts_with("Op"));
        let op = op.ok_or_else(|| self.error(at, format!("`{name}` is not an opcode")))?;
        self.tokens[at].kind = TokenKind::Opcode(op);
        let opcode = grammar::describe(op);
        match (opcode.has_result, defines) {
            (true, false) => return Err(self.error(at, format!("{name} has a result: write `%name = {name}`"))),
            (false, true) => return Err(self.error(start, format!("{name} has no result to name"))),
            _ => words.push(op as u32),
        }
        let mut next = at + 1;
        if opcode.has_type {
            if next == tokens.end {
                self.next_operand = Some(Kind::IdResultType);
                return Err(self.error(at, format!("{name} lacks its result type")));
            }
            self.operand(next, Kind::IdResultType, op, words)?;
            next += 1;
        }
        words.extend(defines.then_some(result));
        self.operands(next..tokens.end, op, words)
    }

    fn operands(&mut self, tokens: Range<usize>, op: Op, words: &mut Vec<u32>) -> Fallible<usize> {
        let mut expected = Expected::new(grammar::describe(op).operands);
        for token in tokens.clone() {
            // A later revision of an extended set may take more ids than the grammar knows of.
            let takes_more = op == Op::ExtInst && self.word(token).starts_with('%');
            let Some(kind) = expected.next().or(takes_more.then_some(Kind::IdRef)) else { return Ok(token) };
            if self.word(token).starts_with('!') {
                // A raw word could mean anything, so the grammar no longer says what follows.
                return (token..tokens.end).try_for_each(|token| self.raw(token, words)).map(|()| tokens.end);
            }
            self.operand(token, kind, op, words)?;
            let word = words.last().copied().unwrap_or_default();
            expected.given(kind, word).map_err(|malformed| self.error(token, format!("Op{op:?} {malformed}")))?;
            if let TokenKind::Extended { set, number } = self.tokens[token].kind
                && let Some(extended) = self.decoder.set(set).and_then(|set| set.by_number(number))
            {
                expected.continue_with(extended.operands);
            } else if grammar::is_debug_operation(kind) {
                expected.continue_with(MORE_INTEGERS);
            }
        }
        let missing = expected.missing();
        self.next_operand = expected.next();
        match missing {
            Some(kind) => Err(self.error(tokens.end - 1, format!("Op{op:?} {}", grammar::Malformed::Missing(kind)))),
            None => Ok(tokens.end),
        }
    }

    /// `words` holds the instruction so far.
    fn operand(&mut self, token: usize, kind: Kind, op: Op, words: &mut Vec<u32>) -> Fallible<()> {
        self.tokens[token].expected = Some(kind);
        let word = self.word(token);
        match kind {
            _ if word.starts_with('!') => self.raw(token, words)?,
            Kind::IdResultType | Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => words.push(self.id(token)?),
            Kind::LiteralString => self.string(token, words)?,
            Kind::LiteralInteger => self.number(token, NumberType::U32, words)?,
            Kind::LiteralFloat => self.number(token, NumberType::F32, words)?,
            Kind::LiteralContextDependentNumber => {
                // The first operand is a constant's type, or a switch's selector.
                let number = words.get(1).and_then(|&id| self.decoder.number_type(id));
                let message = || format!("Op{op:?} needs an integer or floating-point type, declared before it");
                self.number(token, number.ok_or_else(|| self.error(token, message()))?, words)?;
            }
            Kind::LiteralExtInstInteger => {
                let set = words.last().copied().unwrap_or_default();
                let named = self.decoder.set(set).and_then(|set| set.by_name(word)).map(|extended| extended.number);
                let number = named.or_else(|| word.parse().ok());
                let number =
                    number.ok_or_else(|| self.error(token, format!("this set has no instruction `{word}`")))?;
                self.tokens[token].kind = TokenKind::Extended { set, number };
                words.push(number);
            }
            Kind::LiteralSpecConstantOpInteger => {
                let op = grammar::opcode(word).filter(|_| !word.starts_with("Op"));
                let op = op.ok_or_else(|| self.error(token, format!("`{word}` is not an opcode without its `Op`")))?;
                self.tokens[token].kind = TokenKind::Opcode(op);
                words.push(op as u32);
            }
            _ => words.push(self.enumerants(token, kind)?),
        }
        Ok(())
    }

    fn enumerants(&mut self, token: usize, kind: Kind) -> Fallible<u32> {
        let word = self.word(token);
        let is_mask = grammar::enumeration(kind).is_some_and(|enumeration| enumeration.is_mask);
        let mut value = 0;
        for name in word.split(|c| c == '|' && is_mask) {
            let enumerant = grammar::enumerant(kind, name);
            value |= enumerant.ok_or_else(|| self.error(token, format!("`{name}` is not a known {kind:?}")))?.value;
        }
        self.tokens[token].kind = TokenKind::Enumerant(kind, value);
        Ok(value)
    }

    fn id(&mut self, token: usize) -> Fallible<Id> {
        let word = self.word(token);
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.-".contains(&b));
        if !word.strip_prefix('%').is_some_and(is_name) {
            return Err(self.error(token, format!("expected an id such as `%name`, found `{word}`")));
        }
        let id = *self.ids.entry(word).or_insert_with(|| {
            self.id_names.push(word.to_owned());
            self.id_names.len() as Id - 1
        });
        self.tokens[token].kind = TokenKind::Use(id);
        Ok(id)
    }

    fn string(&mut self, token: usize, words: &mut Vec<u32>) -> Fallible<()> {
        let word = self.word(token);
        let Some(contents) = lex::unquote(word) else {
            let line = word.split(['\r', '\n']).next().unwrap_or_default();
            let start = self.tokens[token].range.start;
            let message = format!("expected a string in double quotes, found `{line}`");
            return Err(AssemblyError { range: start..start + line.len(), message });
        };
        self.tokens[token].kind = TokenKind::String;
        words.extend(encode_string(&contents));
        Ok(())
    }

    fn number(&mut self, token: usize, ty: NumberType, words: &mut Vec<u32>) -> Fallible<()> {
        let word = self.word(token);
        let Some(bits) = ty.parse(word.strip_prefix('!').unwrap_or(word)) else {
            let sort = match (ty.is_float(), ty.signed) {
                (true, _) => "float",
                (false, true) => "signed integer",
                (false, false) => "unsigned integer",
            };
            return Err(self.error(token, format!("expected a {}-bit {sort}, found `{word}`", ty.width)));
        };
        self.tokens[token].kind = TokenKind::Number;
        words.extend(ty.words(bits));
        Ok(())
    }

    /// An operand whose spelling alone says what it is.
    fn raw(&mut self, token: usize, words: &mut Vec<u32>) -> Fallible<()> {
        match self.word(token) {
            word if word.starts_with('%') => self.id(token).map(|id| words.push(id)),
            word if word.starts_with('"') => self.string(token, words),
            word if word.contains('.') => self.number(token, NumberType::F32, words),
            word if word.starts_with('-') => self.number(token, NumberType::I32, words),
            _ => self.number(token, NumberType::U32, words),
        }
    }
}
