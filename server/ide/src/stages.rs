//! Adds what is wrong between stages to a file's own diagnostics.

use codegen::Sources;
use sema::stages::{diagnostics, obscures_interface, partners};
use workspace::configuration::nearest;
use workspace::{Db, Diagnostic, File, stage_roots};

use crate::{Answer, Project};

pub(crate) struct Stages {
    diagnostics: Vec<Diagnostic>,
    /// All else that they depend on or point into.
    partners: Vec<Sources>,
}

impl Stages {
    pub(crate) fn of(db: &dyn Db, project: &Project, file: File) -> Stages {
        let roots = partners(db, file).iter().flat_map(|&partner| stage_roots(db, partner));
        let programs = roots.filter_map(|&root| project.read(db, root, |program| program.sources()));
        let configuration = nearest(db, file.path(db)).map(|configuration| Sources::single(db, configuration));
        Stages { diagnostics: diagnostics(db, file), partners: programs.chain(configuration).collect() }
    }

    pub(crate) fn added_to(self, Answer { mut value, sources }: Answer<Vec<Diagnostic>>) -> Answer<Vec<Diagnostic>> {
        if !self.diagnostics.is_empty() && !value.iter().any(obscures_interface) {
            value.extend(self.diagnostics);
            value.sort_by_key(|found| sources.get(found.at.file).included_at.unwrap_or(found.at).range.start);
        }
        Answer { value, sources: sources.with_partners(self.partners) }
    }
}
