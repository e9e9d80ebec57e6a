//! Operations on floats, with constants folded and repeats shared. Floats that are computed together stay together.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use ir::Position;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instruction::{Component, Opcode, Register, Sampling};

/// How large an input is taken to be, in judging whether what is made of it is finite.
const LARGEST_INPUT: f32 = 1e9;

/// One float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// It reads as 0, and loses every select.
    #[default]
    Undefined,
    /// By its bits. It is finite.
    Literal(u32),
    /// Of the interface's inputs.
    Input(u32, Component),
    /// Of the interface's slots.
    Uniform(u32, Component),
    /// Of the nodes.
    Result(u32, Component),
}

impl Lane {
    pub fn of(number: f32) -> Lane {
        Lane::Literal((number + 0.0).to_bits())
    }

    pub fn number(self) -> Option<f32> {
        match self {
            Lane::Undefined => Some(0.0),
            Lane::Literal(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    /// It is equal for lanes that one operand can read.
    pub fn home(self) -> Lane {
        match self {
            Lane::Undefined | Lane::Literal(_) => Lane::Undefined,
            Lane::Input(input, _) => Lane::Input(input, 0),
            Lane::Uniform(slot, _) => Lane::Uniform(slot, 0),
            Lane::Result(node, _) => Lane::Result(node, 0),
        }
    }

    pub fn is_constant(self) -> bool {
        !matches!(self, Lane::Input(..) | Lane::Result(..))
    }
}

/// Up to four. More are dropped, which no valid module asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Lanes {
    all: [Lane; 4],
    count: u8,
}

impl Lanes {
    pub fn one(lane: Lane) -> Lanes {
        [lane].into_iter().collect()
    }

    /// A scalar has every index.
    pub fn at(&self, index: usize) -> Lane {
        self.get(if self.count == 1 { 0 } else { index }).copied().unwrap_or_default()
    }

    pub fn share_a_home(&self) -> bool {
        self.iter().all(|lane| lane.home() == self.all[0].home())
    }
}

impl Deref for Lanes {
    type Target = [Lane];

    fn deref(&self) -> &[Lane] {
        &self.all[..self.count.into()]
    }
}

impl FromIterator<Lane> for Lanes {
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Lanes {
        let mut result = Lanes::default();
        for (place, lane) in result.all.iter_mut().zip(lanes) {
            *place = lane;
            result.count += 1;
        }
        result
    }
}

/// How one float is computed. The lanes of each operand share a home.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub opcode: Opcode,
    pub first: Lanes,
    pub second: Lanes,
    pub indexing: Option<Indexing>,
    pub sampling: Option<Sampling>,
}

/// Makes a `mov` read a later slot than it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Indexing {
    pub offset: Lane,
    /// The largest that the offset may be.
    pub reach: u32,
}

impl Step {
    pub fn new(opcode: Opcode, first: Lanes, second: Lanes) -> Step {
        Step { opcode, first, second, indexing: None, sampling: None }
    }

    pub fn copy(lane: Lane) -> Step {
        Step::new(Opcode::Mov, Lanes::one(lane), Lanes::default())
    }

    pub fn operands(&self) -> impl Iterator<Item = Lane> {
        self.first.iter().chain(self.second.iter()).copied().chain(self.indexing.map(|indexing| indexing.offset))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Destination {
    Temporary,
    Output(Register),
    /// For `kil`.
    Nowhere,
}

/// Floats that live in one register.
#[derive(Clone, Debug)]
pub(super) struct Node {
    /// `None` for one that nothing reads.
    pub steps: SmallVec<[Option<Step>; 1]>,
    pub destination: Destination,
    pub position: Position,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: RefCell<Vec<Node>>,
    known: RefCell<FxHashMap<Step, Lane>>,
    gathered: RefCell<FxHashMap<Lanes, Lanes>>,
    /// For each node, the largest magnitude that a lane can have.
    bounds: RefCell<Vec<f32>>,
    /// Of the nodes to come.
    pub position: Cell<Position>,
}

impl Graph {
    pub fn take_nodes(&self) -> Vec<Node> {
        self.nodes.take()
    }

    pub fn size(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn add(&self, steps: impl IntoIterator<Item = Step>, destination: Destination) -> Lanes {
        let steps: SmallVec<_> = steps.into_iter().map(Some).collect();
        let bound = steps.iter().flatten().map(|step| self.bound_of_step(step)).fold(0.0, f32::max);
        let lanes =
            (0..steps.len() as Component).map(|component| Lane::Result(self.size() as u32, component)).collect();
        self.bounds.borrow_mut().push(bound);
        self.nodes.borrow_mut().push(Node { steps, destination, position: self.position.get() });
        lanes
    }

    /// One result for each step. Those that are new share a node.
    pub fn compute(&self, steps: impl Iterator<Item = Result<Lane, Step>>) -> Lanes {
        let steps: SmallVec<[_; 4]> = steps.collect();
        let mut new = SmallVec::<[Step; 4]>::new();
        for step in steps.iter().filter_map(|step| step.err()) {
            if !new.contains(&step) && !self.known.borrow().contains_key(&step) {
                new.push(step);
            }
        }
        if !new.is_empty() {
            let lanes = self.add(new.iter().copied(), Destination::Temporary);
            self.known.borrow_mut().extend(new.into_iter().zip(lanes.iter().copied()));
        }
        steps.into_iter().map(|step| step.unwrap_or_else(|step| self.known.borrow()[&step])).collect()
    }

    /// For an opcode with a fixed result.
    pub fn compute_whole(&self, step: Step, count: Component) -> Lanes {
        let known = self.known.borrow().get(&step).copied();
        let first = known.unwrap_or_else(|| self.add((0..count).map(|_| step), Destination::Temporary)[0]);
        self.known.borrow_mut().insert(step, first);
        let Lane::Result(node, _) = first else { return Lanes::default() };
        (0..count).map(|component| Lane::Result(node, component)).collect()
    }

    /// `second` is empty for an opcode with one operand.
    pub fn componentwise(&self, opcode: Opcode, first: Lanes, second: Lanes) -> Lanes {
        let pairs = || (0..first.len().max(second.len())).map(|at| (first.at(at), second.at(at)));
        // An instruction may not read constant registers alone.
        let needs_copy = |&(a, b): &(Lane, Lane)| a.is_constant() && b.is_constant() && fold(opcode, a, b).is_none();
        let copies =
            self.compute(pairs().map(|pair| if needs_copy(&pair) { Err(Step::copy(pair.0)) } else { Ok(pair.0) }));
        let step = |a, b| Step::new(opcode, Lanes::one(a), if second.is_empty() { second } else { Lanes::one(b) });
        self.compute(pairs().zip(copies.iter()).map(|((a, b), &copy)| fold(opcode, a, b).ok_or_else(|| step(copy, b))))
    }

    /// The same floats, where one operand can read them.
    pub fn gather(&self, lanes: Lanes) -> Lanes {
        if lanes.share_a_home() { lanes } else { self.copy(lanes) }
    }

    /// The same floats, in one temporary register.
    pub fn copy(&self, lanes: Lanes) -> Lanes {
        let known = self.gathered.borrow().get(&lanes).copied();
        let copy = known.unwrap_or_else(|| self.add(lanes.iter().copied().map(Step::copy), Destination::Temporary));
        self.gathered.borrow_mut().insert(lanes, copy);
        copy
    }

    /// Whether it is surely neither infinite nor NaN, even on a path that is not taken.
    pub fn is_finite(&self, lane: Lane) -> bool {
        self.bound(lane).is_finite()
    }

    fn bound(&self, lane: Lane) -> f32 {
        match lane {
            Lane::Result(node, _) => self.bounds.borrow()[node as usize],
            _ => lane.number().map_or(LARGEST_INPUT, f32::abs),
        }
    }

    fn bound_of_step(&self, step: &Step) -> f32 {
        use Opcode::*;
        let [a, b] = [step.first, step.second].map(|lanes| lanes.iter().map(|&it| self.bound(it)).fold(0.0, f32::max));
        match step.opcode {
            Sge | Slt | Seq | Sne | Sat => 1.0,
            Tex => LARGEST_INPUT,
            _ if !a.is_finite() || !b.is_finite() || step.indexing.is_some() => f32::INFINITY,
            Frc | Sin | Cos => 1.0,
            Mov | Abs | Neg | Min | Max => a.max(b),
            Add | Sub => a + b,
            Mul => a * b,
            Dp3 | Dp4 | Crs => 4.0 * a * b,
            Ddx | Ddy => 2.0 * a,
            _ => f32::INFINITY,
        }
    }
}

fn fold(opcode: Opcode, a: Lane, b: Lane) -> Option<Lane> {
    use Opcode::*;
    let (x, y) = match (opcode, a.number(), b.number()) {
        (_, Some(x), Some(y)) => (x, y),
        (Add, Some(0.0), _) | (Mul, Some(1.0), _) => return Some(b),
        (Add | Sub, _, Some(0.0)) | (Mul | Div | Pow, _, Some(1.0)) => return Some(a),
        (Mul, Some(0.0), _) | (Mul, _, Some(0.0)) => return Some(Lane::of(0.0)),
        (Min | Max, ..) if a == b => return Some(a),
        _ => return None,
    };
    let result = match opcode {
        Add => x + y,
        Sub => x - y,
        Mul => x * y,
        Div => x / y,
        Min => x.min(y),
        Max => x.max(y),
        Frc => x - x.floor(),
        Sqt => x.sqrt(),
        Rsq => x.sqrt().recip(),
        Pow => x.powf(y),
        Log => x.log2(),
        Exp => x.exp2(),
        Sin => x.sin(),
        Cos => x.cos(),
        Abs => x.abs(),
        Neg => -x,
        Sat => x.clamp(0.0, 1.0),
        Ddx | Ddy => 0.0,
        Sge => (x >= y).into(),
        Slt => (x < y).into(),
        Seq => (x == y).into(),
        Sne => (x != y).into(),
        _ => return None,
    };
    result.is_finite().then(|| Lane::of(result))
}
