//! The forms that a finished module is handed over in.

use std::fmt::Write;
use std::path::Path;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

use ir::DebugInfo;
use rustc_hash::FxHashMap;
use syntax::Encoding;
use syntax::preprocess::FileRange;

use crate::reflect::descriptor_map;
use crate::targets::agal::{self, Form};
use crate::targets::{self, Target};
use crate::{Failure, Linked, Request, Sources};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    Binary,
    #[default]
    Assembly,
    /// An initialiser list of words, for C, C++ and their kin.
    C,
    /// The source with its includes and macros expanded. No job makes it.
    Preprocessed,
    /// Where OpenCL kernels take their arguments, as clspv has it.
    DescriptorMap,
    /// The source of another language.
    Source(Target),
    Agal(Form, agal::Version),
}

const KINDS: [(&str, Emit); 7] = [
    ("spv", Emit::Binary),
    ("spvasm", Emit::Assembly),
    ("c", Emit::C),
    ("preprocessed", Emit::Preprocessed),
    ("descriptor-map", Emit::DescriptorMap),
    ("agal", Emit::Agal(Form::Text, agal::Version::USUAL)),
    ("agal-map", Emit::Agal(Form::Map, agal::Version::USUAL)),
];

impl Emit {
    /// Every kind that has a name.
    pub fn all() -> impl Iterator<Item = (&'static str, Emit)> {
        KINDS.into_iter().chain(Target::ALL.map(|target| (target.name(), Emit::Source(target))))
    }

    /// AGAL is bytecode in a file that is named for it.
    pub fn for_file(self, path: &Path) -> Emit {
        let is_for_bytecode = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("agalbin"));
        match self {
            Emit::Agal(Form::Text, version) if is_for_bytecode => Emit::Agal(Form::Bytecode, version),
            other => other,
        }
    }

    /// `None` if this is not AGAL, or that has no such version.
    pub fn with_agal_version(self, number: u8) -> Option<Emit> {
        let Emit::Agal(form, _) = self else { return None };
        agal::Version::numbered(number).map(|version| Emit::Agal(form, version))
    }
}

impl FromStr for Emit {
    type Err = String;

    fn from_str(name: &str) -> Result<Emit, String> {
        Emit::all().find(|(known, _)| *known == name).map(|(_, kind)| kind).ok_or_else(|| {
            let names: Vec<_> = Emit::all().map(|(name, _)| name).collect();
            format!("the output kind `{name}` is unknown; choose among {}", names.join(", "))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Artifact {
    Binary(Vec<u8>),
    /// Only a listing has a source map, and only when it was asked for.
    Text(String, Vec<SourceRun>),
}

/// Consecutive lines of a listing that come from one piece of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceRun {
    pub first_line: u32,
    pub line_count: u32,
    pub from: FileRange,
}

pub(crate) fn emit(mut linked: Linked, request: &Request, cancelled: &AtomicBool) -> Result<Artifact, Failure> {
    let debug = if request.debug_root.is_some() { DebugInfo::Emit } else { DebugInfo::Omit };
    let words = || ir::write(&linked.module, debug).map_err(|error| Failure::Uncompilable(error.to_string()));
    let mapped = |listing: ir::Listing, linked: &Linked| {
        let runs = if request.source_map { source_runs(&listing.positions, linked) } else { Vec::new() };
        Artifact::Text(listing.text, runs)
    };
    Ok(match request.emit {
        Emit::Binary => Artifact::Binary(ir::to_bytes(&words()?)),
        Emit::C => Artifact::Text(initialiser_list(&words()?), Vec::new()),
        Emit::Preprocessed => return Err(Failure::Internal("a module has no preprocessed text".into())),
        Emit::DescriptorMap => {
            let no_kernels = || Failure::BadRequest("only OpenCL kernels have a descriptor map".into());
            Artifact::Text(descriptor_map(&linked.module).ok_or_else(no_kernels)?, Vec::new())
        }
        Emit::Source(target) => Artifact::Text(targets::from_spirv(linked.module, target, cancelled)?, Vec::new()),
        Emit::Agal(form, version) => {
            let program = agal::compile(&mut linked.module, version, cancelled)?;
            match form {
                Form::Text => mapped(program.text(), &linked),
                Form::Bytecode => Artifact::Binary(program.bytecode()),
                Form::Map => Artifact::Text(program.map()?, Vec::new()),
            }
        }
        Emit::Assembly => mapped(ir::print(&linked.module, debug), &linked),
    })
}

/// Fills in what `OpSource` and `OpLine` say.
pub(crate) fn record_sources(linked: &mut Linked, sources: &Sources, root: &Path) {
    let (mut order, mut locations) = (vec![sources.root_id()], FxHashMap::default());
    for position in linked.module.positions() {
        let Some(at) = (linked.locate)(position) else { continue };
        let file = order.iter().position(|&known| known == at.file).unwrap_or_else(|| {
            order.push(at.file);
            order.len() - 1
        });
        let start = sources.get(at.file).source.position(at.range.start, Encoding::Characters);
        locations.insert(position, ir::Location { file: file as u32, line: start.line + 1, column: start.column + 1 });
    }
    let files = order.into_iter().map(|id| sources.get(id));
    let table = &mut linked.module.source;
    table.files =
        files.map(|file| ir::SourceFile { name: file.name_from(root), text: Some(file.source.text()) }).collect();
    table.locations = locations;
}

pub(crate) fn source_runs(positions: &[ir::Position], linked: &Linked) -> Vec<SourceRun> {
    let mut runs: Vec<SourceRun> = Vec::new();
    for (line, &position) in (0..).zip(positions).filter(|(_, position)| **position != ir::NO_POSITION) {
        let Some(from) = (linked.locate)(position) else { continue };
        match runs.last_mut() {
            Some(run) if run.from == from && run.first_line + run.line_count == line => run.line_count += 1,
            _ => runs.push(SourceRun { first_line: line, line_count: 1, from }),
        }
    }
    runs
}

fn initialiser_list(words: &[u32]) -> String {
    let mut text = String::from("{\n");
    for row in words.chunks(8) {
        text.push_str("   ");
        for word in row {
            let _ = write!(text, " {word:#010x},");
        }
        text.push('\n');
    }
    text + "}\n"
}
