//! Rename and quick fixes.

use ide::{Fix, Refusal, Snapshot, TextEdit};
use serde_json::{Map, Value, json};

use super::convert::Places;
use super::question::Question;
use super::rpc::{self, Error, ErrorCode};
use super::tasks::Attempt;
use super::uri;

/// `textDocument/prepareRename`.
pub fn prepare_rename(question: Question) -> Result<Attempt, Error> {
    refuse_in_listing(&question)?;
    question.ask_at_position(Snapshot::prepare_rename, |range, places| {
        rpc::reply(range.transpose().map_err(refused)?.map(|range| places.own_range(range)))
    })
}

/// `textDocument/rename`.
pub fn rename(question: Question) -> Result<Attempt, Error> {
    refuse_in_listing(&question)?;
    let (name, offset): (String, u32) = (question.param("/newName")?, question.offset()?);
    question.ask_across(
        move |snapshot, file| snapshot.rename(file, offset, &name),
        |edits, places| rpc::reply(edits.transpose().map_err(refused)?.map(|edits| workspace_edit(&edits, places))),
    )
}

fn workspace_edit(edits: &[TextEdit], places: &Places) -> Value {
    let convert = |edit: &TextEdit| json!({ "range": places.range(edit.at), "newText": edit.new_text });
    let of_file = |edits: &[TextEdit]| (places.uri(edits[0].at.file).0, edits.iter().map(convert).collect());
    json!({ "changes": edits.chunk_by(|a, b| a.at.file == b.at.file).map(of_file).collect::<Map<_, _>>() })
}

fn is_in_listing(question: &Question) -> bool {
    question.params["textDocument"]["uri"].as_str().is_some_and(uri::is_listing)
}

fn refuse_in_listing(question: &Question) -> Result<(), Error> {
    if is_in_listing(question) {
        return Err(refused(Refusal("a listing is made from its shader; rename there, or save it as a file".into())));
    }
    Ok(())
}

fn refused(Refusal(reason): Refusal) -> Error {
    ErrorCode::RequestFailed.with(reason)
}

/// `textDocument/codeAction`.
pub fn code_actions(question: Question) -> Result<Attempt, Error> {
    let only: Option<Vec<String>> = question.param("/context/only")?;
    if is_in_listing(&question)
        || only.is_some_and(|kinds| !kinds.iter().any(|kind| kind.is_empty() || kind == "quickfix"))
    {
        return Ok(Box::new(|| Some(rpc::reply(json!([])))));
    }
    let shown: Option<Vec<Value>> = question.param("/context/diagnostics")?;
    let range = question.range()?;
    question.ask(
        move |snapshot, file| snapshot.fixes(file, range),
        move |fixes, places| {
            let action = |Fix { title, edit, diagnostic, is_preferred }| {
                let range = json!(places.range(diagnostic.at));
                let is_mended = |shown: &&Value| shown["code"] == diagnostic.code.name && shown["range"] == range;
                json!({
                    "title": title,
                    "kind": "quickfix",
                    "isPreferred": is_preferred,
                    "diagnostics": shown.iter().flatten().filter(is_mended).collect::<Vec<_>>(),
                    "edit": workspace_edit(&[edit], places),
                })
            };
            rpc::reply(fixes.into_iter().map(action).collect::<Vec<_>>())
        },
    )
}
