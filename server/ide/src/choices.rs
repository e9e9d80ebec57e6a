//! How a file is read, and the user's say in that.

use salsa::Setter;
use sema::model::model;
use workspace::{Db, Effect, File, HostPreset, Language, SourceOptions, Stage, TargetEnv, stage_roots};

use crate::{Cancellable, Host, Snapshot};

pub struct Reading {
    pub language: Language,
    /// None or several, if the file does not come down to one.
    pub stages: Vec<&'static str>,
    /// Those that [`Host::choose_stage`] is good for in this language.
    pub possible_stages: Vec<&'static str>,
    /// Its author counts a picture's rows from the bottom, as OpenGL does.
    pub has_origin_at_bottom: bool,
}

impl Host {
    /// `None` leaves it to the configuration and the file itself.
    pub fn choose_language(&mut self, file: File, name: Option<&str>) -> Result<(), String> {
        let (language, (_, stage)) = (name.map(str::parse).transpose()?, file.chosen(&self.db));
        if language == Some(Language::SpirvBinary) {
            return Err("a document is text, so it cannot be `spv`".into());
        }
        file.set_chosen(&mut self.db).to((language, stage));
        Ok(())
    }

    /// It takes one of SkSL's runtime effects too.
    pub fn choose_stage(&mut self, file: File, name: Option<&str>) -> Result<(), String> {
        let ((language, _), mut options) = (file.chosen(&self.db), SourceOptions::default());
        name.map(|name| options.set_stage(name)).transpose()?;
        file.set_chosen(&mut self.db).to((language, options.stage));
        file.set_chosen_effect(&mut self.db).to(options.effect);
        Ok(())
    }

    /// A host that reads the program at `root` as this one does, but sees only what is on the disk.
    pub fn as_saved(&self, root: File) -> Host {
        let ((language, stage), effect) = (root.chosen(&self.db), root.chosen_effect(&self.db));
        let mut saved = Host::new(SourceOptions { language, stage, effect, ..self.db.flags().clone() });
        saved.set_editor_settings(self.db.editor_settings().clone());
        saved.set_language_hint(saved.file(self.path(root)), root.language_hint(&self.db));
        saved
    }
}

impl Snapshot {
    /// The shader to compile for a file: its includer if it is a header, and otherwise itself.
    pub fn shader_of(&self, file: File) -> Cancellable<File> {
        self.look(|db, project| project.includer_of(db, file).map_or(file, |root| root.whole(db)))
    }

    pub fn reading(&self, file: File) -> Cancellable<Reading> {
        let root = self.shader_of(file)?;
        self.look(|db, _| {
            let language = workspace::language(db, root);
            let stage = |&root: &File| model(db, root).and_then(|it| it.stage()).or(workspace::options(db, root).stage);
            let effect = (language == Language::Sksl).then(|| workspace::settings(db, root).sksl.effect).flatten();
            let stages = || stage_roots(db, root).iter().filter_map(stage).map(Stage::name).collect();
            Reading {
                language,
                stages: effect.map_or_else(stages, |effect| vec![effect.name()]),
                possible_stages: possible_stages(language),
                has_origin_at_bottom: language == Language::Glsl && is_for_opengl(db, root),
            }
        })
    }
}

fn possible_stages(language: Language) -> Vec<&'static str> {
    let (effects, stages): (&[Effect], &[Stage]) = match language {
        Language::Sksl => (Effect::ALL, &[Stage::Vertex, Stage::Fragment, Stage::Compute]),
        Language::OpenCl => (&[], &[Stage::Compute]),
        _ => (&[], Stage::ALL),
    };
    effects.iter().map(|effect| effect.name()).chain(stages.iter().map(|stage| stage.name())).collect()
}

fn is_for_opengl(db: &dyn Db, root: File) -> bool {
    /// Vulkan's shaders are seldom written in an earlier version.
    const VULKANS_USUAL_VERSION: u32 = 450;
    let settings = workspace::settings(db, root);
    match (settings.host, settings.target_env) {
        (HostPreset::Flutter, _) => false,
        (HostPreset::None, Some(target)) => target == TargetEnv::OpenGl,
        (HostPreset::None, None) => settings.is_version_inferred || settings.version.number < VULKANS_USUAL_VERSION,
        _ => true,
    }
}
