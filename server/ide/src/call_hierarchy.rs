//! Who calls a function, and whom it calls. A call inside a macro counts where the macro is used.

use sema::model::{Access, Declaration, EntityId, encloses};
use syntax::preprocess::FileRange;
use workspace::File;

use crate::program::{Program, is_function};
use crate::references::Subject;
use crate::{Across, Answer, Cancellable, Snapshot, Symbol};

/// The calls between one function and another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calls {
    pub other: Symbol,
    /// In the caller.
    pub places: Vec<FileRange>,
}

impl Snapshot {
    /// The function that is named at `offset`.
    pub fn function(self, file: File, offset: u32) -> Cancellable<Answer<Option<Symbol>>> {
        self.at(offset).analyse(file, |program| function_symbol(program, program.name_at(offset)?.1))
    }

    pub fn callers(self, file: File, offset: u32) -> Cancellable<Answer<Across<Vec<Calls>>>> {
        self.at(offset).analyse(file, |program| callers(program, offset).unwrap_or_default())
    }

    pub fn callees(self, file: File, offset: u32) -> Cancellable<Answer<Vec<Calls>>> {
        self.at(offset).analyse(file, |program| callees(program, offset).unwrap_or_default())
    }
}

/// Failing a definition, a prototype.
fn definition(program: &Program<'_>, id: EntityId) -> Option<Declaration> {
    let declarations = is_function(&program.model.entity(id)).then(|| program.model.declarations(id))?;
    declarations.into_iter().max_by_key(|declaration| declaration.is_definition)
}

fn function_symbol(program: &Program<'_>, id: EntityId) -> Option<Symbol> {
    definition(program, id).map(|declaration| Symbol::new(program, id, declaration))
}

fn grouped(mut calls: Vec<(Symbol, FileRange)>) -> Vec<Calls> {
    calls.sort_by_key(|(other, place)| (other.at, *place));
    calls.dedup();
    let group = |calls: &[(Symbol, FileRange)]| Calls {
        other: calls[0].0.clone(),
        places: calls.iter().map(|(_, place)| *place).collect(),
    };
    calls.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}

fn callers(program: &Program<'_>, offset: u32) -> Option<Across<Vec<Calls>>> {
    let Across { found, programs } = Subject::at(program, offset)?.search(program, |program, occurrences| {
        let functions: Vec<_> =
            program.files().into_iter().flat_map(|file| program.in_file(file).functions()).collect();
        let call = |at: FileRange| {
            let is_around = |whole: FileRange| whole.file == at.file && encloses(whole.range, at.range);
            let caller = functions.iter().find(|function| is_around(function.declaration.whole))?;
            Some((Symbol::new(program, caller.entity, caller.declaration), at))
        };
        occurrences
            .iter()
            .filter(|it| it.access != Access::Declare)
            .filter_map(|it| call(it.used_at()))
            .collect::<Vec<_>>()
    });
    Some(Across { found: grouped(found.concat()), programs })
}

fn callees(program: &Program<'_>, offset: u32) -> Option<Vec<Calls>> {
    let whole = definition(program, program.name_at(offset)?.1)?.whole;
    let used = program.model.expanded_occurrences(whole.file, whole.range).into_iter();
    let calls = used
        .filter(|it| it.access != Access::Declare)
        .filter_map(|it| Some((function_symbol(program, it.entity)?, it.used_at())));
    Some(grouped(calls.collect()))
}
