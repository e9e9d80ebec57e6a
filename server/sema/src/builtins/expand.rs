//! Lists every overload of a family, for a dialect that has few enough types.

use super::{Family, Overload};
use crate::dialect::Dialect;
use crate::types::{Dimension, Image, Length, Scalar, Ty, TyKind};

/// One choice for each of a line's type variables.
#[derive(Clone, Copy)]
struct Binding {
    scalar: Scalar,
    image: Option<Image>,
    columns: u8,
    width: u8,
}

impl Family {
    pub(crate) fn expand(&self, dialect: &dyn Dialect) -> Option<Vec<Overload>> {
        let bindings = bindings(self, dialect)?;
        let mut overloads = Vec::with_capacity(bindings.len() * (1 + self.parameters.len() - self.required));
        for binding in bindings {
            for count in self.required..=self.parameters.len() {
                overloads.push(
                    self.overload(dialect.language(), binding.scalar, count, &|name| resolve(name, binding, dialect))?,
                );
            }
        }
        Some(overloads)
    }
}

fn bindings(family: &Family, dialect: &dyn Dialect) -> Option<Vec<Binding>> {
    let uses = |variable: &str| {
        family
            .type_names()
            .filter_map(|name| name.strip_prefix(variable))
            .any(|rest| rest.is_empty() || rest.starts_with('['))
    };
    let widths = if uses("V") || uses("M") || uses("Square") {
        2..=4
    } else {
        1..=if uses("T") || family.type_names().any(|name| name.contains('#')) { 4 } else { 1 }
    };
    let columns = if uses("M") { 2..=4 } else { 1..=1 };
    let mut bindings = Vec::new();
    for (scalar, image) in elements(family.domain, dialect)? {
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
