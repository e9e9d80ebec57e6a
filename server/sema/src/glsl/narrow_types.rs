//! The 8- and 16-bit types, where only their storage extensions are enabled.

use syntax::TokenRange;

use crate::check::Checker;
use crate::codes;
use crate::types::{Scalar, Ty};

/// Each type, with the extensions for storing it and for computing with it.
const NARROW: [(&[Scalar], &str, &str); 3] = [
    (&[Scalar::F16], "GL_EXT_shader_16bit_storage", "GL_EXT_shader_explicit_arithmetic_types_float16"),
    (&[Scalar::I16, Scalar::U16], "GL_EXT_shader_16bit_storage", "GL_EXT_shader_explicit_arithmetic_types_int16"),
    (&[Scalar::I8, Scalar::U8], "GL_EXT_shader_8bit_storage", "GL_EXT_shader_explicit_arithmetic_types_int8"),
];

/// For an operand, or a variable outside the shader's interface.
pub(super) fn check_use(checker: &mut Checker<'_>, ty: Ty, at: TokenRange) {
    if !ty.contains_scalar(|scalar| NARROW.iter().any(|(scalars, ..)| scalars.contains(&scalar))) {
        return;
    }
    for (scalars, storage, arithmetic) in NARROW {
        let is_held = ty.contains(&|part| part.scalar().is_some_and(|scalar| scalars.contains(&scalar)));
        if is_held && checker.features.has(storage) && !checker.features.has(arithmetic) {
            let name = checker.show(scalars[0].ty());
            let message = format!("`{storage}` only lets {name} and its kin be loaded, converted and stored");
            let help = format!("convert it to a 32-bit type, or add `#extension {arithmetic} : require`");
            checker.report(codes::INVALID_TYPE, at, message).help(help);
            return;
        }
    }
}
