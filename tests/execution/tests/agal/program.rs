//! A compiled program, and the host's side of it, which knows only the map.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use execution::Texel;
use ide::{Artifact, Emit, Failure, Host, Job, Optimisation, Request};
use serde_json::Value;

use crate::interpreter::{Invocation, register};

pub const OPTIMISATIONS: [Optimisation; 2] = [Optimisation::None, Optimisation::Speed];

pub struct Program {
    pub text: String,
    pub bytecode: Vec<u8>,
    pub map: Value,
}

impl Program {
    #[track_caller]
    pub fn new(extension: &str, source: &str, optimisation: &Optimisation) -> Program {
        Program::of_version(3, extension, source, optimisation).unwrap_or_else(|reason| panic!("{source}\n{reason}"))
    }

    pub fn of_version(
        version: u8,
        extension: &str,
        source: &str,
        optimisation: &Optimisation,
    ) -> Result<Program, String> {
        let mut host = Host::new(Default::default());
        let file = host.set_text(&std::env::temp_dir().join("shader").with_extension(extension), source);
        let emit = |kind: &str, file_name: &str| {
            let emit = kind.parse::<Emit>()?.for_file(Path::new(file_name)).with_agal_version(version).unwrap();
            let request = Request { emit, optimisation: optimisation.clone(), ..Request::default() };
            let answer = host.snapshot().prepare(file, &request).unwrap();
            let program = answer.value.program.unwrap_or_else(|| panic!("{source}\n{:#?}", answer.value.diagnostics));
            let job = Job { program: program.unwrap(), sources: answer.sources, request, builtins: Vec::new() };
            match job.run(&AtomicBool::new(false)) {
                Ok(Artifact::Binary(bytes)) => Ok(bytes),
                Ok(Artifact::Text(text, _)) => Ok(text.into_bytes()),
                Err(Failure::Uncompilable(reason)) => Err(reason),
                Err(other) => panic!("{source}\n{other:?}"),
            }
        };
        Ok(Program {
            text: String::from_utf8(emit("agal", "a.agal")?).unwrap(),
            bytecode: emit("agal", "a.agalbin")?,
            map: serde_json::from_slice(&emit("agal-map", "a.json")?).unwrap(),
        })
    }

    pub fn entries(&self, section: &str) -> impl Iterator<Item = &Value> {
        self.map[section].as_array().unwrap().iter()
    }

    /// `rows_of` gives each input and uniform by its name.
    pub fn invocation(&self, rows_of: impl Fn(&str) -> Vec<Texel>) -> Invocation {
        let mut invocation = Invocation::default();
        for entry in self.entries("literals") {
            let values: Texel = serde_json::from_value(entry["values"].clone()).unwrap();
            invocation.registers.insert(register(entry["register"].as_str().unwrap()), values.map(Some));
        }
        for entry in self.entries("inputs").chain(self.entries("uniforms")) {
            let ((kind, first), rows) =
                (register(entry["register"].as_str().unwrap()), rows_of(entry["name"].as_str().unwrap()));
            assert_eq!(rows.len() as u64, entry["rows"].as_u64().unwrap_or(1), "{entry}");
            for (number, row) in (first..).zip(rows) {
                let held = invocation.registers.entry((kind, number)).or_default();
                for (component, value) in components(entry).zip(row) {
                    assert_eq!(held[component].replace(value), None, "{entry} overlaps another");
                }
            }
        }
        invocation
    }

    /// The output of this name, from the first component on.
    pub fn output(&self, invocation: &Invocation, name: &str) -> Vec<f32> {
        let entry = self.entries("outputs").find(|entry| entry["name"] == name);
        let entry = entry.unwrap_or_else(|| panic!("no `{name}` in:\n{}", self.text));
        let held = invocation.registers[&register(entry["register"].as_str().unwrap())];
        components(entry).map(|component| held[component].unwrap()).collect()
    }

    pub fn code(&self) -> Vec<&str> {
        self.text.lines().filter(|line| !line.starts_with("//")).collect()
    }
}

fn components(entry: &Value) -> impl Iterator<Item = usize> {
    entry["components"].as_str().unwrap().chars().map(|letter| "xyzw".find(letter).unwrap())
}

pub fn is_close(got: &[f32], wanted: &[f32]) -> bool {
    got.len() == wanted.len()
        && got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() <= 1e-3 * wanted.abs().max(1.0))
}
