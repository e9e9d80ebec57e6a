//! Branches, loops and jumps, with the specification's analysis of how each statement can end.

use rustc_hash::FxHashMap;
use syntax::TokenRange;
use syntax::wgsl::tree::{Block, ExprId, Loop, Switch};

use super::Checker;
use crate::codes::{self, INVALID_CONTROL_FLOW};
use crate::wgsl::checked::{Phase, Target};
use crate::wgsl::types::Ty;

bitflags::bitflags! {
    /// The ways in which control can leave a statement: its behaviour, in the specification's word.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Exits: u8 {
        const NEXT = 1;
        const RETURN = 1 << 1;
        const BREAK = 1 << 2;
        const CONTINUE = 1 << 3;
    }
}

impl Exits {
    pub fn then(self, next: Exits) -> Exits {
        if self.contains(Exits::NEXT) { (self - Exits::NEXT) | next } else { self }
    }

    /// Those of a `switch` whose cases have these.
    pub fn after_breaks(self) -> Exits {
        if self.contains(Exits::BREAK) { (self - Exits::BREAK) | Exits::NEXT } else { self }
    }

    pub fn repeats(self) -> bool {
        self.intersects(Exits::NEXT | Exits::CONTINUE)
    }

    pub fn of_loop(body: Exits, continuing: Exits) -> Exits {
        let reached = if body == Exits::RETURN { body } else { body | continuing };
        (reached - Exits::NEXT - Exits::CONTINUE).after_breaks()
    }
}

pub(super) enum Construct {
    Loop {
        first_continue: Option<TokenRange>,
    },
    /// With its last statement, which alone may be a `break if`.
    Continuing {
        last: Option<TokenRange>,
    },
    Switch,
}

impl Checker<'_> {
    fn within<T>(&mut self, construct: Construct, check: impl FnOnce(&mut Self) -> T) -> T {
        self.constructs.push(construct);
        let result = check(self);
        self.constructs.pop();
        result
    }

    /// It has been reported, so it should cause no further errors: it counts as a way out of the function.
    fn misplaced(&mut self, at: TokenRange, message: &str) -> Exits {
        if !self.tree.is_unbalanced {
            self.report(INVALID_CONTROL_FLOW, at, message.to_owned());
        }
        Exits::RETURN
    }

    pub(super) fn branches(&mut self, branches: &[(ExprId, Block)], otherwise: Option<&Block>) -> Exits {
        let mut exits = Exits::empty();
        for (condition, block) in branches {
            self.expect(*condition, Ty::BOOL);
            exits |= self.block(block);
        }
        exits | otherwise.map_or(Exits::NEXT, |block| self.block(block))
    }

    pub(super) fn switch(&mut self, switch: &Switch, at: TokenRange) -> Exits {
        self.statement_attributes(&switch.body_attributes);
        self.case_values(switch);
        let mut defaults = switch.cases.iter().flat_map(|case| &case.defaults);
        if defaults.next().is_none() && self.tree.problems.is_empty() {
            let message = "a `switch` needs a `default`".to_owned();
            self.lacks(self.context.omitted.is_any, INVALID_CONTROL_FLOW, TokenRange::single(at.start), message);
        }
        for &extra in defaults {
            self.misplaced(TokenRange::single(extra), "this `switch` has a `default` already");
        }
        let cases = |checker: &mut Self| switch.cases.iter().map(|case| checker.block(&case.body)).collect::<Exits>();
        let exits = self.within(Construct::Switch, cases).after_breaks();
        if exits.is_empty() { Exits::NEXT } else { exits }
    }

    fn case_values(&mut self, switch: &Switch) {
        let mut selector = self.operand(switch.selector);
        if !selector.is_error() && !selector.ty.is_integer_scalar() {
            let message = format!("expected `u32` or `i32`, found `{}`", selector.ty);
            selector = self.fail(codes::TYPE_MISMATCH, selector.at, message);
        }
        let values = switch.cases.iter().flat_map(|case| &case.values);
        let values: Vec<_> = values.filter_map(|&id| self.early_integer(id, Phase::Const, "a case")).collect();
        let ty = values.iter().fold(selector.ty, |ty, value| ty.common(value.ty).unwrap_or(ty)).concrete();
        self.convert(selector, ty);
        let mut seen = FxHashMap::default();
        for value in values {
            let value = self.convert(value, ty);
            if let Some((number, earlier)) = value.integer().and_then(|it| Some((it, seen.insert(it, value.at)?))) {
                let earlier = self.anchor(earlier);
                self.report(INVALID_CONTROL_FLOW, value.at, format!("there is a case for {number} already"))
                    .related(earlier, "it is here");
            }
        }
    }

    pub(super) fn repetition(&mut self, repetition: &Loop, at: TokenRange) -> Exits {
        let Loop { start, condition, update, body, continuing } = repetition;
        let (body_exits, continuing_exits) = self.in_scope(at.end, |checker| {
            start.iter().for_each(|start| _ = checker.statement(start));
            condition.iter().for_each(|&condition| _ = checker.expect(condition, Ty::BOOL));
            update.iter().for_each(|update| _ = checker.statement(update));
            checker.statement_attributes(&body.attributes);
            checker.within(Construct::Loop { first_continue: None }, |checker| {
                checker.in_scope(body.at.end, |checker| {
                    let exits = checker.statements(&body.statements);
                    (exits, continuing.as_ref().map_or(Exits::NEXT, |block| checker.continuing(block)))
                })
            })
        });
        let test = if condition.is_some() { Exits::BREAK } else { Exits::empty() };
        let exits = Exits::of_loop(body_exits | test, continuing_exits);
        if exits.is_empty() && self.tree.problems.is_empty() && !self.context.omitted.is_any {
            self.not_portable(TokenRange::single(at.start), "this loop has no way to end".to_owned());
        }
        if exits.is_empty() { Exits::RETURN } else { exits }
    }

    fn continuing(&mut self, block: &Block) -> Exits {
        let (references, last) = (self.out.references.len(), block.statements.last().map(|last| last.at));
        let exits = self.within(Construct::Continuing { last }, |checker| checker.block(block));
        let Some(&Construct::Loop { first_continue: Some(jump) }) = self.constructs.last() else { return exits };
        let skipped = self.out.references[references..].iter().find_map(|reference| match reference.target {
            Target::Local(index) => {
                Some(&self.out.locals[index as usize]).filter(|local| (jump.end..block.at.start).contains(&local.token))
            }
            _ => None,
        });
        if let Some((name, declared)) = skipped.map(|local| (local.name, self.anchor(TokenRange::single(local.token))))
        {
            let message = format!("this skips the declaration of `{name}`, which `continuing` uses");
            self.report(INVALID_CONTROL_FLOW, jump, message).related(declared, "it is declared here");
        }
        exits
    }

    pub(super) fn break_statement(&mut self, at: TokenRange) -> Exits {
        match self.constructs.last() {
            None => self.misplaced(at, "`break` belongs in a loop or a `switch`"),
            Some(Construct::Continuing { .. }) => {
                self.misplaced(at, "only `break if` can leave `continuing`") | Exits::BREAK
            }
            Some(_) => Exits::BREAK,
        }
    }

    pub(super) fn break_if(&mut self, condition: ExprId, at: TokenRange) -> Exits {
        self.expect(condition, Ty::BOOL);
        if !matches!(self.constructs.last(), Some(Construct::Continuing { last }) if *last == Some(at)) {
            self.misplaced(at, "`break if` must be the last statement of `continuing`");
        }
        Exits::BREAK | Exits::NEXT
    }

    pub(super) fn continue_statement(&mut self, at: TokenRange) -> Exits {
        match self.constructs.iter_mut().rfind(|construct| !matches!(construct, Construct::Switch)) {
            Some(Construct::Loop { first_continue }) => {
                first_continue.get_or_insert(at);
                Exits::CONTINUE
            }
            Some(_) => self.misplaced(at, "`continue` cannot be in `continuing`"),
            None => self.misplaced(at, "`continue` belongs in a loop"),
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>, at: TokenRange) -> Exits {
        match (value, self.result) {
            (Some(value), Ty::Void) => {
                let at = self.operand(value).at;
                self.misplaced(at, "this function has no return type, so it cannot return a value");
            }
            (Some(value), ty) => _ = self.expect(value, ty),
            (None, Ty::Void | Ty::Error) => {}
            (None, ty) => _ = self.misplaced(at, &format!("this must return `{ty}`")),
        }
        if self.constructs.iter().any(|construct| matches!(construct, Construct::Continuing { .. })) {
            self.misplaced(at, "`return` cannot be in `continuing`");
        }
        Exits::RETURN
    }
}
