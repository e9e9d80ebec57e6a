//! Runs the lints: once for each item, and then over the items' results for what concerns the program.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Anchor, Severity, Symbol, TokenRange};
use workspace::{Db, Diagnostic, File, Item, items, preprocessed};

use super::flow::{outline, span};
use super::mentions::{place_chain, written_places};
use super::placement::{layouts, placements};
use crate::call_graph::call_graph;
use crate::constant::Value;
use crate::definitions::DefinitionKind;
use crate::each_item::{OfEach, of_each_item};
use crate::features;
use crate::hir::{Body, ExprKind, Function, Purpose};
use crate::interface::interface;
use crate::lints::{self, Divergence, Finding, codes};
use crate::model::flow::Collective;
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::queries::{bodies, body, declarations, declared, functions};
use crate::types::Ty;

#[derive(Default, PartialEq, Eq)]
struct ItemLints {
    findings: Vec<Finding>,
    /// Its function or its methods, by key.
    functions: Vec<(Symbol, Divergence)>,
    written_outputs: Vec<Symbol>,
    /// It has an error, which may hide reads and writes.
    is_broken: bool,
}

fn is_broken(body: &Body) -> bool {
    body.problems.iter().any(|problem| problem.code.severity == Severity::Error)
        || body.exprs.iter().any(|expr| expr.ty.is_error() || expr.kind == ExprKind::Value(Value::Error))
}

#[salsa::tracked]
fn item_lints<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<ItemLints> {
    if bodies(db, item).any(is_broken) {
        return Arc::new(ItemLints { is_broken: true, ..ItemLints::default() });
    }
    let own = declared(db, item).function.iter().zip(body(db, item));
    let is_own_method = |it: &&Function| it.purpose == Purpose::Method && it.signature.at.item == item.key(db);
    let mut result = ItemLints::default();
    for (signature, body) in own.chain(functions(db, item).filter(is_own_method).map(|it| (&it.signature, &it.body))) {
        // The outline has no jumps.
        if body.has_labels() {
            continue;
        }
        let flow = outline(body, signature, features(db, item.root(db)).settings.stage);
        let mut divergence = lints::divergence(&flow);
        result.findings.extend(lints::in_function(&flow).into_iter().chain(std::mem::take(&mut divergence.findings)));
        result.functions.push((signature.key, divergence));
        let roots = written_places(body).filter_map(|place| place_chain(body, place).last());
        result.written_outputs.extend(roots.filter_map(|root| match &body[root].kind {
            ExprKind::Global(global) if global.qualifiers.storage == Storage::Output => Some(global.key),
            _ => None,
        }));
    }
    Arc::new(result)
}

#[salsa::tracked]
fn lints_of_each(db: &dyn Db, file: File) -> OfEach<Arc<ItemLints>> {
    of_each_item(db, file, item_lints)
}

/// Each finding with the index of its item.
#[salsa::tracked(returns(deref))]
fn code_lints(db: &dyn Db, file: File) -> Vec<(usize, Finding)> {
    let results = lints_of_each(db, file);
    let mut found = Vec::new();
    for (index, result) in results.iter().enumerate() {
        found.extend(result.findings.iter().map(|it| (index, it.clone())));
    }
    if results.iter().flat_map(|result| &result.functions).any(|(_, it)| !it.divergent_calls.is_empty()) {
        found.extend(divergent_calls(results));
    }
    if call_graph(db, file).entry_point.is_some() && results.iter().all(|result| !result.is_broken) {
        found.extend(unwritten_outputs(db, file, results));
    }
    found
}

/// Callees are declared first, so one pass finds all but what hides behind a prototype.
fn divergent_calls(results: &[Arc<ItemLints>]) -> Vec<(usize, Finding)> {
    let mut reached: FxHashMap<&str, Vec<(Collective, &str)>> = FxHashMap::default();
    for (key, divergence) in results.iter().flat_map(|result| &result.functions) {
        let mut collectives = divergence.collectives.clone();
        for &(kind, name) in divergence.callees.iter().filter_map(|callee| reached.get(callee)).flatten() {
            collectives.extend(collectives.iter().all(|(known, _)| *known != kind).then_some((kind, name)));
        }
        reached.insert(key.as_str(), collectives);
    }
    let mut found = Vec::new();
    for (index, result) in results.iter().enumerate() {
        for &(callee, at) in result.functions.iter().flat_map(|(_, divergence)| &divergence.divergent_calls) {
            let collectives = reached.get(callee).into_iter().flatten();
            found.extend(collectives.map(|&(kind, name)| (index, Divergence::of_call(kind, name, at))));
        }
    }
    found
}

fn unwritten_outputs(db: &dyn Db, file: File, results: &[Arc<ItemLints>]) -> Vec<(usize, Finding)> {
    let written: FxHashSet<Symbol> = results.iter().flat_map(|result| &result.written_outputs).copied().collect();
    let outputs = interface(db, file).variables.iter().filter(|it| it.qualifiers.storage == Storage::Output);
    let unwritten = outputs.map(|it| &it.declared).filter(|it| it.builtin.is_none() && !written.contains(&it.key));
    let finding = |global: &Arc<crate::definitions::Global>| {
        let (at, name) = (global.at?, global.ty.block().map_or(global.name, |block| block.name));
        let index = items(db, file).iter().position(|item| item.key(db) == at.item)?;
        let message = format!("the output `{name}` is never written");
        Some((index, Finding { code: codes::UNWRITTEN_OUTPUT, at: span(at.tokens), message, help: None }))
    };
    unwritten.filter_map(finding).collect()
}

#[salsa::tracked(returns(deref))]
fn padding_lints(db: &dyn Db, file: File) -> Vec<(usize, Finding)> {
    let (layouts, mut found) = (layouts(interface(db, file)), Vec::new());
    for (index, declared) in declarations(db, file).enumerate() {
        let structs = declared.definitions.iter().filter_map(|definition| match definition.kind {
            DefinitionKind::Type(ty) => Some((ty, definition.at)),
            _ => None,
        });
        let blocks =
            declared.globals.iter().filter(|it| it.ty.is_block()).filter_map(|it| Some((it.ty.innermost(), it.at?)));
        for (ty, at) in structs.chain(blocks) {
            let finding = layouts.get(&ty).into_iter().flatten().find_map(|&layout| padding(ty, layout, at));
            found.extend(finding.map(|finding| (index, finding)));
        }
    }
    found
}

fn padding(ty: Ty, layout: crate::layout::Layout, at: Anchor) -> Option<Finding> {
    let structure = ty.as_struct()?;
    let is_pinned = |it: &Qualifiers| it.get(Slot::Offset).or(it.get(Slot::Align)).is_some() || it.has(Flags::BASE);
    if structure.members.iter().any(|member| is_pinned(&member.qualifiers)) {
        return None;
    }
    let mut placed = placements(ty, layout).into_iter();
    let whole = placed.next()?;
    let members: Vec<_> = structure.members.iter().map(|member| member.name.as_str()).zip(placed).collect();
    lints::padding(structure.name.as_str(), span(at.tokens), &whole, &members)
}

pub(super) fn placed(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let program = preprocessed(db, file);
    let place = |(item, finding): &(usize, Finding)| {
        let tokens = TokenRange::new(finding.at.start, finding.at.end);
        let located = program.locate(Anchor { item: program.items[*item].0, tokens })?;
        // A macro serves many places, and need not use all that it declares in each.
        let is_excused =
            !located.macros.is_empty() && [codes::UNUSED_VARIABLE, codes::UNREACHABLE_CODE].contains(&finding.code);
        let lint = Diagnostic::new(finding.code, located.at, finding.message.clone());
        (!is_excused).then(|| Diagnostic { help: finding.help.clone(), ..lint })
    };
    code_lints(db, file).iter().chain(padding_lints(db, file)).filter_map(place).collect()
}
