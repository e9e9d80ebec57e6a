//! Diagnostics in the making: placed by token, not yet by file and line.

use crate::{ItemKey, TokenRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// Valid source that we cannot compile. `compile` treats it as an error.
    Note,
    /// Shown in the editor only, by fading the code.
    Hint,
}

/// A kind of diagnostic. The name is stable, and the manual is generated from these.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
    pub documentation: &'static str,
}

/// Declares diagnostic codes, and `ALL`, which lists them.
#[macro_export]
macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $constant:ident: $severity:ident = $name:literal;)*) => {
        $(
            $(#[doc = $doc])+
            pub const $constant: &$crate::Code = &$crate::Code {
                name: $name,
                severity: $crate::Severity::$severity,
                documentation: concat!($($doc),+),
            };
        )*
        pub const ALL: &[&$crate::Code] = &[$($constant),*];
    };
}

/// Tokens of some item of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub item: ItemKey,
    pub tokens: TokenRange,
}

/// A diagnostic about the item in hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: &'static Code,
    pub message: String,
    pub at: TokenRange,
    pub help: Option<String>,
    pub related: Vec<(Anchor, String)>,
}

impl Problem {
    pub fn new(code: &'static Code, at: TokenRange, message: String) -> Problem {
        Problem { code, message, at, help: None, related: Vec::new() }
    }

    pub fn help(&mut self, help: String) -> &mut Problem {
        self.help = Some(help);
        self
    }

    pub fn related(&mut self, place: Anchor, message: &str) -> &mut Problem {
        self.related.push((place, message.to_owned()));
        self
    }
}
