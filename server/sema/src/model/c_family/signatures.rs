//! The ways to call a function, a constructor or a macro.

use syntax::preprocess::Macro;
use syntax::{Anchor, Symbol};

use super::CFamily;
use super::macros::{macro_head, parameter_label};
use super::render::Render;
use super::things::Thing;
use crate::builtins::Overload;
use crate::definitions::Parameter;
use crate::model::{self, EntityId, Model, Signature};
use crate::scope::{Scope, path_of};
use crate::types::{Numeric, Ty};

/// Names and types.
type Parts = Vec<(String, Ty)>;

impl CFamily<'_> {
    pub(super) fn ways_to_call(&self, id: EntityId, one: fn(&Self, EntityId) -> Option<Signature>) -> Vec<Signature> {
        if let Thing::Type(name, ty) = self.thing(id) {
            return self.constructors(ty).iter().map(|parts| self.constructor(name, ty, parts)).collect();
        }
        let signature = |other| Some(Signature { is_selected: other == id, ..one(self, other)? });
        self.namesakes(id).into_iter().filter_map(signature).collect()
    }

    /// The overloads that the program may call, and `id` itself.
    pub(super) fn namesakes(&self, id: EntityId) -> Vec<EntityId> {
        let (name, scope, own) = match self.thing(id) {
            Thing::Function(it) => {
                let owner = it.scope.into_iter().flat_map(Scope::outwards).find(|scope| scope.name != it.name);
                (it.name, path_of(owner), None)
            }
            Thing::Named(definition) => (definition.name, definition.scope, None),
            Thing::Builtin(overload) => (Symbol::new(overload.name), Symbol::empty(), Some(overload)),
            _ => return vec![id],
        };
        let receiver = own.and_then(|overload| overload.receiver);
        let mut found = if receiver.is_none() { self.functions_named(name, Some(scope)) } else { Vec::new() };
        let builtins: Vec<&'static Overload> = match receiver {
            Some(ty) => self.dialect.methods_of(ty).into_iter().filter(|method| name == method.name).collect(),
            None if scope != "" => Vec::new(),
            None => self.dialect.library().get(name.as_str()).into_iter().flat_map(|it| &it.overloads).collect(),
        };
        // Where overloads are made on demand, those listed are examples, and one may look like the one in hand.
        let is_own = |it: &Overload| {
            own.is_some_and(|own| own.parameters == it.parameters && own.availability == it.availability)
        };
        let usable = builtins.into_iter().filter(|it| is_own(it) || self.is_usable(it));
        found.extend(usable.map(|it| if is_own(it) { id } else { self.id(Thing::Builtin(it)) }));
        if !found.contains(&id) {
            found.insert(0, id);
        }
        found
    }

    /// A template's, whose types are not known.
    fn written_signature(&self, id: EntityId, name: Anchor) -> Option<Signature> {
        let (item, opener) = (self.program.item_index(name.item)?, name.tokens.end as usize);
        let closer = self.brackets(item).partner(opener).filter(|_| self.tokens(item)[opener].spelling() == "(")?;
        let declared = self.head_declarations(item).filter(|it| (opener..closer).contains(&(it.token as usize)));
        let parameter = |id| model::Parameter { name: self.entity(id).name, label: self.describe(id).code, ty: None };
        let parameters = declared.map(|it| parameter(it.entity)).collect();
        Some(Signature {
            label: self.as_written(name)?,
            parameters,
            entity: Some(id),
            is_selected: true,
            ..Signature::default()
        })
    }

    fn constructors(&self, ty: Ty) -> Vec<Parts> {
        let mut all = if ty.lanes() > 4 { Vec::new() } else { constructors(ty) };
        if self.language.has_casts {
            all.retain(|parts| {
                ty.numeric().is_some()
                    && (ty.lanes() > 1 || !self.dialect.has_pointers())
                    && parts.iter().map(|(_, part)| part.leaf_count()).sum::<usize>() == ty.leaf_count()
            });
        }
        all
    }

    /// A function's are had without spelling out its types, which a list of hundreds would feel.
    pub(super) fn names_of_parameters(&self, id: EntityId) -> Option<Vec<Symbol>> {
        let names = |parameters: &[Parameter]| Some(parameters.iter().map(|it| it.name).collect());
        match self.thing(id) {
            Thing::Function(it) => names(&it.parameters),
            Thing::Builtin(it) => names(&it.parameters),
            _ => self.own_signature(id).map(Signature::parameter_names),
        }
    }

    /// Only a built-in has enough overloads for their labels to be felt.
    pub(super) fn unlabelled_signature(&self, id: EntityId) -> Option<Signature> {
        let Thing::Builtin(overload) = self.thing(id) else { return self.own_signature(id) };
        let parameter = |it: &Parameter| model::Parameter { ty: Some(self.type_id(it.ty)), ..Default::default() };
        Some(Signature {
            parameters: overload.parameters.iter().map(parameter).collect(),
            is_variadic: overload.is_variadic,
            result: self.entity(id).ty,
            entity: Some(id),
            ..Signature::default()
        })
    }

    pub(super) fn own_signature(&self, id: EntityId) -> Option<Signature> {
        let render = Render(self.dialect);
        Some(match self.thing(id) {
            Thing::Function(it) => self.function(id, render.signature(&it), &it.parameters),
            Thing::Builtin(it) => {
                Signature { is_variadic: it.is_variadic, ..self.function(id, render.overload(it), &it.parameters) }
            }
            Thing::Type(name, ty) => self.constructor(name, ty, self.constructors(ty).first()?),
            Thing::Macro(_, definition) => of_macro(id, definition?)?,
            Thing::Named(definition) => self.written_signature(id, definition.at)?,
            Thing::Length => self.function(id, "int length()".into(), &[]),
            _ => return None,
        })
    }

    fn function(&self, id: EntityId, label: String, parameters: &[Parameter]) -> Signature {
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
            is_selected: true,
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
