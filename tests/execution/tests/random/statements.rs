//! Random statements. Every loop is bounded, and every variable is set before it is read.

use super::scope::{Function, Generator};
use super::types::{BOOL, INT, Scalar, Type};

const EXPRESSION_DEPTH: usize = 2;
const MOST_NESTING: usize = 3;
/// lavapipe ends all loops after 65,535 turns in total, and calls multiply the turns.
const MOST_NESTED_LOOPS: usize = 2;

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// What to return. `main` never returns early, since every invocation must reach its barriers.
    result: Option<&'a Type>,
    nesting: usize,
    loops: usize,
    can_break: bool,
}

impl<'a> Context<'a> {
    pub fn returning(result: &'a Type) -> Context<'a> {
        Context { result: Some(result), ..Context::default() }
    }
}

impl Generator {
    pub fn statements(&mut self, count: usize, context: Context) {
        for _ in 0..count {
            let can_nest = context.nesting < MOST_NESTING;
            match self.rng.usize(..20) {
                0..3 if can_nest => self.branch(context),
                3..5 if can_nest && context.loops < MOST_NESTED_LOOPS => self.bounded_loop(context),
                5 if can_nest => self.switch(context),
                6..8 if self.calls_left > 0 && context.loops < MOST_NESTED_LOOPS => {
                    self.calls_left -= 1;
                    let function = self.pick(&self.functions.clone());
                    self.call(&function);
                }
                8..11 => self.local(),
                11..13 => self.observe(),
                13 if let Some(jump) = self.jump(context) => {
                    let condition = self.value(&BOOL);
                    self.line(&format!("if ({condition}) {jump};"));
                }
                _ => self.assignment(),
            }
        }
    }

    pub fn value(&mut self, ty: &Type) -> String {
        self.expression(ty, EXPRESSION_DEPTH)
    }

    pub fn define(&mut self, ty: &Type, value: &str) {
        let name = self.fresh_name("local");
        self.line(&format!("{ty} {name} = {value};"));
        self.declare(&name, ty, true);
    }

    pub fn local(&mut self) {
        let ty = self.any_type();
        let value = self.value(&ty);
        self.define(&ty, &value);
    }

    /// A call has side effects, so it stands only where the order of evaluation is defined.
    pub fn call(&mut self, function: &Function) {
        // The order in which results are copied out is open, so no two may share a variable.
        let mut written = Vec::new();
        let mut arguments = Vec::new();
        for (direction, ty) in &function.parameters {
            if *direction == "in" {
                arguments.push(self.value(ty));
                continue;
            }
            let found = self.variable(|it| it.is_writable && it.ty.contains(ty) && !written.contains(&it.name));
            let variable = found.unwrap_or_else(|| {
                let value = self.value(ty);
                self.define(ty, &value);
                self.variables.last().expect("what was just defined").clone()
            });
            arguments.push(self.select(&variable.name, &variable.ty, ty, 1));
            written.push(variable.name);
        }
        let (ty, call) = (&function.result, format!("{}({})", function.name, arguments.join(", ")));
        let (condition, other) = (self.value(&BOOL), self.literal(ty));
        match self.rng.usize(..6) {
            0 => self.define(ty, &format!("{condition} ? {call} : {other}")),
            1 => self.define(&BOOL, &format!("{condition} || {call} == {other}")),
            _ => self.define(ty, &call),
        }
        self.digest(&self.variables.last().expect("the result").clone());
    }

    fn observe(&mut self) {
        let ty = self.vector_type();
        let value = self.value(&ty);
        let words = ty.words(&value);
        let word = self.pick(&words);
        self.line(&format!("note({word});"));
    }

    fn assignment(&mut self) {
        let variable = self.variable(|variable| variable.is_writable).expect("a global");
        let mut ty = variable.ty.clone();
        while !ty.parts().is_empty() && !self.one_in(3) {
            ty = match ty {
                Type::Vector(scalar, size) => Type::Vector(scalar, self.rng.usize(1..size)),
                _ => self.pick(&ty.parts()).1,
            };
        }
        let (place, value) = (self.select(&variable.name, &variable.ty, &ty, EXPRESSION_DEPTH), self.value(&ty));
        let is_integer = matches!(ty, Type::Vector(Scalar::Int | Scalar::Uint, _));
        let operator = if is_integer { self.pick(&["=", "=", "+=", "-=", "*=", "^=", "|=", "++", "--"]) } else { "=" };
        self.line(&if operator.ends_with('=') {
            format!("{place} {operator} {value};")
        } else {
            format!("{place}{operator};")
        });
    }

    fn jump(&mut self, context: Context) -> Option<String> {
        let mut jumps = Vec::from_iter(context.result.map(|ty| format!("return {}", self.value(ty))));
        jumps.extend(context.can_break.then(|| "break".into()));
        jumps.extend((context.loops > 0).then(|| "continue".into()));
        self.rng.choice(jumps)
    }

    fn body(&mut self, context: Context) {
        let count = self.rng.usize(1..=3);
        self.statements(count, Context { nesting: context.nesting + 1, ..context });
        if self.one_in(5)
            && let Some(jump) = self.jump(context)
        {
            self.line(&format!("{jump};"));
        }
    }

    fn branch(&mut self, context: Context) {
        let condition = self.value(&BOOL);
        self.block(&format!("if ({condition})"), |this| this.body(context));
        if self.rng.bool() {
            self.block("else", |this| this.body(context));
        }
    }

    fn bounded_loop(&mut self, context: Context) {
        let counter = self.fresh_name("turn");
        // A fixed bound invites unrolling.
        let bound =
            if self.rng.bool() { self.rng.usize(..=4).to_string() } else { format!("({} & 3)", self.value(&INT)) };
        let body = |this: &mut Self| {
            this.declare(&counter, &INT, false);
            this.body(Context { loops: context.loops + 1, can_break: true, ..context });
        };
        match self.rng.usize(..6) {
            0 | 1 => self.block(&format!("for (int {counter} = 0; {counter} < {bound}; {counter}++)"), body),
            2 => self.block(&format!("for (int {counter} = {bound} * 2; {counter} > 0; {counter} -= 2)"), body),
            3 => {
                self.line(&format!("int {counter} = {bound};"));
                self.block(&format!("while ({counter}-- > 0)"), body);
            }
            4 => {
                self.line(&format!("int {counter} = 0;"));
                self.block("do", body);
                self.line(&format!("while (++{counter} < {bound});"));
            }
            _ => self.block(&format!("for (int {counter} = 0; ; ++{counter})"), |this| {
                this.line(&format!("if ({counter} >= {bound}) break;"));
                body(this);
            }),
        }
    }

    fn switch(&mut self, context: Context) {
        let selector = self.value(&INT);
        let mut labels = ["case 0:", "case 1:", "case 2: case 3:", "default:"];
        self.rng.shuffle(&mut labels);
        self.block(&format!("switch ({selector} & 3)"), |this| {
            for label in &labels[..this.rng.usize(1..=3)] {
                this.block(label, |this| this.body(Context { can_break: true, ..context }));
                if this.rng.bool() {
                    this.line("break;");
                }
            }
        });
    }
}
