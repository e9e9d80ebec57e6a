//! The built-in functions of `grammar/opencl`, and the overloads that each line declares.

use std::sync::LazyLock;

use syntax::Code;
use workspace::Language;

use super::type_names::{self, WIDTHS};
use super::types::{Access, Picture, Pointer, integer};
use super::{OpenCl, layout};
use crate::builtins::{Family, Library, Overload};
use crate::codes;
use crate::qualifiers::Flags;
use crate::types::{Scalar, Ty};

macro_rules! files {
    ($($file:literal),*) => { [$(include_str!(concat!("../../../../grammar/opencl/", $file, ".builtins"))),*] };
}

pub(super) static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let files = files!["work-items", "math", "integers", "vectors", "memory", "images"];
    Library::new(&OpenCl, &files.map(|file| &*one_name_a_line(file).leak()))
});

/// Joins indented lines to the one before, and repeats a line for each choice among the braces of its name.
fn one_name_a_line(file: &str) -> String {
    let mut lines = String::new();
    for line in file.replace("\n    ", " ").lines() {
        let (head, rest) = line.split_at(line.find('(').filter(|_| !line.starts_with("//")).unwrap_or(0));
        add_choices(head, rest, 1, &mut lines);
    }
    lines
}

/// `$1` stands for what was chosen in the first braces, and so on.
fn add_choices(head: &str, rest: &str, group: u8, lines: &mut String) {
    let Some((before, (choices, after))) = head.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) else {
        return lines.extend([head, rest, "\n"]);
    };
    let mark = format!("${group}");
    for choice in choices.split(',') {
        let head = format!("{before}{choice}{after}").replace(&mark, choice);
        add_choices(&head, &rest.replace(&mark, choice), group + 1, lines);
    }
}

/// One choice for each of a line's type variables.
#[derive(Clone, Copy)]
struct Binding {
    scalar: Scalar,
    picture: Option<Picture>,
    width: u8,
    /// That of `Picked` and `Mask`.
    other_width: u8,
}

pub(super) fn overloads(family: &Family) -> Option<Vec<Overload>> {
    let uses = |variable: &str| {
        family.type_names().any(|name| name.trim_end_matches('*').rsplit(':').next() == Some(variable))
    };
    let widths = match () {
        _ if uses("Mask") => &[2, 4, 8, 16],
        _ if uses("G") => &WIDTHS[..4],
        _ if uses("V") => &WIDTHS[1..],
        _ if uses("T") || uses("Unsigned") => &WIDTHS[..],
        _ => &WIDTHS[..1],
    };
    let mut overloads = Vec::new();
    for (scalar, picture) in domain(family.domain)? {
        for count in family.required..=family.parameters.len() {
            let make = |width, other_width| overload(family, Binding { scalar, picture, width, other_width }, count);
            let mut by_lane = None;
            for &width in widths {
                for &other_width in if uses("Mask") { widths } else { &WIDTHS[..1] } {
                    let mut made = make(width, other_width)?;
                    if family.recipe == "lanes" && width > 1 {
                        made.part = Some(*by_lane.get_or_insert(&*Box::leak(Box::new(make(1, 1)?))));
                    }
                    let keeps_size = || layout::size_of(made.result) == layout::size_of(made.parameters[0].ty);
                    overloads.extend((family.recipe != "bits" || keeps_size()).then_some(made));
                }
            }
        }
    }
    Some(overloads)
}

fn overload(family: &Family, binding: Binding, count: usize) -> Option<Overload> {
    let mut overload = family.overload(Language::OpenCl, binding.scalar, count, &|name| resolve(name, binding))?;
    for parameter in &mut overload.parameters {
        if let Some(pointer) = parameter.ty.pointer().filter(|_| parameter.flags == Flags::READ_ONLY) {
            parameter.ty = Pointer { flags: pointer.flags | Flags::CONST, ..pointer }.ty();
        } else if let Some(picture) = parameter.ty.picture().filter(|_| parameter.flags == Flags::WRITE_ONLY) {
            parameter.ty = Picture { access: Access::Write, ..picture }.ty();
        }
    }
    Some(overload)
}

/// What follows `for`: scalar types and sets of them, or the shapes of images.
fn domain(names: &str) -> Option<Vec<(Scalar, Option<Picture>)>> {
    use Scalar::*;
    const NUMBERS: [Scalar; 11] = [F32, F64, F16, I32, I64, I16, I8, U32, U64, U16, U8];
    let mut members = Vec::new();
    for name in if names.is_empty() { "float" } else { names }.split(' ') {
        let scalars = match name {
            "numbers" => &NUMBERS[..],
            "floats" => &NUMBERS[..3],
            "integers" => &NUMBERS[3..],
            "signed" => &NUMBERS[3..7],
            "unsigned" => &NUMBERS[7..],
            _ => {
                let ty = type_names::parse(name).or_else(|| type_names::parse(&format!("image{name}_t")))?;
                members.push((ty.scalar().unwrap_or(F32), ty.picture()));
                continue;
            }
        };
        members.extend(scalars.iter().map(|&scalar| (scalar, None)));
    }
    Some(members)
}

fn resolve(name: &str, binding: Binding) -> Option<Ty> {
    let Binding { scalar, picture, width, other_width } = binding;
    if let Some(pointee) = name.strip_suffix('*') {
        let (flags, pointee) = match pointee.split_once(':') {
            Some(("global", pointee)) => (Flags::GLOBAL_SPACE, pointee),
            Some(("local", pointee)) => (Flags::LOCAL_SPACE, pointee),
            Some(("private", pointee)) => (Flags::PRIVATE_SPACE, pointee),
            _ => (Flags::GENERIC_SPACE, pointee),
        };
        return Some(Pointer { pointee: resolve(pointee, binding)?, flags }.ty());
    }
    if let Some(element) = name.strip_suffix('#') {
        return Some(Ty::vector(type_names::parse(element)?.scalar()?, width));
    }
    let (bits, coordinates) = (scalar.bits(), picture.map(|it| it.coordinates().next_power_of_two()));
    Some(match name {
        "T" | "V" | "G" => Ty::vector(scalar, width),
        "E" => scalar.ty(),
        "Signed" => Ty::vector(integer(bits, true), width),
        "Unsigned" => Ty::vector(integer(bits, false), width),
        "Wide" => Ty::vector(integer(2 * bits, scalar.is_signed()), width),
        "Int" => Ty::vector(Scalar::I32, width),
        "Float" => Ty::vector(Scalar::F32, width),
        "Truth" if width == 1 => Scalar::I32.ty(),
        "Truth" => Ty::vector(integer(bits, true), width),
        "Picked" => Ty::vector(scalar, other_width),
        "Mask" => Ty::vector(integer(bits, false), other_width),
        "S" => picture?.ty(),
        "Coord" => Ty::vector(Scalar::F32, coordinates?),
        "Axes" => Ty::vector(Scalar::F32, picture?.axes().next_power_of_two()),
        "Texel" => Ty::vector(Scalar::I32, coordinates?),
        _ if let Some(width) = name.strip_prefix('E').and_then(|width| width.parse().ok()) => Ty::vector(scalar, width),
        _ => type_names::parse(name)?,
    })
}

/// What to say of a name that the language has, and that we do not declare.
pub(super) fn missing(name: &str) -> Option<(&'static Code, String)> {
    const ENQUEUE: &str = "queue_t ndrange_t clk_event_t clk_profiling_info kernel_enqueue_flags_t enqueue_kernel \
        enqueue_marker get_default_queue ndrange_1D ndrange_2D ndrange_3D retain_event release_event \
        create_user_event is_valid_event set_user_event_status capture_event_profiling_info";
    let is_of_pipes =
        matches!(name, "reserve_id_t" | "is_valid_reserve_id" | "get_pipe_num_packets" | "get_pipe_max_packets")
            || name.ends_with("read_pipe")
            || name.ends_with("write_pipe");
    let reason = match name {
        _ if is_of_pipes => "Vulkan has no pipes",
        _ if ENQUEUE.split_whitespace().any(|known| known == name) || name.starts_with("CLK_ENQUEUE_") => {
            "in Vulkan only the host starts kernels"
        }
        _ if name.starts_with("image2d_") && name.contains("msaa") => {
            return Some((codes::NOT_SUPPORTED, format!("`{name}` is not supported yet")));
        }
        _ => return None,
    };
    Some((codes::NOT_EXPRESSIBLE, format!("`{name}` cannot be compiled: {reason}")))
}
