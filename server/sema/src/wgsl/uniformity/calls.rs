//! What a call adds to the graph.

use syntax::wgsl::tree::{ExprId, Name};
use syntax::{Anchor, Severity};

use super::graph::{Causes, Node, Note};
use super::walk::Walk;
use super::{Demand, Obligation, Uniformity};
use crate::wgsl::builtins::{Agreement, BuiltinFunction, Collective};
use crate::wgsl::checked::{Target, Typed, View};
use crate::wgsl::extensions::{DERIVATIVE_RULE, SUBGROUP_RULE};
use crate::wgsl::types::{Access, Ty};

struct Argument {
    value: Node,
    /// For a pointer, the memory and what it holds.
    memory: Option<(View, Node)>,
}

impl Walk<'_> {
    pub(super) fn call(&mut self, name: Name, ids: &[ExprId], flow: Node) -> Node {
        let checked = &self.body.checked;
        let values: Vec<Node> = ids.iter().map(|&id| self.value(id, flow)).collect();
        match checked.target(name.token) {
            Some(Target::Function(function, _)) => {
                self.builtin_call(name, &function, ids.first().map(|&id| checked.typed(id)), &values, flow)
            }
            Some(Target::Global(key)) if let Some(&callee) = self.callees.get(&key) => {
                let argument = |(&id, value): (&ExprId, Node)| {
                    let typed = checked.typed(id);
                    let view = typed.view.filter(|_| typed.reference().is_none());
                    Argument { value, memory: view.map(|view| (view, self.load(view, value, typed.at))) }
                };
                let arguments: Vec<Argument> = ids.iter().zip(values).map(argument).collect();
                self.user_call(name, callee, &arguments, flow)
            }
            _ => values.into_iter().fold(flow, |all, value| self.graph.join(all, value)),
        }
    }

    fn builtin_call(
        &mut self,
        name: Name,
        function: &BuiltinFunction,
        first: Option<&Typed>,
        values: &[Node],
        flow: Node,
    ) -> Node {
        let (heading, at) = (function.line.heading, name.at());
        if let Some((kind, severity)) = heading.collective.and_then(|kind| Some((kind, self.severity(kind)?))) {
            let demand = Demand {
                function: function.line.name,
                parameter: None,
                kind,
                severity,
                at: Anchor { item: self.item, tokens: at },
            };
            self.obligations.push(Obligation { demand, node: flow, at });
            for (parameter, &node) in function.parameters.iter().zip(values).filter(|(it, _)| it.must_be_uniform) {
                self.obligations.push(Obligation {
                    demand: Demand { parameter: Some(parameter.name), ..demand },
                    node,
                    at,
                });
            }
        }
        let reads_shared_texture = function.line.name == "textureLoad"
            && matches!(first, Some(Typed { ty: Ty::Texture(texture), .. }) if texture.access != Access::Read);
        match heading.agreement.or(reads_shared_texture.then_some(Agreement::Nobody)) {
            Some(agreement) => self.result_of(name, agreement.causes(), flow),
            None => values.iter().fold(flow, |all, &value| self.graph.join(all, value)),
        }
    }

    fn result_of(&mut self, name: Name, causes: Causes, flow: Node) -> Node {
        let note = Note { at: name.at(), text: "what this gives may differ between invocations" };
        let node = self.graph.source(causes, Some(note).filter(|_| causes != Causes::default()));
        self.graph.add_edge(node, flow);
        node
    }

    /// `None` if a filter turns the rule off.
    fn severity(&self, kind: Collective) -> Option<Severity> {
        let rule = match kind {
            Collective::Barrier => return Some(Severity::Error),
            Collective::Derivative => DERIVATIVE_RULE,
            Collective::Subgroup => SUBGROUP_RULE,
        };
        self.filters.iter().rfind(|filter| filter.rule == rule).map_or(Some(Severity::Error), |filter| filter.severity)
    }

    fn user_call(&mut self, name: Name, callee: &Uniformity, arguments: &[Argument], flow: Node) -> Node {
        for &(demand, causes) in &callee.demands {
            let node = self.in_caller(name, causes, arguments, flow);
            self.obligations.push(Obligation { demand, node, at: name.at() });
        }
        for (index, (argument, &causes)) in arguments.iter().zip(&callee.contents).enumerate() {
            // A callee that only reads leaves the variable as it was.
            if let Some((view, _)) = argument.memory.filter(|_| causes != Causes::contents(index)) {
                let stored = self.in_caller(name, causes, arguments, flow);
                self.store(view, stored);
            }
        }
        let result = self.in_caller(name, callee.result, arguments, flow);
        self.graph.join(flow, result)
    }

    /// The node for what the callee knows as `causes`.
    fn in_caller(&mut self, name: Name, causes: Causes, arguments: &[Argument], flow: Node) -> Node {
        let nothing = self.graph.source(Causes::default(), None);
        let start = if causes.meets(Causes::CALL) { flow } else { nothing };
        let node = self.result_of(name, causes.common(Causes::VARIES_AT_ALL), start);
        for (index, Argument { value, memory }) in arguments.iter().enumerate() {
            if causes.meets(Causes::argument(index)) {
                self.graph.add_edge(node, *value);
            }
            if let Some((_, contents)) = memory.filter(|_| causes.meets(Causes::contents(index))) {
                self.graph.add_edge(node, contents);
            }
        }
        node
    }
}
