//! Definitions, references, highlights and links.

use gen_lsp_types as lsp;
use ide::{BuiltinPage, Destination, Goal, Occurrence, Snapshot, Source};
use serde_json::json;

use super::convert;
use super::question::Question;
use super::rpc::{self, Error, ErrorCode};
use super::state::Shared;
use super::tasks::Attempt;
use super::uri;

/// `textDocument/definition`, `declaration` and `typeDefinition`.
pub fn go_to(question: Question, goal: Goal) -> Result<Attempt, Error> {
    let shared = question.shared.clone();
    let ask = move |snapshot: Snapshot, file, offset| snapshot.go_to(file, offset, goal);
    question.ask_at_position(ask, move |destinations, places| {
        let locate = |destination| match destination {
            Destination::Source(at) => Ok(places.location(at)),
            Destination::Builtin(page) => write_page(&shared, &page)
                .map_err(|error| ErrorCode::RequestFailed.with(format!("cannot write the built-in's page: {error}"))),
        };
        rpc::reply(destinations.into_iter().map(locate).collect::<Result<Vec<_>, _>>()?)
    })
}

/// A real file is the one thing that every editor can open.
fn write_page(shared: &Shared, page: &BuiltinPage) -> std::io::Result<lsp::Location> {
    let mut state = shared.state.lock();
    let encoding = state.encoding;
    let folder = match &mut state.builtin_pages {
        Some(folder) => folder,
        none => none.insert(tempfile::Builder::new().prefix(uri::PAGES_PREFIX).tempdir()?),
    };
    let path = folder.path().join(&page.file_name);
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&page.text) {
        std::fs::write(&path, &page.text)?;
    }
    let range = convert::range(&Source::new(&page.text), page.range, encoding);
    Ok(lsp::Location { uri: lsp::Uri(uri::from_path(&path)), range })
}

/// `textDocument/references`.
pub fn references(question: Question) -> Result<Attempt, Error> {
    let (with_definition, offset) = (question.params["context"]["includeDeclaration"] == true, question.offset()?);
    question.ask_across(
        move |snapshot, file| snapshot.references(file, offset),
        move |occurrences, places| {
            let wanted = occurrences.into_iter().filter(|occurrence| with_definition || !occurrence.is_definition);
            rpc::reply(wanted.map(|occurrence| places.location(occurrence.at)).collect::<Vec<_>>())
        },
    )
}

/// `textDocument/documentHighlight`.
pub fn highlights(question: Question) -> Result<Attempt, Error> {
    question.ask_at_position(Snapshot::occurrences, |occurrences, places| {
        let highlight = |Occurrence { at, is_write, .. }| lsp::DocumentHighlight {
            range: places.range(at),
            kind: Some(if is_write { lsp::DocumentHighlightKind::Write } else { lsp::DocumentHighlightKind::Read }),
        };
        rpc::reply(occurrences.into_iter().map(highlight).collect::<Vec<_>>())
    })
}

/// `textDocument/documentLink`.
pub fn links(question: Question) -> Result<Attempt, Error> {
    question.ask(Snapshot::links, |includes, places| {
        let link = |it: ide::Include| json!({ "range": places.own_range(it.range), "target": places.uri(it.target) });
        rpc::reply(includes.into_iter().map(link).collect::<Vec<_>>())
    })
}
