//! What the assembler, the reader and the verifier find, as diagnostics.

use ir::assemble::{Token, TokenKind, version_comment};
use ir::{Finding, NO_POSITION, Rule};
use rustc_hash::FxHashMap;
use syntax::preprocess::FileRange;
use syntax::{Code, TextRange};
use workspace::Diagnostic;

use super::{AssembledText, Content, SpirvSource, newest_version};

pub mod codes {
    //! What is reported of SPIR-V alone.

    syntax::codes! {
        /// The text cannot be assembled: an unknown opcode, a wrong or missing operand, or an instruction out of order.
        ASSEMBLY: Error = "spirv-assembly";
        /// The binary is truncated or corrupt. The message names the offset of the word, counted from 0.
        BINARY: Error = "spirv-binary";
        /// An instruction is malformed or out of place.
        LAYOUT: Error = "spirv-layout";
        /// An id is used that nothing defines, or that must be defined earlier.
        UNDEFINED_ID: Error = "spirv-undefined-id";
        /// An id is defined twice.
        DUPLICATE_ID: Error = "spirv-duplicate-id";
        /// An operand or a result has the wrong type.
        TYPE: Error = "spirv-type";
        /// A value is used where its definition may not have run.
        DOMINANCE: Error = "spirv-dominance";
        /// A block or a branch breaks the rules of structured control flow.
        CONTROL_FLOW: Error = "spirv-control-flow";
        /// A capability, an extension or a newer version of SPIR-V is needed.
        CAPABILITY: Error = "spirv-capability";
        /// The module's version is newer than the named target accepts. The output keeps the module's version.
        VERSION: Warning = "spirv-version";
    }
}

fn code_of(rule: Rule) -> &'static Code {
    match rule {
        Rule::Layout => codes::LAYOUT,
        Rule::UndefinedId => codes::UNDEFINED_ID,
        Rule::DuplicateId => codes::DUPLICATE_ID,
        Rule::Type => codes::TYPE,
        Rule::Dominance => codes::DOMINANCE,
        Rule::ControlFlow => codes::CONTROL_FLOW,
        Rule::Capability => codes::CAPABILITY,
    }
}

pub(super) fn diagnostics(source: &SpirvSource) -> Vec<Diagnostic> {
    // A binary has no text to point into, so its messages say where.
    let start = FileRange { file: source.file, range: TextRange::default() };
    let in_binary = |Finding { rule, position, message, .. }| {
        let message = if position == NO_POSITION { message } else { format!("at word {position}: {message}") };
        Diagnostic::new(code_of(rule), start, message)
    };
    let mut diagnostics = match source.content() {
        Content::Text(text) => of_text(text),
        Content::Binary(Ok(module)) => ir::verify(module).into_iter().map(in_binary).collect(),
        Content::Binary(Err(error)) => vec![Diagnostic::new(codes::BINARY, start, error.to_string())],
    };
    if let Some((target, module)) = source.target.zip(source.module())
        && module.version > newest_version(target)
    {
        let at = source.text().and_then(|text| Some(text.at(&version_comment(&text.text)?)));
        let (version, newest) = (module.version, newest_version(target));
        let message = format!("this module is SPIR-V {version}, and {target} takes nothing newer than {newest}");
        diagnostics.push(Diagnostic::new(codes::VERSION, at.unwrap_or(start), message));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.at);
    diagnostics
}

fn of_text(text: &AssembledText) -> Vec<Diagnostic> {
    let assembly = &text.assembly;
    let errors = assembly.errors.iter();
    let mut diagnostics: Vec<_> =
        errors.map(|error| Diagnostic::new(codes::ASSEMBLY, text.at(&error.range), error.message.clone())).collect();
    let findings = assembly.verify();
    if findings.is_empty() {
        return diagnostics;
    }
    let defined = |token: &Token| match token.kind {
        TokenKind::Definition(id) => Some((id, text.at(&token.range))),
        _ => None,
    };
    // In reverse, so that the first of several definitions stays.
    let definitions: FxHashMap<_, _> = assembly.tokens.iter().rev().filter_map(defined).collect();
    for finding in findings {
        let at = place(text, &finding);
        let definition = finding.id.and_then(|id| definitions.get(&id)).filter(|&&definition| definition != at);
        let remark = if finding.rule == Rule::DuplicateId { "it is first defined here" } else { "it is defined here" };
        let related = definition.map(|&definition| (definition, remark.to_owned())).into_iter().collect();
        diagnostics.push(Diagnostic { related, ..Diagnostic::new(code_of(finding.rule), at, finding.message) });
    }
    diagnostics
}

fn place(text: &AssembledText, finding: &Finding) -> FileRange {
    // The module keeps no position for its capabilities and its memory model, but the message names them.
    let is_subject = |token: &&Token| match token.kind {
        TokenKind::Enumerant(kind, _) => {
            finding.message.starts_with(&format!("{kind:?} {} ", text.spelling(&token.range)))
        }
        _ => false,
    };
    let subject = (finding.position == NO_POSITION).then(|| text.assembly.tokens.iter().find(is_subject)).flatten();
    text.at(&subject.map_or_else(|| text.assembly.range_of(finding.position, finding.id), |token| token.range.clone()))
}
