//! From types as they are written to interned types.

use rustc_hash::FxHashMap;
use syntax::tree::{self, BaseType, DeclarationKind, Dimension, Name, TypeSpec};
use syntax::{Symbol, TokenRange};

use super::{Checker, Site};
use crate::codes;
use crate::constant::Value;
use crate::definitions::DefinitionKind;
use crate::dialect::{Latitude, Versioned};
use crate::hir::Target;
use crate::qualifiers::Qualifiers;
use crate::types::{Length, Member, Ty};

/// Counts members at every depth, each array dimension as one.
const MAX_TYPE_WEIGHT: u32 = 16_384;
/// SPIR-V's own limit.
const MAX_STRUCT_DEPTH: usize = 255;

impl Checker<'_> {
    pub fn type_spec(&mut self, spec: &TypeSpec) -> Ty {
        let base = match &spec.base {
            // A dialect that has the rest reads its types itself.
            BaseType::Error | BaseType::Path(_) | BaseType::Class(_) | BaseType::Enum(_) => Ty::error(),
            BaseType::Named(name) => self.named_type(*name),
            BaseType::Struct { name, members } => self.struct_type(*name, members, spec.range),
        };
        if let Some(first) = spec.dimensions.first() {
            self.require_version(Versioned::ArrayType, first.range);
        }
        self.with_dimensions(base, &spec.dimensions)
    }

    pub fn qualified_type(&mut self, spec: &TypeSpec, qualifiers: &Qualifiers) -> Ty {
        let ty = self.type_spec(spec);
        self.rules.qualified_type(self, ty, qualifiers, spec.range)
    }

    /// As [`Checker::type_of_name`], but it also holds a built-in type to the program's version.
    pub(super) fn available_type(&mut self, name: Name) -> Option<Ty> {
        let ty = self.type_of_name(name)?;
        if self.lookup(name.text).is_none() {
            self.rules.check_type_name(self, name, ty);
        }
        Some(ty)
    }

    fn named_type(&mut self, name: Name) -> Ty {
        if let Some(ty) = self.available_type(name) {
            return ty;
        }
        if self.lookup(name.text).is_some() {
            self.report(codes::WRONG_KIND_OF_NAME, name.range(), format!("`{}` is not a type", name.text));
        } else {
            self.report_unknown(name, "type");
        }
        Ty::error()
    }

    /// The first dimension is the outermost.
    pub fn with_dimensions(&mut self, element: Ty, dimensions: &[Dimension]) -> Ty {
        dimensions
            .iter()
            .rev()
            .fold(element, |element, dimension| self.array_type(element, dimension.length, dimension.range))
    }

    pub fn array_type(&mut self, element: Ty, length: Option<tree::ExprId>, at: TokenRange) -> Ty {
        let Some(length) = length.map_or(Some(Length::Unsized), |length| self.array_length(length)) else {
            return Ty::error();
        };
        if element.is_void() {
            self.report(codes::INVALID_TYPE, at, "there are no arrays of `void`".into());
            return Ty::error();
        }
        if element.as_array().is_some() {
            self.require_version(Versioned::ArrayOfArrays, at);
        }
        self.within_limits(Ty::array(element, length), at)
    }

    fn array_length(&mut self, written: tree::ExprId) -> Option<Length> {
        let (value, at) = self.constant_integer(written, "an array's size")?;
        let (length, number) = match value {
            Value::Known(known) => (Length::Fixed(known.as_index().unwrap_or(0)), known.as_integer()?),
            Value::Specialised(spec) => (Length::Specialised(spec), spec.default.as_integer()?),
            Value::Zero | Value::Error => return None,
        };
        if number < 1 || number > i32::MAX.into() {
            let message = format!("an array's size must be between 1 and {}, but this is {number}", i32::MAX);
            self.report(codes::INVALID_ARRAY_SIZE, at, message);
            return None;
        }
        Some(length)
    }

    pub fn within_limits(&mut self, ty: Ty, at: TokenRange) -> Ty {
        let message = if ty.weight() > MAX_TYPE_WEIGHT {
            format!("this type has over {MAX_TYPE_WEIGHT} members, counting those of its members")
        } else if ty.struct_depth() > MAX_STRUCT_DEPTH {
            format!("this nests structs more than {MAX_STRUCT_DEPTH} deep")
        } else {
            return ty;
        };
        self.report(syntax::codes::LIMIT_EXCEEDED, at, message);
        Ty::error()
    }

    fn struct_type(&mut self, name: Option<Name>, written: &[tree::Declaration], at: TokenRange) -> Ty {
        let at = name.map_or(TokenRange::single(at.start), Name::range);
        let (members, names) = self.members(written, Site::StructMember, at);
        for (member, name) in members.iter().zip(&names).filter(|(member, _)| member.ty.contains(&Ty::is_unsized_array))
        {
            self.report(
                codes::INVALID_ARRAY_SIZE,
                name.range(),
                format!("the array `{}` in a struct needs a size", member.name),
            );
        }
        let ty = self.within_limits(Ty::structure(name.map_or(Symbol::empty(), |name| name.text), members, false), at);
        self.refer_to_members(ty, &names);
        if let Some(name) = name {
            self.check_new_name(name);
            self.define(name, DefinitionKind::Type(ty));
        }
        ty
    }

    pub fn refer_to_members(&mut self, owner: Ty, names: &[Name]) {
        for (index, name) in names.iter().enumerate() {
            self.refer(name.token, Target::Member(owner, index as u32));
        }
    }

    /// Reports a name that is taken, and takes any other.
    pub fn repeats_member(&mut self, taken: &mut FxHashMap<Symbol, Name>, name: Name) -> bool {
        let earlier = taken.get(&name.text).copied();
        match earlier {
            Some(earlier) => self.report_redefinition(name, self.anchor(earlier.range())),
            None => _ = taken.insert(name.text, name),
        }
        earlier.is_some()
    }

    /// The members of a struct or block whose name is at `owner`, and where each is named.
    pub fn members(
        &mut self,
        written: &[tree::Declaration],
        site: Site,
        owner: TokenRange,
    ) -> (Vec<Member>, Vec<Name>) {
        let (mut members, mut names, mut taken) = (Vec::new(), Vec::new(), FxHashMap::default());
        if written.is_empty() {
            self.report(codes::INVALID_DECLARATION, owner, "this needs at least one member".into());
        }
        for declaration in written {
            let DeclarationKind::Variables { ty: spec, declarators } = &declaration.kind else {
                self.report(
                    codes::INVALID_DECLARATION,
                    declaration.range,
                    "expected a member, with a type and a name".into(),
                );
                continue;
            };
            if matches!(spec.base, BaseType::Struct { .. })
                && !(site == Site::StructMember && self.allows(Latitude::NestedStructs))
            {
                let at = TokenRange::single(spec.range.start);
                self.report(
                    codes::INVALID_DECLARATION,
                    at,
                    "a struct cannot be defined inside a struct or block".into(),
                );
            } else if declarators.is_empty() {
                self.report(codes::INVALID_DECLARATION, spec.range, "this member has no name".into());
            }
            let qualifiers = self.rules.qualifiers(self, &declaration.qualifiers, site);
            let base = self.qualified_type(spec, &qualifiers);
            for tree::Declarator { name, dimensions, initialiser, .. } in declarators {
                let ty = self.with_dimensions(base, dimensions);
                let ty = self.non_void(ty, *name);
                self.rules.check_declared_type(self, ty, &qualifiers, site, name.range());
                if let Some(initialiser) = initialiser {
                    let at = self.tree[*initialiser].range;
                    self.report(codes::INVALID_DECLARATION, at, "a member cannot have an initialiser".into());
                }
                if self.repeats_member(&mut taken, *name) {
                    continue;
                }
                if site != Site::BuiltinMember {
                    self.check_unreserved(*name);
                }
                members.push(Member { name: name.text, ty, qualifiers: qualifiers.clone() });
                names.push(*name);
            }
        }
        (members, names)
    }

    pub fn non_void(&mut self, ty: Ty, name: Name) -> Ty {
        if !ty.is_void() {
            return ty;
        }
        self.report(codes::INVALID_TYPE, name.range(), format!("`{}` cannot be `void`", name.text));
        Ty::error()
    }
}
