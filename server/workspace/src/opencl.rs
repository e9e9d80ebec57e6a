//! What must be known of an OpenCL C file before it is preprocessed: its version and predefined macros.

use syntax::preprocess::Macros;
use syntax::{Source, TokenKind};

use crate::detect::extension;
use crate::glsl::{Profile, Version};
use crate::{Db, File, Language, Settings};

const MACROS: &str = include_str!("../../../grammar/opencl/macros.txt");

/// The version is held as GLSL's is, so 1.2 is 120.
pub(crate) fn settings(db: &dyn Db, file: File) -> Settings {
    let options = crate::options(db, file);
    let stated = match options.std.as_deref() {
        Some("CL1.2") => Some(120),
        Some("CL2.0") => Some(200),
        Some("CL3.0") => Some(300),
        _ => None,
    };
    Settings {
        version: Version { number: stated.unwrap_or(120), profile: Profile::Core },
        is_version_inferred: stated.is_none(),
        target_env: options.target_env,
        is_header: matches!(extension(file.path(db)).as_deref(), Some("h" | "clh" | "inc")),
        ..Settings::neutral(Language::OpenCl)
    }
}

/// Whether the text has what only OpenCL C has.
pub(crate) fn is_opencl(source: &Source) -> bool {
    source.tokens().zip(source.tokens().skip(1)).any(|(token, next)| match token.spelling() {
        "__kernel" | "__global" | "__constant" | "__local" | "get_global_id" => true,
        "kernel" => next.is_word("void"),
        "pragma" => next.kind == TokenKind::Word && next.text == "OPENCL",
        _ => false,
    })
}

pub(crate) fn predefined_macros(settings: &Settings) -> Macros {
    let (common, newest) = MACROS.split_once("[3.0]\n").unwrap_or((MACROS, ""));
    let newest = if settings.version.number >= 300 { newest } else { "" };
    let listed = common.lines().chain(newest.lines()).filter(|line| !line.starts_with("//"));
    let version = settings.version.number.to_string();
    let versions = ["__OPENCL_VERSION__", "__OPENCL_C_VERSION__"].map(|name| (name, version.as_str()));
    let mut macros = Macros::default();
    for (name, value) in listed.filter_map(|line| line.split_once(' ')).chain(versions) {
        let defined = macros.predefine(name, value);
        debug_assert_eq!(defined, Ok(()));
    }
    macros
}
