//! A program's entry points, and how each meets the pipeline.

use std::sync::Arc;

use syntax::{Anchor, Problem, Symbol};
use workspace::{Db, File, Stage};

use crate::definitions::{Global, Signature};
use crate::interface::Variable;
use crate::modes::Modes;
use crate::qualifiers::{Flags, Qualifiers, Role, Storage};
use crate::queries::declarations;
use crate::types::Ty;
use crate::{Features, features};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct EntryPoints {
    pub found: Vec<EntryPoint>,
    /// The keys of the functions that are called from outside the program.
    pub(crate) roots: Vec<Symbol>,
    pub(crate) problems: Vec<(Option<Anchor>, Problem)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub function: Arc<Signature>,
    pub stage: Stage,
    /// `None` where the stage's inputs and outputs are globals of the program.
    pub wrapper: Option<Wrapper>,
}

/// What reads the stage's inputs into a function's parameters, and writes its results to the outputs.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Wrapper {
    /// The inputs and outputs. [`Wiring`] counts them.
    pub variables: Vec<Variable>,
    pub modes: Modes,
    pub main: Connections,
    /// A hull shader's function for the whole patch, and the input that tells its invocations apart.
    pub patch: Option<(Arc<Signature>, Connections, usize)>,
    pub has_derivatives: bool,
    /// It must run in the order of the primitives.
    pub is_ordered: bool,
    /// The variables are the program's globals, which its functions use too.
    pub has_globals: bool,
    /// The inputs that must stay in the module even if nothing depends on them.
    pub kept: Vec<usize>,
}

impl Wrapper {
    /// The keys of the functions that the pipeline calls, given the one that is wrapped.
    pub(crate) fn roots(&self, wrapped: &Signature) -> Vec<Symbol> {
        std::iter::once(wrapped.key).chain(self.patch.as_ref().map(|(patch, ..)| patch.key)).collect()
    }
}

impl EntryPoint {
    /// Whether its inputs and outputs are its own, so that the program may have other entry points.
    pub fn has_own_interface(&self) -> bool {
        self.wrapper.as_ref().is_some_and(|wrapper| !wrapper.has_globals)
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Connections {
    /// For each parameter, where it comes from and where it goes.
    pub parameters: Vec<(Wiring, Wiring)>,
    pub result: Wiring,
}

/// Which variables hold a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wiring {
    #[default]
    None,
    /// The scalars of a variable from `offset` on.
    Variable { index: usize, offset: u32 },
    /// Of a struct.
    Members(Vec<Wiring>),
    /// Of an array, whose index picks an element of each variable.
    Each(Box<Wiring>),
}

/// The key of the variable that holds a mesh shader's output: an array, or some member of its elements.
pub fn mesh_output_key(role: Role, array: Ty, members: &[u32]) -> Symbol {
    let (name, length) = (array.innermost().as_struct().map(|element| element.name), array.part_count());
    Symbol::new(&format!("{role:?} {name:?} {} {length:?} {members:?}", array.leaf_count()))
}

/// The variable in which values of one type pass between shaders.
pub fn payload(storage: Storage, ty: Ty, features: &Features) -> Global {
    let key = Symbol::new(&format!("{storage:?} {}", features.dialect().type_name(ty)));
    Global::new(Symbol::new("payload"), key, ty, Qualifiers::of(storage, Flags::empty()))
}

#[salsa::tracked]
pub fn entry_points(db: &dyn Db, file: File) -> EntryPoints {
    features(db, file).rules().entry_points(db, file)
}

impl EntryPoints {
    /// For a language whose one entry point is `main`.
    pub(crate) fn of_main(db: &dyn Db, file: File) -> EntryPoints {
        let mut functions = declarations(db, file).filter_map(|declared| declared.function.as_ref());
        let main = functions.find(|function| function.name == "main");
        let found = main.zip(features(db, file).settings.stage).map(|(main, stage)| EntryPoint {
            function: main.clone(),
            stage,
            wrapper: None,
        });
        EntryPoints {
            found: Vec::from_iter(found),
            roots: Vec::from_iter(main.map(|main| main.key)),
            problems: Vec::new(),
        }
    }
}
