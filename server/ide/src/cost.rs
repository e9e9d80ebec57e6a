//! The cost of each function, as a line of text above it.

use std::fmt::Write;

use codegen::preview::{Cost, FunctionCost};
use rustc_hash::FxHashMap;
use sema::model::encloses;
use syntax::preprocess::FileRange;
use workspace::File;

use crate::program::Program;
use crate::{Answer, Cancellable, Snapshot};

/// A function with a body.
pub struct Definition {
    /// Its name, and how many before it have that name. This stays the same while it is edited.
    key: (String, usize),
    pub name: FileRange,
    whole: FileRange,
}

/// The costs of one version of a file.
#[derive(Default)]
pub struct Costs(FxHashMap<(String, usize), Cost>);

impl Snapshot {
    pub fn definitions(self, file: File) -> Cancellable<Answer<Vec<Definition>>> {
        self.analyse(file, |program| {
            let mut found: Vec<Definition> = program.each_stage(definitions).into_iter().flatten().collect();
            found.sort_by_key(|definition| definition.name);
            found.dedup_by_key(|definition| definition.name);
            let mut counts = FxHashMap::<String, usize>::default();
            for Definition { key: (name, earlier), .. } in &mut found {
                let count = counts.entry(name.clone()).or_default();
                *earlier = std::mem::replace(count, *count + 1);
            }
            found
        })
    }
}

fn definitions(program: &Program<'_>) -> Vec<Definition> {
    let is_written_here = |node: &sema::model::Node| node.declaration.name.file == program.file;
    let defined = program.functions().into_iter().filter(|node| node.declaration.is_definition).filter(is_written_here);
    defined
        .map(|node| Definition {
            key: (program.model.entity(node.entity).name, 0),
            name: node.declaration.name,
            whole: node.declaration.whole,
        })
        .collect()
}

impl Costs {
    /// A function that is compiled several times, as a template is, gets its dearest instance.
    pub fn new(definitions: &[Definition], measured: &[FunctionCost]) -> Costs {
        let mut costs: Vec<Option<(bool, Cost)>> = vec![None; definitions.len()];
        for FunctionCost { name, is_entry_point, at, cost } in measured {
            let holds_it =
                |it: &Definition| at.is_some_and(|at| at.file == it.whole.file && encloses(it.whole.range, at.range));
            let has_its_name = |it: &Definition| *name == it.key.0;
            let owner = definitions.iter().position(holds_it).or_else(|| definitions.iter().position(has_its_name));
            if let Some(slot) = owner.and_then(|index| costs.get_mut(index)) {
                *slot = (*slot).max(Some((*is_entry_point, *cost)));
            }
        }
        Costs(definitions.iter().zip(costs).filter_map(|(it, cost)| Some((it.key.clone(), cost?.1))).collect())
    }

    fn of(&self, function: &Definition) -> Option<Cost> {
        self.0.get(&function.key).copied()
    }

    /// What to show above a function, with the change from `saved`.
    pub fn describe(&self, function: &Definition, saved: &Costs) -> String {
        let Some(cost) = self.of(function) else { return "SPIR-V: not compiled".to_owned() };
        let numbers = |cost: Cost| [cost.arithmetic, cost.texture, cost.memory, cost.branch, cost.live].map(i64::from);
        let before = numbers(saved.of(function).unwrap_or(cost));
        let words =
            [": ", " arithmetic", ", ", " texture", ", ", " memory", ", ", " branch", " · ", " scalars live at peak"];
        let mut text = String::from("SPIR-V");
        for ((now, before), around) in numbers(cost).into_iter().zip(before).zip(words.chunks(2)) {
            _ = write!(text, "{}{now}{}", around[0], around[1]);
            if now != before {
                _ = write!(text, " ({:+})", now - before);
            }
        }
        text
    }
}
