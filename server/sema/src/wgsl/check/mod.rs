//! The checker: a plain function from an item's tree and the declarations that it names to [`Checked`].

mod access;
mod attributes;
mod builtin_calls;
mod calls;
mod constructors;
mod control_flow;
mod declarations;
mod expressions;
mod interface;
mod names;
mod operators;
mod statements;
mod type_names;
mod variables;

use std::sync::Arc;

pub use control_flow::Exits;
use rustc_hash::FxHashMap;
use syntax::wgsl::tree::{Block, Declaration, Tree};
use syntax::{Anchor, Code, ItemKey, Problem, Symbol, TokenRange};

use super::checked::{Checked, Global, Reference, Restriction, Stages, Target, Typed};
use super::codes::{NOT_PORTABLE, SWITCHED_OFF};
use super::extensions::Extensions;
use super::types::Ty;
use crate::codes;
use crate::model::Access;

/// What each name or path in an item stands for outside it, unless that is predeclared or nothing.
pub type Environment = FxHashMap<Symbol, Binding>;

#[derive(Debug, PartialEq)]
pub enum Binding {
    Declared(Arc<Global>),
    /// A constant that the host supplies, with the text and the value that a define gives it.
    Supplied(Symbol, Option<(Symbol, Typed)>),
    /// It starts with this imported name. The import is what is reported.
    Lost(Symbol),
    Faulty(Fault),
}

/// A problem with no place yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: &'static Code,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn inactive(name: Symbol) -> Fault {
        Fault::switched_off(format!("`{name}` is declared only in a branch that is switched off"))
    }

    fn switched_off(message: String) -> Fault {
        Fault { code: SWITCHED_OFF, message, help: Some("define the flags that select it: `-D FLAG`".to_owned()) }
    }
}

/// What the branches that are switched off would add to an item.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Omitted {
    pub is_any: bool,
    /// Members, parameters and locals, in order.
    pub names: Vec<Symbol>,
    /// How many of those come before a function's body.
    pub in_head: usize,
}

pub struct Context<'a> {
    pub item: ItemKey,
    pub tree: &'a Tree,
    pub extensions: Extensions,
    pub environment: &'a Environment,
    pub omitted: &'a Omitted,
    /// Called only to word an error, so only broken items depend on every name.
    pub global_names: &'a dyn Fn() -> Vec<Symbol>,
}

pub fn check_head(context: Context<'_>, declaration: &Declaration) -> (Arc<Global>, Checked) {
    let mut checker = Checker::new(context);
    let global = checker.declaration(declaration);
    (Arc::new(global), checker.finish())
}

pub fn check_body(context: Context<'_>, function: &Global, body: &Block) -> Checked {
    let mut checker = Checker::new(context);
    checker.function_body(function, body);
    checker.finish()
}

struct Checker<'a> {
    context: Context<'a>,
    tree: &'a Tree,
    out: Checked,
    scopes: names::Scopes,
    /// The loops and the like around the statement at hand, the innermost last.
    constructs: Vec<control_flow::Construct>,
    result: Ty,
    /// A constant `&&` or `||` skips the operand at hand, so evaluating it can do no harm.
    is_skipped: bool,
    /// For each token, whether it lies in something that has a syntax error.
    broken: Vec<bool>,
}

impl<'a> Checker<'a> {
    fn new(context: Context<'a>) -> Checker<'a> {
        let tree = context.tree;
        let out = Checked { exprs: vec![Typed::default(); tree.exprs.len()], ..Checked::default() };
        let (scopes, constructs) = Default::default();
        let mut broken = vec![false; tree.broken.iter().map(|range| range.end as usize).max().unwrap_or(0)];
        tree.broken.iter().for_each(|range| broken[range.start as usize..range.end as usize].fill(true));
        Checker { context, tree, out, scopes, constructs, result: Ty::Error, is_skipped: false, broken }
    }

    fn is_broken(&self, at: TokenRange) -> bool {
        self.broken.get(at.start as usize) == Some(&true)
    }

    fn finish(mut self) -> Checked {
        let problems = std::mem::take(&mut self.out.problems);
        self.out.problems = problems.into_iter().filter(|problem| !self.is_broken(problem.at)).collect();
        self.out.problems.extend(self.tree.problems.iter().cloned());
        self.out.references.sort_by_key(|reference| reference.token);
        self.out
    }

    fn report(&mut self, code: &'static Code, at: TokenRange, message: String) -> &mut Problem {
        self.out.problems.push_mut(Problem::new(code, at, message))
    }

    fn fault(&mut self, at: TokenRange, Fault { code, message, help }: Fault) {
        let list = if code.severity == syntax::Severity::Note { &mut self.out.gaps } else { &mut self.out.problems };
        list.push(Problem { help, ..Problem::new(code, at, message) });
    }

    /// Reports that something is missing, which is no error if a branch that is switched off may have it.
    fn lacks(&mut self, may_be_omitted: bool, code: &'static Code, at: TokenRange, message: String) {
        match may_be_omitted {
            true => self.fault(at, Fault::switched_off(format!("with the branches that are on, {message}"))),
            false => _ = self.report(code, at, message),
        }
    }

    /// Reports, and gives what stands for an expression in error.
    fn fail(&mut self, code: &'static Code, at: TokenRange, message: String) -> Typed {
        self.report(code, at, message);
        Typed::default()
    }

    fn not_portable(&mut self, at: TokenRange, message: String) {
        self.report(NOT_PORTABLE, at, message).help("wgpu accepts this, but browsers do not".to_owned());
    }

    fn anchor(&self, tokens: TokenRange) -> Anchor {
        Anchor { item: self.context.item, tokens }
    }

    fn refer(&mut self, token: u32, target: Target) {
        self.out.references.push(Reference { token, target, usage: Access::Read });
    }

    fn restrict(&mut self, code: &'static Code, at: TokenRange, stages: Stages, subject: String) {
        self.out.restrictions.push(Restriction { code, at, stages, subject });
    }

    /// Any one of the `extensions` will do.
    fn require(&mut self, extensions: Extensions, at: TokenRange, subject: &str) {
        if !self.context.extensions.intersects(extensions)
            && let Some(name) = extensions.names().next()
        {
            self.report(codes::MISSING_EXTENSION, at, format!("`{subject}` needs the extension `{name}`"))
                .help(format!("add `enable {name};` at the top of the file"));
        }
    }
}

/// Such as "`f32` and `u32`".
fn listed(types: impl IntoIterator<Item = Ty>) -> String {
    let names: Vec<String> = types.into_iter().map(|ty| format!("`{ty}`")).collect();
    match names.split_last() {
        None => "no arguments".to_owned(),
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
