//! A checked program as editor features see it, whatever its language.
//!
//! Each feature is written once, in the `ide` crate, over [`Model`]. A front end says what names
//! mean; whatever can be read off the text is left to the features: comments, the call or the `.`
//! before the cursor, the type that is expected there, a call's arguments, swizzles and keywords.
//!
//! # Implementing it
//!
//! A model is made for one request and then dropped, so making one must cost nothing: it holds the
//! database, and asks the per-item queries for what each method needs. No method may panic or give
//! up because the program has errors, and any offset may lie past the end of the text. Ids are
//! private to one model; a [`Table`] hands them out. Ranges are in bytes.
//! A front end offers `fn model(db: &dyn Db, file: File) -> impl Model`.
//!
//! # Diagnostics that have quick fixes
//!
//! | Code | Its range | Must say |
//! |---|---|---|
//! | `unknown-name`, `unknown-member` | The name | |
//! | `missing-token` | Empty, where the token belongs | The token, in the message's first backticks |
//! | `missing-extension` | Any | The whole line to add, in the help's first backticks |
//! | `type-mismatch` | The value | ``expected `T` ``, to start the message |
//! | `unused` | The declared name | |

mod brackets;
mod c_family;
mod entity;
mod filter;
pub mod flow;
mod lexemes;
mod runs;
mod scan;
mod table;
mod types;
mod vocabulary;

pub use brackets::Brackets;
pub use entity::{Access, Declaration, Details, Entity, EntityId, Kind, Occurrence, Role, Slot, Traits, Written};
pub use filter::{Filter, Letters};
use lexemes::Lexeme;
pub use lexemes::{LexemeKind, Text, encloses, touches};
pub use scan::text;
use syntax::preprocess::{FileId, FileRange};
use syntax::{Symbol, TextRange};
pub use table::Table;
pub use types::{Conversion, Parameter, Placement, Signature, Type, TypeId, Vector};
pub use vocabulary::{Section, Vocabulary, Word, WordKind};
use workspace::{Db, Diagnostic, File, Language, Stage};

use crate::Features;

type FrontEnd = for<'db> fn(&'db dyn Db, File) -> Box<dyn Model + 'db>;

fn front_end(language: Language) -> Option<FrontEnd> {
    match language {
        Language::Glsl | Language::Sksl | Language::Hlsl | Language::OpenCl => {
            Some(|db, file| Box::new(c_family::CFamily::new(db, file)))
        }
        Language::Wgsl => Some(|db, file| Box::new(crate::wgsl::model(db, file))),
        Language::SpirvAssembly | Language::SpirvBinary => None,
    }
}

pub fn has_model(language: Language) -> bool {
    front_end(language).is_some()
}

/// The program whose root is `file`, if its language has a front end.
pub fn model<'db>(db: &'db dyn Db, file: File) -> Option<Box<dyn Model + 'db>> {
    front_end(workspace::language(db, file)).map(|make| make(db, file))
}

/// A declaration at file scope, or one inside a struct, block, enum or namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub entity: EntityId,
    pub declaration: Declaration,
    /// Members and methods. A function's parameters and locals are not listed.
    pub children: Vec<Node>,
}

/// A name that is in scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visible {
    pub entity: EntityId,
    /// 0 at file scope, 1 for parameters, and more in each scope inside. The deepest hides the rest.
    pub depth: u32,
}

/// An `#include` or an import.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Include {
    /// The path as it is written.
    pub range: TextRange,
    pub target: FileId,
}

/// All that decides which built-ins and types a program may use. Programs in equal ones may use the same.
#[derive(PartialEq, Eq)]
pub enum Environment {
    CFamily(Features, Option<Stage>),
    /// With the bits of the extensions.
    Wgsl(u64, Option<Stage>),
}

pub trait Model {
    fn vocabulary(&self) -> &'static Vocabulary;

    /// Every name that is written in `file`, touches `range` and has a meaning, in the order of the
    /// text: declarations, uses, members, swizzles, types and built-ins alike. An empty range asks
    /// about the cursor, and should check only the item there.
    fn occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence>;

    /// Every occurrence in the whole program of anything called `name`, in any order.
    fn occurrences_of(&self, name: &str) -> Vec<Occurrence>;

    /// Must be cheap: it is asked for every name in a file.
    fn entity(&self, id: EntityId) -> Entity;

    fn details(&self, id: EntityId) -> Details;

    /// Where it is declared: prototypes too, in order. Empty for a built-in.
    fn declarations(&self, id: EntityId) -> Vec<Declaration>;

    /// The text to delete to be rid of it, supposing that nothing uses it. `None` if deleting it
    /// would lose an effect or move other data.
    fn removal(&self, id: EntityId) -> Option<FileRange>;

    /// What `file` declares, in order.
    fn outline(&self, file: FileId) -> Vec<Node>;

    /// The program's own names that code at `offset` could use, hidden ones and each overload
    /// included, in the order of their declarations. Those that do not pass may be left out.
    fn visible(&self, file: FileId, offset: u32, filter: Filter<'_>) -> Vec<Visible>;

    /// The built-in functions, variables and constants that this program may use: one for each
    /// name, in their order. Types and other words come from the vocabulary.
    fn builtins(&self) -> Vec<EntityId>;

    /// Whether one of the vocabulary's types needs an extension that the program has not enabled.
    fn is_disabled_type(&self, name: &str) -> bool;

    fn environment(&self) -> Environment;

    /// A built-in function (any overload), variable, constant or type by its name. For a type
    /// generator such as `vec3` or `array`, the entity has no type but has signatures.
    fn builtin(&self, name: &str) -> Option<EntityId>;

    /// All the ways to call something of this name: every overload of a function or method, the
    /// constructors of a type, or a macro's parameters. The one that `id` stands for is marked.
    fn signatures(&self, id: EntityId) -> Vec<Signature>;

    /// The type of the expression that is written exactly at `at`, before any implicit conversion.
    /// `None` if there is none or it is in error.
    fn type_of(&self, at: FileRange) -> Option<TypeId>;

    /// For a pointer or a reference, all but the name describe what it points to.
    fn ty(&self, id: TypeId) -> Type;

    /// What may follow a `.` after a value of this type, other than swizzles: members in order,
    /// then methods, one for each name.
    fn members(&self, id: TypeId) -> Vec<EntityId>;

    fn conversion(&self, from: TypeId, to: TypeId) -> Conversion;

    /// What [`crate::lints`] finds in each item, placed in the text. It is asked after every edit,
    /// so each item's findings must come from a cached query. Comments that silence a lint are
    /// applied afterwards.
    fn lints(&self) -> Vec<Diagnostic>;

    /// The functions that [`Model::signatures`] describes. Spelling them all out is too slow for a list of names.
    fn overloads(&self, id: EntityId) -> Vec<EntityId> {
        self.signatures(id).into_iter().filter_map(|signature| signature.entity).collect()
    }

    /// As [`Model::signatures`], but a label may be left empty where the types tell all.
    fn unlabelled_signatures(&self, id: EntityId) -> Vec<Signature> {
        self.signatures(id)
    }

    /// The one way to call `id` itself; failing that, the first way to call its name.
    fn signature(&self, id: EntityId) -> Option<Signature> {
        self.signatures(id).into_iter().min_by_key(|signature| !signature.is_selected)
    }

    /// Those of [`Model::signature`].
    fn parameter_names(&self, id: EntityId) -> Option<Vec<Symbol>> {
        self.signature(id).map(Signature::parameter_names)
    }

    /// The expression `value`, of type `from`, converted to the type named `to`.
    fn converted(&self, value: &str, _from: TypeId, to: &str) -> String {
        format!("{to}({value})")
    }

    /// The program's stage, if it has just one.
    fn stage(&self) -> Option<Stage> {
        None
    }

    /// Why nothing may be called `name`, such as "it is a keyword".
    fn reserved(&self, name: &str) -> Option<String>;

    /// What may follow `::` after a namespace, an enum or a struct.
    fn children(&self, _id: EntityId) -> Vec<EntityId> {
        Vec::new()
    }

    /// In an import, what may follow the word or punctuation that ends at `after`. `None` elsewhere.
    fn importable(&self, _file: FileId, _after: u32) -> Option<Vec<EntityId>> {
        None
    }

    /// What it is, if no edit of the shaders can rename it, such as "supplied by the host".
    fn named_elsewhere(&self, _id: EntityId) -> Option<&'static str> {
        None
    }

    /// The built-ins that can be named only in the parentheses after `word`, as in WGSL's `@builtin(...)`.
    fn builtins_inside(&self, _word: &str) -> Vec<EntityId> {
        Vec::new()
    }

    /// The names that a directive can enable, besides those in the vocabulary.
    fn extensions(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Every occurrence in the code at `range`, those that its macros bring from elsewhere included.
    fn expanded_occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        self.occurrences(file, range)
    }

    /// The files that the root reads, directly or through others.
    fn included_files(&self) -> Vec<FileId> {
        Vec::new()
    }

    /// Those of `file` that were followed.
    fn includes(&self, _file: FileId) -> Vec<Include> {
        Vec::new()
    }

    /// The line that includes the file at a relative path, if the language has one.
    fn include_line(&self, _path: &str) -> Option<String> {
        None
    }

    /// The lines of `file` that conditional compilation leaves out.
    fn inactive(&self, _file: FileId) -> Vec<TextRange> {
        Vec::new()
    }

    /// What the use of a macro whose name is at `name` becomes.
    fn expansion(&self, _name: FileRange) -> Option<String> {
        None
    }
}
