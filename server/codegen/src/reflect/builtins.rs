//! The built-ins that a module uses.
//!
//! SPIR-V has no place for a source's overloads, so a module with debug information records them as
//! text, one `OpSourceExtension` each. For any other module they are read off its instructions.

use std::collections::BTreeMap;

use ir::grammar::{self, ExtendedSet, OperandKind};
use ir::{Id, Inst, Module, Op};
use opt::Usage;
use serde::{Deserialize, Serialize};
use spirv::Decoration;

use super::index::Index;

/// What follows it is the built-in as JSON. With no built-in after it, it says that the list is there.
const MARK: &str = "shaderlens.builtin";
/// An instruction holds at most 65,535 words.
const PLACES_PER_RECORD: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Builtin {
    pub name: String,
    pub kind: BuiltinKind,
    pub signature: String,
    pub spirv: String,
    pub implicit: bool,
    /// Why the module has one that is implicit.
    pub reason: Option<String>,
    pub uses: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BuiltinKind {
    Variable,
    Function,
}

/// A file as the module names it, and a range's start and end as lines and UTF-16 columns from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place(pub String, pub [u32; 4]);

fn records(module: &Module) -> impl Iterator<Item = String> {
    let texts = module.debug.iter().filter(|inst| inst.op == Op::SourceExtension).map(|inst| inst.string(0));
    texts.filter_map(|text| text.strip_prefix(MARK).map(str::to_owned))
}

/// Replaces whatever list the module had.
pub(crate) fn record(module: &mut Module, builtins: &[Builtin]) {
    module.debug.retain(|inst| inst.op != Op::SourceExtension || !inst.string(0).starts_with(MARK));
    let parts = builtins.iter().flat_map(|builtin| {
        let groups = builtin.uses.chunks(PLACES_PER_RECORD).chain(builtin.uses.is_empty().then_some(&[][..]));
        groups.filter_map(|uses| serde_json::to_string(&Builtin { uses: uses.to_vec(), ..builtin.clone() }).ok())
    });
    let texts = std::iter::once(MARK.to_owned()).chain(parts.map(|json| format!("{MARK} {json}")));
    module.debug.extend(texts.map(|text| Inst::void(Op::SourceExtension, &[]).with_string(&text)));
}

pub(super) fn recorded(module: &Module) -> Option<Vec<Builtin>> {
    records(module).next()?;
    let parsed = records(module).filter(|text| !text.is_empty()).map(|json| serde_json::from_str(&json).ok());
    let mut builtins: Vec<Builtin> = parsed.collect::<Option<_>>()?;
    builtins.dedup_by(|next, kept| {
        let is_same = (&next.signature, &next.spirv) == (&kept.signature, &kept.spirv);
        kept.uses.extend(next.uses.iter().filter(|_| is_same).cloned());
        is_same
    });
    Some(builtins)
}

/// The built-in variables that code uses, and the extended instructions, under their SPIR-V names.
pub(super) fn derived(
    module: &Module,
    index: &Index<'_>,
    usage: &Usage,
    type_name: &dyn Fn(Id) -> String,
) -> Vec<Builtin> {
    let mut found: BTreeMap<(BuiltinKind, String, String), Builtin> = BTreeMap::new();
    let mut add = |kind, name: &str, signature: String, spirv: String, at: &Inst| {
        let new = || Builtin {
            name: name.into(),
            kind,
            signature: signature.clone(),
            spirv,
            implicit: false,
            reason: None,
            uses: Vec::new(),
        };
        let uses = &mut found.entry((kind, name.into(), signature.clone())).or_insert_with(new).uses;
        uses.extend(place(module, at).filter(|place| uses.last() != Some(place)));
    };
    let code =
        module.functions.iter().filter(|function| usage.is_used(function.id())).flat_map(|function| function.body());
    for inst in code {
        inst.for_each_id(|id| {
            for (number, ty) in variables_named(index, inst, id) {
                let Some(known) = grammar::enumeration(OperandKind::BuiltIn).and_then(|all| all.by_value(number))
                else {
                    continue;
                };
                let signature = format!("{} {}", type_name(ty), known.name);
                add(BuiltinKind::Variable, &known.name, signature, format!("BuiltIn {}", known.name), inst);
            }
        });
        let set = inst
            .is_extended()
            .then(|| index.get(inst.arg(0)).string(0))
            .filter(|set| !set.starts_with("NonSemantic.Shader"));
        if let Some((set, known)) =
            set.and_then(|set| Some((set.clone(), ExtendedSet::named(&set)?.by_number(inst.arg(1))?)))
        {
            let parameters: Vec<_> =
                inst.args_from(2).iter().map(|&operand| type_name(index.get(operand).ty)).collect();
            let signature = format!("{} {}({})", type_name(inst.ty), known.name, parameters.join(", "));
            add(BuiltinKind::Function, known.name, signature, format!("{set} {}", known.name), inst);
        }
    }
    found.into_values().collect()
}

/// The built-ins, with their types, that `inst` reaches through its operand `id`.
fn variables_named(index: &Index<'_>, inst: &Inst, id: Id) -> Vec<(u32, Id)> {
    let variable = index.get(id);
    if !variable.is_variable() {
        return Vec::new();
    }
    let ty = index.pointee(variable);
    if let Some(number) = index.decoration(id, Decoration::BuiltIn) {
        return vec![(number, ty)];
    }
    let block = index.get(index.without_arrays(ty).0);
    let is_chain = matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain);
    let picked = index.number(inst.arg(if block.id == ty { 1 } else { 2 })).filter(|_| is_chain);
    let members = (0..)
        .zip(&block.args)
        .filter(|(member, _)| block.op == Op::TypeStruct && picked.is_none_or(|picked| picked == *member));
    members
        .filter_map(|(member, &ty)| Some((index.member_decoration(block.id, member, Decoration::BuiltIn)?, ty)))
        .collect()
}

fn place(module: &Module, inst: &Inst) -> Option<Place> {
    let location = module.source.locations.get(&inst.position)?;
    let (line, column) = (location.line.saturating_sub(1), location.column.saturating_sub(1));
    Some(Place(module.source.files.get(location.file as usize)?.name.clone(), [line, column, line, column]))
}
