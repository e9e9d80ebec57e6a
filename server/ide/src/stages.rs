//! Adds what is wrong between stages to a file's own diagnostics.

use codegen::Sources;
use sema::stages::{check, obscures_interface};
use workspace::{Diagnostic, File};

use crate::{Answer, Cancellable, Snapshot};

pub(crate) struct Stages {
    diagnostics: Vec<Diagnostic>,
    partners: Vec<Sources>,
}

impl Snapshot {
    pub(crate) fn stages(&self, file: File) -> Cancellable<Stages> {
        self.search(|db, project| {
            let checked = check(db, file);
            let sources = |&partner: &File| {
                project.read(db, partner, |program| program.sources()).unwrap_or_else(|| Sources::single(db, partner))
            };
            Stages { diagnostics: checked.diagnostics, partners: checked.partners.iter().map(sources).collect() }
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
