//! What would fit at a place, judged by what comes before it.

use sema::model::{Kind, LexemeKind, TypeId};

use super::{Program, is_type};

/// After one of these and a name, `=` leads to a type or a namespace.
const ALIASING: [&str; 5] = ["alias", "using", "namespace", "typename", "class"];

#[derive(Default)]
pub(crate) struct Expected {
    pub types: Vec<TypeId>,
    /// No statement or declaration can start there.
    pub is_value: bool,
}

impl Program<'_> {
    /// For an expression that starts at the lexeme `index`.
    pub fn expected(&self, index: usize) -> Expected {
        let (text, model) = (self.text, self.model);
        let boolean = || model.entity(model.builtin("bool")?).ty;
        let left = || self.operand_type(index.checked_sub(2)?);
        let only = match text.before(index) {
            "=" | "+=" | "-=" | "==" | "!=" | "<" | ">" | "<=" | ">=" | "+" | "-" => left(),
            "return" => self.function_at(text.range(index - 1).start).and_then(|it| model.entity(it.entity).ty),
            "if" | "while" | "&&" | "||" | "!" => boolean(),
            "(" if matches!(text.before(index - 1), "if" | "while") => boolean(),
            "(" | "," => return self.expected_argument(index).unwrap_or_default(),
            _ => None,
        };
        Expected { types: Vec::from_iter(only), is_value: self.follows_operator(index) }
    }

    fn follows_operator(&self, index: usize) -> bool {
        let Some(last) = index.checked_sub(2) else { return false };
        match self.text.before(index) {
            "return" | "+" | "-" | "/" | "%" | "^" | "|" | "!" | "?" | "&&" | "||" => true,
            "==" | "!=" | "<=" | ">=" | "+=" | "-=" | "*=" | "/=" => true,
            "=" => !ALIASING.contains(&self.text.before(last)),
            // After a type, these make a pointer or a reference.
            "*" | "&" => self.ends_value(last),
            _ => false,
        }
    }

    fn ends_value(&self, last: usize) -> bool {
        let named = || self.meaning(last).map(|id| self.model.entity(id));
        matches!(self.text.spelling(last), ")" | "]")
            || matches!(self.text.before(last), "." | "->")
            || self.text.is(last, LexemeKind::Number)
            || named().is_some_and(|it| !is_type(&it) && it.kind != Kind::Macro)
    }

    fn expected_argument(&self, index: usize) -> Option<Expected> {
        let call = self.call(self.open_brackets(index).next()?)?;
        let (callee, current) = (self.meaning(call.callee)?, call.argument_at(index));
        let signatures = self.fitting_unlabelled(callee, &call, current);
        let mut types = Vec::new();
        for ty in signatures.iter().filter_map(|signature| signature.parameters.get(current)?.ty) {
            types.extend((!types.contains(&ty)).then_some(ty));
        }
        // A function that is being declared follows its result, and a macro may take anything.
        let start = self.operand_start(call.callee).unwrap_or(call.callee);
        let is_called = matches!(self.text.before(start), ";" | "{" | "}" | "(" | "[" | "," | "else");
        let is_value = (is_called || self.follows_operator(start)) && self.model.entity(callee).kind != Kind::Macro;
        Some(Expected { types, is_value })
    }
}
