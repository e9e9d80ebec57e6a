//! What no entry point uses, for the editor to fade.

use rustc_hash::FxHashSet;
use syntax::{ItemKey, Problem, TokenRange};
use workspace::Db;

use super::checked::GlobalKind;
use super::module::Module;
use super::queries::{global, items};
use super::types::Ty;
use super::uses::{entry_points, reached, uses};
use crate::codes;

/// Adds a type, and the structs and arrays inside it.
pub(super) fn add_with_parts(ty: Ty, types: &mut FxHashSet<Ty>) {
    if ty.depth() > 0 && types.insert(ty) {
        let parts = ty.members().iter().map(|member| member.ty).chain(ty.elements().map(|(element, _)| element));
        parts.for_each(|part| add_with_parts(part, types));
    }
}

#[salsa::tracked(returns(deref))]
pub fn unused<'db>(db: &'db dyn Db, root: Module<'db>) -> Vec<(ItemKey, Problem)> {
    let reached = reached(db, root, entry_points(db, root));
    let live: FxHashSet<ItemKey> = reached.iter().map(|item| item.key(db)).collect();
    let members: FxHashSet<_> = reached.iter().flat_map(|&item| &uses(db, item).members).collect();
    // The members of what is copied whole are all in use. A type is added once its own are judged.
    let mut settled = FxHashSet::default();
    reached.iter().flat_map(|&item| &uses(db, item).copied).for_each(|&ty| add_with_parts(ty, &mut settled));

    let mut hints = Vec::new();
    let mut fade =
        |item, token, message| hints.push((item, Problem::new(codes::UNUSED, TokenRange::single(token), message)));
    for &item in items(db, root).iter().filter(|_| !live.is_empty()) {
        let declared = global(db, item);
        let (key, name) = (declared.item, declared.item.name);
        match &declared.kind {
            GlobalKind::Function(_) if !live.contains(&key) => {
                fade(key, declared.name_token, format!("no entry point calls `{name}`"))
            }
            GlobalKind::Function(signature) if signature.stage.is_some() => {
                for (input, _) in
                    signature.parameters.iter().zip(0..).filter(|(_, index)| !uses(db, item).parameters.contains(index))
                {
                    fade(key, input.token, format!("`{name}` does not use `{}`", input.name));
                }
            }
            GlobalKind::Variable(storage) if storage.binding.is_some() && !live.contains(&key) => {
                fade(key, declared.name_token, format!("no entry point uses `{name}`"));
            }
            _ => {}
        }
        if let Ty::Struct(buffer) = declared.ty
            && let Some(owner) = buffer.item.filter(|owner| owner.module == key.module)
            && declared.storage().is_some_and(|storage| storage.space.is_shared_with_host())
            && settled.insert(declared.ty)
        {
            for (member, _) in
                buffer.members.iter().zip(0..).filter(|&(_, index)| !members.contains(&(declared.ty, index)))
            {
                fade(owner, member.token, crate::unused_member(member.name.as_str(), member.ty.layout().size));
            }
        }
    }
    hints
}
