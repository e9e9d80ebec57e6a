//! Turns what is wrong between shaders into diagnostics of one file.

use rustc_hash::FxHashSet;
use syntax::preprocess::FileRange;
use syntax::{Severity, Symbol, TextRange};
use workspace::configuration::governing;
use workspace::{Db, Diagnostic, File, Stage};

use super::codes;
use super::compare::{End, Fault, Side};
use super::describe::{locate, shaders};
use super::links::Links;
use crate::lints::unsilenced;

/// An output, by its program, its entry point and its index there.
type Output = (File, Symbol, usize);

pub(super) struct Report<'db> {
    db: &'db dyn Db,
    /// The programs of the file that is being checked.
    own: Vec<File>,
    found: Vec<Diagnostic>,
    /// What some pipeline does not read, and what some pipeline does.
    unread: Vec<(Output, Diagnostic)>,
    read: FxHashSet<Output>,
    /// A pipeline could not be checked, and may read anything.
    is_partial: bool,
}

impl<'db> Report<'db> {
    pub fn new(db: &'db dyn Db, own: Vec<File>) -> Report<'db> {
        Report { db, own, found: Vec::new(), unread: Vec::new(), read: FxHashSet::default(), is_partial: false }
    }

    /// Leaves out one of the pipelines of `file`.
    pub fn skip(&mut self, file: File, unreadable: &[File]) {
        let db = self.db;
        self.is_partial = true;
        for other in unreadable {
            let Err(reason) = other.contents(db) else { continue };
            let entry_point = self.own.iter().find_map(|&root| locate(db, root, shaders(db, root).first()?.at));
            let at = entry_point.unwrap_or(FileRange { file: file.id(db), range: TextRange::default() });
            let name = other.path(db).file_name().unwrap_or_default().display();
            let message = format!("cannot read `{name}`, which is in this shader's pipeline: {reason}");
            let listed = governing(db, file.path(db)).into_iter().flat_map(|it| &it.listed_shaders);
            let listed = listed.filter(|(path, _)| path == other.path(db)).take(1);
            let related = listed.map(|(_, at)| (*at, "it is listed here".to_owned())).collect();
            self.found.push(Diagnostic { related, ..Diagnostic::new(codes::MISSING_STAGE, at, message) });
        }
    }

    /// The sides from `count` on are no part of the pipeline for sure.
    pub fn add(&mut self, sides: &[Side<'_>], count: usize, Links { links, readings }: Links, is_guessed: bool) {
        for link in links {
            let ends = link.ends.map(|end| &sides[end]);
            let placed =
                link.faults.iter().filter_map(|fault| self.place(fault, ends, is_guessed || link.is_ambiguous));
            self.found.extend(placed.collect::<Vec<_>>());
        }
        for ([producer, consumer], matching) in readings {
            let (is_sure, [producer, consumer]) = (consumer < count, [&sides[producer], &sides[consumer]]);
            if !self.own.contains(&producer.root) {
                continue;
            }
            for (index, output) in producer.shader.outputs.iter().enumerate().filter(|(_, it)| !it.is_for_pipeline) {
                let key = (producer.root, producer.shader.name, index);
                if matching.read.contains(&index) {
                    self.read.insert(key);
                } else if is_sure && matching.faults.is_empty() && self.unread.iter().all(|(other, _)| *other != key) {
                    let message = format!("{consumer} does not read `{}`", output.declared.name);
                    let ends = [End::declaration(producer, &output.declared), End::entry_point(consumer)];
                    // The invocations of a patch can talk to each other through their outputs.
                    let is_doubtful = is_guessed || producer.shader.stage == Stage::TessControl;
                    let severity = if is_doubtful { Severity::Hint } else { Severity::Warning };
                    let unread =
                        self.diagnostic(codes::UNREAD_OUTPUT, message, [(producer, &ends[0]), (consumer, &ends[1])]);
                    self.unread.extend(unread.map(|unread| (key, Diagnostic { severity, ..unread })));
                }
            }
        }
    }

    /// It lies at the later end if that is the file's own.
    fn place(&self, fault: &Fault, sides: [&Side<'_>; 2], is_guessed: bool) -> Option<Diagnostic> {
        let here = [1, 0].into_iter().find(|&end| self.own.contains(&sides[end].root))?;
        let ends = [here, 1 - here].map(|end| (sides[end], &fault.ends[end]));
        let severity = if is_guessed || fault.may_work { Severity::Warning } else { fault.code.severity };
        Some(Diagnostic {
            severity,
            help: fault.help.clone(),
            ..self.diagnostic(fault.code, fault.message.clone(), ends)?
        })
    }

    fn diagnostic(
        &self,
        code: &'static syntax::Code,
        message: String,
        ends: [(&Side<'_>, &End); 2],
    ) -> Option<Diagnostic> {
        let [here, there] = ends.map(|(side, end)| locate(self.db, side.root, end.at));
        Some(Diagnostic { related: vec![(there?, ends[1].1.note.clone())], ..Diagnostic::new(code, here?, message) })
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        let unread = self.unread.into_iter().filter(|(key, _)| !self.is_partial && !self.read.contains(key));
        self.found.extend(unread.map(|(_, diagnostic)| diagnostic));
        self.found.sort_by_key(|found| {
            (self.db.file_by_id(found.at.file).path(self.db), found.at.range.start, found.severity)
        });
        let mut seen = FxHashSet::default();
        self.found.retain(|found| seen.insert((found.at, found.message.clone())) && !is_silenced(self.db, found));
        self.found
    }
}

/// A comment at either end serves both.
fn is_silenced(db: &dyn Db, diagnostic: &Diagnostic) -> bool {
    let mut ends = std::iter::once(diagnostic.at).chain(diagnostic.related.iter().map(|(at, _)| *at));
    ends.any(|at| unsilenced(db, &[Diagnostic::new(diagnostic.code, at, String::new())]).is_empty())
}
