//! Calls as they are written, finished or not, and the overloads that fit them.

use std::ops::Range;

use sema::model::{Conversion, EntityId, Parameter, Signature, TypeId, WordKind};

use super::{Program, is_type};

/// Its numbers count lexemes.
pub(crate) struct Call {
    pub callee: usize,
    /// There is always one, which may be empty.
    pub arguments: Vec<Range<usize>>,
}

impl Call {
    /// The argument that a lexeme at `index` is, or would be, part of.
    pub fn argument_at(&self, index: usize) -> usize {
        self.arguments.iter().rposition(|argument| argument.start <= index).unwrap_or(0)
    }
}

impl Program<'_> {
    /// The call whose `(` is at `opener`.
    pub fn call(&self, opener: usize) -> Option<Call> {
        let text = self.text;
        let last = opener.checked_sub(1).filter(|_| text.spelling(opener) == "(")?;
        let callee = self.word_ending_at(last).or_else(|| self.vector_in_parentheses(last))?;
        let is_inside = |index: usize| text.ancestors(index).any(|ancestor| ancestor == opener);
        let end = text.partner(opener).or_else(|| (opener + 1..).find(|&index| !is_inside(index)))?;
        let (mut arguments, mut argument_end, mut index) = (Vec::new(), end, end - 1);
        while index > opener {
            match text.spelling(index) {
                ")" | "]" | "}" => index = text.partner(index).unwrap_or(index),
                ">" => index = self.template_opener(index).unwrap_or(index),
                "," if text.parent(index) == Some(opener) => {
                    arguments.push(index + 1..argument_end);
                    argument_end = index;
                }
                _ => {}
            }
            index -= 1;
        }
        arguments.push(opener + 1..argument_end);
        arguments.reverse();
        Some(Call { callee, arguments })
    }

    /// The type of a literal such as `(float2)(x, y)`, by the first `)`.
    fn vector_in_parentheses(&self, closer: usize) -> Option<usize> {
        let word =
            closer.checked_sub(1).filter(|&word| self.text.spelling(closer) == ")" && self.text.before(word) == "(")?;
        let ty = Some(self.model.entity(self.meaning(word)?)).filter(is_type)?.ty?;
        self.model.ty(ty).vector.filter(|vector| vector.width > 1).map(|_| word)
    }

    /// The brackets that are open just before a lexeme, innermost first, up to the statement's block.
    pub fn open_brackets(&self, index: usize) -> impl Iterator<Item = usize> {
        let previous = index.checked_sub(1);
        let opened = previous.filter(|&previous| matches!(self.text.spelling(previous), "(" | "[" | "{"));
        let around = previous.into_iter().flat_map(|previous| self.text.ancestors(previous));
        opened.into_iter().chain(around).take_while(|&opener| self.text.spelling(opener) != "{")
    }

    /// The signatures that the arguments before `current` allow, the best fit first. If none does, all.
    pub fn fitting_signatures(&self, call: &Call, current: usize) -> Vec<Signature> {
        self.fitting(self.meaning(call.callee).map(|it| self.model.signatures(it)).unwrap_or_default(), call, current)
    }

    /// The same, for their types alone.
    pub(super) fn fitting_unlabelled(&self, callee: EntityId, call: &Call, current: usize) -> Vec<Signature> {
        self.fitting(self.model.unlabelled_signatures(callee), call, current)
    }

    fn fitting(&self, all: Vec<Signature>, call: &Call, current: usize) -> Vec<Signature> {
        let type_of = |it: &Range<usize>| (!it.is_empty()).then(|| self.expression_type(it.start, it.end - 1))?;
        let types: Vec<Option<TypeId>> = call.arguments.iter().map(type_of).collect();
        let conversions = |signature: &Signature| -> Vec<Conversion> {
            types
                .iter()
                .zip(&signature.parameters)
                .map(|(&argument, parameter)| self.passing(argument, parameter))
                .collect()
        };
        let has_room = |signature: &Signature, count| signature.is_variadic || signature.parameters.len() >= count;
        let is_bare = matches!(call.arguments.as_slice(), [only] if only.is_empty());
        let fits = |signature: &Signature| {
            (is_bare || has_room(signature, current + 1))
                && conversions(signature).iter().take(current).all(|&it| it <= Conversion::Implicit)
        };
        let mut fitting = if all.iter().any(fits) { all.into_iter().filter(fits).collect() } else { all };
        fitting.sort_by_cached_key(|signature| {
            let cost: usize = conversions(signature).into_iter().map(|conversion| (conversion as usize).pow(3)).sum();
            (!is_bare && !has_room(signature, types.len()), cost, !signature.is_selected)
        });
        fitting
    }

    /// In a generic signature, the label must tell: it may spell a plain type, or another template than the argument's.
    fn passing(&self, argument: Option<TypeId>, parameter: &Parameter) -> Conversion {
        let Some(argument) = argument else { return Conversion::Same };
        let spelled = || {
            let named = self.model.entity(self.model.builtin(parameter.label.rsplit_once(": ")?.1)?);
            named.ty.filter(|_| is_type(&named))
        };
        if let Some(wanted) = parameter.ty.or_else(spelled) {
            return self.model.conversion(argument, wanted);
        }
        let template = parameter.label.split_once('<').and_then(|(head, _)| head.rsplit(' ').next());
        let template = template.filter(|name| self.model.vocabulary().word(WordKind::Type, name).is_some());
        let is_other = template.is_some_and(|name| self.model.ty(argument).name.split('<').next() != Some(name));
        if is_other { Conversion::None } else { Conversion::Same }
    }

    pub(super) fn best_result(&self, call: &Call) -> Option<TypeId> {
        self.fitting_unlabelled(self.meaning(call.callee)?, call, call.arguments.len() - 1).first()?.result
    }
}
