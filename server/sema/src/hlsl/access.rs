//! Members, swizzles and indexing.

use syntax::tree::{self, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::conversions::{enter, opened, path_to_base, retype};
use super::shapes::Shape;
use super::{calls, expressions, paths};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::Const;
use crate::hir::{ExprId, ExprKind, Operands, Operation, Swizzle, Target};
use crate::objects::{Access, Object, ObjectKind};
use crate::suggestion::suggestion;
use crate::types::{Dimension, Guise, Length, Numeric, Scalar, Ty};

pub(super) enum Field {
    Member(u32),
    /// By its index in the struct's list of them.
    Bits(u32),
}

impl Field {
    pub fn target(&self, owner: Ty) -> Target {
        match *self {
            Field::Member(index) => Target::Member(owner, index),
            Field::Bits(index) => Target::BitField(owner, index),
        }
    }
}

/// The members that lead to the base that has a field, and that field.
pub(super) fn find_field(ty: Ty, name: Symbol) -> Option<(Vec<u32>, Field)> {
    let class = ty.as_struct()?;
    let bits = class.bit_field_names.places(name).next().map(|index| Field::Bits(index as u32));
    let own = || class.member_names.places(name).find(|&index| index >= class.bases().count());
    match bits.or_else(|| own().map(|index| Field::Member(index as u32))) {
        Some(field) => Some((Vec::new(), field)),
        None => class.bases().find_map(|(index, base)| {
            find_field(base, name).map(|(path, field)| ([vec![index], path].concat(), field))
        }),
    }
}

/// For `value.Base::name`: the value as that base, and the name.
pub(super) fn as_owner(c: &mut Checker<'_>, value: ExprId, path: tree::ExprId) -> Option<(ExprId, Name)> {
    let Written::Scoped { base: Some(base), name } = c.tree[c.tree.split_arguments(path).0].kind else { return None };
    let (value, owner) = (opened(c, value), paths::scope(c, base)?.1?);
    let Some(members) = path_to_base(c.ty(value), owner) else {
        if !c.ty(value).is_error() {
            c.report(
                codes::UNKNOWN_MEMBER,
                c.tree[base].range,
                format!("{} is no base of {}", c.show(owner), c.show(c.ty(value))),
            );
        }
        return None;
    };
    Some((enter(c, value, &members), name))
}

pub(super) fn member(c: &mut Checker<'_>, base: ExprId, name: Name, range: TokenRange) -> ExprId {
    let base = opened(c, base);
    let ty = c.completed(c.ty(base));
    if let Some(numeric) = ty.numeric() {
        return match Shape::of(numeric) {
            Shape::Matrix(rows, columns) => cells(c, base, (rows, columns), name, range),
            _ => c.swizzle(base, numeric, name, range),
        };
    }
    if let Some(private) = ty.object().filter(|_| c.is_builtin).and_then(|object| private_member(c, base, object, name))
    {
        return private;
    }
    if let Some((path, field)) = find_field(c.ty(base), name.text) {
        let owner = enter(c, base, &path);
        return field_of(c, owner, field, name, range);
    }
    let class = ty.as_struct();
    if let Some(shared) =
        class.and_then(|class| class.scope).and_then(|scope| paths::members(c, scope, name.text).pop())
    {
        return expressions::use_of(c, name, Some(Meaning::Defined(shared.kind)), range);
    }
    if !ty.is_error() {
        let help = class
            .and_then(|class| suggestion(name.text.as_str(), class.members.iter().map(|member| member.name.as_str())));
        c.report(codes::UNKNOWN_MEMBER, name.range(), format!("{} has no member `{}`", c.show(ty), name.text)).help =
            help;
    }
    c.error(range)
}

fn field_of(c: &mut Checker<'_>, owner: ExprId, field: Field, name: Name, range: TokenRange) -> ExprId {
    let ty = c.ty(owner);
    let Some(class) = ty.as_struct() else { return c.error(range) };
    c.refer(name.token, field.target(ty));
    match field {
        Field::Member(index) => c.operate(Operation::Member(index), &[owner], class.members[index as usize].ty, range),
        Field::Bits(index) => {
            let field = class.bit_fields[index as usize];
            let holder = enter(c, owner, &[field.member]);
            c.push(ExprKind::Bits(holder, field.bits), field.ty, range)
        }
    }
}

/// What the definitions of built-ins may know of an object.
fn private_member(c: &mut Checker<'_>, base: ExprId, object: Object, name: Name) -> Option<ExprId> {
    Some(match name.text.as_str() {
        "elements" => elements(c, base, object),
        "counter" => {
            let block = c.push(ExprKind::Counter(base), Object::counter(), name.range());
            enter(c, block, &[0])
        }
        "flags" => c.push_known(Const::number(Scalar::U32, object.count.into()), name.range()),
        _ => return None,
    })
}

fn elements(c: &mut Checker<'_>, buffer: ExprId, object: Object) -> ExprId {
    let block = c.push(ExprKind::Contents(buffer), object.contents(), c.range(buffer));
    enter(c, block, &[0])
}

/// `._m01_m10`, counted from 0, or `._12_21`, counted from 1.
fn cells(c: &mut Checker<'_>, base: ExprId, (rows, columns): (u8, u8), name: Name, range: TokenRange) -> ExprId {
    let text = name.text.as_str();
    let (separator, first) = if text.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    let cell = |digits: &str| match *digits.as_bytes() {
        [row, column] if row.wrapping_sub(first) < rows && column.wrapping_sub(first) < columns => {
            Some((row - first) * columns + column - first)
        }
        _ => None,
    };
    let picked =
        text.strip_prefix(separator).and_then(|rest| rest.split(separator).map(cell).collect::<Option<Vec<u8>>>());
    let (Some(picked), Some(scalar)) = (picked.filter(|picked| picked.len() <= 4), c.ty(base).scalar()) else {
        let help = "a matrix's scalars are named as in `._m00_m01` or `._11_12`, up to four at once".to_owned();
        c.report(codes::UNKNOWN_MEMBER, name.range(), format!("{} has no member `{text}`", c.show(c.ty(base))))
            .help(help);
        return c.error(range);
    };
    let ty = Ty::vector(scalar, picked.len() as u8);
    c.refer(name.token, Target::Swizzle(ty));
    c.operate(Operation::Swizzle(Swizzle::new(picked)), &[base], ty, range)
}

pub(super) fn index(c: &mut Checker<'_>, base: tree::ExprId, index: Option<tree::ExprId>, range: TokenRange) -> ExprId {
    let Some(index) = index else { return c.fail(codes::INVALID_INDEX, range, "the index is missing".into()) };
    // `texture.mips[level][position]` and `texture.sample[sample][position]`
    if let Written::Index { base: selector, index: Some(which) } = c.tree[base].kind
        && let Written::Member { base: owner, name } = c.tree[selector].kind
        && (name.text == "mips" || name.text == "sample")
    {
        let owner = c.expression(owner);
        let is_sample = name.text == "sample";
        let has_it = |object: &Object| {
            object
                .image()
                .is_some_and(|image| image.is_multisampled == is_sample && (is_sample || object.access == Access::Read))
        };
        if let Some(object) = c.ty(owner).object().filter(has_it) {
            return texel(c, owner, object, &[index, which], range);
        }
        let member = member(c, owner, name, c.tree[selector].range);
        let outer = subscript(c, member, which, c.tree[base].range);
        return subscript(c, outer, index, range);
    }
    let base = c.expression(base);
    subscript(c, base, index, range)
}

fn subscript(c: &mut Checker<'_>, base: ExprId, index: tree::ExprId, range: TokenRange) -> ExprId {
    let base = opened(c, base);
    let ty = c.ty(base);
    if ty.as_struct().is_some() {
        let (argument, name) = (c.value(index), Name { text: Symbol::new("operator[]"), token: c.range(base).end });
        return calls::operator(c, name, base, &[argument], range).unwrap_or_else(|| c.index_by(base, argument, range));
    }
    let indexed = match ty.object() {
        Some(object @ Object { kind: ObjectKind::Texture { dimension, .. }, .. })
            if !matches!(dimension, Dimension::Cube | Dimension::Subpass) =>
        {
            return texel(c, base, object, &[index], range);
        }
        Some(object @ Object { kind: ObjectKind::Structured, .. }) => elements(c, base, object),
        Some(object) if object.is_patch() => retype(c, base, object.contents()),
        Some(heap @ Object { kind: ObjectKind::Heap { holds_samplers, is_element: false }, .. }) => {
            let index = c.value(index);
            let operands = Operands::from_slice(&[c.coerce(index, Scalar::U32.ty())]);
            let element = Object { kind: ObjectKind::Heap { holds_samplers, is_element: true }, ..heap };
            return c.push(ExprKind::Operation(Operation::Construct, operands), element.ty(), range);
        }
        _ => base,
    };
    let index = c.integer(index);
    // A vector as the index of a buffer is cut down, like any other argument.
    let is_cut = ty.is_object() && c.ty(index).numeric().is_some_and(|numeric| !numeric.is_scalar());
    let index = if is_cut { c.coerce(index, Scalar::U32.ty()) } else { index };
    match ty.numeric() {
        Some(numeric) if matches!(numeric.guise, Guise::Vector | Guise::Row | Guise::Column) => {
            of_guise(c, base, numeric, index, range)
        }
        // As in C, a last member of one element may stand for a longer array.
        _ if let Some((element, Length::Fixed(1))) = ty.as_array()
            && matches!(c.body[base].kind, ExprKind::Operation(Operation::Member(_), _))
            && c.ty(index).is_integer_scalar() =>
        {
            c.operate(Operation::Index, &[base, index], element, range)
        }
        _ => c.index_by(indexed, index, range),
    }
}

/// Indexes a vector or matrix that SPIR-V holds with one dimension fewer.
fn of_guise(c: &mut Checker<'_>, base: ExprId, numeric: Numeric, index: ExprId, range: TokenRange) -> ExprId {
    if numeric.guise == Guise::Column {
        let scalar = c.index_by(base, index, range);
        return if c.ty(scalar).is_error() { scalar } else { retype(c, scalar, Shape::Vector(1).with(numeric.scalar)) };
    }
    if c.known(index).is_some_and(|known| known.as_integer() != Some(0)) {
        return c.fail(
            codes::INVALID_INDEX,
            c.range(index),
            format!("the only index of {} is 0", c.show(numeric.ty())),
        );
    }
    let shape = if numeric.guise == Guise::Row { Shape::Vector(numeric.rows) } else { Shape::Scalar };
    let only = retype(c, base, shape.with(numeric.scalar));
    if c.body.has_effects(index) { c.push(ExprKind::Sequence(index, only), c.ty(only), range) } else { only }
}

/// `indices` are the position, and perhaps the level or the sample.
fn texel(c: &mut Checker<'_>, texture: ExprId, object: Object, indices: &[tree::ExprId], range: TokenRange) -> ExprId {
    let mut operands = Operands::from_slice(&[texture]);
    for (&index, width) in indices.iter().zip([object.image().map_or(1, |image| image.coordinates()), 1]) {
        let value = c.value(index);
        operands.push(c.coerce(value, Ty::vector(Scalar::U32, width)));
    }
    c.push(ExprKind::Texel(operands), object.element, range)
}
