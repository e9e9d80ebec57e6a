//! A compute shader, what it is given, and what it must leave behind.

use execution::{Buffer, Dispatch, LEVELS, Level, Module, Shader, Usage};

use super::{Value, unpack};

/// What an output holds wherever the shader does not write.
pub const UNTOUCHED: i32 = 0x5555_5555;

/// Each level's module, less the repeats: the driver takes most of a test's time.
pub fn distinct_modules(shader: &Shader) -> Vec<(Level, Module)> {
    let mut modules = LEVELS.map(|level| (level, shader.compile(level))).to_vec();
    modules.dedup_by(|(_, later), (_, earlier)| later == earlier);
    modules
}

/// Buffers take bindings in the order that they are added. All are checked, inputs too.
#[must_use]
pub struct Case {
    shader: Shader,
    dispatch: Dispatch,
    expected: Vec<Vec<u8>>,
}

impl Case {
    pub fn new(shader: Shader) -> Case {
        Case { shader, dispatch: Dispatch::default(), expected: Vec::new() }
    }

    pub fn buffer(mut self, usage: Usage, before: Vec<u8>, after: Vec<u8>) -> Case {
        self.dispatch.buffers.push(Buffer { usage, bytes: before });
        self.expected.push(after);
        self
    }

    pub fn input(self, bytes: Vec<u8>) -> Case {
        self.buffer(Usage::Storage, bytes.clone(), bytes)
    }

    pub fn uniform(self, bytes: Vec<u8>) -> Case {
        self.buffer(Usage::Uniform, bytes.clone(), bytes)
    }

    /// The buffer is longer than `expected`, so that writing too much shows.
    pub fn output(self, mut expected: Vec<u8>) -> Case {
        expected.extend([UNTOUCHED; 4].bytes());
        let before = UNTOUCHED.bytes().repeat(expected.len() / i32::SIZE);
        self.buffer(Usage::Storage, before, expected)
    }

    pub fn push_constants(mut self, bytes: Vec<u8>) -> Case {
        self.dispatch.push_constants = bytes;
        self
    }

    pub fn specialise(mut self, id: u32, value: impl Value) -> Case {
        self.dispatch.specialisation.push((id, value.bytes()));
        self
    }

    pub fn workgroups(mut self, counts: [u32; 3]) -> Case {
        self.dispatch.workgroups = counts;
        self
    }

    #[track_caller]
    pub fn check(self) {
        for (level, module) in distinct_modules(&self.shader) {
            let buffers = self.dispatch.run(&module);
            let mistakes: String = buffers
                .iter()
                .zip(&self.expected)
                .enumerate()
                .flat_map(|(binding, (actual, expected))| differences(binding, actual, expected))
                .collect();
            assert!(buffers == self.expected, "{}\nat {level}:{mistakes}", self.shader);
        }
    }
}

fn differences(binding: usize, actual: &[u8], expected: &[u8]) -> impl Iterator<Item = String> + use<> {
    let show = |word: i32| format!("{word} (float {:?})", f32::from_bits(word as u32));
    let words = unpack::<i32>(actual).into_iter().zip(unpack(expected)).enumerate();
    words.filter(|(_, (actual, expected))| actual != expected).map(move |(index, (actual, expected))| {
        format!("\nbinding {binding}, word {index} is {}, not {}", show(actual), show(expected))
    })
}
