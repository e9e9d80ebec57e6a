//! Runs functions on unknown inputs. Both ways of a branch are taken, and where they meet, selects join their values.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir::cfg::{Cfg, Dominators, Edges};
use ir::{Block, EntryPoint, Function, Id, Inst, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

use super::graph::{Destination, Graph, Lane, Lanes};
use super::instruction::{Opcode, Stage};
use super::interface::Interface;
use super::map::Binding;
use super::operations::Operation;
use super::value::Value;
use super::vector::Vector;
use crate::Failure;
use crate::targets::obstacle;

/// As many as the largest program has instructions.
const MOST_ROUNDS: u32 = 2048;
/// Instructions run and nodes made, together. It is far more than any program that fits needs.
const MOST_WORK: usize = 500_000;
const DEEPEST_CALLS: usize = 256;

/// A condition, and the truth that it has.
type Assumption = (Lane, bool);

/// The invocations that have come the same way, as far as it matters.
#[derive(Clone, Default)]
struct Path {
    assumptions: Vec<Assumption>,
    /// What the variables that can be written hold.
    memory: FxHashMap<Id, Value>,
    /// The results that other blocks of the function use, and under [`NO_ID`] what it returns.
    results: FxHashMap<Id, Value>,
}

/// What is worked out once for each function.
struct Plan<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    /// The block of each result that outlives it, or that is a phi.
    homes: FxHashMap<Id, u32>,
}

pub(super) struct Machine<'a, 'i> {
    graph: &'a Graph,
    interface: &'i mut Interface<'a>,
    plans: FxHashMap<Id, Rc<Plan<'a>>>,
    /// The results that need no path: constants, parameters, and those that only their own block uses.
    results: FxHashMap<Id, Value>,
    is_discarded: Vector<'a>,
    /// How many paths have ended in a discard.
    ended: usize,
    steps: usize,
    depth: usize,
    cancelled: &'a AtomicBool,
}

impl<'a, 'i> Machine<'a, 'i> {
    /// Leaves in the graph what the entry point writes.
    pub fn run(
        graph: &'a Graph,
        interface: &'i mut Interface<'a>,
        entry: &EntryPoint,
        cancelled: &'a AtomicBool,
    ) -> Result<Vec<Binding>, Failure> {
        let (editor, is_discarded) = (interface.editor, graph.vector(0.0));
        let (plans, results) = Default::default();
        let mut machine =
            Machine { graph, interface, plans, results, is_discarded, ended: 0, steps: 0, depth: 0, cancelled };
        let mut path = Path::default();
        for variable in [StorageClass::Private, StorageClass::Output].map(|class| editor.variables(class)).concat() {
            machine.declare(&variable, &mut path)?;
        }
        let memory = machine.call(entry.function, Vec::new(), path.clone())?.unwrap_or(path).memory;
        if machine.is_discarded.lanes != Lanes::from(0.0) {
            graph.add([(-machine.is_discarded).whole(Opcode::Kil, Lanes::default())], Destination::Nowhere);
        }
        machine.interface.write_outputs(graph, &entry.interface, &memory)
    }

    /// `None` if no invocation comes back.
    fn call(&mut self, function: Id, arguments: Vec<Value>, mut path: Path) -> Result<Option<Path>, Failure> {
        let plan = self.plan(function).ok_or_else(|| obstacle("a function has no body"))?;
        self.depth += 1;
        if self.depth > DEEPEST_CALLS {
            return Err(obstacle("it has no recursion"));
        }
        self.results.extend(plan.function.parameters.iter().map(|parameter| parameter.id).zip(arguments));
        path.results.clear();
        // By rank, so that a block waits for all that leads to it, and what follows a loop for its last round.
        let mut waiting = BTreeMap::from([(0, path)]);
        let (mut returned, mut rounds) = (None, FxHashMap::default());
        while let Some((rank, path)) = waiting.pop_first() {
            let block = &plan.function.blocks[plan.cfg.order[rank as usize] as usize];
            for (label, mut path) in self.run_block(&plan, block, path)? {
                let Some(target) = plan.cfg.block(label) else {
                    returned = Some(self.join(returned, path)?);
                    continue;
                };
                let to = plan.cfg.rank[target as usize];
                let round = rounds.entry(to).and_modify(|round| *round = if to <= rank { *round + 1 } else { 0 });
                if *round.or_insert(0) > MOST_ROUNDS {
                    return Err(obstacle(format!(
                        "its loops are unrolled, and one is not sure to end within {MOST_ROUNDS} rounds; \
                         give it a constant bound, and `break` out early"
                    )));
                }
                self.enter(&plan, block.label, target, &mut path)?;
                let joined = self.join(waiting.remove(&to), path)?;
                waiting.insert(to, joined);
            }
        }
        self.depth -= 1;
        let locals = plan.function.blocks[0].insts.iter().filter(|inst| inst.is_variable());
        returned.iter_mut().for_each(|path| locals.clone().for_each(|local| drop(path.memory.remove(&local.id))));
        Ok(returned)
    }

    fn plan(&mut self, id: Id) -> Option<Rc<Plan<'a>>> {
        if !self.plans.contains_key(&id) {
            let function = self.interface.editor.module.functions.iter().find(|it| it.id() == id && !it.is_import())?;
            let cfg = Cfg::new(function, Edges::Structural);
            let dominators = Dominators::new(&Cfg::new(function, Edges::Branches));
            self.plans.insert(id, Rc::new(Plan { function, cfg, dominators, homes: homes(function) }));
        }
        self.plans.get(&id).cloned()
    }

    /// Gives the phis their values, and forgets the results that `target` cannot use.
    fn enter(&mut self, plan: &Plan, from: Id, target: u32, path: &mut Path) -> Result<(), Failure> {
        let mut phis = Vec::new();
        for phi in plan.function.blocks[target as usize].insts.iter().take_while(|inst| inst.op == Op::Phi) {
            let incoming = phi.args.chunks(2).find(|pair| pair.last() == Some(&from)).map_or(NO_ID, |pair| pair[0]);
            phis.push((phi.id, self.value(incoming, path)?));
        }
        let is_usable = |&home: &u32| home != target && plan.dominators.dominates(home, target);
        path.results.retain(|id, _| plan.homes.get(id).is_some_and(is_usable));
        path.results.extend(phis);
        self.steps += path.results.len() / 8;
        Ok(())
    }

    /// The labels that come next, each with those who go there. A return goes to [`NO_ID`].
    fn run_block(&mut self, plan: &Plan, block: &Block, mut path: Path) -> Result<Vec<(Id, Path)>, Failure> {
        for inst in block.insts.iter().filter(|inst| !matches!(inst.op, Op::Phi | Op::SelectionMerge | Op::LoopMerge)) {
            self.take_step(inst)?;
            let result = match inst.op {
                _ if inst.is_terminator() => return self.branch(inst, path),
                Op::FunctionCall => {
                    let arguments = self.values(inst.args_from(1), &path)?;
                    let (results, assumptions) = (std::mem::take(&mut path.results), path.assumptions.clone());
                    let ended = self.ended;
                    let Some(mut returned) = self.call(inst.arg(0), arguments, path)? else { return Ok(Vec::new()) };
                    let result = returned.results.remove(&NO_ID);
                    let assumptions = if ended == self.ended { assumptions } else { returned.assumptions };
                    path = Path { assumptions, memory: returned.memory, results };
                    result
                }
                _ => self.execute(inst, &mut path)?,
            };
            let results = if plan.homes.contains_key(&inst.id) { &mut path.results } else { &mut self.results };
            results.extend(result.map(|value| (inst.id, value)));
        }
        Ok(Vec::new())
    }

    fn take_step(&mut self, inst: &Inst) -> Result<(), Failure> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Failure::Cancelled);
        }
        self.steps += 1;
        if self.steps + self.graph.size() > MOST_WORK {
            return Err(obstacle(format!("unrolled, the shader has more than {MOST_WORK} operations")));
        }
        if inst.position != ir::NO_POSITION {
            self.graph.position.set(inst.position);
        }
        Ok(())
    }

    fn execute(&mut self, inst: &Inst, path: &mut Path) -> Result<Option<Value>, Failure> {
        match inst.op {
            Op::Variable => self.declare(inst, path)?,
            Op::Load => return self.load(inst.arg(0), path).map(Some),
            Op::Store => self.value(inst.arg(1), path).and_then(|value| self.store(inst.arg(0), &value, path))?,
            Op::CopyMemory => self.load(inst.arg(1), path).and_then(|value| self.store(inst.arg(0), &value, path))?,
            Op::DemoteToHelperInvocation => self.discard(path),
            Op::ExtInst if self.interface.editor.module.import(ir::grammar::GLSL_STD_450) != Some(inst.arg(0)) => {
                return Err(obstacle("it has no debug output or vendors' functions"));
            }
            Op::Nop => {}
            _ => return self.evaluate(inst, path).map(Some),
        }
        Ok(None)
    }

    fn evaluate(&mut self, inst: &Inst, path: &Path) -> Result<Value, Failure> {
        let mut ids = Vec::new();
        inst.for_each_id(|id| ids.push(id));
        let operands = self.values(&ids[usize::from(inst.is_extended())..], path)?;
        Operation { graph: self.graph, interface: self.interface, inst, operands }.evaluate()
    }

    fn declare(&mut self, variable: &Inst, path: &mut Path) -> Result<(), Failure> {
        let contents = match variable.args.get(1) {
            Some(&initialiser) => self.value(initialiser, path)?,
            None => self.interface.filled(self.interface.editor.pointee(variable.ty), Lane::Undefined)?,
        };
        path.memory.insert(variable.id, contents);
        self.results.insert(variable.id, Value::Pointer(variable.id, Rc::default()));
        Ok(())
    }

    fn values(&mut self, ids: &[Id], path: &Path) -> Result<Vec<Value>, Failure> {
        ids.iter().map(|&id| self.value(id, path)).collect()
    }

    fn value(&mut self, id: Id, path: &Path) -> Result<Value, Failure> {
        if let Some(value) = path.results.get(&id).or_else(|| self.results.get(&id)) {
            return Ok(value.clone());
        }
        let global = self.interface.editor.global(id);
        let value = match global.op {
            Op::Variable => Value::Pointer(id, Rc::default()),
            // AGAL cannot be specialised, so these have their defaults.
            Op::SpecConstantOp => {
                let op = Op::from_u32(global.arg(0)).unwrap_or(Op::Nop);
                self.evaluate(&Inst::new(op, global.ty, id, global.args_from(1)), path)?
            }
            _ => self.evaluate(global, path)?,
        };
        self.results.insert(id, value.clone());
        Ok(value)
    }

    fn place(&mut self, pointer: Id, path: &Path) -> Result<(Id, Rc<[Lane]>), Failure> {
        match self.value(pointer, path)? {
            Value::Pointer(variable, indices) => Ok((variable, indices)),
            _ => Err(obstacle("it has no buffer references")),
        }
    }

    fn load(&mut self, pointer: Id, path: &Path) -> Result<Value, Failure> {
        let (variable, indices) = self.place(pointer, path)?;
        let contents = path.memory.get(&variable).cloned().map_or_else(|| self.interface.contents(variable), Ok)?;
        contents.read(self.graph, &indices, self.interface.stage == Stage::Vertex)
    }

    fn store(&mut self, pointer: Id, value: &Value, path: &mut Path) -> Result<(), Failure> {
        let (variable, indices) = self.place(pointer, path)?;
        let contents = path.memory.get_mut(&variable).ok_or_else(|| obstacle("it has no storage buffers"))?;
        *contents = contents.with(self.graph, &indices, value)?;
        Ok(())
    }

    fn discard(&mut self, path: &Path) {
        self.is_discarded = either(self.is_discarded, self.all(&path.assumptions));
    }

    fn branch(&mut self, inst: &Inst, mut path: Path) -> Result<Vec<(Id, Path)>, Failure> {
        // Each label with the condition on which it is taken, and then the one for the rest.
        let (mut cases, otherwise) = match inst.op {
            Op::Branch => (Vec::new(), inst.arg(0)),
            Op::BranchConditional => {
                (vec![(inst.arg(1), self.graph.vector(self.value(inst.arg(0), &path)?.lanes()))], inst.arg(2))
            }
            Op::Switch => {
                let selector = self.graph.vector(self.value(inst.arg(0), &path)?.lanes());
                let case = |pair: &[u32]| (pair[1], selector.equals(pair[0].cast_signed() as f32));
                (inst.args_from(2).chunks_exact(2).map(case).collect(), inst.arg(1))
            }
            Op::Return | Op::ReturnValue => {
                let result = self.values(&inst.args, &path)?.pop();
                path.results = result.map(|value| (NO_ID, value)).into_iter().collect();
                (Vec::new(), NO_ID)
            }
            Op::Kill | Op::TerminateInvocation => {
                self.discard(&path);
                self.ended += 1;
                return Ok(Vec::new());
            }
            _ => return Ok(Vec::new()),
        };
        cases.retain(|(label, _)| *label != otherwise);
        let mut next = Vec::new();
        for (label, condition) in cases {
            let condition = condition.lanes.at(0);
            let assumed = || path.assumptions.iter().find(|(lane, _)| *lane == condition).map(|(_, truth)| *truth);
            match condition.number().map(|number| number != 0.0).or_else(assumed) {
                Some(true) => return Ok(next.into_iter().chain([(label, path)]).collect()),
                Some(false) => {}
                None => {
                    let assumptions = [&path.assumptions[..], &[(condition, true)]].concat();
                    next.push((
                        label,
                        Path { assumptions, memory: path.memory.clone(), results: path.results.clone() },
                    ));
                    path.assumptions.push((condition, false));
                }
            }
        }
        next.push((otherwise, path));
        Ok(next)
    }

    fn all(&self, assumptions: &[Assumption]) -> Vector<'a> {
        let holds =
            |&(lane, truth): &Assumption| if truth { self.graph.vector(lane) } else { !self.graph.vector(lane) };
        assumptions.iter().map(holds).fold(self.graph.vector(1.0), |all, one| all * one)
    }

    /// No invocation is on both paths.
    fn join(&mut self, earlier: Option<Path>, mut path: Path) -> Result<Path, Failure> {
        let Some(earlier) = earlier else { return Ok(path) };
        let shared = earlier.assumptions.iter().zip(&path.assumptions).take_while(|(a, b)| a == b).count();
        let (these, those) = (&earlier.assumptions[shared..], path.assumptions.split_off(shared));
        let fork = these.first().filter(|(lane, _)| those.first().is_some_and(|other| other.0 == *lane));
        let (condition, is_earlier) = fork.copied().unwrap_or_else(|| (self.all(these).lanes[0], true));
        if fork.is_none() || these.len() + those.len() > 2 {
            path.assumptions.push((either(self.all(these), self.all(&those)).lanes[0], true));
        }
        self.steps += (shared + those.len() + path.memory.len()) / 16;
        for (mine, theirs) in [(&mut path.memory, &earlier.memory), (&mut path.results, &earlier.results)] {
            for (value, other) in mine.iter_mut().filter_map(|(id, value)| Some((value, theirs.get(id)?))) {
                let (yes, no) = if is_earlier { (other, &*value) } else { (&*value, other) };
                *value = Value::select(self.graph.vector(condition), yes, no)?;
            }
        }
        Ok(path)
    }
}

fn either<'g>(one: Vector<'g>, other: Vector<'g>) -> Vector<'g> {
    if one.lanes == Lanes::from(0.0) { other } else { one.max(other) }
}

fn homes(function: &Function) -> FxHashMap<Id, u32> {
    let insts =
        || (0..).zip(&function.blocks).flat_map(|(home, block)| block.insts.iter().map(move |inst| (home, inst)));
    let mut homes: FxHashMap<Id, u32> =
        insts().filter(|(_, inst)| inst.id != NO_ID).map(|(home, inst)| (inst.id, home)).collect();
    let mut lasting = FxHashSet::default();
    for (block, inst) in insts() {
        lasting.extend((inst.op == Op::Phi).then_some(inst.id));
        inst.for_each_id(|id| lasting.extend((inst.op == Op::Phi || homes.get(&id) != Some(&block)).then_some(id)));
    }
    homes.retain(|id, _| lasting.contains(id));
    homes
}
