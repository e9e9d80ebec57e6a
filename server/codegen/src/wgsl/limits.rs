//! Keeps from naga the text that would overflow its stack.
//!
//! naga limits brackets, but it also recurses along chains of operators, of `else if`s and of
//! declarations that refer to each other.

use syntax::TextRange;

use super::declarations::KEYWORDS;
use super::scan;

const MAX_NESTING: usize = 150;
const MAX_OPERATORS: u32 = 8_000;
/// SPIR-V allows 1,023 nested selections.
const MAX_ELSES: u32 = 800;
const MAX_DECLARATIONS: u32 = 100_000;

/// What has been seen inside one pair of brackets. The counts never fall short of the tree's depth.
#[derive(Default)]
struct Level {
    /// Operators in the expression at hand, with those of its bracketed parts.
    operators: u32,
    /// The most operators in an expression that has ended.
    longest: u32,
    /// A comma after a `<` may belong to a template, and then it does not end the expression.
    open_angles: u32,
    /// The `else`s that lead here, in the chains of outer levels and in the one at hand.
    outer_elses: u32,
    elses: u32,
}

impl Level {
    fn end_expression(&mut self) {
        self.longest = self.longest.max(std::mem::take(&mut self.operators));
        self.open_angles = 0;
    }
}

pub(super) fn first_excess(text: &str) -> Option<(TextRange, String)> {
    let (mut outer, mut level) = (Vec::<Level>::new(), Level::default());
    let (mut declarations, mut after_else) = (0, false);
    for token in scan::tokens(text) {
        match token.text.as_bytes() {
            [b'(' | b'[' | b'{'] => {
                let inner = Level { outer_elses: level.outer_elses + level.elses, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            [b')' | b']'] => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.operators += 1 + inner.operators.max(inner.longest);
            }
            [b'}'] => {
                level = outer.pop().unwrap_or_default();
                level.end_expression();
            }
            [b';'] => level.end_expression(),
            [b','] if level.open_angles == 0 => level.end_expression(),
            [b'<'] => (level.open_angles, level.operators) = (level.open_angles + 1, level.operators + 1),
            [b'>'] => (level.open_angles, level.operators) = (level.open_angles.saturating_sub(1), level.operators + 1),
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'~' | b'.' | b'='] => level.operators += 1,
            b"else" => level.elses += 1,
            b"if" if !after_else => level.elses = 0,
            _ if outer.is_empty() && KEYWORDS.contains(&token.text) => declarations += 1,
            _ => {}
        }
        after_else = token.text == "else";
        let excess = if outer.len() > MAX_NESTING {
            format!("brackets are nested more than {MAX_NESTING} deep")
        } else if level.operators > MAX_OPERATORS {
            format!("this expression has more than {MAX_OPERATORS} operators")
        } else if level.outer_elses + level.elses > MAX_ELSES {
            format!("this chain of `else if` has more than {MAX_ELSES} branches")
        } else if declarations > MAX_DECLARATIONS {
            format!("the file has more than {MAX_DECLARATIONS} declarations")
        } else {
            continue;
        };
        return Some((token.range(), excess));
    }
    None
}
