//! WGSL's built-in functions and values, read from `grammar/wgsl`. Its README gives the format.
//!
//! The files are indexed by name at first use, and a name's lines are parsed when a shader uses it.

mod function;
mod pattern;

use std::sync::{LazyLock, OnceLock};

pub use function::{BuiltinFunction, Instance};
use rustc_hash::FxHashMap;
use workspace::Stage;

use super::checked::Stages;
use super::extensions::Extensions;
use super::types::Ty;
use crate::intern::Interned;

const FILES: [&str; 5] = [
    include_str!("../../../../../grammar/wgsl/values.builtins"),
    include_str!("../../../../../grammar/wgsl/math.builtins"),
    include_str!("../../../../../grammar/wgsl/textures.builtins"),
    include_str!("../../../../../grammar/wgsl/parallel.builtins"),
    include_str!("../../../../../grammar/wgsl/wgpu.builtins"),
];

/// What a heading says of the declarations under it.
#[derive(Clone, Copy, Debug)]
pub struct Heading {
    pub stages: Stages,
    /// Any one of them will do.
    pub extensions: Extensions,
    pub is_const: bool,
    /// A call is worth making for its effect, so its result may be dropped.
    pub has_effect: bool,
    /// The specification does not have it.
    pub is_nagas: bool,
    pub collective: Option<Collective>,
    /// `None` for a function whose result is as uniform as its arguments, or for a value that varies.
    pub agreement: Option<Agreement>,
}

/// Why all invocations must make a call together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Derivative,
    Barrier,
    Subgroup,
}

/// The invocations that are known to get the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Nobody,
    Subgroup,
    Workgroup,
}

impl Heading {
    const PLAIN: Heading = Heading {
        stages: Stages::ALL,
        extensions: Extensions::empty(),
        is_const: false,
        has_effect: false,
        is_nagas: false,
        collective: None,
        agreement: None,
    };

    pub fn is_enabled_by(&self, enabled: Extensions) -> bool {
        self.extensions.is_empty() || self.extensions.intersects(enabled)
    }

    fn parse(clauses: &str) -> Option<Heading> {
        let mut heading = Heading::PLAIN;
        for clause in clauses.split("; ") {
            match clause.split_once(' ').unwrap_or((clause, "")) {
                ("everywhere", "") => {}
                ("stages", names) => heading.stages = stages(names)?,
                ("extension", names) => {
                    heading.extensions = names.split(' ').map(Extensions::named).collect::<Option<_>>()?;
                }
                ("const", "") => heading.is_const = true,
                ("effect", "") => heading.has_effect = true,
                ("naga", "") => heading.is_nagas = true,
                ("collective", "derivative") => heading.collective = Some(Collective::Derivative),
                ("collective", "barrier") => heading.collective = Some(Collective::Barrier),
                ("collective", "subgroup") => heading.collective = Some(Collective::Subgroup),
                ("varying", "") => heading.agreement = Some(Agreement::Nobody),
                ("uniform", "subgroup") => heading.agreement = Some(Agreement::Subgroup),
                ("uniform", "workgroup") => heading.agreement = Some(Agreement::Workgroup),
                _ => return None,
            }
        }
        Some(heading)
    }
}

fn stages(names: &str) -> Option<Stages> {
    let stages: Option<Vec<Stage>> = names.split_whitespace().map(|name| name.parse().ok()).collect();
    Some(Stages::of(stages?))
}

/// One declaration, not yet parsed.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub name: &'static str,
    text: &'static str,
    pub heading: Heading,
    /// With its `///` marks.
    comment: &'static str,
}

impl Line {
    pub fn documentation(&self) -> String {
        self.comment.lines().map(|line| line.trim_start_matches("/// ")).collect::<Vec<_>>().join(" ")
    }
}

/// What `@builtin(...)` names, or one of naga's constants.
#[derive(Debug)]
pub struct BuiltinValue {
    pub line: Line,
    /// As declared, such as `vec3<u32>`.
    pub type_name: &'static str,
    /// `None` if several types will do.
    pub ty: Option<Ty>,
    pub input_of: Stages,
    pub output_of: Stages,
    pub constant: Option<u32>,
    spirv: &'static str,
}

impl BuiltinValue {
    fn parse(line: Line) -> Option<BuiltinValue> {
        let (declaration, spirv) = line.text.split_once(" => ").unwrap_or((line.text, ""));
        let (rest, constant) = match declaration.split_once(": ")?.1.split_once(" = ") {
            Some((rest, value)) => (rest, Some(value.parse().ok()?)),
            None => (declaration.split_once(": ")?.1, None),
        };
        let (rest, outputs) = rest.split_once(" out ").unwrap_or((rest, ""));
        let (type_name, inputs) = rest.split_once(" in ").unwrap_or((rest, ""));
        let (ty, input_of, output_of) =
            (pattern::Pattern::parse(type_name)?.only_type(), stages(inputs)?, stages(outputs)?);
        Some(BuiltinValue { line, type_name, ty, input_of, output_of, constant, spirv })
    }

    pub fn goes_both_ways(&self) -> bool {
        !self.input_of.is_empty() && !self.output_of.is_empty()
    }

    /// Of two forms, the first is that of an input.
    pub fn spirv(&self, is_input: bool) -> &'static str {
        self.spirv.split_once(" / ").map_or(self.spirv, |(input, output)| if is_input { input } else { output })
    }
}

#[derive(Default)]
struct Library {
    functions: FxHashMap<&'static str, (Vec<Line>, OnceLock<Vec<BuiltinFunction>>)>,
    values: FxHashMap<&'static str, (Line, OnceLock<Option<BuiltinValue>>)>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::default();
    let mut heading = Heading::PLAIN;
    for paragraph in FILES.iter().flat_map(|file| file.split("\n\n")) {
        let comment_lines = paragraph.split_inclusive('\n').take_while(|line| line.starts_with("///"));
        let (comment, rest) = paragraph.split_at(comment_lines.map(str::len).sum());
        for text in rest.lines() {
            if let Some(clauses) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                let parsed = Heading::parse(clauses);
                debug_assert!(parsed.is_some(), "malformed heading: {text}");
                heading = parsed.unwrap_or(Heading::PLAIN);
            } else if let Some((keyword @ ("fn" | "builtin" | "const"), text)) = text.split_once(' ') {
                let line = Line { name: text.split(['(', '<', ':']).next().unwrap_or(text), text, heading, comment };
                match keyword {
                    "fn" => library.functions.entry(line.name).or_default().0.push(line),
                    _ => _ = library.values.insert(line.name, (line, OnceLock::new())),
                }
            }
        }
    }
    library
});

/// Empty if there is no such function.
pub fn overloads(name: &str) -> &'static [BuiltinFunction] {
    let Some((lines, parsed)) = LIBRARY.functions.get(name) else { return &[] };
    parsed.get_or_init(|| lines.iter().filter_map(|&line| BuiltinFunction::parse(line)).flatten().collect())
}

pub fn value(name: &str) -> Option<Interned<BuiltinValue>> {
    let (line, parsed) = LIBRARY.values.get(name)?;
    parsed.get_or_init(|| BuiltinValue::parse(*line)).as_ref().map(Interned)
}

/// In no order.
pub fn functions() -> impl Iterator<Item = &'static Line> {
    LIBRARY.functions.values().filter_map(|(lines, _)| lines.first())
}

/// In no order.
pub fn values() -> impl Iterator<Item = Interned<BuiltinValue>> {
    LIBRARY.values.keys().filter_map(|name| value(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines() -> impl Iterator<Item = &'static Line> {
        let values = LIBRARY.values.values().map(|(line, _)| line);
        LIBRARY.functions.values().flat_map(|(lines, _)| lines).chain(values)
    }

    #[test]
    fn every_declaration_parses() {
        let is_malformed = |line: &&Line| match LIBRARY.values.contains_key(line.name) {
            true => value(line.name).is_none(),
            false => BuiltinFunction::parse(**line).is_none(),
        };
        assert_eq!(lines().filter(is_malformed).map(|line| line.text).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn every_builtin_is_documented() {
        let undocumented: Vec<_> =
            lines().filter(|line| !line.documentation().ends_with('.')).map(|it| it.name).collect();
        assert_eq!(undocumented, [""; 0]);
    }
}
