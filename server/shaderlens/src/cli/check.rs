//! `shaderlens check`.

use std::path::{Path, PathBuf};

use ide::{Language, Severity};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::arguments::{Check, Format};
use super::report::{Record, Reporter};
use super::session::{Input, Session, uncancelled};
use super::{Fault, Status, output};

struct Checker {
    session: Session,
    format: Format,
    records: Vec<Record>,
    /// A mistake in a header is reported once, however many files include it.
    reported: FxHashSet<(ide::FileRange, String)>,
}

pub fn run(arguments: &Check) -> Result<Status, Fault> {
    let session = Session::new(&arguments.source)?;
    let mut checker = Checker { session, format: arguments.format, records: Vec::new(), reported: Default::default() };
    let mut status = Status::Success;
    for path in &arguments.paths {
        let files = if path.is_dir() { shaders_in(path) } else { vec![Ok(path.clone())] };
        for file in files {
            status = status.max(file.and_then(|file| checker.check(&file)).unwrap_or_else(Fault::report));
        }
    }
    if arguments.format == Format::Json {
        let json = serde_json::to_string(&checker.records).map_err(Fault::internal)?;
        output::to_stdout(format!("{json}\n").as_bytes())?;
    }
    Ok(status)
}

impl Checker {
    fn check(&mut self, path: &Path) -> Result<Status, Fault> {
        let input = self.session.open(path)?;
        let answer = uncancelled(self.session.host.snapshot().diagnostics(input.file))?;
        let reporter = Reporter { sources: &answer.sources, root_name: &input.name, folder: &self.session.root };
        for diagnostic in answer.value.iter().filter(|diagnostic| diagnostic.severity != Severity::Hint) {
            if self.reported.insert((diagnostic.at, diagnostic.message.clone())) {
                match self.format {
                    Format::Human => output::styled_to_stdout(&reporter.render(diagnostic))?,
                    Format::Json => self.records.push(reporter.record(diagnostic)),
                }
            }
        }
        if answer.value.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Ok(Status::Failure);
        }
        self.check_entry_point(&input)
    }

    fn check_entry_point(&self, input: &Input) -> Result<Status, Fault> {
        let Session { host, request, .. } = &self.session;
        if request.entry_point.is_some()
            && let Some(Ok(program)) = uncancelled(host.snapshot().prepare(input.file, request))?.value.program
        {
            request.select(program.entry_points()).map_err(|failure| Fault::of_failure(&input.name, failure))?;
        }
        Ok(Status::Success)
    }
}

/// The files below a folder that are named as shaders in a language that we check, hidden ones aside.
fn shaders_in(folder: &Path) -> Vec<Result<PathBuf, Fault>> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let (mut found, mut skipped) = (Vec::new(), 0);
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible) {
        match entry.map(|entry| (Language::of_path(entry.path()), entry.into_path())) {
            Err(error) => found.push(Err(Fault::bad_call(error.to_string()))),
            // Compiled modules often lie beside their sources.
            Ok((Some(Language::SpirvBinary), _)) => {}
            Ok((Some(language), path)) if !path.is_dir() => match ide::unsupported_language(language) {
                None => found.push(Ok(path)),
                Some(_) => skipped += 1,
            },
            Ok(_) => {}
        }
    }
    if skipped > 0 {
        let folder = folder.display();
        output::to_stderr(&format!("{folder}: skipped {skipped} file(s) in languages that are not supported yet\n"));
    }
    if found.is_empty() {
        found.push(Err(Fault::bad_call(format!(
            "there are no GLSL, WGSL or SPIR-V assembly files in {}",
            folder.display()
        ))));
    }
    found
}
