//! A module, its functions and their blocks.

use std::fmt;

use spirv::{AddressingModel, Capability, Decoration, ExecutionModel, MemoryModel, Op};

use crate::{Id, Inst, NO_ID, NO_POSITION, Position, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub const V1_0: Version = Version::new(1, 0);
    pub const V1_3: Version = Version::new(1, 3);
    pub const V1_4: Version = Version::new(1, 4);
    pub const V1_5: Version = Version::new(1, 5);
    pub const V1_6: Version = Version::new(1, 6);

    pub const fn new(major: u8, minor: u8) -> Self {
        Version { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub model: ExecutionModel,
    pub function: Id,
    pub name: String,
    pub interface: Vec<Id>,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub label: Id,
    /// The position of the label itself.
    pub position: Position,
    /// Everything after the label, the terminator included.
    pub insts: Vec<Inst>,
}

impl Block {
    pub fn new(label: Id, insts: Vec<Inst>) -> Self {
        Block { label, position: NO_POSITION, insts }
    }

    /// The `OpSelectionMerge` or `OpLoopMerge` that makes this block a header.
    pub fn merge(&self) -> Option<&Inst> {
        let inst = self.insts.get(self.insts.len().checked_sub(2)?)?;
        matches!(inst.op, Op::SelectionMerge | Op::LoopMerge).then_some(inst)
    }

    pub fn loop_merge(&self) -> Option<&Inst> {
        self.merge().filter(|merge| merge.op == Op::LoopMerge)
    }

    /// The index of the merge instruction or, without one, of the terminator.
    pub fn body_end(&self) -> usize {
        self.insts.len().saturating_sub(1 + usize::from(self.merge().is_some()))
    }

    pub fn phi_count(&self) -> usize {
        self.insts.iter().take_while(|inst| inst.op == Op::Phi).count()
    }

    /// The labels that this block branches to, with repeats.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.insts.last().into_iter().flat_map(Inst::targets)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The `OpFunction`.
    pub def: Inst,
    pub parameters: Vec<Inst>,
    /// The entry block first. An import has none.
    pub blocks: Vec<Block>,
}

impl Function {
    pub fn id(&self) -> Id {
        self.def.id
    }

    pub fn is_import(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The instructions of every block.
    pub fn body(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn body_mut(&mut self) -> impl Iterator<Item = &mut Inst> {
        self.blocks.iter_mut().flat_map(|block| &mut block.insts)
    }

    /// The definition, the parameters and the body.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        std::iter::once(&self.def).chain(&self.parameters).chain(self.body())
    }

    /// How many instructions it takes in a binary, `OpFunctionEnd` aside.
    pub fn size(&self) -> usize {
        1 + self.parameters.len() + self.blocks.iter().map(|block| 1 + block.insts.len()).sum::<usize>()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub version: Version,
    /// Greater than every id.
    pub bound: Id,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    /// `OpExtInstImport`s.
    pub imports: Vec<Inst>,
    pub addressing_model: AddressingModel,
    pub memory_model: MemoryModel,
    pub entry_points: Vec<EntryPoint>,
    pub execution_modes: Vec<Inst>,
    /// `OpString`, `OpSourceExtension` and `OpModuleProcessed`.
    pub debug: Vec<Inst>,
    /// `OpName` and `OpMemberName`.
    pub names: Vec<Inst>,
    /// Decorations and decoration groups.
    pub annotations: Vec<Inst>,
    /// Types, constants and global variables, each after what it refers to.
    pub globals: Vec<Inst>,
    pub functions: Vec<Function>,
    /// Non-semantic instructions that follow the functions.
    pub trailer: Vec<Inst>,
    /// What `OpSource` and `OpLine` say.
    pub source: Source,
    /// The keys by which [`crate::link`] merges ids. A linked module has none.
    pub symbols: Vec<(Id, String)>,
    /// The source functions and variables that instructions came from; see [`crate::Origin`].
    pub origins: Vec<String>,
}

impl Module {
    pub fn new(version: Version) -> Self {
        Module {
            version,
            bound: 1,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            imports: Vec::new(),
            addressing_model: AddressingModel::Logical,
            memory_model: MemoryModel::GLSL450,
            entry_points: Vec::new(),
            execution_modes: Vec::new(),
            debug: Vec::new(),
            names: Vec::new(),
            annotations: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            trailer: Vec::new(),
            source: Source::default(),
            symbols: Vec::new(),
            origins: Vec::new(),
        }
    }

    pub fn fresh_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    pub fn add_capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn add_extension(&mut self, name: &str) {
        if !self.extensions.iter().any(|known| known == name) {
            self.extensions.push(name.to_owned());
        }
    }

    /// Every instruction that is stored as an [`Inst`], in the order of the sections.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        [&self.imports, &self.execution_modes, &self.debug, &self.names, &self.annotations, &self.globals]
            .into_iter()
            .flatten()
            .chain(self.functions.iter().flat_map(Function::insts))
            .chain(&self.trailer)
    }

    /// The distinct positions in the module, ascending: the keys that [`Source::locations`] needs.
    pub fn positions(&self) -> Vec<Position> {
        let mut positions: Vec<_> = self.insts().map(|inst| inst.position).filter(|&at| at != NO_POSITION).collect();
        positions.dedup();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The number of instructions in functions.
    pub fn code_size(&self) -> usize {
        self.functions.iter().map(Function::size).sum()
    }

    /// The id of the extended instruction set with this name.
    pub fn import(&self, name: &str) -> Option<Id> {
        self.imports.iter().find(|import| import.string(0) == name).map(|import| import.id)
    }

    /// The debug name of `id`. This and the other look-ups below scan their section.
    pub fn name(&self, id: Id) -> Option<String> {
        self.names.iter().find(|inst| inst.op == Op::Name && inst.arg(0) == id).map(|inst| inst.string(1))
    }

    pub fn member_name(&self, id: Id, member: u32) -> Option<String> {
        let names_it = |inst: &&Inst| inst.op == Op::MemberName && inst.args.starts_with(&[id, member]);
        self.names.iter().find(names_it).map(|inst| inst.string(2))
    }

    /// The operands of a decoration on `id`, be it direct or through a group.
    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<&[u32]> {
        let groups = self.annotations.iter().filter(|i| i.op == Op::GroupDecorate && i.args_from(1).contains(&id));
        std::iter::once(id).chain(groups.map(|inst| inst.arg(0))).find_map(|id| self.own_decoration(id, decoration))
    }

    pub fn member_decoration(&self, id: Id, member: u32, decoration: Decoration) -> Option<&[u32]> {
        self.annotations.iter().find_map(|inst| match inst.op {
            Op::MemberDecorate | Op::MemberDecorateString => inst.args.strip_prefix(&[id, member, decoration as u32]),
            Op::GroupMemberDecorate if inst.args_from(1).chunks(2).any(|pair| pair == [id, member]) => {
                self.own_decoration(inst.arg(0), decoration)
            }
            _ => None,
        })
    }

    fn own_decoration(&self, id: Id, decoration: Decoration) -> Option<&[u32]> {
        self.annotations
            .iter()
            .filter(|inst| matches!(inst.op, Op::Decorate | Op::DecorateId | Op::DecorateString))
            .find_map(|inst| inst.args.strip_prefix(&[id, decoration as u32]))
    }

    pub fn definitions(&self) -> Definitions<'_> {
        let mut by_id = vec![None; self.bound as usize];
        for inst in self.insts().filter(|inst| inst.id != NO_ID) {
            if let Some(slot @ None) = by_id.get_mut(inst.id as usize) {
                *slot = Some(inst);
            }
        }
        Definitions(by_id)
    }
}

/// The instruction that defines each id. Labels have none.
pub struct Definitions<'a>(Vec<Option<&'a Inst>>);

impl<'a> Definitions<'a> {
    pub fn get(&self, id: Id) -> Option<&'a Inst> {
        self.0.get(id as usize).copied().flatten()
    }

    /// The instruction that declares the type of the value `id`.
    pub fn type_of(&self, id: Id) -> Option<&'a Inst> {
        self.get(self.get(id)?.ty)
    }

    /// The low word of an `OpConstant`, or 0 for an `OpConstantNull`.
    pub fn constant(&self, id: Id) -> Option<u32> {
        self.get(id).filter(|inst| matches!(inst.op, Op::Constant | Op::ConstantNull)).map(|inst| inst.arg(0))
    }
}
