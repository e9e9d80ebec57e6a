//! Qualifier keywords, and where each may stand.

use syntax::tree::{Name, Qualifier};
use workspace::Stage::{self, *};

use super::layouts;
use super::versions::{BUFFERS, FREE_QUALIFIER_ORDER, GPU_SHADER_5, IMAGES, INTEGERS};
use crate::builtins::{Gate, NEVER};
use crate::check::{Checker, Site};
use crate::codes;
use crate::dialect::{Extensions, Features};
use crate::qualifiers::{Flags, Qualifiers, Storage};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Stores(Storage),
    Sets(Flags),
    /// Coherent within some scope. One scope, at least as wide, serves for the whole program.
    Scoped,
    Subroutine,
    Removed,
}

pub(super) struct Keyword {
    word: &'static str,
    effect: Effect,
    /// Where it may stand at file scope; empty for every stage.
    stages: &'static [Stage],
    extensions: Extensions,
    /// The versions that have it. Until then it is free to use as a name.
    since: Gate,
}

const fn core(word: &'static str, effect: Effect, since: Gate) -> Keyword {
    Keyword { word, effect, stages: &[], extensions: "", since }
}

const fn added(word: &'static str, effect: Effect, extensions: Extensions, stages: &'static [Stage]) -> Keyword {
    Keyword { word, effect, stages, extensions, since: Gate::OPEN }
}

const KEYWORDS: &[Keyword] = {
    use Effect::*;
    const MEMORY: Gate = IMAGES.or("GL_ARB_shader_image_load_store GL_ARB_shader_storage_buffer_object");
    const RAYS: Extensions = "GL_EXT_ray_tracing";
    const SCOPES: Extensions = "GL_KHR_memory_scope_semantics";

    &[
        core("const", Sets(Flags::CONST), Gate::OPEN),
        core("invariant", Sets(Flags::INVARIANT), Gate::since(120, 100)),
        core("precise", Sets(Flags::PRECISE), GPU_SHADER_5),
        core("flat", Sets(Flags::FLAT), INTEGERS),
        core("smooth", Sets(Flags::SMOOTH), INTEGERS),
        core(
            "noperspective",
            Sets(Flags::NO_PERSPECTIVE),
            Gate::since(130, NEVER).or("GL_NV_shader_noperspective_interpolation"),
        ),
        core("centroid", Sets(Flags::CENTROID), Gate::since(120, 300)),
        core(
            "sample",
            Sets(Flags::SAMPLE),
            Gate::since(400, 320).or("GL_ARB_gpu_shader5 GL_OES_shader_multisample_interpolation"),
        ),
        Keyword {
            stages: &[TessControl, TessEval],
            ..core(
                "patch",
                Sets(Flags::PATCH),
                Gate::since(400, 320).or("GL_ARB_tessellation_shader GL_EXT_tessellation_shader"),
            )
        },
        added("perprimitiveEXT", Sets(Flags::PER_PRIMITIVE), "GL_EXT_mesh_shader", &[Mesh, Fragment]),
        added("pervertexEXT", Sets(Flags::PER_VERTEX), "GL_EXT_fragment_shader_barycentric", &[Fragment]),
        added("nonuniformEXT", Sets(Flags::NON_UNIFORM), "GL_EXT_nonuniform_qualifier", &[]),
        core("coherent", Sets(Flags::COHERENT), MEMORY),
        core("volatile", Sets(Flags::VOLATILE), MEMORY),
        core("restrict", Sets(Flags::RESTRICT), MEMORY),
        core("readonly", Sets(Flags::READ_ONLY), MEMORY),
        core("writeonly", Sets(Flags::WRITE_ONLY), MEMORY),
        core("highp", Sets(Flags::PRECISION), Gate::since(130, 100)),
        core("mediump", Sets(Flags::PRECISION), Gate::since(130, 100)),
        core("lowp", Sets(Flags::PRECISION), Gate::since(130, 100)),
        core("in", Stores(Storage::Input), Gate::OPEN),
        core("out", Stores(Storage::Output), Gate::OPEN),
        core("inout", Stores(Storage::InOut), Gate::OPEN),
        core("uniform", Stores(Storage::Uniform), Gate::OPEN),
        core("buffer", Stores(Storage::Buffer), BUFFERS),
        Keyword {
            stages: &[Compute, Task, Mesh],
            ..core("shared", Stores(Storage::Workgroup), Gate::since(430, 310).or("GL_ARB_compute_shader"))
        },
        added("taskPayloadSharedEXT", Stores(Storage::TaskPayload), "GL_EXT_mesh_shader", &[Task, Mesh]),
        added("rayPayloadEXT", Stores(Storage::RayPayload), RAYS, &[RayGeneration, AnyHit, ClosestHit, Miss]),
        added("rayPayloadInEXT", Stores(Storage::IncomingRayPayload), RAYS, &[AnyHit, ClosestHit, Miss]),
        added("hitAttributeEXT", Stores(Storage::HitAttribute), RAYS, &[Intersection, AnyHit, ClosestHit]),
        added("callableDataEXT", Stores(Storage::CallableData), RAYS, &[RayGeneration, ClosestHit, Miss, Callable]),
        added("callableDataInEXT", Stores(Storage::IncomingCallableData), RAYS, &[Callable]),
        added("devicecoherent", Scoped, SCOPES, &[]),
        added("queuefamilycoherent", Scoped, SCOPES, &[]),
        added("workgroupcoherent", Scoped, SCOPES, &[]),
        added("subgroupcoherent", Scoped, SCOPES, &[]),
        added("shadercallcoherent", Scoped, SCOPES, &[]),
        added("nonprivate", Sets(Flags::NON_PRIVATE), SCOPES, &[]),
        Keyword { stages: &[Vertex], ..core("attribute", Removed, Gate::OPEN) },
        core("varying", Removed, Gate::OPEN),
        core("subroutine", Subroutine, Gate::since(400, NEVER).or("GL_ARB_shader_subroutine")),
    ]
};

pub(super) fn keyword(word: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.word == word)
}

impl Keyword {
    pub fn is_reserved(&self, features: &Features) -> bool {
        self.since.binds(features) && features.has(self.extensions)
    }
}

fn allowed_flags(site: Site) -> Flags {
    let anywhere = Flags::PRECISE | Flags::PRECISION;
    match site {
        Site::Global => Flags::all(),
        Site::Block | Site::BlockMember | Site::BuiltinMember => Flags::all() - Flags::CONST - Flags::NON_UNIFORM,
        Site::Local | Site::Parameter => {
            anywhere | Flags::CONST | Flags::NON_UNIFORM | Flags::MEMORY | Flags::NON_PRIVATE
        }
        Site::Result => anywhere | Flags::NON_UNIFORM,
        Site::StructMember => anywhere,
        Site::Defaults => Flags::PER_PRIMITIVE | Flags::PATCH,
    }
}

fn allows_storage(site: Site, storage: Storage) -> bool {
    match site {
        Site::Parameter => storage.is_varying() || storage == Storage::InOut,
        Site::Local | Site::Result | Site::StructMember => false,
        _ => storage != Storage::InOut,
    }
}

pub(super) fn describe(site: Site) -> &'static str {
    match site {
        Site::Global => "a global variable",
        Site::Local => "a local variable",
        Site::Parameter => "a parameter",
        Site::Result => "a function's result",
        Site::StructMember => "a struct's member",
        Site::Block => "a block",
        Site::BlockMember | Site::BuiltinMember => "a block's member",
        Site::Defaults => "a declaration of defaults",
    }
}

pub(super) fn read(checker: &mut Checker<'_>, written: &[Qualifier], site: Site) -> Qualifiers {
    let mut qualifiers = Qualifiers::default();
    for qualifier in written {
        if let Qualifier::Word(name) = qualifier {
            apply(checker, *name, site, &mut qualifiers);
        }
    }
    if !FREE_QUALIFIER_ORDER.is_open(checker.features) {
        check_order(checker, written);
    }
    // What a layout means depends on the storage, which is written after it.
    for qualifier in written {
        // A subroutine's index is read with the rest of its declaration.
        if let Qualifier::Layout { name, value } = qualifier
            && !(site == Site::Result && name.text == "index" && super::subroutines::is_marked(written))
        {
            layouts::apply(checker, *name, *value, site, &mut qualifiers);
        }
    }
    qualifiers
}

/// Older versions want one `layout` at most, before the storage, and the keywords in one order.
fn check_order(checker: &mut Checker<'_>, written: &[Qualifier]) {
    const STORAGE: u8 = 5;
    const ORDER: [Flags; 5] = [Flags::PRECISE, Flags::INVARIANT, Flags::INTERPOLATION, Flags::AUXILIARY, Flags::CONST];
    let (mut reached, mut layout_end) = (0, None);
    for qualifier in written {
        let (name, is_misplaced) = match *qualifier {
            Qualifier::Layout { name, value } => {
                let is_second = layout_end.is_some_and(|end| name.token > end + 1);
                layout_end = Some(value.map_or(name.range(), |value| checker.tree[value].range).end);
                (name, is_second || reached >= STORAGE)
            }
            Qualifier::Word(name) => {
                let rank = match keyword(name.text.as_str()).map(|keyword| keyword.effect) {
                    Some(Effect::Sets(Flags::PRECISION)) => STORAGE + 1,
                    Some(Effect::Sets(flag)) => match ORDER.iter().position(|group| group.contains(flag)) {
                        Some(rank) => rank as u8,
                        None => continue,
                    },
                    Some(Effect::Subroutine) => continue,
                    _ => STORAGE,
                };
                (name, rank < std::mem::replace(&mut reached, rank))
            }
            _ => continue,
        };
        if is_misplaced {
            checker.require_gate(FREE_QUALIFIER_ORDER, "this order of qualifiers", name.range());
            return;
        }
    }
}

fn apply(checker: &mut Checker<'_>, name: Name, site: Site, qualifiers: &mut Qualifiers) {
    let (word, at) = (name.text.as_str(), name.range());
    let Some(keyword) = keyword(word) else { return };
    let is_allowed = match keyword.effect {
        Effect::Stores(storage) => allows_storage(site, storage),
        Effect::Sets(flag) => allowed_flags(site).contains(flag),
        Effect::Scoped => allowed_flags(site).contains(Flags::COHERENT),
        Effect::Removed => site == Site::Global,
        Effect::Subroutine => matches!(site, Site::Global | Site::Result),
    };
    if !is_allowed {
        checker.report(codes::INVALID_QUALIFIER, at, format!("`{word}` cannot qualify {}", describe(site)));
        return;
    }
    if checker.require_stage(keyword.stages, word, at) {
        checker.require_extension(keyword.extensions, word, at);
        const IN_AND_OUT: Gate = INTEGERS
            .or("GL_ARB_explicit_attrib_location GL_ARB_fragment_coord_conventions GL_ARB_separate_shader_objects");
        let is_varying = site != Site::Parameter && matches!(word, "in" | "out");
        checker.require_gate(if is_varying { IN_AND_OUT } else { keyword.since }, word, at);
    }
    let conflicts = match keyword.effect {
        Effect::Stores(storage) => {
            let is_in_and_out = site == Site::Parameter
                && storage.is_varying()
                && qualifiers.storage.is_varying()
                && qualifiers.storage != storage;
            let conflicts = qualifiers.storage != Storage::Private && !is_in_and_out;
            if !conflicts {
                qualifiers.storage = if is_in_and_out { Storage::InOut } else { storage };
            }
            conflicts
        }
        Effect::Sets(flag) => {
            let group =
                [Flags::INTERPOLATION, Flags::AUXILIARY].into_iter().find(|group| group.contains(flag)).unwrap_or(flag);
            let conflicts = qualifiers.has(group - Flags::MEMORY);
            qualifiers.flags |= flag;
            conflicts
        }
        Effect::Subroutine => {
            if checker.features.settings.target_env.is_some_and(workspace::TargetEnv::is_vulkan) {
                checker.report(codes::WRONG_TARGET, at, "subroutines exist only for OpenGL".into());
            }
            false
        }
        Effect::Scoped => {
            qualifiers.flags |= Flags::COHERENT;
            false
        }
        Effect::Removed => {
            let is_output = word == "varying" && checker.stage() != Some(Fragment);
            let conflicts = qualifiers.storage != Storage::Private;
            qualifiers.storage = if is_output { Storage::Output } else { Storage::Input };
            if Gate::since(420, 300).has_removed(checker.features) {
                let help = format!("write `{}`", if is_output { "out" } else { "in" });
                checker.report(codes::INVALID_QUALIFIER, at, format!("`{word}` was removed from GLSL")).help(help);
            }
            conflicts
        }
    };
    if conflicts {
        checker.report(codes::INVALID_QUALIFIER, at, format!("`{word}` repeats or contradicts an earlier qualifier"));
    }
}

/// The keywords of these qualifiers, each followed by a space.
pub(super) fn spell(qualifiers: &Qualifiers) -> String {
    let storage = match qualifiers.storage {
        Storage::PushConstant => Storage::Uniform,
        Storage::ShaderRecord => Storage::Buffer,
        other => other,
    };
    let applies = |keyword: &&Keyword| match keyword.effect {
        Effect::Stores(stored) => stored == storage,
        Effect::Sets(flag) => flag != Flags::PRECISION && qualifiers.has(flag),
        _ => false,
    };
    KEYWORDS.iter().filter(applies).flat_map(|keyword| [keyword.word, " "]).collect()
}

/// The keywords for some flags and a storage, in backticks, for a message.
pub(super) fn quote(storage: Storage, flags: Flags) -> String {
    format!("`{}`", spell(&Qualifiers::of(storage, flags)).trim_end())
}
