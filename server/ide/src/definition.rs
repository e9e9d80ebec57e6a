//! Going from a name to where it, or its type, is declared; and from an include to its file.

use sema::model::{EntityId, Include, encloses};
use syntax::TextRange;
use syntax::preprocess::FileRange;
use workspace::File;

use crate::program::{Program, is_builtin};
use crate::{Answer, Cancellable, Snapshot, spvasm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Definition,
    /// A function's prototypes, if it has any.
    Declaration,
    TypeDefinition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Source(FileRange),
    Builtin(BuiltinPage),
}

/// The declarations of one built-in name, as a file to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuiltinPage {
    pub file_name: String,
    pub text: String,
    /// The name in the declaration that was asked about.
    pub range: TextRange,
}

impl Snapshot {
    pub fn go_to(self, file: File, offset: u32, goal: Goal) -> Cancellable<Answer<Vec<Destination>>> {
        self.at(offset).analyse_or(
            file,
            |program| go_to(program, offset, goal).unwrap_or_default(),
            |text| {
                let found = spvasm::occurrences(text, offset as usize).into_iter();
                let definitions = found.filter(|it| it.is_definition && goal != Goal::TypeDefinition);
                definitions.map(|it| Destination::Source(it.at)).collect()
            },
        )
    }

    pub fn links(self, file: File) -> Cancellable<Answer<Vec<Include>>> {
        self.analyse(file, |program| {
            let mut links = program.each_stage(|stage| stage.model.includes(stage.file)).concat();
            links.retain(|link| !program.db.file_by_id(link.target).is_built_in(program.db));
            links.sort_by_key(|link| link.range);
            links.dedup();
            links
        })
    }
}

fn go_to(program: &Program<'_>, offset: u32, goal: Goal) -> Option<Vec<Destination>> {
    let model = program.model;
    let cursor = TextRange::new(offset, offset);
    if let Some(include) = model.includes(program.file).iter().find(|include| encloses(include.range, cursor)) {
        return Some(vec![place(program, FileRange { file: include.target, range: TextRange::default() })]);
    }
    let index = program.text.word_at(offset)?;
    let mut targets: Vec<EntityId> = program.occurrences_at(index).iter().map(|it| it.entity).collect();
    if targets.is_empty() && program.placed_word(index).is_none() {
        targets.extend(program.look_up(index));
    }
    if targets.is_empty()
        && goal != Goal::TypeDefinition
        && let Some(declaration) = program.switched_off_declaration(index)
    {
        return Some(vec![Destination::Source(program.place(program.text.range(declaration)))]);
    }
    if goal == Goal::TypeDefinition {
        let types = targets.iter().filter_map(|&id| model.entity(id).ty).map(|ty| model.ty(ty));
        targets = types.filter_map(|ty| ty.declared_by.or_else(|| model.builtin(&ty.name))).collect();
    }
    let mut found = Vec::new();
    for destination in targets.into_iter().flat_map(|id| destinations(program, id, goal)) {
        found.extend((!found.contains(&destination)).then_some(destination));
    }
    Some(found)
}

fn destinations(program: &Program<'_>, id: EntityId, goal: Goal) -> Vec<Destination> {
    if is_builtin(&program.model.entity(id)) {
        return vec![Destination::Builtin(builtin_page(program, id))];
    }
    let mut declarations = program.model.declarations(id);
    let wants_definition = goal != Goal::Declaration;
    if declarations.iter().any(|it| it.is_definition == wants_definition) {
        declarations.retain(|it| it.is_definition == wants_definition);
    }
    declarations.into_iter().map(|declaration| place(program, declaration.name)).collect()
}

/// A host's declarations lie in no file, so they get a page too.
fn place(program: &Program<'_>, at: FileRange) -> Destination {
    let (db, file) = (program.db, program.db.file_by_id(at.file));
    if !file.is_built_in(db) {
        return Destination::Source(at);
    }
    let file_name = file.path(db).file_name().unwrap_or_default().display().to_string();
    Destination::Builtin(BuiltinPage { file_name, text: file.source(db).text(), range: at.range })
}

fn builtin_page(program: &Program<'_>, id: EntityId) -> BuiltinPage {
    let (model, name) = (program.model, program.model.entity(id).name);
    let signatures = model.signatures(id);
    let mut entries: Vec<(EntityId, String)> =
        signatures.iter().map(|it| (it.entity.unwrap_or(id), it.label.clone())).collect();
    if signatures.iter().all(|signature| !signature.is_selected) {
        entries.insert(0, (id, model.details(id).code));
    }
    let (mut text, mut range, mut last_comment) = (String::new(), None, None);
    for (entity, code) in entries {
        let comment = program.documentation(entity, &model.details(entity)).unwrap_or_default();
        if last_comment.as_ref() != Some(&comment) {
            text.extend(last_comment.is_some().then_some('\n'));
            text.extend(comment.lines().map(|line| format!("/// {line}\n")));
            last_comment = Some(comment);
        }
        if entity == id && range.is_none() {
            let within = code.find(&format!("{name}(")).or_else(|| code.find(&name));
            let start = (text.len() + within.unwrap_or(0)) as u32;
            range = Some(TextRange::new(start, start + within.map_or(0, |_| name.len() as u32)));
        }
        text += &format!("{code};\n");
    }
    let stem: String = name.chars().filter(|character| character.is_alphanumeric() || *character == '_').collect();
    BuiltinPage { file_name: format!("{stem}.{}", model.vocabulary().language), text, range: range.unwrap_or_default() }
}
