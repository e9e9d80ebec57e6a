//! Carries statements' spans through naga's SPIR-V writer.
//!
//! For each `OpLine` the writer scans the source from its start, and it keeps only where the span
//! begins. So it gets a short line of blanks as its source, and each statement's number within its
//! function as its span. The column of an `OpLine` then tells the statement.

use naga::{Block, Span, Statement};
use rustc_hash::FxHashMap;

pub(super) struct Statements {
    /// The real spans, indexed by position.
    pub spans: Vec<Span>,
    /// The position of each function's first statement.
    first_of_function: FxHashMap<String, u32>,
    /// What to give the writer as the source.
    pub blank_source: String,
}

impl Statements {
    /// Replaces the spans of all statements by their numbers.
    pub fn number(module: &mut naga::Module) -> Statements {
        let (mut spans, mut first_of_function, mut most) = (Vec::new(), FxHashMap::default(), 0);
        let functions = module.functions.iter_mut().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
            let mut own = Vec::new();
            number_block(&mut function.body, &mut own);
            first_of_function.insert(function.name.clone().unwrap_or_default(), spans.len() as u32);
            most = most.max(own.len());
            spans.extend(own);
        }
        Statements { spans, first_of_function, blank_source: " ".repeat(most) }
    }

    /// Makes each instruction's position an index into `spans`.
    pub fn apply(&self, module: &mut ir::Module) {
        let lines = std::mem::take(&mut module.source.locations);
        let names = module.names.iter().filter(|inst| inst.op == ir::Op::Name);
        let firsts: FxHashMap<ir::Id, u32> =
            names.filter_map(|inst| Some((inst.arg(0), *self.first_of_function.get(&inst.string(1))?))).collect();
        let statement = |first: Option<&u32>, word: ir::Position| Some(first? + lines.get(&word)?.column - 1);
        for function in &mut module.functions {
            let first = firsts.get(&function.id());
            for inst in function.body_mut() {
                inst.position = statement(first, inst.position).unwrap_or(ir::NO_POSITION);
            }
        }
        // The reader's positions, which are word offsets, must not be taken for statements.
        for function in &mut module.functions {
            function.blocks.iter_mut().for_each(|block| block.position = ir::NO_POSITION);
            function.parameters.iter_mut().chain([&mut function.def]).for_each(|inst| inst.position = ir::NO_POSITION);
        }
        module.entry_points.iter_mut().for_each(|entry| entry.position = ir::NO_POSITION);
        let ir::Module { imports, execution_modes, debug, names, annotations, globals, .. } = module;
        for inst in [imports, execution_modes, debug, names, annotations, globals].into_iter().flatten() {
            inst.position = ir::NO_POSITION;
        }
    }
}

fn number_block(block: &mut Block, spans: &mut Vec<Span>) {
    for (statement, span) in block.span_iter_mut() {
        if let Some(span) = span {
            let number = spans.len() as u32;
            spans.push(std::mem::replace(span, Span::new(number, number)));
        }
        match statement {
            Statement::Block(inner) => number_block(inner, spans),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                number_block(first, spans);
                number_block(second, spans);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| number_block(&mut case.body, spans)),
            _ => {}
        }
    }
}
