//! `textDocument/codeLens`: what each function costs, and how that has changed since the last save.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use gen_lsp_types as lsp;
use ide::{Answer, Costs, Definition, Failure, File, FileId, Optimisation, Project, Request};
use serde_json::{Value, json};

use super::convert::Places;
use super::program::{self, Subject};
use super::rpc::{self, Error, Reply};
use super::state::{Moment, Shared};
use super::tasks::Attempt;

/// How soon to look again whether the diagnostics that are due have been sent.
const GIVE_WAY: Duration = Duration::from_millis(5);
const EXPLANATION: &str = "Instructions in the optimised SPIR-V, not in any GPU's code. One in a loop counts once. \
    Live values are counted in scalars, as an estimate of register pressure. In brackets: the change since the last save.";

/// What a document remembers of its costs.
#[derive(Clone, Default)]
pub struct CostHistory {
    last_good: Option<Arc<Costs>>,
    /// Set once `last_good` is out of date.
    overtaken: Option<Arc<AtomicBool>>,
    /// Of the files on the disk. They are measured when they are first needed.
    pub saved: Option<Arc<Costs>>,
}

fn request() -> Request {
    Request { optimisation: Optimisation::None, source_map: true, ..Request::default() }
}

pub fn lenses(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let document: lsp::TextDocumentIdentifier = rpc::params(params["textDocument"].clone())?;
    let (shared, file) = (shared.clone(), shared.state.lock().find(&document.uri)?);
    Ok(Box::new(move || {
        let state = shared.state.lock();
        let (is_wanted, are_diagnostics_due) = (state.shows_costs, !state.unchecked.is_empty());
        drop(state);
        if !is_wanted {
            return Some(rpc::reply([(); 0]));
        }
        if are_diagnostics_due {
            std::thread::sleep(GIVE_WAY);
            return None;
        }
        let work = |moment: &Moment, subject: Subject| answer(&shared, moment, subject);
        program::attempt(&shared, (file, &request()), work, |_, _| rpc::reply([(); 0]))
    }))
}

fn answer(shared: &Shared, moment: &Moment, subject: Subject) -> Result<Reply, Failure> {
    let (root, job) = (subject.root, subject.into_job(shared));
    let state = shared.state.lock();
    let (snapshot, own) = (state.snapshot(Some(moment.file)), state.host.id(moment.file));
    let history = state.documents.get(&moment.file).map(|document| document.costs.clone()).unwrap_or_default();
    drop(state);
    let Answer { value: functions, sources } = snapshot.definitions(moment.file).map_err(|_| Failure::Cancelled)?;
    // Requests pile up while the user types, and all of them are about the newest text.
    let is_current = history.overtaken.is_some_and(|it| Arc::ptr_eq(&it, &moment.overtaken));
    let measured = match history.last_good.clone().filter(|_| is_current) {
        Some(costs) => Ok(costs),
        None => job.and_then(|job| measure(job, own, &functions, &moment.overtaken)).map(Arc::new),
    };
    let (costs, is_stale) = match (measured, history.last_good) {
        (Ok(costs), _) => (costs, false),
        (Err(Failure::Uncompilable(_) | Failure::BadRequest(_)), Some(costs)) => (costs, true),
        (Err(Failure::Uncompilable(_) | Failure::BadRequest(_)), None) => return Ok(rpc::reply([(); 0])),
        (Err(failure), _) => return Err(failure),
    };

    let mut state = shared.state.lock();
    let is_unsaved = state.documents.iter().any(|(&file, it)| it.is_unsaved && sources.contains(state.host.id(file)));
    let places = Places::new(&state, &sources);
    let Some(document) = state.documents.get_mut(&moment.file).filter(|_| !moment.is_overtaken()) else {
        return Err(Failure::Cancelled);
    };
    let saved = if is_unsaved || is_stale { document.costs.saved.clone() } else { Some(costs.clone()) };
    let overtaken = (!is_stale).then(|| moment.overtaken.clone());
    document.costs = CostHistory { last_good: Some(costs.clone()), overtaken, saved: saved.clone() };
    drop(state);

    let saved = saved.unwrap_or_else(|| saved_costs(shared, root, moment.file));
    let lens = |function: &Definition| {
        let title = costs.describe(function, &saved) + if is_stale { " (stale)" } else { "" };
        let command = json!({ "title": title, "tooltip": EXPLANATION, "command": "shaderlens.showSpirv" });
        json!({ "range": places.range(function.name), "command": command })
    };
    Ok(rpc::reply(functions.iter().map(lens).collect::<Vec<_>>()))
}

/// Measures the files on the disk. They get a database of their own, so that typing cannot put this off for ever.
fn saved_costs(shared: &Shared, root: File, file: File) -> Arc<Costs> {
    let state = shared.state.lock();
    let (mut host, saves) = (state.host.as_saved(root), state.saves);
    host.set_index(state.index.clone());
    let paths = [root, file].map(|file| state.host.path(file).to_owned());
    drop(state);
    let costs = Arc::new(measure_alone(&host, paths.map(|path| host.file(&path))).unwrap_or_default());
    drop(host);
    let mut state = shared.state.lock();
    if saves == state.saves
        && let Ok(document) = state.document(file)
    {
        document.costs.saved = Some(costs.clone());
    }
    costs
}

fn measure(job: ide::Job, own: FileId, functions: &[Definition], cancelled: &AtomicBool) -> Result<Costs, Failure> {
    if functions.is_empty() {
        return Ok(Costs::default());
    }
    Ok(Costs::new(functions, &job.costs(own, cancelled)?))
}

fn measure_alone(host: &ide::Host, [root, file]: [File; 2]) -> Option<Costs> {
    let functions =
        host.snapshot().within(Project { open: Vec::new(), includer: Some(root) }).definitions(file).ok()?;
    let job = Subject::new([host.snapshot(), host.snapshot()], root, &request()).ok()?.into_job_alone().ok()?;
    measure(job, host.id(file), &functions.value, &AtomicBool::new(false)).ok()
}
