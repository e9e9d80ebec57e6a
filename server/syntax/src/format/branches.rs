//! Carries a reader's state through `#if`, so that branches which each open a brace count as one.

use super::Directive;

/// Each branch starts in the state that the `#if` was met in. After `#endif`, the first branch's holds.
#[derive(Default)]
pub(super) struct Branches<S> {
    open: Vec<Conditional<S>>,
}

struct Conditional<S> {
    before: S,
    after_first: Option<S>,
    is_never_taken: bool,
}

impl<S: Copy> Branches<S> {
    pub fn follow(&mut self, directive: Directive, state: &mut S) {
        match (directive, self.open.last_mut()) {
            (Directive::If | Directive::IfNever, _) => {
                let is_never_taken = directive == Directive::IfNever;
                self.open.push(Conditional { before: *state, after_first: None, is_never_taken });
            }
            (Directive::Else, Some(conditional)) => {
                if !std::mem::take(&mut conditional.is_never_taken) {
                    conditional.after_first.get_or_insert(*state);
                }
                *state = conditional.before;
            }
            (Directive::EndIf, Some(conditional)) => {
                *state = conditional.after_first.unwrap_or(*state);
                self.open.pop();
            }
            _ => {}
        }
    }

    /// The state at the innermost `#if`.
    pub fn at_start(&self) -> Option<&S> {
        self.open.last().map(|conditional| &conditional.before)
    }
}
