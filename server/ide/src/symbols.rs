//! What a file declares, and what the project does.

use sema::model::{Access, Declaration, EntityId, Filter, Kind, Node};
use syntax::preprocess::FileRange;
use workspace::File;

use crate::program::Program;
use crate::{Across, Answer, Cancellable, Snapshot};

const MOST_MATCHES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// A variable's type, or a function's signature.
    pub detail: String,
    pub at: FileRange,
    /// It encloses `at`.
    pub whole: FileRange,
    pub children: Vec<Symbol>,
}

impl Symbol {
    pub(crate) fn new(program: &Program<'_>, id: EntityId, declaration: Declaration) -> Symbol {
        let (model, entity) = (program.model, program.model.entity(id));
        let detail = match entity.kind {
            Kind::Function | Kind::Method => model.details(id).code,
            Kind::Struct | Kind::Enum => String::new(),
            _ => entity.ty.map(|ty| model.ty(ty).name).unwrap_or_default(),
        };
        let (at, whole) = (declaration.name, declaration.whole);
        let whole = if whole.file == at.file { FileRange { range: whole.range.cover(at.range), ..at } } else { at };
        Symbol { name: entity.name, kind: entity.kind, detail, at, whole, children: Vec::new() }
    }
}

impl Snapshot {
    pub fn symbols(self, file: File) -> Cancellable<Answer<Vec<Symbol>>> {
        self.analyse(file, |program| {
            let mut found = program.each_stage(symbols).concat();
            found.sort_by_key(|symbol| symbol.at);
            found.dedup_by(|a, b| (a.at, &a.name) == (b.at, &b.name));
            found
        })
    }

    /// Those whose names have the query's letters in order, the closest first. They have no children,
    /// and a member's `detail` is its struct.
    pub fn project_symbols(self, query: &str) -> Cancellable<Across<Vec<Symbol>>> {
        let lower_case = query.to_lowercase();
        self.search(|db, project| {
            let mut result = Across::<Vec<Symbol>>::default();
            let mut roots = project.shaders(db, None, |text| matching_words(text, query).next().is_some());
            roots.sort_by_cached_key(|root| {
                matching_words(&root.source(db).text(), query).map(|word| distance(word, &lower_case)).min()
            });
            // Each file that is read stays in memory, and a short query matches in all of them.
            for root in roots {
                if result.found.len() >= MOST_MATCHES {
                    break;
                }
                project.read(db, root, |program| {
                    collect_matches(symbols(program), "", Filter::new(query), &mut result.found);
                    result.programs.push(program.sources());
                });
            }
            result.found.sort_by_cached_key(|symbol| distance(&symbol.name, &lower_case));
            result.found.truncate(MOST_MATCHES);
            result
        })
    }
}

fn symbols(program: &Program<'_>) -> Vec<Symbol> {
    fn convert(program: &Program<'_>, node: Node) -> Symbol {
        let children = node.children.into_iter().map(|child| convert(program, child)).collect();
        Symbol { children, ..Symbol::new(program, node.entity, node.declaration) }
    }
    let mut found: Vec<Symbol> =
        program.model.outline(program.file).into_iter().map(|it| convert(program, it)).collect();
    found.extend(macros(program));
    found.retain(|symbol| !symbol.name.is_empty() && symbol.at.file == program.file);
    found.sort_by_key(|symbol| symbol.at.range.start);
    found.dedup();
    found
}

fn macros(program: &Program<'_>) -> impl Iterator<Item = Symbol> {
    let text = program.text;
    text.directives.iter().filter(|directive| text.directive_name(directive) == "define").filter_map(|directive| {
        let name = program.occurrences_at(directive.start + 2).into_iter().find(|it| it.access == Access::Declare)?;
        let whole = program.place(text.span(directive.start, directive.end - 1));
        Some(Symbol::new(program, name.entity, Declaration { name: name.at, whole, is_definition: true }))
    })
}

fn matching_words<'a>(text: &'a str, query: &'a str) -> impl Iterator<Item = &'a str> {
    let filter = Filter::new(query);
    text.split(|c: char| c != '_' && !c.is_alphanumeric()).filter(move |word| filter.passes(word))
}

/// `query` is in lower case.
fn distance(name: &str, query: &str) -> (usize, usize) {
    (name.to_lowercase().find(query).unwrap_or(usize::MAX), name.len())
}

fn collect_matches(symbols: Vec<Symbol>, container: &str, filter: Filter<'_>, found: &mut Vec<Symbol>) {
    for mut symbol in symbols {
        collect_matches(std::mem::take(&mut symbol.children), &symbol.name, filter, found);
        if filter.passes(&symbol.name) {
            found.push(Symbol { detail: container.to_owned(), ..symbol });
        }
    }
}
