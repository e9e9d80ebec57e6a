//! Variables, structs and functions.

use std::sync::Arc;

use syntax::tree::{self, BaseType, DeclarationKind, Name};
use syntax::{Symbol, TokenRange};
use workspace::Stage;

use super::type_names::{SAMPLED_TEXTURE, is_atomic, is_child, is_opaque, is_storage_texture};
use super::{es2, is_effect};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::{Attribute, DefinitionKind, Global, Signature};
use crate::dialect::Versioned;
use crate::qualifiers::{Flags, Packing, Qualifiers, Slot, Storage};
use crate::types::{Dimension, Scalar, Ty, TyKind};

/// Skia's limit on the scalars in an array, in a function's variables, and in a runtime effect's globals.
pub(super) const MOST_SCALARS: usize = 100_000;
const DEEPEST_STRUCT: usize = 8;

/// Says whether nothing is left for the shared checker to do.
pub(super) fn check(c: &mut Checker<'_>, written: &tree::Declaration) -> bool {
    match &written.kind {
        DeclarationKind::Function(function) => {
            declare_function(c, function, &written.qualifiers);
            return true;
        }
        DeclarationKind::Variables { ty, declarators } => {
            let fault = match ty.base {
                BaseType::Struct { .. } if !c.is_at_file_scope() => Some("a struct must be declared outside functions"),
                BaseType::Struct { name: None, .. } => Some("a struct needs a name"),
                BaseType::Struct { name: Some(name), .. } => {
                    check_against_builtins(c, name);
                    None
                }
                BaseType::Named(_) if declarators.is_empty() => Some("this declares no variable"),
                _ => None,
            };
            if let Some(fault) = fault {
                c.report(codes::INVALID_DECLARATION, TokenRange::single(ty.range.start), fault.into());
            }
            let dimensions = ty.dimensions.iter().chain(declarators.iter().flat_map(|it| &it.dimensions));
            for open in dimensions.filter(|dimension| dimension.length.is_none()) {
                c.report(
                    codes::INVALID_ARRAY_SIZE,
                    open.range,
                    "only a buffer's last member may leave out its size".into(),
                );
            }
        }
        _ => {}
    }
    false
}

fn declare_function(c: &mut Checker<'_>, function: &tree::Function, qualifiers: &[tree::Qualifier]) {
    let name = function.name;
    let mut signature = Arc::unwrap_or_clone(c.function_signature(function, qualifiers));
    for qualifier in qualifiers {
        if let tree::Qualifier::Word(word) = qualifier
            && word.text.as_str().ends_with("inline")
        {
            let at = c.anchor(word.range());
            signature.attributes.push(Attribute { name: word.text, numbers: Vec::new(), text: Symbol::empty(), at });
        }
    }
    let inlining = |signature: &Signature| signature.attributes.first().map(|attribute| attribute.name);
    let earlier = c.user_overloads(name.text).into_iter().find(|earlier| earlier.key == signature.key);
    let builtin = c.rules.library().get(name.text.as_str());
    let mut overloads = builtin.iter().flat_map(|builtin| &builtin.overloads);
    let types = || signature.parameters.iter().map(|parameter| parameter.ty);
    if !c.is_at_file_scope() {
        c.report(codes::INVALID_DECLARATION, name.range(), "a function must be declared outside functions".into());
    } else if overloads
        .any(|it| c.features.is_in(&it.availability.stages) && it.parameters.iter().map(|it| it.ty).eq(types()))
    {
        c.report(codes::REDEFINITION, name.range(), format!("`{}` is a built-in function", signature.key));
    } else if let Some(earlier) = earlier.filter(|earlier| inlining(earlier) != inlining(&signature)) {
        c.report(codes::REDEFINITION, name.range(), format!("`{}` was declared with other modifiers", signature.key))
            .related(earlier.at, "the earlier declaration");
    } else {
        c.check_against_earlier(name, &signature);
    }
    let signature = Arc::new(signature);
    c.define(name, DefinitionKind::Function(signature.clone()));
    if function.has_body && c.is_at_file_scope() {
        c.declared.function = Some(signature);
    }
}

/// Built-ins share the outermost scope with the program's globals.
fn check_against_builtins(c: &mut Checker<'_>, name: Name) {
    let builtin = c.rules.library().get(name.text.as_str()).filter(|_| !name.text.as_str().starts_with("__"));
    let Some(builtin) = builtin else { return };
    let functions = builtin.overloads.iter().map(|overload| &overload.availability);
    let mut all = functions.chain(builtin.variables.iter().map(|variable| &variable.availability));
    if all.any(|availability| c.features.is_in(&availability.stages)) {
        c.report(codes::REDEFINITION, name.range(), format!("`{}` is a built-in; only a local can hide it", name.text));
    }
}

pub(super) fn check_construct(c: &mut Checker<'_>, construct: Versioned, at: TokenRange) {
    let (code, message) = match construct {
        Versioned::IntegerOperator => return es2::limit(c, at, "has no `~`"),
        Versioned::ArrayOfArrays => (codes::INVALID_TYPE, "SkSL has no arrays of arrays"),
        Versioned::InitialiserList => (codes::INVALID_CONSTRUCTOR, "SkSL has no lists in braces; call a constructor"),
        Versioned::ComputedConstant => (codes::NOT_CONSTANT, "a constant's value must be a constant expression"),
        Versioned::ComputedGlobal => (codes::NOT_CONSTANT, "a global's first value must be a constant expression"),
        _ => return,
    };
    c.report(code, at, message.into());
}

/// Outside compute programs, a `texture2D` with no format and no access is one that is only sampled.
pub(super) fn with_access(c: &Checker<'_>, ty: Ty, qualifiers: &Qualifiers) -> Ty {
    let is_plain = qualifiers.format.is_none() && !qualifiers.has(Flags::MEMORY) && c.stage() != Some(Stage::Compute);
    if is_plain && is_storage_texture(ty) { Ty::new(TyKind::Image(SAMPLED_TEXTURE)) } else { ty }
}

pub(super) fn check_type(c: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, site: Site, at: TokenRange) {
    let has_access = qualifiers.has(Flags::READ_ONLY | Flags::WRITE_ONLY);
    let fault = match site {
        _ if ty.is_error() || c.is_builtin => return,
        _ if ty.as_array().is_some() && ty.innermost().is_opaque() => "cannot be an array",
        _ if ty.as_array().is_some() && ty.leaf_count() >= MOST_SCALARS => "is larger than Skia allows",
        _ if (has_access || qualifiers.format.is_some()) && !is_storage_texture(ty) => {
            "is no `texture2D`, so it has no format and is neither `readonly` nor `writeonly`"
        }
        Site::StructMember | Site::BlockMember if ty.is_opaque() => "cannot be a member",
        Site::StructMember if ty.struct_depth() >= DEEPEST_STRUCT => "nests structs more deeply than Skia allows",
        Site::Local | Site::Result if ty.contains(&is_atomic) => "must be in a buffer or in `workgroup` memory",
        Site::Result if ty.as_array().is_some() => "cannot be returned, since it is an array",
        Site::Result => return es2::limit_arrays(c, ty, at, "return"),
        Site::Parameter if is_child(ty) => "cannot be a parameter; use the uniform itself",
        Site::Parameter
            if is_storage_texture(ty) && qualifiers.format.is_none() && c.stage() == Some(Stage::Compute) =>
        {
            "needs a format, such as `layout(rgba8)`"
        }
        Site::Parameter if ty.contains(&is_atomic) => {
            c.report(codes::NOT_SUPPORTED, at, "passing an atomic to a function is not supported".into());
            return;
        }
        Site::Global => return check_offsets(c, ty, at),
        _ => return,
    };
    c.report(codes::INVALID_TYPE, at, format!("{} {fault}", c.show(ty)));
}

fn check_offsets(c: &mut Checker<'_>, ty: Ty, at: TokenRange) {
    let members = ty.innermost().as_struct().map_or(&[][..], |structure| &structure.members);
    if members.iter().any(|member| member.qualifiers.get(Slot::Offset).is_some()) {
        let names: Vec<Name> = members.iter().map(|member| Name { text: member.name, token: at.start }).collect();
        c.check_offsets(ty.innermost(), &names, Packing::Std430);
    }
}

/// Why a uniform, or a member of a block of them, cannot have this type.
pub(super) fn uniform_fault(c: &Checker<'_>, ty: Ty) -> Option<String> {
    let is_allowed = match ty.innermost().numeric() {
        _ if ty.is_error() || ty.is_opaque() => true,
        _ if !is_effect(c) => !ty.contains(&is_atomic) && !ty.contains_scalar(|scalar| scalar == Scalar::Bool),
        Some(matrix) if matrix.is_matrix() => matrix.columns == matrix.rows,
        Some(vector) => vector.scalar.is_float() || vector.scalar == Scalar::I32,
        None => false,
    };
    let allowed =
        if is_effect(c) { "; a runtime effect takes floats, `int`s, their vectors and square matrices" } else { "" };
    (!is_allowed).then(|| format!("a uniform cannot be {}{allowed}", c.show(ty)))
}

/// Adds what Vulkan demands of an input or output, or reports that it cannot have one of this type.
pub(super) fn complete_varying(c: &mut Checker<'_>, ty: Ty, qualifiers: &mut Qualifiers, at: TokenRange) {
    if ty.contains_scalar(|scalar| scalar == Scalar::Bool) {
        c.report(codes::NOT_EXPRESSIBLE, at, "Vulkan has no `bool` inputs or outputs".into());
    }
    match (c.stage(), qualifiers.storage) {
        (Some(Stage::Vertex), Storage::Input) | (Some(Stage::Fragment), Storage::Output) => {
            qualifiers.flags -= Flags::INTERPOLATION;
        }
        (Some(Stage::Fragment), _) if ty.contains_scalar(Scalar::is_integer) => qualifiers.flags |= Flags::FLAT,
        _ => {}
    }
}

fn global_fault(c: &Checker<'_>, global: &Global, has_initialiser: bool) -> Option<String> {
    let (ty, qualifiers, storage) = (global.ty, &global.qualifiers, global.qualifiers.storage);
    let is_colour = ty.innermost().numeric().is_some_and(|it| it.scalar.is_float() && it.is_vector() && it.rows > 2);
    let is_first_output = [Slot::Location, Slot::Index].map(|slot| qualifiers.get(slot)) == [Some(0); 2];
    let fault = match storage {
        _ if ty.is_error() || qualifiers.has(Flags::FAULTY) => return None,
        Storage::Private if is_child(ty) => "a child must be declared `uniform`",
        Storage::Uniform | Storage::Input | Storage::Workgroup if has_initialiser => {
            "this kind of variable cannot have a first value"
        }
        _ if has_initialiser && ty.is_opaque() => "the host binds this, so it cannot have a value",
        Storage::Input | Storage::Output | Storage::Workgroup if ty.is_opaque() => "only a uniform can have this type",
        Storage::Input if ty.numeric().is_some_and(|it| it.is_matrix()) => "an input cannot be a matrix",
        _ if qualifiers.has(Flags::COLOUR) && (storage != Storage::Uniform || !is_colour) => {
            "`layout(color)` is only for uniforms of three or four floats"
        }
        _ if ty.contains(&is_atomic) && storage != Storage::Workgroup => {
            "an atomic must be in a buffer or in `workgroup` memory"
        }
        _ if !ty.is_opaque() && qualifiers.get(Slot::Binding).or(qualifiers.get(Slot::Set)).is_some() => {
            "only a block, a texture or a sampler has a `set` and a `binding`"
        }
        _ if storage != Storage::Output && qualifiers.get(Slot::Index).is_some() => "only an output has an `index`",
        Storage::Output if is_first_output && c.stage() == Some(Stage::Fragment) => {
            "location 0 with index 0 belongs to `sk_FragColor`"
        }
        _ if is_storage_texture(ty) && qualifiers.format.is_none() => {
            "a storage texture needs a format, such as `layout(rgba8)`"
        }
        _ if global.name == "sk_RTAdjust" && ty != Ty::vector(Scalar::F32, 4) => "`sk_RTAdjust` must be a `float4`",
        Storage::Uniform => return uniform_fault(c, ty),
        _ => return None,
    };
    Some(fault.to_owned())
}

pub(super) fn declare_global(c: &mut Checker<'_>, mut global: Global, name: Name, has_initialiser: bool) {
    if let Some(fault) = global_fault(c, &global, has_initialiser) {
        c.report(codes::INVALID_DECLARATION, name.range(), fault);
    } else if has_initialiser && global.ty.as_array().is_none() {
        es2::limit_arrays(c, global.ty, name.range(), "initialise");
    }
    if is_opaque(global.ty) && !is_atomic(global.ty) {
        global.qualifiers.storage = Storage::Uniform;
    }
    if global.ty.image().is_some_and(|image| image.dimension == Dimension::Subpass) {
        global.qualifiers.set(Slot::InputAttachment, global.qualifiers.get(Slot::InputAttachment).unwrap_or(0));
    }
    if global.qualifiers.storage.is_varying() {
        complete_varying(c, global.ty, &mut global.qualifiers, name.range());
    }
    check_against_builtins(c, name);
    if c.check_new_name(name) || c.in_this_scope(name.text).is_none() {
        c.add_global(global, Some(name));
    }
}
