//! Checks the stages of a pipeline against each other, as a linker does.
//!
//! Each language describes its entry points as [`shader::Shader`]s. All the rest is written once, over those.

pub(crate) mod api;
pub mod codes;
mod compare;
mod describe;
mod links;
mod report;
pub(crate) mod shader;

pub use describe::obscures_interface;
use workspace::pairing::{Pipeline, go_betweens, pipelines};
use workspace::{Db, Diagnostic, File};

use self::compare::Side;
use self::describe::{is_understood, may_hold_several, shaders};
use self::report::Report;

#[derive(Default)]
pub struct Checked {
    /// They lie in the file's own program. They mean nothing if one of its others [`obscures_interface`].
    pub diagnostics: Vec<Diagnostic>,
    /// The other files that were consulted.
    pub partners: Vec<File>,
}

/// The programs that a file holds: one for each stage, where the preprocessor picks the stage.
fn roots(_db: &dyn Db, file: File) -> Vec<File> {
    vec![file]
}

/// What is wrong between a file's shaders and those that run with them.
pub fn check(db: &dyn Db, file: File) -> Checked {
    let pipelines = pipelines(db, file);
    let mut partners: Vec<File> = pipelines.iter().flat_map(|it| &it.files).copied().filter(|&it| it != file).collect();
    let own = roots(db, file);
    if partners.is_empty() && own.len() == 1 && !may_hold_several(db, file) {
        return Checked::default();
    }
    let with = |go_betweens: &[File]| {
        let mut report = Report::new(db, own.clone());
        pipelines.iter().for_each(|pipeline| check_pipeline(db, file, pipeline, go_betweens, &mut report));
        report.finish()
    };
    let mut diagnostics = with(&[]);
    // Only now is it worth reading the files that might explain it all.
    if !diagnostics.is_empty() && !partners.is_empty() && pipelines.iter().all(|it| it.is_guessed) {
        partners.extend(go_betweens(db, file));
        diagnostics = with(go_betweens(db, file));
    }
    Checked { diagnostics, partners }
}

fn check_pipeline(db: &dyn Db, file: File, pipeline: &Pipeline, go_betweens: &[File], report: &mut Report<'_>) {
    let others = || pipeline.files.iter().chain(go_betweens).copied().filter(|&other| other != file);
    let unreadable: Vec<File> = others().filter(|other| other.contents(db).is_err()).collect();
    if !unreadable.is_empty() || !others().flat_map(|other| roots(db, other)).all(|root| is_understood(db, root)) {
        return report.skip(file, &unreadable);
    }
    let sides_of = |member: File| {
        roots(db, member).into_iter().flat_map(move |root| {
            let file_name = member.path(db).file_name().filter(|_| member != file);
            shaders(db, root).iter().map(move |shader| {
                let own_name = (shader.name != "main").then(|| shader.name.to_string());
                let is_alone = shaders(db, root).len() == 1;
                let label = file_name.filter(|_| is_alone).map(|name| name.display().to_string()).or(own_name);
                Side { root, shader, label }
            })
        })
    };
    let mut sides: Vec<Side<'_>> = pipeline.files.iter().copied().flat_map(sides_of).collect();
    let count = sides.len();
    sides.extend(go_betweens.iter().copied().flat_map(sides_of));
    report.add(&sides, count, links::link(&sides, count), pipeline.is_guessed);
}
