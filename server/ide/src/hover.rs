//! What the name under the cursor means, in a checked program.

use sema::builtins::{BuiltinVariable, Overload};
use sema::constant::Value;
use sema::definitions::Global;
use sema::hir::{Body, Target};
use sema::layout::Layout;
use sema::qualifiers::{Qualifiers, Storage};
use sema::types::Ty;
use sema::{Features, features, queries};
use syntax::preprocess::Macro;
use syntax::{Symbol, Token};
use workspace::{Db, File, items, preprocessed};

use crate::Hover;
use crate::render::{self, Render};

pub(crate) fn hover(db: &dyn Db, file: File, offset: u32) -> Option<Hover> {
    let (program, features) = (preprocessed(db, file), features(db, file));
    let fenced = |code: &str| format!("```{}\n{code}\n```", features.dialect().id());
    if let Some((definition, range)) = program.macro_at(file.id(db), offset) {
        return Some(Hover { range, markdown: fenced(&macro_text(definition)) });
    }
    // At the border of two names, the one that starts there wins.
    program.tokens_at(file.id(db), offset).into_iter().rev().find_map(|anchor| {
        let item = items(db, file)[program.item_index(anchor.item)?];
        let (body, target) = queries::bodies(db, item).find_map(|body| {
            body.references.iter().rfind(|(token, _)| *token == anchor.tokens.start).map(|(_, target)| (body, target))
        })?;
        let (code, notes) = describe(features, body, target);
        let markdown = std::iter::once(fenced(&code)).chain(notes).collect::<Vec<_>>().join("\n\n");
        Some(Hover { range: program.locate(anchor)?.at.range, markdown })
    })
}

fn macro_text(definition: &Macro) -> String {
    let names = |parameters: &Vec<Symbol>| parameters.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
    let parameters =
        definition.parameters.as_ref().map_or(String::new(), |parameters| format!("({})", names(parameters)));
    let spaced = |token: &Token| [if token.after_space { " " } else { "" }, token.spelling()];
    let body: String = definition.body.iter().flat_map(spaced).collect();
    format!("#define {}{parameters} {}", definition.name, body.trim_start()).trim_end().to_owned()
}

/// A declaration, and paragraphs about it.
fn describe(features: &Features, body: &Body, target: &Target) -> (String, Vec<String>) {
    let render = Render(features.dialect());
    let code = match target {
        Target::Builtin(overload) => return (render.overload(overload), overload_notes(features, overload)),
        Target::Global(global) => match global.builtin {
            Some(builtin) => return (builtin.declaration.to_owned(), variable_notes(builtin)),
            None => variable(&render, &global.qualifiers, global.ty, global.name, global.value.as_ref()),
        },
        Target::Local(id) => {
            let local = &body[*id];
            variable(
                &render,
                &Qualifiers::of(Storage::Private, local.flags),
                local.ty,
                local.name,
                local.value.as_ref(),
            )
        }
        Target::Member(owner, index) => member(&render, *owner, *index),
        Target::BlockMember(block, index) => {
            return (member(&render, block.ty, *index), Vec::from_iter(placement(block, *index)));
        }
        Target::Named(definition) => definition.name.to_string(),
        Target::BitField(owner, _) => render.ty(*owner),
        Target::Swizzle(ty) => render.ty(*ty),
        Target::Type(ty) => render.definition(*ty),
        Target::Function(signature) => {
            render.function(signature.name.as_str(), signature.result, &signature.parameters)
        }
    };
    (code, Vec::new())
}

fn variable(render: &Render, qualifiers: &Qualifiers, ty: Ty, name: Symbol, value: Option<&Value>) -> String {
    let value = value.and_then(|value| render.value(value)).map_or(String::new(), |value| format!(" = {value}"));
    format!("{}{} {name}{value}", render.0.qualifiers_text(qualifiers), render.ty(ty))
}

fn member(render: &Render, owner: Ty, index: u32) -> String {
    let member = owner.as_struct().and_then(|structure| structure.members.get(index as usize));
    member.map_or(String::new(), |member| format!("{} {}.{}", render.ty(member.ty), render.ty(owner), member.name))
}

fn placement(block: &Global, index: u32) -> Option<String> {
    let offsets = Layout::new(block.qualifiers.packing?).offsets(block.ty.as_struct()?);
    Some(format!("At byte {} of its block.", offsets.get(index as usize)?))
}

fn overload_notes(features: &Features, overload: &Overload) -> Vec<String> {
    vec![overload.documentation(), format!("SPIR-V: `{}`", render::instruction(overload, features.settings.stage))]
}

fn variable_notes(builtin: &BuiltinVariable) -> Vec<String> {
    vec![builtin.documentation(), format!("SPIR-V: `{}`", render::variable_spirv(builtin))]
}
