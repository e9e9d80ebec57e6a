//! Indexing, members and swizzles.

use syntax::wgsl::tree::{ExprId, ExprKind, Name, UnaryOp};

use super::{Checker, Fault};
use crate::codes;
use crate::model::Access;
use crate::suggestion::suggestion;
use crate::wgsl::checked::{Phase, Target, Typed, View};
use crate::wgsl::evaluate::Value;
use crate::wgsl::types::Ty;

impl Typed {
    /// One element, member or component. That of a reference is a reference.
    fn part(&self, ty: Ty, index: Option<usize>) -> Typed {
        let is_component = matches!(self.ty, Ty::Vector(..));
        Typed {
            ty,
            value: self.value.as_ref().zip(index).and_then(|(value, index)| value.part_of(self.ty, index)),
            view: self.view.map(|view| View { is_whole: false, is_component, ..view }),
            ..*self
        }
    }
}

/// The components that the letters pick, if they are all of one set.
fn swizzle_components(letters: &str) -> Option<Vec<usize>> {
    ["xyzw", "rgba"].into_iter().find_map(|set| letters.chars().map(|letter| set.find(letter)).collect())
}

impl Checker<'_> {
    /// A pointer stands for what it points to.
    fn base(&mut self, id: ExprId) -> Typed {
        let base = self.expression(id);
        Typed { ty: base.ty.pointee(), ..base }
    }

    pub(super) fn index(&mut self, base: ExprId, index: ExprId) -> Typed {
        let (mut base, index) = (self.base(base), self.operand(index));
        if base.is_error() {
            return base;
        }
        if !index.is_error() && !index.ty.is_integer_scalar() {
            return self.fail(codes::TYPE_MISMATCH, index.at, format!("expected `u32` or `i32`, found `{}`", index.ty));
        }
        if index.phase != Phase::Const {
            base = self.concretise(base);
        }
        let Some((element, count)) = base.ty.elements() else {
            return self.fail(codes::INVALID_INDEX, base.at, format!("`{}` cannot be indexed", base.ty));
        };
        let end = count.fixed().map_or(i128::MAX, i128::from);
        if let Some(number) = index.integer().filter(|number| !(0..end).contains(number) && !self.is_skipped) {
            self.report(codes::INVALID_INDEX, index.at, format!("the index {number} is outside `{}`", base.ty));
        }
        let position = index.integer().and_then(|number| number.try_into().ok());
        Typed { phase: base.phase.max(index.phase), ..base.part(element, position) }
    }

    pub(super) fn member(&mut self, base: ExprId, name: Name) -> Typed {
        let base = self.base(base);
        if base.is_error() || name.is_missing() {
            return Typed::default();
        }
        if matches!(base.ty, Ty::Vector(..)) {
            return self.swizzle(base, name);
        }
        let members = base.ty.members();
        if let Some(index) = base.ty.member_named(name.text) {
            self.refer(name.token, Target::Member(base.ty, index as u32));
            return base.part(members[index].ty, Some(index));
        }
        if base.ty.omitted_members().contains(&name.text) {
            self.fault(name.at(), Fault::inactive(name.text));
        } else if !matches!(base.ty, Ty::Struct(definition) if definition.is_incomplete) {
            self.report(codes::UNKNOWN_MEMBER, name.at(), format!("`{}` has no member `{}`", base.ty, name.text))
                .help = suggestion(name.text.as_str(), members.iter().map(|member| member.name.as_str()));
        }
        Typed::default()
    }

    fn swizzle(&mut self, base: Typed, name: Name) -> Typed {
        let (Ty::Vector(width, scalar), letters) = (base.ty, name.text.as_str()) else { return Typed::default() };
        let picked = match swizzle_components(letters) {
            None => Err("a swizzle takes its letters from `xyzw` or from `rgba`"),
            Some(picked) if picked.len() > 4 => Err("a swizzle has at most four letters"),
            Some(picked) if picked.iter().any(|&component| component >= width.into()) => Err("the vector is too short"),
            Some(picked) => Ok(picked),
        };
        let picked = match picked {
            Ok(picked) => picked,
            Err(reason) => {
                let message = format!("`{}` has no component `{letters}`: {reason}", base.ty);
                return self.fail(codes::UNKNOWN_MEMBER, name.at(), message);
            }
        };
        let ty = Ty::vector(picked.len() as u8, scalar);
        self.refer(name.token, Target::Swizzle(name.text, ty));
        if let [only] = picked[..] {
            return base.part(ty, Some(only));
        }
        let base = self.load(base);
        let pick = |vector: &Value| Value::list(picked.iter().filter_map(|&index| vector.parts().get(index).cloned()));
        Typed { ty, value: base.value.as_ref().map(pick), ..base }
    }

    /// Marks the names along a path such as `a.b[i].c` as written, for the editor.
    pub(super) fn mark_written(&mut self, mut id: ExprId) {
        loop {
            let (name, inner) = match self.tree[id].kind {
                ExprKind::Path(ref path) => (Some(path.name), None),
                ExprKind::Member(base, name) => (Some(name), Some(base)),
                ExprKind::Index(inner, _)
                | ExprKind::Parenthesised(inner)
                | ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Dereference, inner) => (None, Some(inner)),
                _ => (None, None),
            };
            let start = self.tree[id].at.start;
            let mut recent = self.out.references.iter_mut().rev().take_while(|reference| reference.token >= start);
            if let Some(reference) = name.and_then(|name| recent.find(|reference| reference.token == name.token)) {
                reference.usage = Access::Write;
            }
            let Some(inner) = inner else { return };
            id = inner;
        }
    }
}
