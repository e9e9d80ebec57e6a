//! Packs the uniforms that are read, and then the literals, into constant registers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Lane, Node};
use super::instruction::{Component, File};
use super::interface::Interface;
use super::map::{Binding, Literals, Map};

#[derive(Clone, Default)]
pub(super) struct Constants {
    /// The register and the first component of each slot.
    slots: FxHashMap<u32, (u32, Component)>,
    uniform_registers: u32,
    /// The registers that follow. The host sets whole registers, so none has both kinds.
    literals: Vec<Vec<f32>>,
}

impl Constants {
    pub fn new(interface: &Interface, nodes: &[Node], map: &mut Map) -> Constants {
        let (mut read, mut indexed) = (FxHashSet::default(), FxHashSet::default());
        for step in nodes.iter().flat_map(|node| node.steps.iter().flatten()) {
            read.extend(
                step.operands().filter_map(|lane| if let Lane::Uniform(slot, _) = lane { Some(slot) } else { None }),
            );
            if let (Some(indexing), Lane::Uniform(first, _)) = (step.indexing, step.first.at(0)) {
                indexed.insert(first..first + indexing.reach + 1);
            }
        }
        let mut constants = Constants::default();
        // How many components of each register are taken.
        let mut taken: Vec<Component> = Vec::new();
        for uniform in &interface.uniforms {
            // What an index can reach keeps its distances.
            let is_indexed =
                indexed.iter().any(|range| range.start < uniform.slots.end && uniform.slots.start < range.end);
            if !is_indexed && !uniform.slots.clone().any(|slot| read.contains(&slot)) {
                continue;
            }
            let rows = uniform.slots.len();
            let can_share = rows == 1 && !is_indexed;
            let register =
                taken.iter().position(|count| can_share && count + uniform.width <= 4).unwrap_or_else(|| {
                    taken.extend(std::iter::repeat_n(0, rows));
                    taken.len() - rows
                });
            let first = taken[register];
            taken[register..register + rows].fill(if can_share { first + uniform.width } else { 4 });
            constants.slots.extend(uniform.slots.clone().zip((register as u32..).map(|register| (register, first))));
            let binding = Binding::new(
                &uniform.name,
                File::Constant.at(register as u32),
                first..first + uniform.width,
                map.stage,
            );
            map.uniforms.push(binding.with_rows(rows as u32));
        }
        Constants { uniform_registers: taken.len() as u32, ..constants }
    }

    pub fn count(&self) -> u32 {
        self.uniform_registers + self.literals.len() as u32
    }

    pub fn uniform(&self, slot: u32, component: Component) -> (u32, Component) {
        let (register, first) = self.slots[&slot];
        (register, first + component)
    }

    /// A register that has all of up to four numbers, and the component of each.
    pub fn literals(&mut self, numbers: &[f32]) -> (u32, Vec<Component>) {
        let with_numbers = |held: &[f32]| {
            let mut all = held.to_vec();
            numbers.iter().for_each(|number| all.extend((!all.contains(number)).then_some(number)));
            all
        };
        let growths = self.literals.iter().enumerate().map(|(at, held)| (at, held.len(), with_numbers(held).len()));
        let best = growths.filter(|&(_, _, after)| after <= 4).min_by_key(|(_, before, after)| after - before);
        let at = best.map_or(self.literals.len(), |(at, ..)| at);
        self.literals.resize(self.literals.len().max(at + 1), Vec::new());
        self.literals[at] = with_numbers(&self.literals[at]);
        let component = |number| self.literals[at].iter().position(|held| held == number).map(|at| at as Component);
        (self.uniform_registers + at as u32, numbers.iter().filter_map(component).collect())
    }

    pub fn describe_literals(&self, map: &mut Map) {
        for (number, held) in (self.uniform_registers..).zip(&self.literals) {
            let values = std::array::from_fn(|at| held.get(at).copied().unwrap_or_default());
            map.literals.push(Literals { register: File::Constant.at(number).name(map.stage), values });
        }
    }
}
