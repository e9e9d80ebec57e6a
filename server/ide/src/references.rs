//! All the places that name one thing, in one file or in every shader that can see it.

use rustc_hash::{FxHashMap, FxHashSet};
use sema::model::{self, Access, Entity, EntityId, Kind, Written, encloses};
use syntax::preprocess::{FileId, FileRange};
use workspace::File;

use crate::program::{Program, is_builtin};
use crate::{Across, Answer, Cancellable, Snapshot, spvasm};

/// One mention of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub at: FileRange,
    pub is_definition: bool,
    pub is_write: bool,
}

impl Snapshot {
    /// Every mention in `file` of the name at `offset`, in the order of the text.
    pub fn occurrences(self, file: File, offset: u32) -> Cancellable<Answer<Vec<Occurrence>>> {
        let in_file = |program: &Program<'_>| {
            let mut found = Subject::at(program, offset).map(|it| it.occurrences(program)).unwrap_or_default();
            found.retain(|occurrence| occurrence.at.file == program.file);
            listed(found)
        };
        self.at(offset).analyse_or(file, in_file, |text| spvasm::occurrences(text, offset as usize))
    }

    /// Every mention in the project.
    pub fn references(self, file: File, offset: u32) -> Cancellable<Answer<Across<Vec<Occurrence>>>> {
        let everywhere = |program: &Program<'_>| {
            let Some(subject) = Subject::at(program, offset) else { return Across::default() };
            let Across { found, programs } = subject.search(program, |_, occurrences| occurrences);
            let mut found = found.concat();
            found.retain(|it| !program.db.file_by_id(it.at.file).is_built_in(program.db));
            Across { found: listed(found), programs }
        };
        let in_assembly = |text: &_| Across { found: spvasm::occurrences(text, offset as usize), programs: Vec::new() };
        self.at(offset).analyse_or(file, everywhere, in_assembly)
    }
}

/// One for each place.
fn listed(mut found: Vec<model::Occurrence>) -> Vec<Occurrence> {
    found.sort_by_key(|it| (it.at, it.access != Access::Declare, it.access != Access::Write));
    found.dedup_by_key(|occurrence| occurrence.at);
    let convert = |it: model::Occurrence| Occurrence {
        at: it.at,
        is_definition: it.access == Access::Declare,
        is_write: it.access != Access::Read,
    };
    found.into_iter().map(convert).collect()
}

/// A thing that can be recognised in other programs too, by where it is declared.
pub(crate) struct Subject {
    pub entity: Entity,
    places: Vec<FileRange>,
}

impl Subject {
    pub fn at(program: &Program<'_>, offset: u32) -> Option<Subject> {
        let (_, id) = program.name_at(offset)?;
        let places = program.model.declarations(id).iter().map(|declaration| declaration.name).collect();
        Some(Subject { entity: program.model.entity(id), places })
    }

    /// Whether the language or a host declares it.
    pub fn is_built_in(&self, program: &Program<'_>) -> bool {
        is_builtin(&self.entity) || self.places.iter().any(|at| program.db.file_by_id(at.file).is_built_in(program.db))
    }

    pub fn is(&self, program: &Program<'_>, id: EntityId) -> bool {
        let other = program.model.entity(id);
        if other.name != self.entity.name || is_builtin(&self.entity) {
            return other.name == self.entity.name && is_builtin(&other) && other.kind == self.entity.kind;
        }
        let is_own = |at: FileRange| self.places_in(program, at.file).any(|place| place.range == at.range);
        program.model.declarations(id).iter().any(|declaration| is_own(declaration.name))
    }

    /// Another shader may include the file by another path.
    fn places_in<'a>(&'a self, program: &'a Program<'_>, id: FileId) -> impl Iterator<Item = &'a FileRange> {
        let (db, file) = (program.db, |id| program.db.file_by_id(id));
        self.places.iter().filter(move |place| place.file == id || file(place.file).is_alias_of(db, file(id)))
    }

    pub fn occurrences(&self, program: &Program<'_>) -> Vec<model::Occurrence> {
        let mut verdicts = FxHashMap::default();
        let mut found = program.model.occurrences_of(&self.entity.name);
        let unchecked = self.unchecked_words(program, &found);
        found.retain(|it| *verdicts.entry(it.entity).or_insert_with(|| self.is(program, it.entity)));
        let Some(first) = found.first().copied() else { return found };
        for (program, index) in unchecked.into_iter().filter(|(program, index)| self.would_be_meant(program, *index)) {
            let at = program.place(program.text.range(index));
            found.push(model::Occurrence { at, access: Access::Read, written: Written::InPlace, ..first });
        }
        found
    }

    /// Its namesakes in the code that the checker has no meaning for: in a branch of `#if` that is not
    /// taken, a statement that does not parse, or a part of a template that depends on its arguments.
    pub fn unchecked_words<'a>(
        &self,
        program: &Program<'a>,
        checked: &[model::Occurrence],
    ) -> Vec<(Program<'a>, usize)> {
        let checked: FxHashSet<FileRange> = checked.iter().map(|occurrence| occurrence.at).collect();
        let mut found = Vec::new();
        for program in program.files().into_iter().map(|file| program.in_file(file)) {
            let text = program.text;
            let is_unchecked = |&index: &usize| {
                text.spelling(index) == self.entity.name
                    && !checked.contains(&program.place(text.range(index)))
                    && text.directive_of(index).is_none()
                    && program.placed_word(index).is_none()
            };
            found.extend(text.indices().filter(is_unchecked).map(|index| (program, index)));
        }
        found
    }

    fn would_be_meant(&self, program: &Program<'_>, index: usize) -> bool {
        match program.look_up(index) {
            Some(meaning) => self.is(program, meaning),
            // It may be another branch's declaration of the same thing.
            None => {
                !program.is_qualified(index)
                    && program.is_switched_off(index)
                    && self.is_declared_in_sibling(program, index)
            }
        }
    }

    /// Whether a declaration of it stands in a block around the lexeme, or at file scope.
    fn is_declared_in_sibling(&self, program: &Program<'_>, index: usize) -> bool {
        let (text, here) = (program.text, program.text.range(index));
        self.places_in(program, program.file).any(|place| {
            let block = text.parent(text.index_from(place.range.start));
            block.is_none_or(|opener| encloses(text.span(opener, text.partner(opener).unwrap_or(opener)), here))
        })
    }

    /// Visits the program in hand, and every other one that reads a file where it is declared.
    pub fn search<T>(
        &self,
        own: &Program<'_>,
        visit: impl Fn(&Program<'_>, Vec<model::Occurrence>) -> T,
    ) -> Across<Vec<T>> {
        let mut result = Across { found: vec![visit(own, self.occurrences(own))], programs: Vec::new() };
        if self.is_built_in(own) || matches!(self.entity.kind, Kind::Local | Kind::Parameter) {
            return result;
        }
        let reads_others = |text: &str| ["include", "import", "::"].iter().any(|sign| text.contains(sign));
        let db = own.db;
        // A prelude is read by shaders that never say so.
        let has_preludes = !workspace::options(db, own.root).preludes.is_empty();
        let mut shaders = own.project.shaders(db, Some(own.root), |text| has_preludes || reads_others(text));
        shaders.extend(Some(own.root.whole(db)).filter(|whole| !shaders.contains(whole)));
        for &root in shaders.iter().flat_map(|&file| workspace::stage_roots(db, file)).filter(|&&it| it != own.root) {
            own.project.read(own.db, root, |other| {
                if other.files().into_iter().any(|file| self.places_in(other, file).next().is_some()) {
                    result.found.push(visit(other, self.occurrences(other)));
                    result.programs.push(other.sources());
                }
            });
        }
        result
    }
}
