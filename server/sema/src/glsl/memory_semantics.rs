//! Which combinations of `gl_Semantics...` and `gl_StorageSemantics...` a call may have.

use syntax::TokenRange;

use crate::builtins::Overload;
use crate::check::Checker;
use crate::codes;
use crate::hir::ExprId;

const ACQUIRE: u32 = 0x2;
const RELEASE: u32 = 0x4;
const BOTH: u32 = 0x8;
const ORDERS: u32 = ACQUIRE | RELEASE | BOTH;
const MAKE_AVAILABLE: u32 = 0x2000;
const MAKE_VISIBLE: u32 = 0x4000;
const VOLATILE: u32 = 0x8000;
/// Buffers, shared memory, images and outputs.
const STORAGES: u32 = 0x40 | 0x100 | 0x800 | 0x1000;

/// False once a fault is reported.
pub(super) fn check(checker: &mut Checker<'_>, overload: &Overload, arguments: &[ExprId], call: TokenRange) -> bool {
    let bits = |name: &str| {
        let index = overload.parameters.iter().position(|parameter| parameter.name == name)?;
        Some(checker.known(*arguments.get(index)?)?.as_integer()? as u32)
    };
    let (Some(semantics), Some(storage)) = (bits("semantics"), bits("storageSemantics")) else { return true };
    let name = overload.name;
    let unequal = || fault("Load", bits("unequalSemantics")?, bits("unequalStorageSemantics")?);
    let Some(message) = fault(name, semantics, storage).or_else(unequal) else { return true };
    checker.report(codes::INVALID_ARGUMENT, call, message.into());
    false
}

/// The end of `function` tells a load, a store and a barrier from the rest.
fn fault(function: &str, semantics: u32, storage: u32) -> Option<&'static str> {
    let order = semantics & ORDERS;
    let rules = [
        (semantics & !(ORDERS | MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE) != 0, "these are not `gl_Semantics` flags"),
        (storage & !STORAGES != 0, "these are not `gl_StorageSemantics` flags"),
        (order.count_ones() > 1, "the semantics may have only one of acquire, release and acquire-release"),
        (function.ends_with("Store") && order & !RELEASE != 0, "a store cannot acquire"),
        (function.ends_with("Load") && order & !ACQUIRE != 0, "what only loads cannot release"),
        (function == "memoryBarrier" && order == 0, "a memory barrier must acquire, release or do both"),
        (order != 0 && storage == 0, "acquiring or releasing needs a kind of storage"),
        (
            order == 0 && storage != 0 && function.ends_with("Barrier"),
            "a barrier on storage must acquire, release or do both",
        ),
        (semantics & MAKE_AVAILABLE != 0 && order & !ACQUIRE == 0, "only what releases can make writes available"),
        (semantics & MAKE_VISIBLE != 0 && order & !RELEASE == 0, "only what acquires can make writes visible"),
        (semantics & VOLATILE != 0 && function.ends_with("Barrier"), "a barrier cannot be volatile"),
    ];
    rules.into_iter().find(|(is_broken, _)| *is_broken).map(|(_, message)| message)
}
