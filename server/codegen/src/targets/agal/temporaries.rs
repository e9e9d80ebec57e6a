//! Turns nodes into instructions. Each float holds one component of a register until its last reader.

use super::constants::Constants;
use super::graph::{Destination, Lane, Node, Step};
use super::instruction::{ALL, Component, File, IDENTITY, Instruction, Opcode, Register, Sampling, Source, components};
use super::interface::Reads;
use super::schedule::reads;

pub(super) struct Allocation {
    pub instructions: Vec<Instruction>,
    pub temporaries: usize,
    pub constants: Constants,
}

struct Allocator<'a> {
    reads: &'a Reads,
    constants: Constants,
    /// For each temporary register, the mask of its free components.
    free: Vec<u8>,
    /// For each node, its register and the component of each lane.
    places: Vec<(Register, [Component; 4])>,
    instructions: Vec<Instruction>,
}

/// The lanes of a node that one instruction computes.
type Group = Vec<(usize, Step)>;

pub(super) fn allocate(nodes: &[Node], order: &[usize], bound: &Reads, constants: Constants) -> Allocation {
    let mut last_readers = vec![[usize::MAX; 4]; nodes.len()];
    order.iter().for_each(|&reader| reads(&nodes[reader]).for_each(|(node, lane)| last_readers[node][lane] = reader));
    let places = vec![(File::Temporary.at(0), IDENTITY); nodes.len()];
    let mut allocator = Allocator { reads: bound, constants, free: Vec::new(), places, instructions: Vec::new() };
    for &at in order {
        let spent: Vec<_> = reads(&nodes[at]).filter(|&(node, lane)| last_readers[node][lane] == at).collect();
        allocator.emit(at, &nodes[at], &spent);
    }
    Allocation {
        instructions: allocator.instructions,
        temporaries: allocator.free.len(),
        constants: allocator.constants,
    }
}

impl Allocator<'_> {
    fn emit(&mut self, at: usize, node: &Node, spent: &[(usize, usize)]) {
        let groups = self.groups(node);
        let opcode = groups[0][0].1.opcode;
        // Else a later instruction of the node could find its operand overwritten.
        let may_overwrite = groups.len() == 1 && !opcode.has_fixed_result();
        if may_overwrite {
            self.release(spent);
        }
        let (register, places) = match node.destination {
            Destination::Output(register) if register.file != File::Output || groups.len() == 1 => (register, IDENTITY),
            Destination::Nowhere => (File::Temporary.at(0), IDENTITY),
            _ => self.claim(node, opcode),
        };
        self.places[at] = (register, places);
        let mut instructions: Vec<_> =
            groups.iter().map(|group| self.instruction(group, node, register, places)).collect();
        fuse_matrix_product(&mut instructions);
        if let Destination::Output(output) = node.destination
            && output != register
        {
            // Stage3D wants a position or a colour written at once.
            let destination = Some((output, ALL));
            match instructions.as_mut_slice() {
                [only] => only.destination = destination,
                _ => {
                    let first = Source { register, swizzle: IDENTITY, index: None };
                    let (opcode, position) = (Opcode::Mov, node.position);
                    instructions.push(Instruction {
                        opcode,
                        destination,
                        first,
                        second: None,
                        sampling: None,
                        position,
                    });
                }
            }
            self.free[register.number as usize] = ALL;
        }
        self.instructions.extend(instructions);
        if !may_overwrite {
            self.release(spent);
        }
    }

    fn release(&mut self, lanes: &[(usize, usize)]) {
        for &(node, lane) in lanes {
            let (register, places) = self.places[node];
            self.free[register.number as usize] |= 1 << places[lane];
        }
    }

    /// Takes the fullest register that has room.
    fn claim(&mut self, node: &Node, opcode: Opcode) -> (Register, [Component; 4]) {
        let live: Vec<usize> = (0..node.steps.len()).filter(|&lane| node.steps[lane].is_some()).collect();
        let in_order = live.iter().fold(0, |mask, lane| mask | 1 << lane);
        let written = if opcode.has_fixed_result() { (1 << node.steps.len()) - 1 } else { 0 };
        let has_room = |free: u8| free & written == written && free.count_ones() as usize >= live.len();
        let roomy = (0..self.free.len()).filter(|&number| has_room(self.free[number]));
        let number = roomy.min_by_key(|&number| self.free[number].count_ones()).unwrap_or_else(|| {
            self.free.push(ALL);
            self.free.len() - 1
        });
        let free = &mut self.free[number];
        let mut places = IDENTITY;
        if *free & in_order != in_order {
            live.iter().zip(components(*free)).for_each(|(&lane, component)| places[lane] = component);
        }
        live.iter().for_each(|&lane| *free &= !(1 << places[lane]));
        (File::Temporary.at(number as u32), places)
    }

    fn groups(&self, node: &Node) -> Vec<Group> {
        let registers = |step: &Step| {
            [step.first, step.second].map(|lanes| lanes.first().map(|&lane| self.locate(lane).map(|it| it.0)))
        };
        let go_together = |a: &Step, b: &Step| {
            a == b
                || a.opcode.is_componentwise()
                    && (a.opcode, a.indexing, registers(a)) == (b.opcode, b.indexing, registers(b))
        };
        let mut groups: Vec<Group> = Vec::new();
        for (lane, step) in node.steps.iter().enumerate().filter_map(|(lane, step)| Some((lane, (*step)?))) {
            match groups.iter_mut().find(|group| go_together(&group[0].1, &step)) {
                Some(group) => group.push((lane, step)),
                None => groups.push(vec![(lane, step)]),
            }
        }
        groups
    }

    /// `None` for a literal, which is placed with those that it is read with.
    fn locate(&self, lane: Lane) -> Option<(Register, Component)> {
        match lane {
            Lane::Undefined | Lane::Literal(_) => None,
            Lane::Input(input, component) => Some((self.reads.inputs[&input], component)),
            Lane::Uniform(slot, component) => {
                let (number, component) = self.constants.uniform(slot, component);
                Some((File::Constant.at(number), component))
            }
            Lane::Result(node, lane) => {
                let (register, places) = self.places[node as usize];
                Some((register, places[usize::from(lane)]))
            }
        }
    }

    fn instruction(&mut self, group: &Group, node: &Node, register: Register, places: [Component; 4]) -> Instruction {
        let step = group[0].1;
        let mut mask = group.iter().fold(0, |mask, (lane, _)| mask | 1 << places[*lane]);
        if step.opcode.has_fixed_result() {
            mask = (1 << node.steps.len()) - 1;
        }
        let [first, second] = [|step: &Step| step.first, |step: &Step| step.second].map(|operand| {
            let wanted: Vec<(Component, Lane)> = match step.opcode.is_componentwise() {
                true => {
                    group.iter().filter_map(|(lane, step)| Some((places[*lane], *operand(step).first()?))).collect()
                }
                false => (0..).zip(operand(&step).iter().copied()).collect(),
            };
            self.source(&wanted)
        });
        let first = first.unwrap_or(Source { register, swizzle: IDENTITY, index: None });
        Instruction {
            opcode: step.opcode,
            destination: (node.destination != Destination::Nowhere).then_some((register, mask)),
            first: Source { index: step.indexing.and_then(|indexing| self.locate(indexing.offset)), ..first },
            second,
            sampling: step.sampling.map(|it| Sampling { sampler: self.reads.samplers[&it.sampler], ..it }),
            position: node.position,
        }
    }

    /// An operand that has each lane at its place.
    fn source(&mut self, wanted: &[(Component, Lane)]) -> Option<Source> {
        let (register, found) = match self.locate(wanted.first()?.1) {
            Some((register, _)) => (register, wanted.iter().filter_map(|it| Some(self.locate(it.1)?.1)).collect()),
            None => {
                let numbers: Vec<f32> = wanted.iter().filter_map(|(_, lane)| lane.number()).collect();
                let (number, found) = self.constants.literals(&numbers);
                (File::Constant.at(number), found)
            }
        };
        // The other places repeat a neighbour: Stage3D refuses a read of what was never written, used or not.
        let (mut swizzle, mut last) = (IDENTITY, found[0]);
        for (place, component) in (0..).zip(&mut swizzle) {
            last = wanted.iter().position(|(at, _)| *at == place).map_or(last, |index| found[index]);
            *component = last;
        }
        Some(Source { register, swizzle, index: None })
    }
}

/// Dot products of one vector with consecutive constant registers are one instruction.
fn fuse_matrix_product(instructions: &mut Vec<Instruction>) {
    let (Some((register, _)), Some(matrix)) = (instructions[0].destination, instructions[0].second) else { return };
    let (opcode, width) = match (instructions[0].opcode, instructions.len()) {
        (Opcode::Dp3, 3) => (Opcode::M33, 3),
        (Opcode::Dp4, 3) => (Opcode::M34, 4),
        (Opcode::Dp4, 4) => (Opcode::M44, 4),
        _ => return,
    };
    let row = |at: u32| Instruction {
        destination: Some((register, 1 << at)),
        second: Some(Source { register: File::Constant.at(matrix.register.number + at), ..matrix }),
        ..instructions[0].clone()
    };
    if matrix.swizzle[..width] == IDENTITY[..width] && (0..).zip(instructions.iter()).all(|(at, it)| *it == row(at)) {
        let (destination, second) =
            (Some((register, (1 << instructions.len()) - 1)), Some(Source { swizzle: IDENTITY, ..matrix }));
        *instructions = vec![Instruction { opcode, destination, second, ..instructions[0].clone() }];
    }
}
