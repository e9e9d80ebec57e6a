//! `shaderlens/compile`.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use gen_lsp_types as lsp;
use ide::{Artifact, Emit, Failure, File, FileId, Optimisation, Request, SourceRun};
use parking_lot::MutexGuard;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::convert::Places;
use super::program::{self, Subject, invalid};
use super::rpc::{self, Error, Reply};
use super::state::{Moment, Shared, State};
use super::tasks::{Attempt, LONGEST_GIVING_WAY, TIME_TO_DELIVER};

/// How many sets of options a document keeps its last good output for.
const OUTPUTS_KEPT: usize = 4;

/// Those that only this request has.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    emit: Option<String>,
    source_map: Option<bool>,
    diff: Option<bool>,
    changes: Option<bool>,
    single: Option<bool>,
}

#[derive(Clone, PartialEq, Eq)]
struct Wanted {
    request: Request,
    is_diff: bool,
    has_changes: bool,
    /// Of several entry points, the first is taken.
    is_single: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    version: i32,
    text: String,
    entry_points: Vec<EntryPoint>,
    /// The one that `single` came to.
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_point: Option<EntryPoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_map: Option<SourceMap>,
    /// The first line and the number of lines of each change.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<usize>>,
}

#[derive(Serialize)]
struct EntryPoint {
    name: String,
    stage: &'static str,
}

impl From<ide::EntryPoint> for EntryPoint {
    fn from(entry: ide::EntryPoint) -> EntryPoint {
        EntryPoint { name: entry.name, stage: entry.stage.name() }
    }
}

#[derive(Default, Serialize)]
struct SourceMap {
    uris: Vec<lsp::Uri>,
    runs: Vec<u32>,
}

#[derive(Serialize)]
struct Response<'a> {
    #[serde(flatten)]
    output: &'a Output,
    stale: bool,
    /// What keeps the newest text from compiling.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

/// A good output, kept for when the source has errors.
pub struct Compiled {
    wanted: Wanted,
    output: Arc<Output>,
    overtaken: Arc<AtomicBool>,
}

pub fn compile(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let (file, request) = program::read_options(shared, &params)?;
    let Params { emit, source_map, diff, changes, single } = rpc::params(params)?;
    let emit: Emit = emit.map(|name| name.parse()).transpose().map_err(invalid)?.unwrap_or_default();
    if emit == Emit::Binary {
        return Err(invalid("`spv` is not text; ask for `c` to get the words"));
    }
    let is_diff = diff.unwrap_or(false);
    if is_diff && (emit != Emit::Assembly || !matches!(request.optimisation, Optimisation::Until(_))) {
        return Err(invalid("`diff` needs `after`, and is only of `spvasm`"));
    }
    let request = Request { emit, source_map: source_map.unwrap_or(false), ..request };
    let wanted = Wanted { request, is_diff, has_changes: changes.unwrap_or(false), is_single: single.unwrap_or(false) };
    let shared = shared.clone();
    Ok(Box::new(move || attempt(&shared, file, &wanted)))
}

/// The check is the first half of this work, and what is asked straight after an edit is more urgent than the rest.
fn give_way(shared: &Shared, state: &mut MutexGuard<'_, State>, file: File) {
    let (deadline, is_due) =
        (Instant::now() + LONGEST_GIVING_WAY, |state: &State| state.unchecked.front() == Some(&file));
    loop {
        let was_due = is_due(state);
        if was_due {
            shared.diagnostics_done.wait_until(state, deadline);
        }
        MutexGuard::unlocked(state, || {
            std::thread::sleep(if was_due { TIME_TO_DELIVER } else { Duration::ZERO });
            shared.quick_requests.give_way();
        });
        if !is_due(state) || Instant::now() >= deadline {
            return;
        }
    }
}

fn attempt(shared: &Shared, file: File, wanted: &Wanted) -> Option<Reply> {
    let mut state = shared.state.lock();
    give_way(shared, &mut state, file);
    let kept = state.documents.get(&file).and_then(|it| it.compiled.iter().find(|kept| kept.wanted == *wanted));
    let is_current = kept.is_some_and(|kept| !kept.overtaken.load(Ordering::Relaxed));
    let (last_good, own) = (kept.map(|kept| kept.output.clone()), state.host.id(file));
    drop(state);
    if let Some(output) = last_good.as_deref().filter(|_| is_current) {
        return Some(rpc::reply(Response { output, stale: false, reason: None }));
    }
    // They are known even if a later step fails, and choosing one may be the way out.
    let entry_points = Cell::new(Vec::new());
    let work = |moment: &Moment, subject: Subject| {
        let mut output = match wanted.request.emit {
            Emit::Preprocessed => expanded(subject)?,
            _ => run(shared, moment, subject, wanted, own, &entry_points)?,
        };
        output.version = moment.version;
        output.changes = wanted.has_changes.then(|| changes(last_good.as_deref(), &output));
        let reply = rpc::reply(Response { output: &output, stale: false, reason: None });
        keep(shared, moment, wanted, output);
        Ok(reply)
    };
    program::attempt(shared, (file, &wanted.request), work, |moment, reason| {
        let source_map = wanted.request.source_map.then(SourceMap::default);
        let nothing =
            Output { version: moment.version, source_map, entry_points: entry_points.take(), ..Output::default() };
        rpc::reply(Response { output: last_good.as_deref().unwrap_or(&nothing), stale: true, reason: Some(&reason) })
    })
}

fn expanded(subject: Subject) -> Result<Output, Failure> {
    let ide::Expansion { diagnostics, text } =
        subject.snapshot.expand(subject.root).map_err(|_| Failure::Cancelled)?.value;
    Ok(Output { text: text.unwrap_or_else(|| Err(program::obstacle(diagnostics)))?, ..Output::default() })
}

fn run(
    shared: &Shared,
    moment: &Moment,
    subject: Subject,
    wanted: &Wanted,
    own: FileId,
    entry_points: &Cell<Vec<EntryPoint>>,
) -> Result<Output, Failure> {
    let mut job = subject.into_job(shared)?;
    let all = job.program.entry_points();
    entry_points.set(all.iter().cloned().map(EntryPoint::from).collect());
    let first = if wanted.is_single { job.request.select(all)?.into_iter().next() } else { None };
    if let Some(first) = &first {
        (job.request.entry_point, job.request.stage) = (Some(first.name.clone()), Some(first.stage));
    }
    let sources = job.request.source_map.then(|| job.sources.clone());
    let artifact = if wanted.is_diff { job.diff(&moment.overtaken) } else { job.run(&moment.overtaken) };
    let Artifact::Text(text, runs) = artifact? else {
        return Err(Failure::Internal("the output is not text".into()));
    };
    let places = sources.as_ref().map(|sources| Places::new(&shared.state.lock(), sources));
    let source_map = places.map(|places| source_map(&runs, own, &places));
    Ok(Output {
        text,
        entry_points: entry_points.take(),
        entry_point: first.map(EntryPoint::from),
        source_map,
        ..Output::default()
    })
}

fn changes(earlier: Option<&Output>, output: &Output) -> Vec<usize> {
    match earlier {
        None => Vec::new(),
        // It was compiled again for something that made no difference to it, such as an edit of another shader.
        Some(earlier) if (earlier.version, &earlier.text) == (output.version, &output.text) => {
            earlier.changes.clone().unwrap_or_default()
        }
        Some(earlier) => {
            ide::changed_lines(&earlier.text, &output.text).iter().flat_map(|run| [run.start, run.len()]).collect()
        }
    }
}

fn keep(shared: &Shared, moment: &Moment, wanted: &Wanted, output: Output) {
    let mut state = shared.state.lock();
    let Ok(document) = state.document(moment.file) else { return };
    document.compiled.retain(|kept| kept.wanted != *wanted);
    if document.compiled.len() == OUTPUTS_KEPT {
        document.compiled.remove(0);
    }
    let overtaken = moment.overtaken.clone();
    document.compiled.push(Compiled { wanted: wanted.clone(), output: Arc::new(output), overtaken });
}

fn source_map(runs: &[SourceRun], own: FileId, places: &Places) -> SourceMap {
    let (mut files, mut numbers) = (vec![own], Vec::with_capacity(7 * runs.len()));
    for run in runs.iter().filter(|run| !places.sources.get(run.from.file).is_built_in) {
        let file = files.iter().position(|&file| file == run.from.file).unwrap_or_else(|| {
            files.push(run.from.file);
            files.len() - 1
        });
        let lsp::Range { start, end } = places.range(run.from);
        numbers.extend([
            run.first_line,
            run.line_count,
            file as u32,
            start.line,
            start.character,
            end.line,
            end.character,
        ]);
    }
    SourceMap { uris: files.into_iter().map(|file| places.uri(file)).collect(), runs: numbers }
}
