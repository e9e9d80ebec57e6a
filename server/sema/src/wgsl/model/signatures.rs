//! The ways to call a function or a constructor.

use syntax::Symbol;

use super::Analysis;
use super::details::function_label;
use crate::intern::Interned;
use crate::model::{EntityId, Model, Parameter, Signature};
use crate::wgsl::builtins::{self, BuiltinFunction, Instance};
use crate::wgsl::checked::{GlobalKind, Target};
use crate::wgsl::predeclared::{self, Generator, TypeName};
use crate::wgsl::types::{Count, Scalar, Ty};

/// A constructor's parameters: names and types.
type Parts = Vec<(String, Ty)>;

/// Each way to cover some of `xyzw` with scalars and vectors.
fn coverings(letters: &str, scalar: Scalar) -> Vec<Parts> {
    if letters.is_empty() {
        return vec![Vec::new()];
    }
    let starting_with = |width: usize| {
        let first = (letters[..width].to_owned(), Ty::vector(width as u8, scalar));
        coverings(&letters[width..], scalar).into_iter().map(move |rest| [vec![first.clone()], rest].concat())
    };
    (1..=letters.len()).flat_map(starting_with).collect()
}

fn constructors(ty: Ty) -> Vec<Parts> {
    let numbered =
        |prefix: &str, count: u32, part: Ty| (0..count).map(|index| (format!("{prefix}{index}"), part)).collect();
    let one = |name: &str, part| vec![(name.to_owned(), part)];
    match ty {
        Ty::Scalar(_) => vec![one("value", ty)],
        Ty::Vector(width, scalar) => {
            [coverings(&"xyzw"[..width.into()], scalar), vec![one("all", Ty::Scalar(scalar))]].concat()
        }
        Ty::Matrix(columns, rows, scalar) => vec![
            numbered("column", columns.into(), Ty::Vector(rows, scalar)),
            numbered("e", (columns * rows).into(), Ty::Scalar(scalar)),
            one("other", ty),
        ],
        Ty::Array(array) => vec![one("elements", array.element)],
        Ty::Struct(_) => vec![ty.members().iter().map(|member| (member.name.to_string(), member.ty)).collect()],
        _ => Vec::new(),
    }
}

impl Analysis<'_> {
    pub(super) fn ways_to_call(&self, id: EntityId) -> Vec<Signature> {
        match self.things.get(id.0).target {
            Target::Function(selected, instance) => {
                let signature =
                    |function| self.overload(function, instance.filter(|_| function == selected), function == selected);
                builtins::overloads(selected.line.name).iter().map(Interned).map(signature).collect()
            }
            Target::Type(name, Ty::Error) => self.inferring_constructors(name.as_str()),
            Target::Type(name, ty) if ty.is_abstract() => self.inferring_constructors(name.as_str()),
            Target::Type(name, ty) => self.constructor_signatures(name.as_str(), ty),
            Target::Global(key) => match self.global(key).map(|global| (global, &global.kind)) {
                Some((global, GlobalKind::Type)) => self.constructor_signatures(key.name.as_str(), global.ty),
                Some((global, GlobalKind::Function(signature))) => vec![Signature {
                    label: function_label(global, signature),
                    parameters: signature.parameters.iter().map(|it| self.parameter(it.name.as_str(), it.ty)).collect(),
                    is_variadic: false,
                    result: self.known_type(global.ty),
                    entity: Some(id),
                    is_selected: true,
                }],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// A function's are had without spelling out its types, which a list of hundreds would feel.
    pub(super) fn names_of_parameters(&self, id: EntityId) -> Option<Vec<Symbol>> {
        match self.things.get(id.0).target {
            Target::Global(key) if let Some(signature) = self.global(key)?.signature() => {
                Some(signature.parameters.iter().map(|it| it.name).collect())
            }
            _ => self.signature(id).map(Signature::parameter_names),
        }
    }

    fn parameter(&self, name: &str, ty: Ty) -> Parameter {
        Parameter { name: name.to_owned(), label: format!("{name}: {ty}"), ty: self.known_type(ty) }
    }

    fn overload(
        &self,
        function: Interned<BuiltinFunction>,
        instance: Option<Interned<Instance>>,
        is_selected: bool,
    ) -> Signature {
        let settled = instance.as_deref();
        let parameters = function.parameters.iter().zip(function.parameter_labels(settled)).enumerate();
        let parameters = parameters.map(|(index, (parameter, label))| {
            let ty = settled.map(|instance| instance.parameters[index]).or_else(|| parameter.only_type());
            Parameter { name: parameter.name.to_owned(), label, ty: ty.and_then(|ty| self.known_type(ty)) }
        });
        Signature {
            label: format!("fn {}", function.label(settled)),
            parameters: parameters.collect(),
            is_variadic: function.is_variadic,
            result: settled.map(|it| it.result).or_else(|| function.only_result()).and_then(|ty| self.known_type(ty)),
            entity: Some(self.id(Target::Function(function, instance))),
            is_selected,
        }
    }

    fn constructor_signatures(&self, name: &str, ty: Ty) -> Vec<Signature> {
        let signature = |parts: Parts| {
            let parameters: Vec<Parameter> = parts.iter().map(|(name, ty)| self.parameter(name, *ty)).collect();
            let labels: Vec<&str> = parameters.iter().map(|parameter| parameter.label.as_str()).collect();
            let is_variadic = matches!(ty, Ty::Array(_));
            let label = format!("{name}({}{})", labels.join(", "), if is_variadic { ", ..." } else { "" });
            Signature { label, parameters, is_variadic, result: self.known_type(ty), ..Signature::default() }
        };
        constructors(ty).into_iter().map(signature).collect()
    }

    /// Those of a generator with no template, which are those for `f32` with any `T` in its place.
    fn inferring_constructors(&self, name: &str) -> Vec<Signature> {
        let example = match predeclared::type_name(name) {
            Some(TypeName::Generator(Generator::Vector(width))) => Ty::Vector(width, Scalar::F32),
            Some(TypeName::Generator(Generator::Matrix(columns, rows))) => Ty::Matrix(columns, rows, Scalar::F32),
            Some(TypeName::Generator(Generator::Array)) => Ty::array(Ty::F32, Count::Runtime),
            _ => return Vec::new(),
        };
        let mut signatures = self.constructor_signatures(name, example);
        for signature in &mut signatures {
            (signature.label, signature.result) = (signature.label.replace("f32", "T"), None);
            for parameter in &mut signature.parameters {
                (parameter.label, parameter.ty) = (parameter.label.replace("f32", "T"), None);
            }
        }
        signatures
    }
}
