//! The operands and result of each instruction in a function have the types that it takes.

use spirv::Op;

use super::declarations::is_local;
use super::ids::describes;
use super::{Rule, Verifier};
use crate::grammar::{self, Expected, ExtendedSet};
use crate::{Function, Id, Inst, NO_ID};

/// The first fault of an instruction: an id, and what is wrong with it.
pub(super) type Check<T = ()> = Result<T, (Id, String)>;

pub(super) fn fault(is_wrong: bool, id: Id, complaint: &str) -> Check {
    if is_wrong { Err((id, complaint.to_owned())) } else { Ok(()) }
}

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    scalar: Op,
    width: u32,
    count: u32,
}

impl Verifier<'_> {
    pub(super) fn check_types(&mut self, function: &Function) {
        let signature = self.signature(function);
        self.record(&function.def, signature);
        for inst in function.body() {
            let outcome = self.instruction(inst, function.def.ty).and_then(|()| self.takes_values(inst));
            self.record(inst, outcome);
        }
    }

    pub(super) fn record(&mut self, inst: &Inst, outcome: Check) {
        if let Err((id, complaint)) = outcome {
            self.report_id(Rule::Type, inst.position, id, &complaint);
        }
    }

    pub(super) fn op_of(&self, id: Id) -> Op {
        self.definitions.get(id).map_or(Op::Label, |inst| inst.op)
    }

    pub(super) fn is_type(&self, id: Id) -> bool {
        grammar::describe(self.op_of(id)).name.starts_with("Type")
    }

    pub(super) fn is_pointer(&self, ty: Id) -> bool {
        matches!(self.op_of(ty), Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    pub(super) fn type_of(&self, value: Id) -> Check<Id> {
        let inst = self.definitions.get(value).filter(|inst| inst.ty != NO_ID && inst.op != Op::Function);
        inst.map(|inst| inst.ty).ok_or_else(|| (value, "is not a value".to_owned()))
    }

    pub(super) fn has_type(&self, value: Id, expected: Id) -> Check {
        match self.type_of(value)? {
            ty if ty == expected => Ok(()),
            ty => Err((value, format!("has the type {}, but {} is expected", self.name(ty), self.name(expected)))),
        }
    }

    pub(super) fn result_is(&self, inst: &Inst, expected: Id) -> Check {
        if inst.ty == expected {
            return Ok(());
        }
        Err((inst.ty, format!("is the wrong result type: this gives {}", self.name(expected))))
    }

    fn signature(&self, function: &Function) -> Check {
        let declared = function.def.arg(1);
        // spirv-val lets a function leave out its last parameters.
        let actual: Vec<_> = std::iter::once(&function.def).chain(&function.parameters).map(|inst| inst.ty).collect();
        let ty = self.definitions.get(declared).filter(|ty| ty.op == Op::TypeFunction);
        let agrees = ty.is_some_and(|ty| ty.args.starts_with(&actual));
        fault(!agrees, declared, "is not a function type with this function's result and parameters")
    }

    fn instruction(&self, inst: &Inst, returns: Id) -> Check {
        let first = inst.arg(0);
        match inst.op {
            Op::Variable => {
                fault(!is_local(inst), inst.id, "must have the Function storage class").and(self.variable(inst))
            }
            Op::Load => self.pointee(first)?.map_or(Ok(()), |pointee| self.result_is(inst, pointee)),
            Op::Store => self.pointee(first)?.map_or(Ok(()), |pointee| self.has_type(inst.arg(1), pointee)),
            Op::CopyMemory => self.pointee(first).and(self.pointee(inst.arg(1))).map(|_| ()),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(inst, 1),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.access_chain(inst, 2),
            // A long vector's size can be a specialisation constant, which these checks cannot count.
            Op::Select | Op::CompositeConstruct | Op::VectorShuffle if self.has_long_vectors() => Ok(()),
            Op::CopyObject => self.has_type(first, inst.ty),
            Op::CopyLogical => fault(
                !self.match_logically(self.type_of(first)?, inst.ty),
                first,
                "differs in structure from the result",
            ),
            Op::Phi => inst.args.iter().step_by(2).try_for_each(|&value| self.has_type(value, inst.ty)),
            Op::Select => {
                self.is_of(first, Op::TypeBool)?;
                inst.args_from(1).iter().try_for_each(|&value| self.has_type(value, inst.ty))
            }
            Op::CompositeConstruct if self.op_of(inst.ty) == Op::TypeVector => self.vector_construct(inst),
            Op::CompositeConstruct => self.constituents(inst),
            Op::CompositeExtract => self.result_is(inst, self.part_at(first, inst.args_from(1))?),
            Op::CompositeInsert => {
                self.has_type(inst.arg(1), inst.ty)?;
                self.has_type(first, self.part_at(inst.arg(1), inst.args_from(2))?)
            }
            Op::VectorShuffle => self.shuffle(inst),
            Op::VectorTimesScalar | Op::MatrixTimesScalar | Op::VectorInsertDynamic => self.has_type(first, inst.ty),
            Op::Dot => {
                self.has_type(inst.arg(1), self.type_of(first)?).and(self.result_is(inst, self.part_at(first, &[0])?))
            }
            Op::FunctionCall => self.call(inst),
            Op::ReturnValue => self.has_type(first, returns),
            Op::Return => {
                fault(self.op_of(returns) != Op::TypeVoid, returns, "is the return type, so a value is needed")
            }
            Op::BranchConditional => fault(self.op_of(self.type_of(first)?) != Op::TypeBool, first, "is not a boolean"),
            Op::Switch => fault(self.op_of(self.type_of(first)?) != Op::TypeInt, first, "is not an integer"),
            Op::ExtInst => self.extended(inst),
            _ => self.operation(inst).unwrap_or_else(|| self.arithmetic(inst)),
        }
    }

    /// Whatever its own rules leave unchecked. The optimiser removes a block or a function that is only named so.
    fn takes_values(&self, inst: &Inst) -> Check {
        let takes_labels = inst.is_terminator() || matches!(inst.op, Op::Phi | Op::SelectionMerge | Op::LoopMerge);
        if takes_labels || inst.is_extended() || inst.op == Op::Line {
            return Ok(());
        }
        let is_right = |id| match self.op_of(id) {
            Op::Label => false,
            // The grammar does not say which of their operands are types or functions.
            _ if inst.op as u32 >= grammar::FIRST_VENDOR_OPCODE => true,
            Op::Function => inst.op == Op::FunctionCall || grammar::describe(inst.op).name.contains("Kernel"),
            _ => self.type_of(id).is_ok(),
        };
        let mut outcome = Ok(());
        inst.for_each_id(|id| {
            if !is_right(id) {
                outcome = fault(true, id, "is not a value");
            }
        });
        outcome
    }

    /// `None` for an untyped pointer.
    pub(super) fn pointee(&self, pointer: Id) -> Check<Option<Id>> {
        let ty = self.type_of(pointer)?;
        fault(!self.is_pointer(ty), pointer, "is not a pointer")?;
        Ok(self.definitions.get(ty).filter(|ty| ty.op == Op::TypePointer).map(|ty| ty.arg(1)))
    }

    /// How many parts a composite type has, where that is known.
    fn part_count(&self, ty: &Inst) -> Option<u32> {
        match ty.op {
            Op::TypeVector | Op::TypeMatrix => Some(ty.arg(1)),
            Op::TypeArray => self.definitions.constant(ty.arg(1)),
            Op::TypeStruct => Some(ty.args.len() as u32),
            _ => None,
        }
    }

    /// Whether two types differ only in the decorations of their arrays and structs.
    fn match_logically(&self, from: Id, to: Id) -> bool {
        let (mut pending, mut seen) = (vec![(from, to)], rustc_hash::FxHashSet::default());
        while let Some((from, to)) = pending.pop() {
            if from == to || !seen.insert((from, to)) {
                continue;
            }
            let Some((from, to)) = self.definitions.get(from).zip(self.definitions.get(to)) else { return false };
            let parts = match from.op {
                _ if from.op != to.op || self.part_count(from) != self.part_count(to) => return false,
                Op::TypeArray => 1,
                Op::TypeStruct => from.args.len(),
                _ => return false,
            };
            pending.extend(from.args.iter().copied().zip(to.args.iter().copied()).take(parts));
        }
        true
    }

    /// The type of a part of a composite type. Only a struct needs the index.
    fn part(&self, ty: Id, index: Option<u32>) -> Option<Id> {
        let ty = self.definitions.get(ty)?;
        match ty.op {
            Op::TypeStruct => ty.args.get(index? as usize).copied(),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => Some(ty.arg(0)),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT => Some(ty.arg(0)),
            Op::TypeNodePayloadArrayAMDX | Op::TypeTensorARM => Some(ty.arg(0)),
            _ => None,
        }
    }

    fn part_at(&self, composite: Id, indices: &[u32]) -> Check<Id> {
        indices.iter().try_fold(self.type_of(composite)?, |ty, &index| {
            let count = self.definitions.get(ty).and_then(|ty| self.part_count(ty));
            let part = self.part(ty, Some(index)).filter(|_| count.is_none_or(|count| index < count));
            part.ok_or_else(|| (composite, format!("has no part {index} in its {}", self.name(ty))))
        })
    }

    fn access_chain(&self, inst: &Inst, first_index: usize) -> Check {
        let Some(mut ty) = self.pointee(inst.arg(0))? else { return Ok(()) };
        for &index in inst.args_from(first_index) {
            fault(self.op_of(self.type_of(index)?) != Op::TypeInt, index, "is not an integer")?;
            let part = self.part(ty, self.definitions.constant(index));
            ty = part.ok_or_else(|| (index, format!("doesn't select a part of {}", self.name(ty))))?;
        }
        let class = self.definitions.type_of(inst.arg(0)).map_or(0, |base| base.arg(0));
        let result = self.definitions.get(inst.ty).filter(|result| result.op == Op::TypePointer);
        if result.is_some_and(|result| result.args[..] == [class, ty]) {
            return Ok(());
        }
        Err((inst.ty, format!("must be a pointer to {}, in the base's storage class", self.name(ty))))
    }

    /// Checks a composite that is given one operand for each part.
    pub(super) fn constituents(&self, inst: &Inst) -> Check {
        let count = self.definitions.get(inst.ty).and_then(|ty| self.part_count(ty));
        fault(count.is_some_and(|count| count as usize != inst.args.len()), inst.ty, "has another number of parts")?;
        inst.args.iter().zip(0..).try_for_each(|(&part, index)| match self.part(inst.ty, Some(index)) {
            Some(_) if self.op_of(inst.ty) == Op::TypeTensorARM => Ok(()),
            Some(ty) => self.has_type(part, ty),
            None => fault(true, inst.ty, "is not a composite type"),
        })
    }

    /// How many components `value` brings to a vector of the type `vector`.
    fn components(&self, value: Id, vector: Id) -> Check<u32> {
        let (ty, component) = (self.type_of(value)?, self.part(vector, None).unwrap_or(NO_ID));
        match self.definitions.get(ty) {
            Some(ty) if ty.op == Op::TypeVector && ty.arg(0) == component => Ok(ty.arg(1).min(u32::from(u16::MAX))),
            _ => self.has_type(value, component).map(|()| 1),
        }
    }

    fn vector_construct(&self, inst: &Inst) -> Check {
        let given = inst.args.iter().map(|&part| self.components(part, inst.ty)).sum::<Check<u32>>()?;
        let wanted = self.definitions.get(inst.ty).and_then(|ty| self.part_count(ty));
        fault(wanted != Some(given), inst.ty, "has another number of components")
    }

    fn shuffle(&self, inst: &Inst) -> Check {
        let result = self.definitions.get(inst.ty).filter(|ty| ty.op == Op::TypeVector);
        let Some(result) = result else {
            return fault(self.op_of(inst.ty) != Op::TypeVectorIdEXT, inst.ty, "is not a vector");
        };
        fault(result.arg(1) as usize != inst.args_from(2).len(), inst.ty, "has another number of components")?;
        let mut available = 0;
        for vector in [inst.arg(0), inst.arg(1)] {
            fault(self.op_of(self.type_of(vector)?) != Op::TypeVector, vector, "is not a vector")?;
            available += self.components(vector, inst.ty)?;
        }
        let is_beyond = |&lane: &u32| lane >= available && lane != u32::MAX;
        fault(inst.args_from(2).iter().any(is_beyond), inst.id, "selects a component that its operands lack")
    }

    fn call(&self, inst: &Inst) -> Check {
        let callee = self.definitions.get(inst.arg(0)).filter(|callee| callee.op == Op::Function);
        let Some(ty) = callee.and_then(|callee| self.definitions.get(callee.arg(1))) else {
            return fault(true, inst.arg(0), "is not a function");
        };
        self.result_is(inst, ty.arg(0))?;
        fault(ty.args.len() != inst.args.len(), inst.arg(0), "takes another number of arguments")?;
        inst.args.iter().zip(&ty.args).skip(1).try_for_each(|(&argument, &ty)| self.has_type(argument, ty))
    }

    fn extended(&self, inst: &Inst) -> Check {
        let import = self.definitions.get(inst.arg(0)).filter(|import| import.op == Op::ExtInstImport);
        let Some(import) = import else { return fault(true, inst.arg(0), "is not an OpExtInstImport") };
        let name = import.string(0);
        let Some(set) = ExtendedSet::named(&name) else {
            let operands = if describes(&name) { &[] } else { inst.args_from(2) };
            return operands.iter().try_for_each(|&operand| self.type_of(operand).map(|_| ()));
        };
        if name != grammar::GLSL_STD_450 {
            return Ok(());
        }
        let Some(extended) = set.by_number(inst.arg(1)) else {
            return fault(true, import.id, "has no such instruction");
        };
        let mut expected = Expected::new(extended.operands);
        let fits = inst.args_from(2).iter().all(|_| expected.next().is_some()) && expected.missing().is_none();
        if !fits {
            return Err((inst.id, format!("gives {} the wrong number of operands", extended.name)));
        }
        let is_uniform = takes_its_result_type(extended.name);
        inst.args_from(2).iter().try_for_each(|&operand| {
            if is_uniform { self.has_type(operand, inst.ty) } else { self.type_of(operand).map(|_| ()) }
        })
    }

    fn shape(&self, ty: Id) -> Option<Shape> {
        let ty = self.definitions.get(ty)?;
        let (scalar, count) =
            if ty.op == Op::TypeVector { (self.definitions.get(ty.arg(0))?, ty.arg(1)) } else { (ty, 1) };
        matches!(scalar.op, Op::TypeBool | Op::TypeInt | Op::TypeFloat).then(|| Shape {
            scalar: scalar.op,
            width: scalar.arg(0),
            count,
        })
    }

    fn shape_of_sort(&self, ty: Id, scalar: Op, blamed: Id) -> Check<Shape> {
        let sort = match scalar {
            Op::TypeBool => "a boolean",
            Op::TypeInt => "an integer",
            _ => "a floating-point",
        };
        self.shape(ty)
            .filter(|shape| shape.scalar == scalar)
            .ok_or_else(|| (blamed, format!("is not {sort} scalar or vector")))
    }

    pub(super) fn is_of(&self, value: Id, scalar: Op) -> Check<Shape> {
        self.shape_of_sort(self.type_of(value)?, scalar, value)
    }

    fn arithmetic(&self, inst: &Inst) -> Check {
        let Some((takes, gives, widths)) = component_wise(inst.op) else { return Ok(()) };
        // Cooperative matrices and vectors reuse these opcodes, with rules of their own.
        if self.op_of(inst.ty) as u32 >= grammar::FIRST_VENDOR_OPCODE || self.has_long_vectors() {
            return Ok(());
        }
        let result = self.shape_of_sort(inst.ty, gives, inst.ty)?;
        let first = self.is_of(inst.arg(0), takes)?;
        for &operand in &inst.args {
            let shape = self.is_of(operand, takes)?;
            fault(shape.count != result.count, operand, "has another number of components than the result")?;
            let model = if takes == gives { result } else { first };
            fault(widths == Widths::Equal && shape.width != model.width, operand, "has the wrong width")?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Widths {
    Equal,
    Any,
}

/// For an operation on each component, the sort of scalar that it takes and the sort that it gives.
fn component_wise(op: Op) -> Option<(Op, Op, Widths)> {
    use Op::*;
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    Some(match op {
        FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod | QuantizeToF16 => (TypeFloat, TypeFloat, Widths::Equal),
        SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod => (TypeInt, TypeInt, Widths::Equal),
        BitwiseOr | BitwiseXor | BitwiseAnd | Not | BitReverse => (TypeInt, TypeInt, Widths::Equal),
        ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical => (TypeInt, TypeInt, Widths::Any),
        UConvert | SConvert | BitCount => (TypeInt, TypeInt, Widths::Any),
        FConvert => (TypeFloat, TypeFloat, Widths::Any),
        ConvertFToU | ConvertFToS => (TypeFloat, TypeInt, Widths::Any),
        ConvertSToF | ConvertUToF => (TypeInt, TypeFloat, Widths::Any),
        IsNan | IsInf => (TypeFloat, TypeBool, Widths::Any),
        _ if within(LogicalEqual, LogicalNot) => (TypeBool, TypeBool, Widths::Any),
        _ if within(IEqual, SLessThanEqual) => (TypeInt, TypeBool, Widths::Equal),
        _ if within(FOrdEqual, FUnordGreaterThanEqual) => (TypeFloat, TypeBool, Widths::Equal),
        _ if within(DPdx, FwidthCoarse) => (TypeFloat, TypeFloat, Widths::Equal),
        _ => return None,
    })
}

/// Whether every operand of this GLSL.std.450 instruction has the type of its result.
fn takes_its_result_type(name: &str) -> bool {
    let names = "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan \
                 Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt MatrixInverse \
                 FMin FMax FClamp FMix Step SmoothStep Fma Cross Normalize FaceForward Reflect NMin NMax NClamp";
    names.split(' ').any(|known| known == name)
}
