//! Works out a file's language and stage where the user has not said.

use std::path::Path;

use syntax::{Source, TokenKind};

use crate::{Db, File, HostPreset, Language, Stage, TargetEnv, glsl, hlsl, hosts, opencl, sections, sksl};

/// How a program is read. It rarely changes while typing, so queries can depend on all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub language: Language,
    /// `None` when nothing tells, as in a header, or when each entry point has its own: every stage's features
    /// are then allowed.
    pub stage: Option<Stage>,
    pub version: glsl::Version,
    /// Neither the file nor the user states the version, so whatever any version has is allowed.
    pub is_version_inferred: bool,
    pub hlsl: hlsl::Options,
    pub sksl: sksl::Options,
    /// The target that the user named.
    pub target_env: Option<TargetEnv>,
    pub host: HostPreset,
    /// The file is meant to be included, so it may use what its includers declare and enable.
    pub is_header: bool,
}

impl Settings {
    /// For code that is no user's, such as the definition of a built-in.
    pub fn neutral(language: Language) -> Settings {
        let (version, hlsl) = (glsl::Version::NEWEST, hlsl::Options::default());
        Settings {
            language,
            stage: None,
            version,
            is_version_inferred: false,
            hlsl,
            sksl: sksl::Options::default(),
            target_env: None,
            host: HostPreset::None,
            is_header: false,
        }
    }

    pub fn spirv_minor_version(&self) -> u8 {
        self.target_env.unwrap_or(TargetEnv::DEFAULT).spirv_minor_version()
    }
}

pub(crate) fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

impl Language {
    /// The language that a file's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Language> {
        Some(match extension(path)?.as_str() {
            "glsl" | "glslh" | "glsli" => Language::Glsl,
            "hlsl" | "hlsli" | "fx" | "fxh" => Language::Hlsl,
            "wgsl" | "wesl" => Language::Wgsl,
            "sksl" | "agsl" | "rts" | "rtcf" | "rtb" => Language::Sksl,
            "cl" | "clh" => Language::OpenCl,
            "spvasm" => Language::SpirvAssembly,
            "spv" => Language::SpirvBinary,
            other => stage_named(other).map(|_| Language::Glsl)?,
        })
    }
}

#[salsa::tracked(returns(copy))]
pub fn language(db: &dyn Db, file: File) -> Language {
    let file = file.whole(db);
    // The magic number outweighs the name: compiled modules get called `a.frag` too.
    let binary = file.binary(db).as_ref().map(|_| Language::SpirvBinary);
    let is_named_for_stage = || extension(file.path(db)).is_some_and(|extension| stage_named(&extension).is_some());
    let by_name = || match Language::of_path(file.path(db))? {
        Language::Glsl if is_named_for_stage() && file.contents(db).as_ref().is_ok_and(hlsl::is_hlsl) => {
            Some(Language::Hlsl)
        }
        language => Some(language),
    };
    let stated = crate::options(db, file).language.or(binary).or_else(by_name).or(file.language_hint(db));
    stated.unwrap_or_else(|| file.contents(db).as_ref().map_or(Language::Glsl, language_of_contents))
}

fn language_of_contents(source: &Source) -> Language {
    let mut pairs = source.tokens().zip(source.tokens().skip(1));
    let telltale = pairs.find_map(|(token, next)| match (token.spelling(), next.spelling()) {
        ("#", "version") => Some(Language::Glsl),
        ("fn", _) if next.kind == TokenKind::Word => Some(Language::Wgsl),
        ("uniform", "shader" | "colorFilter" | "blender") | ("sk_FragColor" | "sk_Position", _) => Some(Language::Sksl),
        ("OpCapability" | "OpMemoryModel", _) => Some(Language::SpirvAssembly),
        _ => None,
    });
    let telltale = telltale.or_else(|| opencl::is_opencl(source).then_some(Language::OpenCl));
    telltale.unwrap_or_else(|| if hlsl::is_hlsl(source) { Language::Hlsl } else { Language::Glsl })
}

#[salsa::tracked(returns(copy))]
pub fn settings(db: &dyn Db, file: File) -> Settings {
    match language(db, file) {
        Language::Hlsl => hlsl_settings(db, file),
        Language::OpenCl => opencl::settings(db, file),
        Language::Sksl => sksl::settings(db, file),
        _ => glsl_settings(db, file),
    }
}

fn hlsl_settings(db: &dyn Db, file: File) -> Settings {
    let (options, path) = (crate::options(db, file), file.path(db));
    let likely_stage = named_stage(path).or_else(|| hlsl::stage_of_name(path.file_stem()?.to_str()?));
    let hlsl = hlsl::Options::new(options, likely_stage);
    let is_header = hlsl.entry_point.is_none() && matches!(extension(path).as_deref(), Some("hlsli" | "fxh" | "h"));
    Settings { hlsl, target_env: options.target_env, is_header, ..Settings::neutral(Language::Hlsl) }
}

fn glsl_settings(db: &dyn Db, file: File) -> Settings {
    let options = crate::options(db, file);
    let in_sections = sections::chosen_stage(db, file);
    let source = sections::own_source(db, file, options.stage.or_else(|| named_stage(file.path(db))).or(in_sections));
    let name = file.path(db).file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let stated_version = glsl::stated_version(&source);
    let stated_stage =
        options.stage.or_else(|| stage_of_pragma(&source)).or_else(|| named_stage(file.path(db))).or(in_sections);
    let host = options.host.unwrap_or_else(|| match hosts::detect(&source, stated_version.is_some()) {
        // three.js takes one stage a file, and other engines have the same names for their uniforms.
        HostPreset::Three if in_sections.is_some() => HostPreset::None,
        host => host,
    });
    let has_main =
        || hosts::mentions(&source, "main") || (host == HostPreset::Shadertoy && hosts::lacks_only_main(&source));
    let is_header = options.stage.is_none()
        && name.rsplit('.').next().and_then(stage_named).is_none()
        && stated_version.is_none()
        && !has_main();
    let stage = stated_stage.or_else(|| {
        // `sky_vert.glsl` is a weak hint: `skinned_mesh.glsl` is no mesh shader.
        let hinted = || name.rsplit(['.', '_', '-']).nth(1).and_then(stage_named).filter(|&stage| stage != Stage::Mesh);
        has_main().then(|| glsl::stage_of_contents(&source).or_else(hinted).unwrap_or(Stage::Fragment))
    });
    let chosen = stated_version.or_else(|| options.std.as_deref()?.parse().ok());
    let (version, is_version_inferred) =
        (chosen.unwrap_or_else(|| glsl::version_of_contents(&source)), chosen.is_none());
    let target_env = options.target_env.or((host != HostPreset::None).then_some(TargetEnv::OpenGl));
    Settings { stage, version, is_version_inferred, target_env, host, is_header, ..Settings::neutral(Language::Glsl) }
}

/// The stage in a name such as `a.frag` or `a.frag.glsl`.
pub(crate) fn named_stage(path: &Path) -> Option<Stage> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    name.split('.').skip(1).filter_map(stage_named).last()
}

pub fn states_version(db: &dyn Db, file: File) -> bool {
    glsl::stated_version(&file.source(db)).is_some()
}

/// Whether a file may be the body of shaders that state a version and define macros, and then include it.
pub fn lacks_its_top(db: &dyn Db, file: File) -> bool {
    let settings = settings(db, file);
    let is_plain = settings.language == Language::Glsl && settings.host == HostPreset::None;
    is_plain && named_stage(file.path(db)).is_none() && !states_version(db, file)
}

/// `#pragma shader_stage(fragment)`, as glslc reads it.
fn stage_of_pragma(source: &Source) -> Option<Stage> {
    source.outer_directives().find_map(|directive| match directive.as_slice() {
        [pragma, key, _, stage, _] if pragma.is_word("pragma") && key.is_word("shader_stage") => {
            stage_named(stage.spelling())
        }
        _ => None,
    })
}

pub(crate) fn stage_named(word: &str) -> Option<Stage> {
    Some(match word {
        "vert" | "vs" | "vsh" | "vertex" => Stage::Vertex,
        "tesc" | "tcs" | "tesscontrol" => Stage::TessControl,
        "tese" | "tes" | "tesseval" => Stage::TessEval,
        "geom" | "gs" | "gsh" | "geometry" => Stage::Geometry,
        "frag" | "fs" | "fsh" | "fragment" => Stage::Fragment,
        "comp" | "csh" | "compute" => Stage::Compute,
        "task" => Stage::Task,
        "mesh" => Stage::Mesh,
        "rgen" | "raygen" => Stage::RayGeneration,
        "rint" | "intersect" => Stage::Intersection,
        "rahit" | "anyhit" => Stage::AnyHit,
        "rchit" | "closest" => Stage::ClosestHit,
        "rmiss" | "miss" => Stage::Miss,
        "rcall" | "callable" => Stage::Callable,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Database, SourceOptions};

    fn detected(name: &str, text: &str) -> (Language, Option<Stage>, bool) {
        let mut db = Database::new(SourceOptions::default());
        let file = db.set_text(Path::new(name), text);
        let settings = settings(&db, file);
        (language(&db, file), settings.stage, settings.is_header)
    }

    #[test]
    fn the_name_comes_before_the_contents() {
        assert_eq!(detected("A.FRAG", ""), (Language::Glsl, Some(Stage::Fragment), false));
        assert_eq!(detected("a.tese.glsl", "void main() { gl_Position; }").1, Some(Stage::TessEval));
        assert_eq!(detected("blur_comp.glsl", "void main() {}").1, Some(Stage::Compute));
    }

    #[test]
    fn the_contents_decide_the_rest() {
        assert_eq!(detected("a.glsl", "#pragma shader_stage(mesh)\nvoid main() {}").1, Some(Stage::Mesh));
        assert_eq!(detected("a.glsl", "void main() { gl_Position; }").1, Some(Stage::Vertex));
        assert_eq!(detected("mesh.glsl", "void main() { gl_Position; }").1, Some(Stage::Vertex));
        assert_eq!(detected("a.glsl", "void main() { gl_Position; EmitVertex(); }").1, Some(Stage::Geometry));
        assert_eq!(detected("a.glsl", "float half_of(float x);"), (Language::Glsl, None, true));
        assert_eq!(detected("a.frag", "float4 main() : SV_Target { return 0; }").0, Language::Hlsl);
        assert_eq!(detected("a.frag", "#version 450\nvoid main() { x ? y : SV_z; }").0, Language::Glsl);
        assert_eq!(detected("-", "@compute fn main() {}").0, Language::Wgsl);
    }

    #[test]
    fn hlsl_is_told_from_glsl_without_a_system_value() {
        for (text, language) in [
            ("struct In { float3 at : POSITION0; };", Language::Hlsl),
            ("struct Ray { [[vk::location(0)]] bool is_hit; };", Language::Hlsl),
            ("[shader(\"miss\")] void main(inout Ray ray) {}", Language::Hlsl),
            ("void main() { float x = is_near ? vk : NORMAL; }", Language::Glsl),
            ("void main() { switch (kinds[shader(1)]) { case FIRST: break; } }", Language::Glsl),
        ] {
            assert_eq!(detected("a.vert", text).0, language, "{text}");
        }
    }
}
