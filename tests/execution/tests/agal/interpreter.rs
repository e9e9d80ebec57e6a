//! Runs AGAL bytecode. It shares no code with the compiler, and panics on what Stage3D would refuse to upload.

use std::collections::HashMap;

use execution::Texel;

const ATTRIBUTE: u8 = 0;
const CONSTANT: u8 = 1;
const TEMPORARY: u8 = 2;
const OUTPUT: u8 = 3;
const VARYING: u8 = 4;
const SAMPLER: u8 = 5;
const DEPTH: u8 = 6;

/// The kind and the number.
pub type Register = (u8, u16);

pub fn register(name: &str) -> Register {
    let (prefix, number) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let kind = match prefix {
        "va" => ATTRIBUTE,
        "vc" | "fc" => CONSTANT,
        "op" | "oc" => OUTPUT,
        "v" => VARYING,
        "fs" => SAMPLER,
        "fd" => DEPTH,
        _ => panic!("`{name}` is no register that a host deals with"),
    };
    (kind, number.parse().unwrap_or(0))
}

#[derive(Clone, Default)]
pub struct Invocation {
    pub registers: HashMap<Register, [Option<f32>; 4]>,
    pub is_killed: bool,
}

pub struct Lookup {
    pub sampler: u16,
    pub is_cube: bool,
    pub bias: f32,
    pub at: Texel,
}

impl Invocation {
    fn read(&self, operand: &[u8], row: u16) -> Texel {
        let (mut number, kind) = (u16::from_le_bytes([operand[0], operand[1]]), operand[4]);
        if operand[7] == 0x80 {
            assert_eq!(kind, CONSTANT, "only constants can be indexed");
            let index = self.registers[&(operand[5], number)][usize::from(operand[6])].expect("an unwritten index");
            number = index as u16 + u16::from(operand[2]);
        }
        assert!(!matches!(kind, OUTPUT | DEPTH | SAMPLER), "a register of kind {kind} is read");
        let held = self.registers.get(&(kind, number + row)).copied().unwrap_or_default();
        let component = |at: u8| held[usize::from(operand[3] >> (2 * at) & 3)];
        // The host sets a constant register whole, whatever it knows to put there.
        let spare = (kind == CONSTANT && held != [None; 4]).then_some(f32::NAN);
        [0, 1, 2, 3].map(|at| component(at).or(spare).unwrap_or_else(|| panic!("({kind}, {number}) is read unwritten")))
    }
}

/// Runs the invocations in step. For derivatives they are a quad, row by row.
pub fn run(bytecode: &[u8], invocations: &mut [Invocation], sample: &dyn Fn(Lookup) -> Texel) {
    let (&[0xa0, version @ 1..=3, 0, 0, 0, 0xa1, stage @ 0..=1], code) = bytecode.split_at(7) else {
        panic!("a bad header")
    };
    let (tokens, []) = code.as_chunks::<24>() else { panic!("a broken token") };
    assert!(tokens.len() <= [200, 1024, 2048][usize::from(version - 1)]);
    for token in tokens {
        let (opcode, number, mask, kind) = (token[0], u16::from_le_bytes([token[4], token[5]]), token[6], token[7]);
        let (first, second) = token[8..].split_at(8);
        let is_binary = matches!(opcode, 0x01..=0x04 | 0x06 | 0x07 | 0x0b | 0x11..=0x13 | 0x17..=0x19 | 0x29..=0x2d);
        assert!(opcode == 0 || first[4] != CONSTANT || is_binary && second[4] != CONSTANT, "constants alone are read");
        assert!(stage == 0 || first[7] == 0, "a fragment program indexes");
        assert!(stage == 1 || !matches!(opcode, 0x1a | 0x1b | 0x27 | 0x28), "{opcode:#x} is in a vertex program");
        assert!(kind != TEMPORARY || number < if version == 1 { 8 } else { 26 });
        assert!(mask < 8 || !matches!(opcode, 0x0e | 0x11 | 0x17 | 0x19), "{opcode:#x} has no fourth component");
        let firsts: Vec<Texel> = invocations.iter().map(|invocation| invocation.read(first, 0)).collect();
        for (index, invocation) in invocations.iter_mut().enumerate() {
            let (a, b) = (firsts[index], |row| invocation.read(second, row));
            let each = |function: fn(f32) -> f32| a.map(function);
            let pairs =
                |function: fn(f32, f32) -> f32, a: Texel, b: Texel| [0, 1, 2, 3].map(|at| function(a[at], b[at]));
            let both = |function| pairs(function, a, b(0));
            let dot = |b: Texel, count: usize| (0..count).map(|at| a[at] * b[at]).sum::<f32>();
            let across = |bit: usize| pairs(|x, y| x - y, firsts[index | bit], firsts[index & !bit]);
            let result = match opcode {
                0x00 => a,
                0x01 => both(|x, y| x + y),
                0x02 => both(|x, y| x - y),
                0x03 => both(|x, y| x * y),
                // As a GPU does it, so that an inexact quotient shows.
                0x04 => both(|x, y| x * y.recip()),
                0x06 => both(f32::min),
                0x07 => both(f32::max),
                0x08 => each(|x| x - x.floor()),
                0x09 => each(f32::sqrt),
                0x0a => each(|x| x.sqrt().recip()),
                0x0b => both(|x, y| (x.log2() * y).exp2()),
                0x0c => each(f32::log2),
                0x0d => each(f32::exp2),
                0x0e => a.map(|x| x / dot(a, 3).sqrt()),
                0x0f => each(f32::sin),
                0x10 => each(f32::cos),
                0x11 => [1, 2, 0, 0].map(|at| a[at] * b(0)[(at + 1) % 3] - a[(at + 1) % 3] * b(0)[at]),
                0x12 => [dot(b(0), 3); 4],
                0x13 => [dot(b(0), 4); 4],
                0x14 => each(f32::abs),
                0x15 => each(|x| -x),
                0x16 => each(|x| if x > 0.0 { x.min(1.0) } else { 0.0 }),
                0x17 => [0, 1, 2, 2].map(|row| dot(b(row), 3)),
                0x18 => [0, 1, 2, 3].map(|row| dot(b(row), 4)),
                0x19 => [0, 1, 2, 2].map(|row| dot(b(row), 4)),
                0x1a => across(1),
                0x1b => across(2),
                0x27 => {
                    assert_eq!(first[3] % 0b0101_0101, 0, "`kil` takes a scalar");
                    invocation.is_killed |= a[0] < 0.0;
                    continue;
                }
                0x28 => {
                    assert_eq!(second[4], SAMPLER);
                    let bias = f32::from(second[2].cast_signed()) / 8.0;
                    sample(Lookup { sampler: second[0].into(), is_cube: second[5] >> 4 == 1, bias, at: a })
                }
                0x29 => both(|x, y| (x >= y).into()),
                0x2a => both(|x, y| (x < y).into()),
                0x2c => both(|x, y| (x == y).into()),
                0x2d => both(|x, y| (x != y).into()),
                _ => panic!("opcode {opcode:#x} is unknown"),
            };
            let is_writable = matches!((stage, kind), (_, TEMPORARY | OUTPUT) | (0, VARYING) | (1, DEPTH));
            assert!(is_writable && mask != 0, "({kind}, {number}) is written with mask {mask}");
            let held = invocation.registers.entry((kind, number)).or_default();
            assert!(kind != OUTPUT || mask == 15 && *held == [None; 4], "an output is written in parts");
            (0..4).filter(|at| mask >> at & 1 == 1).for_each(|at| held[at] = Some(result[at]));
        }
    }
    for invocation in invocations.iter() {
        assert!(invocation.registers.contains_key(&(OUTPUT, 0)), "there is no output");
        let mut varyings = invocation.registers.iter().filter(|((kind, _), _)| stage == 0 && *kind == VARYING);
        assert!(varyings.all(|(_, held)| !held.contains(&None)), "a varying is partly written");
    }
}
