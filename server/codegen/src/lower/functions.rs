//! Functions and calls.
//!
//! A plain `in` parameter is passed by value. One that is copied back is a pointer to a temporary,
//! and an opaque one is a pointer to the caller's own variable.

use ir::{Id, Op};
use sema::definitions::{Parameter, Signature};
use sema::hir::ExprId;
use sema::qualifiers::Flags;
use sema::types::{ImageClass, Ty, TyKind};
use spirv::{Decoration, StorageClass};
use syntax::ItemKey;

use super::operators::Typed;
use super::places::{Binding, Place};
use super::types::Form;
use super::unit::{Formats, Lowerer, Unit};

pub(super) fn takes_images(signature: &Signature) -> bool {
    signature
        .parameters
        .iter()
        .any(|p| p.ty.innermost().image().is_some_and(|image| image.class == ImageClass::Storage))
}

pub(super) fn initialiser_symbol(item: ItemKey) -> String {
    format!("<initialise {} {}>", item.name, item.ordinal)
}

fn symbol(signature: &Signature, formats: &Formats) -> String {
    let formats = formats.iter().map(|format| format.map_or(" _".into(), |format| format!(" {}", format.name)));
    std::iter::once(signature.key.to_string()).chain(formats).collect()
}

/// The memory that a parameter points to; `None` if it is passed by value.
fn pointer_class(parameter: &Parameter) -> Option<StorageClass> {
    match parameter.ty.innermost().kind() {
        TyKind::RayQuery => Some(StorageClass::Private),
        _ if parameter.ty.contains(&Ty::is_opaque) => Some(StorageClass::UniformConstant),
        _ => parameter.passing.copies_back().then_some(StorageClass::Function),
    }
}

fn form(formats: &Formats, parameter: usize) -> Form {
    Form { layout: None, format: formats.get(parameter).copied().flatten() }
}

impl Lowerer<'_> {
    fn function_type(&mut self, signature: &Signature, formats: &Formats) -> (Id, Vec<Id>) {
        let parameter = |(index, parameter): (usize, &Parameter)| {
            let ty = self.stored_ty(parameter.ty, form(formats, index));
            pointer_class(parameter).map_or(ty, |class| self.b.type_pointer(class, ty))
        };
        let parameters = signature.parameters.iter().enumerate().map(parameter).collect();
        (self.ty(signature.result), parameters)
    }

    pub fn function(mut self, signature: &Signature, formats: &Formats) -> Unit {
        self.symbol = symbol(signature, formats);
        self.locate(signature.at);
        let (result, types) = self.function_type(signature, formats);
        let (function, ids) = self.b.begin_function(&self.symbol, result, &types);
        self.b.name(function, signature.name.as_str());
        for (index, (parameter, id)) in signature.parameters.iter().zip(ids).enumerate() {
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
            let is_plain =
                parameter.ty.is_reference() || parameter.ty.numeric().is_some_and(|numeric| !numeric.is_matrix());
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
        let (function, _) = self.b.begin_function(&initialiser_symbol(item), void, &[]);
        self.b.name(function, &format!("initialise_{}", item.name));
        self.statements(&self.body.statements);
        self.finish()
    }

    pub fn declare_local(&mut self, index: usize, first_value: Option<Id>) {
        let local = &self.body.locals[index];
        // A ray query cannot be copied, so all live in one kind of memory to be passed by pointer.
        // Nothing recurses, so a private variable serves as a local one.
        let place = if *local.ty.innermost().kind() == TyKind::RayQuery {
            let pointee = self.ty(local.ty);
            let variable =
                self.b.global_variable(&format!("{} {index}", self.symbol), StorageClass::Private, pointee, None);
            Place::new(variable, StorageClass::Private, local.ty, Form::default())
        } else {
            self.temporary(local.ty).with_flags(local.flags & Flags::NON_UNIFORM)
        };
        let variable = self.pointer(&place);
        self.b.name(variable, local.name.as_str());
        if let Some(value) = first_value {
            self.store(&place, value);
        }
        self.locals[index] = Some(Binding::Place(place));
    }

    pub fn call(&mut self, signature: &Signature, arguments: &[ExprId]) -> Id {
        let (mut operands, mut formats, mut copies) = (vec![ir::NO_ID], Formats::new(), Vec::new());
        for (parameter, &argument) in signature.parameters.iter().zip(arguments) {
            let Some(class) = pointer_class(parameter) else {
                operands.push(self.value(argument));
                formats.push(None);
                continue;
            };
            let mut place = self.place(argument);
            formats.push(place.form.format);
            if class == StorageClass::Function {
                let temporary = self.temporary(parameter.ty);
                if parameter.passing.reads() {
                    let value = self.load(&place);
                    self.store(&temporary, value);
                }
                copies.push((std::mem::replace(&mut place, temporary.clone()), temporary, argument));
            }
            operands.push(self.pointer(&place));
        }
        if !takes_images(signature) {
            formats.clear();
        }
        let (result, types) = self.function_type(signature, &formats);
        operands[0] = self.b.import_function(&symbol(signature, &formats), result, &types);
        let callee = (signature.key, formats);
        if !self.callees.contains(&callee) {
            self.callees.push(callee);
        }
        let value = self.emit_typed(Op::FunctionCall, result, &operands);
        for (place, temporary, argument) in copies {
            let written = Typed { id: self.load(&temporary), ty: temporary.ty };
            self.copy_back(&place, written, argument);
        }
        value
    }

    /// Stores what a function gave for an `out` parameter in the argument's place.
    pub fn copy_back(&mut self, place: &Place, value: Typed, argument: ExprId) {
        let converted = self.convert(value, self.body[argument].ty);
        self.store(place, converted);
    }
}
