//! WGSL's tokens and the words that it keeps for itself.

use crate::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Empty where the kind tells the spelling.
    pub text: Symbol,
    /// It guides recovery from errors, and nothing else.
    pub starts_line: bool,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word, Number, String, Invalid, UnclosedComment, End,

    Alias, Break, Case, Const, ConstAssert, Continue, Continuing, Default, Diagnostic, Discard, Else, Enable,
    False, Fn, For, If, Let, Loop, Override, Requires, Return, Struct, Switch, True, Var, While, Underscore,

    OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace, OpenTemplate, CloseTemplate,
    Comma, Colon, Semicolon, Dot, At, Arrow, Bang, Tilde, PlusPlus, MinusMinus, Assign,
    Operator(BinaryOp),
    /// `+=` and the like.
    Update(BinaryOp),
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, And, Or, Xor, LogicalAnd, LogicalOr,
    Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
}

impl BinaryOp {
    #[rustfmt::skip]
    pub fn spelling(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add => "+", Subtract => "-", Multiply => "*", Divide => "/", Remainder => "%",
            ShiftLeft => "<<", ShiftRight => ">>", And => "&", Or => "|", Xor => "^",
            LogicalAnd => "&&", LogicalOr => "||", Equal => "==", NotEqual => "!=",
            Less => "<", LessEqual => "<=", Greater => ">", GreaterEqual => ">=",
        }
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
    }

    pub fn short_circuits(self) -> bool {
        matches!(self, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
    }
}

#[rustfmt::skip]
pub const KEYWORDS: [(&str, TokenKind); 26] = {
    use TokenKind::*;
    [
        ("alias", Alias), ("break", Break), ("case", Case), ("const", Const), ("const_assert", ConstAssert),
        ("continue", Continue), ("continuing", Continuing), ("default", Default), ("diagnostic", Diagnostic),
        ("discard", Discard), ("else", Else), ("enable", Enable), ("false", False), ("fn", Fn), ("for", For),
        ("if", If), ("let", Let), ("loop", Loop), ("override", Override), ("requires", Requires),
        ("return", Return), ("struct", Struct), ("switch", Switch), ("true", True), ("var", Var), ("while", While),
    ]
};

impl TokenKind {
    pub(super) fn of_word(word: &str) -> TokenKind {
        match KEYWORDS.iter().find(|(keyword, _)| *keyword == word) {
            Some(&(_, kind)) => kind,
            None if word == "_" => TokenKind::Underscore,
            None => TokenKind::Word,
        }
    }

    pub fn is_keyword(self) -> bool {
        KEYWORDS.iter().any(|&(_, kind)| kind == self)
    }

    /// Whether it can only start something at the top level.
    pub(super) fn starts_item(self) -> bool {
        use TokenKind::*;
        matches!(self, Fn | Struct | Alias | Override | Enable | Requires | Diagnostic)
    }

    /// Whether it starts a declaration both in a function and outside.
    pub(super) fn starts_declaration(self) -> bool {
        matches!(self, TokenKind::Var | TokenKind::Let | TokenKind::Const | TokenKind::ConstAssert)
    }

    pub(super) fn starts_statement(self) -> bool {
        use TokenKind::*;
        self.starts_declaration()
            || matches!(self, If | Switch | Loop | For | While | Break | Continue | Continuing | Return | Discard)
    }
}

impl Token {
    #[rustfmt::skip]
    pub fn spelling(self) -> String {
        use TokenKind::*;
        match self.kind {
            OpenParen => "(", CloseParen => ")", OpenBracket => "[", CloseBracket => "]",
            OpenBrace => "{", CloseBrace => "}", OpenTemplate => "<", CloseTemplate => ">",
            Comma => ",", Colon => ":", Semicolon => ";", Dot => ".", At => "@", Arrow => "->",
            Bang => "!", Tilde => "~", PlusPlus => "++", MinusMinus => "--", Assign => "=",
            Operator(operator) => operator.spelling(),
            Update(operator) => return format!("{}=", operator.spelling()),
            _ => self.text.as_str(),
        }
        .to_owned()
    }
}

/// In the order of bytes.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "NULL", "Self", "abstract", "active", "alignas", "alignof", "as", "asm", "asm_fragment", "async", "attribute",
    "auto", "await", "become", "cast", "catch", "class", "co_await", "co_return", "co_yield", "coherent",
    "column_major", "common", "compile", "compile_fragment", "concept", "const_cast", "consteval", "constexpr",
    "constinit", "crate", "debugger", "decltype", "delete", "demote", "demote_to_helper", "do", "dynamic_cast",
    "enum", "explicit", "export", "extends", "extern", "external", "fallthrough", "filter", "final", "finally",
    "friend", "from", "fxgroup", "get", "goto", "groupshared", "highp", "impl", "implements", "import", "inline",
    "instanceof", "interface", "layout", "lowp", "macro", "macro_rules", "match", "mediump", "meta", "mod", "module",
    "move", "mut", "mutable", "namespace", "new", "nil", "noexcept", "noinline", "nointerpolation", "non_coherent",
    "noncoherent", "noperspective", "null", "nullptr", "of", "operator", "package", "packoffset", "partition",
    "pass", "patch", "pixelfragment", "precise", "precision", "premerge", "priv", "protected", "pub", "public",
    "readonly", "ref", "regardless", "register", "reinterpret_cast", "require", "resource", "restrict", "self",
    "set", "shared", "sizeof", "smooth", "snorm", "static", "static_assert", "static_cast", "std", "subroutine",
    "super", "target", "template", "this", "thread_local", "throw", "trait", "try", "type", "typedef", "typeid",
    "typename", "typeof", "union", "unless", "unorm", "unsafe", "unsized", "use", "using", "varying", "virtual",
    "volatile", "wgsl", "where", "with", "writeonly", "yield",
];

/// Whether it lexes as a name, yet may not be declared.
pub fn is_reserved(word: &str) -> bool {
    word.starts_with("__") || RESERVED.binary_search(&word).is_ok()
}

/// Whether a program may declare this name.
pub fn is_identifier(word: &str) -> bool {
    let mut characters = word.chars();
    characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && characters.all(unicode_ident::is_xid_continue)
        && TokenKind::of_word(word) == TokenKind::Word
        && !is_reserved(word)
}
