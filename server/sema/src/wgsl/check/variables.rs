//! `var`, `let`, `const` and `override`, and what each address space can hold.

use syntax::wgsl::tree::{Attribute, Binder, Variable};
use syntax::{Anchor, TokenRange};

use super::Checker;
use crate::codes;
use crate::wgsl::checked::{GlobalKind, Phase, Root, Storage, Typed};
use crate::wgsl::codes::INVALID_ATTRIBUTE;
use crate::wgsl::extensions::Extensions;
use crate::wgsl::types::{Access, Holds, Space, Ty};

impl Checker<'_> {
    /// The initial value, converted to the declaration's type. It is known by `latest`, or else reported.
    fn initial_value(&mut self, variable: &Variable, latest: Phase) -> Typed {
        let value = match (variable.ty.map(|id| self.ty(id)), variable.value) {
            (Some(ty), Some(id)) => self.expect(id, ty),
            (Some(ty), None) => Typed::constant(ty, None),
            (None, Some(id)) if variable.binder == Binder::Const => self.operand(id),
            (None, Some(id)) => {
                let operand = self.operand(id);
                self.concretise(operand)
            }
            (None, None) => {
                let message = format!("`{}` needs a type or an initial value", variable.name.text);
                self.fail(codes::INVALID_DECLARATION, variable.name.at(), message)
            }
        };
        self.is_known_by(&value, latest, "the initial value");
        value
    }

    fn type_place(&self, variable: &Variable) -> TokenRange {
        variable.ty.or(variable.value).map_or(variable.name.at(), |id| self.tree[id].at)
    }

    fn constant(&mut self, variable: &Variable) -> Typed {
        let value = self.initial_value(variable, Phase::Const);
        if !value.ty.is_constructible() {
            let message = format!("a `const` cannot be `{}`", value.ty);
            return if value.phase == Phase::Const {
                self.fail(codes::INVALID_TYPE, self.type_place(variable), message)
            } else {
                Typed::default()
            };
        }
        Typed::constant(value.ty, value.value)
    }

    /// The address space and access mode in a `var`'s template. `None` if they are in error.
    fn declared_place(&mut self, variable: &Variable, default: Space) -> Option<(Space, Access)> {
        match variable.template[..] {
            [] => Some((default, default.default_access())),
            [space] => self.place(space, None),
            [space, access] => self.place(space, Some(access)),
            [_, _, extra, ..] => {
                let message = "`var` takes an address space and an access mode, and no more".to_owned();
                self.report(codes::INVALID_QUALIFIER, self.tree[extra].at, message);
                None
            }
        }
    }

    pub(super) fn local_variable(&mut self, variable: &Variable, at: TokenRange) {
        let typed = match variable.binder {
            Binder::Const => self.constant(variable),
            Binder::Override => {
                let message = "an `override` belongs outside functions".to_owned();
                self.fail(codes::INVALID_DECLARATION, TokenRange::single(at.start), message)
            }
            Binder::Let => match self.initial_value(variable, Phase::Runtime) {
                // A pointer of the wrong type leads nowhere.
                Typed { ty: Ty::Pointer(..), view: None, .. } => Typed::default(),
                Typed { ty, view, .. } if ty.is_constructible() || ty.is_handle() || view.is_some() => {
                    Typed { view, ..Typed::runtime(ty) }
                }
                Typed { ty, .. } => {
                    self.fail(codes::INVALID_TYPE, self.type_place(variable), format!("a `let` cannot be `{ty}`"))
                }
            },
            Binder::Var => {
                if let Some((space, _)) =
                    self.declared_place(variable, Space::Function).filter(|it| it.0 != Space::Function)
                {
                    let message = format!("a `{}` variable belongs outside functions", space.name());
                    self.report(codes::INVALID_DECLARATION, self.tree[variable.template[0]].at, message);
                }
                let ty = self.initial_value(variable, Phase::Runtime).ty;
                match self.is_storable(ty, Space::Function, Access::ReadWrite, self.type_place(variable)) {
                    true => Typed::rooted(ty, Root::Local(self.next_local()), Space::Function, Access::ReadWrite),
                    false => Typed::default(),
                }
            }
        };
        // What a broken value seems to be is more often wrong than right.
        let typed = if self.is_broken(at) && variable.ty.is_none() { Typed::default() } else { typed };
        self.declare_local(variable.name, Some(variable.binder), typed, at);
        self.out.locals.last_mut().into_iter().for_each(|local| local.is_inferred = variable.ty.is_none());
    }

    pub(super) fn global_variable(
        &mut self,
        variable: &Variable,
        attributes: &[Attribute],
        at: TokenRange,
    ) -> (GlobalKind, Ty) {
        match variable.binder {
            Binder::Var => self.module_variable(variable, attributes),
            Binder::Override => self.overridable(variable, attributes),
            Binder::Const | Binder::Let => {
                if variable.binder == Binder::Let {
                    let message = "a `let` belongs inside a function".to_owned();
                    self.report(codes::INVALID_DECLARATION, TokenRange::single(at.start), message)
                        .help("write `const`".to_owned());
                }
                self.attributes(attributes, &[], "a `const`");
                let Typed { ty, value, .. } = self.constant(variable);
                (GlobalKind::Const(value), ty)
            }
        }
    }

    fn overridable(&mut self, variable: &Variable, attributes: &[Attribute]) -> (GlobalKind, Ty) {
        let attributes = self.attributes(attributes, &["id"], "an `override`");
        let id = self.attribute_number(&attributes, "id", 0..=65535);
        let ty = match self.initial_value(variable, Phase::Override).ty {
            ty @ (Ty::Scalar(_) | Ty::Error) => ty,
            other => self.invalid_type(self.type_place(variable), format!("an `override` is a scalar, not `{other}`")),
        };
        (GlobalKind::Override { id }, ty)
    }

    fn module_variable(&mut self, variable: &Variable, attributes: &[Attribute]) -> (GlobalKind, Ty) {
        let attributes = self.attributes(attributes, &["group", "binding", "coherent", "volatile"], "a variable");
        let [group, binding] = ["group", "binding"].map(|name| self.attribute_number(&attributes, name, 0..=u32::MAX));
        let (name, type_place) = (variable.name, self.type_place(variable));
        let place = self.declared_place(variable, Space::Handle);
        let ty = self.initial_value(variable, Phase::Override).ty;
        let unknown = Storage { space: Space::Private, access: Access::ReadWrite, binding: None };
        let (space, access) = match place {
            Some((Space::Handle, _)) if ty == Ty::Error => return (GlobalKind::Variable(unknown), ty),
            Some((Space::Handle | Space::Function, _)) if !ty.is_handle() => {
                let message = format!("`{}` needs an address space other than `function`", name.text);
                self.report(codes::INVALID_DECLARATION, name.at(), message)
                    .help("write `var<private>`, `var<uniform>`, `var<storage>` or `var<workgroup>`".to_owned());
                return (GlobalKind::Variable(unknown), ty);
            }
            Some(place) => place,
            None => return (GlobalKind::Variable(unknown), Ty::Error),
        };
        if !self.is_storable(ty, space, access, type_place) {
            return (GlobalKind::Variable(Storage { space, ..unknown }), if ty.is_handle() { Ty::Error } else { ty });
        }
        if space == Space::Uniform && !self.context.extensions.contains(Extensions::UNIFORM_BUFFER_STANDARD_LAYOUT) {
            self.check_uniform_layout(ty, type_place);
        }
        if let Some(value) = variable.value.filter(|_| space != Space::Private) {
            let message = format!("a `{}` variable cannot have an initial value", space.name());
            self.report(codes::INVALID_DECLARATION, self.tree[value].at, message);
        }
        let given = ["group", "binding"].map(|name| attributes.find(name));
        if let Some(attribute) = given.iter().flatten().next().filter(|_| !space.is_bound()) {
            self.report(INVALID_ATTRIBUTE, attribute.at, format!("a `{}` variable has no binding", space.name()));
        } else if space.is_bound() && given.contains(&None) && !attributes.is_broken {
            self.report(INVALID_ATTRIBUTE, name.at(), format!("`{}` needs both `@group` and `@binding`", name.text));
        }
        (GlobalKind::Variable(Storage { space, access, binding: group.zip(binding).filter(|_| space.is_bound()) }), ty)
    }

    /// Reports a type that the address space cannot hold.
    pub(super) fn is_storable(&mut self, ty: Ty, space: Space, access: Access, at: TokenRange) -> bool {
        let holds = match ty {
            Ty::BindingArray(array) if !ty.is_handle() => array.element.holds(),
            Ty::Buffer(_) if matches!(space, Space::Storage | Space::Uniform | Space::Workgroup) => {
                ty.holds() - Holds::OPAQUE
            }
            _ => ty.holds(),
        };
        let has_atomics = matches!(space, Space::Workgroup | Space::TaskPayload | Space::Storage);
        let reason = if space == Space::Handle {
            return true;
        } else if ty.is_handle() {
            "textures and samplers are declared outside functions, with no address space"
        } else if holds.contains(Holds::OPAQUE) {
            "it is not plain data"
        } else if holds.contains(Holds::BOOL) && space.is_shared_with_host() {
            "the host cannot share a `bool`"
        } else if holds.contains(Holds::ATOMIC) && !has_atomics {
            "atomics belong in `workgroup` or in `storage, read_write`"
        } else if holds.contains(Holds::RUNTIME_SIZE) && space != Space::Storage {
            "only `storage` holds what has no fixed size"
        } else if holds.contains(Holds::OVERRIDE_SIZE) && space != Space::Workgroup {
            "only `workgroup` holds what an override sizes"
        } else if holds.contains(Holds::ARRAY) && space == Space::Immediate {
            "it cannot hold arrays"
        } else {
            if holds.contains(Holds::ATOMIC) && access == Access::Read {
                self.not_portable(at, "atomics need `storage, read_write`".to_owned());
            }
            return true;
        };
        self.invalid_type(at, format!("`{ty}` cannot be in the `{}` address space: {reason}", space.name()));
        false
    }

    fn check_uniform_layout(&mut self, ty: Ty, at: TokenRange) {
        if let Some((member, message, help)) = uniform_layout_fault(ty, None, &mut Vec::new()) {
            let problem = self.report(codes::INVALID_LAYOUT, at, format!("in a uniform buffer, {message}")).help(help);
            problem.related.extend(member.map(|member| (member, "the member is declared here".to_owned())));
        }
    }
}

/// The member at fault, the message and the help.
fn uniform_layout_fault(
    ty: Ty,
    member: Option<Anchor>,
    seen: &mut Vec<Ty>,
) -> Option<(Option<Anchor>, String, String)> {
    if ty.depth() == 0 || ty.holds().contains(Holds::ERROR) || seen.contains(&ty) {
        return None;
    }
    seen.push(ty);
    let Ty::Struct(definition) = ty else {
        let (element, _) = ty.elements()?;
        let stride = element.layout().stride();
        if stride % 16 != 0 && matches!(ty, Ty::Array(_)) {
            let message = format!("elements must be a multiple of 16 bytes apart, and those of `{ty}` are {stride}");
            return Some((member, message, "use `vec4` elements, or a struct padded with `@size`".to_owned()));
        }
        return uniform_layout_fault(element, member, seen);
    };
    let mut free_from = 0;
    definition.members.iter().find_map(|member| {
        let anchor = definition.item.map(|item| Anchor { item, tokens: TokenRange::single(member.token) });
        let (name, offset) = (member.name, member.offset);
        if offset < free_from || (member.ty.depth() > 0 && offset % 16 != 0) {
            let message = format!("`{name}` must start at a multiple of 16 bytes, not at {offset}");
            return Some((anchor, message, format!("put `@align(16)` before `{name}`")));
        }
        if matches!(member.ty, Ty::Struct(_)) {
            free_from = offset.saturating_add(member.ty.layout().size.saturating_add(15) / 16 * 16);
        }
        uniform_layout_fault(member.ty, anchor, seen)
    })
}
