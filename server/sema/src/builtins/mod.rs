//! Built-in functions and variables, read from the declarations under `grammar/`.
//!
//! `grammar/README.md` describes the format. Start-up only notes on which lines each name stands; a
//! name's declarations are parsed when a shader first uses it.

mod expand;
mod function;
mod gate;
#[cfg(test)]
mod tests;
mod variable;

use std::ops::Range;
use std::sync::OnceLock;

pub use function::{Family, Overload};
pub(crate) use gate::{Gate, NEVER};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use variable::BuiltinVariable;
use workspace::{Stage, TargetEnv};

use crate::dialect::{Dialect, Extensions, Features};

/// Where a built-in exists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Availability {
    /// Empty for all.
    pub stages: Vec<Stage>,
    pub extensions: Extensions,
    /// The versions from which it needs no extension.
    core: Option<Gate>,
    /// The versions from which only the compatibility profile has it.
    removed: Option<Gate>,
    pub api: Option<Api>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Vulkan,
    OpenGl,
}

impl Availability {
    /// Reads a section's heading, such as `[stages vertex mesh; extension GL_X GL_Y; core 460]`.
    fn parse(heading: &'static str) -> Option<Availability> {
        let mut availability = Availability::default();
        for clause in heading.strip_prefix('[')?.strip_suffix(']')?.split("; ") {
            match clause.split_once(' ').unwrap_or((clause, "")) {
                ("stages", names) => {
                    availability.stages = names.split(' ').map(|name| name.parse().ok()).collect::<Option<_>>()?
                }
                ("extension", names) => availability.extensions = names,
                ("core", versions) => availability.core = Some(Gate::parse(versions)?),
                ("removed", versions) => availability.removed = Some(Gate::parse(versions)?),
                ("vulkan", "") => availability.api = Some(Api::Vulkan),
                ("opengl", "") => availability.api = Some(Api::OpenGl),
                ("everywhere" | "pure", "") => {}
                _ => return None,
            }
        }
        Some(availability)
    }

    pub(crate) fn fits_api(&self, features: &Features) -> bool {
        match (self.api, features.settings.target_env) {
            (Some(Api::Vulkan), Some(target)) => target != TargetEnv::OpenGl,
            (Some(Api::OpenGl), Some(target)) => !target.is_vulkan(),
            _ => true,
        }
    }

    pub(crate) fn is_enabled(&self, features: &Features) -> bool {
        !self.is_removed(features) && self.gate().is_open(features)
    }

    pub(crate) fn is_removed(&self, features: &Features) -> bool {
        self.removed.is_some_and(|removed| removed.has_removed(features))
    }

    pub(crate) fn gate(&self) -> Gate {
        let unversioned = if self.extensions.is_empty() { Gate::OPEN } else { Gate::since(NEVER, NEVER) };
        self.core.unwrap_or(unversioned).or(self.extensions)
    }

    /// Whether it is the program's version, rather than a missing extension alone, that keeps it out.
    pub(crate) fn is_of_other_versions(&self, features: &Features) -> bool {
        let fits_otherwise = features.is_in(&self.stages) && self.fits_api(features);
        fits_otherwise && !self.is_enabled(features) && (self.core.is_some() || self.is_removed(features))
    }

    pub(crate) fn holds(&self, features: &Features) -> bool {
        features.is_in(&self.stages) && self.is_enabled(features) && self.fits_api(features)
    }
}

/// One declaration, unparsed, with what applies to it.
#[derive(Clone, Copy)]
struct Line {
    heading: &'static str,
    /// The `///` lines above its paragraph.
    comment: &'static str,
    text: &'static str,
}

impl Line {
    fn is_variable(&self) -> bool {
        !self.text.split(" => ").next().is_some_and(|declaration| declaration.contains('('))
    }

    /// A malformed line stands under its whole text.
    fn key(&self) -> &'static str {
        self.name().unwrap_or(self.text)
    }

    /// For a member of a built-in block, the block's name.
    fn name(&self) -> Option<&'static str> {
        let end = self.text.bytes().position(|byte| matches!(byte, b'(' | b'[' | b'=')).unwrap_or(self.text.len());
        self.text[..end].split_ascii_whitespace().next_back()
    }
}

fn read_lines(file: &'static str, lines: &mut Vec<Line>) {
    let (mut heading, mut comment, mut offset) = ("[everywhere]", 0..0, 0);
    for whole in file.split_inclusive('\n') {
        let (start, end, text) = (offset, offset + whole.len(), whole.trim_ascii_end());
        offset = end;
        match text.as_bytes() {
            [b'/', b'/', b'/', ..] => comment = if comment.end == start { comment.start } else { start }..end,
            [b'/', b'/', ..] => {}
            [b'[', ..] => heading = text,
            [] => comment = end..end,
            _ => lines.push(Line { heading, comment: &file[comment.clone()], text }),
        }
    }
}

fn prose(comment: &str) -> String {
    comment.lines().map(|line| line.trim_start_matches('/').trim()).collect::<Vec<_>>().join(" ")
}

/// Everything that one name stands for.
#[derive(Default)]
pub struct Builtin {
    /// Where the dialect deduces overloads from the arguments, only examples.
    pub overloads: Vec<Overload>,
    pub(crate) families: Vec<Family>,
    /// One for each stage that declares it differently, and for each member if it is a block.
    pub variables: Vec<BuiltinVariable>,
}

struct Entry {
    /// From its first line to its last. Those of other names may lie between.
    lines: Range<u32>,
    parsed: OnceLock<Box<Builtin>>,
}

pub struct Library {
    dialect: &'static dyn Dialect,
    lines: Vec<Line>,
    entries: FxHashMap<&'static str, Entry>,
    names: OnceLock<Vec<&'static str>>,
}

/// With their comments, few declarations are shorter.
const BYTES_A_DECLARATION: usize = 100;

impl Library {
    pub(crate) fn new(dialect: &'static dyn Dialect, files: &[&'static str]) -> Library {
        let mut lines = Vec::with_capacity(files.iter().map(|file| file.len()).sum::<usize>() / BYTES_A_DECLARATION);
        files.iter().for_each(|file| read_lines(file, &mut lines));
        let mut entries = FxHashMap::with_capacity_and_hasher(lines.len(), FxBuildHasher);
        for (line, index) in lines.iter().zip(0..) {
            let entry = entries.entry(line.key());
            entry.or_insert(Entry { lines: index..index, parsed: OnceLock::new() }).lines.end = index + 1;
        }
        Library { dialect, lines, entries, names: OnceLock::new() }
    }

    pub fn get(&self, name: &str) -> Option<&Builtin> {
        Some(self.entries.get(name)?.parsed.get_or_init(|| {
            let mut builtin = Box::default();
            for line in self.lines_of(name) {
                let parsed = self.parse(line, &mut builtin);
                debug_assert!(parsed.is_some(), "malformed built-in: {}", line.text);
            }
            builtin
        }))
    }

    /// Where each declaration of the name exists. It spares the megabytes that all the overloads would take.
    pub(crate) fn availabilities(&self, name: &str) -> impl Iterator<Item = Availability> {
        self.lines_of(name).filter_map(|line| Availability::parse(line.heading))
    }

    fn lines_of(&self, name: &str) -> impl Iterator<Item = &Line> {
        let span = self.entries.get(name).map_or(0..0, |it| it.lines.start as usize..it.lines.end as usize);
        self.lines[span].iter().filter(move |line| line.key() == name)
    }

    fn parse(&self, line: &Line, builtin: &mut Builtin) -> Option<()> {
        let availability = Availability::parse(line.heading)?;
        if line.is_variable() {
            builtin.variables.push(BuiltinVariable::parse(line, availability, self.dialect)?);
            return Some(());
        }
        let family = builtin.families.push_mut(Family::parse(line, availability)?);
        let overloads = self.dialect.overloads(family)?;
        builtin.overloads.reserve(overloads.len());
        for overload in overloads {
            // `min(T, E)` repeats `min(T, T)` when `T` is a scalar.
            if !builtin.overloads.iter().any(|earlier| earlier.repeats(&overload)) {
                builtin.overloads.push(overload);
            }
        }
        Some(())
    }

    /// The variable from which a derived one is computed.
    pub fn source_of(&self, derived: &BuiltinVariable) -> Option<&BuiltinVariable> {
        self.get(derived.derived?.1)?.variables.first()
    }

    /// In order, and without those that only define others.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let sorted = self.names.get_or_init(|| {
            let mut public: Vec<&str> = self.entries.keys().copied().filter(|name| !name.starts_with("__")).collect();
            public.sort_unstable();
            public
        });
        sorted.iter().copied()
    }
}
