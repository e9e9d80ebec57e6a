//! Source types to SPIR-V types.

use ir::grammar::OperandKind;
use ir::{Decorated, Id, NO_ID, Op, Version};
use sema::interface::Variable;
use sema::layout::Layout;
use sema::qualifiers::{Flags, ImageFormat, Packing, Qualifiers, Slot, Storage};
use sema::types::{Dimension, Image, ImageClass, Length, Numeric, Scalar, Struct, Ty, TyKind};
use spirv::{Capability, Decoration, Dim};
use syntax::Symbol;

use super::globals::{memory_decorations, varying_decorations};
use super::resources::handle_type;
use super::unit::{Lowerer, is_relaxed};

/// What SPIR-V counts as part of a type, and the source says with qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub layout: Option<Layout>,
    pub format: Option<ImageFormat>,
    /// A plain struct serves as a block in this storage.
    pub block: Option<Storage>,
    /// It passes between stages, as a `bool` cannot.
    pub is_varying: bool,
}

impl Form {
    pub fn of(qualifiers: &Qualifiers) -> Form {
        let block = qualifiers.has(Flags::BLOCK).then_some(qualifiers.storage);
        Form { layout: qualifiers.packing.map(Layout::new), format: qualifiers.format, block, is_varying: false }
    }

    pub fn of_variable(variable: &Variable) -> Form {
        let is_varying = variable.is_user_varying() && variable.qualifiers.builtin.is_none();
        Form {
            is_varying: is_varying && variable.ty.contains_scalar(|scalar| scalar == Scalar::Bool),
            ..Form::of(&variable.qualifiers)
        }
    }

    /// A `bool` has no size, so such memory holds it as a `uint`.
    pub fn holds_only_numbers(self) -> bool {
        self.layout.is_some() || self.is_varying
    }
}

impl Lowerer<'_> {
    /// The type of a value.
    pub fn ty(&mut self, ty: Ty) -> Id {
        self.stored_ty(ty, Form::default())
    }

    /// The type that a value has in memory.
    pub fn stored_ty(&mut self, ty: Ty, form: Form) -> Id {
        if let Some(&id) = self.types.get(&(ty, form)) {
            return id;
        }
        let id = match ty.kind() {
            TyKind::Pointer(_) | TyKind::Picture(_) => self.unexpected("a type of OpenCL C's"),
            TyKind::Void => self.b.type_void(),
            TyKind::Numeric(numeric) if numeric.scalar == Scalar::Bool && form.holds_only_numbers() => {
                self.stored_ty(numeric.with(Scalar::U32), form)
            }
            // SPIR-V has matrices only of floats.
            TyKind::Numeric(numeric)
                if (numeric.is_matrix() && !numeric.scalar.is_float())
                    || form.layout.is_some_and(|layout| layout.spreads(*numeric)) =>
            {
                let array = ty.element().map_or(ty, |(element, length)| Ty::array(element, length));
                self.stored_ty(array, form)
            }
            TyKind::Numeric(numeric) => self.numeric_type(*numeric),
            TyKind::Object(object) if object.is_patch() || ty.is_ray_query() => self.ty(object.contents()),
            TyKind::Object(_) => self.ty(handle_type()),
            TyKind::Array(element, Length::Unsized) if element.innermost().is_object() => self.ty(handle_type()),
            TyKind::Array(element, length) => {
                let stride = form
                    .layout
                    .filter(|_| !element.is_block() && form.block.is_none())
                    .map(|layout| layout.array_stride(*element));
                let element = self.stored_ty(*element, form);
                let length = match *length {
                    Length::Fixed(length) => Some(self.b.constant_u32(length)),
                    Length::Specialised(spec) => Some(self.specialised(spec)),
                    Length::Unsized => None,
                };
                self.b.type_array(element, length, stride)
            }
            TyKind::Struct(structure) => self.struct_type(structure, form),
            TyKind::Image(image) => {
                let plain = self.image_type(*image, form.format);
                if has_sampler(*image) { self.b.intern(Op::TypeSampledImage, NO_ID, &[plain]) } else { plain }
            }
            TyKind::Sampler { .. } => self.b.intern(Op::TypeSampler, NO_ID, &[]),
            TyKind::AccelerationStructure => {
                if !self.stage().is_some_and(|stage| stage.is_ray_tracing()) {
                    self.b.capability(Capability::RayQueryKHR);
                }
                self.b.intern(Op::TypeAccelerationStructureKHR, NO_ID, &[])
            }
            TyKind::RayQuery => self.b.intern(Op::TypeRayQueryKHR, NO_ID, &[]),
            TyKind::Reference(name) => self.reference_type(*name),
            TyKind::Error | TyKind::String => self.unsupported("a string as a value"),
        };
        self.types.insert((ty, form), id);
        id
    }

    fn numeric_type(&mut self, numeric: Numeric) -> Id {
        let Numeric { scalar, columns, rows, .. } = numeric;
        if numeric.is_matrix() {
            let column = self.ty(numeric.column());
            self.b.type_matrix(column, columns.into())
        } else if numeric.is_vector() {
            let component = self.ty(scalar.ty());
            self.b.type_vector(component, rows.into())
        } else if scalar.is_float() {
            self.b.type_float(scalar.bits())
        } else if scalar.is_integer() {
            self.b.type_int(scalar.bits(), scalar.is_signed())
        } else {
            self.b.type_bool()
        }
    }

    fn struct_type(&mut self, structure: &Struct, form: Form) -> Id {
        let offsets = form.layout.map(|layout| layout.offsets(structure)).unwrap_or_default();
        let mut members = Vec::new();
        for (index, member) in structure.members.iter().enumerate() {
            let layout = form.layout.map(|layout| layout.of_member(member));
            let mut decorations = varying_decorations(&member.qualifiers);
            if let Some(layout) = layout {
                decorations = memory_decorations(self.decorating(member.qualifiers.flags - Flags::RESTRICT));
                decorations.push(Decorated::new(Decoration::Offset, &[offsets[index]]));
                if let Some(matrix) =
                    member.ty.innermost().numeric().filter(|numeric| numeric.is_matrix() && numeric.scalar.is_float())
                {
                    decorations.push(Decorated::new(
                        if layout.is_row_major { Decoration::RowMajor } else { Decoration::ColMajor },
                        &[],
                    ));
                    decorations.push(Decorated::new(Decoration::MatrixStride, &[layout.matrix_stride(matrix)]));
                }
            }
            decorations.extend(is_relaxed(member.ty).then(|| Decorated::new(Decoration::RelaxedPrecision, &[])));
            let ty = self.stored_ty(member.ty, Form { layout, block: None, ..form });
            members.push(ir::Member { ty, name: member.name.to_string(), decorations });
        }
        let storage = form.block.or(structure.members.first().map(|member| member.qualifiers.storage));
        let is_old_buffer =
            storage == Some(Storage::Buffer) && !self.is_at_least(Version::V1_3) && !self.is_referent(structure);
        let kind = Decorated::new(if is_old_buffer { Decoration::BufferBlock } else { Decoration::Block }, &[]);
        let is_block = structure.is_block || form.block.is_some();
        let is_interface = is_block && (form.layout.is_some() || storage.is_some_and(Storage::is_varying));
        self.b.type_struct(structure.name.as_str(), &members, is_interface.then_some(kind).as_slice())
    }

    fn is_referent(&self, structure: &Struct) -> bool {
        self.interface.referent(structure.name).is_some_and(|referent| referent.block.as_struct() == Some(structure))
    }

    /// The type without its sampler.
    pub fn image_type(&mut self, image: Image, format: Option<ImageFormat>) -> Id {
        let is_storage = image.class == ImageClass::Storage;
        let either = |storage, sampled| Some(if is_storage { storage } else { sampled });
        let (dim, capability) = match image.dimension {
            Dimension::One => (Dim::Dim1D, either(Capability::Image1D, Capability::Sampled1D)),
            Dimension::Two | Dimension::Rect => {
                (Dim::Dim2D, (is_storage && image.is_multisampled).then_some(Capability::StorageImageMultisample))
            }
            Dimension::Three => (Dim::Dim3D, None),
            Dimension::Cube => (
                Dim::DimCube,
                either(Capability::ImageCubeArray, Capability::SampledCubeArray).filter(|_| image.is_arrayed),
            ),

            Dimension::Buffer => (Dim::DimBuffer, either(Capability::ImageBuffer, Capability::SampledBuffer)),
            Dimension::Subpass => (Dim::DimSubpassData, Some(Capability::InputAttachment)),
        };
        let layered = (is_storage && image.is_multisampled && image.is_arrayed).then_some(Capability::ImageMSArray);
        let wide = (image.scalar.bits() == 64).then_some(Capability::Int64ImageEXT);
        [capability, layered, wide].into_iter().flatten().for_each(|capability| self.b.capability(capability));
        let format = format.map_or(0, |format| self.enumerant(OperandKind::ImageFormat, format.spirv));
        let texel = self.ty(image.scalar.ty());
        let [arrayed, multisampled] = [image.is_arrayed, image.is_multisampled].map(u32::from);
        let depth = if image.may_be_shadow { 2 } else { image.is_shadow.into() };
        self.b.intern(
            Op::TypeImage,
            NO_ID,
            &[texel, dim as u32, depth, arrayed, multisampled, 1 + u32::from(is_storage), format],
        )
    }

    fn reference_type(&mut self, name: Symbol) -> Id {
        let symbol = format!("*{name}");
        if let Some(under_way) = self.b.symbol(&symbol) {
            return under_way;
        }
        let pointer = self.b.forward_pointer(&symbol);
        let pointee = match self.interface.referent(name) {
            Some(referent) => self.stored_ty(referent.block, Form::of(&referent.qualifiers)),
            None => return self.unsupported(&format!("a reference to `{name}`, whose members are never declared,")),
        };
        self.b.define_pointer(pointer, pointee);
        pointer
    }

    /// The form of the block behind a reference, and the alignment that its address is promised to have.
    pub fn referent_form(&self, reference: Ty) -> (Form, u32) {
        const DEFAULT_ALIGN: u32 = 16;
        let TyKind::Reference(name) = reference.kind() else { return (Form::default(), DEFAULT_ALIGN) };
        let qualifiers = self.interface.referent(*name).map(|referent| &referent.qualifiers);
        let packing = qualifiers.and_then(|qualifiers| qualifiers.packing).unwrap_or(Packing::Std430);
        let align = qualifiers.and_then(|qualifiers| qualifiers.get(Slot::ReferenceAlign)).unwrap_or(DEFAULT_ALIGN);
        (Form { layout: Some(Layout::new(packing)), ..Form::default() }, align)
    }

    pub fn referent_flags(&self, reference: Ty) -> Flags {
        let TyKind::Reference(name) = reference.kind() else { return Flags::empty() };
        self.interface.referent(*name).map_or(Flags::empty(), |referent| referent.qualifiers.flags)
    }

    /// The struct that an instruction with two results gives.
    pub fn pair_type(&mut self, types: [Ty; 2]) -> Id {
        let members = types.map(|ty| ir::Member { ty: self.ty(ty), ..ir::Member::default() });
        self.b.type_struct("", &members, &[])
    }
}

/// A texel buffer is never filtered, so SPIR-V pairs it with no sampler.
pub(super) fn has_sampler(image: Image) -> bool {
    image.class == ImageClass::Combined && image.dimension != Dimension::Buffer
}
