//! What must be known of an HLSL file before it is preprocessed: its options and predefined macros.

use std::str::FromStr;

use syntax::preprocess::Macros;
use syntax::{Source, Symbol, TokenKind};

use crate::{BufferLayout, Settings, SourceOptions, Stage, TargetEnv};

/// A stage and a shader model, such as `ps_6_0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    /// `None` for a library.
    pub stage: Option<Stage>,
    /// Major and minor.
    pub model: (u8, u8),
}

const PREFIXES: [(&str, Stage); 8] = [
    ("ps", Stage::Fragment),
    ("vs", Stage::Vertex),
    ("gs", Stage::Geometry),
    ("hs", Stage::TessControl),
    ("ds", Stage::TessEval),
    ("cs", Stage::Compute),
    ("ms", Stage::Mesh),
    ("as", Stage::Task),
];

impl FromStr for Profile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Profile, &'static str> {
        let parse = || {
            let [prefix, major, minor] = text.split('_').collect::<Vec<_>>()[..] else { return None };
            let stage =
                if prefix == "lib" { None } else { Some(PREFIXES.iter().find(|(known, _)| *known == prefix)?.1) };
            let minor = if minor == "x" { 15 } else { minor.parse().ok()? };
            Some(Profile { stage, model: (major.parse().ok().filter(|_| major.len() == 1)?, minor) })
        };
        parse().ok_or("expected an HLSL profile such as ps_6_0 or lib_6_3")
    }
}

/// Moves the bindings of one kind of register, so that `b0` and `t0` do not meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    /// `b`, `s`, `t` or `u`.
    pub register: char,
    pub by: u32,
    /// `None` for every space.
    pub space: Option<u32>,
}

impl FromStr for Shift {
    type Err = &'static str;

    /// Takes `t=100` and `t=100,2`.
    fn from_str(text: &str) -> Result<Shift, &'static str> {
        let parse = || {
            let (register, numbers) = text.split_once('=')?;
            let (by, space) = numbers.split_once(',').map_or((numbers, None), |(by, space)| (by, Some(space)));
            let register = register.parse().ok().filter(|letter| "bstu".contains(*letter))?;
            Some(Shift { register, by: by.parse().ok()?, space: space.map(str::parse).transpose().ok()? })
        };
        parse().ok_or("expected b, s, t or u, then `=` and a number, and perhaps a space, as in t=100 or t=100,2")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The language's year.
    pub standard: u32,
    pub model: (u8, u8),
    pub has_profile: bool,
    pub is_library: bool,
    pub layout: Option<BufferLayout>,
    pub has_16_bit_types: bool,
    pub entry_point: Option<Symbol>,
    /// The stage that the user named.
    pub stage: Option<Stage>,
    /// The stage that the file's name suggests.
    pub likely_stage: Option<Stage>,
}

impl Default for Options {
    fn default() -> Options {
        Options::new(&SourceOptions::default(), None)
    }
}

impl Options {
    pub(crate) fn new(options: &SourceOptions, likely_stage: Option<Stage>) -> Options {
        const NEWEST_MODEL: (u8, u8) = (6, 8);
        let is_direct3d = options.target_env == Some(TargetEnv::Direct3d);
        Options {
            standard: options
                .std
                .as_deref()
                .and_then(|year| year.parse().ok())
                .filter(|&year| year >= 2016)
                .unwrap_or(2021),
            // DXC compiles older models as 6.0.
            model: options.profile.map_or(NEWEST_MODEL, |profile| profile.model.max((6, 0))),
            has_profile: options.profile.is_some(),
            is_library: options.profile.is_some_and(|profile| profile.stage.is_none()),
            layout: options.layout.or(is_direct3d.then_some(BufferLayout::Direct3d)),
            has_16_bit_types: options.has_16_bit_types == Some(true),
            entry_point: options.entry_point.as_deref().map(Symbol::new),
            stage: options.stage.or(options.profile.and_then(|profile| profile.stage)),
            likely_stage,
        }
    }
}

/// The stage in a name such as `BlurCS`, `PSMain`, `main_vs` or `frag`.
pub fn stage_of_name(name: &str) -> Option<Stage> {
    const WORDS: [(&str, Stage); 11] = [
        ("vert", Stage::Vertex),
        ("vertex", Stage::Vertex),
        ("frag", Stage::Fragment),
        ("fragment", Stage::Fragment),
        ("pixel", Stage::Fragment),
        ("fs", Stage::Fragment),
        ("geometry", Stage::Geometry),
        ("hull", Stage::TessControl),
        ("domain", Stage::TessEval),
        ("compute", Stage::Compute),
        ("amplification", Stage::Task),
    ];
    let capitals = |(prefix, _): &&(&str, Stage)| {
        let upper = prefix.to_ascii_uppercase();
        let is_apart = |next: Option<char>| next.is_none_or(|next| !next.is_ascii_uppercase());
        let starts = name
            .strip_prefix(&upper)
            .is_some_and(|rest| is_apart(rest.chars().nth(1)) && !rest.starts_with(char::is_lowercase));
        starts || name.strip_suffix(&upper).is_some_and(|rest| is_apart(rest.chars().next_back()))
    };
    let lower = name.to_ascii_lowercase().replace("main", "_").replace("shader", "_");
    let parts: Vec<&str> = lower.split(['_', '.', '-']).filter(|part| !part.is_empty()).collect();
    let whole = |(word, _): &&(&str, Stage)| parts.first() == Some(word) || parts.last() == Some(word);
    PREFIXES.iter().find(capitals).or_else(|| PREFIXES.iter().chain(&WORDS).find(whole)).map(|&(_, stage)| stage)
}

/// Whether a file with a name that GLSL and HLSL share, such as `a.frag`, is HLSL.
pub(crate) fn is_hlsl(source: &Source) -> bool {
    let is_numeric =
        |word: &str| matches!(word.trim_end_matches(['1', '2', '3', '4', 'x']), "float" | "half" | "int" | "uint");
    let thirds = source.tokens().skip(2).map(|token| token.spelling()).chain([""]);
    let mut triples = source.tokens().zip(source.tokens().skip(1)).zip(thirds);
    let telltale = triples.find_map(|((token, next), third)| match (token.spelling(), next.spelling()) {
        ("#", "version" | "extension") | ("layout", "(") => Some(false),
        (word, _) if word.starts_with("gl_") => Some(false),
        (":", word) if word.starts_with("SV_") || word == "register" => Some(true),
        (word, _) if third == ":" && next.kind == TokenKind::Word && is_numeric(word) => Some(true),
        ("[", "numthreads") => Some(true),
        ("vk", ":") if third == ":" => Some(true),
        ("shader", "(") if third.starts_with('"') => Some(true),
        ("cbuffer", _) if next.kind == TokenKind::Word => Some(true),
        _ => None,
    });
    telltale == Some(true)
}

pub(crate) fn predefined_macros(settings: &Settings) -> Macros {
    const STAGES: [&str; 7] = ["PIXEL", "VERTEX", "GEOMETRY", "HULL", "DOMAIN", "COMPUTE", "LIBRARY"];
    let options = settings.hlsl;
    let stage = match options.stage.or(options.likely_stage) {
        Some(Stage::Mesh) => 13,
        Some(Stage::Task) => 14,
        stage => PREFIXES.iter().position(|&(_, known)| Some(known) == stage).unwrap_or(6) as u32,
    };
    let mut numbers = vec![
        ("__hlsl_dx_compiler".to_owned(), 1),
        ("__HLSL_VERSION".to_owned(), options.standard),
        ("__SHADER_TARGET_MAJOR".to_owned(), options.model.0.into()),
        ("__SHADER_TARGET_MINOR".to_owned(), options.model.1.into()),
        ("__SHADER_TARGET_STAGE".to_owned(), stage),
    ];
    let stages = STAGES.into_iter().zip(0..).chain([("MESH", 13), ("AMPLIFICATION", 14)]);
    numbers.extend(stages.map(|(name, number)| (format!("__SHADER_STAGE_{name}"), number)));
    numbers.extend(options.has_16_bit_types.then(|| ("__HLSL_ENABLE_16_BIT".to_owned(), 1)));
    if settings.target_env != Some(TargetEnv::Direct3d) {
        let spirv = [
            ("__spirv__", 1),
            ("__SPIRV_MAJOR_VERSION__", 1),
            ("__SPIRV_MINOR_VERSION__", settings.spirv_minor_version().into()),
        ];
        numbers.extend(spirv.map(|(name, number)| (name.to_owned(), number)));
    }
    let mut macros = Macros::default();
    for (name, number) in numbers {
        let defined = macros.predefine(&name, &number.to_string());
        debug_assert_eq!(defined, Ok(()));
    }
    macros
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_its_stage_only_by_a_whole_part() {
        for (name, stage) in [
            ("BlurCS", Stage::Compute),
            ("PSMain", Stage::Fragment),
            ("main_vs", Stage::Vertex),
            ("frag", Stage::Fragment),
            ("VS", Stage::Vertex),
        ] {
            assert_eq!(stage_of_name(name), Some(stage), "{name}");
        }
        for name in ["main", "Maps", "PHYSICS", "convert", "ASSIGN", "Gauss"] {
            assert_eq!(stage_of_name(name), None, "{name}");
        }
    }
}
