//! Diagnostics in the making: placed by token, not yet by file and line.

use crate::{ItemKey, TokenRange};

const LONGEST_MESSAGE: usize = 2000;
const LONGEST_LABEL: usize = 500;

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

/// A few tokens can stand for a name of any length, and each of many problems may quote it.
fn shortened(text: String, most: usize) -> String {
    if text.len() <= most {
        return text;
    }
    [&text[..text.floor_char_boundary(most / 2)], "…", &text[text.ceil_char_boundary(text.len() - most / 2)..]].concat()
}

impl Problem {
    pub fn new(code: &'static Code, at: TokenRange, message: String) -> Problem {
        Problem { code, message: shortened(message, LONGEST_MESSAGE), at, help: None, related: Vec::new() }
    }

    pub fn help(&mut self, help: String) -> &mut Problem {
        self.help = Some(shortened(help, LONGEST_MESSAGE));
        self
    }

    pub fn related(&mut self, place: Anchor, message: &str) -> &mut Problem {
        self.related.push((place, shortened(message.to_owned(), LONGEST_LABEL)));
        self
    }
}
