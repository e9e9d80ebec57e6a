//! What a document is read with: its language, stage, includer and variant, and its `shaderlens.toml`.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Cancellable, File, Host, Snapshot};
use serde::Deserialize;
use serde_json::{Value, json};

use super::convert::Places;
use super::program::invalid;
use super::question::Question;
use super::rpc::{self, Error, ErrorCode};
use super::state::{Shared, State};
use super::tasks::Attempt;
use super::transport::Client;
use super::{diagnostics, uri};

fn uri_of(state: &State, file: File) -> lsp::Uri {
    let open = state.documents.get(&file).map(|document| document.uri.clone());
    open.unwrap_or_else(|| lsp::Uri(uri::from_path(state.host.path(file))))
}

fn answer<T: 'static>(
    question: Question,
    ask: fn(Snapshot, File) -> Cancellable<T>,
    present: fn(T, &State) -> Value,
) -> Result<Attempt, Error> {
    let Question { shared, file, .. } = question;
    Ok(Box::new(move || {
        let snapshot = shared.state.lock().snapshot(Some(file));
        let found = ask(snapshot, file).ok()?;
        Some(rpc::reply(present(found, &shared.state.lock())))
    }))
}

/// `shaderlens/context`.
pub fn context(question: Question) -> Result<Attempt, Error> {
    let ask = |snapshot: Snapshot, file| Ok((snapshot.reading(file)?, snapshot.context(file)?));
    answer(question, ask, |(reading, context), state| {
        let includer = context.includer.map(|file| uri_of(state, file));
        json!({
            "includer": includer,
            "variant": context.variant,
            "variants": context.variants,
            "language": reading.language.name(),
            "stages": reading.stages,
            "possibleStages": reading.possible_stages,
            "origin": if reading.has_origin_at_bottom { "bottom-left" } else { "top-left" },
        })
    })
}

/// `shaderlens/includers`.
pub fn includers(question: Question) -> Result<Attempt, Error> {
    answer(question, Snapshot::includers, |files, state| {
        json!(files.iter().map(|&it| uri_of(state, it)).collect::<Vec<_>>())
    })
}

/// `shaderlens/setIncluder`.
pub fn set_includer(shared: &Arc<Shared>, params: Value) -> Result<(), Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        text_document: lsp::TextDocumentIdentifier,
        includer: Option<lsp::Uri>,
    }
    let Params { text_document, includer } = rpc::params(params)?;
    shared.change(|state| {
        let header = state.find(&text_document.uri)?;
        let Some(includer) = includer else {
            state.includers.remove(&header);
            state.recheck_all();
            return Ok(());
        };
        let shader = state.host.file(&uri::to_document_path(&includer.0, &state.root));
        if shader != header && !state.host.snapshot().includes(shader, header).unwrap_or(false) {
            return Err(
                ErrorCode::InvalidParams.with(format!("{} does not include {}", includer.0, text_document.uri.0))
            );
        }
        state.includers.insert(header, shader);
        state.recheck_all();
        Ok(())
    })
}

/// `shaderlens/setVariant`.
pub fn set_variant(shared: &Arc<Shared>, params: Value) -> Result<(), Error> {
    let variant: Option<String> = rpc::params(params["variant"].clone())?;
    shared.change(|state| {
        let has = |name: &String, &file: &File| {
            state.snapshot(Some(file)).context(file).is_ok_and(|context| context.variants.contains(name))
        };
        if let Some(name) = variant.as_ref().filter(|name| !state.documents.keys().any(|file| has(name, file))) {
            return Err(ErrorCode::InvalidParams.with(format!("no open shader has a variant `{name}`")));
        }
        state.host.choose_variant(variant);
        state.recheck_all();
        Ok(())
    })
}

/// `shaderlens/setLanguage`.
pub fn set_language(shared: &Shared, params: &Value) -> Result<(), Error> {
    choose(shared, params, "language", Host::choose_language)
}

/// `shaderlens/setStage`.
pub fn set_stage(shared: &Shared, params: &Value) -> Result<(), Error> {
    choose(shared, params, "stage", Host::choose_stage)
}

fn choose(
    shared: &Shared,
    params: &Value,
    key: &str,
    apply: fn(&mut Host, File, Option<&str>) -> Result<(), String>,
) -> Result<(), Error> {
    let document: lsp::TextDocumentIdentifier = rpc::params(params["textDocument"].clone())?;
    let name: Option<String> = rpc::params(params[key].clone())?;
    shared.change(|state| {
        let file = state.find(&document.uri)?;
        state.interrupt();
        apply(&mut state.host, file, name.as_deref()).map_err(invalid)?;
        state.recheck_all();
        Ok(())
    })
}

/// Few editors send us a `shaderlens.toml`, so its mistakes are pushed while a shader that it governs is open.
pub fn publish_configuration_problems(client: &Client, state: &mut State) {
    let mut current = Vec::<(File, Vec<lsp::Diagnostic>)>::new();
    for (&shader, _) in state.documents.iter().filter(|(_, document)| !document.is_listing()) {
        let is_due = |it: &File| !state.documents.contains_key(it) && current.iter().all(|(done, _)| done != it);
        if let Some(configuration) = state.host.configuration_of(shader).filter(is_due)
            && let Ok(Some(answer)) = state.host.snapshot().configuration_problems(shader)
        {
            let places = Places::new(state, &answer.sources);
            current.push((
                configuration,
                answer.value.iter().filter_map(|it| diagnostics::convert(it, &places)).collect(),
            ));
        }
    }
    current.retain(|(_, problems)| !problems.is_empty());
    let is_gone = |file: &File| !state.documents.contains_key(file) && current.iter().all(|(other, _)| other != file);
    let gone =
        state.configuration_problems.iter().filter(|(file, _)| is_gone(file)).map(|(file, _)| (*file, Vec::new()));
    for (file, problems) in gone.chain(current.iter().filter(|it| !state.configuration_problems.contains(it)).cloned())
    {
        diagnostics::publish(client, &uri_of(state, file), None, problems);
    }
    state.configuration_problems = current;
}
