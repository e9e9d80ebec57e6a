//! What the opcode, enumerant or id under the cursor means.

use std::ops::Range;

use codegen::spirv_source::AssembledText;
use ir::assemble::TokenKind;
use ir::grammar::{self, OperandKind};
use ir::{Id, Op};

use super::instruction::{Instruction, extended_set, id_of, instructions};
use super::reference::{self, Entry};
use super::types;
use crate::{Hover, markdown};

pub(crate) fn hover(text: &AssembledText, offset: usize) -> Option<Hover> {
    let token = text.assembly.token_at(offset)?;
    let mut range = token.range.clone();
    let markdown = match token.kind {
        TokenKind::Definition(id) | TokenKind::Use(id) => describe_id(text, id),
        TokenKind::Opcode(op) => describe(reference::opcode(grammar::describe(op)), format!("Opcode {}", op as u32)),
        TokenKind::Extended { set, number } => {
            let (name, set) = extended_set(text, set)?;
            describe(reference::extended(&name, set.by_number(number)?), format!("Instruction {number} of {name}"))
        }
        TokenKind::Enumerant(kind, _) => {
            range = mask_part(text, &range, offset);
            describe_enumerant(kind, text.spelling(&range))?
        }
        _ => return None,
    };
    Some(Hover { range: text.at(&range).range, markdown })
}

/// The name around `offset` in a word such as `Volatile|Aligned`.
pub(super) fn mask_part(text: &AssembledText, word: &Range<usize>, offset: usize) -> Range<usize> {
    let start = text.spelling(&(word.start..offset)).rfind('|').map_or(word.start, |bar| word.start + bar + 1);
    start..text.spelling(&(offset..word.end)).find('|').map_or(word.end, |bar| offset + bar)
}

fn fenced(code: &str) -> String {
    markdown::block("spvasm", code)
}

fn describe(Entry { signature, description, needs, link }: Entry, identity: String) -> String {
    let footer = identity + &link.map_or(".".to_owned(), |link| format!(", in the [specification]({link})."));
    let paragraphs = [Some(fenced(&signature)), description.map(str::to_owned), needs, Some(footer)];
    paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn describe_enumerant(kind: OperandKind, name: &str) -> Option<String> {
    let (enumerant, kind_name) = (grammar::enumerant(kind, name)?, reference::kind_name(kind));
    let value = enumerant.value;
    let identity = if grammar::enumeration(kind)?.is_mask {
        format!("{kind_name} {value:#x}")
    } else {
        format!("{kind_name} {value}")
    };
    Some(describe(reference::enumerant(kind, enumerant), identity))
}

fn describe_id(text: &AssembledText, id: Id) -> String {
    let definition = instructions(text).find(|instruction| instruction.result() == Some(id));
    let mut paragraphs = vec![match definition {
        Some(definition) => fenced(&definition.spell(definition.words())),
        None => "Nothing defines this id.".to_owned(),
    }];
    let ty = definition.and_then(|definition| match definition.op()? {
        Op::Function => definition.id_operand(2),
        Op::TypeStruct => None,
        op if op.is_type() => Some(id),
        _ => definition.result_type(),
    });
    paragraphs.extend(ty.map(|ty| format!("Type: {}", markdown::inline(&types::summary(&text.assembly, ty)))));
    paragraphs.extend(remarks(text, id));
    paragraphs.join("\n\n")
}

/// Paragraphs for the names and decorations of `id` and of its members.
fn remarks(text: &AssembledText, id: Id) -> Vec<String> {
    let is_remark = |op: Op| op.is_annotation() || matches!(op, Op::Name | Op::MemberName);
    let remarks: Vec<_> = instructions(text).filter(|instruction| instruction.op().is_some_and(is_remark)).collect();
    let about = |target| remarks.iter().copied().filter(move |remark| remark.id_operand(0) == Some(target));
    let quote = |remark: Instruction, skipped| markdown::inline(&remark.spell(remark.operands().skip(skipped)));
    let is_decoration =
        |remark: &Instruction| matches!(remark.op(), Some(Op::Decorate | Op::DecorateId | Op::DecorateString));
    let decorations_of = |target| about(target).filter(is_decoration).map(|remark| quote(remark, 1));
    let index = |token: &ir::assemble::Token| text.spelling(&token.range).parse::<u32>().ok();

    let (mut names, mut decorations, mut members) = (Vec::new(), Vec::from_iter(decorations_of(id)), Vec::new());
    for &remark in &remarks {
        let Some(target) = remark.id_operand(0) else { continue };
        match remark.op() {
            Some(Op::Name) if target == id => names.push(quote(remark, 1)),
            Some(Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString) if target == id => {
                members.extend(remark.operands().nth(1).and_then(index).map(|member| (member, quote(remark, 2))));
            }
            Some(Op::GroupDecorate) if remark.operands().skip(1).any(|token| id_of(token) == Some(id)) => {
                decorations.extend(decorations_of(target));
            }
            Some(Op::GroupMemberDecorate) => {
                let pairs = remark.operands().zip(remark.operands().skip(1)).skip(1);
                for member in pairs.filter(|(owner, _)| id_of(owner) == Some(id)).filter_map(|(_, at)| index(at)) {
                    members.extend(decorations_of(target).map(|decoration| (member, decoration)));
                }
            }
            _ => {}
        }
    }
    members.sort_by_key(|&(member, _)| member);
    let row = |facts: &[(u32, String)]| {
        format!("- Member {}: {}", facts[0].0, facts.iter().map(|(_, fact)| &**fact).collect::<Vec<_>>().join(", "))
    };
    let members: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).map(row).collect();
    let lists = [("Name: ", names, ", "), ("Decorations: ", decorations, ", "), ("", members, "\n")];
    let filled = lists.into_iter().filter(|(_, items, _)| !items.is_empty());
    filled.map(|(title, items, separator)| format!("{title}{}", items.join(separator))).collect()
}
