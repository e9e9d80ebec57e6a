//! Follows a part of a value back to the constants that it can be.
//!
//! It tells members and elements apart, but not one call of a function from another, nor the order of stores.

use std::collections::BTreeSet;

use ir::{Definitions, Id, Inst, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// Indices from the outside in. `None` is one that is not constant.
type Path = Vec<Option<u32>>;

pub(super) struct Origins<'a> {
    definitions: Definitions<'a>,
    /// What is stored through each variable or pointer parameter, and where in it.
    stores: FxHashMap<Id, Vec<(Path, Id)>>,
    /// For a parameter, its arguments; for a function, what it returns.
    sources: FxHashMap<Id, Vec<Id>>,
    /// For a pointer that is passed, the parameters that it becomes.
    receivers: FxHashMap<Id, Vec<Id>>,
}

fn may_meet(a: &[Option<u32>], b: &[Option<u32>]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

fn literal(indices: &[u32]) -> Path {
    indices.iter().copied().map(Some).collect()
}

/// A part of a value, or of the memory behind a pointer.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Query {
    Value(Id, Path),
    /// `looks_up` if it may have been filled before the call that the pointer is a parameter of.
    Memory {
        root: Id,
        path: Path,
        looks_up: bool,
    },
}

impl<'a> Origins<'a> {
    pub fn new(module: &'a Module) -> Origins<'a> {
        let mut origins = Origins {
            definitions: module.definitions(),
            stores: FxHashMap::default(),
            sources: FxHashMap::default(),
            receivers: FxHashMap::default(),
        };
        let parameters: FxHashMap<Id, &[Inst]> =
            module.functions.iter().map(|function| (function.id(), function.parameters.as_slice())).collect();
        for (function, inst) in
            module.functions.iter().flat_map(|function| function.body().map(move |inst| (function, inst)))
        {
            match inst.op {
                Op::Store => {
                    let (root, path) = origins.rooted(inst.arg(0));
                    origins.stores.entry(root).or_default().push((path, inst.arg(1)));
                }
                Op::ReturnValue => origins.sources.entry(function.id()).or_default().push(inst.arg(0)),
                Op::FunctionCall => {
                    for (parameter, &argument) in
                        parameters.get(&inst.arg(0)).copied().unwrap_or_default().iter().zip(inst.args_from(1))
                    {
                        origins.sources.entry(parameter.id).or_default().push(argument);
                        origins.receivers.entry(argument).or_default().push(parameter.id);
                    }
                }
                _ => {}
            }
        }
        origins
    }

    fn rooted(&self, mut pointer: Id) -> (Id, Path) {
        let mut path = Path::new();
        while let Some(chain) =
            self.definitions.get(pointer).filter(|inst| matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain))
        {
            path.splice(0..0, chain.args_from(1).iter().map(|&index| self.definitions.constant(index)));
            pointer = chain.arg(0);
        }
        (pointer, path)
    }

    /// The numbers that the first part of `value` can be, besides zero. `None` if it is computed.
    pub fn of_first_part(&self, value: Id) -> Option<BTreeSet<u32>> {
        let (mut found, mut seen, mut pending) =
            (BTreeSet::new(), FxHashSet::default(), vec![Query::Value(value, vec![Some(0)])]);
        while let Some(query) = pending.pop() {
            match query {
                _ if !seen.insert(query.clone()) => {}
                Query::Value(id, path) => found.extend(self.step(self.definitions.get(id)?, path, &mut pending)?),
                Query::Memory { root, path, looks_up } => self.step_in_memory(root, &path, looks_up, &mut pending),
            }
        }
        found.remove(&0);
        Some(found)
    }

    /// Gives the constant that it is, or else queues where it comes from.
    fn step(&self, inst: &Inst, path: Path, pending: &mut Vec<Query>) -> Option<Option<u32>> {
        let mut each = |ids: &mut dyn Iterator<Item = &Id>, path: &[Option<u32>]| {
            pending.extend(ids.map(|&id| Query::Value(id, path.to_vec())))
        };
        match inst.op {
            Op::Constant => return Some(Some(inst.arg(0))),
            Op::ConstantNull | Op::Undef => {}
            Op::ConstantComposite | Op::CompositeConstruct => {
                let (first, rest) = path.split_first()?;
                each(
                    &mut inst
                        .args_from(0)
                        .iter()
                        .zip(0..)
                        .filter(|(_, index)| first.is_none_or(|wanted| wanted == *index))
                        .map(|(id, _)| id),
                    rest,
                );
            }
            Op::CompositeExtract => each(&mut inst.args[..1].iter(), &[literal(inst.args_from(1)), path].concat()),
            Op::CompositeInsert => {
                let inserted = literal(inst.args_from(2));
                if may_meet(&inserted, &path) {
                    each(&mut inst.args[..1].iter(), path.get(inserted.len()..)?);
                }
                if !path.starts_with(&inserted) {
                    each(&mut inst.args[1..2].iter(), &path);
                }
            }
            Op::VectorShuffle => {
                let component = inst.arg(2 + (*path.first()?)? as usize);
                each(&mut inst.args[component as usize / 2..][..1].iter(), &[Some(component % 2)]);
            }
            Op::CopyObject | Op::CopyLogical => each(&mut inst.args[..1].iter(), &path),
            Op::Select => each(&mut inst.args_from(1).iter(), &path),
            Op::Phi => each(&mut inst.args_from(0).iter().step_by(2), &path),
            Op::FunctionParameter => each(&mut self.sources.get(&inst.id).into_iter().flatten(), &path),
            Op::FunctionCall => each(&mut self.sources.get(&inst.arg(0)).into_iter().flatten(), &path),
            Op::Load => {
                let (root, outer) = self.rooted(inst.arg(0));
                pending.push(Query::Memory { root, path: [outer, path].concat(), looks_up: true });
            }
            _ => return None,
        }
        Some(None)
    }

    fn step_in_memory(&self, root: Id, path: &Path, looks_up: bool, pending: &mut Vec<Query>) {
        let stores = self.stores.get(&root).into_iter().flatten().filter(|(stored, _)| may_meet(stored, path));
        pending.extend(
            stores.filter_map(|(stored, value)| Some(Query::Value(*value, path.get(stored.len()..)?.to_vec()))),
        );
        let first_value =
            self.definitions.get(root).filter(|inst| inst.is_variable()).and_then(|variable| variable.args.get(1));
        pending.extend(first_value.map(|&value| Query::Value(value, path.clone())));
        // Only whole variables are passed, so a path means the same on both sides of a call.
        let memory = |looks_up| move |&root: &Id| Query::Memory { root, path: path.clone(), looks_up };
        pending.extend(self.receivers.get(&root).into_iter().flatten().map(memory(false)));
        pending.extend(self.sources.get(&root).into_iter().flatten().filter(|_| looks_up).map(memory(true)));
    }
}
