//! The one place that asks each language for its [`Shader`]s, and for where their parts are written.

mod c_family;
mod glsl;
mod hlsl;

use syntax::Severity;
use syntax::codes::MISSING_INCLUDE;
use syntax::preprocess::FileRange;
use workspace::{Db, Diagnostic, File, Language, language, stage_roots};

use super::shader::{Place, Shader};
use crate::codes::UNSUPPORTED_DIALECT;
use crate::wgsl;
use crate::wgsl::codes::{SWITCHED_OFF, UNAVAILABLE_PACKAGE, UNSET_CONSTANT};

/// The entry points that draw.
#[salsa::tracked(returns(deref))]
pub(super) fn shaders(db: &dyn Db, root: File) -> Vec<Shader> {
    match language(db, root) {
        Language::Glsl => Vec::from_iter(glsl::shader(db, root)),
        Language::Hlsl => hlsl::shaders(db, root),
        Language::Wgsl => wgsl::stages::shaders(db, root),
        _ => Vec::new(),
    }
}

/// Whether a file can be a pipeline by itself.
pub(super) fn may_hold_several(db: &dyn Db, file: File) -> bool {
    matches!(language(db, file), Language::Hlsl | Language::Wgsl) || stage_roots(db, file).len() > 1
}

/// Whether a program that has this diagnostic may declare more, or other things, than it seems to.
pub fn obscures_interface(diagnostic: &Diagnostic) -> bool {
    let gaps = [MISSING_INCLUDE, UNSUPPORTED_DIALECT, UNAVAILABLE_PACKAGE, UNSET_CONSTANT, SWITCHED_OFF];
    diagnostic.severity == Severity::Error || gaps.contains(&diagnostic.code)
}

/// Whether [`shaders`] tells the whole truth.
#[salsa::tracked(returns(copy))]
pub(super) fn is_understood(db: &dyn Db, root: File) -> bool {
    match language(db, root) {
        Language::Glsl | Language::Hlsl => !crate::diagnostics(db, root).iter().any(obscures_interface),
        Language::Wgsl => !wgsl::diagnostics(db, root).iter().any(obscures_interface),
        _ => false,
    }
}

pub(super) fn locate(db: &dyn Db, root: File, place: Place) -> Option<FileRange> {
    match language(db, root) {
        Language::Wgsl => wgsl::stages::locate(db, root, place.anchor),
        _ => c_family::locate(db, root, place),
    }
}
