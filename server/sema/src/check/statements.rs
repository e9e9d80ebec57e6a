//! Statements.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::tree::{self, DeclarationKind};
use syntax::{Symbol, TokenRange};

use super::{Checker, Meaning};
use crate::codes;
use crate::constant::Value;
use crate::definitions::Signature;
use crate::dialect::{Latitude, Versioned};
use crate::hir::{Case, ExprId, ExprKind, Hint, Local, LocalId, Loop, Stmt, StmtKind, Target};
use crate::qualifiers::Flags;
use crate::types::{Length, Scalar, Ty};

pub(super) struct FunctionState {
    signature: Arc<Signature>,
    loops: u32,
    switches: u32,
    branches: u32,
    has_return: bool,
    /// The highest index used on each local array that has no size.
    pub highest_indices: FxHashMap<u32, u32>,
}

impl Checker<'_> {
    pub fn function_body(&mut self, signature: &Arc<Signature>, statements: &[tree::Stmt]) {
        let highest_indices = FxHashMap::default();
        self.function = Some(FunctionState {
            signature: signature.clone(),
            loops: 0,
            switches: 0,
            branches: 0,
            has_return: false,
            highest_indices,
        });
        self.body.is_precise = signature.is_precise;
        self.body.statements = self.scoped(|checker| {
            for parameter in &signature.parameters {
                let (name, ty, flags, token) =
                    (parameter.name, parameter.ty, parameter.flags, parameter.token.unwrap_or(0));
                checker.define_local(Local { name, ty, flags, value: None, is_written: false, token });
            }
            if let Some(ty) = signature.receiver {
                // It has no token of its own.
                let (name, id) = (Symbol::new("this"), LocalId(checker.body.locals.len() as u32));
                let token = signature.at.tokens.start;
                checker.body.locals.push(Local {
                    name,
                    ty,
                    flags: Flags::empty(),
                    value: None,
                    is_written: false,
                    token,
                });
                checker.bind(name, signature.at, Meaning::Local(id));
            }
            match checker.allows(Latitude::FunctionBodyHasOwnScope) {
                true => checker.scoped(|checker| checker.statements(statements)),
                false => checker.statements(statements),
            }
        });
        self.rules.check_body(self, signature, statements);
        let Some(state) = self.function.take() else { return };
        for (index, local) in self.body.locals.iter_mut().enumerate() {
            if let Some((element, Length::Unsized)) = local.ty.as_array().filter(|_| !local.ty.innermost().is_object())
            {
                let highest = state.highest_indices.get(&(index as u32)).copied().unwrap_or(0);
                local.ty = Ty::array(element, Length::Fixed(highest + 1));
            }
        }
        let result = signature.result;
        if !state.has_return && !result.is_void() && !result.is_error() && self.tree.problems.is_empty() {
            let message = format!("`{}` must return {}, but has no `return`", signature.name, self.show(result));
            let is_allowed = self.allows(Latitude::MissingReturn);
            self.report(
                if is_allowed { codes::NO_RETURN } else { codes::INVALID_CONTROL_FLOW },
                signature.at.tokens,
                message,
            );
        }
    }

    fn statements(&mut self, written: &[tree::Stmt]) -> Vec<Stmt> {
        let mut checked = Vec::with_capacity(written.len());
        for statement in written {
            if self.is_exhausted() {
                return Vec::new();
            }
            self.statement(statement, &mut checked);
        }
        checked
    }

    /// A body that shares the current scope, as a loop's shares that of its header.
    fn substatement(&mut self, written: &tree::Stmt) -> Vec<Stmt> {
        match &written.kind {
            tree::StmtKind::Block(statements) => self.statements(statements),
            _ => self.statements(std::slice::from_ref(written)),
        }
    }

    fn statement(&mut self, written: &tree::Stmt, out: &mut Vec<Stmt>) {
        let (range, hint) = (written.range, self.hint(&written.attributes));
        let keyword = TokenRange::single(range.start);
        let kind = match &written.kind {
            tree::StmtKind::Empty => return,
            tree::StmtKind::Expr(expression) => StmtKind::Expr(self.expression(*expression)),
            tree::StmtKind::Declaration(declaration) => return self.declaration(declaration, out),
            tree::StmtKind::Block(_) => return out.extend(self.scoped(|checker| checker.substatement(written))),
            tree::StmtKind::If { condition, then, otherwise } => {
                let condition = self.condition(*condition);
                let mut branch = |written: &tree::Stmt| self.branch(written);
                StmtKind::If {
                    condition,
                    then: branch(then),
                    otherwise: otherwise.as_deref().map(branch).unwrap_or_default(),
                    hint,
                }
            }
            tree::StmtKind::Loop { start, condition, step, body } => self.scoped(|checker| {
                start.iter().for_each(|start| checker.statement(start, out));
                let condition = checker.loop_condition(condition, out);
                let step = step.map(|step| checker.expression(step));
                let body = match checker.allows(Latitude::LoopBodyHasOwnScope) {
                    true => checker.scoped(|checker| checker.loop_body(body)),
                    false => checker.loop_body(body),
                };
                if checker.allows(Latitude::LoopVariableOutlivesLoop) {
                    checker.leak_scope();
                }
                StmtKind::Loop(Box::new(Loop { condition, tests_first: true, body, step, hint }))
            }),
            tree::StmtKind::DoWhile { body, condition } => {
                let body = self.scoped(|checker| checker.loop_body(body));
                StmtKind::Loop(Box::new(Loop {
                    condition: Some(self.condition(*condition)),
                    tests_first: false,
                    body,
                    step: None,
                    hint,
                }))
            }
            tree::StmtKind::Switch { selector, body } => {
                self.require_version(Versioned::Switch, keyword);
                if body.last().is_some_and(|last| matches!(last.kind, tree::StmtKind::Label(_))) {
                    self.require_version(Versioned::TrailingLabel, keyword);
                }
                self.scoped(|checker| checker.switch(*selector, body, hint))
            }
            tree::StmtKind::Labelled(name, statement) => {
                out.push(Stmt { kind: StmtKind::Label(name.text), range: name.range() });
                return self.statement(statement, out);
            }
            tree::StmtKind::Goto(name) => StmtKind::Goto(name.text),
            tree::StmtKind::Label(_)
                if self.rules.has_pointers() && self.function.as_ref().is_some_and(|it| it.switches > 0) =>
            {
                let message = "a `case` inside another statement has no structured form, which Vulkan needs";
                self.report(codes::NOT_EXPRESSIBLE, keyword, message.into());
                return;
            }
            tree::StmtKind::Label(_) => {
                return self.misplaced(keyword, "a label must stand directly inside a `switch`");
            }
            tree::StmtKind::Break if self.function.as_ref().is_some_and(|state| state.loops + state.switches > 0) => {
                StmtKind::Break
            }
            tree::StmtKind::Break => return self.misplaced(keyword, "`break` must be inside a loop or a `switch`"),
            tree::StmtKind::Continue if self.function.as_ref().is_some_and(|state| state.loops > 0) => {
                StmtKind::Continue
            }
            tree::StmtKind::Continue => return self.misplaced(keyword, "`continue` must be inside a loop"),
            tree::StmtKind::Return(value) => match self.returned(*value, keyword) {
                Some(nothing) if self.ty(nothing).is_void() => {
                    out.push(Stmt { kind: StmtKind::Expr(nothing), range });
                    StmtKind::Return(None)
                }
                value => StmtKind::Return(value),
            },
            tree::StmtKind::Keyword(name) => match self.rules.exit_statement(self, *name) {
                Some(exit) => StmtKind::Exit(exit),
                None => return,
            },
        };
        out.push(Stmt { kind, range });
    }

    fn branch(&mut self, written: &tree::Stmt) -> Vec<Stmt> {
        self.function.iter_mut().for_each(|state| state.branches += 1);
        let body = self.scoped(|checker| checker.substatement(written));
        self.function.iter_mut().for_each(|state| state.branches -= 1);
        body
    }

    /// The function in hand.
    pub fn signature(&self) -> Option<&Arc<Signature>> {
        self.function.as_ref().map(|state| &state.signature)
    }

    /// Whether every invocation runs the current statement exactly once, by its place alone.
    pub fn is_straight_in_main(&self) -> bool {
        self.function.as_ref().is_some_and(|state| {
            state.signature.name == "main" && state.loops + state.switches + state.branches == 0 && !state.has_return
        })
    }

    fn misplaced(&mut self, at: TokenRange, message: &str) {
        // Unbalanced braces move statements out of their loop.
        if self.tree.problems.is_empty() {
            self.report(codes::INVALID_CONTROL_FLOW, at, message.to_owned());
        }
    }

    pub fn condition(&mut self, written: tree::ExprId) -> ExprId {
        let value = self.value(written);
        let ty = self.ty(value);
        if self.rules.conversions().is_some() && ty.numeric().is_some_and(|numeric| !numeric.is_scalar()) {
            let message = format!("a condition must be a scalar, not {}; use `any` or `all`", self.show(ty));
            return self.fail(codes::TYPE_MISMATCH, self.range(value), message);
        }
        self.coerce(value, Scalar::Bool.ty())
    }

    /// `while (bool more = next())` declares `more` before the loop and assigns it in the condition.
    fn loop_condition(&mut self, written: &tree::Stmt, out: &mut Vec<Stmt>) -> Option<ExprId> {
        let declaration = match &written.kind {
            tree::StmtKind::Expr(condition) => return Some(self.condition(*condition)),
            tree::StmtKind::Declaration(declaration) => declaration,
            _ => return None,
        };
        let is_single = matches!(&declaration.kind, DeclarationKind::Variables { declarators, .. }
            if matches!(declarators.as_slice(), [only] if only.initialiser.is_some()));
        let mut declared = Vec::new();
        self.declaration(declaration, &mut declared);
        if !is_single {
            return Some(self.fail(
                codes::INVALID_DECLARATION,
                written.range,
                "a condition may declare one variable, with a value".into(),
            ));
        }
        let id = LocalId(self.body.locals.len().checked_sub(1)? as u32);
        let (ty, constant) = (self.body[id].ty, self.body[id].value.clone());
        let condition = match declared.pop().map(|statement| statement.kind) {
            Some(StmtKind::Declare(_, Some(value))) => {
                out.push(Stmt { kind: StmtKind::Declare(id, None), range: written.range });
                let target = self.push(ExprKind::Local(id), ty, written.range);
                ExprKind::Assign { op: None, target, value, gives_old_value: false }
            }
            _ => ExprKind::Value(constant?),
        };
        let condition = self.push(condition, ty, written.range);
        Some(self.coerce(condition, Scalar::Bool.ty()))
    }

    fn loop_body(&mut self, written: &tree::Stmt) -> Vec<Stmt> {
        self.function.iter_mut().for_each(|state| state.loops += 1);
        let body = self.substatement(written);
        self.function.iter_mut().for_each(|state| state.loops -= 1);
        body
    }

    fn returned(&mut self, written: Option<tree::ExprId>, keyword: TokenRange) -> Option<ExprId> {
        let state = self.function.as_mut()?;
        state.has_return = true;
        let (name, result) = (state.signature.name, state.signature.result);
        match written.map(|written| self.value(written)) {
            Some(value) if result.is_void() && self.ty(value).is_void() && self.allows(Latitude::ReturnOfVoid) => {
                Some(value)
            }
            Some(value) if result.is_void() && !self.ty(value).is_error() => Some(self.fail(
                codes::TYPE_MISMATCH,
                self.range(value),
                format!("`{name}` is `void`, so it cannot return a value"),
            )),
            Some(value) => {
                if self.rank(self.ty(value), result).is_some_and(|rank| rank > 0) {
                    self.require_version(Versioned::ConvertedReturn, self.range(value));
                }
                Some(self.coerce(value, result))
            }
            None if result.is_void() || result.is_error() => None,
            None => {
                Some(self.fail(codes::TYPE_MISMATCH, keyword, format!("`{name}` must return {}", self.show(result))))
            }
        }
    }

    fn switch(&mut self, selector: tree::ExprId, body: &[tree::Stmt], hint: Hint) -> StmtKind {
        let mut selector = self.integer(selector);
        let ty = self.ty(selector);
        if self.allows(Latitude::PromotedSelector) && ty.is_integer_scalar() && ty.contains_scalar(|it| it.bits() < 32)
        {
            selector = self.convert(selector, Scalar::I32.ty());
        } else if !ty.is_integer_scalar() && !ty.is_error() {
            selector = self.fail(
                codes::TYPE_MISMATCH,
                self.range(selector),
                format!("`switch` needs an integer, not {}", self.show(ty)),
            );
        }
        self.function.iter_mut().for_each(|state| state.switches += 1);
        let mut cases: Vec<Case> = Vec::new();
        let mut seen: FxHashMap<Option<u64>, TokenRange> = FxHashMap::default();
        for statement in body {
            let tree::StmtKind::Label(label) = statement.kind else {
                if cases.is_empty() && !self.allows(Latitude::CodeBeforeFirstCase) {
                    let message = "this comes before the first `case`, and can never run".to_owned();
                    self.report(codes::INVALID_CONTROL_FLOW, statement.range, message);
                }
                if cases.is_empty() {
                    cases.push(Case::default());
                }
                cases.last_mut().into_iter().for_each(|case| self.statement(statement, &mut case.body));
                continue;
            };
            if cases.last().is_none_or(|case| !case.body.is_empty()) {
                cases.push(Case::default());
            }
            let Some(value) = label.map_or(Some(None), |label| self.case_value(label, self.ty(selector)).map(Some))
            else {
                continue;
            };
            if let Some(earlier) = seen.insert(value, statement.range) {
                let earlier = self.anchor(earlier);
                self.report(codes::INVALID_CONTROL_FLOW, statement.range, "this label is repeated".into())
                    .related(earlier, "the first one");
            } else if let Some(case) = cases.last_mut() {
                case.values.extend(value);
                case.is_default |= value.is_none();
            }
        }
        self.function.iter_mut().for_each(|state| state.switches -= 1);
        StmtKind::Switch { selector, cases, hint }
    }

    fn case_value(&mut self, written: tree::ExprId, selector: Ty) -> Option<u64> {
        let (value, at) = self.constant_integer(written, "a `case` label")?;
        let Value::Known(value) = value else {
            self.report(codes::NOT_CONSTANT, at, "a `case` label cannot be a specialisation constant".into());
            return None;
        };
        if value.ty != selector && !selector.is_error() {
            self.require_version(Versioned::ConvertedLabel, at);
        }
        Some(value.lanes[0].convert(value.ty.scalar()?, selector.scalar()?).0)
    }

    /// Declares again, perhaps with a size, a local array that had none.
    pub(super) fn size_local(&mut self, id: LocalId, ty: Ty, name: tree::Name) {
        let highest = self.function.as_ref().and_then(|state| state.highest_indices.get(&id.0).copied());
        if let Some(highest) = highest.filter(|&highest| ty.part_count().is_some_and(|count| count <= highest as usize))
        {
            self.report(
                codes::INVALID_ARRAY_SIZE,
                name.range(),
                format!("this size leaves out the index {highest}, which is already used"),
            );
        }
        self.body.locals[id.0 as usize].ty = ty;
        self.refer(name.token, Target::Local(id));
    }

    /// `precise x;` after the declaration of the local `x`.
    pub fn add_local_flags(&mut self, id: LocalId, flags: Flags) {
        self.body.locals[id.0 as usize].flags |= flags;
    }
}
