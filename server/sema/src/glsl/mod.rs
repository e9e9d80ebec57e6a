//! GLSL: everything in which it differs from the other dialects.

mod atomic_counters;
mod attributes;
mod blocks;
mod builtin_calls;
mod directives;
mod globals;
mod layouts;
mod memory_semantics;
mod narrow_types;
mod old_names;
mod precision;
pub(crate) mod program;
mod qualifiers;
mod redeclarations;
mod restrictions;
mod sampler_structs;
mod stage_layouts;
mod type_names;
mod versions;

use std::sync::LazyLock;

use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::Preprocessed;
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Anchor, Code, Problem, TokenRange};
use workspace::{Db, Diagnostic, File, Language, Stage};

use crate::builtins::{BuiltinVariable, Family, Library, Overload};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::{Global, Signature};
use crate::dialect::{Construct, Dialect, Extensions, Features, Latitude, Rules, Versioned};
use crate::entry_points::EntryPoints;
use crate::hir::{Exit, ExprId, Hint};
use crate::interface::Interface;
use crate::qualifiers::Qualifiers;
use crate::types::{Scalar, Ty};

pub(crate) struct Glsl;

macro_rules! declarations {
    ($($file:literal),*) => { &[$(include_str!(concat!("../../../../grammar/glsl/", $file, ".builtins"))),*] };
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::new(
        &Glsl,
        declarations!["math", "textures", "memory", "subgroups", "stages", "ray-tracing", "limits", "opengl"],
    )
});

impl Grammar for Glsl {
    fn is_qualifier(&self, word: &str) -> bool {
        qualifiers::keyword(word).is_some()
    }

    fn is_statement(&self, word: &str) -> bool {
        exit_keyword(word).is_some()
    }
}

fn exit_keyword(word: &str) -> Option<(Exit, Stage, Extensions)> {
    Some(match word {
        "discard" => (Exit::Discard, Stage::Fragment, ""),
        "demote" => (Exit::Demote, Stage::Fragment, "GL_EXT_demote_to_helper_invocation"),
        "terminateInvocation" => (Exit::Terminate, Stage::Fragment, "GL_EXT_terminate_invocation"),
        "ignoreIntersectionEXT" => (Exit::IgnoreIntersection, Stage::AnyHit, "GL_EXT_ray_tracing"),
        "terminateRayEXT" => (Exit::TerminateRay, Stage::AnyHit, "GL_EXT_ray_tracing"),
        _ => return None,
    })
}

impl Dialect for Glsl {
    fn id(&self) -> &'static str {
        "glsl"
    }

    fn language(&self) -> Language {
        Language::Glsl
    }

    fn overloads(&self, family: &Family) -> Option<Vec<Overload>> {
        family.expand(self)
    }

    fn library(&self) -> &'static Library {
        &LIBRARY
    }

    fn type_named(&self, name: &str) -> Option<(Ty, Extensions)> {
        type_names::parse(name)
    }

    fn type_name(&self, ty: Ty) -> String {
        type_names::spell(ty)
    }

    fn qualifiers_text(&self, qualifiers: &Qualifiers) -> String {
        layouts::spell(qualifiers) + &qualifiers::spell(qualifiers)
    }
}

impl Rules for Glsl {
    fn allows(&self, latitude: Latitude, features: &Features) -> bool {
        let version = features.settings.version;
        matches!(latitude, Latitude::SeparateFunctionNames | Latitude::NestedStructs)
            && (version.number == 110 || (features.settings.is_version_inferred && version.is_legacy()))
    }

    fn is_mended_with_others(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.message.ends_with(precision::NO_DEFAULT)
    }

    fn check_operand(&self, checker: &mut Checker<'_>, ty: Ty, at: TokenRange) {
        narrow_types::check_use(checker, ty, at);
    }

    fn features(&self, features: Features, program: &Preprocessed) -> (Features, Vec<Diagnostic>) {
        directives::features(features.settings, program)
    }

    fn complete_interface(&self, interface: &mut Interface, _: &Features) {
        interface.complete();
    }

    fn entry_points(&self, db: &dyn Db, file: File) -> EntryPoints {
        EntryPoints::of_main(db, file)
    }

    fn literal_type(&self, number: Number, suffix: &str) -> Option<Scalar> {
        Some(match (number, suffix) {
            (Number::Integer(_), "") => Scalar::I32,
            (Number::Integer(_), "u" | "U") => Scalar::U32,
            (Number::Integer(_), "l" | "L") => Scalar::I64,
            (Number::Integer(_), "ul" | "UL") => Scalar::U64,
            (Number::Integer(_), "s" | "S") => Scalar::I16,
            (Number::Integer(_), "us" | "US") => Scalar::U16,
            (Number::Float(_), "" | "f" | "F") => Scalar::F32,
            (Number::Float(_), "lf" | "LF" | "Lf" | "lF") => Scalar::F64,
            (Number::Float(_), "hf" | "HF" | "Hf" | "hF") => Scalar::F16,
            _ => return None,
        })
    }

    fn conversion_rank(&self, from: Scalar, to: Scalar, features: &Features) -> Option<u8> {
        let widens = match (from.is_float(), to.is_float()) {
            _ if from == Scalar::Bool || to == Scalar::Bool => false,
            (true, false) => false,
            (false, true) => to.bits() >= from.bits(),
            _ => to.bits() > from.bits() || (to.bits() == from.bits() && from.is_signed()),
        };
        let rank = match (from, to) {
            (Scalar::F32, Scalar::F64) | (Scalar::F16, Scalar::F32) => 1,
            (_, Scalar::I32) => 1,
            (_, Scalar::F64) => 4,
            _ if to.is_float() && from.bits() != 32 => 3,
            _ => 2,
        };
        let gate = match to {
            Scalar::F64 => versions::DOUBLES,
            Scalar::U32 if from == Scalar::I32 => versions::CONVERSION_TO_UNSIGNED,
            _ => versions::CONVERSION_TO_FLOAT,
        };
        (widens && gate.is_open(features)).then_some(rank)
    }

    fn scalar_extensions(&self, scalar: Scalar) -> Extensions {
        type_names::extensions(scalar)
    }

    fn construct_extensions(&self, construct: Construct) -> Extensions {
        match construct {
            Construct::ReferenceArithmetic => "GL_EXT_buffer_reference2",
            Construct::EmptyInitialiser => "GL_EXT_null_initializer",
            Construct::UnsizedResourceArray => "GL_EXT_nonuniform_qualifier",
        }
    }

    fn missing_builtin(&self, name: &str, features: &Features) -> Option<(&'static Code, String)> {
        old_names::explain(name, features)
    }

    fn reserved(&self, name: &str, features: &Features) -> Option<&'static str> {
        versions::reserved(name, features)
    }

    fn replacement(&self, name: &str) -> Option<&'static str> {
        Some(old_names::replacement(name))
    }

    fn check_version(&self, checker: &mut Checker<'_>, construct: Versioned, at: TokenRange) {
        versions::check_construct(checker, construct, at);
    }

    fn check_type_name(&self, checker: &mut Checker<'_>, name: Name, ty: Ty) {
        versions::check_type(checker, name, ty);
    }

    fn check_declared_type(
        &self,
        checker: &mut Checker<'_>,
        ty: Ty,
        qualifiers: &Qualifiers,
        site: Site,
        at: TokenRange,
    ) {
        restrictions::declared_type(checker, ty, qualifiers, site, at);
    }

    fn check_signature(&self, checker: &mut Checker<'_>, function: &tree::Function, signature: &Signature) {
        restrictions::signature(checker, function, signature);
    }

    fn member_variable(
        &self,
        checker: &mut Checker<'_>,
        base: ExprId,
        index: usize,
        range: TokenRange,
    ) -> Option<ExprId> {
        sampler_structs::enter_member(checker, base, index, range)
    }

    fn check_syntax(&self, checker: &mut Checker<'_>) {
        sampler_structs::report_whole_uses(checker);
    }

    fn check_index(&self, checker: &mut Checker<'_>, base: ExprId, index: ExprId) {
        restrictions::index(checker, base, index);
    }

    fn check_builtin_use(&self, checker: &mut Checker<'_>, variable: &'static BuiltinVariable, name: Name) {
        redeclarations::check_use(checker, variable, name);
    }

    fn expand_builtin(&self, checker: &mut Checker<'_>, overload: &Overload, at: TokenRange) -> Option<ExprId> {
        (overload.recipe == "fixed-transform").then(|| old_names::fixed_transform(checker, at))
    }

    fn qualifiers(&self, checker: &mut Checker<'_>, written: &[tree::Qualifier], site: Site) -> Qualifiers {
        qualifiers::read(checker, written, site)
    }

    fn declare_global(&self, checker: &mut Checker<'_>, global: Global, name: Name, has_initialiser: bool) {
        globals::declare(checker, global, name, has_initialiser);
    }

    fn special_declaration(&self, checker: &mut Checker<'_>, declaration: &tree::Declaration) {
        match &declaration.kind {
            DeclarationKind::Precision(spec) => precision::declare_default(checker, declaration, spec),
            DeclarationKind::Qualifiers { names } if !names.is_empty() => {
                redeclarations::qualify(checker, declaration, names)
            }
            _ if !checker.is_at_file_scope() => {
                let at = TokenRange::single(declaration.range.start);
                checker.report(codes::INVALID_DECLARATION, at, "this can only be declared outside functions".into());
            }
            DeclarationKind::Block(block) => blocks::declare(checker, block, &declaration.qualifiers),
            _ => stage_layouts::declare_defaults(checker, declaration),
        }
    }

    fn is_ambient(&self, declaration: &tree::Declaration) -> bool {
        let is_reference = |qualifier: &_| matches!(qualifier, tree::Qualifier::Layout { name, .. } if name.text == "buffer_reference");
        match &declaration.kind {
            DeclarationKind::Qualifiers { names } => names.is_empty(),
            DeclarationKind::Precision(_) => true,
            DeclarationKind::Block(block) if block.name.text == "gl_PerVertex" => true,
            _ => declaration.qualifiers.iter().any(is_reference),
        }
    }

    fn function_attributes(&self, checker: &mut Checker<'_>, attributes: &[tree::Attribute]) {
        attributes.iter().for_each(|attribute| attributes::of_function(checker, attribute));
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
        let (word, at) = (keyword.text.as_str(), keyword.range());
        let (exit, stage, extensions) = exit_keyword(word)?;
        if checker.require_stage(&[stage], word, at) {
            checker.require_extension(extensions, word, at);
        }
        Some(exit)
    }

    fn check_interface(&self, interface: &Interface, features: &Features) -> Vec<(Option<Anchor>, Problem)> {
        program::check(interface, features)
    }
}
