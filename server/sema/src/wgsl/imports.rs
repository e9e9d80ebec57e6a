//! What is wrong with a module's imports.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::preprocess::FileRange;
use syntax::wgsl::markup::Import;
use syntax::{Severity, Symbol};
use workspace::wesl::{joined, route};
use workspace::{Db, Diagnostic};

use super::check::Fault;
use super::codes::{MISSING_MODULE, UNAVAILABLE_PACKAGE};
use super::lookup::{Found, follow};
use super::module::Module;
use super::queries::{global, named, scope};
use crate::codes;
use crate::suggestion::suggestion;

/// Which segment of an absolute path leads nowhere, and why.
pub fn failure(db: &dyn Db, module: Module<'_>, path: Symbol) -> (usize, Fault) {
    let (route, segments) = (route(db, module.file(db), path), Vec::from_iter(path.as_str().split("::")));
    let index = route.steps.len().min(segments.len() - 1);
    let (name, parent) = (segments[index], segments[..index].join("::"));
    let owner = route.steps.last().and_then(|step| step.file).filter(|_| index + 1 == segments.len());
    let (code, message) = match owner {
        _ if name.is_empty() => (syntax::codes::SYNTAX, "expected a name after `::`".to_owned()),
        _ if route.is_unavailable => (UNAVAILABLE_PACKAGE, format!("the sources of `{name}` are not on this machine")),
        Some(_) => (codes::UNKNOWN_NAME, format!("`{parent}` has nothing named `{name}`")),
        None if name.starts_with('"') => (MISSING_MODULE, format!("cannot find the file {name}")),
        None if index == 0 => (MISSING_MODULE, format!("there is no package or imported module named `{name}`")),
        None => (MISSING_MODULE, format!("there is no module `{parent}::{name}`")),
    };
    let modules = route.steps.last().map(|step| step.namespace.children(db)).unwrap_or_default();
    let items = owner.into_iter().flat_map(|file| scope(db, module.imported(db, file)).keys());
    let help = match route.is_unavailable {
        true => Some("have the package manager fetch it, or give its `path` in `wesl.toml`".to_owned()),
        false => suggestion(name, modules.iter().map(String::as_str).chain(items.map(|it| it.as_str()))),
    };
    (index, Fault { code, message, help: route.fault.clone().or(help) })
}

fn active<'db>(db: &'db dyn Db, module: Module<'db>) -> impl Iterator<Item = &'db Import> {
    let imports = module.markup(db).imports.iter();
    imports.filter(move |import| !import.path.is_empty() && !module.is_left_out(db, import.name.range.start))
}

/// Linkers follow an import only when it is used, so one that leads nowhere and is not in `used` is a warning.
pub fn unresolved(db: &dyn Db, module: Module<'_>, used: &FxHashSet<Symbol>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for import in active(db, module) {
        let Found::Nothing(path) = follow(db, module, joined(&import.path)) else { continue };
        let (index, Fault { code, message, help }) = failure(db, module, path);
        let at = FileRange { file: module.id(db).file(), range: import.path[index].range };
        let severity = if used.contains(&import.name.name) { code.severity } else { Severity::Warning };
        found.push(Diagnostic { severity, help, ..Diagnostic::new(code, at, message) });
    }
    // One module is one mistake, however many names were to come from it.
    found.sort_by_key(|diagnostic| diagnostic.severity == Severity::Warning);
    let mut seen = FxHashSet::default();
    found.retain(|diagnostic| seen.insert(diagnostic.message.clone()));
    found
}

/// The first `#import name` that leads nowhere.
pub fn bare_and_missing(db: &dyn Db, module: Module<'_>) -> Option<Symbol> {
    let bare = active(db, module).filter(|import| module.markup(db).has_directives && import.path == [import.name]);
    bare.map(|import| import.name.name).find(|&name| matches!(follow(db, module, name), Found::Nothing(_)))
}

/// The names that are imported, and also declared or imported as something else. naga_oil allows that.
pub fn clashes(db: &dyn Db, module: Module<'_>) -> Vec<Diagnostic> {
    let place = |range| FileRange { file: module.id(db).file(), range };
    let (mut earlier, mut found) = (FxHashMap::default(), Vec::new());
    for import in active(db, module).filter(|_| !module.markup(db).has_directives) {
        let (name, at) = (import.name.name, place(import.name.range));
        let Found::Item(item) = follow(db, module, joined(&import.path)) else { continue };
        let declared = named(db, module, name).filter(|&own| own != item);
        let declared = declared.and_then(|own| module.outline(db).locate(global(db, own).anchor())).map(place);
        let imported = Some(*earlier.entry(name).or_insert((item, at))).filter(|&(first, _)| first != item);
        if let Some(other) = declared.or(imported.map(|(_, at)| at)) {
            found.push(Diagnostic {
                related: vec![(other, format!("the other `{name}` is here"))],
                help: Some("give it another name with `as`".to_owned()),
                ..Diagnostic::new(codes::REDEFINITION, at, format!("`{name}` is the name of something else here"))
            });
        }
    }
    found
}
