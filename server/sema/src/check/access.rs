//! Indexing, members, swizzles and `length()`.

use syntax::tree::{self, Name};
use syntax::{Symbol, TokenRange};

use super::Checker;
use crate::codes;
use crate::constant::{Const, Spec, Value};
use crate::dialect::{Construct, Latitude, Versioned};
use crate::hir::{BinaryOp, ExprId, ExprKind, Operation, Swizzle, Target, UnsizedUse};
use crate::qualifiers::Storage;
use crate::suggestion::suggestion;
use crate::types::{Length, Numeric, Scalar, Ty, TyKind};

impl Checker<'_> {
    pub fn index(&mut self, base: ExprId, index: Option<tree::ExprId>, range: TokenRange) -> ExprId {
        let Some(index) = index else { return self.fail(codes::INVALID_INDEX, range, "the index is missing".into()) };
        let index = self.integer(index);
        self.index_by(base, index, range)
    }

    pub fn index_by(&mut self, base: ExprId, index: ExprId, range: TokenRange) -> ExprId {
        let (ty, index_ty, at) = (self.ty(base), self.ty(index), self.range(index));
        if ty.is_error() {
            return self.error(range);
        }
        if ty.is_reference()
            && let Some(moved) = self.reference_arithmetic(BinaryOp::Add, base, index, range)
        {
            return moved;
        }
        let Some((element, length)) = ty.element() else {
            return self.fail(codes::INVALID_INDEX, range, format!("{} cannot be indexed", self.show(ty)));
        };
        let constant = self.known(index).and_then(Const::as_integer);
        let index = match (constant, length) {
            _ if index_ty.is_error() => index,
            _ if !index_ty.is_integer_scalar() => {
                self.fail(codes::TYPE_MISMATCH, at, format!("an index must be an integer, not {}", self.show(index_ty)))
            }
            (Some(number), _)
                if number < 0 || number >= if let Length::Fixed(n) = length { n.into() } else { i32::MAX.into() } =>
            {
                self.fail(codes::INVALID_INDEX, at, format!("the index {number} is out of range for {}", self.show(ty)))
            }
            (_, Length::Unsized) if !self.allows(Latitude::AnyIndexOfUnsizedArray) => {
                self.index_unsized(base, constant.map(|number| number as u32), at);
                index
            }
            _ => index,
        };
        self.rules.check_index(self, base, index);
        self.operate(Operation::Index, &[base, index], element, range)
    }

    /// Notes the index, since the array's size will follow from the highest one.
    fn index_unsized(&mut self, base: ExprId, index: Option<u32>, at: TokenRange) {
        let root = match &self.body[base].kind {
            ExprKind::Operation(Operation::Index, operands) => operands[0],
            _ => base,
        };
        match (&self.body[root].kind, index, &mut self.function) {
            (ExprKind::Global(global), ..) => {
                let global = global.clone();
                if root == base && self.modes().arrayed_length(self.stage(), &global.qualifiers).is_some() {
                    return;
                }
                self.body.unsized_uses.push(UnsizedUse { global: global.key, index });
                if index.is_some() || global.builtin.is_some() {
                    return;
                }
                if matches!(global.qualifiers.storage, Storage::Uniform | Storage::Buffer)
                    && (global.ty.is_block() || global.ty.innermost().is_opaque())
                {
                    return self.require_construct(
                        Construct::UnsizedResourceArray,
                        "a variable index into an array with no size",
                        at,
                    );
                }
            }
            (ExprKind::Local(id), Some(index), Some(function)) => {
                let highest = function.highest_indices.entry(id.0).or_default();
                return *highest = index.max(*highest);
            }
            (ExprKind::Local(_), ..) => {}
            // Only the last member of a buffer gets its size from the host.
            (ExprKind::Operation(Operation::Member(member), owner), ..) if root == base => {
                let is_last = self.ty(owner[0]).part_count() == Some(*member as usize + 1);
                let is_buffer = self
                    .place(base)
                    .is_none_or(|place| matches!(place.storage, Storage::Buffer | Storage::ShaderRecord));
                if is_last && is_buffer {
                    return;
                }
                if index.is_some() {
                    let global =
                        self.root_global(owner[0]).map(|block| UnsizedUse::member_key(block, *member as usize));
                    return self.body.unsized_uses.extend(global.map(|global| UnsizedUse { global, index }));
                }
            }
            _ => return,
        }
        self.report(codes::INVALID_INDEX, at, "an array with no size can only be indexed by constants".into());
    }

    /// The key of the global that an expression is, or is an element of.
    fn root_global(&self, id: ExprId) -> Option<Symbol> {
        match &self.body[id].kind {
            ExprKind::Global(global) => Some(global.key),
            ExprKind::Operation(Operation::Index, operands) => self.root_global(operands[0]),
            _ => None,
        }
    }

    /// The name in `written`, if it is that of a built-in block such as `gl_in`.
    fn builtin_block(&self, written: tree::ExprId) -> Option<Name> {
        let tree::Expr { kind: tree::ExprKind::Name(text), range, .. } = &self.tree[self.unparenthesised(written)]
        else {
            return None;
        };
        let is_block = self.lookup(*text).is_none()
            && self.rules.library().get(text.as_str())?.variables.first()?.member_name().is_some();
        is_block.then_some(Name { text: *text, token: range.start })
    }

    pub fn unparenthesised(&self, written: tree::ExprId) -> tree::ExprId {
        if let tree::ExprKind::Paren(inner) = self.tree[written].kind { self.unparenthesised(inner) } else { written }
    }

    pub fn member(&mut self, base: tree::ExprId, name: Name, range: TokenRange) -> ExprId {
        if let tree::ExprKind::Index { base: array, index } = self.tree[self.unparenthesised(base)].kind
            && let Some(block) = self.builtin_block(array)
        {
            let Some(variable) = self.builtin_variable(block, Some(name.text)) else {
                return self.fail(
                    codes::UNKNOWN_MEMBER,
                    name.range(),
                    format!("`{}` has no member `{}`", block.text, name.text),
                );
            };
            let array = self.builtin_use(variable, name);
            return self.index(array, index, range);
        }
        let mut base = self.expression(base);
        if let TyKind::Reference(block) = self.ty(base).kind() {
            let Some(referent) = self.referent(*block) else {
                return self.fail(
                    codes::UNKNOWN_MEMBER,
                    name.range(),
                    format!("the members of `{block}` are not declared yet"),
                );
            };
            let reference = self.read(base);
            base = self.push(ExprKind::Dereference(reference), referent.block, self.range(base));
        }
        let ty = self.ty(base);
        let help = match ty.kind() {
            TyKind::Error => return self.error(range),
            TyKind::Numeric(vector) if !vector.is_matrix() => return self.swizzle(base, *vector, name, range),
            TyKind::Struct(structure) => match structure.member_names.places(name.text).next() {
                Some(index) => {
                    self.refer(name.token, Target::Member(ty, index as u32));
                    if let Some(variable) = self.rules.member_variable(self, base, index, range) {
                        return variable;
                    }
                    return self.operate(Operation::Member(index as u32), &[base], structure.members[index].ty, range);
                }
                None => suggestion(name.text.as_str(), structure.members.iter().map(|member| member.name.as_str())),
            },
            _ => (name.text == "length").then(|| "write `.length()`".to_owned()),
        };
        let message = format!("{} has no member `{}`", self.show(ty), name.text);
        self.report(codes::UNKNOWN_MEMBER, name.range(), message).help = help;
        self.error(range)
    }

    pub fn swizzle(&mut self, base: ExprId, vector: Numeric, name: Name, range: TokenRange) -> ExprId {
        if let Some(own) = self.rules.swizzle(self, base, vector, name, range) {
            return own;
        }
        let (text, sets) = (name.text.as_str(), self.rules.component_names());
        let picked =
            sets.iter().find_map(|set| text.chars().map(|letter| set.find(letter)).collect::<Option<Vec<_>>>());
        let fault = match &picked {
            None => match text.chars().find(|&letter| !sets.iter().any(|set| set.contains(letter))) {
                Some(letter) => format!("{} has no component `{letter}`", self.show(self.ty(base))),
                None => format!("`.{text}` mixes the sets `{}`", sets.join("`, `")),
            },
            Some(picked) if picked.len() > 4 => format!("`.{text}` picks more than four components"),
            Some(picked) => match picked.iter().position(|&component| component >= vector.rows.into()) {
                Some(at) => format!("{} has no component `{}`", self.show(self.ty(base)), &text[at..=at]),
                None => {
                    if picked.len() > 1 {
                        self.check_operand(base);
                    }
                    if vector.is_scalar() {
                        self.require_version(Versioned::ScalarSwizzle, name.range());
                    }
                    let ty = Ty::vector(vector.scalar, picked.len() as u8);
                    self.refer(name.token, Target::Swizzle(ty));
                    let swizzle = Swizzle::new(picked.iter().map(|&component| component as u8));
                    return self.operate(Operation::Swizzle(swizzle), &[base], ty, range);
                }
            },
        };
        self.fail(codes::UNKNOWN_MEMBER, name.range(), fault)
    }

    pub fn method(&mut self, base: tree::ExprId, name: Name, arguments: &[tree::ExprId], range: TokenRange) -> ExprId {
        let ty_only = self.builtin_block(base).and_then(|block| self.builtin_variable(block, None));
        let base = match ty_only {
            Some(first) => self.push(
                ExprKind::Value(Value::Zero),
                self.modes().sized(self.stage(), &first.qualifiers, first.ty),
                range,
            ),
            None => self.expression(base),
        };
        let ty = self.ty(base);
        let length = match ty.element() {
            _ if ty.is_error() => return self.error(range),
            Some((_, length)) if name.text == "length" => length,
            _ => {
                return self.fail(
                    codes::UNKNOWN_MEMBER,
                    name.range(),
                    format!("{} has no method `{}`", self.show(ty), name.text),
                );
            }
        };
        if let Some(&first) = arguments.first() {
            return self.fail(
                codes::NO_MATCHING_OVERLOAD,
                self.tree[first].range,
                "`length` takes no arguments".into(),
            );
        }
        self.require_version(
            if ty.as_array().is_some() { Versioned::ArrayLength } else { Versioned::VectorLength },
            name.range(),
        );
        let int = Scalar::I32.ty();
        let length = match length {
            Length::Fixed(length) => self.push_known(Const::number(Scalar::I32, length.into()), range),
            Length::Specialised(spec) => {
                let length = if spec.default.ty == int {
                    Some(spec)
                } else {
                    Spec::operation(Operation::Convert, int, vec![spec])
                };
                self.push(ExprKind::Value(length.map_or(Value::Error, Value::Specialised)), int, range)
            }
            Length::Unsized if self.place(base).is_some_and(|place| place.is_behind_reference) => {
                return self.fail(
                    codes::INVALID_ARRAY_SIZE,
                    range,
                    "an array behind a reference has no known length".into(),
                );
            }
            Length::Unsized
                if matches!(&self.body[base].kind, ExprKind::Operation(Operation::Member(member), owner)
 if self.ty(owner[0]).part_count() == Some(*member as usize + 1))
                    && self
                        .place(base)
                        .is_none_or(|place| matches!(place.storage, Storage::Buffer | Storage::ShaderRecord)) =>
            {
                return self.push(ExprKind::RuntimeLength(base), int, range);
            }
            Length::Unsized => {
                return self.fail(codes::INVALID_ARRAY_SIZE, range, "this array's size is not declared yet".into());
            }
        };
        if self.body.has_effects(base) { self.push(ExprKind::Sequence(base, length), int, range) } else { length }
    }
}
