//! Checked programs of the C family to IR.
//!
//! Each function becomes a unit: a small module of its own, which salsa keeps until that function
//! changes. One more unit declares the entry point and the interface, and linking joins them.

mod builtins;
mod constants;
mod constructors;
mod conversions;
mod entry;
mod expressions;
mod functions;
mod globals;
mod images;
mod operators;
mod places;
mod requirements;
mod statements;
mod types;
mod unit;

use std::sync::Arc;

use ir::Listed;
use rustc_hash::FxHashSet;
use sema::call_graph::call_graph;
use sema::features;
use sema::interface::{interface, item_interface};
use sema::queries::{body, declared, head};
use spirv::SourceLanguage;
use syntax::preprocess::Preprocessed;
use unit::{Formats, Lowerer, Unit};
use workspace::{Db, File, Item, items, preprocessed};

use crate::{EntryPoint, Failure, Linked, Program};

const ENTRY_POINT: &str = "main";

/// A function, or the initialisers of the item's globals.
#[salsa::tracked]
fn item_unit<'db>(db: &'db dyn Db, item: Item<'db>, formats: Formats, is_tidied: bool) -> Arc<Unit> {
    let (features, key) = (features(db, item.root(db)), item.key(db));
    let interface = item_interface(db, item);
    let mut unit = match (body(db, item), &declared(db, item).function) {
        (Some(body), Some(signature)) => {
            Lowerer::new(features, interface, body, Some(key)).function(signature, &formats)
        }
        _ => Lowerer::new(features, interface, head(db, item), Some(key)).initialisers(key),
    };
    if is_tidied && unit.failure.is_none() {
        opt::tidy(&mut unit.module);
    }
    Arc::new(unit)
}

#[salsa::tracked]
fn entry_unit(db: &dyn Db, file: File) -> Option<Arc<Unit>> {
    let (items, graph) = (items(db, file), call_graph(db, file));
    let main = declared(db, items[graph.entry_point?]).function.as_ref()?;
    let initialisers: Vec<_> = graph.initialisers.iter().map(|&index| items[index].key(db)).collect();
    let no_code = sema::hir::Body::default();
    Lowerer::new(features(db, file), interface(db, file), &no_code, None).entry(main, &initialisers).map(Arc::new)
}

struct Lowered {
    /// The entry point's unit, and then the others in the order of the source.
    units: Vec<Arc<Unit>>,
    entry_point: Option<EntryPoint>,
    text: Arc<Preprocessed>,
    language: Option<(SourceLanguage, u32)>,
}

/// Lowers a program that has no errors. One that will be optimised gets only the functions that it
/// runs, each already tidied.
pub fn program(db: &dyn Db, file: File, will_be_optimised: bool) -> Result<Box<dyn Program>, Failure> {
    let (items, graph, text) = (items(db, file), call_graph(db, file), preprocessed(db, file).clone());
    let version = features(db, file).settings.version;
    let language = Some((if version.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL }, version.number));
    let (Some(entry), Some(stage)) = (entry_unit(db, file), features(db, file).settings.stage) else {
        return Ok(Box::new(Lowered { units: Vec::new(), entry_point: None, text, language }));
    };
    let is_spare = |&index: &usize| {
        // A function that takes images is compiled for the formats that its callers pass.
        let stands_alone =
            declared(db, items[index]).function.as_ref().is_some_and(|function| !functions::takes_images(function));
        !will_be_optimised && !graph.is_reachable[index] && graph.is_complete[index] && stands_alone
    };
    let roots = graph.initialisers.iter().copied().chain(graph.entry_point).chain((0..items.len()).filter(is_spare));
    let mut pending: Vec<(usize, Formats)> = roots.map(|index| (index, Formats::new())).collect();
    let (mut seen, mut units) = (FxHashSet::default(), Vec::new());
    while let Some((index, formats)) = pending.pop() {
        if seen.insert((index, formats.clone())) {
            let unit = item_unit(db, items[index], formats, will_be_optimised);
            let defined =
                unit.callees.iter().filter_map(|(key, formats)| Some((*graph.definitions.get(key)?, formats.clone())));
            pending.extend(defined);
            units.push((index, unit.clone()));
        }
    }
    units.sort_by_key(|&(index, _)| index);
    let units: Vec<_> = std::iter::once(entry.clone()).chain(units.into_iter().map(|(_, unit)| unit)).collect();
    match units.iter().find_map(|unit| unit.failure.clone()) {
        Some(failure) => Err(failure),
        None => Ok(Box::new(Lowered {
            units,
            entry_point: Some(EntryPoint { name: ENTRY_POINT.into(), stage }),
            text,
            language,
        })),
    }
}

impl Program for Lowered {
    fn entry_points(&self) -> Vec<EntryPoint> {
        Vec::from_iter(self.entry_point.clone())
    }

    fn link(self: Box<Self>, _: &[EntryPoint], _: bool) -> Result<Linked, Failure> {
        let Lowered { units, text, language, .. } = *self;
        let bases: Vec<u32> = units
            .iter()
            .scan(0, |next, unit| Some(std::mem::replace(next, *next + unit.positions.len() as u32)))
            .collect();
        let mut module =
            ir::link(&units.iter().map(|unit| &unit.module).zip(bases.iter().copied()).collect::<Vec<_>>());
        module.source.language = language;
        ir::update_interfaces(&mut module, Listed::Keep);
        let locate = move |position: ir::Position| {
            let unit = bases.partition_point(|&base| base <= position).checked_sub(1)?;
            Some(text.locate(*units[unit].positions.get((position - bases[unit]) as usize)?)?.at)
        };
        Ok(Linked { module, locate: Box::new(locate) })
    }
}
