//! The built-ins that a program uses.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use sema::interface::{Implied, implied_builtins};
use sema::model::{EntityId, Kind, Occurrence};
use syntax::Encoding;
use syntax::preprocess::FileRange;
use workspace::{File, Language};

use crate::program::{Program, is_builtin, is_function};
use crate::{Answer, Builtin, BuiltinKind, Cancellable, Place, Snapshot, Sources};

pub struct BuiltinUse {
    pub name: String,
    pub kind: BuiltinKind,
    pub signature: String,
    pub spirv: String,
    pub implicit: bool,
    pub reason: Option<String>,
    pub uses: Vec<FileRange>,
}

impl Snapshot {
    /// Variables and then functions, each by name. Every overload has an entry of its own.
    pub fn builtins(self, file: File, entry_point: Option<&str>) -> Cancellable<Answer<Vec<BuiltinUse>>> {
        self.analyse(file, |program| {
            let everything = |file| program.model.expanded_occurrences(file, program.in_file(file).text.whole());
            let occurrences = match entry_point {
                Some(name) => reached_from(program, name),
                None => program.files().into_iter().flat_map(everything).collect(),
            };
            listed(program, &occurrences)
        })
    }
}

/// The occurrences in a function, and in all that it names at any depth.
fn reached_from(program: &Program<'_>, function: &str) -> Vec<Occurrence> {
    let model = program.model;
    let named = model.occurrences_of(function).into_iter().map(|occurrence| occurrence.entity);
    let mut pending: Vec<EntityId> = named.filter(|&id| is_function(&model.entity(id))).collect();
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        if !seen.insert(id) || matches!(model.entity(id).kind, Kind::Local | Kind::Parameter | Kind::Member) {
            continue;
        }
        for whole in model.declarations(id).into_iter().map(|declaration| declaration.whole) {
            let inside = model.expanded_occurrences(whole.file, whole.range);
            pending.extend(inside.iter().map(|occurrence| occurrence.entity));
            found.extend(inside);
        }
    }
    found
}

fn listed(program: &Program<'_>, occurrences: &[Occurrence]) -> Vec<BuiltinUse> {
    let model = program.model;
    let mut places: FxHashMap<EntityId, Vec<FileRange>> = FxHashMap::default();
    occurrences.iter().for_each(|occurrence| places.entry(occurrence.entity).or_default().push(occurrence.used_at()));
    let mut found = Vec::new();
    for (id, uses) in places.into_iter().filter(|(id, _)| is_builtin(&model.entity(*id))) {
        let named = model.entity(id).name;
        for (id, implicit) in std::iter::once((id, false)).chain(model.details(id).implies.map(|id| (id, true))) {
            let (entity, details) = (model.entity(id), model.details(id));
            let kind = if is_function(&entity) { BuiltinKind::Function } else { BuiltinKind::Variable };
            let signature = details.code.trim_start_matches("fn ").to_owned();
            let (name, uses, reason) = (entity.name, uses.clone(), implicit.then(|| format!("`{named}` reads it")));
            found.extend(details.spirv.map(|spirv| BuiltinUse {
                name,
                kind,
                signature,
                spirv,
                implicit,
                reason,
                uses,
            }));
        }
    }
    if workspace::language(program.db, program.root) != Language::Wgsl {
        found.extend(implied_builtins(program.db, program.root).iter().map(BuiltinUse::implied));
    }
    found.sort_by_cached_key(|it| {
        (it.kind == BuiltinKind::Function, it.name.clone(), it.signature.clone(), it.spirv.clone())
    });
    found.dedup_by(|next, kept| {
        let is_same = next.signature == kept.signature && next.spirv == kept.spirv;
        if is_same {
            kept.implicit &= next.implicit;
            kept.reason.take_if(|_| !kept.implicit);
            kept.uses.append(&mut next.uses);
        }
        is_same
    });
    for builtin in &mut found {
        builtin.uses.sort_by_key(|at| (program.db.file_by_id(at.file).path(program.db), at.range));
        builtin.uses.dedup();
    }
    found
}

impl BuiltinUse {
    fn implied(&Implied { variable, reason, .. }: &Implied) -> BuiltinUse {
        BuiltinUse {
            name: variable.name.to_owned(),
            kind: BuiltinKind::Variable,
            signature: variable.declaration.to_owned(),
            spirv: variable.lowering(),
            implicit: true,
            reason: Some(reason.to_owned()),
            uses: Vec::new(),
        }
    }

    /// The form that a module keeps, with files named from `root`.
    pub fn recorded(self, sources: &Sources, root: &Path) -> Builtin {
        let place = |at: &FileRange| {
            let file = sources.get(at.file);
            let [start, end] =
                [at.range.start, at.range.end].map(|offset| file.source.position(offset, Encoding::Utf16));
            Place(file.name_from(root), [start.line, start.column, end.line, end.column])
        };
        let BuiltinUse { name, kind, signature, spirv, implicit, reason, uses } = self;
        Builtin { name, kind, signature, spirv, implicit, reason, uses: uses.iter().map(place).collect() }
    }
}
