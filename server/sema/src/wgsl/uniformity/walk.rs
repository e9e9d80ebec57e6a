//! Builds the graph of one function from its statements and expressions.

use rustc_hash::FxHashMap;
use syntax::wgsl::tree::{
    Attribute, Binder, Block, ExprId, ExprKind, Loop, Statement, StatementKind, Switch, Variable,
};
use syntax::{ItemKey, TokenRange};
use workspace::Stage;

use super::graph::{Causes, Graph, Node, Note};
use super::{Obligation, Uniformity};
use crate::wgsl::builtins::Agreement;
use crate::wgsl::check::Exits;
use crate::wgsl::checked::{Checked, Global, Io, Parameter, Phase, Reference, Root, Target, View};
use crate::wgsl::extensions::Filter;
use crate::wgsl::queries::Body;
use crate::wgsl::types::{Access, Space};

/// For each local that is a variable or points to one, what that holds. `None` where no path leads.
type Memory = Option<Vec<Node>>;

pub(super) struct Walk<'a> {
    pub item: ItemKey,
    pub body: &'a Body,
    pub callees: FxHashMap<ItemKey, &'a Uniformity>,
    /// Those in force, the innermost last.
    pub filters: Vec<Filter>,
    pub graph: Graph,
    pub obligations: Vec<Obligation>,
    pub result: Node,
    pub final_contents: Vec<Node>,
    /// For each `let` and parameter, its value.
    values: Vec<Node>,
    contents: Vec<Node>,
    /// What the `break`s and `continue`s of the innermost constructs carry with them.
    at_breaks: Memory,
    at_continues: Memory,
}

/// The control flow after a statement, and how the statement can end.
type Outcome = (Node, Exits);

pub(super) fn function<'a>(
    function: &Global,
    body: &'a Body,
    filters: &[Filter],
    callees: FxHashMap<ItemKey, &'a Uniformity>,
) -> Walk<'a> {
    let mut graph = Graph::default();
    let [result, nothing, flow] = [Causes::default(), Causes::default(), Causes::CALL].map(|it| graph.source(it, None));
    let locals = vec![nothing; body.checked.locals.len()];
    let mut walk = Walk {
        item: function.item,
        body,
        callees,
        filters: filters.to_vec(),
        graph,
        obligations: Vec::new(),
        result,
        final_contents: Vec::new(),
        values: locals.clone(),
        contents: locals,
        at_breaks: None,
        at_continues: None,
    };
    if let Some(signature) = function.signature() {
        walk.filters.extend(&signature.filters);
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let note =
                Note { at: TokenRange::single(parameter.token), text: "this input may differ between invocations" };
            walk.values[index] = match signature.stage {
                Some(stage) => walk.graph.source(input_causes(parameter, stage), Some(note)),
                None => walk.graph.source(Causes::argument(index), None),
            };
            walk.contents[index] = walk.graph.source(Causes::contents(index), None);
            walk.final_contents.push(walk.graph.source(Causes::default(), None));
        }
    }
    if walk.block(&body.block, flow).1.contains(Exits::NEXT) {
        walk.leave();
    }
    walk
}

/// A struct is as uniform as its least uniform member.
fn input_causes(parameter: &Parameter, stage: Stage) -> Causes {
    let agreement = |io: &Io| match io.builtin {
        None if io.is_broken => Agreement::Workgroup,
        Some(builtin) if stage.has_workgroups() => builtin.line.heading.agreement.unwrap_or(Agreement::Nobody),
        _ => Agreement::Nobody,
    };
    let members = parameter.ty.members().iter().map(|member| agreement(&member.io));
    members.min().unwrap_or(agreement(&parameter.io)).causes()
}

impl Agreement {
    pub(super) fn causes(self) -> Causes {
        match self {
            Agreement::Nobody => Causes::VARIES,
            Agreement::Subgroup => Causes::VARIES_BY_SUBGROUP,
            Agreement::Workgroup => Causes::default(),
        }
    }
}

impl Walk<'_> {
    fn filtered<T>(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.filters.len();
        self.filters.extend(attributes.iter().filter_map(|attribute| Filter::of(&self.body.tree, attribute)));
        let result = walk(self);
        self.filters.truncate(outer);
        result
    }

    /// Adds the path at hand to those that meet somewhere.
    fn merge_into(&mut self, others: Memory) -> Memory {
        let Some(others) = others else { return Some(self.contents.clone()) };
        Some(others.into_iter().zip(&self.contents).map(|(other, &own)| self.graph.join(other, own)).collect())
    }

    fn leave(&mut self) {
        self.final_contents.iter().zip(&self.contents).for_each(|(&last, &now)| self.graph.add_edge(last, now));
    }

    fn block(&mut self, block: &Block, flow: Node) -> Outcome {
        self.filtered(&block.attributes, |walk| walk.statements(&block.statements, flow))
    }

    fn statements(&mut self, statements: &[Statement], mut flow: Node) -> Outcome {
        let mut exits = Exits::NEXT;
        for statement in statements {
            let (after, own) = self.filtered(&statement.attributes, |walk| walk.statement(statement, flow));
            (flow, exits) = (after, exits.then(own));
            if !exits.contains(Exits::NEXT) {
                break;
            }
        }
        (flow, exits)
    }

    fn statement(&mut self, statement: &Statement, flow: Node) -> Outcome {
        match &statement.kind {
            StatementKind::Block(block) => return self.block(block, flow),
            StatementKind::If(branches, otherwise) => return self.branches(branches, otherwise.as_ref(), flow),
            StatementKind::Switch(switch) => return self.switch(switch, flow),
            StatementKind::Loop(repetition) => return self.repetition(repetition, statement.at, flow),
            StatementKind::Break => {
                self.note_break();
                return (flow, Exits::BREAK);
            }
            StatementKind::BreakIf(condition) => {
                let flow = self.condition(*condition, flow);
                self.note_break();
                return (flow, Exits::BREAK | Exits::NEXT);
            }
            StatementKind::Continue => {
                let earlier = self.at_continues.take();
                self.at_continues = self.merge_into(earlier);
                return (flow, Exits::CONTINUE);
            }
            StatementKind::Return(value) => {
                let value = value.map_or(flow, |value| self.value(value, flow));
                self.graph.add_edge(self.result, value);
                self.leave();
                return (flow, Exits::RETURN);
            }
            StatementKind::Variable(variable) => self.variable(variable, flow),
            StatementKind::Assign(target, operator, value) => {
                self.assign(*target, Some(*value), operator.is_some(), flow)
            }
            StatementKind::Step(target) => self.assign(*target, None, true, flow),
            StatementKind::Ignore(value) | StatementKind::Expression(value) => _ = self.value(*value, flow),
            StatementKind::Empty | StatementKind::Discard | StatementKind::Assert(_) => {}
        }
        (flow, Exits::NEXT)
    }

    fn note_break(&mut self) {
        let earlier = self.at_breaks.take();
        self.at_breaks = self.merge_into(earlier);
    }

    fn variable(&mut self, variable: &Variable, flow: Node) {
        let value = variable.value.map_or(flow, |value| self.value(value, flow));
        if let Some(Target::Local(index)) = self.body.checked.target(variable.name.token) {
            let slots = if variable.binder == Binder::Var { &mut self.contents } else { &mut self.values };
            slots[index as usize] = value;
        }
    }

    fn assign(&mut self, target: ExprId, value: Option<ExprId>, keeps_old: bool, flow: Node) {
        let address = self.evaluate(target, flow);
        let value = value.map_or(flow, |value| self.value(value, flow));
        if let Some(view) = self.body.checked.typed(target).reference() {
            let stored = self.graph.join(address, value);
            self.store(View { is_whole: view.is_whole && !keeps_old, ..view }, stored);
        }
    }

    pub fn store(&mut self, view: View, value: Node) {
        if let (Root::Local(index), Space::Function) = (view.root, view.space) {
            let old = self.contents[index as usize];
            self.contents[index as usize] = if view.is_whole { value } else { self.graph.join(old, value) };
        }
    }

    /// What reading through a reference or a pointer gives.
    pub fn load(&mut self, view: View, address: Node, at: TokenRange) -> Node {
        let stored = match (view.root, view.space) {
            (Root::Local(index), Space::Function) => self.contents[index as usize],
            _ if view.access == Access::Read || view.space == Space::TaskPayload => return address,
            _ => self.graph.source(
                Causes::VARIES,
                Some(Note { at, text: "invocations can write here, so they may read different values" }),
            ),
        };
        self.graph.join(address, stored)
    }

    fn condition(&mut self, id: ExprId, flow: Node) -> Node {
        let value = self.value(id, flow);
        let note = Note { at: self.body.tree[id].at, text: "the control flow depends on this" };
        self.graph.after(value, Some(note))
    }

    /// Walks one of several paths from the same start, and adds its end to those of the others.
    fn path(&mut self, block: Option<&Block>, flow: Node, (end, exits, after): &mut (Node, Exits, Memory)) {
        let before = self.contents.clone();
        let (last, own) = block.map_or((flow, Exits::NEXT), |block| self.block(block, flow));
        if own.contains(Exits::NEXT) {
            *after = self.merge_into(after.take());
        }
        (*end, self.contents) = (self.graph.join(*end, last), before);
        *exits |= own;
    }

    /// Paths that all go on to the next statement come together again.
    fn rejoin(&mut self, start: Node, (end, exits, after): (Node, Exits, Memory)) -> Outcome {
        if let Some(after) = after {
            self.contents = after;
        }
        (if exits == Exits::NEXT { start } else { end }, exits)
    }

    fn branches(&mut self, branches: &[(ExprId, Block)], otherwise: Option<&Block>, start: Node) -> Outcome {
        // An `else if` is an `if` of its own, which may come together again though the whole does not.
        let (mut flow, mut tails) = (start, Vec::new());
        let mut after = None;
        for (condition, block) in branches {
            let entry = flow;
            flow = self.condition(*condition, entry);
            let mut paths = (flow, Exits::empty(), after.take());
            self.path(Some(block), flow, &mut paths);
            after = paths.2;
            tails.push((entry, paths.0, paths.1));
        }
        let mut paths = (flow, Exits::empty(), after);
        self.path(otherwise, flow, &mut paths);
        for (entry, end, exits) in tails.into_iter().rev() {
            paths.1 |= exits;
            paths.0 = if paths.1 == Exits::NEXT { entry } else { self.graph.join(paths.0, end) };
        }
        self.rejoin(start, paths)
    }

    fn switch(&mut self, switch: &Switch, start: Node) -> Outcome {
        let (flow, outer_breaks) = (self.condition(switch.selector, start), self.at_breaks.take());
        let mut paths = (flow, Exits::empty(), None);
        self.filtered(&switch.body_attributes, |walk| {
            switch.cases.iter().for_each(|case| walk.path(Some(&case.body), flow, &mut paths));
        });
        let (end, exits, mut after) = paths;
        if let Some(at_breaks) = std::mem::replace(&mut self.at_breaks, outer_breaks) {
            self.contents = at_breaks;
            after = self.merge_into(after);
        }
        self.rejoin(start, (end, exits.after_breaks(), after))
    }

    /// Those declared before a loop's body that it may change: it names them, or a pointer to them.
    fn variables_in(&self, whole: TokenRange, body: &Block) -> Vec<usize> {
        let Checked { references, locals, .. } = &self.body.checked;
        let inside = references[references.partition_point(|it| it.token < whole.start)..].iter();
        let variable = |reference: &Reference| match reference.target {
            Target::Local(named) if let Root::Local(index) = locals[named as usize].typed.view?.root => {
                Some(index as usize)
            }
            _ => None,
        };
        let mut found: Vec<usize> = inside.take_while(|it| it.token < whole.end).filter_map(variable).collect();
        found.retain(|&index| locals[index].scope.contains(body.at.start));
        found.sort_unstable();
        found.dedup();
        found
    }

    fn repetition(&mut self, repetition: &Loop, whole: TokenRange, start: Node) -> Outcome {
        let Loop { start: first, condition, update, body, continuing } = repetition;
        first.iter().for_each(|first| _ = self.statement(first, start));
        let outer = (self.at_breaks.take(), self.at_continues.take());
        let (top, mut carried) = (self.graph.after(start, None), Vec::new());
        for index in self.variables_in(whole, body) {
            self.contents[index] = self.graph.after(self.contents[index], None);
            carried.push((index, self.contents[index]));
        }
        let (mut flow, mut test) = (top, Exits::empty());
        if let Some(condition) = *condition {
            (flow, test) = (self.condition(condition, top), Exits::BREAK);
            self.note_break();
        }
        let (end, exits) = self.filtered(&body.attributes, |walk| {
            let (end, exits) = walk.statements(&body.statements, flow);
            if !exits.repeats() {
                return (end, Exits::of_loop(exits | test, Exits::NEXT));
            }
            let at_continues = walk.at_continues.take();
            let meeting = if exits.contains(Exits::NEXT) { walk.merge_into(at_continues) } else { at_continues };
            meeting.into_iter().for_each(|contents| walk.contents = contents);
            let (last, own) = continuing.as_ref().map_or((end, Exits::NEXT), |block| walk.block(block, end));
            update.iter().for_each(|update| _ = walk.statement(update, last));
            walk.graph.add_edge(top, last);
            carried.iter().for_each(|&(index, at_top)| walk.graph.add_edge(at_top, walk.contents[index]));
            (top, Exits::of_loop(exits | test, own))
        });
        let after = std::mem::replace(&mut self.at_breaks, outer.0);
        self.at_continues = outer.1;
        self.rejoin(start, (end, exits, after))
    }

    /// A reference is loaded.
    pub fn value(&mut self, id: ExprId, flow: Node) -> Node {
        let (node, typed) = (self.evaluate(id, flow), self.body.checked.typed(id));
        typed.reference().map_or(node, |view| self.load(view, node, typed.at))
    }

    /// For a reference, whether all invocations mean the same memory.
    fn evaluate(&mut self, id: ExprId, flow: Node) -> Node {
        let (body, typed) = (self.body, self.body.checked.typed(id));
        if typed.phase != Phase::Runtime {
            return flow;
        }
        match &body.tree[id].kind {
            ExprKind::Path(path) => match body.checked.target(path.name.token) {
                Some(Target::Local(index)) if typed.reference().is_none() => {
                    self.graph.join(flow, self.values[index as usize])
                }
                _ => flow,
            },
            ExprKind::Call(path, arguments) => self.call(path.name, arguments, flow),
            ExprKind::Parenthesised(inner) | ExprKind::Unary(_, inner) | ExprKind::Member(inner, _) => {
                let (node, base) = (self.evaluate(*inner, flow), body.checked.typed(*inner));
                // A swizzle of several components reads its vector, through a pointer too.
                base.view.filter(|_| typed.view.is_none()).map_or(node, |view| self.load(view, node, base.at))
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.evaluate(*base, flow), self.value(*index, flow));
                self.graph.join(base, index)
            }
            ExprKind::Binary(operator, left, right) if operator.short_circuits() => {
                let flow = self.condition(*left, flow);
                self.value(*right, flow)
            }
            ExprKind::Binary(_, left, right) => {
                let (left, right) = (self.value(*left, flow), self.value(*right, flow));
                self.graph.join(left, right)
            }
            _ => flow,
        }
    }
}
