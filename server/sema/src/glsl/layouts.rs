//! The entries of `layout(...)` that describe a variable, a block or a member.

use syntax::tree::{self, Name};
use workspace::TargetEnv;

use super::{qualifiers, stage_layouts, versions};
use crate::builtins::Gate;
use crate::check::{Checker, Site};
use crate::codes;
use crate::qualifiers::{Flags, ImageFormat, Packing, Qualifiers, Slot, Storage};
use crate::suggestion::suggestion;

const SLOTS: [(&str, Slot); 14] = [
    ("location", Slot::Location),
    ("component", Slot::Component),
    ("index", Slot::Index),
    ("set", Slot::Set),
    ("binding", Slot::Binding),
    ("offset", Slot::Offset),
    ("align", Slot::Align),
    ("input_attachment_index", Slot::InputAttachment),
    ("constant_id", Slot::ConstantId),
    ("xfb_buffer", Slot::XfbBuffer),
    ("xfb_offset", Slot::XfbOffset),
    ("xfb_stride", Slot::XfbStride),
    ("stream", Slot::Stream),
    ("buffer_reference_align", Slot::ReferenceAlign),
];

const PACKINGS: [(&str, Packing); 3] =
    [("std140", Packing::Std140), ("std430", Packing::Std430), ("scalar", Packing::Scalar)];

const SWITCHES: [&str; 7] =
    ["row_major", "column_major", "push_constant", "shaderrecordext", "buffer_reference", "shared", "packed"];

/// A member's storage is its block's, which is not known here: the block checks its members.
fn applies(slot: Slot, site: Site, storage: Storage) -> bool {
    let is_member = matches!(site, Site::BlockMember | Site::BuiltinMember);
    let is_declaration = matches!(site, Site::Global | Site::Block);
    match slot {
        Slot::CounterBinding | Slot::Register | Slot::Space => false,
        Slot::Location => {
            is_member || (is_declaration && !matches!(storage, Storage::Private | Storage::Workgroup | Storage::Buffer))
        }
        Slot::Component => is_member || (site == Site::Global && storage.is_varying()),
        Slot::Index => site == Site::Global && storage == Storage::Output,
        // As in glslang, a default set is accepted and has no effect.
        Slot::Set if site == Site::Defaults => storage.is_laid_out(),
        Slot::Binding if site == Site::Defaults => storage == Storage::Uniform,
        Slot::Set | Slot::Binding => is_declaration && matches!(storage, Storage::Uniform | Storage::Buffer),
        // Outside a block it is for an atomic counter.
        Slot::Offset => is_member || (matches!(site, Site::Global | Site::Defaults) && storage == Storage::Uniform),
        Slot::Align => is_member || (site == Site::Block && storage.is_laid_out()),
        Slot::InputAttachment => site == Site::Global && storage == Storage::Uniform,
        Slot::ConstantId => site == Site::Global && storage == Storage::Private,
        Slot::XfbBuffer | Slot::XfbOffset | Slot::XfbStride | Slot::Stream => is_member || storage == Storage::Output,
        Slot::ReferenceAlign => site == Site::Block && storage == Storage::Buffer,
    }
}

pub(super) fn apply(
    checker: &mut Checker<'_>,
    name: Name,
    value: Option<tree::ExprId>,
    site: Site,
    qualifiers: &mut Qualifiers,
) {
    // Layout names, unlike all others, ignore letter case.
    let word = name.text.as_str().to_ascii_lowercase();
    let gate = versions::of_layout(&word, site, qualifiers, checker.features);
    checker.require_gate(gate, name.text.as_str(), name.range());
    if word != name.text.as_str() && word != "shaderrecordext" {
        checker.require_gate(Gate::since(110, 310), "a layout qualifier in capitals", name.range());
    }
    let is_for_vulkan = matches!(word.as_str(), "push_constant" | "input_attachment_index");
    if is_for_vulkan && checker.features.settings.target_env == Some(TargetEnv::OpenGl) {
        checker.report(codes::WRONG_TARGET, name.range(), format!("`{word}` exists only for Vulkan"));
    }
    let is_applicable = if matches!(site, Site::Local | Site::Result | Site::StructMember)
        || (site == Site::Parameter && ImageFormat::all().all(|format| format.name != word))
    {
        false
    } else if let Some(&(_, slot)) = SLOTS.iter().find(|(known, _)| *known == word) {
        let number = number(checker, name, value);
        qualifiers.flags.set(Flags::FAULTY, number.is_none() || qualifiers.has(Flags::FAULTY));
        let is_applicable = applies(slot, site, qualifiers.storage);
        if let Some(number) = number.filter(|_| is_applicable) {
            set_slot(checker, name, slot, number, qualifiers);
        }
        is_applicable
    } else if let Some(is_applicable) = switch(checker, name, &word, site, qualifiers) {
        expect_no_value(checker, name, value);
        is_applicable
    } else if let Some(is_applicable) = stage_layouts::apply(checker, name, &word, value, site, qualifiers) {
        is_applicable
    } else {
        let known = SLOTS.iter().map(|slot| slot.0).chain(PACKINGS.iter().map(|packing| packing.0)).chain(SWITCHES);
        let help =
            suggestion(&word, known.chain(ImageFormat::all().map(|format| format.name)).chain(stage_layouts::names()));
        checker
            .report(codes::INVALID_QUALIFIER, name.range(), format!("there is no layout qualifier `{}`", name.text))
            .help = help;
        qualifiers.flags |= Flags::FAULTY;
        true
    };
    if !is_applicable {
        let storage = qualifiers::spell(&Qualifiers::of(qualifiers.storage, Flags::empty()));
        let kind = if storage.is_empty() { String::new() } else { format!(" that is `{}`", storage.trim_end()) };
        checker.report(
            codes::INVALID_QUALIFIER,
            name.range(),
            format!("`{}` does not apply to {}{kind}", name.text, qualifiers::describe(site)),
        );
    }
}

pub(super) fn number(checker: &mut Checker<'_>, name: Name, value: Option<tree::ExprId>) -> Option<u32> {
    if value.is_none() {
        checker.report(
            codes::INVALID_QUALIFIER,
            name.range(),
            format!("`{0}` needs a value, as in `{0} = 1`", name.text),
        );
    }
    let written = &checker.tree[value?];
    if !matches!(written.kind, tree::ExprKind::Number(_)) {
        checker.require_gate(
            Gate { es: 310, ..versions::ENHANCED_LAYOUTS },
            "an expression in a layout",
            written.range,
        );
    }
    checker.natural_number(value?, &format!("`{}`", name.text))
}

pub(super) fn expect_no_value(checker: &mut Checker<'_>, name: Name, value: Option<tree::ExprId>) {
    if let Some(value) = value {
        checker.report(codes::INVALID_QUALIFIER, checker.tree[value].range, format!("`{}` takes no value", name.text));
    }
}

fn set_slot(checker: &mut Checker<'_>, name: Name, slot: Slot, number: u32, qualifiers: &mut Qualifiers) {
    let fault = match slot {
        Slot::Stream if !checker.features.is_in(&[workspace::Stage::Geometry]) => "is for the geometry stage",
        Slot::Align | Slot::ReferenceAlign if !number.is_power_of_two() => "must be a power of two",
        Slot::Component if number > 3 => "must be 0, 1, 2 or 3",
        Slot::Index if number > 1 => "must be 0 or 1",
        Slot::Location if number >= 4095 => "must be below 4095",
        _ => return qualifiers.set(slot, number),
    };
    qualifiers.flags |= Flags::FAULTY;
    checker.report(codes::INVALID_LAYOUT, name.range(), format!("`{}` {fault}", name.text));
}

/// Applies an entry that has no value. `None` if it is not one, else whether it belongs here.
fn switch(checker: &mut Checker<'_>, name: Name, word: &str, site: Site, qualifiers: &mut Qualifiers) -> Option<bool> {
    let storage = qualifiers.storage;
    let is_for_blocks = matches!(site, Site::Block | Site::Defaults) && storage.is_laid_out();
    let (text, at) = (name.text.as_str(), name.range());
    Some(match word {
        "row_major" | "column_major" => {
            qualifiers.flags = (qualifiers.flags - Flags::MAJORNESS)
                | if word == "row_major" { Flags::ROW_MAJOR } else { Flags::COLUMN_MAJOR };
            is_for_blocks || site == Site::BlockMember
        }
        "push_constant" if storage == Storage::Uniform && site == Site::Block => {
            qualifiers.storage = Storage::PushConstant;
            true
        }
        "shaderrecordext" if storage == Storage::Buffer && site == Site::Block => {
            checker.require_extension("GL_EXT_ray_tracing", text, at);
            qualifiers.storage = Storage::ShaderRecord;
            true
        }
        "buffer_reference" if storage == Storage::Buffer && site == Site::Block => {
            checker.require_extension("GL_EXT_buffer_reference", text, at);
            qualifiers.flags |= Flags::BUFFER_REFERENCE;
            true
        }
        // OpenGL leaves these layouts to the compiler, so the default serves.
        "shared" | "packed" => {
            is_for_blocks && !checker.features.settings.target_env.is_some_and(|target| target.is_vulkan())
        }
        _ if SWITCHES.contains(&word) => false,
        _ => match PACKINGS.iter().find(|(known, _)| *known == word) {
            Some(&(_, packing)) => {
                if packing == Packing::Scalar {
                    checker.require_extension("GL_EXT_scalar_block_layout", text, at);
                }
                qualifiers.packing = Some(packing);
                is_for_blocks
            }
            None => {
                qualifiers.format = Some(ImageFormat::all().find(|format| format.name == word)?);
                site == Site::Parameter || (site == Site::Global && storage == Storage::Uniform)
            }
        },
    })
}

/// `layout(...) ` for these qualifiers, or nothing.
pub(super) fn spell(qualifiers: &Qualifiers) -> String {
    let packing = PACKINGS.iter().find(|(_, packing)| qualifiers.packing == Some(*packing)).map(|packing| packing.0);
    let switches = [
        (qualifiers.storage == Storage::PushConstant).then_some("push_constant"),
        (qualifiers.storage == Storage::ShaderRecord).then_some("shaderRecordEXT"),
        packing,
        qualifiers.has(Flags::ROW_MAJOR).then_some("row_major"),
        qualifiers.format.map(|format| format.name),
    ];
    let numbers = SLOTS.iter().filter_map(|(name, slot)| Some(format!("{name} = {}", qualifiers.get(*slot)?)));
    let entries: Vec<String> = switches.into_iter().flatten().map(str::to_owned).chain(numbers).collect();
    if entries.is_empty() { String::new() } else { format!("layout({}) ", entries.join(", ")) }
}
