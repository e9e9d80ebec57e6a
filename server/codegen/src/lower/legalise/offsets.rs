//! Only a gather may have an offset that is not a constant.

use ir::{Inst, Module, Op};
use rustc_hash::FxHashSet;
use spirv::ImageOperands;

/// The indices of a sample's mask and of its offset, if that is marked as variable.
fn variable_offset(inst: &Inst) -> Option<(usize, usize)> {
    use Op::*;
    let at = match inst.op {
        ImageSampleImplicitLod
        | ImageSampleExplicitLod
        | ImageSparseSampleImplicitLod
        | ImageSparseSampleExplicitLod => 2,
        ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod
        | ImageSparseSampleDrefImplicitLod
        | ImageSparseSampleDrefExplicitLod => 3,
        _ => return None,
    };
    let mask = Some(ImageOperands::from_bits_truncate(*inst.args.get(at)?))
        .filter(|mask| mask.contains(ImageOperands::OFFSET))?;
    let before = usize::from(mask.intersects(ImageOperands::BIAS | ImageOperands::LOD))
        + 2 * usize::from(mask.contains(ImageOperands::GRAD));
    Some((at, at + 1 + before))
}

/// Marks the offsets that have become constants as such, and says whether all have.
pub(super) fn make_constant(module: &mut Module) -> bool {
    let mut constants: Option<FxHashSet<_>> = None;
    let mut are_all_constant = true;
    for inst in module.functions.iter_mut().flat_map(|function| function.body_mut()) {
        let Some((mask, offset)) = variable_offset(inst) else { continue };
        let constants = constants.get_or_insert_with(|| {
            module.globals.iter().filter(|inst| inst.op != Op::Undef).map(|inst| inst.id).collect()
        });
        if constants.contains(&inst.arg(offset)) {
            inst.args[mask] ^= (ImageOperands::OFFSET | ImageOperands::CONST_OFFSET).bits();
        } else {
            are_all_constant = false;
        }
    }
    are_all_constant
}
