//! Puts a variable in the place of each call that stands for a resource or for its counter.

use ir::{Id, Inst, Module, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use sema::objects::Object;
use spirv::{Capability, Decoration};

use super::origins::Origins;
use super::{Descriptor, editor};
use crate::lower::resources::{CONTENTS, COUNTER};

pub(super) struct Use {
    call: Inst,
    /// Which variable or heap it is.
    handle: u32,
    is_counter: bool,
}

/// The stand-in functions, each with whether it is for a counter.
fn stand_ins(module: &Module) -> FxHashMap<Id, bool> {
    let imports = module.functions.iter().filter(|function| function.is_import());
    imports
        .filter_map(|function| {
            module
                .name(function.id())
                .filter(|name| name == CONTENTS || name == COUNTER)
                .map(|name| (function.id(), name == COUNTER))
        })
        .collect()
}

pub(super) fn resolve(module: &Module) -> Result<Vec<Use>, &'static str> {
    let stand_ins = stand_ins(module);
    if stand_ins.is_empty() {
        return Ok(Vec::new());
    }
    let origins = Origins::new(module);
    let calls = module.functions.iter().flat_map(|function| function.body()).filter(|inst| inst.op == Op::FunctionCall);
    let resolve = |(call, is_counter): (&Inst, bool)| match Vec::from_iter(
        origins.of_first_part(call.arg(1)).unwrap_or_default(),
    )[..]
    {
        [handle] => Ok(Use { call: call.clone(), handle, is_counter }),
        [] => Err("a resource is used before it is given a value"),
        _ => Err("which resource is used is decided at run time; Vulkan allows that only by an index into one array"),
    };
    calls.filter_map(|call| Some((call, *stand_ins.get(&call.arg(0))?))).map(resolve).collect()
}

/// The variables that only code asks for: heaps, and the counters of plain structured buffers.
struct Latecomers<'a> {
    descriptors: &'a [Descriptor],
    /// By handle and whether it is a counter.
    bindings: FxHashMap<(u32, bool), (u32, u32)>,
    variables: FxHashMap<(u32, bool, Id), Id>,
}

impl Latecomers<'_> {
    fn variable(&mut self, module: &mut Module, used: &Use) -> Option<Id> {
        let find = |is_counter| {
            self.descriptors
                .iter()
                .find(|descriptor| descriptor.handle == used.handle && descriptor.is_counter == is_counter)
        };
        let key = (used.handle, used.is_counter, used.call.ty);
        if let Some(&known) = self.variables.get(&key) {
            return Some(known);
        }
        let id = match find(used.is_counter) {
            Some(declared) => editor::variable_of(module, declared)?,
            None => self.add(module, used, find(false).cloned())?,
        };
        self.variables.insert(key, id);
        Some(id)
    }

    /// `buffer` is `None` for a heap.
    fn add(&mut self, module: &mut Module, used: &Use, buffer: Option<Descriptor>) -> Option<Id> {
        let (class, element) = editor::global(module, used.call.ty).map(|pointer| (pointer.arg(0), pointer.arg(1)))?;
        let (like, name) = match &buffer {
            Some(buffer) => (editor::array_type(module, editor::variable_of(module, buffer)?), buffer.name.as_str()),
            None => {
                module.add_capability(Capability::RuntimeDescriptorArray);
                let name =
                    if used.handle == Object::HEAPS[0] { "ResourceDescriptorHeap" } else { "SamplerDescriptorHeap" };
                (Some(Inst::void(Op::TypeRuntimeArray, &[NO_ID])), name)
            }
        };
        let ty = editor::array_like(module, like, element);
        let (pointer, id) = (editor::intern(module, Op::TypePointer, &[class, ty]), module.fresh_id());
        module.globals.push(Inst::new(Op::Variable, pointer, id, &[class]));
        module.names.push(Inst::void(Op::Name, &[id]).with_string(&if used.is_counter {
            Object::counter_name(name)
        } else {
            name.to_owned()
        }));
        let set = buffer.map_or(0, |buffer| buffer.set);
        let is_taken = |binding| {
            self.descriptors
                .iter()
                .map(|other| (other.set, other.binding))
                .chain(self.bindings.values().copied())
                .any(|other| other == (set, binding))
        };
        let free = (0..).find(|&binding| !is_taken(binding))?;
        let (set, binding) = *self.bindings.entry((used.handle, used.is_counter)).or_insert((set, free));
        editor::decorate(module, id, Decoration::DescriptorSet, &[set]);
        editor::decorate(module, id, Decoration::Binding, &[binding]);
        Some(id)
    }
}

/// Says whether there was anything to replace.
pub(super) fn replace(module: &mut Module, descriptors: &[Descriptor], uses: &[Use]) -> bool {
    let mut gone: FxHashSet<Id> = stand_ins(module).into_keys().collect();
    if gone.is_empty() {
        return false;
    }
    let mut latecomers = Latecomers { descriptors, bindings: FxHashMap::default(), variables: FxHashMap::default() };
    // Bindings go to the counters of buffers, then to each heap, then to the heap's counters.
    let mut ordered: Vec<&Use> = uses.iter().collect();
    ordered.sort_by_key(|used| Object::HEAPS.contains(&used.handle).then_some((used.is_counter, used.handle)));
    let uint = editor::intern(module, Op::TypeInt, &[32, 0]);
    let (mut variables, mut chains, mut pointees) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for used in ordered {
        let Some((variable, call)) = latecomers.variable(module, used).map(|variable| (variable, &used.call)) else {
            continue;
        };
        let Some((pointer, class)) = editor::global(module, variable).map(|variable| (variable.ty, variable.arg(0)))
        else {
            continue;
        };
        let array = editor::array_type(module, variable);
        // The variable's own type counts: it may state a format that the resource's type does not.
        let element = array.as_ref().map_or_else(|| editor::pointee(module, pointer), |array| array.arg(0));
        pointees.insert(call.id, element);
        if array.is_none() {
            variables.insert(call.id, variable);
            gone.insert(call.id);
            continue;
        }
        let (pointer, index) = (editor::intern(module, Op::TypePointer, &[class, element]), module.fresh_id());
        let insts = [
            Inst::new(Op::CompositeExtract, uint, index, &[call.arg(1), 1]),
            Inst::new(Op::AccessChain, pointer, call.id, &[variable, index]),
        ];
        chains.insert(call.id, insts.map(|inst| inst.at(call.position)));
    }
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut inst in std::mem::take(&mut block.insts) {
            if inst.op == Op::Load {
                inst.ty = pointees.get(&inst.arg(0)).copied().unwrap_or(inst.ty);
            }
            match chains.remove(&inst.id) {
                Some(replacement) => block.insts.extend(replacement),
                None => block.insts.push(inst),
            }
        }
    }
    editor::substitute(module, &variables);
    editor::remove(module, &gone);
    true
}
