//! GLSL: everything in which it differs from the other dialects.

mod attributes;
mod blocks;
mod builtin_calls;
mod directives;
mod globals;
mod layouts;
mod old_names;
pub(crate) mod program;
mod qualifiers;
mod redeclarations;
mod stage_layouts;
mod type_names;

use std::sync::LazyLock;

use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::Preprocessed;
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Anchor, Code, Problem, TokenRange};
use workspace::{Db, Diagnostic, File, Language, Stage, TargetEnv};

use crate::builtins::{Family, Library, Overload};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::Global;
use crate::dialect::{Construct, Dialect, Extensions, Features, Rules};
use crate::entry_points::EntryPoints;
use crate::hir::{Exit, ExprId, Hint};
use crate::interface::Interface;
use crate::qualifiers::Qualifiers;
use crate::types::{Dimension, ImageClass, Scalar, Ty, TyKind};

pub(crate) struct Glsl;

macro_rules! declarations {
    ($($file:literal),*) => { &[$(include_str!(concat!("../../../../grammar/glsl/", $file, ".builtins"))),*] };
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::new(&Glsl, declarations!["math", "textures", "memory", "subgroups", "stages", "ray-tracing", "limits"])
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
            (Number::Float(_), "hf" | "HF") => Scalar::F16,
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
        const IN_ES: Extensions = "GL_EXT_shader_implicit_conversions GL_EXT_shader_explicit_arithmetic_types_float16 \
            GL_EXT_shader_explicit_arithmetic_types_int8 GL_EXT_shader_explicit_arithmetic_types_int16 \
            GL_EXT_shader_explicit_arithmetic_types_int64";
        (widens && (!features.settings.version.is_es() || features.has(IN_ES))).then_some(rank)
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
        if name.starts_with("gl_") {
            return Some("names that start with `gl_` are reserved");
        }
        let is_vulkan = features.settings.target_env.is_some_and(TargetEnv::is_vulkan);
        let is_type = type_names::parse(name).is_some_and(|(ty, extensions)| {
            let is_vulkan_only = matches!(ty.kind(), TyKind::Sampler { .. })
                || ty
                    .image()
                    .is_some_and(|image| image.class == ImageClass::Texture || image.dimension == Dimension::Subpass);
            features.has(extensions) && !features.settings.is_header && (is_vulkan || !is_vulkan_only)
        });
        let is_keyword = is_type
            || qualifiers::keyword(name).is_some_and(|keyword| keyword.is_reserved(features))
            || matches!(name, "true" | "false" | "struct" | "discard" | "layout" | "precision");
        let is_for_later = matches!(
            name,
            "common"
                | "partition"
                | "active"
                | "asm"
                | "class"
                | "union"
                | "enum"
                | "typedef"
                | "template"
                | "this"
                | "resource"
                | "goto"
                | "inline"
                | "noinline"
                | "public"
                | "static"
                | "extern"
                | "external"
                | "interface"
                | "long"
                | "short"
                | "half"
                | "fixed"
                | "unsigned"
                | "input"
                | "output"
                | "hvec2"
                | "hvec3"
                | "hvec4"
                | "fvec2"
                | "fvec3"
                | "fvec4"
                | "filter"
                | "sizeof"
                | "cast"
                | "namespace"
                | "using"
                | "superp"
        );
        if is_keyword { Some("it is a keyword") } else { is_for_later.then_some("GLSL reserves it for the future") }
    }

    fn qualifiers(&self, checker: &mut Checker<'_>, written: &[tree::Qualifier], site: Site) -> Qualifiers {
        qualifiers::read(checker, written, site)
    }

    fn declare_global(&self, checker: &mut Checker<'_>, global: Global, name: Name, has_initialiser: bool) {
        globals::declare(checker, global, name, has_initialiser);
    }

    fn special_declaration(&self, checker: &mut Checker<'_>, declaration: &tree::Declaration) {
        match &declaration.kind {
            DeclarationKind::Precision(spec) => {
                let ty = checker.type_spec(spec);
                if !(ty.is_error() || ty.is_opaque() || ty == Scalar::F32.ty() || ty == Scalar::I32.ty()) {
                    let message = "a default precision is for `float`, `int` or an opaque type".to_owned();
                    checker.report(codes::INVALID_TYPE, spec.range, message);
                }
            }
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
