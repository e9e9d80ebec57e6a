//! The ways to call a function, a constructor or a macro.

use syntax::Symbol;
use syntax::preprocess::Macro;

use super::CFamily;
use super::macros::{macro_head, parameter_label};
use super::render::Render;
use super::things::Thing;
use crate::builtins::Overload;
use crate::definitions::Parameter;
use crate::model::{self, EntityId, Signature};
use crate::types::{Numeric, Ty};

/// Names and types.
type Parts = Vec<(String, Ty)>;

impl CFamily<'_> {
    pub(super) fn ways_to_call(&self, id: EntityId) -> Vec<Signature> {
        let name = match self.thing(id) {
            Thing::Function(signature) => signature.name,
            Thing::Builtin(overload) => Symbol::new(overload.name),
            Thing::Type(name, ty) => return constructors(ty).iter().map(|it| self.constructor(name, ty, it)).collect(),
            Thing::Macro(_, Some(definition)) => return Vec::from_iter(of_macro(id, definition)),
            Thing::Length => return vec![self.function(id, "int length()".into(), &[], id)],
            _ => return Vec::new(),
        };
        let builtins = self.dialect.library().get(name.as_str()).map_or(&[][..], |builtin| &builtin.overloads);
        let builtins = builtins.iter().map(|overload| (self.id(Thing::Builtin(overload)), overload));
        let usable = builtins.filter(|(other, overload)| *other == id || self.is_usable(overload)).map(|(id, _)| id);
        let render = Render(self.dialect);
        let signature = |overload: EntityId| match self.thing(overload) {
            Thing::Function(it) => Some(self.function(
                overload,
                render.function(it.name.as_str(), it.result, &it.parameters),
                &it.parameters,
                id,
            )),
            Thing::Builtin(it) => Some(Signature {
                is_variadic: it.is_variadic,
                ..self.function(overload, render.overload(it), &it.parameters, id)
            }),
            _ => None,
        };
        self.functions_named(name).iter().copied().chain(usable).filter_map(signature).collect()
    }

    fn is_usable(&self, overload: &Overload) -> bool {
        let mut scalars = overload.parameters.iter().filter_map(|parameter| parameter.ty.scalar());
        overload.availability.holds(self.features)
            && scalars.all(|scalar| self.features.has(self.features.rules().scalar_extensions(scalar)))
    }

    fn function(&self, id: EntityId, label: String, parameters: &[Parameter], selected: EntityId) -> Signature {
        let parameter = |parameter: &Parameter| model::Parameter {
            name: parameter.name.to_string(),
            label: Render(self.dialect).parameter(parameter),
            ty: Some(self.type_id(parameter.ty)),
        };
        Signature {
            label,
            parameters: parameters.iter().map(parameter).collect(),
            is_variadic: false,
            result: self.summary(&self.thing(id)).ty,
            entity: Some(id),
            is_selected: id == selected,
        }
    }

    fn constructor(&self, name: Symbol, ty: Ty, parts: &Parts) -> Signature {
        let parameter = |(name, ty): &(String, Ty)| model::Parameter {
            name: name.clone(),
            label: format!("{} {name}", self.dialect.type_name(*ty)),
            ty: Some(self.type_id(*ty)),
        };
        let parameters: Vec<model::Parameter> = parts.iter().map(parameter).collect();
        let labels: Vec<&str> = parameters.iter().map(|parameter| parameter.label.as_str()).collect();
        let label = format!("{name}({})", labels.join(", "));
        Signature { label, parameters, result: Some(self.type_id(ty)), ..Signature::default() }
    }
}

fn of_macro(id: EntityId, definition: &Macro) -> Option<Signature> {
    let parameter =
        |&name: &Symbol| model::Parameter { name: name.to_string(), label: parameter_label(name).into(), ty: None };
    let parameters: Vec<model::Parameter> = definition.parameters.as_ref()?.iter().map(parameter).collect();
    let is_variadic = parameters.last().is_some_and(|last| last.label == "...");
    let label = macro_head(definition);
    Some(Signature { label, parameters, is_variadic, result: None, entity: Some(id), is_selected: true })
}

fn constructors(ty: Ty) -> Vec<Parts> {
    let one = |name: &str, ty| vec![(name.to_owned(), ty)];
    match (ty.as_struct(), ty.numeric()) {
        (Some(structure), _) => vec![structure.members.iter().map(|it| (it.name.to_string(), it.ty)).collect()],
        (_, Some(scalar)) if scalar.is_scalar() => vec![one("value", ty)],
        (_, Some(vector)) if vector.is_vector() => {
            let mut all = splits(vector, 0);
            all.push(one("all", vector.scalar.ty()));
            all
        }
        (_, Some(matrix)) => {
            let vectors = (0..matrix.columns).map(|index| (format!("v{index}"), matrix.column()));
            let scalars = (0..matrix.columns)
                .flat_map(|outer| (0..matrix.rows).map(move |inner| (format!("m{outer}{inner}"), matrix.scalar.ty())));
            vec![vectors.collect(), scalars.collect(), one("diagonal", matrix.scalar.ty()), one("other", ty)]
        }
        _ => Vec::new(),
    }
}

/// Every way to give a vector's components from `first` on, as scalars and shorter vectors.
fn splits(vector: Numeric, first: u8) -> Vec<Parts> {
    if first == vector.rows {
        return vec![Vec::new()];
    }
    let with_first_part = |end: u8| {
        let part = ("xyzw"[first.into()..end.into()].to_owned(), Ty::vector(vector.scalar, end - first));
        splits(vector, end).into_iter().map(move |rest| [vec![part.clone()], rest].concat())
    };
    (first + 1..=vector.rows).flat_map(with_first_part).collect()
}
