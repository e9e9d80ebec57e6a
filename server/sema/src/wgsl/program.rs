//! The rules that no single item can be held to.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Anchor, ItemKey, Problem, Symbol, TokenRange};
use workspace::{Db, Stage};

use super::checked::{Global, GlobalKind, Storage};
use super::codes::INVALID_ATTRIBUTE;
use super::cycles::{Cut, MAX_CHAIN};
use super::directives::directives;
use super::module::Module;
use super::queries::{Item, body, global, head_cuts, items, named};
use super::report::redefinition;
use super::types::Space;
use super::uses::{call_cuts, entry_points, facts_reached, imported_items, uses};
use crate::codes;

impl Global {
    pub fn anchor(&self) -> Anchor {
        Anchor { item: self.item, tokens: TokenRange::single(self.name_token) }
    }
}

type Problems = Vec<(ItemKey, Problem)>;

/// naga copies a constant at each use, and takes some twenty times its size for that.
const MOST_CONSTANT_BYTES: u64 = 32 << 20;

#[salsa::tracked(returns(deref))]
pub fn program_problems<'db>(db: &'db dyn Db, root: Module<'db>) -> Vec<(ItemKey, Problem)> {
    let mut problems = directives(db, root).problems.clone();
    if let Some(excess) = items(db, root).get(syntax::MOST_ITEMS) {
        let message = format!("the file has over {} declarations", syntax::MOST_ITEMS);
        problems.push((excess.key(db), Problem::new(syntax::codes::LIMIT_EXCEEDED, TokenRange::single(0), message)));
    }
    problems.extend(excess_of_constants(db, root));
    let (mut ids, mut has_excess) = (FxHashMap::default(), false);
    for &item in items(db, root).iter().chain(imported_items(db, root)) {
        let (declared, module) = (global(db, item), item.module(db));
        let (key, at) = (declared.item, declared.anchor().tokens);
        if key.ordinal > 0 && key.name != Symbol::empty() {
            let first = named(db, module, key.name).map(|first| global(db, first).anchor());
            problems.extend(first.map(|first| (key, redefinition(key.name, at, first))));
        }
        // Each module has its own idea of where a cycle starts.
        let cut_in = |module| head_cuts(db, module).get(&key).or(call_cuts(db, module).get(&key));
        match cut_in(root).or_else(|| (module != root).then(|| cut_in(module))?) {
            Some(Cut::Cycle(between)) => {
                problems.push((key, Problem::new(codes::RECURSION, at, cycle(key.name, between))))
            }
            Some(Cut::TooDeep) if !std::mem::replace(&mut has_excess, true) => {
                let message = format!("`{}` starts a chain of more than {MAX_CHAIN} declarations", key.name);
                problems.push((key, Problem::new(syntax::codes::LIMIT_EXCEEDED, at, message)));
            }
            _ => {}
        }
        if let GlobalKind::Override { id: Some(id) } = declared.kind
            && let Some(earlier) = ids.insert(id, declared)
        {
            problems.push(clash(INVALID_ATTRIBUTE, declared, earlier, format!("has the id {id}")));
        }
    }
    let mut concerns = concerns_of_entry_points(db, root);
    for entry in entry_points(db, root) {
        let reached = concerns.remove(&entry).unwrap_or_default();
        stage_problems(db, global(db, entry), &reached, &mut problems);
        resource_problems(db, global(db, entry), &reached, &mut problems);
    }
    // Several entry points may lead to one mistake.
    let mut seen = FxHashSet::default();
    problems.retain(|(key, problem)| seen.insert((*key, problem.at, problem.code)));
    problems
}

/// Of what each reaches: the variables, and the functions that its stage may not run.
fn concerns_of_entry_points<'db>(db: &'db dyn Db, root: Module<'db>) -> FxHashMap<Item<'db>, Vec<Item<'db>>> {
    let mut by_stage: FxHashMap<Option<Stage>, Vec<Item<'db>>> = FxHashMap::default();
    entry_points(db, root).for_each(|entry| by_stage.entry(global(db, entry).stage()).or_default().push(entry));
    let of_stage = |(stage, entries): (Option<Stage>, Vec<Item<'db>>)| {
        let is_misfit = |item| stage.is_some_and(|stage| !uses(db, item).stages.contains(stage));
        let concern = |item| (global(db, item).storage().is_some() || is_misfit(item)).then_some(item);
        let reached = facts_reached(db, root, &entries, concern);
        entries.into_iter().zip(reached)
    };
    by_stage.into_iter().flat_map(of_stage).collect()
}

fn excess_of_constants(db: &dyn Db, root: Module<'_>) -> Option<(ItemKey, Problem)> {
    let mut bytes = 0;
    let last = items(db, root).iter().chain(imported_items(db, root)).find(|&&item| {
        bytes += uses(db, item).constant_bytes;
        bytes > MOST_CONSTANT_BYTES
    })?;
    let message = format!("constants come to over {} MiB here, counting each use", MOST_CONSTANT_BYTES >> 20);
    let Anchor { item, tokens } = global(db, *last).anchor();
    Some((item, Problem::new(syntax::codes::LIMIT_EXCEEDED, tokens, message)))
}

fn cycle(name: Symbol, between: &[Symbol]) -> String {
    let steps: Vec<_> = between.iter().map(|step| format!("`{step}`")).collect();
    let route = if steps.is_empty() { String::new() } else { format!(", by way of {}", steps.join(", ")) };
    format!("`{name}` depends on itself{route}")
}

/// `shared` completes "it ... already".
fn clash(code: &'static syntax::Code, later: &Global, earlier: &Global, shared: String) -> (ItemKey, Problem) {
    let mut problem = Problem::new(code, later.anchor().tokens, format!("`{}` {shared} already", earlier.item.name));
    problem.related(earlier.anchor(), "it is declared here");
    (later.item, problem)
}

fn stage_problems(db: &dyn Db, entry: &Global, reached: &[Item<'_>], problems: &mut Problems) {
    // The rules of naga's own stages are left to naga.
    let Some(stage @ (Stage::Vertex | Stage::Fragment | Stage::Compute)) = entry.stage() else { return };
    for &item in reached.iter().filter(|&&item| !uses(db, item).stages.contains(stage)) {
        // Calling an entry point is the mistake, whatever it does.
        if item.key(db) != entry.item && global(db, item).stage().is_some() {
            continue;
        }
        let mut subjects = FxHashSet::default();
        for restriction in body(db, item).iter().flat_map(|body| &body.checked.restrictions) {
            if !restriction.stages.contains(stage) && subjects.insert(&restriction.subject) {
                let message = format!("{} cannot be used in a {stage} shader", restriction.subject);
                let mut problem = Problem::new(restriction.code, restriction.at, message);
                problem.related(entry.anchor(), "the entry point is here");
                problems.push((item.key(db), problem));
            }
        }
    }
}

fn resource_problems(db: &dyn Db, entry: &Global, reached: &[Item<'_>], problems: &mut Problems) {
    let mut taken = FxHashMap::default();
    for variable in reached.iter().map(|&item| global(db, item)) {
        let Some(Storage { space, binding, .. }) = variable.storage() else { continue };
        if (binding.is_some() || space == Space::Immediate)
            && let Some(earlier) = taken.insert(binding, variable)
        {
            let shared = match binding {
                Some((group, binding)) => format!("has group {group} and binding {binding}"),
                None => "is the one `immediate` variable".to_owned(),
            };
            let (key, mut problem) = clash(codes::INVALID_LAYOUT, variable, earlier, shared);
            problem.related(entry.anchor(), "this entry point uses both");
            problems.push((key, problem));
        }
    }
}
