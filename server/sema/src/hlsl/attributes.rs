//! `[attribute]` and `[[vk::attribute]]`.

use syntax::tree::{self, ExprKind as Written};
use syntax::{Symbol, literal};

use super::qualifiers::{Declared, Site};
use crate::check::{Checker, counted};
use crate::codes;
use crate::definitions::Attribute;
use crate::hir::Hint;
use crate::qualifiers::{Flags, ImageFormat, Slot, Storage};

/// The attributes of functions: each with how many numbers it takes, or `None` for a string.
fn of_function(name: &str) -> Option<Option<std::ops::RangeInclusive<usize>>> {
    Some(match name {
        "shader" | "domain" | "partitioning" | "outputtopology" | "patchconstantfunc" | "rootsignature" => None,
        "numthreads" => Some(3..=3),
        "maxvertexcount" | "instance" | "outputcontrolpoints" => Some(1..=1),
        "wavesize" => Some(1..=3),
        "earlydepthstencil"
        | "noinline"
        | "waveopsincludehelperlanes"
        | "vk::post_depth_coverage"
        | "vk::early_and_late_tests"
        | "vk::depth_unchanged" => Some(0..=0),
        _ if name.starts_with("vk::stencil_ref_") => Some(0..=0),
        _ => return None,
    })
}

fn numbers(
    c: &mut Checker<'_>,
    attribute: &tree::Attribute,
    counts: std::ops::RangeInclusive<usize>,
) -> Option<Vec<u32>> {
    if !counts.contains(&attribute.arguments.len()) {
        let message = format!("`{}` takes {}", attribute.name.text, counted(*counts.end(), "argument"));
        c.report(codes::INVALID_QUALIFIER, attribute.name.range(), message);
        return None;
    }
    attribute.arguments.iter().map(|&argument| c.natural_number(argument, "this argument")).collect()
}

fn text(c: &mut Checker<'_>, attribute: &tree::Attribute) -> Option<Symbol> {
    if let [only] = *attribute.arguments
        && let Written::String(token) = c.tree[c.unparenthesised(only)].kind
    {
        return Some(Symbol::new(&literal::string(token.as_str())));
    }
    c.report(codes::INVALID_QUALIFIER, attribute.name.range(), format!("`{}` takes a string", attribute.name.text));
    None
}

fn unknown(c: &mut Checker<'_>, attribute: &tree::Attribute) {
    let (name, at) = (attribute.name.text.as_str(), attribute.name.range());
    if name.starts_with("vk::ext_") || matches!(name, "vk::aliased_pointer" | "vk::spvexecutionmode") {
        c.report(codes::NOT_SUPPORTED, at, format!("inline SPIR-V, such as `{name}`, is not supported yet"));
    } else {
        c.report(codes::UNKNOWN_ATTRIBUTE, at, format!("the attribute `{name}` means nothing here"));
    }
}

pub(super) fn of_statement(c: &mut Checker<'_>, attribute: &tree::Attribute) -> Option<Hint> {
    match attribute.name.text.as_str().to_ascii_lowercase().as_str() {
        "unroll" | "flatten" => {
            attribute.arguments.iter().for_each(|&count| _ = c.value(count));
            return Some(Hint::Expand);
        }
        "loop" | "branch" | "fastopt" => return Some(Hint::Keep),
        "allow_uav_condition" | "forcecase" | "call" => {}
        _ => unknown(c, attribute),
    }
    None
}

pub(super) fn of_declaration(c: &mut Checker<'_>, attribute: &tree::Attribute, site: Site, declared: &mut Declared) {
    let name = attribute.name.text.as_str().to_ascii_lowercase();
    let at = c.anchor(attribute.name.range());
    if let Some(counts) = of_function(&name).filter(|_| site == Site::Function) {
        let values = match counts {
            Some(counts) => numbers(c, attribute, counts).map(|numbers| (numbers, Symbol::empty())),
            None => text(c, attribute).map(|text| (Vec::new(), text)),
        };
        declared.qualifiers.flags.set(Flags::FAULTY, values.is_none() || declared.qualifiers.has(Flags::FAULTY));
        declared.attributes.extend(values.map(|(numbers, text)| Attribute {
            name: Symbol::new(&name),
            numbers,
            text,
            at,
        }));
        return;
    }
    let is_varying = matches!(site, Site::Function | Site::Parameter | Site::Field);
    let is_variable = matches!(site, Site::Global | Site::BufferMember);
    let is_bound = is_variable || site == Site::Buffer;
    let (fits, slots): (bool, &[Slot]) = match name.as_str() {
        "maxtessfactor" | "clipplanes" | "maybe_unused" | "nodiscard" => return,
        "vk::location" => (is_varying, &[Slot::Location]),
        "vk::index" => (is_varying, &[Slot::Index]),
        "vk::binding" => (is_bound, &[Slot::Binding, Slot::Set]),
        "vk::counter_binding" => (is_variable, &[Slot::CounterBinding]),
        "vk::offset" => (matches!(site, Site::Field | Site::BufferMember), &[Slot::Offset]),
        "vk::constant_id" => (site == Site::Global, &[Slot::ConstantId]),
        "vk::input_attachment_index" => (is_variable, &[Slot::InputAttachment]),
        "vk::builtin" => (is_varying, &[]),
        "vk::image_format" => (true, &[]),
        "vk::combinedimagesampler" => (is_variable, &[]),
        "vk::push_constant" | "vk::shader_record_ext" | "vk::shader_record_nv" => {
            (matches!(site, Site::Global | Site::Buffer), &[])
        }
        _ => return unknown(c, attribute),
    };
    if !fits {
        c.report(codes::INVALID_QUALIFIER, at.tokens, format!("`{name}` is not allowed on this kind of declaration"));
        return;
    }
    let qualifiers = &mut declared.qualifiers;
    match name.as_str() {
        "vk::builtin" => qualifiers.builtin = text(c, attribute),
        "vk::image_format" => {
            qualifiers.format = text(c, attribute).and_then(|format| image_format(c, format, attribute))
        }
        _ => {
            let Some(values) = numbers(c, attribute, slots.len().min(1)..=slots.len()) else { return };
            slots.iter().zip(values).for_each(|(&slot, value)| qualifiers.set(slot, value));
            match name.as_str() {
                "vk::push_constant" => qualifiers.storage = Storage::PushConstant,
                "vk::shader_record_ext" | "vk::shader_record_nv" => qualifiers.storage = Storage::ShaderRecord,
                "vk::combinedimagesampler" => qualifiers.flags |= Flags::COMBINED,
                _ => {}
            }
        }
    }
}

fn image_format(c: &mut Checker<'_>, name: Symbol, attribute: &tree::Attribute) -> Option<ImageFormat> {
    let squeezed = |format: &ImageFormat| format.name.replace("r11f_g11f_b10f", "r11g11b10f").replace('_', "");
    let found = ImageFormat::all().chain([ImageFormat::UNKNOWN]).find(|format| squeezed(format) == name.as_str());
    if found.is_none() {
        c.report(codes::INVALID_QUALIFIER, attribute.name.range(), format!("`{name}` is not an image format"));
    }
    found
}
