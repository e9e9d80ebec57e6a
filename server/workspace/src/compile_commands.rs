//! The flags that a build gives `glslc`, `glslang` and `dxc`. The commands are read, never run.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::aliases::real_path;
use crate::{BufferLayout, Db, Language, SourceOptions, TargetEnv, disk, normalise};
use crate::{parse_define, parse_standard};

const FILE_NAME: &str = "compile_commands.json";

pub(crate) type Commands = FxHashMap<PathBuf, SourceOptions>;

/// Those of the file that the configuration names, or else of the nearest that mentions the shader.
pub(crate) fn options<'db>(db: &'db dyn Db, shader: &Path, named: Option<&Path>) -> Option<&'db SourceOptions> {
    let in_build = |path: &Path| {
        let commands = Some(db.build(path).commands(db)).filter(|commands| !commands.is_empty())?;
        commands.get(shader).or_else(|| commands.get(&db.real_path(shader.parent()?)?.join(shader.file_name()?)))
    };
    if let Some(path) = named {
        return in_build(path);
    }
    let mut paths = shader.ancestors().skip(1).flat_map(|it| [it.join(FILE_NAME), it.join("build").join(FILE_NAME)]);
    paths.find_map(|path| in_build(&path))
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    #[serde(default)]
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// A file that is missing or malformed has none: another program wrote it, and may be writing it still.
pub(crate) fn read(path: &Path) -> Commands {
    let entries = disk::read_text(path).ok().and_then(|text| serde_json::from_str::<Vec<Entry>>(&text).ok());
    let mut commands = Commands::default();
    for entry in entries.unwrap_or_default() {
        let folder = path.with_file_name("").join(&entry.directory);
        let words = entry.arguments.or_else(|| split(&entry.command?)).unwrap_or_default();
        if let Some(options) = options_of(&words, &folder) {
            let shader = normalise(&folder.join(&entry.file));
            // The editor may reach the folder by another path than the build did.
            let real = shader.parent().and_then(real_path).zip(shader.file_name()).map(|(it, name)| it.join(name));
            for path in real.into_iter().chain([shader]) {
                commands.entry(path).or_insert_with(|| options.clone());
            }
        }
    }
    commands
}

fn split(command: &str) -> Option<Vec<String>> {
    // On Windows a backslash is part of a path.
    if command.contains(":\\") { shlex::split(&command.replace('\\', "/")) } else { shlex::split(command) }
}

#[derive(Clone, Copy, PartialEq)]
enum Compiler {
    Glslc,
    Glslang,
    Dxc,
}

fn compiler(word: &str) -> Option<Compiler> {
    let name = word.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    match name.strip_suffix(".exe").unwrap_or(&name) {
        "glslc" => Some(Compiler::Glslc),
        "glslang" | "glslangvalidator" => Some(Compiler::Glslang),
        "dxc" => Some(Compiler::Dxc),
        _ => None,
    }
}

/// What is left of a command.
struct Words<'a> {
    rest: &'a [String],
    /// DXC takes `/T` for `-T`.
    takes_slashes: bool,
}

impl<'a> Words<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().map(String::as_str)
    }

    fn after(&self, flag: &str) -> Option<&'a str> {
        let word = self.rest.first()?;
        word.strip_prefix(flag)
            .or_else(|| word.strip_prefix('/').filter(|_| self.takes_slashes)?.strip_prefix(&flag[1..]))
    }

    fn flag(&mut self, flag: &str) -> bool {
        self.after(flag) == Some("") && self.next().is_some()
    }

    /// The value may be joined to the flag, follow a `=` or be the next word.
    fn value(&mut self, flags: &[&str]) -> Option<&'a str> {
        // `/Include/a.hlsl` is a path.
        let is_path =
            self.rest.first().is_some_and(|word| word.starts_with('/') && Language::of_path(Path::new(word)).is_some());
        let joined = flags.iter().find_map(|flag| self.after(flag)).filter(|_| !is_path)?;
        self.next();
        if joined.is_empty() { Some(self.next().unwrap_or_default()) } else { Some(joined.trim_start_matches('=')) }
    }
}

fn options_of(words: &[String], folder: &Path) -> Option<SourceOptions> {
    let (at, compiler) = words.iter().enumerate().find_map(|(at, word)| Some((at, compiler(word)?)))?;
    let rest = words[at + 1..].split(|word| word == "&&" || word == ";").next()?;
    let mut words = Words { rest, takes_slashes: compiler == Compiler::Dxc };
    let mut options = SourceOptions::default();
    if compiler == Compiler::Dxc {
        let target_env = (!rest.iter().any(|word| word == "-spirv")).then_some(TargetEnv::Direct3d);
        options = SourceOptions { language: Some(Language::Hlsl), target_env, ..options };
    }
    while !words.rest.is_empty() {
        if compiler == Compiler::Glslang && words.flag("-D") {
            options.language = Some(Language::Hlsl);
        } else if let Some(define) = words.value(&["-D", "--D", "--define-macro"]) {
            options.defines.extend(parse_define(define));
        } else if let Some(dir) = words.value(&["-I"]) {
            options.include_dirs.push(normalise(&folder.join(dir)));
        } else if let Some(target) = words.value(&["--target-env", "-fspv-target-env"]) {
            options.target_env = target_named(target).or(options.target_env);
        } else if own_flag(compiler, &mut words, &mut options).is_none() {
            words.next();
        }
    }
    Some(options)
}

fn target_named(name: &str) -> Option<TargetEnv> {
    match name {
        "vulkan" => Some(TargetEnv::Vulkan10),
        _ if name.starts_with("opengl") => Some(TargetEnv::OpenGl),
        _ => name.get(.."vulkan1.x".len())?.parse().ok(),
    }
}

/// `None` if the next word is no flag that matters.
fn own_flag(compiler: Compiler, words: &mut Words<'_>, options: &mut SourceOptions) -> Option<()> {
    let (stage, entry, standard): (&[&str], &[&str], &[&str]) = match compiler {
        Compiler::Glslc => (&["-fshader-stage"], &["-fentry-point"], &["-std"]),
        Compiler::Glslang => (&["-S"], &["--source-entrypoint", "--sep"], &["--glsl-version"]),
        Compiler::Dxc => (&[], &["-E"], &["-HV"]),
    };
    if let Some(name) = words.value(stage) {
        options.stage = crate::detect::stage_named(name);
    } else if let Some(name) = words.value(entry) {
        options.entry_point = Some(name.to_owned());
    } else if let Some(version) = words.value(standard) {
        options.std = parse_standard(version).ok();
    } else if words.flag("-enable-16bit-types") || words.flag("-fhlsl-16bit-types") {
        options.has_16_bit_types = Some(true);
    } else if compiler == Compiler::Dxc {
        dxc_flag(words, options)?;
    } else if compiler == Compiler::Glslc {
        options.language = words.value(&["-x"])?.parse().ok();
    } else {
        options.target_env = Some(words.flag("-G").then_some(TargetEnv::OpenGl)?);
    }
    Some(())
}

fn dxc_flag(words: &mut Words<'_>, options: &mut SourceOptions) -> Option<()> {
    if let Some(profile) = words.value(&["-T"]) {
        options.profile = profile.parse().ok();
    } else if let Some(layout) =
        BufferLayout::ALL.iter().find(|layout| words.flag(&format!("-fvk-use-{layout}-layout")))
    {
        options.layout = Some(*layout);
    } else {
        let register = "bstu".chars().find(|register| words.flag(&format!("-fvk-{register}-shift")))?;
        let shift = format!("{register}={},{}", words.next()?, words.next()?);
        options.shifts.extend(shift.trim_end_matches(",all").parse::<crate::hlsl::Shift>());
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stage;

    fn options(command: &str) -> Option<SourceOptions> {
        options_of(&split(command)?, Path::new("/p/build"))
    }

    fn defines(names: &[(&str, &str)]) -> Vec<(String, String)> {
        names.iter().map(|&(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn glslc_and_glslang_spell_the_same_things_apart() {
        let expected = SourceOptions {
            stage: Some(Stage::Compute),
            target_env: Some(TargetEnv::Vulkan12),
            defines: defines(&[("FAST", "1"), ("SIZE", "2 + 2")]),
            include_dirs: vec!["/p/lib".into()],
            ..SourceOptions::default()
        };
        let glslc = "/sdk/glslc -fshader-stage=comp --target-env=vulkan1.2 -DFAST '-DSIZE=2 + 2' -I ../lib a.glsl -o a";
        let glslang =
            "cmake -E env glslangValidator -V -S comp --target-env vulkan1.2 -DFAST --D 'SIZE=2 + 2' -I/p/lib a";
        assert_eq!(options(glslc), Some(expected.clone()));
        assert_eq!(options(glslang), Some(expected));
        assert_eq!(options("glslang -D -V a.frag").unwrap().language, Some(Language::Hlsl));
        assert_eq!(
            options("glslang -G -DA a.frag").map(|it| (it.target_env, it.defines.len())),
            Some((Some(TargetEnv::OpenGl), 1))
        );
        assert_eq!(options("cc -DFAST a.c"), None);
    }

    #[test]
    fn dxc_is_for_direct3d_unless_it_is_asked_for_spirv() {
        let windows =
            options(r"C:\sdk\DXC.exe /T ps_6_2 /E Shade /D LIT=0 -HV 2018 -enable-16bit-types /Include/a.hlsl")
                .unwrap();
        assert_eq!((windows.target_env, windows.profile), (Some(TargetEnv::Direct3d), "ps_6_2".parse().ok()));
        assert_eq!((windows.entry_point.as_deref(), windows.std.as_deref()), (Some("Shade"), Some("2018")));
        assert_eq!((windows.defines, windows.has_16_bit_types), (defines(&[("LIT", "0")]), Some(true)));
        assert_eq!(windows.include_dirs, Vec::<PathBuf>::new());

        let vulkan =
            options("dxc -spirv -fvk-use-scalar-layout -fvk-t-shift 10 all -fvk-b-shift 5 2 a && cp -DX").unwrap();
        assert_eq!((vulkan.target_env, vulkan.layout, vulkan.defines), (None, Some(BufferLayout::Scalar), Vec::new()));
        assert_eq!(vulkan.shifts, ["t=10".parse().unwrap(), "b=5,2".parse().unwrap()]);
    }
}
