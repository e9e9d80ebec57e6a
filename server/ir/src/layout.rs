//! Lays a module out as the flat stream of instructions that the writer and the printer emit.

use spirv::{Op, SourceLanguage};

use crate::{Function, Id, Inst, Location, Module, NO_ID};

/// Whether to emit the files, text and lines in [`Module::source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugInfo {
    Omit,
    Emit,
}

/// The longest piece of source text that fits one instruction.
const TEXT_CHUNK: usize = 4 * (u16::MAX as usize - 8);

pub(crate) struct Layout<'a> {
    module: &'a Module,
    /// The `OpString` of each source file; none without debug information.
    pub files: Vec<Id>,
    /// Greater than every id, the files' included.
    pub bound: Id,
}

impl<'a> Layout<'a> {
    pub fn new(module: &'a Module, debug: DebugInfo) -> Self {
        let mut layout = Layout { module, files: Vec::new(), bound: module.bound };
        for file in module.source.files.iter().filter(|_| debug == DebugInfo::Emit) {
            let existing = module.debug.iter().find(|inst| inst.op == Op::String && inst.string(0) == file.name);
            layout.files.push(existing.map_or(layout.bound, |inst| inst.id));
            layout.bound += u32::from(existing.is_none());
        }
        layout
    }

    pub fn for_each(&self, visit: &mut dyn FnMut(&Inst)) {
        let module = self.module;
        self.header(visit);
        self.debug(visit);
        module.annotations.iter().for_each(&mut *visit);
        let mut current = None;
        module.globals.iter().for_each(|inst| self.located(inst, &mut current, visit));
        let (imports, definitions): (Vec<_>, Vec<_>) = module.functions.iter().partition(|f| f.is_import());
        for function in imports.into_iter().chain(definitions) {
            self.function(function, &mut current, visit);
        }
        module.trailer.iter().for_each(visit);
    }

    fn header(&self, visit: &mut dyn FnMut(&Inst)) {
        let module = self.module;
        module.capabilities.iter().for_each(|&capability| visit(&Inst::void(Op::Capability, &[capability as u32])));
        module.extensions.iter().for_each(|name| visit(&Inst::void(Op::Extension, &[]).with_string(name)));
        module.imports.iter().for_each(&mut *visit);
        visit(&Inst::void(Op::MemoryModel, &[module.addressing_model as u32, module.memory_model as u32]));
        for entry in &module.entry_points {
            let mut inst = Inst::void(Op::EntryPoint, &[entry.model as u32, entry.function]).with_string(&entry.name);
            inst.args.extend_from_slice(&entry.interface);
            visit(&inst.at(entry.position));
        }
        module.execution_modes.iter().for_each(visit);
    }

    fn debug(&self, visit: &mut dyn FnMut(&Inst)) {
        let module = self.module;
        let with = |op| module.debug.iter().filter(move |inst| inst.op == op);
        with(Op::String).for_each(&mut *visit);
        let files = || module.source.files.iter().zip(self.files.iter().copied());
        for (file, id) in files().filter(|&(_, id)| id >= module.bound) {
            visit(&Inst::new(Op::String, NO_ID, id, &[]).with_string(&file.name));
        }
        let (language, version) = module.source.language.unwrap_or((SourceLanguage::Unknown, 0));
        if self.files.is_empty() && module.source.language.is_some() {
            visit(&Inst::void(Op::Source, &[language as u32, version]));
        }
        for (file, id) in files() {
            let mut inst = Inst::void(Op::Source, &[language as u32, version, id]);
            let Some(mut text) = file.text.as_deref() else {
                visit(&inst);
                continue;
            };
            loop {
                let (chunk, rest) = text.split_at(text.floor_char_boundary(TEXT_CHUNK));
                visit(&inst.with_string(chunk));
                if rest.is_empty() {
                    break;
                }
                (inst, text) = (Inst::void(Op::SourceContinued, &[]), rest);
            }
        }
        with(Op::SourceExtension).for_each(&mut *visit);
        module.names.iter().for_each(&mut *visit);
        with(Op::ModuleProcessed).for_each(visit);
    }

    fn function(&self, function: &Function, current: &mut Option<Location>, visit: &mut dyn FnMut(&Inst)) {
        self.located(&function.def, current, visit);
        function.parameters.iter().for_each(&mut *visit);
        for block in &function.blocks {
            visit(&Inst::new(Op::Label, NO_ID, block.label, &[]).at(block.position));
            // Nothing may come between a merge instruction and its branch.
            let (body, branch) = block.insts.split_at(block.insts.len() - usize::from(block.merge().is_some()));
            body.iter().for_each(|inst| self.located(inst, current, visit));
            branch.iter().for_each(&mut *visit);
            *current = None;
        }
        visit(&Inst::void(Op::FunctionEnd, &[]));
    }

    /// Visits `inst`, after an `OpLine` or `OpNoLine` if its location is not the current one.
    fn located(&self, inst: &Inst, current: &mut Option<Location>, visit: &mut dyn FnMut(&Inst)) {
        if !self.files.is_empty() {
            let location = self.module.source.locations.get(&inst.position).copied();
            let location = location.filter(|location| (location.file as usize) < self.files.len());
            if location != *current {
                *current = location;
                let marker = match location {
                    Some(at) => Inst::void(Op::Line, &[self.files[at.file as usize], at.line, at.column]),
                    None => Inst::void(Op::NoLine, &[]),
                };
                visit(&marker.at(inst.position));
            }
        }
        visit(inst);
    }
}
