//! Calls that make a value of a type.

use super::calls::Call;
use super::{Checker, counted, listed};
use crate::codes;
use crate::wgsl::checked::{Target, Typed};
use crate::wgsl::evaluate::{MAX_BYTES, Value};
use crate::wgsl::predeclared::{Generator, TypeName};
use crate::wgsl::types::{Count, Scalar, Ty};

/// The type that a constructor with no template takes from its arguments.
fn inferred(generator: Generator, arguments: &[Typed]) -> Option<Ty> {
    let scalar = |least: Scalar| {
        let Some((first, rest)) = arguments.split_first() else { return Some(least) };
        rest.iter().try_fold(first.ty.scalar()?, |common, argument| common.common(argument.ty.scalar()?))
    };
    match generator {
        Generator::Vector(width) => Some(Ty::Vector(width, scalar(Scalar::AbstractInt)?)),
        Generator::Matrix(columns, rows) if !arguments.is_empty() => {
            Some(Ty::Matrix(columns, rows, scalar(Scalar::AbstractFloat)?.common(Scalar::AbstractFloat)?))
        }
        Generator::Array => {
            let element = arguments.iter().try_fold(arguments.first()?.ty, |common, it| common.common(it.ty))?;
            Some(Ty::array(element, Count::Fixed(arguments.len() as u32)))
        }
        _ => None,
    }
}

/// naga copies a constant at each use, so a few that each use the last twice would fill the memory.
const MOST_CONSTRUCTED_BYTES: u32 = 4 << 20;

impl Checker<'_> {
    pub(super) fn predeclared_constructor(&mut self, type_name: TypeName, call: Call<'_>) -> Typed {
        let name = call.path.name;
        let generator = match type_name {
            TypeName::Generator(generator @ (Generator::Vector(_) | Generator::Matrix(..) | Generator::Array))
                if call.path.template.is_empty() =>
            {
                generator
            }
            _ => {
                let ty = self.predeclared_type(type_name, call.path, name.at());
                return self.construct(ty, call);
            }
        };
        let ty = inferred(generator, &call.arguments);
        if ty.is_none() && !call.has_errors() {
            let types = listed(call.arguments.iter().map(|argument| argument.ty));
            self.report(codes::INVALID_CONSTRUCTOR, call.at, format!("`{}` cannot be made of {types}", name.text));
        }
        let ty = self.within_limits(ty.filter(|_| !call.has_errors()).unwrap_or_default(), call.at);
        self.refer(name.token, Target::Type(name.text, ty));
        self.construct(ty, call)
    }

    pub(super) fn construct(&mut self, ty: Ty, call: Call<'_>) -> Typed {
        if !call.arguments.is_empty() && ty.layout().size > MOST_CONSTRUCTED_BYTES {
            let message = format!("this constructs more than {} MiB", MOST_CONSTRUCTED_BYTES >> 20);
            return self.fail(syntax::codes::LIMIT_EXCEEDED, call.at, message);
        }
        let phase = call.arguments.iter().map(|argument| argument.phase).max().unwrap_or_default();
        let is_incomplete = matches!(ty, Ty::Struct(definition) if definition.is_incomplete);
        let is_unsized = ty.elements().is_some_and(|(_, count)| count == Count::Unknown);
        let surplus = call.arguments.len().saturating_sub(ty.members().len());
        let value = if ty == Ty::Error || is_incomplete || is_unsized {
            None
        } else if (1..=ty.omitted_members().len()).contains(&surplus) {
            self.lacks(true, codes::INVALID_CONSTRUCTOR, call.at, format!("`{ty}` has fewer members"));
            None
        } else if !ty.is_constructible() {
            return self.fail(codes::INVALID_CONSTRUCTOR, call.at, format!("`{ty}` has no constructor"));
        } else if call.arguments.is_empty() {
            Value::zero(ty)
        } else {
            self.assemble(ty, call.arguments).unwrap_or_else(|message| {
                self.report(codes::INVALID_CONSTRUCTOR, call.at, message);
                None
            })
        };
        Typed { phase, ..Typed::constant(ty, value.filter(|_| ty.layout().size <= MAX_BYTES)) }
    }

    /// The value, if it is constant. The error says that the arguments have the wrong shapes.
    fn assemble(&mut self, ty: Ty, mut arguments: Vec<Typed>) -> Result<Option<Value>, String> {
        let count = arguments.len();
        let needs = |needed: usize, noun: &str, given: usize| match needed == given {
            true => Ok(()),
            false => Err(format!("`{ty}` takes {}, not {given}", counted(needed, noun))),
        };
        // An argument in error may have any shape, but it has at least one component.
        if ty.scalar().is_some() && arguments.iter().any(Typed::is_error) {
            let components = |ty: Ty| {
                usize::from(if let Ty::Matrix(columns, rows, _) = ty {
                    columns * rows
                } else {
                    ty.width().unwrap_or(1)
                })
            };
            let least: usize = arguments.iter().map(|argument| components(argument.ty)).sum();
            return match least > components(ty) {
                true => Err(format!("`{ty}` takes {}, not {least} or more", counted(components(ty), "component"))),
                false => Ok(None),
            };
        }
        let is_like = |only: &mut Typed| ty.scalar().is_some_and(|scalar| only.ty.with_leaf(scalar) == ty);
        if let Some(only) = arguments.pop_if(|last| count == 1 && is_like(last)) {
            return Ok(self.cast(only, ty).value);
        }
        let are_scalars = arguments.iter().all(|argument| matches!(argument.ty, Ty::Scalar(_)));
        let widths: Option<Vec<u8>> = arguments.iter().map(|argument| argument.ty.width()).collect();
        match (ty, widths) {
            (Ty::Vector(width, scalar), _) if count == 1 && are_scalars => {
                let parts = self.convert_all(arguments, |_| Ty::Scalar(scalar));
                Ok(parts.map(|parts| Value::list(parts.into_iter().cycle().take(width.into()))))
            }
            (Ty::Vector(width, scalar), Some(widths)) => {
                needs(width.into(), "component", widths.iter().copied().map(usize::from).sum())?;
                let parts = self.convert_all(arguments, |index| Ty::vector(widths[index], scalar));
                Ok(parts.map(|parts| Value::list(parts.iter().flat_map(Value::parts).cloned())))
            }
            (Ty::Matrix(columns, rows, scalar), _) if are_scalars => {
                needs(usize::from(columns * rows), "component", count)?;
                let parts = self.convert_all(arguments, |_| Ty::Scalar(scalar));
                Ok(parts.map(|parts| Value::list(parts.chunks(rows.into()).map(|column| Value::List(column.into())))))
            }
            (Ty::Matrix(columns, rows, scalar), Some(widths)) if !widths.contains(&1) => {
                needs(columns.into(), "column", count)?;
                Ok(self.convert_all(arguments, |_| Ty::Vector(rows, scalar)).map(Value::list))
            }
            (Ty::Array(array), _) => {
                needs(array.count.fixed().unwrap_or(0) as usize, "element", count)?;
                Ok(self.convert_all(arguments, |_| array.element).map(Value::list))
            }
            (Ty::Struct(_), _) => {
                needs(ty.members().len(), "member", count)?;
                Ok(self.convert_all(arguments, |index| ty.members()[index].ty).map(Value::list))
            }
            _ => Err(format!("`{ty}` cannot be made of {}", listed(arguments.iter().map(|argument| argument.ty)))),
        }
    }

    fn convert_all(&mut self, arguments: Vec<Typed>, type_at: impl Fn(usize) -> Ty) -> Option<Vec<Value>> {
        let convert = |(index, argument)| self.convert(argument, type_at(index)).value;
        let values: Vec<Option<Value>> = arguments.into_iter().enumerate().map(convert).collect();
        values.into_iter().collect()
    }
}
