//! The kinds of declaration, and those that need no file of their own: aliases, namespaces and enums.

use syntax::tree::{self, DeclarationKind, Name};
use syntax::{LONGEST_WORD, TokenRange};

use super::paths::{self, Resolved};
use super::qualifiers::{Declared, Site};
use super::{buffers, classes, conversions, functions, templates, types, variables};
use crate::check::{Checker, Meaning, constant};
use crate::codes;
use crate::constant::{Const, Lane, Value};
use crate::definitions::{Ambient, Definition, DefinitionKind};
use crate::hir::Stmt;
use crate::qualifiers::Flags;
use crate::scope::{Scope, ScopeNode, path_of};
use crate::types::{Guise, Numeric, Scalar, Ty};

pub(super) fn declaration(c: &mut Checker<'_>, written: &tree::Declaration, out: &mut Vec<Stmt>) {
    match &written.kind {
        DeclarationKind::Variables { ty, declarators } if written.has_word("typedef") => {
            aliases(c, written, ty, declarators)
        }
        DeclarationKind::Variables { ty, declarators } => variables::declare(c, written, ty, declarators, out),
        DeclarationKind::Function(function) => _ = functions::declare(c, function, &written.qualifiers, None),
        DeclarationKind::Block(block) => buffers::declare(c, block, &written.qualifiers, out),
        DeclarationKind::Template(template) => templates::declare(c, template, None),
        DeclarationKind::Namespace(names) => namespace(c, names),
        DeclarationKind::Using { is_namespace, path } => using(c, *is_namespace, *path),
        DeclarationKind::Assertion(arguments) => assertion(c, arguments),
        DeclarationKind::Qualifiers { .. }
        | DeclarationKind::Precision(_)
        | DeclarationKind::C(_)
        | DeclarationKind::Ignored => {}
    }
}

fn aliases(c: &mut Checker<'_>, written: &tree::Declaration, spec: &tree::TypeSpec, declarators: &[tree::Declarator]) {
    let mut declared = Declared::read(c, &written.qualifiers, Site::Global);
    let base = types::declared(c, spec, &mut declared);
    for declarator in declarators {
        let (name, ty) = (declarator.name, c.with_dimensions(base, &declarator.dimensions));
        if let Some(extra) = declarator.initialiser.or(declarator.width) {
            c.report(codes::INVALID_DECLARATION, c.tree[extra].range, "a `typedef` names only a type".into());
        }
        let repeats = matches!(c.in_this_scope(name.text), Some((Meaning::Defined(DefinitionKind::Alias(earlier, _) | DefinitionKind::Type(earlier)), _))
            if c.rules.type_name(earlier) == c.rules.type_name(ty));
        if !repeats {
            c.check_new_name(name);
        }
        c.define(
            name,
            DefinitionKind::Alias(ty, declared.qualifiers.flags & (Flags::CONST | Flags::MAJORNESS | Flags::COHERENT)),
        );
    }
}

fn namespace(c: &mut Checker<'_>, names: &[Name]) {
    let outer = c.scope;
    for &name in names {
        let node = ScopeNode::new(c.scope, name.text);
        if node.path.as_str().len() > LONGEST_WORD {
            let message = format!("with the namespaces around it, this name is over {LONGEST_WORD} bytes long");
            c.report(syntax::codes::LIMIT_EXCEEDED, name.range(), message);
            break;
        }
        let scope = node.intern();
        if !matches!(c.in_this_scope(name.text), Some((Meaning::Defined(DefinitionKind::Namespace(_)), _))) {
            c.check_new_name(name);
        }
        c.define(name, DefinitionKind::Namespace(scope));
        c.scope = Some(scope);
    }
    c.scope = outer;
}

fn use_namespace(c: &mut Checker<'_>, namespace: Scope, at: TokenRange) {
    /// Each name is looked for in all of them.
    const MOST: usize = 256;
    let within = path_of(c.scope);
    if c.usings().any(|earlier| earlier == (within, namespace.path)) {
        return;
    }
    if c.usings().count() < MOST {
        c.declared.ambient.push(Ambient::Using { within, namespace });
    } else {
        c.report(syntax::codes::LIMIT_EXCEEDED, at, format!("a program may have {MOST} different `using namespace`"));
    }
}

fn using(c: &mut Checker<'_>, is_namespace: bool, path: tree::ExprId) {
    if is_namespace {
        // The built-in namespaces have no declaration, and their names need no `using`.
        let is_builtin =
            matches!(paths::resolve(c, path), Resolved::Unknown(name) if name.text == "vk" || name.text == "dx");
        if let Some((namespace, _)) = (!is_builtin).then(|| paths::scope(c, path)).flatten() {
            use_namespace(c, namespace, c.tree[path].range);
        }
        return;
    }
    match paths::resolve(c, path) {
        Resolved::Defined(name, found) => {
            found.last().into_iter().for_each(|last| c.refer_to(name.token, last));
            for definition in found {
                c.add_definition(Definition { scope: path_of(c.scope), ..definition });
            }
        }
        Resolved::Unknown(name) => c.report_unknown(name, "name"),
        _ => {}
    }
}

fn assertion(c: &mut Checker<'_>, arguments: &[tree::ExprId]) {
    let Some(&written) = arguments.first() else { return };
    let condition = c.condition(written);
    if c.required_constant(condition, "an assertion").is_some_and(|value| value.is_zero()) {
        let reason = match arguments.get(1).map(|&message| &c.tree[message].kind) {
            Some(tree::ExprKind::String(text)) => format!(": {}", syntax::literal::string(text.as_str())),
            _ => String::new(),
        };
        c.report(codes::FAILED_ASSERTION, c.tree[written].range, format!("this assertion fails{reason}"));
    }
}

pub(super) fn enumeration(c: &mut Checker<'_>, written: &tree::Enum, range: TokenRange) -> Ty {
    let underlying = written.underlying.as_ref().map_or(Scalar::I32.ty(), |spec| types::of_spec(c, spec).0);
    let Some(numeric) = underlying.numeric().filter(|numeric| numeric.is_scalar() && !numeric.scalar.is_float()) else {
        if !underlying.is_error() {
            c.report(codes::INVALID_TYPE, range, format!("an enum holds integers, not {}", c.show(underlying)));
        }
        return Ty::error();
    };
    let scope = classes::new_scope(c, written.name, range).intern();
    // An enum with no name only gives names to numbers.
    let ty = written.name.map_or(underlying, |_| Numeric { guise: Guise::Enum(scope), ..numeric }.ty());
    if let Some(name) = written.name {
        if !matches!(c.in_this_scope(name.text), Some((Meaning::Defined(DefinitionKind::Type(earlier)), _)) if earlier == ty)
        {
            c.check_new_name(name);
        }
        c.define(name, DefinitionKind::Type(ty));
    }
    let mut next = Lane(0);
    for &(name, value) in &written.enumerators {
        let stated = value.and_then(|value| c.as_members(scope, |c| enumerator_value(c, value, underlying)));
        let lane = stated.unwrap_or(next);
        next = Lane::integer(numeric.scalar, lane.0.wrapping_add(1));
        let kind = located_constant(c, name, Const::new(ty, [lane]));
        c.as_members(scope, |c| {
            c.check_new_name(name);
            c.define(name, kind.clone());
        });
        if !written.is_scoped {
            c.check_new_name(name);
            c.add_definition(Definition { name: name.text, scope: path_of(c.scope), at: c.anchor(name.range()), kind });
        }
    }
    ty
}

fn enumerator_value(c: &mut Checker<'_>, written: tree::ExprId, ty: Ty) -> Option<Lane> {
    let value = c.integer(written);
    let value = if c.ty(value).numeric().is_some() { conversions::convert(c, value, ty) } else { c.coerce(value, ty) };
    match c.required_constant(value, "an enumerator's value")? {
        Value::Known(known) => Some(known.lanes[0]),
        _ => None,
    }
}

fn located_constant(c: &mut Checker<'_>, name: Name, value: Const) -> DefinitionKind {
    let mut kind = constant(name.text, value.ty, Value::Known(value));
    if let DefinitionKind::Variable(global) = &mut kind {
        let global = std::sync::Arc::make_mut(global);
        (global.at, global.key) =
            (Some(c.anchor(name.range())), c.key_within(&c.rules.type_name(global.ty), name.text));
    }
    kind
}
