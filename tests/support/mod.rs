//! A scratch folder to run the binary in.

pub mod client;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const FRAGMENT: &str = "#version 450
layout(location = 0) in float shade;
layout(location = 0) out vec4 color;
float scaled(float x) { return x * 0.25; }
void main() {
    color = vec4(scaled(sqrt(shade)), gl_FragCoord.x, 0.0, 1.0);
}
";

pub const WGSL: &str = "fn scaled(x: f32) -> f32 { return x * 0.25; }
@vertex fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(max(index, 3u)));
}
@fragment fn paint(@location(0) shade: f32, @builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let root = sqrt(shade);
    return vec4f(scaled(root), pixel.x, 0.0, 1.0);
    // shaderlens: allow-file(unwritten-input)
}
";

pub const ASSEMBLY: &str = include_str!("../../examples/tint.spvasm");

/// One small valid shader in each language. Both scale a square root by 0.25, in a function.
pub const SHADERS: [(&str, &str); 2] = [("a.frag", FRAGMENT), ("a.wgsl", WGSL)];

pub struct Project {
    folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file:///{}", self.path(name).display().to_string().replace('\\', "/").trim_start_matches('/'))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The arguments are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        finish(&mut self.command(arguments), "")
    }

    /// Standard output, from a run that must succeed.
    #[track_caller]
    pub fn output(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "shaderlens {arguments}: {outcome:#?}");
        outcome.stdout
    }

    /// The exit status and the diagnostics of `check`.
    pub fn check(&self, arguments: &str) -> (i32, Vec<Value>) {
        let outcome = self.run(&format!("check --format json {arguments}"));
        (outcome.status, serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:#?}")))
    }

    /// Runs one of the reference tools, which must succeed.
    #[track_caller]
    pub fn tool(&self, command_line: &str) {
        let mut words = command_line.split_whitespace();
        let outcome = finish(Command::new(words.next().unwrap()).args(words).current_dir(&self.folder), "");
        assert_eq!(outcome.status, 0, "{command_line}: {outcome:#?}");
    }

    #[track_caller]
    pub fn assert_compiles_validly(&self, target: &str, arguments: &str) {
        self.output(&format!("compile --target-env {target} -o out.spv {arguments}"));
        self.tool(&format!("spirv-val --target-env {target} out.spv"));
    }
}

pub fn finish(command: &mut Command, input: &str) -> Outcome {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let program = Path::new(command.get_program()).display();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {program} (scripts/test installs it): {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Outcome { status: output.status.code().unwrap_or_else(|| panic!("{program} was killed: {stderr}")), stdout, stderr }
}
