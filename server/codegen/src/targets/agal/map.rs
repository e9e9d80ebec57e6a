//! What the host must put in which register.

use serde::Serialize;

use super::Version;
use super::instruction::{Component, Register, Stage, letters};

#[derive(Serialize)]
pub(super) struct Map {
    pub version: Version,
    pub stage: Stage,
    pub inputs: Vec<Binding>,
    pub outputs: Vec<Binding>,
    pub uniforms: Vec<Binding>,
    pub samplers: Vec<Binding>,
    /// AGAL has no numbers in its code.
    pub literals: Vec<Literals>,
}

#[derive(Serialize)]
pub(super) struct Binding {
    name: String,
    register: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    components: String,
    /// A matrix takes this many registers.
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<u32>,
}

#[derive(Serialize)]
pub(super) struct Literals {
    pub register: String,
    pub values: [f32; 4],
}

impl Binding {
    pub fn new(name: &str, register: Register, components: std::ops::Range<Component>, stage: Stage) -> Binding {
        Binding { name: name.to_owned(), register: register.name(stage), components: letters(components), rows: None }
    }

    pub fn with_rows(self, rows: u32) -> Binding {
        Binding { rows: (rows > 1).then_some(rows), ..self }
    }

    fn line(&self) -> String {
        let dot = if self.components.is_empty() { "" } else { "." };
        let rows = self.rows.map(|rows| format!(", {rows} rows")).unwrap_or_default();
        // A line break in a name would end the comment.
        format!("{:9} {}{rows}", format!("{}{dot}{}", self.register, self.components), self.name.escape_debug())
    }
}

impl Map {
    pub fn new(version: Version, stage: Stage, outputs: Vec<Binding>) -> Map {
        Map {
            version,
            stage,
            inputs: Vec::new(),
            outputs,
            uniforms: Vec::new(),
            samplers: Vec::new(),
            literals: Vec::new(),
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("{}, {}", self.version, format!("{:?}", self.stage).to_lowercase())];
        lines.extend(
            [&self.inputs, &self.outputs, &self.samplers, &self.uniforms].into_iter().flatten().map(Binding::line),
        );
        lines.extend(self.literals.iter().map(|it| format!("{:9} {:?}", it.register, it.values)));
        lines
    }
}
