//! The types that would fit at a place, judged by what comes before it.

use sema::model::TypeId;

use super::Program;

impl Program<'_> {
    /// For an expression that starts at the lexeme `index`.
    pub fn expected_types(&self, index: usize) -> Vec<TypeId> {
        let (text, model) = (self.text, self.model);
        let boolean = || model.entity(model.builtin("bool")?).ty;
        let left = || self.operand_type(index.checked_sub(2)?);
        let only = match text.before(index) {
            "=" | "+=" | "-=" | "==" | "!=" | "<" | ">" | "<=" | ">=" | "+" | "-" => left(),
            "return" => self.function_at(text.range(index - 1).start).and_then(|it| model.entity(it.entity).ty),
            "if" | "while" | "&&" | "||" | "!" => boolean(),
            "(" if matches!(text.before(index - 1), "if" | "while") => boolean(),
            "(" | "," => return self.parameter_types(index).unwrap_or_default(),
            _ => None,
        };
        Vec::from_iter(only)
    }

    fn parameter_types(&self, index: usize) -> Option<Vec<TypeId>> {
        let call = self.call(self.open_brackets(index).next()?)?;
        let current = call.argument_at(index);
        let signatures = self.fitting_signatures(&call, current);
        let mut types = Vec::new();
        for ty in signatures.iter().filter_map(|signature| signature.parameters.get(current)?.ty) {
            types.extend((!types.contains(&ty)).then_some(ty));
        }
        Some(types)
    }
}
