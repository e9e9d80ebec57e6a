//! The generator's state: what has been written, and what is in scope.

use fastrand::Rng;

use super::types::{COMPONENTS, Scalar, Type};

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_writable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub result: Type,
    /// Each one's direction (`in`, `out` or `inout`) and type.
    pub parameters: Vec<(&'static str, Type)>,
}

pub struct Generator {
    pub rng: Rng,
    pub text: String,
    /// The struct and array types that have been made.
    pub aggregates: Vec<Type>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// How many more calls this function may make. Inlining multiplies them.
    pub calls_left: usize,
    names: usize,
    indent: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let (aggregates, variables, functions) = Default::default();
        Generator {
            rng: Rng::with_seed(seed),
            text: String::new(),
            aggregates,
            variables,
            functions,
            calls_left: 0,
            names: 0,
            indent: 0,
        }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    pub fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.indent));
    }

    /// Writes `body` in braces, and then forgets what it declared.
    pub fn block(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        let outer = self.variables.len();
        self.line(&format!("{head} {{"));
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.line("}");
        self.variables.truncate(outer);
    }

    pub fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn declare(&mut self, name: &str, ty: &Type, is_writable: bool) {
        self.variables.push(Variable { name: name.into(), ty: ty.clone(), is_writable });
    }

    pub fn vector_type(&mut self) -> Type {
        let scalar = self.pick(&[Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Uint, Scalar::Float, Scalar::Bool]);
        Type::Vector(scalar, self.pick(&[1, 1, 1, 1, 2, 3, 4]))
    }

    pub fn any_type(&mut self) -> Type {
        if self.one_in(4) { self.pick(&self.aggregates.clone()) } else { self.vector_type() }
    }

    /// Recent variables are likelier, so that values flow from one statement to the next.
    pub fn variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let suitable: Vec<_> = self.variables.iter().filter(|variable| suits(variable)).collect();
        let count = suitable.len();
        (count > 0).then(|| suitable[self.rng.usize(..count).max(self.rng.usize(..count))].clone())
    }

    /// Selects a `wanted` from `value`, whose type `ty` contains one. `depth` bounds the indices.
    pub fn select(&mut self, value: &str, ty: &Type, wanted: &Type, depth: usize) -> String {
        let is_dynamic = depth > 0 && self.one_in(3);
        match (ty, wanted) {
            (Type::Vector(_, size @ 2..), Type::Vector(_, 1)) if is_dynamic => {
                format!("{value}[{}]", self.index(*size, depth - 1))
            }
            (Type::Vector(_, size @ 2..), Type::Vector(_, count)) if ty != wanted || self.one_in(3) => {
                let mut components = COMPONENTS[..*size].to_vec();
                self.rng.shuffle(&mut components);
                format!("{value}.{}", String::from_iter(&components[..*count]))
            }
            _ if ty == wanted => value.into(),
            (Type::Array(element, length), _) if is_dynamic => {
                let element_value = format!("{value}[{}]", self.index(*length, depth - 1));
                self.select(&element_value, element, wanted, depth)
            }
            _ => {
                let parts: Vec<_> = ty.parts().into_iter().filter(|(_, part)| part.contains(wanted)).collect();
                let (selector, part) = self.pick(&parts);
                self.select(&format!("{value}{selector}"), &part, wanted, depth)
            }
        }
    }
}
