//! Qualifier keywords, and where each may stand.

use syntax::tree::{Name, Qualifier};
use workspace::Stage::{self, *};

use super::layouts;
use crate::check::{Checker, Site};
use crate::codes;
use crate::dialect::{Extensions, Features};
use crate::qualifiers::{Flags, Qualifiers, Storage};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Stores(Storage),
    Sets(Flags),
    /// Valid somewhere, with the reason why we do not take it.
    Unsupported(&'static str),
    Removed,
}

pub(super) struct Keyword {
    word: &'static str,
    effect: Effect,
    /// Where it may stand at file scope; empty for every stage.
    stages: &'static [Stage],
    extensions: Extensions,
    /// The desktop version from which it is no longer free to use as a name.
    since: u32,
}

const fn core(word: &'static str, effect: Effect, since: u32) -> Keyword {
    Keyword { word, effect, stages: &[], extensions: "", since }
}

const fn added(word: &'static str, effect: Effect, extensions: Extensions, stages: &'static [Stage]) -> Keyword {
    Keyword { word, effect, stages, extensions, since: 0 }
}

const KEYWORDS: &[Keyword] = {
    use Effect::*;
    const RAYS: Extensions = "GL_EXT_ray_tracing";
    const SCOPES: Extensions = "GL_KHR_memory_scope_semantics";
    const SCOPED: Effect = Unsupported(super::directives::NO_VULKAN_MEMORY_MODEL);
    &[
        core("const", Sets(Flags::CONST), 0),
        core("invariant", Sets(Flags::INVARIANT), 0),
        core("precise", Sets(Flags::PRECISE), 400),
        core("flat", Sets(Flags::FLAT), 0),
        core("smooth", Sets(Flags::SMOOTH), 0),
        core("noperspective", Sets(Flags::NO_PERSPECTIVE), 0),
        core("centroid", Sets(Flags::CENTROID), 0),
        core("sample", Sets(Flags::SAMPLE), 400),
        Keyword { stages: &[TessControl, TessEval], ..core("patch", Sets(Flags::PATCH), 400) },
        added("perprimitiveEXT", Sets(Flags::PER_PRIMITIVE), "GL_EXT_mesh_shader", &[Mesh, Fragment]),
        added("pervertexEXT", Sets(Flags::PER_VERTEX), "GL_EXT_fragment_shader_barycentric", &[Fragment]),
        added("nonuniformEXT", Sets(Flags::NON_UNIFORM), "GL_EXT_nonuniform_qualifier", &[]),
        core("coherent", Sets(Flags::COHERENT), 420),
        core("volatile", Sets(Flags::VOLATILE), 0),
        core("restrict", Sets(Flags::RESTRICT), 420),
        core("readonly", Sets(Flags::READ_ONLY), 420),
        core("writeonly", Sets(Flags::WRITE_ONLY), 420),
        core("highp", Sets(Flags::PRECISION), 0),
        core("mediump", Sets(Flags::PRECISION), 0),
        core("lowp", Sets(Flags::PRECISION), 0),
        core("in", Stores(Storage::Input), 0),
        core("out", Stores(Storage::Output), 0),
        core("inout", Stores(Storage::InOut), 0),
        core("uniform", Stores(Storage::Uniform), 0),
        core("buffer", Stores(Storage::Buffer), 430),
        Keyword { stages: &[Compute, Task, Mesh], ..core("shared", Stores(Storage::Workgroup), 430) },
        added("taskPayloadSharedEXT", Stores(Storage::TaskPayload), "GL_EXT_mesh_shader", &[Task, Mesh]),
        added("rayPayloadEXT", Stores(Storage::RayPayload), RAYS, &[RayGeneration, AnyHit, ClosestHit, Miss]),
        added("rayPayloadInEXT", Stores(Storage::IncomingRayPayload), RAYS, &[AnyHit, ClosestHit, Miss]),
        added("hitAttributeEXT", Stores(Storage::HitAttribute), RAYS, &[Intersection, AnyHit, ClosestHit]),
        added("callableDataEXT", Stores(Storage::CallableData), RAYS, &[RayGeneration, ClosestHit, Miss, Callable]),
        added("callableDataInEXT", Stores(Storage::IncomingCallableData), RAYS, &[Callable]),
        added("devicecoherent", SCOPED, SCOPES, &[]),
        added("queuefamilycoherent", SCOPED, SCOPES, &[]),
        added("workgroupcoherent", SCOPED, SCOPES, &[]),
        added("subgroupcoherent", SCOPED, SCOPES, &[]),
        added("shadercallcoherent", SCOPED, SCOPES, &[]),
        added("nonprivate", SCOPED, SCOPES, &[]),
        core("attribute", Removed, 0),
        core("varying", Removed, 0),
    ]
};

pub(super) fn keyword(word: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.word == word)
}

impl Keyword {
    pub fn is_reserved(&self, features: &Features) -> bool {
        features.settings.version.number >= self.since && features.has(self.extensions)
    }
}

fn allowed_flags(site: Site) -> Flags {
    let anywhere = Flags::PRECISE | Flags::PRECISION;
    match site {
        Site::Global => Flags::all(),
        Site::Block | Site::BlockMember | Site::BuiltinMember => Flags::all() - Flags::CONST - Flags::NON_UNIFORM,
        Site::Local | Site::Parameter => anywhere | Flags::CONST | Flags::NON_UNIFORM | Flags::MEMORY,
        Site::Result => anywhere | Flags::NON_UNIFORM | Flags::CONST,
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
    // What a layout means depends on the storage, which is written after it.
    for qualifier in written {
        if let Qualifier::Layout { name, value } = qualifier {
            layouts::apply(checker, *name, *value, site, &mut qualifiers);
        }
    }
    qualifiers
}

fn apply(checker: &mut Checker<'_>, name: Name, site: Site, qualifiers: &mut Qualifiers) {
    let (word, at) = (name.text.as_str(), name.range());
    let Some(keyword) = keyword(word) else { return };
    let is_allowed = match keyword.effect {
        Effect::Stores(storage) => allows_storage(site, storage),
        Effect::Sets(flag) => allowed_flags(site).contains(flag),
        _ => true,
    };
    if !is_allowed {
        checker.report(codes::INVALID_QUALIFIER, at, format!("`{word}` cannot qualify {}", describe(site)));
        return;
    }
    if checker.require_stage(keyword.stages, word, at) {
        checker.require_extension(keyword.extensions, word, at);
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
            let conflicts = qualifiers.has(group);
            qualifiers.flags |= flag;
            conflicts
        }
        Effect::Unsupported(reason) => {
            checker.report(codes::NOT_SUPPORTED, at, reason.to_owned());
            return;
        }
        Effect::Removed => {
            let is_output = word == "varying" && checker.stage() != Some(Fragment);
            qualifiers.storage = if is_output { Storage::Output } else { Storage::Input };
            if checker.features.settings.version.number >= 420 || checker.features.settings.version.is_es() {
                let help = format!("write `{}`", if is_output { "out" } else { "in" });
                checker.report(codes::INVALID_QUALIFIER, at, format!("`{word}` was removed from GLSL")).help(help);
            }
            false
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
