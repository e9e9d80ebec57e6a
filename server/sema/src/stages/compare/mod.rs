//! Compares two shaders, by the rules of their API.

mod registers;
mod resources;
mod types;
mod varyings;

use std::fmt;

pub(super) use resources::resources;
use syntax::Code;
pub(super) use varyings::{Matching, varyings};
use workspace::File;

use super::shader::{Declaration, Place, Shader};

/// A shader as one end of a comparison.
pub(super) struct Side<'db> {
    pub root: File,
    pub shader: &'db Shader,
    /// What tells it from the others in a message, if its stage does not.
    pub label: Option<String>,
}

impl fmt::Display for Side<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} shader", self.shader.stage)?;
        self.label.iter().try_for_each(|label| write!(f, " `{label}`"))
    }
}

/// Its message makes sense at either end.
pub(super) struct Fault {
    pub code: &'static Code,
    pub message: String,
    pub help: Option<String>,
    /// In the earlier stage, then in the later one.
    pub ends: [End; 2],
    /// It may work all the same, so it is never more than a warning.
    pub may_work: bool,
}

pub(super) struct End {
    pub at: Place,
    /// What the other end says of this place.
    pub note: String,
}

impl End {
    pub fn declaration(side: &Side<'_>, declared: &Declaration) -> End {
        End { at: declared.at, note: format!("{side} declares `{}` here", declared.name) }
    }

    pub fn entry_point(side: &Side<'_>) -> End {
        End { at: side.shader.at, note: format!("{side} starts here") }
    }
}

impl Fault {
    fn between(code: &'static Code, sides: [&Side<'_>; 2], declared: [&Declaration; 2], message: String) -> Fault {
        let ends = [0, 1].map(|end| End::declaration(sides[end], declared[end]));
        Fault { code, message, help: None, ends, may_work: false }
    }
}
