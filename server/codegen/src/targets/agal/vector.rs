//! Arithmetic that adds to the graph. A scalar goes with a vector of any size, and a truth is 0 or 1.

use std::ops::{Add, Div, Mul, Neg, Not, Sub};

use super::graph::{Graph, Lane, Lanes, Step};
use super::instruction::Opcode;

#[derive(Clone, Copy)]
pub(super) struct Vector<'g> {
    pub graph: &'g Graph,
    pub lanes: Lanes,
}

impl From<f32> for Lanes {
    fn from(number: f32) -> Lanes {
        Lanes::one(Lane::of(number))
    }
}

impl From<Lane> for Lanes {
    fn from(lane: Lane) -> Lanes {
        Lanes::one(lane)
    }
}

impl From<Vector<'_>> for Lanes {
    fn from(vector: Vector) -> Lanes {
        vector.lanes
    }
}

impl Graph {
    pub fn vector(&self, lanes: impl Into<Lanes>) -> Vector<'_> {
        Vector { graph: self, lanes: lanes.into() }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<'g, T: Into<Lanes>> $operator<T> for Vector<'g> {
            type Output = Vector<'g>;

            fn $method(self, other: T) -> Vector<'g> {
                self.binary(Opcode::$operator, other)
            }
        }

        impl<'g> $operator<Vector<'g>> for f32 {
            type Output = Vector<'g>;

            fn $method(self, other: Vector<'g>) -> Vector<'g> {
                other.graph.vector(self).$method(other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Vector<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Opcode::Neg)
    }
}

impl Not for Vector<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.binary(Opcode::Seq, 0.0)
    }
}

impl<'g> Vector<'g> {
    pub fn unary(self, opcode: Opcode) -> Self {
        self.binary(opcode, Lanes::default())
    }

    pub fn binary(self, opcode: Opcode, other: impl Into<Lanes>) -> Self {
        self.graph.vector(self.graph.componentwise(opcode, self.lanes, other.into()))
    }

    pub fn lane(self, index: usize) -> Self {
        self.graph.vector(self.lanes.at(index))
    }

    pub fn scalars(self) -> impl Iterator<Item = Self> {
        (0..self.lanes.len()).map(move |index| self.lane(index))
    }

    pub fn min(self, other: impl Into<Lanes>) -> Self {
        self.binary(Opcode::Min, other)
    }

    pub fn max(self, other: impl Into<Lanes>) -> Self {
        self.binary(Opcode::Max, other)
    }

    pub fn less(self, other: impl Into<Lanes>) -> Self {
        self.binary(Opcode::Slt, other)
    }

    pub fn at_least(self, other: impl Into<Lanes>) -> Self {
        self.binary(Opcode::Sge, other)
    }

    pub fn equals(self, other: impl Into<Lanes>) -> Self {
        self.binary(Opcode::Seq, other)
    }

    pub fn abs(self) -> Self {
        self.unary(Opcode::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Opcode::Sqt)
    }

    pub fn floor(self) -> Self {
        self - self.unary(Opcode::Frc)
    }

    pub fn sign(self) -> Self {
        self.at_least(0.0) - self.graph.vector(0.0).at_least(self)
    }

    pub fn trunc(self) -> Self {
        self.abs().floor() * self.sign()
    }

    /// Two operands for an instruction that reads each whole.
    pub fn whole(self, opcode: Opcode, other: Lanes) -> Step {
        let [first, second] = [self.lanes, other].map(|lanes| self.graph.gather(lanes));
        let are_constant = first.iter().chain(second.iter()).all(|lane| lane.is_constant());
        Step::new(opcode, if are_constant { self.graph.copy(first) } else { first }, second)
    }

    pub fn dot(self, other: Self) -> Self {
        self.dots(&[other.lanes])
    }

    /// Its dot product with each.
    pub fn dots(self, others: &[Lanes]) -> Self {
        let is_known = |lanes: &Lanes| lanes.iter().all(|lane| lane.number().is_some());
        let dot = |other: &Lanes| match self.lanes.len() {
            3 | 4 if is_known(&self.lanes) && is_known(other) => Ok(self.sum_of_products(*other)),
            3 => Err(self.whole(Opcode::Dp3, *other)),
            4 => Err(self.whole(Opcode::Dp4, *other)),
            _ => Ok(self.sum_of_products(*other)),
        };
        self.graph.vector(self.graph.compute(others.iter().map(dot)))
    }

    fn sum_of_products(self, other: Lanes) -> Lane {
        (self * other).scalars().fold(self.graph.vector(0.0), Add::add).lanes[0]
    }

    /// `yes` where this is true, and else `no`. An infinity or a NaN in the other does not leak through.
    pub fn select(self, yes: impl Into<Lanes>, no: impl Into<Lanes>) -> Self {
        let (graph, yes, no) = (self.graph, yes.into(), no.into());
        let settled = |at: usize| match (self.lanes.at(at).number(), yes.at(at), no.at(at)) {
            (Some(0.0), _, lane) | (Some(_), lane, _) => Some(lane),
            (_, Lane::Undefined, lane) | (_, lane, Lane::Undefined) => Some(lane),
            (_, yes, no) => (yes == no).then_some(yes),
        };
        let all = 0..self.lanes.len().max(yes.len()).max(no.len());
        let open = |lanes: Lanes| {
            graph.vector(all.clone().filter(|&at| settled(at).is_none()).map(|at| lanes.at(at)).collect::<Lanes>())
        };
        let (condition, yes, no) = (open(self.lanes), open(yes), open(no));
        let chosen = if condition.lanes.is_empty() {
            condition
        } else if yes.lanes.iter().chain(no.lanes.iter()).all(|&lane| graph.is_finite(lane)) {
            yes * condition + no * !condition
        } else {
            // `min` takes the number over a NaN.
            let ceiling = (condition - 0.5) * f32::MAX;
            yes.min(ceiling).max(no.min(-ceiling))
        };
        let mut chosen = chosen.lanes.iter().copied();
        graph.vector(all.clone().filter_map(|at| settled(at).or_else(|| chosen.next())).collect::<Lanes>())
    }
}
