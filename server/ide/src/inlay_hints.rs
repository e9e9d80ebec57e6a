//! What the source leaves unsaid: parameters' names, types, bindings and offsets.

use sema::model::{Access, Entity, Kind, Occurrence, Signature, Traits, Written};
use syntax::TextRange;
use workspace::File;

use crate::program::{Program, is_function};
use crate::{Answer, Cancellable, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    ParameterName,
    Type,
    /// A binding or a location that the compiler chose.
    Binding,
    Offset,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: u32,
    pub kind: HintKind,
    pub label: String,
}

impl Snapshot {
    /// Those of the wanted kinds for the names that touch `range`, in order.
    pub fn inlay_hints(self, file: File, range: TextRange, wanted: &[HintKind]) -> Cancellable<Answer<Vec<InlayHint>>> {
        let of_stage = |program: &Program<'_>| {
            let mut occurrences = program.model.occurrences(program.file, range);
            occurrences.retain(|occurrence| occurrence.written == Written::InPlace);
            occurrences.dedup_by_key(|occurrence| occurrence.at);
            let mut hints = Vec::new();
            for occurrence in &occurrences {
                let entity = program.model.entity(occurrence.entity);
                for &kind in wanted {
                    let labels = labels(program, occurrence, &entity, kind).unwrap_or_default();
                    hints.extend(labels.into_iter().map(|(offset, label)| InlayHint { offset, kind, label }));
                }
            }
            hints
        };
        self.analyse(file, |program| {
            let mut hints = program.each_stage(of_stage).concat();
            hints.sort_by_key(|hint| hint.offset);
            hints.dedup();
            hints
        })
    }
}

fn labels(
    program: &Program<'_>,
    occurrence: &Occurrence,
    entity: &Entity,
    kind: HintKind,
) -> Option<Vec<(u32, String)>> {
    let (model, id) = (program.model, occurrence.entity);
    let after_declaration = |label: String| {
        let declaration = model.declarations(id).into_iter().find(|declaration| declaration.name == occurrence.at)?;
        Some(vec![(declaration.whole.range.end, label)])
    };
    match (kind, occurrence.access, entity.kind) {
        (HintKind::ParameterName, Access::Read, _) if is_function(entity) || entity.kind == Kind::Struct => {
            parameter_names(program, occurrence)
        }
        (HintKind::Type, Access::Declare, _) if entity.traits.contains(Traits::INFERRED_TYPE) => {
            Some(vec![(occurrence.at.range.end, format!(": {}", model.ty(entity.ty?).name))])
        }
        (HintKind::Binding, Access::Declare, Kind::Global | Kind::Struct | Kind::Member | Kind::Parameter) => {
            let assigned = model.details(id).slots.into_iter().filter(|slot| slot.is_assigned);
            let slots: Vec<String> = assigned.map(|slot| format!("{} {}", slot.name, slot.value)).collect();
            (!slots.is_empty()).then(|| after_declaration(slots.join(", ")))?
        }
        (HintKind::Offset, Access::Declare, Kind::Member) => {
            let placements = model.details(id).placements;
            let first = placements.first()?.offset?;
            if placements.iter().all(|placement| placement.offset == Some(first)) {
                return after_declaration(format!("offset {first}"));
            }
            let each = placements.iter().filter_map(|it| Some(format!("{} ({})", it.offset?, it.rules)));
            after_declaration(format!("offset {}", each.collect::<Vec<_>>().join(", ")))
        }
        _ => None,
    }
}

fn parameter_names(program: &Program<'_>, callee: &Occurrence) -> Option<Vec<(u32, String)>> {
    let text = program.text;
    let call = program.call(text.index_from(callee.at.range.end))?;
    let takes_them = |signature: &Signature| signature.parameters.len() == call.arguments.len();
    let signature = (call.arguments.len() > 1).then(|| program.model.signature(callee.entity))?.filter(takes_them)?;
    let pairs = call.arguments.iter().zip(&signature.parameters);
    let telling = pairs.filter(|(argument, parameter)| {
        !argument.is_empty() && adds_something(&parameter.name, text.slice(text.span(argument.start, argument.end - 1)))
    });
    Some(
        telling
            .map(|(argument, parameter)| (text.range(argument.start).start, format!("{}:", parameter.name)))
            .collect(),
    )
}

/// A name such as `x` or `e2` says nothing, and nor does one that the argument already has in it.
fn adds_something(parameter: &str, argument: &str) -> bool {
    let is_telling = parameter.trim_end_matches(|character: char| character.is_ascii_digit()).len() > 1;
    let last_part = argument.rsplit('.').next().unwrap_or(argument);
    is_telling && !last_part.to_lowercase().contains(&parameter.to_lowercase())
}
