//! The checker that all dialects share.
//!
//! Whatever has been reported gets the error type, which every rule accepts in silence.

mod access;
mod calls;
mod constants;
mod constructors;
mod conversions;
mod declarations;
mod expressions;
mod functions;
mod names;
mod operators;
mod overloads;
mod places;
mod statements;
mod type_specs;

use std::sync::Arc;

pub(crate) use declarations::Site;
use names::Scopes;
pub(crate) use names::{Meaning, suggestion};
use syntax::tree::{self, Tree};
use syntax::{Anchor, Code, ItemKey, Problem, Symbol, TokenRange};
use workspace::Stage;

use crate::codes;
use crate::constant::Value;
use crate::definitions::{Ambient, Environment, Referent, Signature};
use crate::dialect::{Construct, Extensions, Features, Rules};
use crate::hir::{Body, Declared, Expr, ExprId, ExprKind, Target};
use crate::modes::Modes;
use crate::types::Ty;

pub(crate) struct Context<'a> {
    pub item: ItemKey,
    pub features: &'a Features,
    pub environment: &'a Environment,
    /// Every name at file scope, visible or not.
    pub global_names: &'a dyn Fn() -> Vec<Symbol>,
}

pub(crate) struct Checker<'a> {
    pub item: ItemKey,
    pub features: &'a Features,
    pub rules: &'static dyn Rules,
    pub environment: &'a Environment,
    global_names: &'a dyn Fn() -> Vec<Symbol>,
    pub tree: &'a Tree,
    pub body: Body,
    pub declared: Declared,
    scopes: Scopes,
    /// `None` in an item's head.
    function: Option<statements::FunctionState>,
}

pub(crate) fn check_head(context: Context<'_>, tree: &Tree, declarations: &[tree::Declaration]) -> (Declared, Body) {
    let mut checker = Checker::new(context, tree);
    let mut statements = Vec::new();
    declarations.iter().for_each(|declaration| checker.declaration(declaration, &mut statements));
    checker.body.statements = statements;
    (std::mem::take(&mut checker.declared), checker.finish())
}

pub(crate) fn check_body(
    context: Context<'_>,
    tree: &Tree,
    statements: &[tree::Stmt],
    signature: &Arc<Signature>,
) -> Body {
    let mut checker = Checker::new(context, tree);
    checker.function_body(signature, statements);
    checker.finish()
}

impl<'a> Checker<'a> {
    fn new(context: Context<'a>, tree: &'a Tree) -> Checker<'a> {
        Checker {
            item: context.item,
            features: context.features,
            rules: context.features.rules(),
            environment: context.environment,
            global_names: context.global_names,
            tree,
            body: Body::default(),
            declared: Declared::default(),
            scopes: Scopes::default(),
            function: None,
        }
    }

    fn finish(mut self) -> Body {
        let is_reliable = |problem: &Problem| !self.tree.damaged.iter().any(|range| range.contains(problem.at.start));
        self.body.problems.retain(is_reliable);
        self.body.problems.extend_from_slice(&self.tree.problems);
        self.body.exprs.shrink_to_fit();
        self.body.references.shrink_to_fit();
        self.body
    }

    pub fn is_at_file_scope(&self) -> bool {
        self.function.is_none()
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
    fn fail(&mut self, code: &'static Code, at: TokenRange, message: String) -> ExprId {
        self.report(code, at, message);
        self.error(at)
    }

    fn error(&mut self, at: TokenRange) -> ExprId {
        self.push(ExprKind::Value(Value::Error), Ty::error(), at)
    }

    fn push(&mut self, kind: ExprKind, ty: Ty, range: TokenRange) -> ExprId {
        self.body.exprs.push(Expr { kind, ty, range });
        ExprId(self.body.exprs.len() as u32 - 1)
    }

    fn ty(&self, id: ExprId) -> Ty {
        self.body[id].ty
    }

    fn range(&self, id: ExprId) -> TokenRange {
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
            let first = any.split(' ').next().unwrap_or(any);
            let help = format!("add `#extension {first} : require` after `#version`");
            let what = if what.contains(' ') { what.to_owned() } else { format!("`{what}`") };
            self.report(codes::MISSING_EXTENSION, at, format!("{what} needs the extension `{first}`")).help(help);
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

    fn ambient(&self) -> impl Iterator<Item = &Ambient> {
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
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
