//! From source text to modules that `spirv-val` accepts.

use std::fmt;
use std::io::Cursor;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use ide::{Answer, Artifact, Emit, Host, Job, Optimisation, Reflection, Request, SourceOptions};

use crate::tools;

/// The compiler's default target.
const TARGET: [&str; 2] = ["--target-env", "vulkan1.3"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    None,
    Speed,
    Size,
}

pub const LEVELS: [Level; 3] = [Level::None, Level::Speed, Level::Size];

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Level::None => "-O0",
            Level::Speed => "-O",
            Level::Size => "-Os",
        })
    }
}

/// Valid SPIR-V, whose entry point is `main`. A driver may crash on anything else.
#[derive(Clone, PartialEq, Eq)]
pub struct Module {
    pub(crate) words: Vec<u32>,
}

impl Module {
    /// What `shaderlens reflect` reads from the binary.
    pub fn reflect(&self) -> Reflection {
        let (mut host, request) = (Host::new(SourceOptions::default()), Request::default());
        let bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let file = host.set_bytes(&std::env::temp_dir().join("module.spv"), &bytes);
        let Answer { value, sources } = host.snapshot().prepare(file, &request).expect("nothing else holds the host");
        let program = value.program.and_then(Result::ok).expect("a valid module can be read");
        Job { program, sources, request, builtins: Vec::new() }.reflect().expect("a valid module can be reflected")
    }

    fn validate(bytes: &[u8]) -> Result<Module, String> {
        let file = tempfile::NamedTempFile::new().expect("a temporary file");
        std::fs::write(&file, bytes).expect("a writable temporary file");
        tools::run(Command::new("spirv-val").args(TARGET).arg("--scalar-block-layout").arg(file.path()))?;
        Ok(Module { words: ash::util::read_spv(&mut Cursor::new(bytes)).map_err(|error| error.to_string())? })
    }
}

/// It displays as its text, for the message of a failed test.
pub struct Shader {
    file_name: String,
    text: String,
    options: SourceOptions,
}

impl Shader {
    /// The file's extension tells the language and the stage: `comp`, `frag`, `wgsl` and so on.
    pub fn new(extension: &str, text: impl Into<String>) -> Shader {
        Shader { file_name: format!("shader.{extension}"), text: text.into(), options: SourceOptions::default() }
    }

    pub fn with(self, options: SourceOptions) -> Shader {
        Shader { options, ..self }
    }

    pub fn compile(&self, level: Level) -> Module {
        self.try_compile(level).unwrap_or_else(|error| panic!("{self}\nat {level}: {error}"))
    }

    pub fn try_compile(&self, level: Level) -> Result<Module, String> {
        let outcome = std::thread::scope(|scope| {
            let compiler = std::thread::Builder::new().stack_size(ide::STACK_BYTES);
            compiler.spawn_scoped(scope, || self.binary(level)).expect("a thread for the compiler").join()
        });
        let binary = outcome.unwrap_or_else(|_| Err("the compiler panicked".into()));
        binary.and_then(|bytes| Module::validate(&bytes))
    }

    /// A second opinion on GLSL.
    pub fn compile_with_glslang(&self) -> Module {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let (source, binary) = (folder.path().join(&self.file_name), folder.path().join("shader.spv"));
        std::fs::write(&source, &self.text).expect("a writable temporary folder");
        tools::run(Command::new("glslang").args(TARGET).arg(source).arg("-o").arg(&binary))
            .and_then(|()| Module::validate(&std::fs::read(binary).expect("glslang's output")))
            .unwrap_or_else(|error| panic!("{self}\nwith glslang: {error}"))
    }

    fn binary(&self, level: Level) -> Result<Vec<u8>, String> {
        let optimisation = match level {
            Level::None => Optimisation::None,
            Level::Speed => Optimisation::Speed,
            Level::Size => Optimisation::Size,
        };
        let request = Request { optimisation, emit: Emit::Binary, ..Request::default() };
        let mut host = Host::new(self.options.clone());
        let file = host.set_text(&std::env::temp_dir().join(&self.file_name), &self.text);
        let Answer { value: preparation, sources } =
            host.snapshot().prepare(file, &request).expect("nothing else holds the host");
        let Some(program) = preparation.program else {
            let obstacles = preparation.diagnostics.into_iter().filter(ide::blocks_compilation);
            return Err(obstacles.map(|found| self.describe(&found)).collect());
        };
        match program
            .and_then(|program| Job { program, sources, request, builtins: Vec::new() }.run(&AtomicBool::new(false)))
        {
            Ok(Artifact::Binary(bytes)) => Ok(bytes),
            other => Err(format!("{other:?}")),
        }
    }

    fn describe(&self, diagnostic: &ide::Diagnostic) -> String {
        let before = self.text.bytes().take(diagnostic.at.range.start as usize);
        format!("\nline {}: {}", before.filter(|&byte| byte == b'\n').count() + 1, diagnostic.message)
    }
}

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
