//! Calls of functions that have source text: the program's own, and built-ins that are defined by others.

use ir::{Id, Op};
use sema::call_graph::calls;
use sema::definitions::{Parameter, Signature};
use sema::hir::{Body, ExprId, LocalId, Stmt, StmtKind};
use sema::queries::body;
use sema::types::Ty;
use syntax::{Anchor, ItemKey};
use workspace::items;

use super::emitter::{Emitter, Frame, Routine, Value};

/// Each call that is being lowered takes room on our own stack.
const MAX_CALL_DEPTH: u32 = 200;

pub(super) struct Callee<'a> {
    pub name: &'a str,
    /// What tells it from its overloads.
    pub key: String,
    pub body: &'a Body,
    pub parameters: &'a [Parameter],
    pub result: Ty,
    /// `None` for a built-in.
    pub at: Option<Anchor>,
}

fn returns(statements: &[Stmt]) -> bool {
    statements.iter().any(|it| matches!(it.kind, StmtKind::Return(_)) || it.kind.blocks().into_iter().any(returns))
}

impl<'a> Emitter<'a> {
    /// The checked body of a function of the program, with its signature there.
    pub fn definition(&self, signature: &Signature) -> Option<(&'a Body, &'a Signature, ItemKey)> {
        let (db, item) =
            (self.db, items(self.db, self.file)[calls(self.db, self.file).definition(signature.key)?.item]);
        Some((body(db, item)?, sema::queries::declared(db, item).function.as_ref()?, item.key(db)))
    }

    pub fn call(&mut self, signature: &Signature, arguments: &[ExprId]) -> Value {
        let arguments: Vec<Value> = arguments.iter().map(|&argument| self.value(argument)).collect();
        let Some((body, defined, _)) = self.definition(signature) else {
            return Value::Data(self.unexpected("a call of a function that has no body"));
        };
        let (name, key, parameters) = (defined.name.as_str(), defined.key.to_string(), &defined.parameters[..]);
        self.invoke(&Callee { name, key, body, parameters, result: defined.result, at: Some(defined.at) }, arguments)
    }

    pub fn in_frame<R>(&mut self, frame: Frame<'a>, lower: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = lower(self);
        self.frame = outer;
        result
    }

    pub fn invoke(&mut self, callee: &Callee<'a>, arguments: Vec<Value>) -> Value {
        if self.call_depth >= MAX_CALL_DEPTH {
            self.unsupported(&format!("a chain of more than {MAX_CALL_DEPTH} calls"));
            self.facts.are_final = true;
        }
        if self.facts.are_final || self.is_too_large() {
            return self.value_of_data(ir::NO_ID, callee.result);
        }
        let is_local = |ty: Ty| ty.contains(&|part| part.is_pointer() || part.is_opaque());
        let is_one_expression = callee.at.is_none() && callee.body.statements.len() == 1;
        (self.call_depth, self.call_count) = (self.call_depth + 1, self.call_count + 1);
        let result =
            if is_one_expression || is_local(callee.result) || callee.parameters.iter().any(|it| is_local(it.ty)) {
                self.in_frame(Frame::new(callee.body, callee.at.map(|at| at.item)), |it| it.in_place(callee, arguments))
            } else {
                let operands: Vec<Id> = [self.function(callee)]
                    .into_iter()
                    .chain(arguments.into_iter().map(|it| self.data_of_value(it)))
                    .collect();
                let ty = self.value_type(callee.result);
                let result = self.b.emit(Op::FunctionCall, ty, &operands);
                self.value_of_data(result, callee.result)
            };
        self.call_depth -= 1;
        result
    }

    pub fn pass(&mut self, arguments: impl IntoIterator<Item = Value>) {
        for (argument, index) in arguments.into_iter().zip(0..) {
            self.initialise(LocalId(index), argument, true);
        }
    }

    fn in_place(&mut self, callee: &Callee<'a>, arguments: Vec<Value>) -> Value {
        self.pass(arguments);
        let statements = &callee.body.statements[..];
        match statements {
            _ if self.frame.skips_declarations => {}
            [before @ .., Stmt { kind: StmtKind::Return(value), .. }] if !returns(before) => {
                self.block(before);
                return value.map_or(Value::Nothing, |value| self.value(value));
            }
            _ if callee.result.is_void() && !returns(statements) => {
                self.block(statements);
                return Value::Nothing;
            }
            _ => {}
        }
        let slot = self.slot(callee.result);
        self.frame.exit = Some((self.open_region(), slot));
        self.block(statements);
        self.close();
        self.take(slot)
    }

    /// A function of the module, made when it is first called.
    fn function(&mut self, callee: &Callee<'a>) -> Id {
        let symbol = self.symbol(&callee.key);
        self.b.symbol(&symbol).unwrap_or_else(|| {
            let types: Vec<Id> = callee.parameters.iter().map(|parameter| self.value_type(parameter.ty)).collect();
            self.in_function(&symbol, callee, &types, |emitter, parameters| {
                emitter.pass(parameters.into_iter().map(Value::Data))
            })
        })
    }

    /// `begin` gives the parameters of the source their values, from those of the module's function.
    pub fn in_function(
        &mut self,
        symbol: &str,
        callee: &Callee<'a>,
        parameters: &[Id],
        begin: impl FnOnce(&mut Self, Vec<Id>),
    ) -> Id {
        let position = match callee.at {
            Some(at) => self.locate(at),
            None => self.b.set_position(ir::NO_POSITION),
        };
        let result = self.value_type(callee.result);
        let (function, ids) = self.b.begin_function(symbol, result, parameters);
        self.b.name(function, callee.name);
        for (&id, parameter) in ids.iter().zip(callee.parameters) {
            self.b.name(id, parameter.name.as_str());
        }
        let routine = Routine { stored_pointers: self.new_class(), ..Routine::default() };
        let outer = std::mem::replace(&mut self.routine, routine);
        self.in_frame(Frame::new(callee.body, callee.at.map(|at| at.item)), |emitter| {
            begin(emitter, ids);
            emitter.block(&callee.body.statements);
        });
        self.b.end_function();
        if let Some(pending) = std::mem::replace(&mut self.routine, outer).pending_jump {
            let none = self.word(0);
            let insts = self.b.module_mut().functions.last_mut().into_iter().flat_map(ir::Function::body_mut);
            insts.filter(|inst| inst.id == pending).for_each(|variable| variable.args.push(none));
        }
        self.b.set_position(position);
        function
    }
}
