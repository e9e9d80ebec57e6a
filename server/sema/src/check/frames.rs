//! Checking code that lies elsewhere than the text in hand: methods, templates and built-ins' definitions.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::tree::{self, Tree};
use syntax::{Anchor, ItemKey, Problem, Symbol, TokenRange};

use super::{Checker, effort};
use crate::constant::Const;
use crate::definitions::{Definition, Signature};
use crate::hir::{Body, ExprId, Function, Purpose};
use crate::scope::Scope;
use crate::types::Ty;

/// How many instances of templates one declaration may need, and how deep they may depend on each other.
const MOST_INSTANCES: usize = 4096;
const MAX_INSTANCE_DEPTH: u32 = 256;
/// In bytes. An argument that is used twice doubles it with each step.
const LONGEST_INSTANCE_NAME: usize = 1 << 16;

/// What one run of the checker has made of templates and classes.
#[derive(Default)]
pub(crate) struct Instances {
    /// What private scopes declare, by the scope's path and the name.
    pub(super) definitions: FxHashMap<(Symbol, Symbol), Vec<Definition>>,
    /// By the path of its scope. One that is being made is incomplete.
    pub types: FxHashMap<Symbol, Ty>,
    /// The classes whose methods nothing has asked for yet, by path.
    pub unfinished: FxHashMap<Symbol, (Arc<tree::Class>, Anchor, Ty)>,
    /// Each with the use that asked for it.
    pending: Vec<(Arc<Signature>, Purpose, Anchor)>,
    required: FxHashSet<Symbol>,
    pub(super) functions: Vec<Function>,
    pub(super) problems: Vec<(Anchor, Problem)>,
    /// What is wrong in instances that only patterns have used so far, by path.
    untold: FxHashMap<Symbol, (ItemKey, Vec<Problem>)>,
    depth: u32,
    count: usize,
    /// The first limit that was passed. Templates that branch would pass it again at every leaf.
    excess: Option<Excess>,
    /// A template is being read with unknown arguments, so nothing that it uses is needed.
    pub is_in_pattern: bool,
}

#[derive(Clone, Copy)]
enum Excess {
    Instances,
    Name,
}

impl Instances {
    /// Whether the instance in hand is part of what passed a limit, and so not worth finishing.
    pub fn is_abandoned(&self) -> bool {
        self.excess.is_some() && self.depth > 0
    }

    /// Keeps them for [`Checker::use_instance`], since an instance is made only once.
    pub fn note_problems(&mut self, path: Symbol, item: ItemKey, problems: Vec<Problem>) {
        if !problems.is_empty() {
            self.untold.entry(path).or_insert((item, Vec::new())).1.extend(problems);
        }
    }
}

/// The exact values of the expressions that are literals with no type of their own yet. `None` for a choice
/// between such literals.
pub(crate) type Literals = FxHashMap<ExprId, Option<Const>>;

impl<'a> Checker<'a> {
    /// The tree that holds a declaration.
    pub fn tree_of(&self, at: Anchor) -> &'a Tree {
        match self.own_statements {
            Some((first, tree)) if first.item == at.item && at.tokens.start >= first.tokens.start => tree,
            _ => self.program.tree(at.item).unwrap_or(self.tree),
        }
    }

    /// Reads the declaration at `at` from `scope`, adding to the expressions in hand. Locals are out of sight.
    pub fn reading<R>(&mut self, at: Anchor, scope: Option<Scope>, check: impl FnOnce(&mut Self) -> R) -> R {
        let (item, tree) = (at.item, self.tree_of(at));
        let is_foreign = self.is_foreign || item != self.item || self.function.is_some();
        let outer = (
            std::mem::replace(&mut self.item, item),
            std::mem::replace(&mut self.tree, tree),
            std::mem::replace(&mut self.scope, scope),
            std::mem::replace(&mut self.is_foreign, is_foreign),
            std::mem::take(&mut self.scopes),
            self.function.take(),
        );
        let packs_rows = std::mem::replace(&mut self.packs_rows, self.program.packs_rows(item));
        let was_in_local_class = std::mem::take(&mut self.is_in_local_class);
        let result = check(self);
        self.is_in_local_class = was_in_local_class;
        (self.item, self.tree, self.scope, self.is_foreign, self.scopes, self.function) = outer;
        self.packs_rows = packs_rows;
        result
    }

    /// As [`Checker::declared_in`], for a name that the item's own tokens may not spell.
    pub fn unlisted(&mut self, path: Symbol, name: Symbol) -> super::Found {
        let was_foreign = std::mem::replace(&mut self.is_foreign, true);
        let found = self.declared_in(path, name);
        self.is_foreign = was_foreign;
        found
    }

    /// Checks into a body of its own.
    pub fn apart<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> (R, Body) {
        let outer = (std::mem::take(&mut self.body), std::mem::take(&mut self.literals));
        let result = check(self);
        self.literals = outer.1;
        let mut body = std::mem::replace(&mut self.body, outer.0);
        self.effort.spend(effort::OF_A_FRAME + body.references.len());
        self.drop_unreliable(&mut body);
        (result, body)
    }

    /// Reads a template for the use at `used`. `None`, once reported, if there are too many.
    pub fn instantiating<R>(
        &mut self,
        at: Anchor,
        scope: Option<Scope>,
        used: TokenRange,
        check: impl FnOnce(&mut Self) -> R,
    ) -> Option<(R, Body)> {
        if self.is_exhausted() {
            self.instances.excess.get_or_insert(Excess::Instances);
            return None;
        }
        self.instances.count += 1;
        let is_runaway = self.instances.depth >= MAX_INSTANCE_DEPTH || self.instances.count > MOST_INSTANCES * 16;
        if let Some(excess) = self.instances.excess.or(is_runaway.then_some(Excess::Instances)) {
            self.report_excess(excess, used);
            return None;
        }
        self.instances.depth += 1;
        let result = self.reading(at, scope, |checker| checker.apart(check));
        self.instances.depth -= 1;
        Some(result)
    }

    /// Whether an instance's name may grow from one length to another. If not, the item has an error.
    pub fn admits_instance_name(&mut self, from: usize, to: usize, used: TokenRange) -> bool {
        if to > LONGEST_INSTANCE_NAME {
            self.report_excess(Excess::Name, used);
            return false;
        }
        self.affords(to / effort::BYTES_FOR_AN_EXPRESSION - from / effort::BYTES_FOR_AN_EXPRESSION)
    }

    fn report_excess(&mut self, excess: Excess, used: TokenRange) {
        self.instances.excess.get_or_insert(excess);
        let message = match excess {
            Excess::Instances => {
                format!("templates are instantiated over {MAX_INSTANCE_DEPTH} deep here, or without end")
            }
            Excess::Name => {
                format!(
                    "with its template arguments, a name in this declaration is over {LONGEST_INSTANCE_NAME} bytes long"
                )
            }
        };
        self.report(syntax::codes::LIMIT_EXCEEDED, used, message);
    }

    /// Reports what is wrong in the template in `item`, where it stands.
    pub fn report_foreign(&mut self, item: ItemKey, problems: Vec<Problem>, used: Anchor) {
        for mut problem in problems.into_iter().filter(|_| !self.instances.is_in_pattern) {
            problem.related(used, "in the instance that this needs");
            self.instances.problems.push((Anchor { item, tokens: problem.at }, problem));
        }
    }

    /// The first use outside a pattern reports what is wrong in the instance.
    pub fn use_instance(&mut self, path: Symbol, used: TokenRange) {
        if !self.instances.is_in_pattern
            && let Some((item, problems)) = self.instances.untold.remove(&path)
        {
            self.report_foreign(item, problems, self.anchor(used));
        }
    }

    /// Has the function's statements checked before the item is done.
    pub fn require(&mut self, signature: &Arc<Signature>, purpose: Purpose, used: TokenRange) {
        if (self.instances.is_in_pattern && purpose != Purpose::Pattern)
            || !self.instances.required.insert(signature.key)
        {
            return;
        }
        if self.instances.required.len() > MOST_INSTANCES && purpose == Purpose::Instance {
            let message = format!("this needs over {MOST_INSTANCES} instances of templates");
            self.report(syntax::codes::LIMIT_EXCEEDED, used, message);
            return;
        }
        self.instances.pending.push((signature.clone(), purpose, self.anchor(used)));
    }

    /// Checks a method of a class inside a function, which sees that function's types and constants.
    pub fn check_local_method(&mut self, signature: &Arc<Signature>) {
        self.instances.required.insert(signature.key);
        let visible = self.scopes.without_variables(&self.body);
        let outer = (std::mem::replace(&mut self.scopes, visible), std::mem::replace(&mut self.scope, signature.scope));
        let mut body = self.statements_of(signature);
        (self.scopes, self.scope) = outer;
        self.body.problems.append(&mut body.problems);
        let purpose = if self.instances.is_in_pattern { Purpose::Pattern } else { Purpose::Method };
        self.instances.functions.push(Function { signature: signature.clone(), body, purpose });
    }

    fn statements_of(&mut self, signature: &Arc<Signature>) -> Body {
        let (statements, outer) = (signature.statements.as_deref().unwrap_or_default(), self.function.take());
        let body = self.apart(|checker| checker.function_body(signature, statements)).1;
        self.function = outer;
        body
    }

    pub(super) fn check_pending(&mut self) {
        let mut next = 0;
        while let Some((signature, purpose, used)) = self.instances.pending.get(next).cloned() {
            next += 1;
            let signature = self.completed_signature(signature);
            self.instances.is_in_pattern = purpose == Purpose::Pattern;
            let was_foreign = self.is_foreign;
            self.is_foreign |= purpose == Purpose::Instance;
            let mut body = self.reading(signature.at, signature.scope, |checker| checker.statements_of(&signature));
            self.is_foreign = was_foreign;
            let problems = std::mem::take(&mut body.problems);
            match purpose {
                Purpose::Method => self.body.problems.extend(problems),
                Purpose::Instance => self.report_foreign(signature.at.item, problems, used),
                Purpose::Pattern => {}
            }
            self.instances.functions.push(Function { signature, body, purpose });
        }
    }
}
