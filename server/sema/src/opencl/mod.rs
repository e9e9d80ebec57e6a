//! OpenCL C: C99 with address spaces, vectors and images. Where the language leaves something open, we do as
//! clspv does.

mod access;
mod attributes;
mod builtin_calls;
mod calls;
mod casts;
mod conversions;
mod declarations;
mod expressions;
mod functions;
mod initialisers;
mod jumps;
pub mod kernels;
pub mod layout;
mod library;
mod operators;
mod places;
mod records;
mod specifiers;
mod type_names;
pub mod types;

use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::{Directive, Preprocessed};
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Anchor, Code, Problem, Severity, Symbol, TokenRange};
use workspace::{Db, Diagnostic, File, Language};

use crate::builtins::{Family, Library, Overload};
use crate::check::Checker;
use crate::codes;
use crate::dialect::{Conversions, Dialect, Extensions, Features, Latitude, Rules};
use crate::entry_points::EntryPoints;
use crate::hir::{Exit, ExprId, Hint, Stmt};
use crate::interface::Interface;
use crate::model::Placement;
use crate::qualifiers::Qualifiers;
use crate::types::{Scalar, Ty};

pub use expressions::bytes_of;

pub(crate) struct OpenCl;

/// Stands among a program's extensions for `#pragma OPENCL FP_CONTRACT OFF`.
const NO_CONTRACTION: &str = "FP_CONTRACT OFF";

/// Whether no arithmetic of the program may be fused.
pub fn forbids_contraction(features: &Features) -> bool {
    features.extensions.contains(&NO_CONTRACTION)
}

/// Whether the program may use what came with OpenCL C 2.0.
fn has_version_2(features: &Features) -> bool {
    features.settings.is_version_inferred || features.settings.version.number >= 200
}

impl Grammar for OpenCl {
    fn is_qualifier(&self, word: &str) -> bool {
        specifiers::keyword(word).is_some()
    }

    fn is_statement(&self, _: &str) -> bool {
        false
    }

    fn has_pointers(&self) -> bool {
        true
    }

    fn is_contextual(&self, word: &str) -> bool {
        word == "pipe"
    }

    fn is_type(&self, word: Symbol) -> bool {
        type_names::parse(word.as_str()).is_some()
    }
}

impl Dialect for OpenCl {
    fn id(&self) -> &'static str {
        "opencl"
    }

    fn language(&self) -> Language {
        Language::OpenCl
    }

    fn library(&self) -> &'static Library {
        &library::LIBRARY
    }

    fn component_names(&self) -> &'static [&'static str] {
        &["xyzw", "rgba"]
    }

    fn overloads(&self, family: &Family) -> Option<Vec<Overload>> {
        library::overloads(family)
    }

    fn type_named(&self, name: &str) -> Option<(Ty, Extensions)> {
        Some((type_names::parse(name)?, ""))
    }

    fn type_name(&self, ty: Ty) -> String {
        type_names::spell(ty)
    }

    fn qualifiers_text(&self, qualifiers: &Qualifiers) -> String {
        type_names::spell_flags(qualifiers.flags)
    }

    fn parameter_slots(&self, db: &dyn Db, file: File, at: Anchor) -> Vec<(&'static str, u32)> {
        kernels::slots(db, file, at).unwrap_or_default()
    }

    fn own_placements(&self, ty: Ty) -> Option<Vec<Placement>> {
        Some(layout::placements(ty))
    }

    fn declaration_text(&self, qualifiers: &Qualifiers, ty: Ty, name: &str) -> String {
        type_names::declare(ty, qualifiers.flags, name)
    }
}

impl Rules for OpenCl {
    fn features(&self, mut features: Features, program: &Preprocessed) -> (Features, Vec<Diagnostic>) {
        let is_contraction_off = |directive: &Directive| matches!(&directive.arguments[..], [_, (name, _), (state, _)] if name.is_word("FP_CONTRACT") && state.is_word("OFF"));
        features.extensions.extend(program.directives.iter().any(is_contraction_off).then_some(NO_CONTRACTION));
        let report = |directive: &Directive| {
            let message = format!("OpenCL C has no directive `#{}`", directive.name);
            Diagnostic::new(syntax::codes::INVALID_DIRECTIVE, directive.at, message)
        };
        (features, program.directives.iter().filter(|directive| directive.name != "pragma").map(report).collect())
    }

    fn allows(&self, latitude: Latitude, _: &Features) -> bool {
        use Latitude::*;
        matches!(
            latitude,
            LoopBodyHasOwnScope | ReturnOfVoid | CodeBeforeFirstCase | MissingReturn | PromotedSelector | LinkedLater
        )
    }

    fn conversions(&self) -> Option<&'static dyn Conversions> {
        Some(&conversions::Implicit)
    }

    fn expression(&self, checker: &mut Checker<'_>, written: tree::ExprId) -> Option<ExprId> {
        Some(expressions::value(checker, written))
    }

    fn declaration(&self, checker: &mut Checker<'_>, written: &tree::Declaration, out: &mut Vec<Stmt>) -> bool {
        match &written.kind {
            DeclarationKind::C(declaration) => declarations::declaration(checker, declaration, out),
            DeclarationKind::Assertion(arguments) => declarations::assertion(checker, arguments, written.range),
            _ => {}
        }
        true
    }

    fn hidden_names(&self, declaration: &tree::Declaration) -> Vec<Symbol> {
        declarations::names(declaration)
    }

    fn check_syntax(&self, checker: &mut Checker<'_>) {
        jumps::check(checker);
    }

    fn soften(&self, diagnostic: &mut Diagnostic) {
        if diagnostic.code == syntax::codes::MACRO_REDEFINED || diagnostic.message == syntax::preprocess::TRAILING_TEXT
        {
            diagnostic.severity = Severity::Warning;
        }
    }

    fn complete_interface(&self, _: &mut Interface, _: &Features) {}

    fn entry_points(&self, db: &dyn Db, file: File) -> EntryPoints {
        kernels::entry_points(db, file)
    }

    fn literal_type(&self, number: Number, suffix: &str) -> Option<Scalar> {
        expressions::literal_type(number, suffix, true)
    }

    fn missing_builtin(&self, name: &str, _: &Features) -> Option<(&'static Code, String)> {
        library::missing(name)
    }

    fn reserved(&self, name: &str, _: &Features) -> Option<&'static str> {
        let is_qualifier = self.is_qualifier(name) && !self.is_contextual(name);
        let is_type = matches!(name, "bool" | "half" | "signed" | "unsigned");
        (is_qualifier || is_type || matches!(name, "true" | "false" | "goto" | "sizeof" | "vec_step"))
            .then_some("it is a keyword")
    }

    fn is_ambient(&self, _: &tree::Declaration) -> bool {
        false
    }

    fn statement_attribute(&self, checker: &mut Checker<'_>, attribute: &tree::Attribute) -> Option<Hint> {
        attributes::of_statement(checker, attribute)
    }

    fn check_builtin_call(
        &self,
        checker: &mut Checker<'_>,
        overload: &'static Overload,
        arguments: &[ExprId],
        at: TokenRange,
    ) {
        builtin_calls::check(checker, overload, arguments, at);
    }

    fn exit_statement(&self, checker: &mut Checker<'_>, keyword: Name) -> Option<Exit> {
        checker.report(codes::NOT_EXPRESSIBLE, keyword.range(), "SPIR-V cannot hold a processor's assembly".into());
        None
    }

    fn check_interface(&self, _: &Interface, _: &Features) -> Vec<(Option<Anchor>, Problem)> {
        Vec::new()
    }
}
