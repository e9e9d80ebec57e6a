//! Hover, signature help and the list of built-ins.

use ide::{BuiltinKind, Encoding, Overload, Snapshot, TextRange};
use serde_json::{Value, json};

use super::convert::markdown;
use super::question::Question;
use super::rpc::{self, Error};
use super::tasks::Attempt;

/// `textDocument/hover`.
pub fn hover(question: Question) -> Result<Attempt, Error> {
    question.ask_at_position(Snapshot::hover, |hover, places| {
        rpc::reply(hover.map(|it| json!({ "range": places.own_range(it.range), "contents": markdown(it.markdown) })))
    })
}

/// `textDocument/signatureHelp`.
pub fn signature_help(question: Question) -> Result<Attempt, Error> {
    let offsets = question.shared.state.lock().abilities.parameter_offsets.then_some(question.encoding);
    question.ask_at_position(Snapshot::signature_help, move |overloads, _| {
        let signatures: Vec<Value> = overloads.into_iter().map(|overload| signature(overload, offsets)).collect();
        let active = signatures.first().map(|first| first["activeParameter"].clone());
        rpc::reply(
            active.map(|active| json!({ "signatures": signatures, "activeSignature": 0, "activeParameter": active })),
        )
    })
}

fn signature(overload: Overload, offsets: Option<Encoding>) -> Value {
    let label = &overload.label;
    let parameter = |range: &TextRange| {
        let [start, end] = [range.start, range.end].map(|offset| offset as usize);
        match offsets {
            None => json!({ "label": label[start..end] }),
            Some(Encoding::Utf8) => json!({ "label": [start, end] }),
            Some(_) => json!({ "label": ([start, end].map(|offset| label[..offset].encode_utf16().count())) }),
        }
    };
    let mut signature = json!({
        "label": label,
        "parameters": overload.parameters.iter().map(parameter).collect::<Vec<_>>(),
        "activeParameter": overload.active_parameter.unwrap_or(overload.parameters.len()),
    });
    if let Some(documentation) = overload.documentation {
        signature["documentation"] = json!(markdown(documentation));
    }
    signature
}

/// `shaderlens/builtins`.
pub fn builtins(question: Question) -> Result<Attempt, Error> {
    let entry_point: Option<String> = question.param("/entryPoint")?;
    let ask = move |snapshot: Snapshot, file| snapshot.builtins(file, entry_point.as_deref());
    question.of_any_version().ask(ask, |builtins, places| {
        let describe = |builtin: ide::BuiltinUse| {
            json!({
                "name": builtin.name,
                "kind": if builtin.kind == BuiltinKind::Variable { "variable" } else { "function" },
                "signature": builtin.signature,
                "spirv": builtin.spirv,
                "implicit": builtin.implicit,
                "reason": builtin.reason,
                "uses": builtin.uses.iter().map(|&at| places.location(at)).collect::<Vec<_>>(),
            })
        };
        rpc::reply(builtins.into_iter().map(describe).collect::<Vec<_>>())
    })
}
