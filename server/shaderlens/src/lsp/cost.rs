//! `textDocument/codeLens`: what each function costs, and how that has changed since the last save.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use gen_lsp_types as lsp;
use ide::{Costs, Definition, Failure, File, FileId, Optimisation, Project, Request};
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
    let (root, job) = (subject.root, subject.into_job());
    let state = shared.state.lock();
    let (snapshot, own) = (state.snapshot(Some(moment.file)), state.host.id(moment.file));
    let history = state.documents.get(&moment.file).map(|document| document.costs.clone()).unwrap_or_default();
    drop(state);
    let found = snapshot.definitions(moment.file).map_err(|_| Failure::Cancelled)?;
    let functions = &found.value;
    let (costs, is_stale) = match job.and_then(|job| measure(job, own, functions, &moment.overtaken)) {
        Ok(costs) => (Some(Arc::new(costs)), false),
        Err(Failure::Uncompilable(_) | Failure::BadRequest(_)) => (history.last_good, true),
        Err(failure) => return Err(failure),
    };
    let mut state = shared.state.lock();
    if moment.is_overtaken() {
        return Err(Failure::Cancelled);
    }
    let is_unsaved =
        state.documents.iter().any(|(&file, it)| it.is_unsaved && found.sources.contains(state.host.id(file)));
    let places = Places::new(&state, &found.sources);
    let saved = match history.saved {
        _ if !is_unsaved && !is_stale => costs.clone(),
        None if costs.is_some() => {
            let (mut host, saves) = (state.host.as_saved(root), state.saves);
            host.set_index(state.index.clone());
            let [root, file] = [root, moment.file].map(|file| state.host.path(file).to_owned());
            let saved = parking_lot::MutexGuard::unlocked(&mut state, || {
                measure_saved(&host, host.file(&root), host.file(&file))
            });
            (saves == state.saves).then(|| Arc::new(saved.unwrap_or_default()))
        }
        known => known,
    };
    let lens = |function: &Definition| {
        let title = costs.as_ref()?.describe(function, saved.as_deref()) + if is_stale { " (stale)" } else { "" };
        let command = json!({ "title": title, "tooltip": EXPLANATION, "command": "shaderlens.showSpirv" });
        Some(json!({ "range": places.range(function.name), "command": command }))
    };
    let reply = functions.iter().filter_map(lens).collect::<Vec<_>>();
    if let Ok(document) = state.document(moment.file) {
        document.costs = CostHistory { last_good: costs, saved };
    }
    Ok(rpc::reply(reply))
}

fn measure(job: ide::Job, own: FileId, functions: &[Definition], cancelled: &AtomicBool) -> Result<Costs, Failure> {
    if functions.is_empty() {
        return Ok(Costs::default());
    }
    Ok(Costs::new(functions, &job.costs(own, cancelled)?))
}

/// `host` is nobody else's, so no edit interrupts this: while the user types, it would never end.
fn measure_saved(host: &ide::Host, root: File, file: File) -> Option<Costs> {
    let functions =
        host.snapshot().within(Project { open: Vec::new(), includer: Some(root) }).definitions(file).ok()?;
    let job = Subject::new([host.snapshot(), host.snapshot()], root, &request()).ok()?.into_job().ok()?;
    measure(job, host.id(file), &functions.value, &AtomicBool::new(false)).ok()
}
