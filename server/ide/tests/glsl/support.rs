use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;

use codegen::{Artifact, Emit, Failure, Job, Optimisation, Request, Sources};
use workspace::{Database, Diagnostic, File, SourceOptions};

pub fn open(name: &str, text: &str, options: SourceOptions) -> (Database, File) {
    let mut db = Database::new(options);
    let file = db.set_text(Path::new(name), text);
    (db, file)
}

/// Without the hints.
pub fn problems(db: &Database, file: File) -> Vec<Diagnostic> {
    sema::diagnostics(db, file).into_iter().filter(|found| found.severity != ide::Severity::Hint).collect()
}

/// The listing of a program that has no errors.
pub fn listing(db: &Database, file: File, optimisation: Optimisation) -> Result<String, Failure> {
    let program = codegen::lower::program(db, file, optimisation != Optimisation::None)?;
    let request = Request { optimisation, emit: Emit::Assembly, ..Request::default() };
    let artifact = Job { program, sources: Sources::with_includes(db, file), request, builtins: Vec::new() }
        .run(&AtomicBool::new(false))?;
    let Artifact::Text(text, _) = artifact else { panic!("a listing is text") };
    Ok(text)
}

/// Runs a reference tool on `input`. Gives its output, or else its complaint.
pub fn tool(name: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut child = Command::new(name)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {name}, which scripts/test installs: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }
}

pub fn validate(listing: &str, target: &str) -> Result<(), String> {
    let module = tool("spirv-as", &["--target-env", target, "-o", "-", "-"], listing.as_bytes())?;
    tool("spirv-val", &["--target-env", target, "--scalar-block-layout", "-"], &module).map(drop)
}

/// glslang's verdict. `stage` is a file extension such as `frag`.
pub fn glslang(text: &str, stage: &str, target: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.spv");
    tool(
        "glslang",
        &["--stdin", "-S", stage, "-V", "--target-env", target, "-o", output.to_str().unwrap()],
        text.as_bytes(),
    )
    .map(drop)
}

/// The checker recurses, and relies on the stack that the binary gives it.
pub fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(ide::STACK_BYTES).spawn(test).unwrap();
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}
