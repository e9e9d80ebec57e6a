//! Makes the overload of an intrinsic that fits a call. HLSL has too many types to list them all.
//!
//! `grammar/README.md` says what each type variable stands for.

use std::sync::PoisonError;

use workspace::Language;

use super::conversions::scalar_cost;
use super::shapes::Shape;
use super::{METHODS, literals, type_names};
use crate::builtins::{Family, Overload};
use crate::check::Checker;
use crate::definitions::Passing;
use crate::hir::ExprId;
use crate::objects::{Access, Object};
use crate::scope::Argument;
use crate::types::{Length, Scalar, Ty};

/// The values of a family's type variables.
#[derive(Clone, Copy)]
struct Binding {
    scalar: Scalar,
    shape: Shape,
    /// Those of the factors and of the result of `mul`.
    product: [Shape; 3],
    any: Ty,
    object: Option<Object>,
}

/// The kinds of object that a family is a method of, and its scalar types.
fn domain(family: &Family) -> (&'static str, &'static str) {
    let is_method = family.domain.starts_with(char::is_uppercase) || family.domain.starts_with("sampler");
    if is_method { family.domain.split_once(" of ").unwrap_or((family.domain, "")) } else { ("", family.domain) }
}

fn scalars(family: &Family) -> Vec<Scalar> {
    use Scalar::*;
    let of_name = |name| match name {
        "floats" => vec![F32, Half, RelaxedF32, F16],
        "reals" => vec![F32, Half, RelaxedF32, F16, F64],
        "integers" => vec![I32, U32, RelaxedI32, RelaxedU32, I16, U16, I64, U64],
        "numbers" => vec![F32, Half, RelaxedF32, F16, F64, I32, U32, RelaxedI32, RelaxedU32, I16, U16, I64, U64],
        _ => Vec::from_iter(type_names::parse(name, false).and_then(Ty::scalar)),
    };
    domain(family).1.split_whitespace().flat_map(of_name).collect()
}

pub(super) fn is_method_of(family: &Family, object: Object) -> bool {
    let access = if object.access == Access::Read { Access::Read } else { Access::Write };
    let is_it =
        |name| type_names::object(name).is_some_and(|known| known.kind == object.kind && known.access == access);
    domain(family).0.split(' ').any(is_it)
}

impl Binding {
    fn example(family: &Family, object: Option<Object>) -> Binding {
        let uses = |variable| family.type_names().any(|name| name == variable);
        let shape = if uses("M") || uses("Square") {
            Shape::Matrix(4, 4)
        } else {
            Shape::Vector(if uses("V") { 3 } else { 4 })
        };
        let product = [Shape::Matrix(4, 4), Shape::Vector(4), Shape::Vector(4)];
        Binding {
            scalar: scalars(family).first().copied().unwrap_or(Scalar::F32),
            shape,
            product,
            any: Scalar::U32.ty(),
            object,
        }
    }

    fn resolve(&self, name: &str) -> Option<Ty> {
        let Binding { scalar, shape, product, any, object } = *self;
        if let Some(element) = name.strip_suffix('#') {
            return Some(shape.with(self.resolve(element)?.scalar()?));
        }
        if let Some((element, length)) = name.strip_suffix(']').and_then(|open| open.split_once('[')) {
            return Some(Ty::array(self.resolve(element)?, Length::Fixed(length.parse().ok()?)));
        }
        let image = || object?.image();
        Some(match (name, shape) {
            ("E", _) => scalar.ty(),
            ("E2" | "E3" | "E4", _) => Ty::vector(scalar, name.as_bytes()[1] - b'0'),
            ("T" | "V" | "M" | "Square", _) => shape.with(scalar),
            ("Transposed", Shape::Matrix(rows, columns)) => Shape::Matrix(columns, rows).with(scalar),
            ("Left", _) => product[0].with(scalar),
            ("Right", _) => product[1].with(scalar),
            ("Product", _) => product[2].with(scalar),
            ("Any" | "Given", _) => any,
            ("Element", _) => object?.element,
            ("Gathered", _) => Ty::vector(object?.element.scalar()?, 4),
            ("Coord", _) => Ty::vector(Scalar::F32, image()?.coordinates()),
            ("Axes", _) => Ty::vector(Scalar::F32, image()?.axes()),
            ("Offset", _) => Ty::vector(Scalar::I32, image()?.axes()),
            ("Texel", _) => Ty::vector(Scalar::I32, image()?.coordinates()),
            ("Leveled", _) => Ty::vector(Scalar::I32, (image()?.coordinates() + 1).min(4)),
            _ => type_names::parse(name, false)?,
        })
    }

    fn overload(&self, family: &'static Family, count: usize) -> Option<&'static Overload> {
        let receiver = self.object.map(Object::ty);
        let is_it = |made: &&Overload| {
            let mut types = std::iter::once(made.result)
                .chain(made.parameters.iter().map(|parameter| parameter.ty))
                .zip(family.type_names());
            made.parameters.len() == count
                && made.receiver == receiver
                && types.all(|(ty, name)| Some(ty) == self.resolve(name))
        };
        let made = || family.instances.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(overload) = made().iter().copied().find(is_it) {
            return Some(overload);
        }
        let mut overload = family.overload(Language::Hlsl, self.scalar, count, &|name| self.resolve(name))?;
        overload.receiver = receiver;
        if family.result == "Product" && self.scalar.is_float() {
            // SPIR-V's matrices are HLSL's transposed, so the factors change places.
            overload.instruction = match self.product {
                [Shape::Scalar, ..] | [_, Shape::Scalar, _] => "OpFMul",
                [Shape::Vector(_), Shape::Vector(_), _] => "OpDot",
                [Shape::Vector(_), ..] => "OpMatrixTimesVector",
                [_, Shape::Vector(_), _] => "OpVectorTimesMatrix",
                _ => "OpMatrixTimesMatrix",
            };
        }
        let is_lanewise = family.result == "T" || family.result.ends_with('#');
        let part = match self.shape {
            Shape::Matrix(2.., width @ 2..) if family.definition.is_none() || family.recipe == "scalars" => {
                Some(Shape::Vector(width))
            }
            shape if shape.count() > 1 && family.recipe == "scalars" => Some(Shape::Scalar),
            _ => None,
        };
        overload.part =
            part.filter(|_| is_lanewise).and_then(|shape| Binding { shape, ..*self }.overload(family, count));
        // Overloads compare by address, so another thread's must win.
        let mut made = made();
        Some(made.iter().copied().find(is_it).unwrap_or_else(|| *made.push_mut(Box::leak(Box::new(overload)))))
    }
}

/// One overload for each number of arguments, to show what a family is like.
pub(super) fn examples(family: &Family) -> Option<Vec<Overload>> {
    let object =
        domain(family).0.split(' ').find_map(type_names::object).map(|object| match object.element.is_void() {
            true if type_names::takes_arguments(object.kind) => {
                Object { element: Ty::vector(Scalar::F32, 4), ..object }
            }
            _ => object,
        });
    let binding = Binding::example(family, object);
    let example = |count| {
        let mut overload = family.overload(Language::Hlsl, binding.scalar, count, &|name| binding.resolve(name))?;
        overload.receiver = object.map(Object::ty);
        Some(overload)
    };
    (family.required..=family.parameters.len()).map(example).collect()
}

/// By name.
pub(super) fn methods_of(ty: Ty) -> Vec<&'static Overload> {
    let Some(object) = ty.object() else { return Vec::new() };
    let mut names: Vec<_> = METHODS.names().collect();
    names.sort_unstable();
    let families = names.into_iter().filter_map(|name| METHODS.get(name)).flat_map(|builtin| &builtin.families);
    let examples = |family: &'static Family| {
        (family.required..=family.parameters.len())
            .filter_map(move |count| Binding::example(family, Some(object)).overload(family, count))
    };
    families.filter(|family| is_method_of(family, object)).flat_map(examples).collect()
}

pub(super) fn deduce(
    c: &Checker<'_>,
    family: &'static Family,
    object: Option<Object>,
    explicit: Option<&[Argument]>,
    arguments: &[ExprId],
) -> Option<&'static Overload> {
    let count = arguments.len().min(family.parameters.len());
    if count < family.required || (arguments.len() > count && !family.is_variadic) {
        return None;
    }
    let given = || family.parameters.iter().zip(arguments.iter().copied());
    let of = |names: &'static [&str]| given().filter(move |(parameter, _)| names.contains(&parameter.ty));
    let mut binding = Binding { shape: Shape::Scalar, ..Binding::example(family, object) };

    binding.any = match (explicit, family.type_names().any(|name| name == "Given")) {
        (Some([Argument::Type(ty)]), true) => *ty,
        (Some(_), _) => return None,
        (None, _) => of(&["Any", "Given"]).next().map_or(binding.any, |(_, argument)| c.ty(argument)),
    };

    // Scalars come from what is changed in place, or else from what is read, or else from what is written.
    // A buffer's words are unsigned, so there a literal decides nothing.
    let typed = of(&["T", "V", "M", "Square", "E", "E2", "E3", "E4", "Left", "Right"]);
    let typed = typed.filter(|&(_, argument)| object.is_none() || !literals::is_literal(c, argument));
    let by = |passing| {
        literals::common_scalar(
            c,
            typed.clone().filter(move |(p, _)| p.passing == passing).map(|(_, argument)| argument),
        )
    };
    let allowed = scalars(family);
    if let Some(scalar) = by(Passing::Place) {
        binding.scalar = Some(scalar).filter(|scalar| allowed.contains(scalar))?;
    } else if let Some(scalar) = by(Passing::In).or(by(Passing::Out)) {
        binding.scalar = allowed.into_iter().min_by_key(|&to| scalar_cost(scalar, to, false))?;
    }

    let shape_of = |argument: ExprId| c.ty(argument).numeric().map(Shape::of);
    let shaped = given().filter(|(p, _)| matches!(p.ty, "T" | "V" | "M" | "Square") || p.ty.ends_with('#'));
    binding.shape = shaped.filter_map(|(_, argument)| shape_of(argument)).try_fold(Shape::Scalar, Shape::common)?;
    let uses = |variable| family.type_names().any(|name| name == variable);
    binding.shape = match binding.shape {
        Shape::Matrix(1, width) | Shape::Matrix(width, 1) if uses("V") => Shape::Vector(width),
        Shape::Matrix(..) if uses("V") => return None,
        Shape::Matrix(rows, columns) if uses("Square") && rows != columns => return None,
        Shape::Scalar | Shape::Vector(_) if uses("M") || uses("Square") => return None,
        shape => shape,
    };
    if uses("Product") {
        binding.product = product(shape_of(arguments[0])?, shape_of(arguments[1])?);
    }
    binding.overload(family, count)
}

/// What the factors of `mul` are cut down to, and its result.
fn product(left: Shape, right: Shape) -> [Shape; 3] {
    use Shape::{Matrix, Scalar, Vector};
    match (left, right) {
        (Scalar, other) | (other, Scalar) => [left, right, other],
        (Vector(1), Vector(_)) => [Scalar, right, right],
        (Vector(_), Vector(1)) => [left, Scalar, left],
        (Vector(a), Vector(b)) => [Vector(a.min(b)), Vector(a.min(b)), Scalar],
        (Vector(a), Matrix(b, columns)) => [Vector(a.min(b)), Matrix(a.min(b), columns), Vector(columns)],
        (Matrix(rows, a), Vector(b)) => [Matrix(rows, a.min(b)), Vector(a.min(b)), Vector(rows)],
        (Matrix(rows, a), Matrix(b, columns)) => {
            [Matrix(rows, a.min(b)), Matrix(a.min(b), columns), Matrix(rows, columns)]
        }
    }
}
