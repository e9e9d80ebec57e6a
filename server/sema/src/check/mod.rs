//! The checker that all dialects share.
//!
//! Whatever has been reported gets the error type, which every rule accepts in silence.

mod access;
mod blocks;
mod calls;
mod constants;
mod constructors;
mod conversions;
mod declarations;
mod effort;
mod expressions;
mod frames;
mod functions;
mod incomplete;
mod keys;
mod names;
mod operators;
mod overloads;
mod places;
mod statements;
mod type_specs;

use std::sync::Arc;

pub(crate) use declarations::Site;
use effort::Effort;
pub(crate) use effort::MOST_SURPLUS;
use frames::{Instances, Literals};
use names::Scopes;
pub(crate) use names::{Found, Meaning, constant, distinct_overloads};
pub(crate) use overloads::Callee;
use syntax::parser::parse_body;
use syntax::tree::{self, Tree};
use syntax::{Anchor, Code, ItemKey, Problem, Symbol, TokenRange};
use workspace::Stage;

use crate::builtins::{Availability, Gate};
use crate::codes;
use crate::constant::Value;
use crate::definitions::{Ambient, Definition, Environment, Referent, Signature};
use crate::dialect::{Construct, Extensions, Features, Latitude, Rules, Versioned};
use crate::hir::{Body, Declared, Expr, ExprId, ExprKind, Target};
use crate::modes::Modes;
use crate::scope::Scope;
use crate::types::Ty;

pub(crate) struct Context<'a> {
    pub item: ItemKey,
    pub features: &'a Features,
    pub environment: &'a Environment,
    pub program: &'a dyn Program<'a>,
    pub namespace: Option<Scope>,
    /// How many tokens are to be checked.
    pub length: usize,
}

/// What few items need to know of the others. Asking makes the item depend on much more than its environment.
pub(crate) trait Program<'a> {
    /// Whether the name is declared outside functions, visibly or not.
    fn declares(&self, _name: Symbol) -> bool {
        false
    }

    /// All such names, unless they are too many to suggest from.
    fn names(&self) -> Vec<Symbol> {
        Vec::new()
    }

    /// Those before the item. With `looks_ahead`, a function's body also sees those after it.
    fn definitions(&self, _name: Symbol, _looks_ahead: bool) -> Vec<&'a Definition> {
        Vec::new()
    }

    /// That of an item's head.
    fn tree(&self, _item: ItemKey) -> Option<&'a Tree> {
        None
    }

    fn packs_rows(&self, _item: ItemKey) -> bool {
        false
    }

    /// How much effort the item may take beyond what its length explains, now that it needs this much.
    fn allowed_surplus(&self, _needed: usize) -> usize {
        MOST_SURPLUS
    }
}

pub(crate) struct Checker<'a> {
    pub item: ItemKey,
    pub features: &'a Features,
    pub rules: &'static dyn Rules,
    pub environment: &'a Environment,
    pub program: &'a dyn Program<'a>,
    pub tree: &'a Tree,
    /// The first of the item's statements, and their tree, which is not that of its head.
    own_statements: Option<(Anchor, &'a Tree)>,
    pub body: Body,
    pub declared: Declared,
    scopes: Scopes,
    /// `None` in an item's head.
    function: Option<statements::FunctionState>,
    pub scope: Option<Scope>,
    /// The one that the item stands in.
    pub namespace: Option<Scope>,
    /// The code in hand is another item's, so the environment lacks its names.
    is_foreign: bool,
    /// It defines a built-in, and may use what programs cannot.
    pub is_builtin: bool,
    /// Matrices are stored row by row unless they say otherwise.
    pub packs_rows: bool,
    pub is_in_local_class: bool,
    pub literals: Literals,
    pub instances: Instances,
    effort: Effort,
}

pub(crate) fn check_head<'a>(
    context: Context<'a>,
    tree: &'a Tree,
    declarations: &[tree::Declaration],
) -> (Declared, Body) {
    let mut checker = Checker::new(context, tree);
    let mut statements = Vec::new();
    declarations.iter().for_each(|declaration| checker.declaration(declaration, &mut statements));
    checker.body.statements.append(&mut statements);
    checker.check_pending();
    (std::mem::take(&mut checker.declared), checker.finish())
}

pub(crate) fn check_body<'a>(
    context: Context<'a>,
    tree: &'a Tree,
    statements: &[tree::Stmt],
    signature: &Arc<Signature>,
) -> Body {
    let mut checker = Checker::new(context, tree);
    checker.scope = signature.scope;
    checker.own_statements = statements.first().map(|first| (checker.anchor(first.range), tree));
    checker.function_body(signature, statements);
    checker.check_pending();
    checker.finish()
}

/// Checks the statements that define a built-in, which see nothing but other built-ins.
pub(crate) fn check_definition(features: &Features, signature: &Arc<Signature>, text: &str) -> Body {
    struct Nothing;
    impl Program<'_> for Nothing {}
    let tokens = syntax::tokens_of(text);
    let (tree, statements) = parse_body(&tokens, 0, features.rules());
    let (item, environment, namespace) = (signature.at.item, &Environment::default(), signature.scope);
    let context = Context { item, features, environment, program: &Nothing, namespace, length: tokens.len() };
    let mut checker = Checker::new(context, &tree);
    checker.is_builtin = true;
    checker.function_body(signature, &statements);
    checker.finish()
}

impl<'a> Checker<'a> {
    fn new(context: Context<'a>, tree: &'a Tree) -> Checker<'a> {
        Checker {
            item: context.item,
            features: context.features,
            rules: context.features.rules(),
            environment: context.environment,
            program: context.program,
            tree,
            own_statements: None,
            body: Body::default(),
            declared: Declared::default(),
            scopes: Scopes::default(),
            function: None,
            scope: context.namespace,
            namespace: context.namespace,
            is_foreign: false,
            is_builtin: false,
            packs_rows: context.program.packs_rows(context.item),
            is_in_local_class: false,
            literals: Literals::default(),
            instances: Instances::default(),
            effort: Effort::for_tokens(context.length),
        }
    }

    fn drop_unreliable(&self, body: &mut Body) {
        body.problems.retain(|problem| !self.tree.damaged.iter().any(|range| range.contains(problem.at.start)));
        body.exprs.shrink_to_fit();
        body.references.shrink_to_fit();
    }

    fn finish(mut self) -> Body {
        let rules = self.rules;
        rules.check_syntax(&mut self);
        let mut body = std::mem::take(&mut self.body);
        self.drop_unreliable(&mut body);
        if let Some(problem) = self.effort.problem() {
            (body.problems, self.instances.problems) = (vec![problem], Vec::new());
        }
        body.problems.extend_from_slice(&self.tree.problems);
        let (Instances { functions, problems, .. }, surplus) = (self.instances, self.effort.surplus());
        Body { functions, foreign_problems: problems, surplus, ..body }
    }

    /// Checks declarations that belong to a class, even if that stands inside a function.
    pub fn as_members<R>(&mut self, scope: Scope, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = (self.scope.replace(scope), self.function.take());
        let result = check(self);
        (self.scope, self.function) = outer;
        result
    }

    pub fn is_at_file_scope(&self) -> bool {
        self.function.is_none()
    }

    pub fn allows(&self, latitude: Latitude) -> bool {
        self.rules.allows(latitude, self.features)
    }

    pub fn stage(&self) -> Option<Stage> {
        self.features.settings.stage
    }

    pub fn anchor(&self, tokens: TokenRange) -> Anchor {
        Anchor { item: self.item, tokens }
    }

    pub fn report(&mut self, code: &'static Code, at: TokenRange, message: String) -> &mut Problem {
        self.body.problems.push_mut(Problem::new(code, at, message))
    }

    /// Reports a mistake, and gives the expression that stands in for it.
    pub fn fail(&mut self, code: &'static Code, at: TokenRange, message: String) -> ExprId {
        self.report(code, at, message);
        self.error(at)
    }

    pub fn error(&mut self, at: TokenRange) -> ExprId {
        self.push(ExprKind::Value(Value::Error), Ty::error(), at)
    }

    pub fn push(&mut self, kind: ExprKind, ty: Ty, range: TokenRange) -> ExprId {
        self.effort.spend(1);
        self.body.exprs.push(Expr { kind, ty, range });
        ExprId(self.body.exprs.len() as u32 - 1)
    }

    pub fn ty(&self, id: ExprId) -> Ty {
        self.body[id].ty
    }

    pub fn range(&self, id: ExprId) -> TokenRange {
        self.body[id].range
    }

    /// A type's name in backticks.
    pub fn show(&self, ty: Ty) -> String {
        format!("`{}`", self.rules.type_name(ty))
    }

    pub fn refer(&mut self, token: u32, target: Target) {
        self.body.references.push((token, target));
    }

    /// `what` is a word of the source, or a phrase.
    pub fn require_extension(&mut self, any: Extensions, what: &str, at: TokenRange) {
        if !self.features.has(any) {
            let first = Gate::OPEN.or(any).extension_for(self.features).or(any.split(' ').next()).unwrap_or(any);
            let help = format!("add `#extension {first} : require` after `#version`");
            let what = if what.contains(' ') { what.to_owned() } else { format!("`{what}`") };
            self.report(codes::MISSING_EXTENSION, at, format!("{what} needs the extension `{first}`")).help(help);
        }
    }

    /// Reports `what`, a word of the source or a phrase, unless the gate is open.
    pub fn require_gate(&mut self, gate: Gate, what: &str, at: TokenRange) -> bool {
        let is_open = gate.is_open(self.features);
        if !is_open {
            self.report_other_version(what, at).help = gate.remedy(self.features);
        }
        is_open
    }

    pub fn report_other_version(&mut self, what: &str, at: TokenRange) -> &mut Problem {
        let what = if what.contains(' ') { what.to_owned() } else { format!("`{what}`") };
        self.report(codes::WRONG_TARGET, at, format!("{what} is not in {}", self.features.settings.version))
    }

    /// For a built-in that [is of other versions](Availability::is_of_other_versions).
    pub fn report_builtin_version(&mut self, availability: &Availability, name: &str, at: TokenRange) {
        if availability.is_removed(self.features) {
            let message = format!("`{name}` is not in {}", self.features.settings.version);
            self.report(codes::UNKNOWN_NAME, at, message).help = self.rules.replacement(name).map(str::to_owned);
        } else {
            self.report_other_version(name, at).help = availability.gate().remedy(self.features);
        }
    }

    pub fn require_version(&mut self, construct: Versioned, at: TokenRange) {
        self.rules.check_version(self, construct, at);
    }

    /// For an operation on a whole value of this type.
    fn require_array_values(&mut self, ty: Ty, at: TokenRange) {
        if ty.contains(&|part| part.as_array().is_some()) {
            self.require_version(Versioned::ArrayValue, at);
        }
    }

    fn require_construct(&mut self, construct: Construct, what: &str, at: TokenRange) {
        self.require_extension(self.rules.construct_extensions(construct), what, at);
    }

    /// Reports use in any other stage. No stages at all means every stage.
    pub fn require_stage(&mut self, stages: &[Stage], what: &str, at: TokenRange) -> bool {
        let Some(stage) = self.stage().filter(|_| !self.features.is_in(stages)) else { return true };
        let names: Vec<_> = stages.iter().map(|stage| stage.name()).collect();
        let help = format!("it is available in these stages: {}", names.join(", "));
        self.report(codes::WRONG_STAGE, at, format!("`{what}` is not available in the {stage} stage")).help(help);
        false
    }

    pub fn ambient(&self) -> impl Iterator<Item = &Ambient> {
        self.environment.ambient.iter().chain(&self.declared.ambient)
    }

    /// The stage's settings as declared so far.
    pub fn modes(&self) -> Modes {
        Modes(
            self.ambient()
                .filter_map(|ambient| if let Ambient::Mode(mode) = ambient { Some(*mode) } else { None })
                .collect(),
        )
    }

    pub fn referent(&self, name: Symbol) -> Option<Arc<Referent>> {
        self.ambient().find_map(|ambient| match ambient {
            Ambient::Referent(referent) if referent.name == name => Some(referent.clone()),
            _ => None,
        })
    }
}

/// `1 argument`, `2 arguments`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
