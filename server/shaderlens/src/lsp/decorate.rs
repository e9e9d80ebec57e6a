//! What the editor draws in the text: semantic tokens, inlay hints and colour swatches.

use gen_lsp_types as lsp;
use ide::{Access, Entity, HintKind, InlayHint, Kind, Role, Snapshot, Swatch, TextRange, Traits};
use serde::Serialize;
use serde_json::json;

use super::question::Question;
use super::rpc::{self, Error};
use super::tasks::Attempt;

pub const TOKEN_TYPES: [&str; 12] = [
    "variable",
    "parameter",
    "property",
    "function",
    "method",
    "struct",
    "type",
    "enum",
    "enumMember",
    "namespace",
    "macro",
    "comment",
];

pub const TOKEN_MODIFIERS: [&str; 10] = [
    "declaration",
    "modification",
    "readonly",
    "defaultLibrary",
    "uniform",
    "buffer",
    "input",
    "output",
    "shared",
    "inactive",
];

/// A token's type and modifiers.
fn classified(meaning: Option<&(Entity, Access)>) -> [u32; 2] {
    let type_name = meaning.map_or("comment", |(entity, _)| match entity.kind {
        Kind::Local | Kind::Global | Kind::Constant => "variable",
        Kind::Parameter => "parameter",
        Kind::Member | Kind::Swizzle => "property",
        Kind::Function => "function",
        Kind::Method => "method",
        Kind::Struct => "struct",
        Kind::Type => "type",
        Kind::Enum => "enum",
        Kind::Enumerant => "enumMember",
        Kind::Namespace => "namespace",
        Kind::Macro => "macro",
    });
    let applies = |modifier: &str| {
        meaning.map_or(modifier == "inactive", |(entity, access)| match modifier {
            "declaration" => *access == Access::Declare,
            "modification" => *access == Access::Write,
            "readonly" => entity.traits.contains(Traits::READ_ONLY) || entity.kind == Kind::Constant,
            "defaultLibrary" => entity.traits.contains(Traits::BUILTIN) && entity.kind != Kind::Swizzle,
            "uniform" => entity.role == Role::Uniform,
            "buffer" => entity.role == Role::Buffer,
            "input" => entity.role == Role::Input,
            "output" => entity.role == Role::Output,
            "shared" => entity.role == Role::Shared,
            _ => false,
        })
    };
    let modifiers = (0..).zip(TOKEN_MODIFIERS).filter(|(_, name)| applies(name)).map(|(bit, _)| 1 << bit).sum();
    [TOKEN_TYPES.iter().position(|name| *name == type_name).unwrap_or(0) as u32, modifiers]
}

/// `textDocument/semanticTokens/full` and `/range`.
pub fn semantic_tokens(question: Question) -> Result<Attempt, Error> {
    #[derive(Serialize)]
    struct Tokens {
        data: Vec<u32>,
    }
    let range = question.range()?;
    question.ask(
        move |snapshot, file| snapshot.semantic_tokens(file, range),
        |tokens, places| {
            let (mut data, mut last) = (Vec::with_capacity(tokens.len() * 5), lsp::Position::default());
            for token in tokens {
                let lsp::Range { start, end } = places.own_range(token.range);
                let column = start.character - if start.line == last.line { last.character } else { 0 };
                data.extend([start.line - last.line, column, end.character.saturating_sub(start.character)]);
                data.extend(classified(token.meaning.as_ref()));
                last = start;
            }
            rpc::reply(Tokens { data })
        },
    )
}

/// `textDocument/inlayHint`.
pub fn inlay_hints(question: Question) -> Result<Attempt, Error> {
    let (range, wanted) = (question.range()?, question.shared.state.lock().hints.clone());
    question.ask(
        move |snapshot, file| snapshot.inlay_hints(file, range, &wanted),
        |hints, places| {
            let convert = |InlayHint { offset, kind, label }| {
                let mut hint = json!({
                    "position": places.own_range(TextRange::new(offset, offset)).start,
                    "label": label,
                    "paddingLeft": matches!(kind, HintKind::Binding | HintKind::Offset),
                    "paddingRight": kind == HintKind::ParameterName,
                });
                match kind {
                    HintKind::Type => hint["kind"] = json!(lsp::InlayHintKind::Type),
                    HintKind::ParameterName => hint["kind"] = json!(lsp::InlayHintKind::Parameter),
                    HintKind::Binding | HintKind::Offset => {}
                }
                hint
            };
            rpc::reply(hints.into_iter().map(convert).collect::<Vec<_>>())
        },
    )
}

/// `textDocument/documentColor`.
pub fn colours(question: Question) -> Result<Attempt, Error> {
    question.ask(Snapshot::swatches, |swatches, places| {
        let convert = |Swatch { range, colour: [red, green, blue, alpha] }| {
            let color = json!({ "red": red, "green": green, "blue": blue, "alpha": alpha });
            json!({ "range": places.own_range(range), "color": color })
        };
        rpc::reply(swatches.into_iter().map(convert).collect::<Vec<_>>())
    })
}

/// `textDocument/colorPresentation`.
pub fn colour_presentations(question: Question) -> Result<Attempt, Error> {
    let (lsp::Color { red, green, blue, alpha }, range) = (question.param("/color")?, question.range()?);
    question.ask(
        move |snapshot, file| snapshot.recoloured(file, range, [red, green, blue, alpha]),
        |text, _| rpc::reply(Vec::from_iter(text.map(|label| json!({ "label": label })))),
    )
}
