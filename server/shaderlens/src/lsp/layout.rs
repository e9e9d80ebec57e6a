//! Formatting, folding and selection ranges. They need the document's text and nothing else.

use gen_lsp_types as lsp;
use ide::folding::{FoldKind, folds};
use ide::format::{Indent, format_document, format_range};
use ide::selection::selection_ranges;
use ide::{Language, TextRange};
use serde_json::{Value, json};

use super::convert;
use super::question::Question;
use super::rpc::{self, Error};
use super::tasks::Attempt;

/// `answer` gets the text, its language, and a way to put its ranges in the client's terms.
fn from_text(
    question: Question,
    answer: impl Fn(&str, Language, &dyn Fn(TextRange) -> lsp::Range) -> Vec<Value> + Send + 'static,
) -> Result<Attempt, Error> {
    let state = question.shared.state.lock();
    if ide::is_configuration(state.host.path(question.file)) {
        return Ok(Box::new(|| Some(rpc::reply(()))));
    }
    let language = state.host.language(question.file);
    drop(state);
    let Question { source, encoding, .. } = question;
    Ok(Box::new(move || {
        Some(rpc::reply(answer(&source.text(), language, &|range| convert::range(&source, range, encoding))))
    }))
}

/// `textDocument/formatting` and `rangeFormatting`.
pub fn format(question: Question) -> Result<Attempt, Error> {
    let indent = Indent::new(question.param("/options/tabSize")?, !question.param::<bool>("/options/insertSpaces")?);
    let range = question.params.get("range").is_some().then_some(question.range()?);
    from_text(question, move |text, language, place| {
        let edits = match range {
            Some(range) => format_range(text, language, indent, range),
            None => format_document(text, language, indent),
        };
        edits.into_iter().map(|edit| json!({ "range": place(edit.range), "newText": edit.new_text })).collect()
    })
}

/// `textDocument/foldingRange`.
pub fn folding(question: Question) -> Result<Attempt, Error> {
    from_text(question, |text, language, place| {
        let convert = |fold: ide::folding::Fold| {
            let lsp::Range { start, end } = place(fold.range);
            let mut lines = json!({ "startLine": start.line, "endLine": end.line });
            match fold.kind {
                FoldKind::Block => {}
                FoldKind::Comment => lines["kind"] = "comment".into(),
                FoldKind::Imports => lines["kind"] = "imports".into(),
                FoldKind::Region => lines["kind"] = "region".into(),
            }
            lines
        };
        folds(text, language).into_iter().map(convert).collect()
    })
}

/// `textDocument/selectionRange`.
pub fn selections(question: Question) -> Result<Attempt, Error> {
    /// Each range nests in JSON inside the one before, and clients bound how deep they parse.
    const MOST_STEPS: usize = 100;
    let positions: Vec<lsp::Position> = question.param("/positions")?;
    let offsets: Vec<u32> = positions.into_iter().map(|position| question.offset_of(position)).collect();
    from_text(question, move |text, language, place| {
        let nested = |ranges: Vec<TextRange>| {
            let outermost_first =
                ranges.into_iter().take(MOST_STEPS).rev().map(|range| json!({ "range": place(range) }));
            let within = |parent, mut inner: Value| {
                inner["parent"] = parent;
                inner
            };
            outermost_first.reduce(within).unwrap_or_default()
        };
        selection_ranges(text, language, &offsets).into_iter().map(nested).collect()
    })
}
