//! The seam between the shared checker and each language of the C family.

use std::fmt;

use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::Preprocessed;
use syntax::tree::{self, Name};
use syntax::{Anchor, Code, Problem, TokenRange};
use workspace::{Db, Diagnostic, File, Settings, Stage, preprocessed, settings};

use crate::builtins::{Library, Overload};
use crate::check::{Checker, Site};
use crate::definitions::Global;
use crate::glsl::Glsl;
use crate::hir::{Exit, ExprId, Hint};
use crate::interface::Interface;
use crate::qualifiers::Qualifiers;
use crate::types::{Scalar, Ty};

/// Extensions of which any one makes a feature available, separated by spaces. Empty if it is core.
pub type Extensions = &'static str;

/// How a language spells things: what editor features need of it.
pub trait Dialect: Grammar + Sync {
    /// The language's name in a Markdown code fence.
    fn id(&self) -> &'static str;

    fn library(&self) -> &'static Library;

    fn type_named(&self, name: &str) -> Option<(Ty, Extensions)>;

    fn type_name(&self, ty: Ty) -> String;

    /// The qualifiers as they would be written before a type, with a space after each.
    fn qualifiers_text(&self, qualifiers: &Qualifiers) -> String;
}

/// A construct of the shared checker that a dialect may allow only with an extension.
#[derive(Clone, Copy)]
pub(crate) enum Construct {
    ReferenceArithmetic,
    EmptyInitialiser,
    UnsizedResourceArray,
}

/// The rules in which languages differ.
pub(crate) trait Rules: Dialect {
    fn features(&self, settings: Settings, program: &Preprocessed) -> (Features, Vec<Diagnostic>);

    fn literal_type(&self, number: Number, suffix: &str) -> Option<Scalar>;

    /// How good an implicit conversion between different scalars is, lower being better.
    fn conversion_rank(&self, from: Scalar, to: Scalar, features: &Features) -> Option<u8>;

    /// The extensions that arithmetic on a scalar type needs.
    fn scalar_extensions(&self, scalar: Scalar) -> Extensions;

    fn construct_extensions(&self, construct: Construct) -> Extensions;

    /// What to say of a built-in name that the language has or had, and that we do not declare.
    fn missing_builtin(&self, name: &str, features: &Features) -> Option<(&'static Code, String)>;

    /// Why the program may not declare this name, if it may not.
    fn reserved(&self, name: &str, features: &Features) -> Option<&'static str>;

    fn qualifiers(&self, checker: &mut Checker<'_>, written: &[tree::Qualifier], site: Site) -> Qualifiers;

    /// Checks a variable at file scope, completes it and declares it.
    fn declare_global(&self, checker: &mut Checker<'_>, global: Global, name: Name, has_initialiser: bool);

    /// Checks a declaration that is neither of variables nor of a function.
    fn special_declaration(&self, checker: &mut Checker<'_>, declaration: &tree::Declaration);

    /// Whether a declaration can matter to items that name nothing that it declares.
    fn is_ambient(&self, declaration: &tree::Declaration) -> bool;

    fn function_attributes(&self, checker: &mut Checker<'_>, attributes: &[tree::Attribute]);

    fn statement_attribute(&self, checker: &mut Checker<'_>, attribute: &tree::Attribute) -> Option<Hint>;

    /// The rules of a built-in function that its declaration cannot state.
    fn check_builtin_call(&self, checker: &mut Checker<'_>, overload: &Overload, arguments: &[ExprId], at: TokenRange);

    fn exit_statement(&self, checker: &mut Checker<'_>, keyword: Name) -> Option<Exit>;

    /// The rules that concern all declarations together. A problem with no place is the entry point's.
    fn check_interface(&self, interface: &Interface, features: &Features) -> Vec<(Option<Anchor>, Problem)>;
}

/// What a program may use.
#[derive(Clone, PartialEq, Eq)]
pub struct Features {
    pub settings: Settings,
    /// Sorted. One that is ever enabled counts for the whole program.
    pub(crate) extensions: Vec<&'static str>,
    pub is_all_invariant: bool,
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.extensions.fmt(f)
    }
}

impl Features {
    pub fn dialect(&self) -> &'static dyn Dialect {
        self.rules()
    }

    pub(crate) fn rules(&self) -> &'static dyn Rules {
        &Glsl
    }

    pub fn has(&self, any: Extensions) -> bool {
        any.is_empty()
            || self.settings.is_header
            || any.split(' ').any(|name| self.extensions.binary_search(&name).is_ok())
    }

    /// No stages at all means every stage.
    pub(crate) fn is_in(&self, stages: &[Stage]) -> bool {
        stages.is_empty() || self.settings.stage.is_none_or(|stage| stages.contains(&stage))
    }
}

/// It reads positions, so it reruns on every edit; [`features`] shields the checker from that.
#[salsa::tracked]
pub(crate) fn checked_directives(db: &dyn Db, file: File) -> (Features, Vec<Diagnostic>) {
    Glsl.features(settings(db, file), preprocessed(db, file))
}

#[salsa::tracked]
pub fn features(db: &dyn Db, file: File) -> Features {
    checked_directives(db, file).0.clone()
}
