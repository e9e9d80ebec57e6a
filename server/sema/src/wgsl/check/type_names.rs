//! From an expression that names a type to the type.

use syntax::wgsl::tree::{ExprId, ExprKind, Name, Path};
use syntax::{Symbol, TokenRange};

use super::names::Meaning;
use super::{Checker, counted};
use crate::codes;
use crate::intern::Interned;
use crate::wgsl::checked::{Global, GlobalKind, Phase, Target, Typed};
use crate::wgsl::extensions::Extensions;
use crate::wgsl::predeclared::{Generator, TypeName};
use crate::wgsl::types::{Access, Count, Holds, Opaque, Scalar, Space, Texture, TextureClass, Ty, texel_of_format};

/// The specification asks for 15.
const MAX_TYPE_DEPTH: u32 = 200;

impl Checker<'_> {
    pub(super) fn ty(&mut self, id: ExprId) -> Ty {
        let at = self.tree[id].at;
        let ty = match &self.tree[id].kind {
            ExprKind::Error => Ty::Error,
            ExprKind::Path(path) => match self.resolve(path.name, "type") {
                Meaning::Type(name) => self.predeclared_type(name, path, at),
                Meaning::Global(Global { kind: GlobalKind::Type, ty, .. }) if self.has_no_template(path) => *ty,
                Meaning::Global(Global { kind: GlobalKind::Type, .. }) => Ty::Error,
                other => {
                    self.wrong_kind(path.name, other, "type");
                    Ty::Error
                }
            },
            _ => self.invalid_type(at, "expected a type".to_owned()),
        };
        self.record(id, Typed::constant(ty, None)).ty
    }

    pub(super) fn invalid_type(&mut self, at: TokenRange, message: String) -> Ty {
        self.fail(codes::INVALID_TYPE, at, message).ty
    }

    pub(super) fn has_no_template(&mut self, path: &Path) -> bool {
        if let Some(&first) = path.template.first() {
            self.invalid_type(self.tree[first].at, format!("`{}` takes no template arguments", path.name.text));
        }
        path.template.is_empty()
    }

    /// Gives the editor something to say of a built-in that is misused.
    pub(super) fn refer_to_predeclared(&mut self, name: Name, meaning: Meaning<'_>) {
        match meaning {
            Meaning::Type(TypeName::Complete(ty)) => self.refer(name.token, Target::Type(name.text, ty)),
            Meaning::Type(TypeName::Generator(_)) => self.refer(name.token, Target::Type(name.text, Ty::Error)),
            Meaning::Function([first, ..]) => self.refer(name.token, Target::Function(Interned(first), None)),
            _ => {}
        }
    }

    pub(super) fn predeclared_type(&mut self, name: TypeName, path: &Path, at: TokenRange) -> Ty {
        let ty = match name {
            TypeName::Complete(_) if !self.has_no_template(path) => Ty::Error,
            TypeName::Complete(ty) => {
                ty.scalar().into_iter().for_each(|scalar| self.require_scalar(scalar, path.name.at()));
                if matches!(ty, Ty::Struct(_)) {
                    self.require(Extensions::RAYS, at, path.name.text.as_str());
                }
                ty
            }
            TypeName::Generator(generator) => self.generate(generator, path, at).unwrap_or_default(),
        };
        let ty = self.within_limits(ty, at);
        self.refer(path.name.token, Target::Type(path.name.text, ty));
        ty
    }

    pub(super) fn within_limits(&mut self, ty: Ty, at: TokenRange) -> Ty {
        let excess = match ty.layout().size {
            _ if ty.depth() > MAX_TYPE_DEPTH => format!("this type is nested more than {MAX_TYPE_DEPTH} deep"),
            u32::MAX => "this type takes 4 GiB or more".to_owned(),
            _ => return ty,
        };
        self.fail(syntax::codes::LIMIT_EXCEEDED, at, excess).ty
    }

    pub(super) fn require_scalar(&mut self, scalar: Scalar, at: TokenRange) {
        if let Some(extension) = Extensions::of_scalar(scalar) {
            self.require(extension, at, scalar.name());
        }
    }

    fn generate(&mut self, generator: Generator, path: &Path, at: TokenRange) -> Option<Ty> {
        let (name, arguments) = (path.name.text, &path.template[..]);
        let (least, most) = match generator {
            Generator::Array | Generator::BindingArray => (1, 2),
            Generator::Pointer => (2, 3),
            Generator::Texture(Texture { class: TextureClass::Storage, .. }) => (2, 2),
            Generator::Opaque(Opaque::CooperativeMatrix) => (2, 2),
            Generator::Buffer | Generator::Opaque(_) => (0, 1),
            _ => (1, 1),
        };
        if !(least..=most).contains(&arguments.len()) {
            let range = if least < most { format!("{least} or ") } else { String::new() };
            self.invalid_type(at, format!("`{name}` takes {range}{}", counted(most, "template argument")));
            return None;
        }
        Some(match generator {
            Generator::Vector(width) => Ty::Vector(width, self.scalar(arguments[0], "a scalar", |_| true)?),
            Generator::Matrix(columns, rows) => {
                Ty::Matrix(columns, rows, self.scalar(arguments[0], "a float", Scalar::is_float)?)
            }
            Generator::Atomic => {
                let is_atomic = |scalar: Scalar| scalar == Scalar::F32 || (scalar.is_integer() && scalar.bits() >= 32);
                Ty::Atomic(self.scalar(arguments[0], "`i32` or `u32`", is_atomic)?)
            }
            Generator::Array => {
                let (element, count) = (self.ty(arguments[0]), self.count(arguments.get(1)));
                Ty::array(self.part_type(element, self.tree[arguments[0]].at, false), count?)
            }
            Generator::BindingArray => {
                self.require(Extensions::WGPU_BINDING_ARRAY, path.name.at(), name.as_str());
                Ty::binding_array(self.ty(arguments[0]), self.count(arguments.get(1))?)
            }
            Generator::Buffer => self.buffer(arguments.first(), at)?,
            Generator::Pointer => self.pointer(arguments)?,
            Generator::Texture(texture @ Texture { class: TextureClass::Storage, .. }) => {
                let format = self.enumerant(arguments[0], "a texel format", |word| texel_of_format(word).map(|_| word));
                Ty::Texture(texture.with_format(format?, self.access(arguments[1])?)?)
            }
            Generator::Texture(mut texture) => {
                let is_texel = |scalar| matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
                texture.texel = self.scalar(arguments[0], "`f32`, `i32` or `u32`", is_texel)?;
                Ty::Texture(texture)
            }
            Generator::Opaque(kind) => self.opaque(kind, path),
        })
    }

    fn scalar(&mut self, id: ExprId, wanted: &str, fits: fn(Scalar) -> bool) -> Option<Scalar> {
        match self.ty(id) {
            Ty::Scalar(scalar) if fits(scalar) => return Some(scalar),
            Ty::Error => {}
            other => _ = self.invalid_type(self.tree[id].at, format!("this must be {wanted}, not `{other}`")),
        }
        None
    }

    /// The type, if an array or a struct can hold it.
    pub(super) fn part_type(&mut self, ty: Ty, at: TokenRange, is_last_member: bool) -> Ty {
        let reason = match ty.holds() {
            holds if holds.contains(Holds::OPAQUE) => "cannot be part of an array or a struct",
            holds if holds.contains(Holds::OVERRIDE_SIZE) => "is sized by an override, so it cannot be part of a type",
            holds if !holds.contains(Holds::RUNTIME_SIZE) => return ty,
            _ if matches!(ty, Ty::Struct(_)) => "ends in a runtime-sized array, so it cannot be part of a type",
            _ if is_last_member => return ty,
            _ => "has no fixed size, so it can only be a struct's last member or a buffer's whole type",
        };
        self.invalid_type(at, format!("`{ty}` {reason}"))
    }

    fn count(&mut self, id: Option<&ExprId>) -> Option<Count> {
        let Some(&id) = id else { return Some(Count::Runtime) };
        let Some(count) = self.early_integer(id, Phase::Override, "a size") else { return Some(Count::Unknown) };
        if count.phase == Phase::Override {
            let named = match &self.tree[id].kind {
                ExprKind::Path(path) => self.declared_outside(path.name),
                _ => None,
            };
            return Some(named.map_or(Count::Computed(self.anchor(count.at)), |global| Count::Override(global.item)));
        }
        let Some(number) = count.integer() else { return Some(Count::Unknown) };
        let fixed = u32::try_from(number).ok().filter(|&fixed| fixed > 0);
        if fixed.is_none() {
            let reason = if number > 0 { "is too large" } else { "is not positive" };
            self.report(codes::INVALID_ARRAY_SIZE, count.at, format!("the size {number} {reason}"));
        }
        fixed.map(Count::Fixed)
    }

    fn buffer(&mut self, bytes: Option<&ExprId>, at: TokenRange) -> Option<Ty> {
        let bytes = self.count(bytes)?;
        let unit = if self.context.extensions.contains(Extensions::F16) { 2 } else { 4 };
        if bytes.fixed().is_some_and(|bytes| bytes % unit != 0) {
            self.report(codes::INVALID_ARRAY_SIZE, at, format!("a buffer's size must be a multiple of {unit}"));
        }
        Some(Ty::buffer(bytes))
    }

    fn pointer(&mut self, arguments: &[ExprId]) -> Option<Ty> {
        let (place, pointee) = (self.place(arguments[0], arguments.get(2).copied()), self.ty(arguments[1]));
        let (space, access) = place?;
        // A view of a buffer gives pointers to runtime-sized arrays wherever a buffer can be.
        let is_view = matches!(space, Space::Uniform | Space::Workgroup)
            && (pointee.holds().contains(Holds::RUNTIME_SIZE) && !pointee.holds().contains(Holds::ATOMIC));
        (is_view || self.is_storable(pointee, space, access, self.tree[arguments[1]].at))
            .then(|| Ty::pointer(space, access, pointee))
    }

    /// An address space with its access mode.
    pub(super) fn place(&mut self, space: ExprId, access: Option<ExprId>) -> Option<(Space, Access)> {
        let at = self.tree[space].at;
        let space =
            self.enumerant(space, "an address space", |word| Space::NAMED.into_iter().find(|it| it.name() == word))?;
        match space {
            Space::TaskPayload => self.require(Extensions::WGPU_MESH_SHADER, at, space.name()),
            Space::RayPayload | Space::IncomingRayPayload => {
                self.require(Extensions::WGPU_RAY_TRACING_PIPELINE, at, space.name());
            }
            _ => {}
        }
        let Some(id) = access else { return Some((space, space.default_access())) };
        let (message, access) = match self.access(id)? {
            access @ (Access::Read | Access::ReadWrite) if space == Space::Storage => return Some((space, access)),
            _ if space == Space::Storage => ("`storage` is `read` or `read_write`", Access::ReadWrite),
            _ => ("only `storage` takes an access mode", space.default_access()),
        };
        self.report(codes::INVALID_QUALIFIER, self.tree[id].at, message.to_owned());
        Some((space, access))
    }

    fn access(&mut self, id: ExprId) -> Option<Access> {
        self.enumerant(id, "an access mode", |word| Access::ALL.into_iter().find(|access| access.name() == word))
    }

    fn enumerant<T>(&mut self, id: ExprId, wanted: &str, parse: impl Fn(&'static str) -> Option<T>) -> Option<T> {
        let (code, message) = match &self.tree[id].kind {
            ExprKind::Error => return None,
            ExprKind::Path(Path { name, template }) if template.is_empty() => match parse(name.text.as_str()) {
                Some(_) if self.is_declared(*name) => match self.resolve(*name, wanted) {
                    Meaning::Unknown => return None,
                    _ => (codes::WRONG_KIND_OF_NAME, format!("a declaration hides `{}` as {wanted}", name.text)),
                },
                Some(value) => return Some(value),
                None => (codes::UNKNOWN_NAME, format!("`{}` is not {wanted}", name.text)),
            },
            _ => (codes::INVALID_TYPE, format!("expected {wanted}")),
        };
        self.report(code, self.tree[id].at, message);
        None
    }

    fn opaque(&mut self, kind: Opaque, path: &Path) -> Ty {
        let extensions = match kind {
            Opaque::CooperativeMatrix => Extensions::WGPU_COOPERATIVE_MATRIX,
            Opaque::HitObject => Extensions::WGPU_RAY_TRACING_INVOCATION_REORDER,
            _ => Extensions::RAYS,
        };
        self.require(extensions, path.name.at(), path.name.text.as_str());
        let mut arguments = Vec::new();
        for (index, &id) in path.template.iter().enumerate() {
            arguments.push(match &self.tree[id].kind {
                ExprKind::Path(word) if index + 1 == path.template.len() => word.name.text.to_string(),
                _ => self.ty(id).to_string(),
            });
        }
        let template = if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) };
        Ty::Opaque(kind, Symbol::new(&format!("{}{template}", path.name.text)))
    }
}
