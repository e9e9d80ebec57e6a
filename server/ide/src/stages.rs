//! Adds what is wrong between stages to a file's own diagnostics.

use codegen::Sources;
use sema::stages::{check, obscures_interface};
use workspace::configuration::nearest;
use workspace::{Diagnostic, File};

use crate::{Answer, Cancellable, Snapshot};

pub(crate) struct Stages {
    diagnostics: Vec<Diagnostic>,
    /// All else that they depend on or point into.
    partners: Vec<Sources>,
}

impl Snapshot {
    pub(crate) fn stages(&self, file: File) -> Cancellable<Stages> {
        self.search(|db, project| {
            let checked = check(db, file);
            let sources = |&partner: &File| {
                project.read(db, partner, |program| program.sources()).unwrap_or_else(|| Sources::single(db, partner))
            };
            let configuration = nearest(db, file.path(db)).map(|configuration| Sources::single(db, configuration));
            let partners = checked.partners.iter().map(sources).chain(configuration).collect();
            Stages { diagnostics: checked.diagnostics, partners }
        })
    }
}

impl Stages {
    pub(crate) fn added_to(self, Answer { mut value, sources }: Answer<Vec<Diagnostic>>) -> Answer<Vec<Diagnostic>> {
        if !value.iter().any(obscures_interface) {
            value.extend(self.diagnostics);
        }
        Answer { value, sources: sources.with_partners(self.partners) }
    }
}
