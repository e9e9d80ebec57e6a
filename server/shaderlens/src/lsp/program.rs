//! What the requests that compile have in common: their options, and getting from a document to a job.

use gen_lsp_types as lsp;
use ide::{Answer, Cancellable, Checkpoint, Failure, File, Job, Optimisation, Preparation, Request, Snapshot};
use serde::Deserialize;
use serde_json::Value;

use super::rpc::{self, Error, ErrorCode, Reply};
use super::state::{Moment, Shared};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    text_document: lsp::TextDocumentIdentifier,
    optimize: Option<bool>,
    entry_point: Option<String>,
    stage: Option<String>,
    passes: Option<Vec<String>>,
    after: Option<After>,
    preserve_bindings: Option<bool>,
}

#[derive(Deserialize)]
struct After {
    pass: String,
    run: Option<u32>,
}

pub fn invalid(reason: impl ToString) -> Error {
    ErrorCode::InvalidParams.with(reason)
}

/// The document, and what is to be made of it.
pub fn read_options(shared: &Shared, params: &Value) -> Result<(File, Request), Error> {
    let params: Params = rpc::params(params.clone())?;
    let file = shared.state.lock().find(&params.text_document.uri)?;
    let optimisation = match (params.after, params.passes, params.optimize) {
        (Some(_), Some(_), _) => Err("give either `after` or `passes`".to_owned()),
        (Some(After { pass, run }), ..) => Checkpoint::new(&pass, run.unwrap_or(1)).map(Optimisation::Until),
        (_, Some(passes), _) => Optimisation::of_passes(&passes),
        (.., Some(false)) => Ok(Optimisation::None),
        _ => Ok(Optimisation::Speed),
    };
    let request = Request {
        optimisation: optimisation.map_err(invalid)?,
        preserve_bindings: params.preserve_bindings.unwrap_or(false),
        entry_point: params.entry_point,
        stage: params.stage.map(|name| name.parse()).transpose().map_err(invalid)?,
        ..Request::default()
    };
    Ok((file, request))
}

/// The shader that a document stands for, as it is now.
pub struct Subject {
    pub snapshot: Snapshot,
    /// The document, or its includer.
    pub root: File,
    /// What was asked for, completed from the configuration.
    pub request: Request,
}

impl Subject {
    /// The subject is an `Err` if a change got in the way.
    pub fn find(shared: &Shared, file: File, asked: &Request) -> Result<(Moment, Cancellable<Subject>), Error> {
        let mut state = shared.state.lock();
        let ((snapshot, moment), second) = (state.begin(file)?, state.host.snapshot());
        drop(state);
        Ok((moment, snapshot.shader_of(file).and_then(|root| Subject::new([snapshot, second], root, asked))))
    }

    pub fn new([snapshot, second]: [Snapshot; 2], root: File, asked: &Request) -> Cancellable<Subject> {
        let Request { entry_point, stage, .. } = second.selection(root)?;
        let (entry_point, stage) = (asked.entry_point.clone().or(entry_point), asked.stage.or(stage));
        Ok(Subject { snapshot, root, request: Request { entry_point, stage, ..asked.clone() } })
    }

    /// Lets go of the database.
    pub fn into_job(self, shared: &Shared) -> Result<Job, Failure> {
        let job = self.into_job_alone();
        shared.tidy_soon();
        job
    }

    /// The same, for a database other than the server's.
    pub fn into_job_alone(self) -> Result<Job, Failure> {
        let Answer { value: Preparation { diagnostics, program }, sources } =
            self.snapshot.prepare(self.root, &self.request).map_err(|_| Failure::Cancelled)?;
        let program = program.unwrap_or_else(|| Err(obstacle(diagnostics)))?;
        Ok(Job { program, sources, request: self.request, builtins: Vec::new() })
    }
}

pub fn obstacle(diagnostics: Vec<ide::Diagnostic>) -> Failure {
    Failure::Uncompilable(
        diagnostics.into_iter().find(ide::blocks_compilation).map(|it| it.message).unwrap_or_default(),
    )
}

/// One try at a request. `stale` answers for a source that does not compile, given what is in the way.
pub fn attempt(
    shared: &Shared,
    (file, asked): (File, &Request),
    work: impl FnOnce(&Moment, Subject) -> Result<Reply, Failure>,
    stale: impl FnOnce(&Moment, String) -> Reply,
) -> Option<Reply> {
    let (moment, subject) = match Subject::find(shared, file, asked) {
        Ok(found) => found,
        Err(closed) => return Some(Err(closed)),
    };
    Some(match work(&moment, subject.ok()?) {
        Ok(reply) => reply,
        Err(Failure::Uncompilable(reason)) => stale(&moment, reason),
        Err(Failure::BadRequest(reason)) => Err(invalid(reason)),
        Err(Failure::Internal(reason)) => Err(ErrorCode::Internal.with(reason)),
        Err(Failure::Cancelled) => return None,
    })
}
