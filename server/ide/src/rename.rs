//! Renaming, which refuses whatever would change the meaning of any shader.

use rustc_hash::FxHashMap;
use sema::model::{Access, Entity, EntityId, Filter, Kind, Occurrence, WordKind, Written, encloses};
use syntax::preprocess::FileRange;
use syntax::{Encoding, TextRange};
use workspace::File;

use crate::program::Program;
use crate::references::Subject;
use crate::{Across, Answer, Cancellable, Snapshot, spvasm};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub at: FileRange,
    pub new_text: String,
}

/// Why something cannot be renamed, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

/// `None` in a language that has no rename.
pub type Renaming<T> = Option<Result<T, Refusal>>;

impl Snapshot {
    /// The part of the text that a rename at `offset` would replace.
    pub fn prepare_rename(self, file: File, offset: u32) -> Cancellable<Answer<Renaming<TextRange>>> {
        self.at(offset).analyse_or(
            file,
            |program| Some(renamable(program, offset).map(|(range, _)| range)),
            |text| Some(spvasm::prepare_rename(text, offset as usize)),
        )
    }

    /// The edits come file by file.
    pub fn rename(self, file: File, offset: u32, name: &str) -> Cancellable<Answer<Across<Renaming<Vec<TextEdit>>>>> {
        let alone = |found| Across { found: Some(found), programs: Vec::new() };
        let in_source = |program: &Program<'_>| match rename(program, offset, name) {
            Ok(Across { found, programs }) => Across { found: Some(Ok(found)), programs },
            Err(refusal) => alone(Err(refusal)),
        };
        self.at(offset).analyse_or(file, in_source, |text| alone(spvasm::rename(text, offset as usize, name)))
    }
}

fn refuse<T>(reason: String) -> Result<T, Refusal> {
    Err(Refusal(reason))
}

fn renamable(program: &Program<'_>, offset: u32) -> Result<(TextRange, Subject), Refusal> {
    let word = program.text.word_at(offset).map(|index| program.text.range(index));
    if let Some((range, id)) = program.name_at(offset)
        && let Some(what) = program.model.named_elsewhere(id)
    {
        return refuse(format!("`{}` is {what}", program.text.slice(range)));
    }
    match word.zip(Subject::at(program, offset)) {
        None => refuse("there is nothing to rename here".into()),
        Some((_, subject)) if subject.is_built_in(program) => refuse(format!("`{}` is built in", subject.entity.name)),
        Some(found) => Ok(found),
    }
}

fn rename(program: &Program<'_>, offset: u32, name: &str) -> Result<Across<Vec<TextEdit>>, Refusal> {
    let (_, subject) = renamable(program, offset)?;
    if name == subject.entity.name {
        return Ok(Across::default());
    }
    let Across { found, programs } = subject.search(program, |program, occurrences| {
        check_spelling(program, name)?;
        check_macros(program, &subject, &occurrences)?;
        check_unknown_owners(program, &subject)?;
        check_clashes(program, &subject, &occurrences, name)?;
        Ok(occurrences)
    });
    let mut places: Vec<FileRange> =
        found.into_iter().collect::<Result<Vec<_>, _>>()?.iter().flatten().map(|it| it.at).collect();
    if places.iter().any(|at| program.db.file_by_id(at.file).is_built_in(program.db)) {
        return refuse(format!("the host calls `{}` by that name", subject.entity.name));
    }
    keep_one_path_for_each_file(program, &mut places);
    places.sort();
    places.dedup();
    Ok(Across { found: places.into_iter().map(|at| TextEdit { at, new_text: name.to_owned() }).collect(), programs })
}

/// An editor would apply the edits for two paths to one file twice. An open document's path is preferred.
fn keep_one_path_for_each_file(program: &Program<'_>, places: &mut Vec<FileRange>) {
    let (db, mut chosen) = (program.db, FxHashMap::default());
    places.sort_by_key(|at| !program.project.open.contains(&db.file_by_id(at.file)));
    places.retain_mut(|at| {
        let file = db.file_by_id(at.file);
        let first = db.real_path(file.path(db)).map_or(file, |path| *chosen.entry(path).or_insert(file));
        at.file = first.id(db);
        file.is_alias_of(db, first)
    });
}

/// Such as `light.glsl:12`.
fn line_of(program: &Program<'_>, at: FileRange) -> String {
    let file = program.db.file_by_id(at.file);
    let line = file.source(program.db).position(at.range.start, Encoding::Utf8).line + 1;
    format!("{}:{line}", file.path(program.db).file_name().unwrap_or_default().display())
}

fn check_spelling(program: &Program<'_>, name: &str) -> Result<(), Refusal> {
    let is_word = name.starts_with(|first: char| first == '_' || first.is_alphabetic())
        && name.chars().all(|character| character == '_' || character.is_alphanumeric());
    if !is_word {
        return refuse(format!("`{name}` is not a name"));
    }
    let keyword = || program.model.vocabulary().word(WordKind::Keyword, name).map(|_| "it is a keyword".to_owned());
    program
        .model
        .reserved(name)
        .or_else(keyword)
        .map_or(Ok(()), |why| refuse(format!("`{name}` cannot be used: {why}")))
}

fn check_macros(program: &Program<'_>, subject: &Subject, own: &[Occurrence]) -> Result<(), Refusal> {
    let old = &subject.entity.name;
    if let Some(pasted) = own.iter().find(|occurrence| occurrence.written == Written::Pasted) {
        return refuse(format!("at {}, a macro makes the name `{old}` by pasting", line_of(program, pasted.at)));
    }
    let namesakes = program.model.occurrences_of(old).into_iter();
    let mut shared = namesakes.filter(|other| own.iter().any(|it| it.at == other.at && it.entity != other.entity));
    if let Some(other) = shared.find(|other| !subject.is(program, other.entity)) {
        return refuse(format!("at {}, a macro uses `{old}` for something else too", line_of(program, other.at)));
    }
    for file in program.files() {
        let Some(range) = own.iter().filter(|it| it.at.file == file).map(|it| it.at.range).reduce(TextRange::cover)
        else {
            continue;
        };
        for pasted in program.model.occurrences(file, range).iter().filter(|it| it.written == Written::Pasted) {
            let made = program.model.entity(pasted.entity).name;
            let is_argument = |it: &Occurrence| {
                it.at.file == file
                    && encloses(pasted.at.range, it.at.range)
                    && it.at.range.start > pasted.at.range.start
            };
            if made.contains(old) && own.iter().any(is_argument) {
                return refuse(format!("at {}, a macro pastes `{old}` into `{made}`", line_of(program, pasted.at)));
            }
        }
    }
    Ok(())
}

/// After a `.` or `::` whose left is of no known type, the name may or may not be the subject's.
fn check_unknown_owners(program: &Program<'_>, subject: &Subject) -> Result<(), Refusal> {
    let Entity { name, kind, .. } = &subject.entity;
    if !matches!(kind, Kind::Member | Kind::Method | Kind::Constant | Kind::Enumerant) {
        return Ok(());
    }
    let is_open = |(program, index): &(Program<'_>, usize)| {
        let has_known_owner = match program.text.before(*index) {
            "." | "->" => {
                *kind == Kind::Constant || index.checked_sub(2).and_then(|last| program.operand_type(last)).is_some()
            }
            "::" => program.look_up(*index).is_some(),
            _ => true,
        };
        !has_known_owner && !program.is_switched_off(*index)
    };
    match subject.unchecked_words(program, &program.model.occurrences_of(name)).into_iter().find(is_open) {
        Some((program, index)) => {
            let at = line_of(&program, program.place(program.text.range(index)));
            refuse(format!("at {at}, there is no telling whose `{name}` is meant"))
        }
        None => Ok(()),
    }
}

fn is_at_file_scope(entity: &Entity) -> bool {
    matches!(entity.kind, Kind::Global | Kind::Function | Kind::Struct | Kind::Type | Kind::Enum | Kind::Macro)
}

fn check_clashes(program: &Program<'_>, subject: &Subject, own: &[Occurrence], name: &str) -> Result<(), Refusal> {
    let (model, entity) = (program.model, &subject.entity);
    let Some(first) = own.first() else { return Ok(()) };
    if is_at_file_scope(entity) && model.builtin(name).is_some() {
        return refuse(format!("`{name}` is built in"));
    }
    let text = program.in_file(first.at.file).text;
    let directive =
        text.directive_of(text.index_from(first.at.range.start)).filter(|_| first.written == Written::InPlace);
    if entity.kind == Kind::Parameter && directive.is_some_and(|it| it.clone().any(|word| text.spelling(word) == name))
    {
        return refuse(format!("the macro already uses `{name}`"));
    }
    let others = model.occurrences_of(name);
    let owner = model.entity(first.entity).owner;
    let clashes = |occurrence: &&Occurrence| {
        let other = model.entity(occurrence.entity);
        other.kind == Kind::Macro
            || entity.kind == Kind::Macro
            || (owner.is_some() && other.owner == owner)
            || (is_at_file_scope(entity) && is_at_file_scope(&other))
    };
    if let Some(other) = others.iter().find(clashes) {
        let at = model.declarations(other.entity).first().map_or(other.at, |declaration| declaration.name);
        return refuse(format!("`{name}` already means something else, at {}", line_of(program, at)));
    }
    let ids = |occurrences: &[Occurrence]| occurrences.iter().map(|it| it.entity).collect::<Vec<_>>();
    let (own_ids, other_ids) = (ids(own), ids(&others));
    for (occurrences, mine, rivals) in [(own, &own_ids, &other_ids), (&others, &other_ids, &own_ids)] {
        if let Some(hidden) =
            occurrences.iter().find(|it| !rivals.is_empty() && is_contested(program, it, mine, rivals))
        {
            return refuse(format!(
                "at {}, two things called `{name}` would clash",
                line_of(program, hidden.used_at())
            ));
        }
    }
    Ok(())
}

/// Whether a rival would hide what an occurrence names, or be declared in the same scope.
fn is_contested(program: &Program<'_>, occurrence: &Occurrence, mine: &[EntityId], rivals: &[EntityId]) -> bool {
    let (model, at) = (program.model, occurrence.used_at());
    let written = program.in_file(occurrence.at.file);
    if written.is_qualified(written.text.index_from(occurrence.at.range.start)) {
        return false;
    }
    let depths = |offset| {
        let visible = model.visible(at.file, offset, Filter::default());
        [mine, rivals].map(|ids| visible.iter().filter(|it| ids.contains(&it.entity)).map(|it| it.depth).max())
    };
    if occurrence.access != Access::Declare {
        let [own, rival] = depths(at.range.start);
        return rival.is_some() && rival >= own;
    }
    // It comes into scope after its declaration, or for a parameter with the function's body.
    let text = program.in_file(at.file).text;
    let rest = text.index_from(at.range.end)..text.indices().end;
    rest.into_iter().find(|&index| matches!(text.spelling(index), ";" | "{")).is_some_and(|index| {
        let [own, rival] = depths(text.range(index).end);
        own.is_some() && own == rival
    })
}
