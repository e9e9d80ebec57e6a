//! What opcodes, extended instructions and enumerants take, do and need, and where they are specified.

use std::collections::HashMap;
use std::sync::LazyLock;

use ir::Version;
use ir::grammar::{
    self, Enumerant, Extended, LogicalOperand, Opcode, OperandKind as Kind, OperandQuantifier, Requirement,
};

const SPECIFICATIONS: &str = "https://registry.khronos.org/SPIR-V/specs/unified1";

pub(super) struct Entry {
    pub signature: String,
    pub description: Option<&'static str>,
    pub needs: Option<String>,
    pub link: Option<String>,
}

#[derive(Clone, Copy, Default)]
struct Notes {
    operand_names: &'static str,
    description: Option<&'static str>,
}

static NOTES: LazyLock<HashMap<&str, Notes>> = LazyLock::new(|| {
    let lines = include_str!("../../../../grammar/spirv/instructions.txt").lines();
    let rows = lines.filter(|line| !line.starts_with('#')).filter_map(|line| {
        let (names, rest) = line.split_once('|')?;
        let (operand_names, description) = rest.split_once('|')?;
        let notes = Notes { operand_names, description: Some(description.trim()) };
        Some(names.split_whitespace().map(move |name| (name, notes)))
    });
    rows.flatten().collect()
});

pub(super) fn opcode(opcode: &Opcode) -> Entry {
    let name = format!("Op{}", opcode.name);
    let notes = NOTES.get(name.as_str()).copied().unwrap_or_default();
    let result = if opcode.has_result { "%result = " } else { "" };
    let result_type = if opcode.has_type { " %type" } else { "" };
    Entry {
        signature: format!("{result}{name}{result_type}{}", operands(opcode.operands, notes.operand_names)),
        description: notes.description,
        needs: needs(grammar::opcode_requirement(opcode.op)),
        link: Some(format!("{SPECIFICATIONS}/SPIRV.html#{name}")),
    }
}

pub(super) fn extended(set: &str, extended: Extended) -> Entry {
    let name = extended.name;
    let notes = NOTES.get(name).copied().filter(|_| set == grammar::GLSL_STD_450).unwrap_or_default();
    let page = match set {
        "OpenCL.std" => Some("OpenCL.ExtendedInstructionSet.100"),
        grammar::GLSL_STD_450 | "DebugInfo" | "OpenCL.DebugInfo.100" | "NonSemantic.Shader.DebugInfo.100" => Some(set),
        _ => None,
    };
    Entry {
        signature: format!("{name}{}", operands(extended.operands, notes.operand_names)),
        description: notes.description,
        needs: needs(Requirement { capabilities: extended.capabilities, extensions: &[], core_since: None }),
        link: page.map(|page| format!("{SPECIFICATIONS}/{page}.html")),
    }
}

pub(super) fn enumerant(kind: Kind, enumerant: &'static Enumerant) -> Entry {
    let mut requirement = grammar::enumerant_requirement(kind, enumerant);
    let implied = if kind == Kind::Capability { std::mem::take(&mut requirement.capabilities) } else { &[] };
    let implied = (!implied.is_empty()).then(|| format!("Also declares {}.", capabilities(implied).join(" and ")));
    let sentences: Vec<_> = implied.into_iter().chain(needs(requirement)).collect();
    Entry {
        signature: format!("{}{}", enumerant.name, operands(&enumerant.parameters, "")),
        description: None,
        needs: (!sentences.is_empty()).then(|| sentences.join(" ")),
        link: section(kind).map(|section| format!("{SPECIFICATIONS}/SPIRV.html#{section}")),
    }
}

/// The kind's name, without the extended set that it may belong to.
pub(super) fn kind_name(kind: Kind) -> String {
    let name = format!("{kind:?}");
    name.trim_end_matches(')').rsplit('(').next().unwrap_or_default().to_owned()
}

/// The anchor of an enumeration in the core specification.
fn section(kind: Kind) -> Option<String> {
    let name = format!("{kind:?}");
    match kind {
        Kind::BuiltIn => return Some(name),
        Kind::MemoryAccess => return Some("Memory_Operands".into()),
        _ if name != kind_name(kind) => return None,
        _ => {}
    }
    let mut anchor = String::new();
    for (at, letter) in name.char_indices() {
        let starts_word = letter.is_ascii_uppercase() && name[at + 1..].starts_with(|next: char| next.is_lowercase());
        anchor.extend((starts_word && at > 0).then_some('_').into_iter().chain([letter]));
    }
    Some(anchor)
}

fn operands(operands: &[LogicalOperand], names: &str) -> String {
    let mut names = names.split_whitespace();
    let describe = |operand: &LogicalOperand| {
        let name = names.next();
        let text = match operand.kind {
            Kind::IdRef => format!("%{}", name.unwrap_or("id")),
            Kind::IdScope => format!("%{}", name.unwrap_or("scope")),
            Kind::IdMemorySemantics => format!("%{}", name.unwrap_or("semantics")),
            Kind::LiteralString => format!("\"{}\"", name.unwrap_or("string")),
            Kind::LiteralInteger | Kind::LiteralFloat | Kind::LiteralContextDependentNumber => {
                format!("<{}>", name.unwrap_or("number"))
            }
            Kind::LiteralExtInstInteger | Kind::LiteralSpecConstantOpInteger => "<instruction>".into(),
            Kind::PairIdRefIdRef => "(%value %block)".into(),
            Kind::PairIdRefLiteralInteger => "(%id <number>)".into(),
            Kind::PairLiteralIntegerIdRef => "(<number> %block)".into(),
            kind => kind_name(kind),
        };
        match operand.quantifier {
            OperandQuantifier::One => format!(" {text}"),
            OperandQuantifier::ZeroOrOne => format!(" [{text}]"),
            OperandQuantifier::ZeroOrMore => format!(" [{text} ...]"),
        }
    };
    operands.iter().map(describe).collect()
}

fn capabilities(capabilities: &[ir::spirv::Capability]) -> Vec<String> {
    capabilities.iter().map(|capability| format!("`{capability:?}`")).collect()
}

fn needs(requirement: Requirement) -> Option<String> {
    let any_capability = capabilities(requirement.capabilities).join(" or ");
    let mut needs = Vec::from_iter((!any_capability.is_empty()).then(|| format!("the capability {any_capability}")));
    let version = requirement.core_since.map(|version| format!("SPIR-V {version}"));
    let extensions = requirement.extensions.iter().map(|name| format!("the extension `{name}`"));
    let providers: Vec<_> = version.into_iter().chain(extensions).collect();
    if !providers.is_empty() && !requirement.is_core_in(Version::V1_0) {
        needs.push(providers.join(" or "));
    }
    (!needs.is_empty()).then(|| format!("Needs {}.", needs.join(", and ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notes_name_every_operand_of_instructions_that_exist() {
        assert!(NOTES.contains_key("OpLoad") && NOTES.contains_key("FMix"));
        for (name, notes) in &*NOTES {
            let operands = match name.strip_prefix("Op") {
                Some(stem) => grammar::opcodes().iter().find(|opcode| opcode.name == stem).map(|it| it.operands),
                None => grammar::glsl_instruction(name).map(|extended| extended.operands),
            };
            assert_eq!(operands.map(<[_]>::len), Some(notes.operand_names.split_whitespace().count()), "{name}");
        }
    }
}
