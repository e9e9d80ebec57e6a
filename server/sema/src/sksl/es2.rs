//! The limits of OpenGL ES 2, to which a runtime effect is held unless it says `#version 300`.

use syntax::TokenRange;

use crate::check::Checker;
use crate::codes;
use crate::types::Ty;

pub(super) fn binds(c: &Checker<'_>) -> bool {
    c.features.settings.version.number < 300
}

/// `limit` says what OpenGL ES 2 does.
pub(super) fn limit(c: &mut Checker<'_>, at: TokenRange, limit: &str) {
    if binds(c) {
        c.report(codes::ES2_LIMIT, at, format!("a runtime effect must run on OpenGL ES 2, which {limit}"))
            .help("where the host allows it, `#version 300` on the first line lifts this limit".into());
    }
}

pub(super) fn has_array(ty: Ty) -> bool {
    ty.contains(&|part| part.as_array().is_some())
}

/// `action` is done to a whole value of this type.
pub(super) fn limit_arrays(c: &mut Checker<'_>, ty: Ty, at: TokenRange, action: &str) {
    if has_array(ty) {
        limit(c, at, &format!("cannot {action} an array, or a struct that holds one"));
    }
}
