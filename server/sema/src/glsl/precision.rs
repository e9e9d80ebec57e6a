//! Precision qualifiers and their defaults. They are checked, and change nothing in the module.

use syntax::tree::{self, TypeSpec};
use syntax::{Symbol, TokenRange};
use workspace::Stage;

use super::{atomic_counters, qualifiers, versions};
use crate::check::{Checker, Meaning, Site};
use crate::codes;
use crate::definitions::{Ambient, DefinitionKind};
use crate::qualifiers::{Flags, Qualifiers, Subject};
use crate::types::{Dimension, ImageClass, Scalar, Ty};

pub(super) const NO_DEFAULT: &str = "has no default precision here";

/// A default inside a function is scoped like a name, under one that no program can spell.
fn local_name(checker: &Checker<'_>, ty: Ty) -> Symbol {
    Symbol::new(&format!("default precision of {}", checker.rules.type_name(ty)))
}

pub(super) fn declare_default(checker: &mut Checker<'_>, declaration: &tree::Declaration, spec: &TypeSpec) {
    let stated = qualifiers::read(checker, &declaration.qualifiers, Site::StructMember);
    let ty = checker.type_spec(spec);
    if !stated.has(Flags::PRECISION) {
        checker.report(codes::INVALID_QUALIFIER, spec.range, "expected `lowp`, `mediump` or `highp`".into());
    } else if !(ty.is_error() || ty.is_opaque() || ty == Scalar::F32.ty() || ty == Scalar::I32.ty()) {
        let message = "a default precision is for `float`, `int` or an opaque type".to_owned();
        checker.report(codes::INVALID_TYPE, spec.range, message);
    }
    set_default(checker, ty, spec.range);
}

fn set_default(checker: &mut Checker<'_>, ty: Ty, at: TokenRange) {
    if checker.is_at_file_scope() {
        let defaults = Qualifiers { subject: Some(Box::new(Subject::Precision(ty))), ..Qualifiers::default() };
        checker.declared.ambient.push(Ambient::Defaults(defaults));
    } else {
        checker.bind(local_name(checker, ty), checker.anchor(at), Meaning::Defined(DefinitionKind::Type(ty)));
    }
}

fn has_default(checker: &Checker<'_>, ty: Ty) -> bool {
    let is_built_in = match ty.image() {
        Some(image) => {
            let is_plain = image.scalar.is_float() && !(image.is_shadow || image.is_arrayed || image.is_multisampled);
            is_plain
                && image.class != ImageClass::Storage
                && matches!(image.dimension, Dimension::Two | Dimension::Cube)
        }
        None => checker.stage() != Some(Stage::Fragment),
    };
    let sets_it = |ambient: &Ambient| matches!(ambient, Ambient::Defaults(defaults) if defaults.subject.as_deref() == Some(&Subject::Precision(ty)));
    is_built_in || checker.ambient().any(sets_it) || checker.local_meanings(local_name(checker, ty)).next().is_some()
}

pub(super) fn check(checker: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, at: TokenRange) {
    let ty = ty.innermost();
    if qualifiers.has(Flags::PRECISION) {
        if !(ty.is_error() || ty.is_opaque() || ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool)) {
            checker.report(codes::INVALID_QUALIFIER, at, format!("{} cannot have a precision", checker.show(ty)));
        }
        return;
    }
    let settings = &checker.features.settings;
    let subject = match ty.scalar() {
        _ if !settings.version.is_es() || settings.is_header => return,
        Some(Scalar::F32) => Scalar::F32.ty(),
        None if ty.image().is_some() && !versions::is_vulkan_only(ty) && ty != atomic_counters::ty() => ty,
        _ => return,
    };
    if !has_default(checker, subject) {
        let help = format!("add `precision mediump {};` above", checker.rules.type_name(subject));
        let message = format!("{} {NO_DEFAULT}", checker.show(subject));
        checker.report(codes::INVALID_QUALIFIER, at, message).help(help);
    }
}
