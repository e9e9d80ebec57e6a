//! Quick answers about a module's ids. It never fails: what is missing reads as an `OpNop`.

use ir::{Definitions, Id, Inst, Module, Op};
use rustc_hash::FxHashMap;
use spirv::Decoration;

/// An id, or a member of it.
type Subject = (Id, Option<u32>);

pub(super) struct Index<'a> {
    definitions: Definitions<'a>,
    missing: Inst,
    names: FxHashMap<Subject, &'a Inst>,
    /// Each decoration with its first operand, or 0 if it has none.
    decorations: FxHashMap<Subject, Vec<(u32, u32)>>,
}

impl<'a> Index<'a> {
    pub fn new(module: &'a Module) -> Index<'a> {
        let names =
            module.names.iter().map(|inst| ((inst.arg(0), (inst.op == Op::MemberName).then(|| inst.arg(1))), inst));
        let mut decorations: FxHashMap<Subject, Vec<(u32, u32)>> = FxHashMap::default();
        for inst in &module.annotations {
            let of_group = || decorations.get(&(inst.arg(0), None)).cloned().unwrap_or_default();
            let (subjects, added): (Vec<Subject>, _) = match inst.op {
                Op::Decorate => (vec![(inst.arg(0), None)], vec![(inst.arg(1), inst.arg(2))]),
                Op::MemberDecorate => (vec![(inst.arg(0), Some(inst.arg(1)))], vec![(inst.arg(2), inst.arg(3))]),
                Op::GroupDecorate => (inst.args_from(1).iter().map(|&id| (id, None)).collect(), of_group()),
                Op::GroupMemberDecorate => {
                    (inst.args_from(1).chunks_exact(2).map(|pair| (pair[0], Some(pair[1]))).collect(), of_group())
                }
                _ => continue,
            };
            subjects.into_iter().for_each(|subject| decorations.entry(subject).or_default().extend(&added));
        }
        Index {
            definitions: module.definitions(),
            missing: Inst::void(Op::Nop, &[]),
            names: names.collect(),
            decorations,
        }
    }

    pub fn get(&self, id: Id) -> &Inst {
        self.definitions.get(id).unwrap_or(&self.missing)
    }

    pub fn name(&self, id: Id) -> String {
        self.names.get(&(id, None)).map(|inst| inst.string(1)).unwrap_or_default()
    }

    pub fn member_name(&self, id: Id, member: u32) -> String {
        self.names.get(&(id, Some(member))).map(|inst| inst.string(2)).unwrap_or_default()
    }

    fn find(&self, subject: Subject, wanted: Decoration) -> Option<u32> {
        self.decorations
            .get(&subject)?
            .iter()
            .find(|(decoration, _)| *decoration == wanted as u32)
            .map(|(_, operand)| *operand)
    }

    pub fn decoration(&self, id: Id, wanted: Decoration) -> Option<u32> {
        self.find((id, None), wanted)
    }

    pub fn member_decoration(&self, id: Id, member: u32, wanted: Decoration) -> Option<u32> {
        self.find((id, Some(member)), wanted)
    }

    pub fn pointee(&self, variable: &Inst) -> Id {
        self.get(variable.ty).arg(1)
    }

    /// A constant's value, or a specialisation constant's default.
    pub fn number(&self, id: Id) -> Option<u32> {
        let inst = self.get(id);
        matches!(inst.op, Op::Constant | Op::SpecConstant).then(|| inst.arg(0))
    }

    /// The innermost element type, and how many of them there are; 0 if that is not fixed.
    pub fn without_arrays(&self, mut ty: Id) -> (Id, u32) {
        let mut count = 1u32;
        for _ in 0..super::types::MAX_DEPTH {
            let array = self.get(ty);
            count = match array.op {
                Op::TypeArray => count.saturating_mul(self.number(array.arg(1)).unwrap_or(0)),
                Op::TypeRuntimeArray => 0,
                _ => break,
            };
            ty = array.arg(0);
        }
        (ty, count)
    }
}
