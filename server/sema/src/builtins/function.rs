//! Built-in functions: one line of declaration becomes a family of overloads.

use syntax::Symbol;
use workspace::Stage;

use super::{Availability, Line, prose};
use crate::definitions::{Parameter, Passing};
use crate::dialect::Dialect;
use crate::qualifiers::Flags;
use crate::types::{Dimension, Image, Length, Scalar, Ty, TyKind};

#[derive(Debug, PartialEq, Eq)]
pub struct Overload {
    pub name: &'static str,
    pub parameters: Vec<Parameter>,
    /// Any further arguments are taken as they are.
    pub is_variadic: bool,
    pub result: Ty,
    /// The extended instruction set; empty for a core instruction.
    pub instruction_set: &'static str,
    pub instruction: &'static str,
    /// The instruction's operands, separated by commas; `None` for the arguments in order.
    pub operands: Option<&'static str>,
    /// Names the code generator's routine for what takes more than one instruction; else empty.
    pub recipe: &'static str,
    pub availability: Availability,
    is_pure: bool,
    comment: &'static str,
}

impl Overload {
    pub fn documentation(&self) -> String {
        prose(self.comment)
    }

    /// Its result depends on its arguments alone, so constant arguments make a constant expression.
    pub fn is_pure(&self) -> bool {
        self.is_pure
    }

    /// Only fragment shaders have the derivatives to choose a level of detail; others read level 0.
    pub fn instruction_in(&self, stage: Option<Stage>) -> String {
        match stage {
            None | Some(Stage::Fragment) => self.instruction.to_owned(),
            _ => self.instruction.replace("ImplicitLod", "ExplicitLod"),
        }
    }

    pub(super) fn repeats(&self, other: &Overload) -> bool {
        self.parameters.iter().map(|p| p.ty).eq(other.parameters.iter().map(|p| p.ty))
            && self.availability == other.availability
    }
}

/// One choice for each of a line's type variables.
#[derive(Clone, Copy)]
struct Binding {
    scalar: Scalar,
    image: Option<Image>,
    columns: u8,
    width: u8,
}

pub(super) fn expand(line: &Line, availability: &Availability, dialect: &dyn Dialect) -> Option<Vec<Overload>> {
    let (declaration, lowering) = line.text.split_once(" => ")?;
    let is_pure = line.heading.ends_with("; pure]");
    let (head, rest) = declaration.split_once('(')?;
    let ((result, name), (parameters, domain)) = (head.split_once(' ')?, rest.split_once(')')?);
    let (lowering, recipe) = lowering.split_once(" via ").unwrap_or((lowering, ""));
    let (lowering, operands) =
        lowering.split_once('(').map_or((lowering, None), |(op, list)| (op, list.strip_suffix(')')));
    let (instruction_set, instructions) = lowering.rsplit_once(' ').unwrap_or(("", lowering));
    let is_variadic = parameters.ends_with(", ...");
    let written: Vec<&str> = parameters.split(", ").filter(|text| !matches!(*text, "" | "...")).collect();
    let required = written.iter().take_while(|text| !text.starts_with('[')).count();

    let mut overloads = Vec::new();
    for binding in bindings(declaration, domain.trim_start_matches(" for"), dialect)? {
        let parameters = written.iter().map(|text| parameter(text, binding, dialect)).collect::<Option<Vec<_>>>()?;
        for count in required..=parameters.len() {
            overloads.push(Overload {
                name,
                parameters: parameters[..count].to_vec(),
                is_variadic,
                result: resolve(result, binding, dialect)?,
                instruction_set,
                instruction: choose(instructions, binding.scalar)?,
                operands,
                recipe,
                availability: availability.clone(),
                is_pure,
                comment: line.comment,
            });
        }
    }
    Some(overloads)
}

/// Picks from `float/signed/unsigned/bool`. A shorter list's last entry serves for the rest.
fn choose(alternatives: &'static str, scalar: Scalar) -> Option<&'static str> {
    let index = [scalar.is_float(), scalar.is_signed(), scalar.is_integer(), true].iter().position(|&holds| holds)?;
    alternatives.split('/').take(index + 1).last()
}

fn bindings(declaration: &str, domain: &str, dialect: &dyn Dialect) -> Option<Vec<Binding>> {
    let uses = |variable: &str| declaration.split([' ', '(', '[']).any(|word| word == variable);
    let widths = if uses("V") || uses("M") || uses("Square") {
        2..=4
    } else {
        1..=if uses("T") || declaration.contains('#') { 4 } else { 1 }
    };
    let columns = if uses("M") { 2..=4 } else { 1..=1 };
    let mut bindings = Vec::new();
    for (scalar, image) in elements(domain, dialect)? {
        for width in widths.clone() {
            bindings.extend(columns.clone().map(|columns| Binding { scalar, image, columns, width }));
        }
    }
    Some(bindings)
}

/// Reads what follows `for`: scalar types, or `PREFIX: SHAPE...` for images, or both joined by `of`.
fn elements(domain: &str, dialect: &dyn Dialect) -> Option<Vec<(Scalar, Option<Image>)>> {
    let Some((classes, shapes)) = domain.split_once(':') else {
        let scalars = if domain.is_empty() { vec![Scalar::F32] } else { scalars(domain, dialect)? };
        return Some(scalars.into_iter().map(|scalar| (scalar, None)).collect());
    };
    let (shapes, texels) = shapes.split_once(" of ").unwrap_or((shapes, "float int uint"));
    let (texels, mut elements) = (scalars(texels, dialect)?, Vec::new());
    for class in classes.split_whitespace() {
        for shape in shapes.replace("every", EVERY_SHAPE).split_whitespace() {
            let image = dialect.type_named(&format!("{class}{}", shape.trim_matches('_')))?.0.image()?;
            let scalars = texels.iter().filter(|&&scalar| !image.is_shadow || scalar == Scalar::F32);
            elements.extend(scalars.map(|&scalar| (scalar, Some(Image { scalar, ..image }))));
        }
    }
    Some(elements)
}

const EVERY_SHAPE: &str = "1D 2D 3D Cube 1DArray 2DArray CubeArray 2DRect Buffer";

fn scalars(names: &str, dialect: &dyn Dialect) -> Option<Vec<Scalar>> {
    use Scalar::*;
    let mut scalars = Vec::new();
    for name in names.split_whitespace() {
        match name {
            "floats" => scalars.extend([F32, F64, F16]),
            "signed" => scalars.extend([I32, I64, I16, I8]),
            "integers" => scalars.extend([I32, U32, I64, U64, I16, U16, I8, U8]),
            _ => scalars.push(dialect.type_named(name)?.0.scalar()?),
        }
    }
    Some(scalars)
}

fn parameter(text: &str, binding: Binding, dialect: &dyn Dialect) -> Option<Parameter> {
    let text = text.strip_prefix('[').and_then(|optional| optional.strip_suffix(']')).unwrap_or(text);
    let mut words = text.split(' ');
    let (name, ty) = (Symbol::new(words.next_back()?), resolve(words.next_back()?, binding, dialect)?);
    let (passing, flags) = match words.next() {
        None => (Passing::In, Flags::empty()),
        Some("out") => (Passing::Out, Flags::empty()),
        Some("const") => (Passing::Constant, Flags::empty()),
        Some("inout") => (Passing::Place, Flags::empty()),
        Some("observed") => (Passing::Place, Flags::CONST),
        Some("interpolant") => (Passing::Place, Flags::READ_ONLY),
        Some("readonly") => (Passing::In, Flags::READ_ONLY),
        Some("writeonly") => (Passing::In, Flags::WRITE_ONLY),
        Some("untouched") => (Passing::In, Flags::READ_ONLY | Flags::WRITE_ONLY),
        Some(_) => return None,
    };
    Some(Parameter { name, ty, passing, flags, token: None })
}

fn resolve(name: &str, binding: Binding, dialect: &dyn Dialect) -> Option<Ty> {
    let Binding { scalar, image, columns, width } = binding;
    if let Some((element, length)) = name.strip_suffix(']').and_then(|open| open.split_once('[')) {
        return Some(Ty::array(resolve(element, binding, dialect)?, Length::Fixed(length.parse().ok()?)));
    }
    if let Some(element) = name.strip_suffix('#') {
        return Some(Ty::vector(dialect.type_named(element)?.0.scalar()?, width));
    }
    let floats = |width: u8| Ty::vector(Scalar::F32, width);
    let integers = |width: u8| Ty::vector(Scalar::I32, width);
    Some(match (name, image) {
        ("T" | "V" | "Column", _) => Ty::vector(scalar, width),
        ("E", _) => scalar.ty(),
        ("E3", _) => Ty::vector(scalar, 3),
        ("E4", _) => Ty::vector(scalar, 4),
        ("M", _) => Ty::matrix(scalar, columns, width),
        ("Transposed", _) => Ty::matrix(scalar, width, columns),
        ("Square", _) => Ty::matrix(scalar, width, width),
        ("Row", _) => Ty::vector(scalar, columns),
        ("String", _) => Ty::new(TyKind::String),
        ("S", Some(image)) => Ty::new(TyKind::Image(image)),
        ("Coord", Some(image)) => floats(image.coordinates()),
        ("Compared", Some(image)) => floats((image.coordinates() + 1).clamp(3, 4)),
        ("Projected", Some(image)) => floats(image.axes() + 1),
        ("Axes", Some(image)) => floats(image.axes()),
        ("Offset", Some(image)) => integers(image.axes()),
        ("Texel", Some(image)) => integers(image.coordinates().min(3)),
        ("Size", Some(image)) => integers(image.coordinates() - u8::from(image.dimension == Dimension::Cube)),
        _ => dialect.type_named(name)?.0,
    })
}
