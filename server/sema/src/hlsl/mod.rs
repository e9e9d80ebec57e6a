//! HLSL: everything in which it differs from the other dialects. Where the language leaves something open, we
//! do as DXC does when it writes SPIR-V.

mod access;
mod attributes;
mod bindings;
mod buffers;
mod calls;
mod classes;
mod constructors;
mod conversions;
mod declarations;
mod deduction;
mod demands;
mod discovery;
mod expressions;
mod functions;
mod intrinsic_calls;
mod intrinsics;
mod literals;
mod operators;
mod paths;
mod qualifiers;
mod shapes;
mod stages;
mod templates;
mod type_names;
mod types;
mod variables;
mod varyings;

use std::sync::LazyLock;

use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::Preprocessed;
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Anchor, Code, Problem, Severity, Symbol, TokenRange};
use workspace::{Db, Diagnostic, File, Language, Settings, Stage};

use crate::builtins::{Family, Library, Overload};
use crate::check::Checker;
use crate::codes;
use crate::dialect::{Conversions, Dialect, Extensions, Features, Latitude, Rules};
use crate::entry_points::EntryPoints;
use crate::hir::{Exit, ExprId, Hint, StageUse, Stmt};
use crate::interface::Interface;
use crate::qualifiers::{Packing, Qualifiers};
use crate::types::{Scalar, Ty};

pub(crate) struct Hlsl {
    /// `half` and the `min16` types are 16 bits wide.
    pub has_16_bit_types: bool,
}

macro_rules! library {
    ($($file:literal),*) => {
        LazyLock::new(|| {
            let files = [$(include_str!(concat!("../../../../grammar/hlsl/", $file, ".builtins"))),*];
            Library::new(&Hlsl { has_16_bit_types: false }, &files)
        })
    };
}

static FUNCTIONS: LazyLock<Library> = library!["math", "memory", "waves", "stages", "ray-tracing"];
pub(crate) static METHODS: LazyLock<Library> = library!["textures", "buffers", "ray-queries"];
pub(crate) static SEMANTICS: LazyLock<Library> = library!["semantics"];

impl Grammar for Hlsl {
    fn is_qualifier(&self, word: &str) -> bool {
        qualifiers::keyword(word).is_some()
    }

    fn is_statement(&self, word: &str) -> bool {
        word == "discard"
    }

    fn has_classes(&self) -> bool {
        true
    }

    fn is_contextual(&self, word: &str) -> bool {
        qualifiers::is_contextual(word)
    }

    fn is_type(&self, word: Symbol) -> bool {
        self.type_named(word.as_str()).is_some() || type_names::is_template(word.as_str())
    }

    fn is_template(&self, word: Symbol) -> bool {
        let is_generic_function = ["Load", "Store", "RawBuffer"].iter().any(|start| word.as_str().starts_with(start));
        is_generic_function || type_names::is_template(word.as_str()) || type_names::is_lacking(word.as_str())
    }
}

impl Dialect for Hlsl {
    fn id(&self) -> &'static str {
        "hlsl"
    }

    fn language(&self) -> Language {
        Language::Hlsl
    }

    fn library(&self) -> &'static Library {
        &FUNCTIONS
    }

    fn methods_of(&self, ty: Ty) -> Vec<&'static Overload> {
        intrinsics::methods_of(ty)
    }

    fn semantics(&self) -> Option<&'static Library> {
        Some(&SEMANTICS)
    }

    fn component_names(&self) -> &'static [&'static str] {
        &["xyzw", "rgba"]
    }

    fn overloads(&self, family: &Family) -> Option<Vec<Overload>> {
        intrinsics::examples(family)
    }

    fn packings(&self, packing: Packing, settings: &Settings) -> Vec<(&'static str, Packing)> {
        match packing {
            _ if settings.target_env.is_some() => vec![("", packing)],
            Packing::Relaxed140 => vec![("Vulkan", packing), ("Direct3D", Packing::Direct3dConstant)],
            Packing::Relaxed430 => vec![("Vulkan", packing), ("Direct3D", Packing::Direct3dStructured)],
            _ => vec![("", packing)],
        }
    }

    fn type_named(&self, name: &str) -> Option<(Ty, Extensions)> {
        Some((type_names::parse(name, self.has_16_bit_types)?, ""))
    }

    fn type_name(&self, ty: Ty) -> String {
        type_names::spell(ty, self.has_16_bit_types)
    }

    fn qualifiers_text(&self, qualifiers: &Qualifiers) -> String {
        qualifiers::spell(qualifiers)
    }
}

impl Rules for Hlsl {
    fn features(&self, features: Features, program: &Preprocessed) -> (Features, Vec<Diagnostic>) {
        let unknown = program.directives.iter().filter(|directive| directive.name != "pragma");
        let report = |directive: &syntax::preprocess::Directive| {
            Diagnostic::new(
                syntax::codes::INVALID_DIRECTIVE,
                directive.at,
                format!("HLSL has no directive `#{}`", directive.name),
            )
        };
        (features, unknown.map(report).collect())
    }

    fn allows(&self, latitude: Latitude, features: &Features) -> bool {
        match latitude {
            Latitude::LoopVariableOutlivesLoop => features.settings.hlsl.standard < 2021,
            Latitude::MissingReturn | Latitude::PromotedSelector | Latitude::LinkedLater => false,
            _ => true,
        }
    }

    fn conversions(&self) -> Option<&'static dyn Conversions> {
        Some(&conversions::Implicit)
    }

    fn expression(&self, checker: &mut Checker<'_>, written: tree::ExprId) -> Option<ExprId> {
        expressions::expression(checker, written)
    }

    fn declaration(&self, checker: &mut Checker<'_>, written: &tree::Declaration, out: &mut Vec<Stmt>) -> bool {
        declarations::declaration(checker, written, out);
        true
    }

    fn check_syntax(&self, checker: &mut Checker<'_>) {
        let is_old = checker.features.settings.hlsl.standard < 2021;
        for &token in checker.tree.split_shifts.iter().filter(|_| is_old) {
            let message = "before HLSL 2021, two closing `>` need a space between them".to_owned();
            checker.report(syntax::codes::SYNTAX, TokenRange::single(token), message);
        }
    }

    fn soften(&self, diagnostic: &mut Diagnostic) {
        if diagnostic.code == syntax::codes::MACRO_REDEFINED || diagnostic.message == syntax::preprocess::TRAILING_TEXT
        {
            diagnostic.severity = Severity::Warning;
        }
    }

    fn complete_interface(&self, interface: &mut Interface, features: &Features) {
        bindings::complete(interface, features);
    }

    fn entry_points(&self, db: &dyn Db, file: File) -> EntryPoints {
        discovery::entry_points(db, file)
    }

    fn literal_type(&self, number: Number, suffix: &str) -> Option<Scalar> {
        literals::suffixed(number, suffix, self.has_16_bit_types)
    }

    fn missing_builtin(&self, name: &str, _: &Features) -> Option<(&'static Code, String)> {
        type_names::is_lacking(name).then(|| (codes::NOT_SUPPORTED, format!("`{name}` is not supported yet")))
    }

    fn reserved(&self, name: &str, _: &Features) -> Option<&'static str> {
        qualifiers::is_reserved(name).then_some("it is a keyword")
    }

    fn is_ambient(&self, declaration: &tree::Declaration) -> bool {
        matches!(declaration.kind, DeclarationKind::Using { is_namespace: true, .. })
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
        intrinsic_calls::check(checker, overload, arguments, at);
    }

    fn exit_statement(&self, checker: &mut Checker<'_>, keyword: Name) -> Option<Exit> {
        let used = StageUse { name: "discard", stages: &[Stage::Fragment], is_derivative: false };
        checker.body.stage_uses.push((used, keyword.range()));
        Some(Exit::DemoteOrDiscard)
    }

    fn check_interface(&self, interface: &Interface, _: &Features) -> Vec<(Option<Anchor>, Problem)> {
        bindings::check(interface)
    }
}
