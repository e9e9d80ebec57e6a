//! `shaderlens/compile`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gen_lsp_types as lsp;
use ide::{Answer, Artifact, Emit, Failure, File, Job, Optimisation, Preparation, Request, SourceRun};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::convert::Places;
use super::rpc::{self, Error, ErrorCode, Reply};
use super::state::{Moment, Shared};
use super::tasks::Attempt;

/// How many sets of options a document keeps its last good output for.
const OUTPUTS_KEPT: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    text_document: lsp::TextDocumentIdentifier,
    optimize: Option<bool>,
    entry_point: Option<String>,
    emit: Option<String>,
    passes: Option<Vec<String>>,
    source_map: Option<bool>,
    preserve_bindings: Option<bool>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    version: i32,
    text: String,
    entry_points: Vec<EntryPoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_map: Option<SourceMap>,
}

#[derive(Serialize)]
struct EntryPoint {
    name: String,
    stage: &'static str,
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
    request: Request,
    output: Arc<Output>,
    overtaken: Arc<AtomicBool>,
}

pub fn compile(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let params: Params = rpc::params(params)?;
    let file = shared.state.lock().find(&params.text_document.uri)?;
    let emit =
        params.emit.map(|name| name.parse()).transpose().map_err(|error| ErrorCode::InvalidParams.with(error))?;
    if emit == Some(Emit::Binary) {
        return Err(ErrorCode::InvalidParams.with("`spv` is not text; ask for `c` to get the words"));
    }
    let optimisation = match (params.passes, params.optimize) {
        (Some(passes), _) => Optimisation::of_passes(&passes).map_err(|error| ErrorCode::InvalidParams.with(error))?,
        (None, Some(false)) => Optimisation::None,
        (None, _) => Optimisation::Speed,
    };
    let request = Request {
        optimisation,
        preserve_bindings: params.preserve_bindings.unwrap_or(false),
        emit: emit.unwrap_or_default(),
        entry_point: params.entry_point,
        source_map: params.source_map.unwrap_or(false),
        ..Request::default()
    };
    let shared = shared.clone();
    Ok(Box::new(move || attempt(&shared, file, &request)))
}

fn attempt(shared: &Shared, file: File, asked: &Request) -> Option<Reply> {
    let mut state = shared.state.lock();
    let Request { entry_point, stage, .. } = state.host.snapshot().selection(file).ok()?;
    let request = &Request { entry_point: asked.entry_point.clone().or(entry_point), stage, ..asked.clone() };
    let kept =
        state.documents.get(&file).and_then(|document| document.compiled.iter().find(|kept| kept.request == *request));
    let is_current = kept.is_some_and(|kept| !kept.overtaken.load(Ordering::Relaxed));
    let last_good = kept.map(|kept| kept.output.clone());
    let begun = state.begin(file);
    drop(state);
    let (snapshot, moment) = match begun {
        Ok(begun) => begun,
        Err(closed) => return Some(Err(closed)),
    };
    if let Some(output) = last_good.as_deref().filter(|_| is_current) {
        drop(snapshot);
        return Some(rpc::reply(Response { output, stale: false, reason: None }));
    }
    let outcome = match request.emit {
        Emit::Preprocessed => expanded(&moment, snapshot.expand(file).ok()?.value),
        _ => run(shared, &moment, snapshot.prepare(file, request).ok()?, request),
    };
    Some(match outcome {
        Ok(output) => {
            let reply = rpc::reply(Response { output: &output, stale: false, reason: None });
            keep(shared, moment, request, output);
            reply
        }
        Err(Failure::Uncompilable(reason)) => {
            let source_map = request.source_map.then(SourceMap::default);
            let nothing = Output { version: moment.version, source_map, ..Output::default() };
            let output = last_good.as_deref().unwrap_or(&nothing);
            rpc::reply(Response { output, stale: true, reason: Some(&reason) })
        }
        Err(Failure::BadRequest(reason)) => Err(ErrorCode::InvalidParams.with(reason)),
        Err(Failure::Internal(reason)) => Err(ErrorCode::Internal.with(reason)),
        Err(Failure::Cancelled) => return None,
    })
}

fn obstacle(diagnostics: Vec<ide::Diagnostic>) -> Failure {
    Failure::Uncompilable(
        diagnostics.into_iter().find(ide::blocks_compilation).map(|it| it.message).unwrap_or_default(),
    )
}

fn expanded(moment: &Moment, ide::Expansion { diagnostics, text }: ide::Expansion) -> Result<Output, Failure> {
    Ok(Output {
        version: moment.version,
        text: text.unwrap_or_else(|| Err(obstacle(diagnostics)))?,
        ..Output::default()
    })
}

fn run(shared: &Shared, moment: &Moment, answer: Answer<Preparation>, request: &Request) -> Result<Output, Failure> {
    let Answer { value: Preparation { diagnostics, program }, sources } = answer;
    let program = program.unwrap_or_else(|| Err(obstacle(diagnostics)))?;
    let entry_points = program.entry_points().into_iter();
    let entry_points = entry_points.map(|entry| EntryPoint { name: entry.name, stage: entry.stage.name() }).collect();
    let job = Job { program, sources: sources.clone(), request: request.clone(), builtins: Vec::new() };
    let Artifact::Text(text, runs) = job.run(&moment.overtaken)? else {
        return Err(Failure::Internal("the output is not text".into()));
    };
    let places = request.source_map.then(|| Places::new(&shared.state.lock(), &sources));
    Ok(Output {
        version: moment.version,
        text,
        entry_points,
        source_map: places.map(|places| source_map(&runs, &places)),
    })
}

fn keep(shared: &Shared, moment: Moment, request: &Request, output: Output) {
    let mut state = shared.state.lock();
    let Ok(document) = state.document(moment.file) else { return };
    document.compiled.retain(|kept| kept.request != *request);
    if document.compiled.len() == OUTPUTS_KEPT {
        document.compiled.remove(0);
    }
    document.compiled.push(Compiled {
        request: request.clone(),
        output: Arc::new(output),
        overtaken: moment.overtaken,
    });
}

fn source_map(runs: &[SourceRun], places: &Places) -> SourceMap {
    let (mut files, mut numbers) = (vec![places.sources.root_id()], Vec::with_capacity(7 * runs.len()));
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
