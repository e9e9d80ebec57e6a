//! `shaderlens check`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use ide::{Answer, Diagnostic, Severity, TextRange};
use rayon::prelude::{ParallelIterator, ParallelSlice};
use rustc_hash::FxHashSet;

use super::arguments::{Check, Format};
use super::progress::Progress;
use super::report::{Record, Reporter};
use super::session::{Input, Session, uncancelled};
use super::{Fault, Status, folders, output, sarif};

/// The files of a batch share their headers' work. Its memory is freed before the next.
const LARGEST_BATCH: usize = 64;

struct Finding {
    /// A mistake in a header is reported once, however many files include it.
    identity: (PathBuf, TextRange, String),
    record: Record,
    /// For people.
    text: Option<String>,
}

#[derive(Default)]
struct Outcome {
    findings: Vec<Finding>,
    fault: Option<Fault>,
    has_chosen_variant: bool,
}

pub fn run(arguments: &Check) -> Result<Status, Fault> {
    let session = Session::new(&arguments.source)?;
    let (mut files, mut status) = (Vec::new(), Status::Success);
    for path in &arguments.paths {
        let found = if path != "-" && path.is_dir() { shaders_in(path, &session) } else { vec![Ok(path.clone())] };
        for file in found {
            match file {
                Ok(file) => files.push(file),
                Err(fault) => status = status.max(fault.report()),
            }
        }
    }
    let outcomes = check_all(&files, &session, arguments)?;
    if let Some(name) = &arguments.source.variant
        && outcomes.iter().all(|outcome| !outcome.has_chosen_variant && outcome.fault.is_none())
    {
        return Err(Fault::bad_call(format!("no shaderlens.toml gives these files a variant `{name}`")));
    }

    let (mut seen, mut records) = (FxHashSet::default(), Vec::new());
    for Outcome { findings, fault, .. } in outcomes {
        for Finding { identity, record, text } in findings {
            status = status.max(if record.severity == "error" { Status::Failure } else { Status::Success });
            if seen.insert(identity) {
                text.as_deref().map_or(Ok(()), output::styled_to_stdout)?;
                records.push(record);
            }
        }
        status = fault.map_or(status, |fault| status.max(fault.report()));
    }
    let json = match arguments.format {
        Format::Human => return Ok(status),
        Format::Json => serde_json::to_string(&records),
        Format::Sarif => serde_json::to_string(&sarif::log(&records, &session.root, status <= Status::Failure)),
    };
    output::to_stdout(format!("{}\n", json.map_err(Fault::internal)?).as_bytes())?;
    Ok(status)
}

/// In the order of the files.
fn check_all(files: &[PathBuf], session: &Session, arguments: &Check) -> Result<Vec<Outcome>, Fault> {
    let (progress, template) = (Progress::new(files.len()), session.template());
    let check_batch = |batch: &[PathBuf]| {
        let mut session = template.start();
        let check_one = |path: &PathBuf| {
            let mut outcome = Outcome::default();
            let checked = catch_unwind(AssertUnwindSafe(|| check(&mut session, path, arguments, &mut outcome)));
            let crash = |_| {
                Err(Fault::internal(format!(
                    "{}: this is a bug in shaderlens, not a mistake in the shader",
                    path.display()
                )))
            };
            progress.advance();
            Outcome { fault: checked.unwrap_or_else(crash).err(), ..outcome }
        };
        batch.iter().map(check_one).collect::<Vec<_>>()
    };
    if files.len() == 1 {
        return Ok(check_batch(files));
    }
    let pool = rayon::ThreadPoolBuilder::new().stack_size(ide::STACK_BYTES).build().map_err(Fault::internal)?;
    let size = (files.len() / (4 * pool.current_num_threads())).clamp(1, LARGEST_BATCH);
    Ok(pool.install(|| files.par_chunks(size).flat_map_iter(check_batch).collect()))
}

fn check(session: &mut Session, path: &Path, arguments: &Check, outcome: &mut Outcome) -> Result<(), Fault> {
    let input = session.open(path)?;
    let mut add = |session: &Session, answer: &Answer<Vec<Diagnostic>>, root_name: &str, variant: Option<&String>| {
        let reporter = Reporter { sources: &answer.sources, root_name, folder: &session.root };
        for diagnostic in answer.value.iter().filter(|diagnostic| diagnostic.severity != Severity::Hint) {
            let identity =
                (answer.sources.get(diagnostic.at.file).path.clone(), diagnostic.at.range, diagnostic.message.clone());
            let earlier = variant.and_then(|_| outcome.findings.iter().position(|it| it.identity == identity));
            let mut record = reporter.record(diagnostic);
            record.variants = earlier.map(|at| outcome.findings.remove(at).record.variants).unwrap_or_default();
            record.variants.extend(variant.cloned());
            let text = (arguments.format == Format::Human).then(|| reporter.render(diagnostic, &record.variants));
            outcome.findings.insert(earlier.unwrap_or(outcome.findings.len()), Finding { identity, record, text });
        }
    };
    if let Some(problems) = uncancelled(session.host.snapshot().configuration_problems(input.file))? {
        add(session, &problems, &problems.sources.root().name_from(&session.root), None);
    }
    let context = uncancelled(session.host.snapshot().context(input.file))?;
    let mut runs: Vec<_> = context.variants.iter().filter(|_| arguments.all_variants).map(Some).collect();
    runs.extend(runs.is_empty().then_some(None));
    for variant in runs {
        if arguments.all_variants {
            session.host.choose_variant(variant.cloned());
        }
        add(session, &uncancelled(session.host.snapshot().diagnostics(input.file))?, &input.name, variant);
    }
    outcome.has_chosen_variant = context.variant == arguments.source.variant;
    if arguments.source.entry.is_some() && outcome.findings.iter().all(|finding| finding.record.severity != "error") {
        check_entry_point(session, &input)?;
    }
    Ok(())
}

fn check_entry_point(session: &Session, input: &Input) -> Result<(), Fault> {
    let request = session.request(input)?;
    if request.entry_point.is_some()
        && let Some(Ok(program)) = uncancelled(session.host.snapshot().prepare(input.file, &request))?.value.program
    {
        request.select(program.entry_points()).map_err(|failure| Fault::of_failure(&input.name, failure))?;
    }
    Ok(())
}

fn shaders_in(folder: &Path, session: &Session) -> Vec<Result<PathBuf, Fault>> {
    let (found, name) = (folders::shaders_in(folder, &session.host), folder.display());
    if found.is_empty() {
        return vec![Err(Fault::bad_call(format!("there are no shaders in {name}")))];
    }
    // `./a.frag` would not match how the same file is named when it is included.
    let plain = |path: PathBuf| path.strip_prefix(".").map(Path::to_owned).unwrap_or(path);
    found.into_iter().map(|file| file.map(|(path, _)| plain(path))).collect()
}
