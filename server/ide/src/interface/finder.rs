//! Finds the source of what reflection knows only by name.

use std::cell::RefCell;

use codegen::spirv_source::AssembledText;
use rustc_hash::FxHashMap;
use sema::model::{Entity, Kind, LexemeKind, Node, Role};
use syntax::TextRange;
use syntax::preprocess::FileRange;

use crate::program::{Program, is_function};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    In,
    Out,
}

struct Declared {
    entity: Entity,
    /// The struct or block that holds it.
    owner: Option<String>,
    name: FileRange,
    whole: FileRange,
}

pub(super) struct Finder<'a> {
    /// The start of the shader, for what is written nowhere.
    pub top: FileRange,
    by_name: FxHashMap<String, Vec<Declared>>,
    program: Option<Program<'a>>,
    assembly: Option<&'a AssembledText>,
    /// For each entry point, by the place of its name.
    signatures: RefCell<FxHashMap<(FileRange, Direction), Words>>,
}

/// Where each is first written, by its lower case.
type Words = FxHashMap<String, FileRange>;

impl<'a> Finder<'a> {
    pub fn of_program(program: &Program<'a>) -> Finder<'a> {
        let mut by_name: FxHashMap<String, Vec<Declared>> = FxHashMap::default();
        program
            .each_stage(declarations)
            .into_iter()
            .flatten()
            .for_each(|it| by_name.entry(it.entity.name.clone()).or_default().push(it));
        let (top, signatures) = (program.place(TextRange::new(0, 0)), RefCell::default());
        Finder { top, by_name, program: Some(*program), assembly: None, signatures }
    }

    pub fn of_assembly(assembly: &'a AssembledText) -> Finder<'a> {
        let (by_name, signatures) = Default::default();
        Finder { top: assembly.at(&(0..0)), by_name, program: None, assembly: Some(assembly), signatures }
    }

    /// The first that `rank` puts highest, among those that it takes at all.
    fn best(&self, name: &str, rank: impl Fn(&Declared) -> Option<u8>) -> Option<&Declared> {
        let ranked = self.by_name.get(name)?.iter().filter_map(|it| Some((rank(it)?, it)));
        ranked.min_by_key(|(rank, _)| std::cmp::Reverse(*rank)).map(|(_, it)| it)
    }

    pub fn global(&self, name: &str) -> Option<FileRange> {
        let in_assembly = || {
            let (assembly, quoted) = (self.assembly?, format!("\"{name}\""));
            assembly.text.find(&quoted).map(|start| assembly.at(&(start..start + quoted.len())))
        };
        self.best(name, |it| Some(it.owner.is_none().into())).map(|it| it.name).or_else(in_assembly)
    }

    /// `owner` may be the type of an array.
    pub fn member(&self, owner: &str, name: &str) -> Option<FileRange> {
        let owner = owner.split('[').next();
        let own = self.best(name, |it| (it.owner.as_deref() == owner).then_some(0));
        own.map(|it| it.name).or_else(|| self.global(name))
    }

    /// It is a global, a block, or else a word in the signature of an entry point or in a struct that is named there.
    pub fn varying(&self, name: &str, ty: &str, direction: Direction, entry_points: &[String]) -> FileRange {
        let role = if direction == Direction::In { Role::Input } else { Role::Output };
        let global = self.best(name, |it| (it.entity.role == role && it.owner.is_none()).then_some(0));
        let entry = entry_points.iter().find_map(|name| self.best(name, |it| is_function(&it.entity).then_some(0)));
        let in_signature = || self.in_signature(entry?, name, direction);
        let found = global.map(|it| it.name).or_else(in_signature).or_else(|| self.global(name));
        found.or_else(|| self.global(ty)).or(entry.map(|it| it.name)).unwrap_or(self.top)
    }

    pub fn parameter(&self, function: &str, name: &str) -> Option<FileRange> {
        let function = self.best(function, |it| is_function(&it.entity).then_some(0))?;
        self.words(function.whole, "{").into_iter().rfind(|(word, _)| *word == name).map(|(_, at)| at)
    }

    fn in_signature(&self, entry: &Declared, name: &str, direction: Direction) -> Option<FileRange> {
        let mut signatures = self.signatures.borrow_mut();
        let words = signatures.entry((entry.name, direction)).or_insert_with(|| self.signature(entry, direction));
        words.get(&name.to_ascii_lowercase()).copied()
    }

    fn signature(&self, entry: &Declared, direction: Direction) -> Words {
        let result = entry.entity.ty.zip(self.program).map(|(ty, program)| program.model.ty(ty).name);
        let signature = self.words(entry.whole, "{");
        let structs = signature
            .iter()
            .filter_map(|(word, _)| self.best(word, |it| (it.entity.kind == Kind::Struct).then_some(0)));
        let (results, parameters): (Vec<_>, Vec<_>) = structs.partition(|it| Some(&it.entity.name) == result.as_ref());
        let inside = |structs: Vec<&Declared>| structs.into_iter().flat_map(|it| self.words(it.whole, "")).collect();
        let mut scopes = [signature.clone(), inside(parameters), inside(results)];
        if direction == Direction::Out {
            scopes.rotate_right(1);
        }
        let mut words = Words::default();
        for (word, at) in scopes.concat() {
            // A semantic's index is 0 whether it is written or not.
            for spelling in [Some(word), word.strip_suffix('0')].into_iter().flatten() {
                words.entry(spelling.to_ascii_lowercase()).or_insert(at);
            }
        }
        words
    }

    /// Those within `at`, up to the punctuation `end`.
    fn words(&self, at: FileRange, end: &str) -> Vec<(&'a str, FileRange)> {
        let Some(text) = self.program.map(|program| program.in_file(at.file).text) else { return Vec::new() };
        let inside = text.touching(at.range).take_while(|&index| text.spelling(index) != end);
        let words = inside.filter(|&index| text.is(index, LexemeKind::Word));
        words.map(|index| (text.spelling(index), FileRange { range: text.range(index), ..at })).collect()
    }
}

/// All that the program's own files declare outside functions, in order.
fn declarations(program: &Program<'_>) -> Vec<Declared> {
    fn collect(program: &Program<'_>, nodes: Vec<Node>, owner: Option<&str>, found: &mut Vec<Declared>) {
        for Node { entity, declaration, children } in nodes.into_iter().filter(|node| node.declaration.is_definition) {
            let entity = program.model.entity(entity);
            collect(program, children, Some(entity.name.as_str()).filter(|_| entity.kind != Kind::Namespace), found);
            if !entity.name.is_empty() {
                found.push(Declared {
                    entity,
                    owner: owner.map(str::to_owned),
                    name: declaration.name,
                    whole: declaration.whole,
                });
            }
        }
    }
    let mut found = Vec::new();
    for file in program.files().into_iter().filter(|&file| !program.db.file_by_id(file).is_built_in(program.db)) {
        collect(program, program.model.outline(file), None, &mut found);
    }
    found
}
