//! SkSL: everything in which it differs from the other dialects.

mod blocks;
mod bodies;
mod calls;
mod conversions;
mod declarations;
mod directives;
mod es2;
mod expressions;
mod habits;
pub mod host;
mod loops;
mod operators;
mod program;
mod qualifiers;
mod swizzles;
mod type_names;

use std::sync::LazyLock;

use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::Preprocessed;
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Anchor, Code, Problem, TokenRange};
use workspace::{Db, Diagnostic, File, Language, Stage};

use crate::builtins::{Family, Library, Overload};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::{Global, Signature};
use crate::dialect::{Conversions, Dialect, Extensions, Features, Latitude, Rules, Versioned};
use crate::entry_points::EntryPoints;
use crate::hir::{Exit, ExprId, Hint, Stmt};
use crate::interface::{Implied, Interface};
use crate::qualifiers::{Flags, Qualifiers};
use crate::types::{Numeric, Scalar, Ty};

/// Runtime effects and full programs have different built-ins.
pub(crate) struct Sksl {
    pub is_effect: bool,
}

macro_rules! library {
    ($is_effect:literal: $($file:literal),*) => {
        LazyLock::new(|| {
            let files = [$(include_str!(concat!("../../../../grammar/sksl/", $file, ".builtins"))),*];
            Library::new(&Sksl { is_effect: $is_effect }, &files)
        })
    };
}

static OF_EFFECTS: LazyLock<Library> = library!(true: "math", "effects");
static OF_PROGRAMS: LazyLock<Library> = library!(false: "math", "programs", "blending");
/// What no program can name by itself.
pub(crate) static UNNAMED: LazyLock<Library> = library!(false: "unnamed");

fn is_effect(checker: &Checker<'_>) -> bool {
    checker.features.settings.sksl.effect.is_some()
}

/// The type that a fixed name stands for.
fn named(name: &str) -> Ty {
    type_names::parse(name).unwrap_or_else(Ty::error)
}

impl Grammar for Sksl {
    fn is_qualifier(&self, word: &str) -> bool {
        qualifiers::is_keyword(word) || habits::is_qualifier(word)
    }

    fn is_statement(&self, word: &str) -> bool {
        word == "discard"
    }

    fn has_skia_syntax(&self) -> bool {
        true
    }
}

impl Dialect for Sksl {
    fn id(&self) -> &'static str {
        "sksl"
    }

    fn language(&self) -> Language {
        Language::Sksl
    }

    fn library(&self) -> &'static Library {
        if self.is_effect { &OF_EFFECTS } else { &OF_PROGRAMS }
    }

    fn methods_of(&self, ty: Ty) -> Vec<&'static Overload> {
        let methods = UNNAMED.get("eval").into_iter().flat_map(|eval| &eval.overloads);
        methods.filter(|method| method.receiver == Some(ty)).collect()
    }

    fn component_names(&self) -> &'static [&'static str] {
        &["xyzw", "rgba", "stpq", "LTRB"]
    }

    fn overloads(&self, family: &Family) -> Option<Vec<Overload>> {
        let mut overloads = family.expand(self)?;
        for overload in &mut overloads {
            overload.receiver = overload.parameters.pop_if(|last| last.name == "this").map(|this| this.ty);
        }
        Some(overloads)
    }

    fn type_named(&self, name: &str) -> Option<(Ty, Extensions)> {
        Some((type_names::parse(name)?, ""))
    }

    fn type_name(&self, ty: Ty) -> String {
        type_names::spell(ty)
    }

    fn qualifiers_text(&self, qualifiers: &Qualifiers) -> String {
        qualifiers::spell(qualifiers)
    }
}

impl Rules for Sksl {
    fn allows(&self, latitude: Latitude, _: &Features) -> bool {
        latitude == Latitude::AnyMain
    }

    fn conversions(&self) -> Option<&'static dyn Conversions> {
        Some(&conversions::Coercions)
    }

    fn conversion_rank(&self, from: Scalar, to: Scalar, features: &Features) -> Option<u8> {
        conversions::rank(from.ty(), to.ty(), features)
    }

    fn expression(&self, checker: &mut Checker<'_>, written: tree::ExprId) -> Option<ExprId> {
        expressions::check(checker, written)
    }

    fn swizzle(
        &self,
        checker: &mut Checker<'_>,
        base: ExprId,
        vector: Numeric,
        name: Name,
        range: TokenRange,
    ) -> Option<ExprId> {
        swizzles::check(checker, base, vector, name, range)
    }

    fn check_version(&self, checker: &mut Checker<'_>, construct: Versioned, at: TokenRange) {
        declarations::check_construct(checker, construct, at);
    }

    fn check_type_name(&self, checker: &mut Checker<'_>, name: Name, ty: Ty) {
        type_names::check_use(checker, name, ty);
    }

    fn qualified_type(&self, checker: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, at: TokenRange) -> Ty {
        let ty = declarations::with_access(checker, ty, qualifiers);
        qualifiers::with_precision(checker, ty, qualifiers, at)
    }

    fn check_declared_type(&self, checker: &mut Checker<'_>, ty: Ty, stated: &Qualifiers, site: Site, at: TokenRange) {
        declarations::check_type(checker, ty, stated, site, at);
    }

    fn check_signature(&self, checker: &mut Checker<'_>, function: &tree::Function, signature: &Signature) {
        program::check_signature(checker, function, signature);
    }

    fn check_body(&self, checker: &mut Checker<'_>, signature: &Signature, written: &[tree::Stmt]) {
        bodies::check(checker, signature, written);
    }

    fn check_operand(&self, checker: &mut Checker<'_>, ty: Ty, at: TokenRange) {
        operators::check_operand(checker, ty, at);
    }

    fn prototype_flags(&self) -> Flags {
        Flags::CONST
    }

    fn expand_builtin(
        &self,
        checker: &mut Checker<'_>,
        overload: &Overload,
        arguments: &[ExprId],
        at: TokenRange,
    ) -> Option<ExprId> {
        calls::flipped_derivative(checker, overload, arguments, at)
    }

    fn declaration(&self, checker: &mut Checker<'_>, written: &tree::Declaration, _: &mut Vec<Stmt>) -> bool {
        declarations::check(checker, written)
    }

    fn soften(&self, diagnostic: &mut Diagnostic) {
        directives::soften(diagnostic);
    }

    fn implied_builtins(&self, db: &dyn Db, file: File) -> Vec<Implied> {
        program::implied_builtins(db, file)
    }

    fn complete_interface(&self, interface: &mut Interface, _: &Features) {
        program::complete_interface(interface);
    }

    fn entry_points(&self, db: &dyn Db, file: File) -> EntryPoints {
        program::entry_points(db, file)
    }

    fn main_signature(&self, features: &Features) -> &'static str {
        program::main_signature(features)
    }

    fn features(&self, features: Features, program: &Preprocessed) -> (Features, Vec<Diagnostic>) {
        let diagnostics = directives::check(&features.settings, program);
        (features, diagnostics)
    }

    /// Literals have types of their own, which [`expressions`] gives them.
    fn literal_type(&self, _: Number, _: &str) -> Option<Scalar> {
        None
    }

    fn missing_builtin(&self, name: &str, features: &Features) -> Option<(&'static Code, String)> {
        habits::explain_missing(name, features)
    }

    fn reserved(&self, name: &str, features: &Features) -> Option<&'static str> {
        type_names::reserved(name, features)
    }

    fn qualifiers(&self, checker: &mut Checker<'_>, written: &[tree::Qualifier], site: Site) -> Qualifiers {
        qualifiers::read(checker, written, site)
    }

    fn declare_global(&self, checker: &mut Checker<'_>, global: Global, name: Name, has_initialiser: bool) {
        declarations::declare_global(checker, global, name, has_initialiser);
    }

    fn special_declaration(&self, checker: &mut Checker<'_>, declaration: &tree::Declaration) {
        blocks::declare(checker, declaration);
    }

    fn is_ambient(&self, declaration: &tree::Declaration) -> bool {
        matches!(declaration.kind, DeclarationKind::Qualifiers { .. })
    }

    fn function_attributes(&self, checker: &mut Checker<'_>, attributes: &[tree::Attribute]) {
        attributes.iter().for_each(|attribute| _ = self.statement_attribute(checker, attribute));
    }

    fn statement_attribute(&self, checker: &mut Checker<'_>, attribute: &tree::Attribute) -> Option<Hint> {
        checker.report(codes::INVALID_QUALIFIER, attribute.name.range(), "SkSL has no attributes".into());
        None
    }

    fn check_builtin_call(&self, _: &mut Checker<'_>, _: &'static Overload, _: &[ExprId], _: TokenRange) {}

    fn exit_statement(&self, checker: &mut Checker<'_>, keyword: Name) -> Option<Exit> {
        if self.is_effect {
            let help = "return a transparent colour, `half4(0)`".into();
            checker.report(codes::GLSL_HABIT, keyword.range(), "a runtime effect cannot `discard`".into()).help(help);
        } else {
            checker.require_stage(&[Stage::Fragment], "discard", keyword.range());
        }
        Some(Exit::Discard)
    }

    fn check_interface(&self, interface: &Interface, features: &Features) -> Vec<(Option<Anchor>, Problem)> {
        program::check_interface(interface, features)
    }
}
