//! Our times beside those of other tools.

use std::path::{Path, PathBuf};

use crate::editing::{Document, Edit};
use crate::generator::Language::{Glsl, Hlsl, Wgsl};
use crate::session::{Session, Shader};
use crate::timing::{Times, command, heading, milliseconds, row, run};

const OTHER_SERVER: &str = "shader-language-server";
const OTHER_SERVER_LABEL: &str = "`shader_language_server`";
const GLSLC_OPTIONS: [&str; 3] = ["--target-env=vulkan1.3", "-o", "-"];
const PLAIN: (&str, Edit) = ("a plain edit", Edit::Plain);
pub const COMPILE: [&str; 4] = ["compile", "-O", "-o", "-"];

pub fn print(binary: &Path, real_shaders: &[PathBuf]) {
    heading(&["Work", "Median, ms", "95th, ms", "Against", "Its median, ms", "Times faster"]);
    diagnostics(binary);
    other_edits(binary);
    requests(binary);
    cold_starts(binary);
    if !real_shaders.is_empty() {
        real(binary, real_shaders);
    }
}

fn glslc(file: &Path) -> (&'static str, Times) {
    ("`glslc`", command("glslc", &GLSLC_OPTIONS, file))
}

fn optimising_glslc(file: &Path) -> (&'static str, Times) {
    ("`glslc -O`", command("glslc", &[&["-O"], &GLSLC_OPTIONS[..]].concat(), file))
}

fn diagnostics(binary: &Path) {
    let ours = |shader: &Shader| shader.open(binary).time(Edit::Plain);
    let other = |shader: &Shader| (OTHER_SERVER_LABEL, shader.open(OTHER_SERVER.as_ref()).time(Edit::Plain));
    let [glsl, hlsl, wgsl] = [Glsl, Hlsl, Wgsl].map(|language| Shader::new(language, 2000, 0));
    let (plain, peer) = (ours(&glsl), glslc(&glsl.path));
    row("Edit to diagnostics, GLSL", plain, peer);
    row("The same", plain, other(&glsl));
    row("The same, at typing pace", glsl.open(binary).at_typing_pace().time(Edit::Plain), peer);
    row("The same, HLSL", ours(&hlsl), peer);
    row("The same, WGSL", ours(&wgsl), ("`naga`", command("naga", &[], &wgsl.path)));
    let (large, included) = (Shader::new(Glsl, 20_000, 0), Shader::new(Glsl, 2000, 20));
    row("The same, 20,000 lines of GLSL", ours(&large), glslc(&large.path));
    row("The same, under 20,000 lines of headers", ours(&included), other(&included));
    row("Edit to the optimised listing", glsl.open(binary).time(Edit::Listing), optimising_glslc(&glsl.path));
}

fn compare(session: &mut Session, (work, edit): (&str, Edit), (label, other): (&str, Edit)) {
    let [ours, theirs] = Times::in_turns(|is_ours| session.edit(if is_ours { edit } else { other }));
    row(work, ours, (label, theirs));
}

fn requests(binary: &Path) {
    let shader = Shader::new(Glsl, 2000, 0);
    let (mut session, mut typed) = (shader.open(binary), shader.open(binary).at_typing_pace());
    let requests = [
        ("Edit to hover", Edit::Hover),
        ("Edit to completion, two letters typed", Edit::Completion(2)),
        ("Edit to completion, one letter typed", Edit::Completion(1)),
        ("Edit to completion, no letter typed", Edit::Completion(0)),
        ("Edit to completion in a call, one letter typed", Edit::Argument(1)),
        ("Edit to completion in a call, no letter typed", Edit::Argument(0)),
    ];
    for request in requests {
        compare(&mut session, request, PLAIN);
        compare(&mut typed, ("The same, at typing pace", request.1), ("a plain edit at that pace", Edit::Plain));
    }
    let busy_requests = [
        ("Edit to hover, while the optimiser runs", Edit::BusyHover),
        ("Edit to completion, while the optimiser runs", Edit::BusyCompletion),
    ];
    for request in busy_requests {
        compare(&mut session, request, ("a plain edit after the same pause", Edit::AfterPause));
        compare(&mut session, ("The same", request.1), PLAIN);
    }
}

fn other_edits(binary: &Path) {
    let (shader, included) = (Shader::new(Glsl, 2000, 0), Shader::new(Glsl, 2000, 20));
    let (mut session, mut under_headers) = (shader.open(binary), included.open(binary));
    let [ours, plain] =
        Times::in_turns(|is_ours| [&mut session, &mut under_headers][usize::from(is_ours)].edit(Edit::Plain));
    row("An edit under 20,000 lines of headers", ours, (PLAIN.0, plain));
    compare(&mut session, ("A new line at the top", Edit::NewLine), PLAIN);
    compare(&mut session, ("A new `#define` there", Edit::NewMacro), PLAIN);
    let cold = |shader: &Shader| ("`check`", command(binary, &["check"], &shader.path));
    let check = cold(&shader);
    row("An unclosed brace", session.time(Edit::OpenBrace), check);
    row("A changed signature", session.time(Edit::Signature), check);
    under_headers.document = Document::open(&mut under_headers.client, &included.headers[9], Glsl);
    row("An edit in one of 20 headers", under_headers.time(Edit::Plain), cold(&included));
}

/// Stopping the server is not timed.
pub fn start(server: &Path, shader: &Shader) -> Times {
    Times::repeat(21, || {
        let mut session = None;
        [milliseconds(|| session = Some(shader.open(server)))]
    })
}

fn cold_starts(binary: &Path) {
    for (lines, label) in [(200, "200"), (2000, "2,000"), (20_000, "20,000")] {
        let Shader { path, .. } = &Shader::new(Glsl, lines, 0);
        row(&format!("`compile -O`, {label} lines"), command(binary, &COMPILE, path), optimising_glslc(path));
    }
    let shader = Shader::new(Glsl, 200, 0);
    let ours = start(binary, &shader);
    row("Start to diagnostics, 200 lines", ours, glslc(&shader.path));
    row("The same", ours, (OTHER_SERVER_LABEL, start(OTHER_SERVER.as_ref(), &shader)));
}

/// Each file is one sample.
fn real(binary: &Path, files: &[PathBuf]) {
    let each = |time: &dyn Fn(&Path) -> f64| Times::of(files.iter().map(|file| time(file)));
    let glslc = |level| each(&|file| run("glslc".as_ref(), &[&[level], &GLSLC_OPTIONS[..]].concat(), file));
    let edits = each(&|file| Session::new(binary, file, Glsl).time(Edit::Plain).median);
    row(&format!("Edit to diagnostics, {} real shaders", files.len()), edits, ("`glslc`", glslc("-O0")));
    row("`compile -O` of those", each(&|file| run(binary, &COMPILE, file)), ("`glslc -O`", glslc("-O")));
}
