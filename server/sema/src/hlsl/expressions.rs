//! The kinds of expression that HLSL treats its own way.

use syntax::tree::{self, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::paths::{self, Resolved};
use super::{access, buffers, calls, constructors, conversions, literals, operators, templates};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::Value;
use crate::definitions::DefinitionKind;
use crate::hir::{ExprId, ExprKind, Target};
use crate::objects::{Access, Object, ObjectKind};
use crate::qualifiers::Flags;
use crate::types::{Ty, TyKind};

pub(super) fn expression(c: &mut Checker<'_>, written: tree::ExprId) -> Option<ExprId> {
    let tree = c.tree;
    let range = tree[written].range;
    Some(match tree[written].kind {
        Written::Number(text) => literals::number(c, text.as_str(), range),
        Written::Name(_) | Written::Scoped { .. } => name(c, written),
        Written::Instance { base, ref arguments } => templates::variable(c, base, arguments, range),
        Written::Unary(op, operand) => operators::unary(c, op, operand, range),
        Written::Step { op, target, is_postfix } => operators::step(c, op, target, is_postfix, range),
        Written::Binary(op, left, right) => operators::binary(c, op, left, right, range),
        Written::Assign { op, target, value } => operators::assignment(c, op, target, value, range),
        Written::Conditional { condition, then, otherwise } => {
            operators::conditional(c, [condition, then, otherwise], range)
        }
        Written::Call { callee, ref arguments } => calls::call(c, callee, arguments, range),
        Written::Index { base, index } => access::index(c, base, index, range),
        Written::Member { base, name } => {
            let base = c.expression(base);
            access::member(c, base, name, range)
        }
        Written::ScopedMember { base, path } => {
            let base = c.expression(base);
            match access::as_owner(c, base, path) {
                Some((owner, name)) => access::member(c, owner, name, range),
                None => c.error(range),
            }
        }
        Written::Cast { ty, value } => constructors::cast(c, ty, value, range),
        Written::SizeOf(operand) => constructors::size_of(c, operand, range),
        _ => return None,
    })
}

/// `this`, in a method that has one.
pub(super) fn receiver(c: &mut Checker<'_>, range: TokenRange) -> Option<ExprId> {
    let signature = c.signature()?;
    let (ty, local) = (signature.receiver?, crate::hir::LocalId(signature.parameters.len() as u32));
    Some(c.push(ExprKind::Local(local), ty, range))
}

fn name(c: &mut Checker<'_>, written: tree::ExprId) -> ExprId {
    let range = c.tree[written].range;
    let (name, meaning) = match paths::resolve(c, written) {
        Resolved::Reported => return c.error(range),
        Resolved::Field(name, owner) => {
            let Some(this) = receiver(c, range) else { return c.error(range) };
            let this = conversions::convert(c, this, owner);
            return access::member(c, this, name, range);
        }
        Resolved::Local(name, id) => (name, Some(Meaning::Local(id))),
        Resolved::Defined(name, mut found) => (name, found.pop().map(|definition| Meaning::Defined(definition.kind))),
        Resolved::Unknown(name) if let Some(heap) = heap(c, name) => return heap,
        Resolved::Unknown(name) => (name, None),
    };
    use_of(c, name, meaning, range)
}

pub(super) fn use_of(c: &mut Checker<'_>, name: Name, meaning: Option<Meaning>, range: TokenRange) -> ExprId {
    let id = match meaning {
        Some(Meaning::Defined(DefinitionKind::Variable(global))) if global.qualifiers.has(Flags::SPLIT) => {
            c.refer(name.token, Target::Global(global.clone()));
            buffers::gathered(c, &global, range)
        }
        Some(Meaning::Defined(DefinitionKind::Variable(global))) if *global.ty.kind() == TyKind::String => {
            c.refer(name.token, Target::Global(global.clone()));
            c.push(ExprKind::String(global.key), global.ty, range)
        }
        Some(Meaning::Defined(DefinitionKind::Variable(global)))
            if global.ty.object().is_some_and(|object| object.kind == ObjectKind::State) =>
        {
            c.refer(name.token, Target::Global(global));
            c.fail(codes::NOT_SUPPORTED, range, "using the state of an effect in a shader is not supported".into())
        }
        meaning => c.use_of(name, meaning),
    };
    c.body.exprs[id.0 as usize].range = range;
    id
}

fn heap(c: &mut Checker<'_>, name: Name) -> Option<ExprId> {
    let holds_samplers = [Symbol::new("ResourceDescriptorHeap"), Symbol::new("SamplerDescriptorHeap")]
        .iter()
        .position(|known| *known == name.text)?
        == 1;
    let ty = Object::new(ObjectKind::Heap { holds_samplers, is_element: false }, Access::Read, Ty::void()).ty();
    c.refer(name.token, Target::Type(ty));
    Some(c.push(ExprKind::Value(Value::Zero), ty, name.range()))
}
