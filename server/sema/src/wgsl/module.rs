//! A file as one program reads it. Programs whose defines and directives agree share their modules.

use std::sync::{Arc, Mutex, PoisonError};

use syntax::TextRange;
use syntax::wgsl::markup::{Defines, Markup};
use syntax::wgsl::{ModuleId, Outline};
use workspace::wesl::{self, markup};
use workspace::{Db, File};

use super::directives::directives;
use super::extensions::{Extensions, Filter};

/// All that a module's text depends on.
#[salsa::interned(debug)]
pub struct Reading<'db> {
    #[returns(copy)]
    file: File,
    #[returns(copy)]
    id: ModuleId,
    #[returns(deref)]
    defines: Vec<(String, String)>,
}

/// The root's directives, which hold in all that is linked with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inherited {
    pub extensions: Extensions,
    pub filters: Vec<Filter>,
}

#[salsa::interned(debug)]
pub struct Module<'db> {
    #[returns(copy)]
    reading: Reading<'db>,
    pub inherited: Inherited,
}

/// Whether it is WGSL and nothing more.
#[salsa::tracked(returns(copy))]
pub fn is_plain(db: &dyn Db, file: File) -> bool {
    markup(db, file).is_plain()
}

/// Whether it is written for naga_oil.
#[salsa::tracked(returns(copy))]
pub fn has_directives(db: &dyn Db, file: File) -> bool {
    markup(db, file).has_directives
}

/// Whether it is a module that goes through naga_oil or a crate's WESL linker, and so is meant for wgpu.
#[salsa::tracked(returns(copy))]
pub fn is_for_wgpu(db: &dyn Db, file: File) -> bool {
    let is_module = !is_plain(db, file) || wesl::is_named_as_wesl(file.path(db));
    is_module && (has_directives(db, file) || wesl::is_in_crate(db, file))
}

#[salsa::tracked(returns(copy))]
pub fn root<'db>(db: &'db dyn Db, file: File) -> Module<'db> {
    let defines = [&workspace::options(db, file).defines[..], &markup(db, file).defines].concat();
    let reading = Reading::new(db, file, ModuleId::new(file.id(db), false), defines);
    let alone = Module::new(db, reading, Inherited::default());
    if wesl::imported_files(db, file).is_empty() {
        return alone;
    }
    Module::new(db, reading, directives(db, alone).stated.clone())
}

impl<'db> Module<'db> {
    pub fn file(self, db: &'db dyn Db) -> File {
        self.reading(db).file(db)
    }

    pub fn id(self, db: &'db dyn Db) -> ModuleId {
        self.reading(db).id(db)
    }

    pub fn defines(self, db: &'db dyn Db) -> &'db Defines {
        self.reading(db).defines(db)
    }

    pub fn markup(self, db: &'db dyn Db) -> &'db Markup {
        markup(db, self.file(db))
    }

    /// It changes with every keystroke. A query that should outlive one reads the items instead.
    pub fn outline(self, db: &'db dyn Db) -> &'db Arc<Outline> {
        outline(db, self.reading(db))
    }

    /// What is left out of its text, in order.
    pub fn left_out(self, db: &'db dyn Db) -> &'db [TextRange] {
        left_out(db, self.reading(db))
    }

    pub fn is_left_out(self, db: &'db dyn Db, offset: u32) -> bool {
        let ranges = self.left_out(db);
        ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
    }

    /// Another module of the same program.
    pub fn other(self, db: &'db dyn Db, id: ModuleId) -> Module<'db> {
        if id == self.id(db) {
            return self;
        }
        let reading = Reading::new(db, db.file_by_id(id.file()), id, self.defines(db).to_vec());
        Module::new(db, reading, self.inherited(db).clone())
    }

    /// A file that this one imports, read in the same way.
    pub fn imported(self, db: &'db dyn Db, file: File) -> Module<'db> {
        self.other(db, ModuleId::new(file.id(db), self.id(db).has_all_branches()))
    }

    /// No error counts there. It tells what names in the branches that are switched off would mean.
    pub fn with_all_branches(self, db: &'db dyn Db) -> Module<'db> {
        self.other(db, ModuleId::new(self.id(db).file(), true))
    }
}

#[salsa::tracked(returns(deref))]
fn left_out<'db>(db: &'db dyn Db, reading: Reading<'db>) -> Vec<TextRange> {
    let (markup, defines) = (markup(db, reading.file(db)), reading.defines(db));
    if reading.id(db).has_all_branches() { markup.conflicting(defines) } else { markup.inactive(defines) }
}

/// A query cannot see its previous result. This one reads nothing that changes, so it lasts, and can keep it.
#[salsa::tracked(no_eq)]
fn latest_outline<'db>(db: &'db dyn Db, reading: Reading<'db>) -> Mutex<Arc<Outline>> {
    Mutex::new(Arc::new(Outline::empty(reading.id(db))))
}

#[salsa::tracked(no_eq)]
fn outline<'db>(db: &'db dyn Db, reading: Reading<'db>) -> Arc<Outline> {
    let file = reading.file(db);
    let text = markup(db, file).translate(wesl::text(db, file), left_out(db, reading));
    let mut latest = latest_outline(db, reading).lock().unwrap_or_else(PoisonError::into_inner);
    *latest = Arc::new(Outline::new(text, &latest));
    latest.clone()
}
