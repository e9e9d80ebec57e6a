//! The built-ins that a checked program uses.

use std::path::Path;

use sema::builtins::BuiltinVariable;
use sema::hir::Target;
use sema::{features, queries};
use syntax::preprocess::FileRange;
use syntax::{Anchor, Encoding, TokenRange};
use workspace::{Db, File, items, preprocessed};

use crate::render::{self, Render};
use crate::{Builtin, BuiltinKind, BuiltinUse, Place, Sources};

/// Variables and then functions, each by name. Every overload has an entry of its own.
pub(crate) fn builtins(db: &dyn Db, file: File) -> Vec<BuiltinUse> {
    let (program, features) = (preprocessed(db, file), features(db, file));
    let dialect = features.dialect();
    let mut found: Vec<BuiltinUse> = Vec::new();
    for &item in items(db, file) {
        let key = item.key(db);
        for (token, target) in queries::bodies(db, item).flat_map(|body| &body.references) {
            let locate =
                || program.locate(Anchor { item: key, tokens: TokenRange::single(*token) }).map(|located| located.at);
            match target {
                Target::Builtin(overload) => found.push(BuiltinUse {
                    name: overload.name.to_owned(),
                    kind: BuiltinKind::Function,
                    signature: Render(dialect).overload(overload),
                    spirv: render::instruction(overload, features.settings.stage),
                    implicit: false,
                    uses: Vec::from_iter(locate()),
                }),
                Target::Global(global) if !global.at.is_some_and(|at| queries::is_declaration(key, *token, at)) => {
                    let source = global.builtin.and_then(|builtin| dialect.library().source_of(builtin));
                    found.extend(global.builtin.map(|builtin| variable(builtin, false, locate())));
                    found.extend(source.map(|source| variable(source, true, locate())));
                }
                _ => {}
            }
        }
    }
    found.sort_by(|a, b| {
        (a.kind == BuiltinKind::Function, &a.name, &a.signature).cmp(&(
            b.kind == BuiltinKind::Function,
            &b.name,
            &b.signature,
        ))
    });
    found.dedup_by(|next, kept| {
        let is_same = next.signature == kept.signature;
        if is_same {
            kept.implicit &= next.implicit;
            kept.uses.append(&mut next.uses);
        }
        is_same
    });
    for builtin in &mut found {
        builtin.uses.dedup();
    }
    found
}

impl BuiltinUse {
    /// The form that a module keeps, with files named from `root`.
    pub fn recorded(self, sources: &Sources, root: &Path) -> Builtin {
        let place = |at: &FileRange| {
            let file = sources.get(at.file);
            let [start, end] =
                [at.range.start, at.range.end].map(|offset| file.source.position(offset, Encoding::Utf16));
            Place(file.name_from(root), [start.line, start.column, end.line, end.column])
        };
        let BuiltinUse { name, kind, signature, spirv, implicit, uses } = self;
        Builtin { name, kind, signature, spirv, implicit, uses: uses.iter().map(place).collect() }
    }
}

fn variable(builtin: &BuiltinVariable, implicit: bool, at: Option<FileRange>) -> BuiltinUse {
    BuiltinUse {
        name: builtin.name.to_owned(),
        kind: BuiltinKind::Variable,
        signature: builtin.declaration.to_owned(),
        spirv: render::variable_spirv(builtin),
        implicit,
        uses: Vec::from_iter(at),
    }
}
