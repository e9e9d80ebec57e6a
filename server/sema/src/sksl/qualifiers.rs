//! Modifiers and `layout(...)`: where each may stand, and how it is written.

use syntax::TokenRange;
use syntax::tree::{self, Name};
use workspace::Stage;

use super::{habits, is_effect};
use crate::check::{Checker, Site};
use crate::codes;
use crate::qualifiers::{Flags, ImageFormat, Qualifiers, Slot, Storage};
use crate::suggestion::suggestion;
use crate::types::{Scalar, Ty};

const STORAGES: [(&str, Storage); 6] = [
    ("in", Storage::Input),
    ("out", Storage::Output),
    ("inout", Storage::InOut),
    ("uniform", Storage::Uniform),
    ("buffer", Storage::Buffer),
    ("workgroup", Storage::Workgroup),
];

const FLAGS: [(&str, Flags); 5] = [
    ("const", Flags::CONST),
    ("flat", Flags::FLAT),
    ("noperspective", Flags::NO_PERSPECTIVE),
    ("readonly", Flags::READ_ONLY),
    ("writeonly", Flags::WRITE_ONLY),
];

const SLOTS: [(&str, Slot); 6] = [
    ("location", Slot::Location),
    ("index", Slot::Index),
    ("set", Slot::Set),
    ("binding", Slot::Binding),
    ("offset", Slot::Offset),
    ("input_attachment_index", Slot::InputAttachment),
];

pub(super) const LOCAL_SIZES: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];
const FORMATS: [&str; 3] = ["rgba8", "rgba32f", "r32f"];
/// Each says which of Skia's back ends the bindings are for.
const BACKENDS: [&str; 7] = ["vulkan", "metal", "webgpu", "direct3d", "spirv", "wgsl", "gl"];
const OTHER_LAYOUTS: [&str; 7] =
    ["color", "push_constant", "texture", "sampler", "builtin", "origin_upper_left", "blend_support_all_equations"];

pub(super) fn is_keyword(word: &str) -> bool {
    let is_listed = STORAGES.iter().any(|(name, _)| *name == word) || FLAGS.iter().any(|(name, _)| *name == word);
    is_listed || matches!(word, "inline" | "noinline" | "highp" | "mediump" | "lowp" | "pixel_local")
}

/// Why a modifier cannot stand there, if it cannot.
fn misplacement(c: &Checker<'_>, word: &str, site: Site) -> Option<&'static str> {
    let is_variable = matches!(site, Site::Global | Site::Block);
    let fits = match word {
        "highp" | "mediump" | "lowp" if !is_effect(c) => {
            return Some("is only for runtime effects; use `float` or `half`");
        }
        "highp" | "mediump" | "lowp" => !matches!(site, Site::Block | Site::Defaults),
        "const" => matches!(site, Site::Global | Site::Local | Site::Parameter),
        "inline" | "noinline" => site == Site::Result,
        "uniform" => is_variable,
        "in" | "out" | "inout" if site == Site::Parameter => true,
        _ if is_effect(c) => return Some("is not allowed here in a runtime effect"),
        "in" | "out" if is_variable && c.stage() == Some(Stage::Compute) => return Some("is not for compute programs"),
        "in" | "out" => is_variable || site == Site::Defaults,
        "buffer" => site == Site::Block,
        "readonly" | "writeonly" => is_variable || site == Site::Parameter,
        "workgroup" => is_variable && c.features.is_in(&[Stage::Compute]),
        "flat" | "noperspective" => is_variable && c.stage() != Some(Stage::Compute),
        "pixel_local" => site == Site::Global,
        _ => false,
    };
    (!fits).then_some("is not allowed here")
}

pub(super) fn read(c: &mut Checker<'_>, written: &[tree::Qualifier], site: Site) -> Qualifiers {
    let (mut qualifiers, mut seen, mut is_pushed) = (Qualifiers::default(), Vec::new(), false);
    for qualifier in written {
        let (name, value, is_layout) = match *qualifier {
            tree::Qualifier::Word(name) => (name, None, false),
            tree::Qualifier::Layout { name, value } => (name, value, true),
            _ => continue,
        };
        let fault = match seen.contains(&name.text) {
            true => Some("is repeated".to_owned()),
            false if is_layout => read_layout(c, &mut qualifiers, name, value, site),
            false => read_word(c, &mut qualifiers, name, site),
        };
        let rival = |others: &[&str]| {
            others
                .contains(&name.text.as_str())
                .then(|| seen.iter().find(|earlier| others.contains(&earlier.as_str())))?
        };
        let rivals = [
            &["inline", "noinline"][..],
            &["highp", "mediump", "lowp"],
            &["readonly", "writeonly"],
            &FORMATS,
            &BACKENDS,
        ];
        let fault = fault.or_else(|| Some(format!("cannot go with `{}`", rivals.into_iter().find_map(rival)?)));
        if let Some(fault) = fault {
            c.report(codes::INVALID_QUALIFIER, name.range(), format!("`{}` {fault}", name.text));
            qualifiers.flags |= Flags::FAULTY;
        }
        is_pushed |= name.text == "push_constant";
        seen.push(name.text);
    }
    if is_pushed && qualifiers.storage == Storage::Uniform {
        qualifiers.storage = Storage::PushConstant;
    }
    qualifiers
}

fn read_word(c: &mut Checker<'_>, qualifiers: &mut Qualifiers, name: Name, site: Site) -> Option<String> {
    let word = name.text.as_str();
    if habits::is_qualifier(word) {
        habits::report_qualifier(c, name);
        qualifiers.flags |= Flags::FAULTY;
        return None;
    }
    if let Some(fault) = misplacement(c, word, site) {
        return Some(fault.to_owned());
    }
    if let Some(&(_, storage)) = STORAGES.iter().find(|(known, _)| *known == word) {
        qualifiers.storage = match (qualifiers.storage, storage) {
            (Storage::Private, _) => storage,
            (Storage::Input, Storage::Output) | (Storage::Output, Storage::Input) if site == Site::Parameter => {
                Storage::InOut
            }
            (earlier, _) => return Some(format!("cannot go with `{}`", storage_word(earlier))),
        };
    }
    qualifiers.flags |= match word {
        "highp" => Flags::PRECISION,
        "mediump" | "lowp" => Flags::PRECISION | Flags::RELAXED,
        "pixel_local" => {
            c.report(codes::NOT_EXPRESSIBLE, name.range(), "Vulkan has no pixel-local storage".into());
            Flags::empty()
        }
        _ => FLAGS.iter().find(|(known, _)| *known == word).map_or(Flags::empty(), |&(_, flag)| flag),
    };
    None
}

fn read_layout(
    c: &mut Checker<'_>,
    qualifiers: &mut Qualifiers,
    name: Name,
    value: Option<tree::ExprId>,
    site: Site,
) -> Option<String> {
    let word = name.text.as_str();
    let slots = SLOTS.iter().map(|(name, _)| *name);
    let mut all = slots.chain(LOCAL_SIZES).chain(FORMATS).chain(BACKENDS).chain(OTHER_LAYOUTS);
    if !all.clone().any(|known| known == word) {
        let hint = suggestion(word, &mut all).map(|hint| format!("; {hint}")).unwrap_or_default();
        return Some(format!("is not a layout qualifier{hint}"));
    }
    let is_member = matches!(site, Site::StructMember | Site::BlockMember);
    let fits = match word {
        "color" if !is_effect(c) => return Some("is only for runtime effects".into()),
        "color" => site == Site::Global,
        "offset" if is_member => true,
        _ if is_effect(c) => return Some("is not allowed in a runtime effect, which has only `layout(color)`".into()),
        "builtin" => false,
        "push_constant" => site == Site::Block,
        "location" if is_member => true,
        "origin_upper_left" | "blend_support_all_equations" => matches!(site, Site::Global | Site::Defaults),
        _ if LOCAL_SIZES.contains(&word) => site == Site::Defaults,
        _ if FORMATS.contains(&word) => matches!(site, Site::Global | Site::Parameter),
        _ => matches!(site, Site::Global | Site::Block),
    };
    let slot = SLOTS.iter().find(|(known, _)| *known == word).map(|&(_, slot)| slot);
    let takes_number = slot.is_some() || LOCAL_SIZES.contains(&word) || matches!(word, "texture" | "sampler");
    match value.map(|value| (value, &c.tree[value].kind)) {
        _ if !fits => return Some("is not allowed here".into()),
        Some((value, tree::ExprKind::Number(_))) if takes_number => {
            // Vulkan has one binding where WebGPU has two.
            let slot = slot.or((word == "texture").then_some(Slot::Binding));
            if let Some((slot, number)) = slot.and_then(|slot| Some((slot, c.natural_number(value, word)?))) {
                qualifiers.set(slot, number);
            }
        }
        _ if takes_number => return Some("needs a number, written out".into()),
        Some(_) => return Some("takes no value".into()),
        None if word == "color" => qualifiers.flags |= Flags::COLOUR,
        None => qualifiers.format = qualifiers.format.or(ImageFormat::all().find(|format| format.name == word)),
    }
    None
}

/// `mediump float` is `half`, and `mediump int` is `short`.
pub(super) fn with_precision(c: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, at: TokenRange) -> Ty {
    if !qualifiers.has(Flags::PRECISION) || ty.is_error() {
        return ty;
    }
    let relaxed = match ty.innermost().numeric() {
        Some(number) if number.scalar == Scalar::F32 => number.with(Scalar::RelaxedF32),
        Some(number) if number.scalar == Scalar::I32 => number.with(Scalar::RelaxedI32),
        Some(number) if number.scalar == Scalar::U32 => number.with(Scalar::RelaxedU32),
        _ => {
            c.report(codes::INVALID_QUALIFIER, at, format!("{} takes no precision qualifier", c.show(ty)));
            return ty;
        }
    };
    if qualifiers.has(Flags::RELAXED) { ty.with_innermost(relaxed) } else { ty }
}

fn storage_word(storage: Storage) -> &'static str {
    let storage = if storage == Storage::PushConstant { Storage::Uniform } else { storage };
    STORAGES.iter().find(|(_, known)| *known == storage).map_or("", |(word, _)| word)
}

pub(super) fn spell(qualifiers: &Qualifiers) -> String {
    let numbered = SLOTS.iter().filter_map(|&(name, slot)| Some(format!("{name} = {}", qualifiers.get(slot)?)));
    let named = [
        qualifiers.has(Flags::COLOUR).then_some("color"),
        (qualifiers.storage == Storage::PushConstant).then_some("push_constant"),
        qualifiers.format.map(|format| format.name),
    ];
    let layout: Vec<String> = numbered.chain(named.into_iter().flatten().map(str::to_owned)).collect();
    let layout = (!layout.is_empty()).then(|| format!("layout({})", layout.join(", ")));
    let flags = FLAGS.iter().filter(|(_, flag)| qualifiers.has(*flag)).map(|(word, _)| *word);
    let words = layout.as_deref().into_iter().chain(flags).chain([storage_word(qualifiers.storage)]);
    words.filter(|word| !word.is_empty()).map(|word| format!("{word} ")).collect()
}
