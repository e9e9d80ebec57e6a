//! What concerns one file, of all that is wrong in its pipelines. It holds no positions, so it outlives most edits.

use rustc_hash::FxHashSet;
use syntax::{Code, Severity, Symbol};
use workspace::pairing::{Pipeline, go_betweens, may_be_shared, pipelines};
use workspace::{Db, File, Stage, stage_roots};

use super::codes::UNREAD_OUTPUT;
use super::compare::{End, Fault, Side};
use super::describe::{is_understood, may_hold_several, shaders};
use super::links::{Links, link};
use super::shader::Place;

/// Each is compared with each, and a pipeline of more is a library of shaders anyway.
const MOST_SHADERS: usize = 128;

#[derive(Default, PartialEq, Eq)]
pub(super) struct Findings {
    pub found: Vec<Finding>,
    /// Listed in a pipeline, which is therefore not checked.
    pub unreadable: Vec<File>,
    partners: Vec<File>,
}

#[derive(PartialEq, Eq)]
pub(super) struct Finding {
    pub code: &'static Code,
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    /// In the file itself and then at the other end, each with the root of its program.
    pub ends: [(File, Place); 2],
    /// For the other end.
    pub note: String,
}

/// The other files that a file's stages are checked against.
pub fn partners(db: &dyn Db, file: File) -> &[File] {
    &findings(db, file).partners
}

#[salsa::tracked]
pub(super) fn findings(db: &dyn Db, file: File) -> Findings {
    let pipelines = pipelines(db, file);
    let mut partners: Vec<File> = pipelines.iter().flat_map(|it| &it.files).copied().filter(|&it| it != file).collect();
    if partners.is_empty() && !may_hold_several(db, file) {
        return Findings::default();
    }
    let with = |go_betweens: &[File]| {
        let mut gatherer = Gatherer { db, file, found: Vec::new(), unread: Vec::new(), read: FxHashSet::default() };
        let checked = pipelines.iter().filter_map(|pipeline| gatherer.pipeline(pipeline, go_betweens)).count();
        // A pipeline that could not be checked may read anything.
        gatherer.unread.retain(|(output, _)| checked == pipelines.len() && !gatherer.read.contains(output));
        gatherer.found.into_iter().chain(gatherer.unread.into_iter().map(|(_, finding)| finding)).collect::<Vec<_>>()
    };
    let mut found = with(&[]);
    let unreadable = partners.iter().copied().filter(|partner| partner.contents(db).is_err()).collect();
    // Only now is it worth reading the files that might explain it all.
    if !found.is_empty() && !partners.is_empty() && pipelines.iter().all(|pipeline| pipeline.is_guessed) {
        partners.extend(go_betweens(db, file));
        found = with(go_betweens(db, file));
    }
    Findings { found, unreadable, partners }
}

/// An output, by its program, its entry point and its index there.
type Output = (File, Symbol, usize);

struct Gatherer<'db> {
    db: &'db dyn Db,
    file: File,
    found: Vec<Finding>,
    /// What some pipeline does not read, and what some pipeline does.
    unread: Vec<(Output, Finding)>,
    read: FxHashSet<Output>,
}

impl<'db> Gatherer<'db> {
    /// `None` if it cannot be checked.
    fn pipeline(&mut self, pipeline: &Pipeline, go_betweens: &[File]) -> Option<()> {
        let mut sides = self.sides(&pipeline.files, pipeline.is_guessed)?;
        let count = sides.len();
        sides.extend(self.sides(go_betweens, true)?);
        let Links { links, readings } = (count <= MOST_SHADERS).then(|| link(&sides, count))?;
        for link in links {
            let is_sure = !pipeline.is_guessed && !link.is_ambiguous;
            link.faults.into_iter().for_each(|fault| self.fault(fault, link.ends.map(|end| &sides[end]), is_sure));
        }
        let is_shared = pipeline.is_guessed && pipeline.files.len() > 1 && may_be_shared(self.db, self.file);
        for reading in &readings {
            let [producer, consumer] = reading.ends.map(|end| &sides[end]);
            let key = |index| (producer.root, producer.shader.name, index);
            self.read.extend(reading.read.iter().copied().map(key));
            if !reading.is_pair || !self.owns(producer) {
                continue;
            }
            // The invocations of a patch can also talk to each other through their outputs.
            let may_be_read = is_shared || reading.is_ambiguous || producer.shader.stage == Stage::TessControl;
            for (index, output) in producer.shader.outputs.iter().enumerate().filter(|(_, it)| !it.is_for_pipeline) {
                if !reading.read.contains(&index) && self.unread.iter().all(|(other, _)| *other != key(index)) {
                    let End { at, note } = End::entry_point(consumer);
                    let finding = Finding {
                        code: UNREAD_OUTPUT,
                        severity: if may_be_read { Severity::Hint } else { UNREAD_OUTPUT.severity },
                        message: format!("{consumer} does not read `{}`", output.declared.name),
                        help: None,
                        ends: [(producer.root, output.declared.at), (consumer.root, at)],
                        note,
                    };
                    self.unread.push((key(index), finding));
                }
            }
        }
        Some(())
    }

    /// `None` if another file may hold more than it shows.
    fn sides(&self, files: &[File], is_guessed: bool) -> Option<Vec<Side<'db>>> {
        let (db, mut sides) = (self.db, Vec::new());
        for &file in files {
            let (roots, is_other) = (stage_roots(db, file), file != self.file);
            let count: usize = roots.iter().map(|&root| shaders(db, root).len()).sum();
            let is_clear = || file.contents(db).is_ok() && roots.iter().all(|&root| is_understood(db, root));
            // A sibling with no entry point in sight would leave a gap in the chain.
            if is_other && (!is_clear() || (is_guessed && count == 0)) {
                return None;
            }
            let file_name = file.path(db).file_name().filter(|_| is_other).map(|name| name.display().to_string());
            for (root, shader) in roots.iter().flat_map(|&root| shaders(db, root).iter().map(move |it| (root, it))) {
                let is_named = shader.name != "main" && (count > 1 || !is_other);
                let label = if is_named { Some(shader.name.to_string()) } else { file_name.clone() };
                sides.push(Side { root, shader, label });
            }
        }
        Some(sides)
    }

    fn owns(&self, side: &Side<'_>) -> bool {
        side.root.whole(self.db) == self.file
    }

    /// Where both ends are the file's own, it lies at the later one.
    fn fault(&mut self, fault: Fault, sides: [&Side<'_>; 2], is_sure: bool) {
        let Some(here) = [1, 0].into_iter().find(|&end| self.owns(sides[end])) else { return };
        self.found.push(Finding {
            code: fault.code,
            severity: if is_sure && !fault.may_work { Severity::Error } else { fault.code.severity },
            ends: [here, 1 - here].map(|end| (sides[end].root, fault.ends[end].at)),
            note: fault.ends[1 - here].note.clone(),
            message: fault.message,
            help: fault.help,
        });
    }
}
