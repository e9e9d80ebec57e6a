//! What an instruction does besides giving its result. Whatever isn't listed may do anything.

use ir::{Inst, Op};
use spirv::{GlslStd450Op as Glsl, ImageOperands};

use crate::context::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// The result depends on the operands alone, and any operands are safe.
    Pure,
    /// As `Pure`, but too dear or too dangerous to run where the program wouldn't.
    Guarded,
    /// Depends on which neighbouring invocations are active, so it must stay in its block.
    Convergent,
    /// May go if unused, but depends on state that can change.
    Observes,
    /// An `OpLoad`, which depends on what it loads from.
    Load,
    /// An `OpStore`.
    Store,
    /// A phi, a variable, a merge or a branch.
    Structure,
    Unknown,
}

#[inline]
pub(crate) fn effect(cx: &Context, inst: &Inst) -> Effect {
    use Op::*;
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(inst.op as u32));
    match inst.op {
        Load => Effect::Load,
        Store => Effect::Store,
        Nop | Phi | Variable | SelectionMerge | LoopMerge | Branch | BranchConditional | Switch | Unreachable => {
            Effect::Structure
        }
        ExtInst if inst.arg(0) == cx.glsl => match Glsl::from_u32(inst.arg(1)) {
            None | Some(Glsl::Modf | Glsl::Frexp) => Effect::Unknown,
            Some(Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset) => {
                Effect::Convergent
            }
            Some(_) => Effect::Pure,
        },
        UDiv | SDiv | UMod | SRem | SMod | VectorExtractDynamic | VectorInsertDynamic => Effect::Guarded,
        AccessChain | InBoundsAccessChain | Undef | CopyLogical => Effect::Pure,
        _ if within(VectorShuffle, Transpose) || within(ConvertFToU, BitCount) => Effect::Pure,
        PtrAccessChain
        | InBoundsPtrAccessChain
        | ArrayLength
        | ImageTexelPointer
        | PtrEqual
        | PtrNotEqual
        | PtrDiff => Effect::Guarded,
        ImageSampleExplicitLod | ImageSampleDrefExplicitLod | ImageSampleProjExplicitLod | ImageFetch => {
            Effect::Guarded
        }
        ImageSampleProjDrefExplicitLod | Image | ImageQuerySizeLod | ImageQuerySize | ImageQueryLevels => {
            Effect::Guarded
        }
        ImageQuerySamples | ImageSparseTexelsResident => Effect::Guarded,
        UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR => Effect::Guarded,
        UntypedInBoundsPtrAccessChainKHR | UntypedArrayLengthKHR => Effect::Guarded,
        _ if within(SDot, SUDotAccSat) => Effect::Pure,
        ImageRead | ImageSparseRead if inst.arg(2) & ImageOperands::VOLATILE_TEXEL.bits() != 0 => Effect::Unknown,
        ImageRead | ImageSparseRead | IsHelperInvocationEXT => Effect::Observes,
        // An OpSampledImage is tied to its block by a rule of SPIR-V's.
        ImageQueryLod | SampledImage => Effect::Convergent,
        _ if within(ImageSampleImplicitLod, ImageDrefGather) || within(DPdx, FwidthCoarse) => Effect::Convergent,
        _ if within(ImageSparseSampleImplicitLod, ImageSparseDrefGather) => Effect::Convergent,
        _ if within(GroupNonUniformElect, GroupNonUniformQuadSwap) => Effect::Observes,
        _ if within(RayQueryGetRayTMinKHR, RayQueryGetIntersectionWorldToObjectKHR) => Effect::Observes,
        RayQueryGetIntersectionTypeKHR => Effect::Observes,
        _ => Effect::Unknown,
    }
}
