//! naga expects the host to size each `binding_array` that has no count. Here there is no host, so it stays unsized.

use ir::{Module, Op};
use rustc_hash::FxHashSet;
use spirv::Capability;

pub(super) fn allow_unsized_arrays(module: &mut Module) {
    let declared = |op| module.globals.iter().filter(move |inst| inst.op == op);
    let arrays: FxHashSet<_> = declared(Op::TypeRuntimeArray).map(|array| array.id).collect();
    let pointers: FxHashSet<_> =
        declared(Op::TypePointer).filter(|it| arrays.contains(&it.arg(1))).map(|it| it.id).collect();
    if declared(Op::Variable).any(|variable| pointers.contains(&variable.ty)) {
        module.add_capability(Capability::RuntimeDescriptorArray);
        module.add_extension("SPV_EXT_descriptor_indexing");
    }
}
