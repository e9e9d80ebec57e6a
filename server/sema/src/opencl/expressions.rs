//! Expressions: literals and names here, the other kinds in a file each.

use syntax::literal::{self, Number};
use syntax::tree::{self, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::{access, calls, casts, layout, operators, places, records, specifiers, type_names};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::{Const, Lane};
use crate::definitions::DefinitionKind;
use crate::hir::{ExprId, ExprKind, Target};
use crate::qualifiers::Flags;
use crate::types::{Length, Scalar, Ty};

/// An expression that is read.
pub(super) fn value(checker: &mut Checker<'_>, written: tree::ExprId) -> ExprId {
    let id = operand(checker, written);
    places::read(checker, id)
}

/// An expression that may yet be read, written or pointed to.
pub(super) fn operand(checker: &mut Checker<'_>, written: tree::ExprId) -> ExprId {
    let tree::Expr { kind, range, .. } = &checker.tree[written];
    let at = *range;
    match *kind {
        Written::Error => checker.error(at),
        Written::Name(text) => name(checker, Name { text, token: at.start }),
        Written::Number(text) => number(checker, text.as_str(), at),
        Written::String(text) => string(checker, Symbol::new(&literal::string(text.as_str())), at),
        Written::Paren(inner) => {
            let id = operand(checker, inner);
            checker.body.exprs[id.0 as usize].range = at;
            id
        }
        Written::Unary(op, operand) => operators::unary(checker, op, operand, at),
        Written::Step { op, target, is_postfix } => operators::step(checker, op, target, is_postfix, at),
        Written::Binary(op, left, right) => {
            let (left, right) = (value(checker, left), value(checker, right));
            operators::binary(checker, op, left, right, at)
        }
        Written::Assign { op, target, value } => operators::assignment(checker, op, target, value, at),
        Written::Conditional { condition, then, otherwise } => {
            operators::conditional(checker, [condition, then, otherwise], at)
        }
        Written::Sequence(first, second) => {
            let (first, second) = (value(checker, first), value(checker, second));
            checker.push(ExprKind::Sequence(first, second), checker.ty(second), at)
        }
        Written::Call { callee, ref arguments } => calls::call(checker, callee, arguments, at),
        Written::Index { base, index: Some(index) } => access::index(checker, base, index, at),
        Written::Member { base, name } => {
            let base = operand(checker, base);
            access::member(checker, base, name, at)
        }
        Written::Arrow { base, name } => {
            let pointer = value(checker, base);
            let base = places::dereference(checker, pointer, "`->`", checker.range(pointer));
            access::member(checker, base, name, at)
        }
        Written::Dereference(pointer) => {
            let pointer = value(checker, pointer);
            places::dereference(checker, pointer, "`*`", at)
        }
        Written::AddressOf(place) => {
            let place = operand(checker, place);
            places::address_of(checker, place, at)
        }
        Written::Cast { ty, value } => {
            let ty = specifiers::written_type(checker, ty).unwrap_or_else(Ty::error);
            casts::cast(checker, ty, value, at)
        }
        Written::SizeOf(operand) => measure(checker, operand, layout::size_of, at),
        Written::Statements => {
            checker.fail(codes::NOT_SUPPORTED, at, "statements inside an expression are not supported yet".into())
        }
        Written::Index { .. } => checker.fail(codes::INVALID_INDEX, at, "expected an index".into()),
        Written::List(_) | Written::Designated { .. } => {
            checker.fail(codes::INVALID_CONSTRUCTOR, at, "this can only initialise a variable".into())
        }
        _ => checker.fail(codes::WRONG_KIND_OF_NAME, at, "expected a value, found a type".into()),
    }
}

/// A constant that says something of a type, or of a value's type.
pub(super) fn measure(checker: &mut Checker<'_>, written: tree::ExprId, of: fn(Ty) -> u64, at: TokenRange) -> ExprId {
    let ty = specifiers::type_of(checker, written);
    let ty = if ty.is_void() { ty } else { records::sized(checker, ty, at) };
    if ty.is_error() {
        return checker.error(at);
    }
    checker.push_known(Const::new(type_names::size_type(), [Lane(of(ty))]), at)
}

fn string(checker: &mut Checker<'_>, text: Symbol, at: TokenRange) -> ExprId {
    let length = Length::Fixed(bytes_of(text).len() as u32 + 1);
    checker.push(ExprKind::String(text), Ty::array(Scalar::I8.ty(), length), at)
}

/// A string's bytes, without the final zero. An escape such as `\xe9` is one byte.
pub fn bytes_of(text: Symbol) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.as_str().len());
    for character in text.as_str().chars() {
        match u8::try_from(character) {
            Ok(byte) => bytes.push(byte),
            Err(_) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

fn name(checker: &mut Checker<'_>, name: Name) -> ExprId {
    match checker.lookup(name.text) {
        Some(Meaning::Local(id)) => {
            checker.refer(name.token, Target::Local(id));
            checker.push(ExprKind::Local(id), checker.body[id].ty, name.range())
        }
        Some(Meaning::Defined(DefinitionKind::Variable(global))) if global.qualifiers.has(Flags::SPACES) => {
            checker.refer(name.token, Target::Global(global.clone()));
            let ty = global.ty;
            checker.push(ExprKind::Global(global), ty, name.range())
        }
        None if let Some(function) = checker.signature().filter(|_| name.text == "__func__") => {
            string(checker, function.name, name.range())
        }
        meaning => checker.use_of(name, meaning),
    }
}

/// An integer has the first type that holds it, of those that its suffix and its base allow.
pub(super) fn literal_type(number: Number, suffix: &str, is_decimal: bool) -> Option<Scalar> {
    use Scalar::*;
    let suffix = suffix.to_ascii_lowercase();
    let Number::Integer(value) = number else {
        return [("", F64), ("l", F64), ("f", F32), ("h", F16)].into_iter().find(|it| it.0 == suffix).map(|it| it.1);
    };
    let candidates: &[Scalar] = match suffix.as_str() {
        "" if is_decimal => &[I32, I64, U64],
        "" | "'" => &[I32, U32, I64, U64],
        "u" => &[U32, U64],
        "l" | "ll" => &[I64, U64],
        "ul" | "lu" | "ull" | "llu" => &[U64],
        _ => return None,
    };
    candidates.iter().copied().find(|scalar| u128::from(value) >> (scalar.bits() - u32::from(scalar.is_signed())) == 0)
}

fn number(checker: &mut Checker<'_>, text: &str, at: TokenRange) -> ExprId {
    let known = literal::number(text).map_err(str::to_owned).and_then(|(number, suffix)| {
        let scalar = literal_type(number, suffix, !text.starts_with('0'));
        let scalar = scalar.ok_or_else(|| format!("it cannot end in `{suffix}`"))?;
        // One definition of a built-in serves every precision.
        let own = || specifiers::type_variable(checker, Symbol::new("E"))?.scalar().filter(|it| it.is_float());
        Ok(match number {
            Number::Integer(code) if suffix == "'" && code < 256 => Const::number(scalar, (code as i8).into()),
            Number::Integer(value) => Const::new(scalar.ty(), [Lane::integer(scalar, value)]),
            Number::Float(value) => {
                let scalar = own().filter(|_| suffix.is_empty()).unwrap_or(scalar);
                Const::new(scalar.ty(), [Lane::float(scalar, value)])
            }
        })
    });
    match known {
        Ok(known) => checker.push_known(known, at),
        Err(reason) => {
            checker.fail(syntax::codes::INVALID_LITERAL, at, format!("`{text}` is not a valid number: {reason}"))
        }
    }
}
