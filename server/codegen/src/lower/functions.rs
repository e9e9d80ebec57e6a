//! Functions and calls.
//!
//! A plain `in` parameter is passed by value. One that is copied back is a pointer to a temporary,
//! and an opaque one is a pointer to the caller's own variable. `this` is a pointer, and comes last.

use ir::{Id, Op};
use sema::definitions::{Parameter, Signature};
use sema::hir::ExprId;
use sema::qualifiers::{Flags, Role, Storage};
use sema::sampler_structs;
use sema::types::{ImageClass, Ty};
use spirv::{Decoration, FunctionControl, StorageClass};
use syntax::{ItemKey, Symbol};
use workspace::Stage;

use super::indirect::Indirect;
use super::operators::Typed;
use super::places::{Binding, Place};
use super::types::Form;
use super::unit::{Context, Formats, Lowerer, Unit};

pub(super) fn takes_images(signature: &Signature) -> bool {
    signature
        .parameters
        .iter()
        .any(|p| p.ty.innermost().image().is_some_and(|image| image.class == ImageClass::Storage))
}

/// One lowering of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Callee {
    pub key: Symbol,
    pub formats: Formats,
    /// It is the entry point of a ray-tracing shader, which may end at any point. So it takes no copies, and works
    /// on the payload itself.
    pub is_root: bool,
}

/// False for a parameter that stands for variables of the stage, which the function finds by itself.
pub(super) fn is_passed(parameter: &Parameter, callee: &Callee) -> bool {
    !callee.is_root && !parameter.role().is_some_and(Role::is_mesh_output)
}

/// The memory that a parameter points to; `None` if it is passed by value.
fn pointer_class(parameter: &Parameter) -> Option<StorageClass> {
    match parameter.ty.innermost() {
        ty if ty.is_ray_query() => Some(StorageClass::Private),
        _ if parameter.ty.contains(&Ty::is_opaque) => Some(StorageClass::UniformConstant),
        _ => parameter.passing.copies_back().then_some(StorageClass::Function),
    }
}

fn form(formats: &Formats, parameter: usize) -> Form {
    Form { format: formats.get(parameter).copied().flatten(), ..Form::default() }
}

impl Lowerer<'_> {
    /// Code is lowered for one stage, and a module may have several.
    fn symbol_of(&self, callee: &Callee) -> String {
        let formats =
            callee.formats.iter().map(|format| format.map_or(" _".into(), |format| format!(" {}", format.name)));
        let Context { stage, has_derivatives } = self.context;
        std::iter::once(format!("{} {stage} {has_derivatives} {}", callee.key, callee.is_root)).chain(formats).collect()
    }

    pub fn initialiser_symbol(&self, item: ItemKey) -> String {
        format!("<initialise {} {} {:?}>", item.name, item.ordinal, self.context)
    }

    fn function_type(&mut self, signature: &Signature, callee: &Callee) -> (Id, Vec<Id>) {
        let mut parameters = Vec::new();
        for (index, parameter) in
            signature.parameters.iter().enumerate().filter(|(_, parameter)| is_passed(parameter, callee))
        {
            if sampler_structs::is_one(parameter.ty) {
                parameters.extend(self.split_parameter_types(parameter.ty));
                continue;
            }
            let ty = self.stored_ty(parameter.ty, form(&callee.formats, index));
            parameters.push(pointer_class(parameter).map_or(ty, |class| self.b.type_pointer(class, ty)));
        }
        if let Some(owner) = signature.receiver {
            let ty = self.ty(owner);
            parameters.push(self.b.type_pointer(StorageClass::Function, ty));
        }
        (self.ty(signature.result), parameters)
    }

    /// The function, and the type of its result.
    pub fn import(&mut self, signature: &Signature, callee: Callee) -> (Id, Id) {
        let (result, types) = self.function_type(signature, &callee);
        let function = self.b.import_function(&self.symbol_of(&callee), result, &types);
        if !self.callees.contains(&callee) {
            self.callees.push(callee);
        }
        (function, result)
    }

    pub fn emit_call(&mut self, signature: &Signature, callee: Callee, arguments: &[Id]) -> Id {
        let (function, result) = self.import(signature, callee);
        self.emit_typed(Op::FunctionCall, result, &[&[function], arguments].concat())
    }

    fn bind_to_stage(&mut self, index: usize, parameter: &Parameter) {
        let storage = match self.context.stage {
            _ if !parameter.passing.copies_back() => Storage::HitAttribute,
            Stage::Callable => Storage::IncomingCallableData,
            _ => Storage::IncomingRayPayload,
        };
        let place = match parameter.role() {
            Some(role) => Place::indirect(
                Indirect::MeshOutput { role, array: parameter.ty, element: None, members: Vec::new() },
                parameter.ty,
            ),
            None => self.payload_place(storage, parameter.ty),
        };
        if parameter.passing.copies_back() {
            self.locals[index] = Some(Binding::Place(place));
        } else {
            let value = self.load(&place);
            self.declare_local(index, Some(value));
        }
    }

    pub fn function(mut self, signature: &Signature, callee: &Callee) -> Unit {
        let formats = &callee.formats;
        self.symbol = self.symbol_of(callee);
        self.locate(signature.at);
        let (result, types) = self.function_type(signature, callee);
        let (function, ids) = self.b.begin_function(&self.symbol, result, &types);
        self.b.name(function, signature.name.as_str());
        if signature.attribute("noinline").is_some() {
            self.b.function_control(FunctionControl::DONT_INLINE);
        }
        let mut ids = ids.into_iter();
        if let Some((owner, this)) = signature.receiver.and_then(|owner| Some((owner, ids.next_back()?))) {
            self.b.name(this, "this");
            self.locals[signature.parameters.len()] =
                Some(Binding::Place(Place::new(this, StorageClass::Function, owner, Form::default())));
        }
        for (index, parameter) in signature.parameters.iter().enumerate() {
            if sampler_structs::is_one(parameter.ty) {
                self.locals[index] = Some(self.bind_split(parameter.ty, &mut ids));
                continue;
            }
            let Some(id) = is_passed(parameter, callee).then(|| ids.next()).flatten() else {
                self.bind_to_stage(index, parameter);
                continue;
            };
            let (local, class) = (&self.body.locals[index], pointer_class(parameter));
            if parameter.name != "" {
                self.b.name(id, parameter.name.as_str());
            }
            if class.is_some() || parameter.ty.is_reference() {
                self.mark_aliased(
                    id,
                    parameter.ty,
                    if class.is_some() { Decoration::AliasedPointer } else { Decoration::Aliased },
                );
            }
            let is_plain = parameter.ty.is_reference()
                || parameter.ty.is_resource()
                || parameter.ty.numeric().is_some_and(|numeric| !numeric.is_matrix());
            match class {
                Some(class) => {
                    let place = Place::new(id, class, parameter.ty, form(formats, index)).with_flags(local.flags);
                    self.locals[index] = Some(Binding::Place(place));
                }
                None if is_plain && !local.is_written && !local.flags.contains(Flags::NON_UNIFORM) => {
                    self.locals[index] = Some(Binding::Value(id))
                }
                None => self.declare_local(index, Some(id)),
            }
        }
        self.statements(&self.body.statements);
        self.finish()
    }

    pub fn initialisers(mut self, item: ItemKey) -> Unit {
        let void = self.ty(Ty::void());
        let (function, _) = self.b.begin_function(&self.initialiser_symbol(item), void, &[]);
        self.b.name(function, &format!("initialise_{}", item.name));
        self.statements(&self.body.statements);
        self.finish()
    }

    pub fn declare_local(&mut self, index: usize, first_value: Option<Id>) {
        let local = &self.body.locals[index];
        // A ray query cannot be copied, so all live in one kind of memory to be passed by pointer.
        // Nothing recurses, so a private variable serves as a local one.
        let place = if local.ty.innermost().is_ray_query() {
            let pointee = self.ty(local.ty);
            let variable =
                self.b.global_variable(&format!("{} {index}", self.symbol), StorageClass::Private, pointee, None);
            Place::new(variable, StorageClass::Private, local.ty, Form::default())
        } else {
            self.temporary(local.ty).with_flags(local.flags & Flags::NON_UNIFORM)
        };
        let variable = self.pointer(&place);
        self.b.name(variable, local.name.as_str());
        self.mark_precision(variable, local.ty);
        if let Some(value) = first_value {
            self.store(&place, value);
        }
        self.locals[index] = Some(Binding::Place(place));
    }

    pub fn call(&mut self, signature: &Signature, arguments: &[ExprId]) -> Id {
        let mut callee = Callee { key: signature.key, formats: Formats::new(), is_root: false };
        let (mut operands, mut copies) = (Vec::new(), Vec::new());
        let receiver = arguments.get(signature.parameters.len()).map(|&this| self.place(this));
        for (parameter, &argument) in signature.parameters.iter().zip(arguments) {
            if sampler_structs::is_one(parameter.ty) {
                operands.extend(self.split_arguments(argument));
                callee.formats.push(None);
                continue;
            }
            let Some(class) = pointer_class(parameter) else {
                operands.push(self.value(argument));
                callee.formats.push(None);
                continue;
            };
            if !is_passed(parameter, &callee) {
                continue;
            }
            let mut place = self.place(argument);
            callee.formats.push(place.form.format);
            if class == StorageClass::Function {
                let temporary = self.temporary(parameter.ty);
                if parameter.passing.reads() {
                    let value = Typed { id: self.load(&place), ty: self.body[argument].ty };
                    let value = self.convert(value, parameter.ty);
                    self.store(&temporary, value);
                }
                copies.push((std::mem::replace(&mut place, temporary.clone()), temporary, argument));
            }
            if class == StorageClass::Private && !place.is_whole() {
                self.unsupported("passing an element of an array of ray queries");
            }
            operands.push(self.pointer(&place));
        }
        if let Some((mut place, &argument)) = receiver.zip(arguments.last()) {
            if !place.is_local_variable() {
                let (temporary, value) = (self.temporary(place.ty), self.load(&place));
                self.store(&temporary, value);
                // Writing back what a method only read would undo what other invocations wrote meanwhile.
                let is_changed = place.is_writable() && !self.interface.reading_methods.contains(&signature.key);
                copies.extend(
                    Some((std::mem::replace(&mut place, temporary.clone()), temporary, argument))
                        .filter(|_| is_changed),
                );
            }
            operands.push(self.pointer(&place));
        }
        if !takes_images(signature) {
            callee.formats.clear();
        }
        let value = self.emit_call(signature, callee, &operands);
        for (place, temporary, argument) in copies {
            let written = Typed { id: self.load(&temporary), ty: temporary.ty };
            self.copy_back(&place, written, self.body[argument].ty);
        }
        value
    }

    /// Stores what a function gave for an `out` parameter in the argument's place.
    pub fn copy_back(&mut self, place: &Place, value: Typed, ty: Ty) {
        let converted = self.convert(value, ty);
        self.store(place, converted);
    }
}
