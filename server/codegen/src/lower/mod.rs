//! Checked programs of the C family to IR.
//!
//! Each function becomes a unit: a small module of its own, which salsa keeps until that function
//! changes. One more unit declares the entry point and the interface, and linking joins them.

mod algebra;
mod budget;
mod builtins;
mod constants;
mod constructors;
mod conversions;
mod entry;
mod expressions;
mod flatten;
mod functions;
mod globals;
mod images;
mod indirect;
mod legalise;
mod memory_model;
mod opencl;
mod operators;
mod places;
mod raw_memory;
mod rectangles;
mod requirements;
mod resources;
mod split_structs;
mod statements;
mod textures;
mod types;
mod unit;
mod wide_bits;
mod wrapper;

use std::sync::Arc;

use budget::Budget;
use functions::Callee;
use ir::Listed;
use legalise::Descriptor;
use rustc_hash::FxHashSet;
use sema::call_graph::{Code, call_graph, calls};
use sema::entry_points::entry_points;
use sema::features;
use sema::interface::{interface, item_interface};
use sema::queries::{self, body, declared, head};
use spirv::SourceLanguage;
use syntax::preprocess::Preprocessed;
use unit::{Context, Formats, Lowerer, Unit};
use workspace::{Db, File, Item, Language, items, preprocessed};

use crate::{EntryPoint, Failure, Linked, Program};

/// Which of an item's units is meant. A function is lowered once for each that is needed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Variant {
    /// As in [`Code`].
    function: Option<usize>,
    context: Context,
    formats: Formats,
    /// As in [`Callee`].
    is_root: bool,
    is_tidied: bool,
}

impl Variant {
    fn plain(entry: &sema::entry_points::EntryPoint, is_tidied: bool) -> Variant {
        Variant { function: None, context: Context::of(entry), formats: Formats::new(), is_root: false, is_tidied }
    }
}

/// A function, or the initialisers of the item's globals.
#[salsa::tracked]
fn item_unit<'db>(db: &'db dyn Db, item: Item<'db>, variant: Variant) -> Arc<Unit> {
    let (features, interface) = (features(db, item.root(db)), item_interface(db, item));
    let function = match variant.function {
        Some(index) => queries::functions(db, item).nth(index).map(|function| (&function.body, &function.signature)),
        None => body(db, item).zip(declared(db, item).function.as_ref()),
    };
    let mut unit = match function {
        Some((body, signature)) => {
            let callee = Callee { key: signature.key, formats: variant.formats, is_root: variant.is_root };
            Lowerer::new(features, interface, variant.context, body, Some(signature.at.item))
                .function(signature, &callee)
        }
        None => Lowerer::new(features, interface, variant.context, head(db, item), Some(item.key(db)))
            .initialisers(item.key(db)),
    };
    if variant.is_tidied && unit.failure.is_none() {
        opt::tidy(&mut unit.module);
    }
    Arc::new(unit)
}

/// For the entry point with this index.
#[salsa::tracked]
fn entry_unit(db: &dyn Db, file: File, index: usize) -> Option<Arc<Unit>> {
    let (items, entry) = (items(db, file), entry_points(db, file).found.get(index)?);
    let initialisers: Vec<_> = calls(db, file).initialisers().map(|code| items[code.item].key(db)).collect();
    let no_code = sema::hir::Body::default();
    Some(Arc::new(
        Lowerer::new(features(db, file), interface(db, file), Context::of(entry), &no_code, None)
            .entry(entry, &initialisers),
    ))
}

struct Lowered {
    /// Each with its own unit, and then the others that it needs in the order of the source.
    entry_points: Vec<(EntryPoint, Vec<Arc<Unit>>)>,
    /// `None` for a language whose resources are never values.
    descriptors: Option<Vec<Descriptor>>,
    text: Arc<Preprocessed>,
    language: (SourceLanguage, u32),
}

/// Lowers a program that has no errors. One that will be optimised gets only the functions that it
/// runs, each already tidied.
pub fn program(db: &dyn Db, file: File, will_be_optimised: bool) -> Result<Box<dyn Program>, Failure> {
    let (settings, found) = (features(db, file).settings, &entry_points(db, file).found);
    let language = match settings.language {
        Language::OpenCl => return opencl::program(db, file, will_be_optimised),
        Language::Hlsl => {
            (SourceLanguage::HLSL, u32::from(settings.hlsl.model.0) * 100 + u32::from(settings.hlsl.model.1) * 10)
        }
        Language::Sksl => (SourceLanguage::Unknown, settings.version.number),
        _ if settings.version.is_es() => (SourceLanguage::ESSL, settings.version.number),
        _ => (SourceLanguage::GLSL, settings.version.number),
    };
    let mut budget = Budget::of(db, file);
    let lower = |(index, entry): (usize, &sema::entry_points::EntryPoint)| {
        let units = units(db, file, index, will_be_optimised, &mut budget)?;
        Ok((EntryPoint { name: entry.function.name.to_string(), stage: entry.stage }, units))
    };
    let descriptors =
        found.iter().any(|entry| entry.has_own_interface()).then(|| legalise::descriptors(interface(db, file)));
    let entry_points = found.iter().enumerate().map(lower).collect::<Result<_, Failure>>()?;
    Ok(Box::new(Lowered { entry_points, descriptors, text: preprocessed(db, file).clone(), language }))
}

/// For a second thread, while the first runs [`program`], which starts from the entry point.
pub fn lower_from_the_start(db: &dyn Db, file: File, is_tidied: bool) {
    let [entry] = &entry_points(db, file).found[..] else { return };
    if features(db, file).settings.language != Language::OpenCl {
        let (graph, variant) = (call_graph(db, file), Variant::plain(entry, is_tidied));
        let reached = items(db, file).iter().enumerate().filter(|&(index, _)| graph.is_reachable[index]);
        let mut others = reached.filter(|&(index, &item)| graph.entry_point != Some(index) && stands_alone(db, item));
        let mut budget = Budget::of(db, file);
        let _ = others.try_for_each(|(_, &item)| budget.spend(&item_unit(db, item, variant.clone()).module));
    }
}

/// A function that takes images is compiled for the formats that its callers pass.
fn stands_alone(db: &dyn Db, item: Item<'_>) -> bool {
    declared(db, item).function.as_ref().is_some_and(|function| !functions::takes_images(function))
}

fn units(
    db: &dyn Db,
    file: File,
    index: usize,
    is_tidied: bool,
    budget: &mut Budget,
) -> Result<Vec<Arc<Unit>>, Failure> {
    let (items, graph, calls, entry) =
        (items(db, file), call_graph(db, file), calls(db, file), &entry_points(db, file).found[index]);
    let Some(entry_unit) = entry_unit(db, file, index) else { return Ok(Vec::new()) };
    budget.spend(&entry_unit.module)?;
    // Where each entry point has its own stage, a function that none calls belongs to no stage.
    let keeps_spares = !is_tidied && !entry.has_own_interface();
    let is_spare = |&index: &usize| {
        keeps_spares && !graph.is_reachable[index] && graph.is_complete[index] && stands_alone(db, items[index])
    };
    let plain = Variant::plain(entry, is_tidied);
    let needed_by = |unit: &Unit| -> Vec<(usize, Variant)> {
        let locate = |callee: &Callee| {
            let Code { item, function } = calls.definition(callee.key)?;
            Some((
                item,
                Variant { function, formats: callee.formats.clone(), is_root: callee.is_root, ..plain.clone() },
            ))
        };
        unit.callees.iter().filter_map(locate).collect()
    };
    let roots = calls.initialisers().map(|code| code.item).chain((0..items.len()).filter(is_spare));
    let mut pending: Vec<_> = roots.map(|item| (item, plain.clone())).chain(needed_by(entry_unit)).collect();
    let (mut seen, mut units) = (FxHashSet::default(), Vec::new());
    while let Some((item, variant)) = pending.pop() {
        if seen.insert((item, variant.clone())) {
            let (place, unit) = ((item, variant.function), item_unit(db, items[item], variant));
            budget.spend(&unit.module)?;
            pending.extend(needed_by(unit));
            units.push((place, unit.clone()));
        }
    }
    units.sort_by_key(|&(place, _)| place);
    Ok(std::iter::once(entry_unit.clone()).chain(units.into_iter().map(|(_, unit)| unit)).collect())
}

impl Program for Lowered {
    fn entry_points(&self) -> Vec<EntryPoint> {
        self.entry_points.iter().map(|(entry, _)| entry.clone()).collect()
    }

    fn link(self: Box<Self>, wanted: &[EntryPoint], _: bool) -> Result<Linked, Failure> {
        let Lowered { entry_points, descriptors, text, language } = *self;
        let mut seen = FxHashSet::default();
        let units = entry_points.into_iter().filter(|(entry, _)| wanted.contains(entry)).flat_map(|(_, units)| units);
        let units: Vec<_> = units.filter(|unit| seen.insert(Arc::as_ptr(unit))).collect();
        if let Some(failure) = units.iter().find_map(|unit| unit.failure.clone()) {
            return Err(failure);
        }
        let bases: Vec<u32> = units
            .iter()
            .scan(0, |next, unit| Some(std::mem::replace(next, *next + unit.positions.len() as u32)))
            .collect();
        let mut module =
            ir::link(&units.iter().map(|unit| &unit.module).zip(bases.iter().copied()).collect::<Vec<_>>());
        module.source.language = Some(language);
        if let Some(descriptors) = descriptors {
            legalise::legalise(&mut module, &descriptors)?;
        }
        ir::update_interfaces(&mut module, Listed::Keep);
        let locate = move |position: ir::Position| {
            let unit = bases.partition_point(|&base| base <= position).checked_sub(1)?;
            Some(text.locate(*units[unit].positions.get((position - bases[unit]) as usize)?)?.at)
        };
        Ok(Linked { module, locate: Box::new(locate) })
    }
}
