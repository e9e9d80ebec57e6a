//! From types as they are written to interned types.

use syntax::TokenRange;
use syntax::tree::{self, BaseType, ExprKind as Written, Name, TypeSpec};

use super::paths::{self, Resolved};
use super::qualifiers::{Declared, Site};
use super::shapes::Shape;
use super::{classes, declarations, templates, type_names};
use crate::check::Checker;
use crate::codes;
use crate::definitions::{Definition, DefinitionKind};
use crate::hir::Target;
use crate::objects::{Object, ObjectKind};
use crate::qualifiers::Flags;
use crate::scope::Argument;
use crate::types::{Dimension, Scalar, Ty};

/// A type, and the qualifiers that an alias brings with it.
pub(super) type Qualified = (Ty, Flags);

fn plain(ty: Ty) -> Qualified {
    (ty, Flags::empty())
}

pub(super) fn of_spec(c: &mut Checker<'_>, spec: &TypeSpec) -> Qualified {
    let (ty, flags) = match &spec.base {
        BaseType::Named(name) => {
            let resolved = paths::unqualified(c, *name);
            of_resolved(c, resolved)
        }
        BaseType::Path(path) => of_path(c, *path),
        BaseType::Class(class) => plain(classes::declare(c, class, spec.range)),
        BaseType::Enum(listed) => plain(declarations::enumeration(c, listed, spec.range)),
        BaseType::Error | BaseType::Struct { .. } => plain(Ty::error()),
    };
    (c.with_dimensions(ty, &spec.dimensions), flags)
}

/// The type of a declaration. Its qualifiers gain those of an alias.
pub(super) fn declared(c: &mut Checker<'_>, spec: &TypeSpec, declared: &mut Declared) -> Ty {
    let (ty, flags) = of_spec(c, spec);
    let has_order = declared.qualifiers.has(Flags::MAJORNESS);
    declared.qualifiers.flags |= if has_order { flags - Flags::MAJORNESS } else { flags };
    let Some(keyword) = declared.word("unsigned").filter(|_| !ty.is_error()) else { return ty };
    let unsigned = ty.numeric().and_then(|numeric| {
        let twins = [Scalar::U16, Scalar::U32, Scalar::U64, Scalar::RelaxedU32];
        let is_twin =
            |twin: &Scalar| twin.bits() == numeric.scalar.bits() && twin.is_relaxed() == numeric.scalar.is_relaxed();
        twins.into_iter().find(is_twin).filter(|_| numeric.scalar.is_integer()).map(|twin| numeric.with(twin))
    });
    unsigned.unwrap_or_else(|| refuse(c, keyword.range(), format!("{} cannot be `unsigned`", c.show(ty))))
}

fn refuse(c: &mut Checker<'_>, at: TokenRange, message: String) -> Ty {
    c.report(codes::INVALID_TYPE, at, message);
    Ty::error()
}

/// Whether an expression names a type. It reports nothing, so it may be asked of any.
pub(super) fn is_type(c: &mut Checker<'_>, written: tree::ExprId) -> bool {
    let is_named = |c: &Checker<'_>, resolved| match resolved {
        Resolved::Defined(_, found) => found.last().is_some_and(|definition: &Definition| match &definition.kind {
            DefinitionKind::Template(template) => templates::makes_type(template),
            kind => matches!(kind, DefinitionKind::Type(_) | DefinitionKind::Alias(..)),
        }),
        Resolved::Unknown(name) => {
            c.rules.type_named(name.text.as_str()).is_some() || type_names::is_template(name.text.as_str())
        }
        _ => false,
    };
    match c.tree[written].kind {
        Written::Type(_) => true,
        Written::Index { base, .. } | Written::Instance { base, .. } => is_type(c, base),
        Written::Name(text) => is_named(c, paths::unqualified(c, Name { text, token: 0 })),
        Written::Scoped { .. } => {
            let resolved = c.apart(|c| paths::resolve(c, written)).0;
            is_named(c, resolved)
        }
        _ => false,
    }
}

pub(super) fn of_path(c: &mut Checker<'_>, written: tree::ExprId) -> Qualified {
    let tree = c.tree;
    let range = tree[written].range;
    match &tree[written].kind {
        Written::Type(qualified) => {
            let mut words = Declared::read(c, &qualified.0, Site::Type);
            (declared(c, &qualified.1, &mut words), words.qualifiers.flags)
        }
        Written::Index { .. } => {
            let (mut dimensions, mut inner) = (Vec::new(), written);
            while let Written::Index { base, index } = tree[inner].kind {
                dimensions.push((index, tree[inner].range));
                inner = base;
            }
            let (element, flags) = of_path(c, inner);
            (dimensions.into_iter().fold(element, |element, (length, at)| c.array_type(element, length, at)), flags)
        }
        Written::Instance { base, arguments } => match paths::resolve(c, *base) {
            Resolved::Defined(name, found) => templates::type_instance(c, name, &found, arguments, range),
            Resolved::Unknown(name) if type_names::is_template(name.text.as_str()) => {
                let ty = builtin_instance(c, name, arguments, range);
                c.refer(name.token, Target::Type(ty));
                plain(ty)
            }
            Resolved::Unknown(name) if c.rules.type_named(name.text.as_str()).is_some() => {
                plain(refuse(c, range, format!("`{}` takes no template arguments", name.text)))
            }
            resolved => of_resolved(c, resolved),
        },
        _ => {
            let resolved = paths::resolve(c, written);
            of_resolved(c, resolved)
        }
    }
}

pub(super) fn of_resolved(c: &mut Checker<'_>, resolved: Resolved) -> Qualified {
    let name = match resolved {
        Resolved::Reported => return plain(Ty::error()),
        Resolved::Unknown(name) => return plain(builtin(c, name)),
        Resolved::Defined(name, found) => {
            // A variable or a function may share the name of a class.
            let is_type =
                |found: &&Definition| matches!(found.kind, DefinitionKind::Type(_) | DefinitionKind::Alias(..));
            if let Some(definition) = found.iter().rfind(is_type) {
                let qualified = match definition.kind {
                    DefinitionKind::Alias(ty, flags) => (c.completed(ty), flags),
                    DefinitionKind::Type(ty) => plain(c.completed(ty)),
                    _ => plain(Ty::error()),
                };
                c.refer_to(name.token, definition);
                return qualified;
            }
            if matches!(found.last().map(|last| &last.kind), Some(DefinitionKind::Template(_))) {
                return templates::type_instance(c, name, &found, &[], name.range());
            }
            name
        }
        Resolved::Local(name, _) | Resolved::Field(name, _) => {
            let outer = c.outer_definitions(name.text);
            if outer.iter().any(|definition| matches!(definition.kind, DefinitionKind::Type(_))) {
                return of_resolved(c, Resolved::Defined(name, outer));
            }
            name
        }
    };
    if c.rules.type_named(name.text.as_str()).is_some() {
        return plain(builtin(c, name));
    }
    c.report(codes::WRONG_KIND_OF_NAME, name.range(), format!("`{}` is not a type", name.text));
    plain(Ty::error())
}

fn builtin(c: &mut Checker<'_>, name: Name) -> Ty {
    let text = name.text.as_str();
    let Some((ty, _)) = c.rules.type_named(text) else {
        if type_names::is_template(text) {
            return refuse(c, name.range(), format!("`{text}` needs template arguments"));
        }
        c.report_unknown(name, "type");
        return Ty::error();
    };
    // A project that uses these has the flag. Unless told its profile, we take that as given.
    let options = c.features.settings.hlsl;
    if ty.scalar().is_some_and(|scalar| scalar.bits() == 16) && !options.has_16_bit_types && options.has_profile {
        c.report(codes::INVALID_TYPE, name.range(), format!("`{text}` needs `--enable-16bit-types`"));
    }
    c.refer(name.token, Target::Type(ty));
    ty
}

fn builtin_instance(c: &mut Checker<'_>, name: Name, written: &[tree::ExprId], range: TokenRange) -> Ty {
    let text = name.text.as_str();
    let object = type_names::object(text);
    let default = c.rules.type_named(text).map(|(ty, _)| ty);
    let (takes_type, most_numbers) = match object {
        None => (true, if text == "vector" { 1 } else { 2 }),
        Some(Object { kind: ObjectKind::RayQuery, .. }) => (false, 2),
        Some(object) => (
            true,
            usize::from(object.is_patch() || matches!(object.kind, ObjectKind::Texture { is_multisampled: true, .. })),
        ),
    };
    let least = if default.is_some() { 0 } else { 1 + usize::from(object.is_some_and(Object::is_patch)) };
    if written.len() < least || written.len() > most_numbers + usize::from(takes_type) {
        return refuse(
            c,
            range,
            format!("`{text}` cannot take {}", crate::check::counted(written.len(), "template argument")),
        );
    }
    let (element, flags) = match written.first().filter(|_| takes_type) {
        Some(&first) => of_path(c, first),
        None if takes_type => return default.unwrap_or_else(Ty::error),
        None => plain(Ty::void()),
    };
    let mut numbers = Vec::new();
    for &argument in &written[usize::from(takes_type)..] {
        match templates::argument(c, argument) {
            Argument::Value(known) if let Some(number) = known.as_index() => numbers.push(number),
            Argument::Type(ty) if ty.is_error() => return ty,
            _ => return refuse(c, c.tree[argument].range, "expected a whole number".into()),
        }
    }
    let at = written.first().map_or(range, |&first| c.tree[first].range);
    let made = match object {
        _ if element.is_error() => return element,
        None => numeric_instance(c, element, &numbers, most_numbers),
        Some(object) => {
            let is_matrix =
                element.innermost().numeric().is_some_and(|numeric| matches!(Shape::of(numeric), Shape::Matrix(..)));
            let packs_rows = is_matrix && super::qualifiers::order(c, flags) == Flags::COLUMN_MAJOR;
            let object = Object { element, packs_rows, count: numbers.first().copied().unwrap_or(0), ..object };
            element_fault(c, object).map_or(Ok(object.ty()), Err)
        }
    };
    match made {
        Ok(ty) => c.within_limits(ty, range),
        Err((code, message)) => {
            c.report(code, at, message);
            Ty::error()
        }
    }
}

type Fault = (&'static syntax::Code, String);

fn numeric_instance(c: &Checker<'_>, element: Ty, sizes: &[u32], axes: usize) -> Result<Ty, Fault> {
    let Some(scalar) = element.numeric().filter(|&numeric| Shape::of(numeric) == Shape::Scalar) else {
        return Err((codes::INVALID_TYPE, format!("expected a scalar type, found {}", c.show(element))));
    };
    let size = |axis: usize| match sizes.get(axis).copied().unwrap_or(4) {
        size @ 1..=4 => Ok(size as u8),
        5..=1024 if axes == 1 && c.features.settings.hlsl.model >= (6, 9) => {
            Err((codes::NOT_SUPPORTED, "long vectors are not supported yet".to_owned()))
        }
        size => Err((codes::INVALID_TYPE, format!("a size must be from 1 to 4, but this is {size}"))),
    };
    Ok(if axes == 1 { Shape::Vector(size(0)?) } else { Shape::Matrix(size(0)?, size(1)?) }.with(scalar.scalar))
}

fn element_fault(c: &Checker<'_>, object: Object) -> Option<Fault> {
    let (element, name) = (object.element, type_names::object_name(object));
    let is_simple = element.numeric().is_some_and(|numeric| !matches!(Shape::of(numeric), Shape::Matrix(..)));
    let bits = element.numeric().map_or(0, |numeric| numeric.scalar.bits() as usize * numeric.count());
    let fault = match object.kind {
        ObjectKind::RayQuery => return None,
        _ if element.is_void() || element.contains(&|part| part.is_object() || part.is_unsized_array()) => {
            "it is not plain data"
        }
        _ if element.is_incomplete() => "its members are not declared yet",
        ObjectKind::Texture { .. } if !is_simple => "it is no scalar or vector",
        ObjectKind::Texture { .. } if bits > 128 => "it does not fit in four 32-bit numbers",
        ObjectKind::Texture { dimension, .. }
            if element.scalar() == Some(Scalar::F64) && dimension != Dimension::Subpass =>
        {
            return Some((codes::NOT_EXPRESSIBLE, "Vulkan has no images of `double`".into()));
        }
        ObjectKind::Constants | ObjectKind::TextureBuffer if element.as_struct().is_none() => "it is no struct",
        _ if object.is_patch() && !(1..=32).contains(&object.count) => {
            return Some((codes::INVALID_ARRAY_SIZE, "a patch has from 1 to 32 points".into()));
        }
        _ => return None,
    };
    Some((codes::INVALID_TYPE, format!("`{name}` cannot hold {}: {fault}", c.show(element))))
}
