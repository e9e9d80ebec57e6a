//! What `check` and `compile` share: the options in force, and opening their inputs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ide::{Answer, Cancellable, File, Host, Index, Language, Request, SourceOptions};

use super::report::Reporter;
use super::{Fault, arguments, output};

pub struct Session {
    pub host: Host,
    /// The current folder.
    pub root: PathBuf,
    template: Template,
}

/// Makes sessions that share only the index of the workspace.
#[derive(Clone)]
pub struct Template {
    flags: SourceOptions,
    root: PathBuf,
    index: Arc<Index>,
}

impl Template {
    pub fn start(&self) -> Session {
        let mut host = Host::new(self.flags.clone());
        host.set_index(self.index.clone());
        Session { host, root: self.root.clone(), template: self.clone() }
    }
}

pub struct Input {
    pub file: File,
    /// The path as the user wrote it.
    pub name: String,
}

impl Session {
    pub fn new(source: &arguments::Source) -> Result<Session, Fault> {
        let root = std::env::current_dir()
            .map_err(|error| Fault::bad_call(format!("cannot find the current folder: {error}")))?;
        let mut flags = SourceOptions {
            language: source.language,
            has_rt_flip: source.rt_flip.then_some(true),
            declares_clockwise: source.no_clockwise.then_some(false),
            std: source.std.clone(),
            target_env: source.target_env,
            defines: source.defines.clone(),
            include_dirs: source.include_dirs.iter().map(|dir| ide::normalise(&root.join(dir))).collect(),
            entry_point: source.entry.clone(),
            profile: source.profile,
            layout: source.layout,
            has_16_bit_types: source.enable_16bit_types.then_some(true),
            shifts: source.shifts.clone(),
            host: source.host,
            variant: source.variant.clone(),
            ..SourceOptions::default()
        };
        source.stage.iter().try_for_each(|name| flags.set_stage(name)).map_err(Fault::bad_call)?;
        let index = Arc::new(Index::new(vec![root.clone()]));
        Ok(Template { flags, root, index }.start())
    }

    pub fn template(&self) -> &Template {
        &self.template
    }

    /// The choice of entry points that the options make.
    pub fn request(&self, input: &Input) -> Result<Request, Fault> {
        uncancelled(self.host.snapshot().selection(input.file))
    }

    /// Opens the one file of a command, and tells of the mistakes in its configuration.
    pub fn open_only(&mut self, path: &Path) -> Result<Input, Fault> {
        let input = self.open(path)?;
        if let Some(Answer { value, sources }) = uncancelled(self.host.snapshot().configuration_problems(input.file))? {
            let reporter =
                Reporter { sources: &sources, root_name: &sources.root().name_from(&self.root), folder: &self.root };
            value.iter().for_each(|problem| output::to_stderr(&reporter.render(problem, &[])));
        }
        if let Some(name) = &self.template.flags.variant
            && !uncancelled(self.host.snapshot().context(input.file))?.variants.contains(name)
        {
            return Err(Fault::bad_call(format!("no shaderlens.toml gives {} a variant `{name}`", input.name)));
        }
        Ok(input)
    }

    pub fn open(&mut self, path: &Path) -> Result<Input, Fault> {
        let input = if path == "-" {
            let unreadable = |reason| Fault::bad_call(format!("cannot read standard input: {reason}"));
            let (name, bytes) = ("<stdin>".to_owned(), ide::read_standard_input().map_err(unreadable)?);
            Input { file: self.host.set_bytes(&self.root.join(&name), &bytes), name }
        } else {
            Input { file: self.host.file(&self.root.join(path)), name: path.display().to_string() }
        };
        let name = &input.name;
        self.host.contents(input.file).map_err(|reason| Fault::bad_call(format!("cannot read {name}: {reason}")))?;
        if let Some(stage) = self.template.flags.effect.filter(|_| self.host.language(input.file) != Language::Sksl) {
            return Err(Fault::bad_call(format!("{name}: only SkSL has the stage `{stage}`")));
        }
        Ok(input)
    }
}

/// Nothing changes the host while the command line asks a question.
pub fn uncancelled<T>(result: Cancellable<T>) -> Result<T, Fault> {
    result.map_err(Fault::internal)
}
