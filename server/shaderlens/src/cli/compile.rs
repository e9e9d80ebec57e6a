//! `shaderlens compile`.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use ide::{Answer, Artifact, Diagnostic, Emit, Job, Optimisation, Request, Severity, Sources};

use super::arguments::Compile;
use super::report::Reporter;
use super::session::{Input, Session, uncancelled};
use super::{Fault, Status, depfile, output};

pub fn run(arguments: &Compile) -> Result<Status, Fault> {
    let destination = arguments.output.as_deref().filter(|&path| path != "-");
    if arguments.output.is_none() && arguments.emit == Emit::Binary && std::io::stdout().is_terminal() {
        return Err(Fault::bad_call(
            "a binary would garble the terminal; add `-o FILE`, or `--emit spvasm` to read it",
        ));
    }
    let mut session = Session::new(&arguments.source)?;
    let input = session.open_only(&arguments.file)?;
    let passes = arguments.passes.as_deref().map(Optimisation::of_passes).transpose().map_err(Fault::bad_call)?;
    let request = Request {
        optimisation: passes.or_else(|| arguments.level.clone()).unwrap_or_default(),
        preserve_bindings: arguments.preserve_bindings,
        emit: kind(arguments)?,
        debug_root: arguments.debug.then(|| session.root.clone()),
        ..session.request(&input)?
    };

    let Some((bytes, sources)) = output_of(&session, &input, request)? else { return Ok(Status::Failure) };
    if let Some(path) =
        destination.into_iter().chain(arguments.depfile.as_deref()).find(|path| is_among(path, &sources))
    {
        return Err(Fault::bad_call(format!(
            "{} is a source of this shader, so it is not overwritten",
            path.display()
        )));
    }
    match destination {
        Some(path) => output::to_file(path, &bytes)?,
        None => output::to_stdout(&bytes)?,
    }
    if let Some((path, target)) = arguments.depfile.as_deref().zip(arguments.output.as_deref()) {
        let configuration = session.host.configuration_of(input.file).map(|file| session.host.path(file));
        let files = sources.iter().map(|file| file.path.as_path()).filter(|path| path.is_file());
        let mut inputs: Vec<&Path> =
            files.chain(configuration).map(|it| it.strip_prefix(&session.root).unwrap_or(it)).collect();
        inputs.sort();
        output::to_file(path, &depfile::rule(target, inputs.into_iter()))?;
    }
    // The process ends here, and freeing the database first would only take time.
    std::mem::forget(session);
    Ok(Status::Success)
}

fn kind(arguments: &Compile) -> Result<Emit, Fault> {
    let kind = arguments.output.as_deref().map_or(arguments.emit, |path| arguments.emit.for_file(path));
    let versioned = arguments.agal_version.map_or(Some(kind), |version| kind.with_agal_version(version));
    versioned.ok_or_else(|| Fault::bad_call("`--agal-version` goes with `--emit agal` or `--emit agal-map`"))
}

/// `None` if a diagnostic, which is printed, is in the way.
fn output_of(session: &Session, input: &Input, request: Request) -> Result<Option<(Vec<u8>, Sources)>, Fault> {
    let fault = |failure| Fault::of_failure(&input.name, failure);
    if request.emit == Emit::Preprocessed {
        let Answer { value: expansion, sources } = uncancelled(session.host.snapshot().expand(input.file))?;
        print(expansion.diagnostics, &Reporter { sources: &sources, root_name: &input.name, folder: &session.root });
        return Ok(expansion.text.transpose().map_err(fault)?.map(|text| (text.into_bytes(), sources)));
    }
    let Some(job) = job(session, input, request)? else { return Ok(None) };
    let sources = job.sources.clone();
    Ok(Some(match job.run(&AtomicBool::new(false)).map_err(fault)? {
        Artifact::Binary(bytes) => (bytes, sources),
        Artifact::Text(text, _) => (text.into_bytes(), sources),
    }))
}

fn print(diagnostics: Vec<Diagnostic>, reporter: &Reporter<'_>) {
    for diagnostic in diagnostics.into_iter().filter(|diagnostic| diagnostic.severity != Severity::Hint) {
        let severity = if ide::blocks_compilation(&diagnostic) { Severity::Error } else { diagnostic.severity };
        output::to_stderr(&reporter.render(&Diagnostic { severity, ..diagnostic }, &[]));
    }
}

/// Checks the input and prints its diagnostics. `None` if one of them is in the way.
pub fn job(session: &Session, input: &Input, request: Request) -> Result<Option<Job>, Fault> {
    let prepared =
        session.host.snapshot().with_second_core(input.file, &request, |it| it.prepare(input.file, &request));
    let Answer { value: preparation, sources } = uncancelled(prepared)?;
    print(preparation.diagnostics, &Reporter { sources: &sources, root_name: &input.name, folder: &session.root });
    let Some(program) = preparation.program else { return Ok(None) };
    let program = program.map_err(|failure| Fault::of_failure(&input.name, failure))?;
    let mut builtins = Vec::new();
    if let Some(root) = &request.debug_root {
        let used = uncancelled(session.host.snapshot().builtins(input.file, request.entry_point.as_deref()))?.value;
        builtins.extend(used.into_iter().map(|builtin| builtin.recorded(&sources, root)));
    }
    Ok(Some(Job { program, sources, request, builtins }))
}

/// `shaderlens passes`.
pub fn list_passes() -> Result<Status, Fault> {
    let width = ide::PASSES.iter().map(|pass| pass.name.len()).max().unwrap_or_default();
    let list: String = ide::PASSES.iter().map(|pass| format!("{:width$}  {}\n", pass.name, pass.description)).collect();
    output::to_stdout(list.as_bytes()).map(|()| Status::Success)
}

fn is_among(path: &Path, sources: &Sources) -> bool {
    path.canonicalize().is_ok_and(|real| sources.iter().any(|file| file.path.canonicalize().is_ok_and(|it| it == real)))
}
