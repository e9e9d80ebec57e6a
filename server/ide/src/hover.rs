//! What the word under the cursor means.

use sema::model::{EntityId, Kind, Placement, Slot};
use syntax::TextRange;
use workspace::File;

use crate::program::Program;
use crate::{Answer, Cancellable, Snapshot, spvasm};

pub struct Hover {
    pub range: TextRange,
    pub markdown: String,
}

impl Snapshot {
    pub fn hover(self, file: File, offset: u32) -> Cancellable<Answer<Option<Hover>>> {
        self.at(offset).analyse_or(file, |program| hover(program, offset), |text| spvasm::hover(text, offset as usize))
    }
}

fn hover(program: &Program<'_>, offset: u32) -> Option<Hover> {
    let index = program.text.word_at(offset)?;
    let (range, spelling) = (program.text.range(index), program.text.spelling(index));
    let named = |id| describe(program, id, range);
    let fixed = |word: &sema::model::Word| vec![program.fenced(spelling), word.documentation.to_owned()];
    let common = || program.common_sections().flat_map(|section| &section.words).find(|word| word.text == spelling);
    let paragraphs = (program.occurrences_at(index).first().map(|occurrence| named(occurrence.entity)))
        .or_else(|| program.placed_word(index).map(fixed))
        .or_else(|| program.look_up(index).map(named))
        .or_else(|| common().map(fixed))?;
    Some(Hover { range, markdown: paragraphs.join("\n\n") })
}

fn describe(program: &Program<'_>, id: EntityId, name: TextRange) -> Vec<String> {
    let details = program.model.details(id);
    let value = details.value.as_ref().map_or(String::new(), |value| format!(" = {value}"));
    let mut paragraphs = vec![program.fenced(&format!("{}{value}", details.code))];
    paragraphs.extend(program.documentation(id, &details));
    if program.model.entity(id).kind == Kind::Macro {
        let expansion =
            program.model.expansion(program.place(name)).filter(|it| !details.code.ends_with(&format!(" {it}")));
        paragraphs.extend(expansion.map(|expansion| format!("Expands to:\n{}", program.fenced(&expansion))));
    }
    paragraphs.extend(slots(&details.slots));
    paragraphs.extend(placements(&details.placements));
    paragraphs.extend(details.spirv.map(|spirv| format!("SPIR-V: `{spirv}`")));
    paragraphs.extend(details.link.map(|link| format!("[Reference]({link})")));
    paragraphs
}

fn slots(slots: &[Slot]) -> Option<String> {
    let describe =
        |slot: &Slot| format!("{} {}{}", slot.name, slot.value, if slot.is_assigned { " (assigned)" } else { "" });
    (!slots.is_empty()).then(|| slots.iter().map(describe).collect::<Vec<_>>().join(", "))
}

/// Rules that agree share a line.
fn placements(placements: &[Placement]) -> Vec<String> {
    let mut lines: Vec<(String, Vec<&str>)> = Vec::new();
    for Placement { rules, offset, size, align, padding } in placements {
        let facts = [
            offset.map(|offset| format!("offset {offset}")),
            Some(if *size == 0 { "size set by the buffer".into() } else { format!("size {size}") }),
            Some(format!("alignment {align}")),
            (*padding > 0).then(|| format!("padding {padding}{}", if offset.is_some() { " after it" } else { "" })),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        match lines.iter_mut().find(|(other, _)| *other == facts) {
            Some((_, names)) => names.extend((!names.contains(&rules.as_str())).then_some(rules.as_str())),
            None => lines.push((facts, vec![rules])),
        }
    }
    let line = |(facts, names): (String, Vec<&str>)| match names.join(", ") {
        names if names.is_empty() => facts,
        names => format!("{names}: {facts}"),
    };
    lines.into_iter().map(line).collect()
}
