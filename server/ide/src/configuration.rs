//! What `shaderlens.toml` says of a file, and what is wrong with it.

use codegen::Sources;
use syntax::{Code, Severity};
use workspace::configuration::{self, codes::INVALID_CONFIGURATION, suggestion};
use workspace::{Db, Diagnostic, File, Level};

use crate::{Answer, Cancellable, Request, Snapshot};

/// Every code, under the heading that it has in the manual.
pub const CODES: &[(&str, &[&[&Code]])] = &[
    ("GLSL and HLSL", &[syntax::codes::ALL, sema::codes::ALL]),
    ("Lints", &[sema::lints::codes::ALL]),
    ("Stages", &[sema::stages::codes::ALL]),
    ("Projects", &[configuration::codes::ALL, workspace::hosts::codes::ALL]),
    ("WGSL", &[codegen::wgsl::codes::ALL]),
    ("SPIR-V", &[codegen::spirv_source::codes::ALL]),
];

fn codes() -> impl Iterator<Item = &'static Code> {
    CODES.iter().flat_map(|(_, lists)| lists.iter().copied().flatten().copied())
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// The shader that the file is read as part of.
    pub includer: Option<File>,
    pub variants: Vec<String>,
    pub variant: Option<String>,
}

impl Snapshot {
    pub fn context(self, file: File) -> Cancellable<Context> {
        self.search(|db, project| {
            let includer = project.includer_of(db, file).map(|root| root.whole(db));
            let root = includer.unwrap_or(file);
            let variant = workspace::options(db, root).variant.clone();
            Context { includer, variants: configuration::variants(db, root), variant }
        })
    }

    /// Those of the `shaderlens.toml` that governs a file, which is the root of the answer's sources.
    pub fn configuration_problems(self, file: File) -> Cancellable<Option<Answer<Vec<Diagnostic>>>> {
        self.search(|db, _| configuration::nearest(db, file.path(db)).map(|governing| problems(db, governing)))
    }

    /// The entry points that the file's options choose.
    pub fn selection(self, file: File) -> Cancellable<Request> {
        self.search(|db, _| {
            let options = workspace::options(db, file);
            // A library's entry points are those that say so.
            let is_library = options.profile.is_some_and(|profile| profile.stage.is_none());
            let entry_point = options.entry_point.clone().filter(|_| !is_library);
            Request { entry_point, stage: options.stage, ..Request::default() }
        })
    }
}

fn is_adjustable(severity: Severity) -> bool {
    matches!(severity, Severity::Warning | Severity::Hint)
}

pub(crate) fn problems(db: &dyn Db, file: File) -> Answer<Vec<Diagnostic>> {
    let configuration = configuration::configuration(db, file);
    let mut value = configuration.problems.clone();
    for (name, at) in &configuration.named_codes {
        let (message, help) = match codes().find(|code| code.name == name) {
            Some(code) if is_adjustable(code.severity) => continue,
            Some(_) => (format!("`{name}` keeps a shader from compiling, so it has no other level"), None),
            None => (format!("no diagnostic has the code `{name}`"), suggestion(name, codes().map(|code| code.name))),
        };
        value.push(Diagnostic { help, ..Diagnostic::new(INVALID_CONFIGURATION, *at, message) });
    }
    value.sort_by_key(|problem| problem.at);
    Answer { value, sources: Sources::single(db, file) }
}

pub(crate) fn apply_levels(levels: &[(String, Level)], diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.retain_mut(|diagnostic| {
        let is_for_it =
            |(code, _): &&(String, Level)| code == diagnostic.code.name && is_adjustable(diagnostic.severity);
        diagnostic.severity = match levels.iter().find(is_for_it).map(|(_, level)| level) {
            None => diagnostic.severity,
            Some(Level::Allow) => return false,
            Some(Level::Hint) => Severity::Hint,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Error) => Severity::Error,
        };
        true
    });
}
