//! What `check` and `compile` share: the options in force, and opening their inputs.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ide::{Cancellable, File, Host, Index, Request, SourceOptions};

use super::{Fault, arguments};

pub struct Session {
    pub host: Host,
    /// The current folder.
    pub root: PathBuf,
    /// The choice of entry points that the options make.
    pub request: Request,
    /// A `--stage` that only SkSL has.
    foreign_stage: Option<String>,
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
        let stage = source.stage.as_ref().and_then(|name| name.parse().ok());
        let mut host = Host::new(SourceOptions {
            language: source.language,
            stage,
            std: source.std.clone(),
            target_env: source.target_env,
            defines: source.defines.clone(),
            include_dirs: source.include_dirs.iter().map(|dir| ide::normalise(&root.join(dir))).collect(),
            entry_point: source.entry.clone(),
            profile: source.profile,
            layout: source.layout,
            has_16_bit_types: source.enable_16bit_types.then_some(true),
            shifts: source.shifts.clone(),
            ..SourceOptions::default()
        });
        host.set_index(Arc::new(Index::new(vec![root.clone()])));
        // A library's entry points are those that say so.
        let is_library = source.profile.is_some_and(|profile| profile.stage.is_none());
        let request =
            Request { entry_point: source.entry.clone().filter(|_| !is_library), stage, ..Request::default() };
        Ok(Session { host, root, request, foreign_stage: source.stage.clone().filter(|_| stage.is_none()) })
    }

    pub fn open(&mut self, path: &Path) -> Result<Input, Fault> {
        let input = if path == "-" {
            let (name, mut bytes) = ("<stdin>".to_owned(), Vec::new());
            let unreadable = |error| Fault::bad_call(format!("cannot read standard input: {error}"));
            std::io::stdin().read_to_end(&mut bytes).map_err(unreadable)?;
            Input { file: self.host.set_bytes(&self.root.join(&name), &bytes), name }
        } else {
            Input { file: self.host.file(&self.root.join(path)), name: path.display().to_string() }
        };
        let name = &input.name;
        self.host.contents(input.file).map_err(|reason| Fault::bad_call(format!("cannot read {name}: {reason}")))?;
        // A note would let a script believe that the file was checked.
        if let Some(complaint) = ide::unsupported_language(self.host.language(input.file)) {
            return Err(Fault::bad_call(format!("{name}: {complaint}")));
        }
        if let Some(stage) = &self.foreign_stage {
            return Err(Fault::bad_call(format!("{name}: only SkSL has the stage `{stage}`")));
        }
        Ok(input)
    }
}

/// Nothing changes the host while the command line asks a question.
pub fn uncancelled<T>(result: Cancellable<T>) -> Result<T, Fault> {
    result.map_err(Fault::internal)
}
