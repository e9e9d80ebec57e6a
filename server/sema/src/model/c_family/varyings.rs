//! The parameters, results and members that are a stage's inputs and outputs, where semantics make them so.

use rustc_hash::FxHashMap;
use syntax::{Anchor, TokenRange};

use super::CFamily;
use super::things::{Key, Thing};
use crate::entry_points::{Wiring, entry_points};
use crate::interface::Variable;
use crate::types::Ty;

pub(super) type Varyings<'db> = FxHashMap<Key, Vec<&'db Variable>>;

fn connect<'db>(varyings: &mut Varyings<'db>, key: Key, ty: Ty, wiring: &Wiring, variables: &'db [Variable]) {
    match wiring {
        Wiring::None => {}
        Wiring::Variable { index, .. } => varyings.entry(key).or_default().extend(variables.get(*index)),
        Wiring::Each(element) => connect(varyings, key, ty, element, variables),
        Wiring::Members(members) => {
            let owner = ty.innermost().object().map_or(ty.innermost(), |patch| patch.element);
            for (wiring, index) in members.iter().zip(0..) {
                let member = owner.part(index as usize).unwrap_or_else(Ty::error);
                connect(varyings, Key::Member(owner, index), member, wiring, variables);
            }
        }
    }
}

impl<'db> CFamily<'db> {
    /// Several, if entry points share its struct.
    pub(super) fn varyings_of(&self, thing: &Thing<'db>) -> &[&'db Variable] {
        let all = self.varyings.get_or_init(|| {
            let mut varyings = Varyings::default();
            for entry_point in &entry_points(self.db, self.root).found {
                let Some(wrapper) = entry_point.wrapper.as_ref().filter(|it| !it.has_globals) else { continue };
                let patch = wrapper.patch.iter().map(|(function, connections, _)| (function, connections));
                for (function, connections) in patch.chain([(&entry_point.function, &wrapper.main)]) {
                    let mut add = |key, ty, wiring| connect(&mut varyings, key, ty, wiring, &wrapper.variables);
                    add(Key::Function(function.key), function.result, &connections.result);
                    for (parameter, (input, output)) in function.parameters.iter().zip(&connections.parameters) {
                        let Some(token) = parameter.token else { continue };
                        let key = Key::Declared(Anchor { tokens: TokenRange::single(token), ..function.at });
                        [input, output].into_iter().for_each(|wiring| add(key, parameter.ty, wiring));
                    }
                }
            }
            varyings
        });
        all.get(&thing.key()).map_or(&[], Vec::as_slice)
    }
}
