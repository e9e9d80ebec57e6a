//! Finds what makes a module invalid: bad ids, types, dominance, control flow and capabilities.
//!
//! It reports only what is certainly wrong, and leaves a client API's own rules to `spirv-val`.
//! A module without findings is safe to hand to any pass.

mod capabilities;
mod control_flow;
mod declarations;
mod ids;
mod operations;
#[cfg(test)]
mod tests;
mod types;

use crate::{Definitions, Id, Inst, Module, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// An instruction is malformed or out of place.
    Layout,
    UndefinedId,
    DuplicateId,
    Type,
    Dominance,
    ControlFlow,
    /// A capability, an extension or a newer version is needed.
    Capability,
}

impl Rule {
    /// A stable code for diagnostics.
    pub fn code(self) -> &'static str {
        match self {
            Rule::Layout => "spirv-layout",
            Rule::UndefinedId => "spirv-undefined-id",
            Rule::DuplicateId => "spirv-duplicate-id",
            Rule::Type => "spirv-type",
            Rule::Dominance => "spirv-dominance",
            Rule::ControlFlow => "spirv-control-flow",
            Rule::Capability => "spirv-capability",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: Rule,
    pub position: Position,
    /// The id at fault in the instruction there, if it is one id.
    pub id: Option<Id>,
    pub message: String,
}

/// Everything found wrong, in order of position. A unit that awaits linking may have imports, and
/// lack entry points and capabilities.
pub fn verify(module: &Module) -> Vec<Finding> {
    verify_with_names(module, &[])
}

/// As [`verify`], with messages that spell ids as `names` does.
pub(crate) fn verify_with_names(module: &Module, names: &[String]) -> Vec<Finding> {
    let mut verifier = Verifier { module, definitions: module.definitions(), names, findings: Vec::new() };
    verifier.check_ids();
    // The other checks would only repeat a bad id's finding in other words.
    if verifier.findings.is_empty() {
        verifier.check_declarations();
        for function in &module.functions {
            verifier.check_control_flow(function);
            verifier.check_types(function);
        }
    }
    if module.symbols.is_empty() {
        verifier.check_capabilities();
    }
    verifier.findings.sort_by_key(|finding| finding.position);
    verifier.findings.dedup();
    verifier.findings
}

struct Verifier<'a> {
    module: &'a Module,
    definitions: Definitions<'a>,
    names: &'a [String],
    findings: Vec<Finding>,
}

impl Verifier<'_> {
    fn name(&self, id: Id) -> String {
        self.names.get(id as usize).cloned().unwrap_or_else(|| format!("%{id}"))
    }

    fn has_long_vectors(&self) -> bool {
        self.module.capabilities.contains(&spirv::Capability::LongVectorEXT)
    }

    fn report(&mut self, rule: Rule, position: Position, message: String) {
        self.findings.push(Finding { rule, position, id: None, message });
    }

    /// Reports "Op... `complaint`".
    fn report_inst(&mut self, rule: Rule, inst: &Inst, complaint: &str) {
        self.report(rule, inst.position, format!("Op{:?} {complaint}", inst.op));
    }

    /// Reports "%id `complaint`".
    fn report_id(&mut self, rule: Rule, position: Position, id: Id, complaint: &str) {
        let message = format!("{} {complaint}", self.name(id));
        self.findings.push(Finding { rule, position, id: Some(id), message });
    }
}
