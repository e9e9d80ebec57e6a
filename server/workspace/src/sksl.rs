//! Which kind of program a file of SkSL is.

use syntax::{Source, Token, TokenKind};

use crate::detect::{extension, named_stage};
use crate::glsl::{Profile, Version};
use crate::{Db, Effect, File, Language, Settings, Stage};

/// The `#version` that frees a runtime effect from the limits of OpenGL ES 2.
pub const UNLIMITED_VERSION: &str = "300";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `None` for a full program.
    pub effect: Option<Effect>,
    /// The host may turn the render target upside down.
    pub has_rt_flip: bool,
    /// A fragment program has `sk_Clockwise` whether or not it reads it.
    pub declares_clockwise: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Effect(Effect),
    Program(Stage),
}

pub(crate) fn settings(db: &dyn Db, file: File) -> Settings {
    let (options, source, path) = (crate::options(db, file), file.source(db), file.path(db));
    let by_name = || match extension(path)?.as_str() {
        "rts" => Some(Kind::Effect(Effect::Shader)),
        "rtcf" => Some(Kind::Effect(Effect::ColorFilter)),
        "rtb" => Some(Kind::Effect(Effect::Blender)),
        _ => named_stage(path).map(Kind::Program),
    };
    let stated = options.effect.map(Kind::Effect).or(options.stage.map(Kind::Program)).or_else(by_name);
    let (kind, has_main) = match stated {
        Some(kind) => (kind, true),
        None => kind_of_contents(&source, extension(path).as_deref() == Some("agsl")),
    };
    let (effect, stage) = match kind {
        Kind::Effect(effect) => (Some(effect), Stage::Fragment),
        Kind::Program(stage) => (None, stage),
    };
    let stated_version = source.outer_directives().find_map(|directive| match directive.as_slice() {
        [name, number, ..] if name.is_word("version") => Some(number.spelling()),
        _ => None,
    });
    let is_unlimited = effect.is_none()
        || stated_version
            .or(options.std.as_deref())
            .map_or(!has_main, |version| version.starts_with(UNLIMITED_VERSION));
    let sksl = Options {
        effect,
        has_rt_flip: options.has_rt_flip == Some(true),
        declares_clockwise: options.declares_clockwise != Some(false),
    };
    Settings {
        // A file of functions alone is pasted into others.
        stage: has_main.then_some(stage),
        version: Version { number: if is_unlimited { 300 } else { 100 }, profile: Profile::Core },
        sksl,
        target_env: options.target_env,
        ..Settings::neutral(Language::Sksl)
    }
}

/// Also says whether there is a `main`.
fn kind_of_contents(source: &Source, is_android: bool) -> (Kind, bool) {
    let tokens: Vec<Token> = source.tokens().collect();
    let main = tokens.windows(3).position(|three| {
        three[0].kind == TokenKind::Word && three[1].is_word("main") && three[2].kind == TokenKind::OpenParen
    });
    let parameters: Vec<&str> = main
        .into_iter()
        .flat_map(|at| &tokens[at + 3..])
        .take_while(|token| !matches!(token.kind, TokenKind::CloseParen | TokenKind::OpenBrace))
        .map(|token| token.spelling())
        .collect();
    let colours = parameters.iter().filter(|word| matches!(**word, "half4" | "float4" | "vec4")).count();
    let has_position = parameters.iter().any(|word| matches!(*word, "half2" | "float2" | "vec2"));
    let effect = match colours {
        1 if !has_position => Effect::ColorFilter,
        2.. => Effect::Blender,
        _ => Effect::Shader,
    };
    let has_child = tokens
        .windows(2)
        .any(|pair| pair[0].is_word("uniform") && matches!(pair[1].spelling(), "shader" | "colorFilter" | "blender"));
    let takes_nothing = main.is_some() && matches!(parameters.as_slice(), [] | ["void"]);
    let is_placed = tokens
        .windows(2)
        .any(|pair| matches!(pair[0].spelling(), "(" | ",") && matches!(pair[1].spelling(), "binding" | "location"))
        && tokens.iter().any(|token| token.is_word("layout"));
    let stage =
        tokens.iter().filter_map(|token| stage_of_word(token.spelling())).max_by_key(|&it| it != Stage::Fragment);
    let kind = match stage.or((takes_nothing || is_placed).then_some(Stage::Fragment)) {
        Some(stage) if !is_android && !has_child && colours == 0 => Kind::Program(stage),
        _ => Kind::Effect(effect),
    };
    (kind, main.is_some())
}

/// For a word that only full programs have. Fragment programs are the commonest.
fn stage_of_word(word: &str) -> Option<Stage> {
    match word {
        "sk_Position" | "sk_PointSize" | "sk_VertexID" | "sk_InstanceID" => Some(Stage::Vertex),
        "local_size_x" | "local_size_y" | "local_size_z" | "sk_GlobalInvocationID" => Some(Stage::Compute),
        "sk_FragColor"
        | "sk_FragCoord"
        | "sk_Clockwise"
        | "sk_LastFragColor"
        | "sk_SecondaryFragColor"
        | "sk_SampleMask"
        | "sk_SampleMaskIn"
        | "push_constant" => Some(Stage::Fragment),
        _ => None,
    }
}
