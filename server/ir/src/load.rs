//! Sorts a stream of instructions into the sections of a module.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op, SourceLanguage};

use crate::{Block, EntryPoint, Function, Id, Inst, Location, Module, SourceFile, Version};

/// The sections of a module, in the order that SPIR-V demands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Names,
    Processes,
    Annotations,
    Globals,
    Functions,
}

impl Section {
    fn of(op: Op) -> Section {
        match op {
            Op::Capability => Section::Capabilities,
            Op::Extension => Section::Extensions,
            Op::ExtInstImport => Section::Imports,
            Op::MemoryModel => Section::MemoryModel,
            Op::EntryPoint => Section::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId | Op::SamplerImageAddressingModeNV => Section::ExecutionModes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Strings,
            Op::Name | Op::MemberName => Section::Names,
            Op::ModuleProcessed => Section::Processes,
            Op::Function => Section::Functions,
            _ if op.is_annotation() => Section::Annotations,
            _ => Section::Globals,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Section::Capabilities => "capabilities",
            Section::Extensions => "extensions",
            Section::Imports => "imports of extended instructions",
            Section::MemoryModel => "memory model",
            Section::EntryPoints => "entry points",
            Section::ExecutionModes => "execution modes",
            Section::Strings => "strings and sources",
            Section::Names => "names",
            Section::Processes => "OpModuleProcessed instructions",
            Section::Annotations => "decorations",
            Section::Globals => "types, constants and global variables",
            Section::Functions => "functions",
        }
    }
}

pub(crate) struct Loader {
    module: Module,
    section: Section,
    has_memory_model: bool,
    function: Option<Function>,
    before_entry: Vec<Inst>,
    /// The index in the source table of each `OpString` that names a file.
    files: FxHashMap<Id, u32>,
    last_source: Option<usize>,
    location: Option<Location>,
}

impl Loader {
    pub fn new(version: Version) -> Self {
        Loader {
            module: Module::new(version),
            section: Section::Capabilities,
            has_memory_model: false,
            function: None,
            before_entry: Vec::new(),
            files: FxHashMap::default(),
            last_source: None,
            location: None,
        }
    }

    /// Takes a well-formed instruction. After an error, loading can go on.
    pub fn push(&mut self, inst: Inst) -> Result<(), String> {
        match inst.op {
            Op::Line => {
                self.location =
                    Some(Location { file: self.file(inst.arg(0))?, line: inst.arg(1), column: inst.arg(2) });
                return Ok(());
            }
            Op::NoLine => {
                self.location = None;
                return Ok(());
            }
            _ => self.module.source.locations.extend(self.location.map(|location| (inst.position, location))),
        }
        if self.function.is_some() && Section::of(inst.op) >= Section::Globals {
            return self.push_code(inst);
        }
        let (op, section) = (inst.op, Section::of(inst.op));
        if self.section == Section::Functions && inst.is_extended() {
            self.module.trailer.push(inst);
            return Ok(());
        }
        self.push_declaration(inst, section)?;
        // Recover at this section, so that one stray instruction is one error.
        let previous = std::mem::replace(&mut self.section, section);
        if section < previous {
            return Err(format!("Op{op:?} must come before the {}", previous.description()));
        }
        Ok(())
    }

    fn push_declaration(&mut self, inst: Inst, section: Section) -> Result<(), String> {
        let module = &mut self.module;
        match section {
            Section::Capabilities => {
                Capability::from_u32(inst.arg(0)).into_iter().for_each(|c| module.add_capability(c))
            }
            Section::Extensions => module.add_extension(&inst.string(0)),
            Section::Imports => module.imports.push(inst),
            Section::MemoryModel => {
                if std::mem::replace(&mut self.has_memory_model, true) {
                    return Err("a module has only one OpMemoryModel".to_owned());
                }
                module.addressing_model = AddressingModel::from_u32(inst.arg(0)).unwrap_or(AddressingModel::Logical);
                module.memory_model = MemoryModel::from_u32(inst.arg(1)).unwrap_or(MemoryModel::GLSL450);
            }
            Section::EntryPoints => module.entry_points.extend(entry_point(&inst)),
            Section::ExecutionModes => module.execution_modes.push(inst),
            Section::Strings if matches!(inst.op, Op::Source | Op::SourceContinued) => self.push_source(&inst)?,
            Section::Strings | Section::Processes => module.debug.push(inst),
            Section::Names => module.names.push(inst),
            Section::Annotations => module.annotations.push(inst),
            Section::Globals if matches!(inst.op, Op::Label | Op::FunctionParameter | Op::FunctionEnd) => {
                return Err(format!("Op{:?} must be inside a function", inst.op));
            }
            Section::Globals => module.globals.push(inst),
            Section::Functions => self.open_function(inst),
        }
        Ok(())
    }

    fn open_function(&mut self, def: Inst) {
        let opened = Function { def, parameters: Vec::new(), blocks: Vec::new() };
        self.module.functions.extend(self.function.replace(opened));
    }

    fn push_code(&mut self, inst: Inst) -> Result<(), String> {
        let Some(function) = &mut self.function else { return Ok(()) };
        if inst.is_terminator() {
            self.location = None;
        }
        let is_debug = |set: &Inst| set.id == inst.arg(0) && set.string(0).contains("DebugInfo");
        let between_blocks =
            function.blocks.last().is_none_or(|block| block.insts.last().is_some_and(Inst::is_terminator));
        // Debug scopes may open and close between blocks. Just inside the block they mean the same.
        if between_blocks && inst.is_extended() && self.module.imports.iter().any(is_debug) {
            match function.blocks.last_mut() {
                Some(block) => block.insts.insert(block.body_end(), inst),
                None => self.before_entry.push(inst),
            }
            return Ok(());
        }
        match (inst.op, function.blocks.last_mut()) {
            (Op::Function, _) => {
                self.open_function(inst);
                return Err("the function before this one has no OpFunctionEnd".to_owned());
            }
            (Op::FunctionEnd, _) => {
                self.module.functions.extend(self.function.take());
                self.section = Section::Functions;
            }
            (Op::FunctionParameter, None) => function.parameters.push(inst),
            (Op::Label, _) => function.blocks.push(Block {
                label: inst.id,
                position: inst.position,
                insts: std::mem::take(&mut self.before_entry),
            }),
            (_, Some(block)) => block.insts.push(inst),
            (op, None) => return Err(format!("Op{op:?} must be inside a block, which starts with OpLabel")),
        }
        Ok(())
    }

    fn push_source(&mut self, inst: &Inst) -> Result<(), String> {
        if inst.op == Op::SourceContinued {
            if let Some(file) = self.last_source {
                self.module.source.files[file].text.get_or_insert_default().push_str(&inst.string(0));
            }
            return Ok(());
        }
        let language = SourceLanguage::from_u32(inst.arg(0)).map(|language| (language, inst.arg(1)));
        self.module.source.language = self.module.source.language.or(language);
        self.last_source = None;
        if let Some(&name) = inst.args.get(2) {
            let file = self.file(name)? as usize;
            self.last_source = Some(file);
            if inst.args.len() > 3 {
                self.module.source.files[file].text = Some(inst.string(3));
            }
        }
        Ok(())
    }

    fn file(&mut self, string: Id) -> Result<u32, String> {
        if let Some(&index) = self.files.get(&string) {
            return Ok(index);
        }
        let name = self.module.debug.iter().find(|inst| inst.id == string).map(|inst| inst.string(0));
        let name = name.ok_or("a source file must be named by an earlier OpString")?;
        let index = self.module.source.files.len() as u32;
        self.module.source.files.push(SourceFile { name, text: None });
        self.files.insert(string, index);
        Ok(index)
    }

    /// The module, and what it lacks at its end.
    pub fn finish(mut self, bound: Id) -> (Module, Option<&'static str>) {
        let complaint = match (&self.function, self.has_memory_model) {
            (Some(_), _) => Some("the last function has no OpFunctionEnd"),
            (None, false) => Some("the module has no OpMemoryModel"),
            (None, true) => None,
        };
        self.module.functions.extend(self.function);
        self.module.bound = bound;
        // A string that only named a file now lives in the source table.
        let mut only_files: FxHashSet<Id> = self.files.into_keys().collect();
        if !only_files.is_empty() {
            self.module.insts().for_each(|inst| inst.for_each_id(|id| _ = only_files.remove(&id)));
            self.module.debug.retain(|inst| !only_files.contains(&inst.id));
        }
        (self.module, complaint)
    }
}

fn entry_point(inst: &Inst) -> Option<EntryPoint> {
    let mut ids = Vec::new();
    inst.for_each_id(|id| ids.push(id));
    let (&function, interface) = ids.split_first()?;
    let model = ExecutionModel::from_u32(inst.arg(0))?;
    Some(EntryPoint { model, function, name: inst.string(2), interface: interface.to_vec(), position: inst.position })
}
