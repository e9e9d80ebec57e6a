//! From a declaration's specifiers and declarators to a type with its qualifiers.

use syntax::c::{Base, Declaration, Declarator, Derivation};
use syntax::tree::{self, Name};
use syntax::{Symbol, TokenRange};

use super::types::{Access, Picture, Pointer, integer};
use super::{attributes, expressions, has_version_2, layout, records, type_names};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::definitions::DefinitionKind;
use crate::hir::Target;
use crate::qualifiers::Flags;
use crate::scope::Argument;
use crate::types::{Scalar, Ty};

#[derive(Clone, Copy)]
pub(super) struct Qualified {
    pub ty: Ty,
    pub flags: Flags,
}

impl Qualified {
    fn plain(ty: Ty) -> Qualified {
        Qualified { ty, flags: Flags::empty() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Flag(Flags),
    Access(Access),
    Kernel,
    Pipe,
    /// It says where a name is seen or how long it lives, and nothing of its type.
    Storage,
}

pub(super) fn keyword(word: &str) -> Option<Keyword> {
    let bare = word.strip_prefix("__").map_or(word, |rest| rest.strip_suffix("__").unwrap_or(rest));
    Some(match bare {
        "const" => Keyword::Flag(Flags::CONST),
        "volatile" => Keyword::Flag(Flags::VOLATILE),
        "restrict" => Keyword::Flag(Flags::RESTRICT),
        "global" => Keyword::Flag(Flags::GLOBAL_SPACE),
        "local" => Keyword::Flag(Flags::LOCAL_SPACE),
        "constant" => Keyword::Flag(Flags::CONSTANT_SPACE),
        "private" => Keyword::Flag(Flags::PRIVATE_SPACE),
        "generic" => Keyword::Flag(Flags::GENERIC_SPACE),
        "read_only" => Keyword::Access(Access::Read),
        "write_only" => Keyword::Access(Access::Write),
        "read_write" => Keyword::Access(Access::ReadWrite),
        "kernel" => Keyword::Kernel,
        "inline" => Keyword::Storage,
        _ if word == "pipe" => Keyword::Pipe,
        _ if matches!(word, "typedef" | "static" | "extern" | "register" | "auto") => Keyword::Storage,
        _ => return None,
    })
}

/// The type that all of a declaration's declarators start from.
pub(super) fn base(checker: &mut Checker<'_>, declaration: &Declaration) -> Qualified {
    let mut base = match &declaration.base {
        Base::Missing => Qualified::plain(Ty::error()),
        Base::Words(words) => Qualified::plain(basic_type(checker, words)),
        Base::Named(name) => named(checker, *name).unwrap_or_else(|| {
            if checker.lookup(name.text).is_some() {
                checker.report(codes::WRONG_KIND_OF_NAME, name.range(), format!("`{}` is not a type", name.text));
            } else {
                checker.report_unknown(*name, "type");
            }
            Qualified::plain(Ty::error())
        }),
        Base::Record(record) => Qualified::plain(records::record(checker, record, declaration)),
        Base::Enum { tag, enumerators } => {
            Qualified::plain(records::enumeration(checker, *tag, enumerators.as_deref()))
        }
        Base::TypeOf(written) => Qualified::plain(type_of(checker, *written)),
    };
    qualify(checker, &mut base, &declaration.qualifiers);
    base
}

/// The type that is written, or that of the value, which is not evaluated.
pub(super) fn type_of(checker: &mut Checker<'_>, written: tree::ExprId) -> Ty {
    written_type(checker, written).unwrap_or_else(|| {
        let operand = expressions::operand(checker, written);
        checker.ty(operand)
    })
}

/// `None` if the expression is no type.
pub(super) fn written_type(checker: &mut Checker<'_>, written: tree::ExprId) -> Option<Ty> {
    let expression = &checker.tree[written];
    match &expression.kind {
        tree::ExprKind::Name(text) => Some(named(checker, Name { text: *text, token: expression.range.start })?.ty),
        tree::ExprKind::TypeName(declaration) => {
            let base = base(checker, declaration);
            Some(declaration.declarators.first().map_or(base, |declarator| derive(checker, base, declarator)).ty)
        }
        _ => None,
    }
}

/// In the definition of a built-in, what a variable of its declaration stands for.
pub(super) fn type_variable(checker: &Checker<'_>, name: Symbol) -> Option<Ty> {
    checker.scope?.bindings.iter().find_map(|(variable, argument)| match argument {
        Argument::Type(ty) if *variable == name => Some(*ty),
        _ => None,
    })
}

fn named(checker: &mut Checker<'_>, name: Name) -> Option<Qualified> {
    match checker.lookup(name.text) {
        Some(Meaning::Defined(kind @ DefinitionKind::Alias(ty, flags))) => {
            let local = checker.local_meanings(name.text).next_back().map(|(_, at)| at);
            let mut definition = checker.outer_definitions(name.text).pop();
            if let Some(at) = local {
                definition = Some(crate::definitions::Definition { name: name.text, scope: Symbol::empty(), at, kind });
            }
            definition.inspect(|definition| checker.refer_to(name.token, definition));
            Some(Qualified { ty: records::complete(checker, ty), flags })
        }
        Some(_) => checker.type_of_name(name).map(Qualified::plain),
        None => type_variable(checker, name.text).or_else(|| checker.type_of_name(name)).map(Qualified::plain),
    }
}

fn basic_type(checker: &mut Checker<'_>, words: &[Name]) -> Ty {
    let count = |word: &str| words.iter().filter(|name| name.text == word).count();
    let (signs, longs) = (count("signed") + count("unsigned"), count("long"));
    let sizes = count("char") + count("short") + usize::from(longs > 0);
    let is_integer = signs + count("char") + count("short") + longs + count("int") == words.len();
    let ty = match words {
        [only] if only.text == "_Bool" => Some(Scalar::Bool.ty()),
        [only] if !is_integer => type_names::parse(only.text.as_str()),
        // `long long` is reserved for 128 bits, but compilers take it and programs use it for 64.
        _ if is_integer && signs <= 1 && sizes <= 1 && longs <= 2 && count("int") + count("char") <= 1 => {
            let bits = [(count("char"), 8), (count("short"), 16), (longs, 64)].into_iter().find(|(n, _)| *n > 0);
            Some(integer(bits.map_or(32, |(_, bits)| bits), count("unsigned") == 0).ty())
        }
        _ => None,
    };
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return Ty::error() };
    let Some(ty) = ty else {
        let spelled: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        let message = format!("`{}` is not a type of OpenCL C", spelled.join(" "));
        checker.report(codes::INVALID_TYPE, first.range().to(last.range()), message);
        return Ty::error();
    };
    if words.len() == 1 && signs == 0 {
        checker.refer(first.token, Target::Type(ty));
    }
    ty
}

fn qualify(checker: &mut Checker<'_>, qualified: &mut Qualified, words: &[Name]) {
    for &word in words {
        let (code, fault) = match keyword(word.text.as_str()) {
            Some(Keyword::Flag(Flags::GENERIC_SPACE) | Keyword::Access(Access::ReadWrite) | Keyword::Pipe)
                if !has_version_2(checker.features) =>
            {
                (codes::WRONG_TARGET, "needs OpenCL C 2.0")
            }
            Some(Keyword::Flag(space))
                if Flags::SPACES.contains(space) && qualified.flags.intersects(Flags::SPACES - space) =>
            {
                (codes::INVALID_QUALIFIER, "is a second address space")
            }
            Some(Keyword::Flag(Flags::RESTRICT)) if !qualified.ty.is_pointer() && !qualified.ty.is_error() => {
                (codes::INVALID_QUALIFIER, "is only for pointers")
            }
            Some(Keyword::Flag(flag)) => {
                qualified.flags |= flag;
                continue;
            }
            Some(Keyword::Access(access)) if let Some(picture) = qualified.ty.picture() => {
                qualified.ty = Picture { access, ..picture }.ty();
                continue;
            }
            Some(Keyword::Access(_)) if !qualified.ty.is_error() && words.iter().all(|it| it.text != "pipe") => {
                (codes::INVALID_QUALIFIER, "is only for images")
            }
            Some(Keyword::Pipe) => {
                qualified.ty = Ty::error();
                (codes::NOT_EXPRESSIBLE, "has no counterpart in Vulkan")
            }
            Some(Keyword::Storage) if word.text == "register" || word.text == "auto" => {
                (codes::INVALID_QUALIFIER, "is not in OpenCL C")
            }
            _ => continue,
        };
        checker.report(code, word.range(), format!("`{}` {fault}", word.text));
    }
}

pub(super) fn pointer_to(checker: &Checker<'_>, pointee: Qualified) -> Ty {
    let unstated = if has_version_2(checker.features) { Flags::GENERIC_SPACE } else { Flags::PRIVATE_SPACE };
    let space = if pointee.flags.intersects(Flags::SPACES) { Flags::empty() } else { unstated };
    let flags = (pointee.flags | space) & (Flags::SPACES | Flags::CONST | Flags::VOLATILE);
    if pointee.ty.is_error() { pointee.ty } else { Pointer { pointee: pointee.ty, flags }.ty() }
}

pub(super) fn derive(checker: &mut Checker<'_>, base: Qualified, declarator: &Declarator) -> Qualified {
    let base = Qualified { ty: attributes::vectorised(checker, base.ty, &declarator.attributes), ..base };
    derive_each(checker, base, &declarator.derivations)
}

pub(super) fn derive_each(checker: &mut Checker<'_>, base: Qualified, derivations: &[Derivation]) -> Qualified {
    derivations.iter().fold(base, |inner, derivation| match derivation {
        Derivation::Pointer(words) => {
            let mut pointer = Qualified::plain(pointer_to(checker, inner));
            qualify(checker, &mut pointer, words);
            pointer
        }
        Derivation::Array(length, at) => Qualified { ty: array(checker, inner.ty, *length, *at), ..inner },
        Derivation::Function(parameters) => {
            checker.report(codes::INVALID_TYPE, parameters.range, "OpenCL C has no pointers to functions".into());
            Qualified::plain(Ty::error())
        }
    })
}

fn array(checker: &mut Checker<'_>, element: Ty, length: Option<tree::ExprId>, at: TokenRange) -> Ty {
    if element.is_opaque() {
        checker.report(codes::INVALID_TYPE, at, format!("there are no arrays of {}", checker.show(element)));
        return Ty::error();
    }
    let element = if element.is_void() { element } else { records::sized(checker, element, at) };
    let ty = checker.array_type(element, length, at);
    within_memory(checker, ty, at)
}

pub(super) fn within_memory(checker: &mut Checker<'_>, ty: Ty, at: TokenRange) -> Ty {
    if layout::size_of(ty) <= i32::MAX as u64 {
        return ty;
    }
    checker.report(syntax::codes::LIMIT_EXCEEDED, at, "this type takes more than 2 GiB".into());
    Ty::error()
}
