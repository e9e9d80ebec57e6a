//! The seam between the shared checker and each language of the C family.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::literal::Number;
use syntax::parser::Grammar;
use syntax::preprocess::Preprocessed;
use syntax::tree::{self, Name};
use syntax::{Anchor, Code, ItemKey, Problem, Symbol, TokenRange};
use workspace::hlsl::Shift;
use workspace::{Db, Diagnostic, File, Language, Settings, Stage, preprocessed, settings};

use crate::builtins::{BuiltinVariable, Family, Library, Overload};
use crate::check::{Checker, Site};
use crate::definitions::{Global, Signature};
use crate::entry_points::EntryPoints;
use crate::glsl::Glsl;
use crate::hir::{Exit, ExprId, Hint, Stmt};
use crate::hlsl::Hlsl;
use crate::interface::{Implied, Interface};
use crate::model::{Conversion, Placement};
use crate::opencl::OpenCl;
use crate::qualifiers::{Flags, Packing, Qualifiers};
use crate::sksl::Sksl;
use crate::types::{Numeric, Scalar, Ty};

/// Extensions of which any one makes a feature available, separated by spaces. Empty if it is core.
pub type Extensions = &'static str;

/// How a language spells things: what editor features need of it.
pub trait Dialect: Grammar + Sync {
    /// The language's name in a Markdown code fence.
    fn id(&self) -> &'static str;

    fn language(&self) -> Language;

    fn library(&self) -> &'static Library;

    /// The built-in methods of a type. Where one is generic, an example stands for it.
    fn methods_of(&self, _ty: Ty) -> Vec<&'static Overload> {
        Vec::new()
    }

    /// The built-ins that semantics stand for, by the semantic's name.
    fn semantics(&self) -> Option<&'static Library> {
        None
    }

    /// The sets of letters that name a vector's components.
    fn component_names(&self) -> &'static [&'static str] {
        &["xyzw", "rgba", "stpq"]
    }

    /// The overloads that a line under `grammar/` declares. `None` if it is malformed.
    fn overloads(&self, family: &Family) -> Option<Vec<Overload>>;

    /// The layouts that a buffer of this packing may have when the user has named no target: each with the name
    /// of its API, where there are several.
    fn packings(&self, packing: Packing, _settings: &Settings) -> Vec<(&'static str, Packing)> {
        vec![("", packing)]
    }

    fn type_named(&self, name: &str) -> Option<(Ty, Extensions)>;

    fn type_name(&self, ty: Ty) -> String;

    /// The qualifiers as they would be written before a type, with a space after each.
    fn qualifiers_text(&self, qualifiers: &Qualifiers) -> String;

    /// Where the host puts the entry point's parameter that is named at `at`, as names and numbers.
    fn parameter_slots(&self, _db: &dyn Db, _file: File, _at: Anchor) -> Vec<(&'static str, u32)> {
        Vec::new()
    }

    /// Where the language has one layout for all memory: a struct's placement, and then those of its members.
    fn own_placements(&self, _ty: Ty) -> Option<Vec<Placement>> {
        None
    }

    /// How a variable of this name would be declared.
    fn declaration_text(&self, qualifiers: &Qualifiers, ty: Ty, name: &str) -> String {
        format!("{}{} {name}", self.qualifiers_text(qualifiers), self.type_name(ty))
    }
}

/// A construct of the shared checker that a dialect may allow only with an extension.
#[derive(Clone, Copy)]
pub(crate) enum Construct {
    ReferenceArithmetic,
    EmptyInitialiser,
    UnsizedResourceArray,
}

/// A construct of the shared checker that only some versions of a dialect have.
#[derive(Clone, Copy)]
pub(crate) enum Versioned {
    /// `%`, the shifts and the bitwise operators.
    IntegerOperator,
    Switch,
    /// A label with no statement after it, at the end of a `switch`.
    TrailingLabel,
    ConvertedLabel,
    ConvertedReturn,
    /// Choosing among overloads that all need conversions.
    RankedOverloads,
    /// Assigning, comparing, returning or constructing a whole array.
    ArrayValue,
    /// `float[2] a`
    ArrayType,
    ArrayOfArrays,
    ArrayLength,
    VectorLength,
    ScalarSwizzle,
    MatrixFromMatrix,
    InitialiserList,
    /// A local `const` whose value is computed at run time.
    ComputedConstant,
    ComputedGlobal,
    FloatSuffix,
    UnsignedLiteral,
    DoubleLiteral,
}

/// What some dialects allow and others do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Latitude {
    LoopVariableOutlivesLoop,
    LoopBodyHasOwnScope,
    /// A function's locals may hide its parameters.
    FunctionBodyHasOwnScope,
    /// `return f();` where both give `void`.
    ReturnOfVoid,
    CodeBeforeFirstCase,
    /// `(a = b) = c` and `++(++a)`.
    AssignmentIsPlace,
    AnyIndexOfUnsizedArray,
    /// In a function that no entry point calls.
    UnreachableRecursion,
    /// A function and a variable may share a name.
    SeparateFunctionNames,
    /// A struct may be defined as the type of a member.
    NestedStructs,
    /// The shared checker leaves `main`'s parameters and result alone.
    AnyMain,
    /// A function that gives a value and has no `return` is only warned of.
    MissingReturn,
    /// A `switch` on a narrow integer compares it as an `int`.
    PromotedSelector,
    /// Another program may define a function that this one only declares.
    LinkedLater,
}

/// Implicit conversions that depend on more than the scalar types.
pub(crate) trait Conversions {
    /// Whether they may change a value's shape, and go from any scalar type to any other.
    fn are_lax(&self) -> bool {
        true
    }

    /// What editors are told, where [`Conversions::are_lax`] does not say enough.
    fn between(&self, _from: Ty, _to: Ty) -> Option<Conversion> {
        None
    }

    /// As [`Checker::rank`], for different types.
    fn rank(&self, checker: &Checker<'_>, from: Ty, to: Ty) -> Option<u8>;

    /// Only for what has a rank.
    fn convert(&self, checker: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId;
}

/// The rules in which languages differ.
pub(crate) trait Rules: Dialect {
    fn allows(&self, _latitude: Latitude, _features: &Features) -> bool {
        false
    }

    /// `None` where only [`Rules::conversion_rank`] converts.
    fn conversions(&self) -> Option<&'static dyn Conversions> {
        None
    }

    /// Checks a kind of expression that the dialect treats its own way. `None` leaves it to the shared checker.
    fn expression(&self, _checker: &mut Checker<'_>, _written: tree::ExprId) -> Option<ExprId> {
        None
    }

    /// Reports the construct if the program's version lacks it.
    fn check_version(&self, _checker: &mut Checker<'_>, _construct: Versioned, _at: TokenRange) {}

    /// Reports a built-in type that the program's version or API lacks.
    fn check_type_name(&self, _checker: &mut Checker<'_>, _name: Name, _ty: Ty) {}

    /// The dialect's own rules for the type of a variable, parameter, member or result.
    fn check_declared_type(
        &self,
        _checker: &mut Checker<'_>,
        _ty: Ty,
        _qualifiers: &Qualifiers,
        _site: Site,
        _at: TokenRange,
    ) {
    }

    fn check_signature(&self, _checker: &mut Checker<'_>, _function: &tree::Function, _signature: &Signature) {}

    /// Runs once a function's statements are checked, and may add to them.
    fn check_body(&self, _checker: &mut Checker<'_>, _signature: &Signature, _written: &[tree::Stmt]) {}

    /// The type that is meant where these qualifiers stand before it.
    fn qualified_type(&self, _checker: &mut Checker<'_>, ty: Ty, _qualifiers: &Qualifiers, _at: TokenRange) -> Ty {
        ty
    }

    /// A swizzle that is more than letters of [`Dialect::component_names`].
    fn swizzle(
        &self,
        _checker: &mut Checker<'_>,
        _base: ExprId,
        _vector: Numeric,
        _name: Name,
        _range: TokenRange,
    ) -> Option<ExprId> {
        None
    }

    /// The built-in variables that the module has though the source does not name them.
    fn implied_builtins(&self, _db: &dyn Db, _file: File) -> Vec<Implied> {
        Vec::new()
    }

    /// For the message that says that it is missing.
    fn main_signature(&self, _features: &Features) -> &'static str {
        "void main()"
    }

    /// For a value that is computed with, rather than only loaded, converted or stored.
    fn check_operand(&self, _checker: &mut Checker<'_>, _ty: Ty, _at: TokenRange) {}

    /// Whether following its help mends every problem that has the same help, so that only the first is shown.
    fn is_mended_with_others(&self, _diagnostic: &Diagnostic) -> bool {
        false
    }

    /// A struct's member, where the dialect holds it in a variable of its own.
    fn member_variable(
        &self,
        _checker: &mut Checker<'_>,
        _base: ExprId,
        _index: usize,
        _range: TokenRange,
    ) -> Option<ExprId> {
        None
    }

    /// The qualifiers of a parameter on which a function's declarations must agree.
    fn prototype_flags(&self) -> Flags {
        Flags::empty()
    }

    /// The type of a member of a built-in block, where the program has declared that block again.
    fn redeclared_type(&self, _checker: &Checker<'_>, _variable: &BuiltinVariable) -> Option<Ty> {
        None
    }

    /// A call of something other than a function's name, where the dialect has such a thing.
    fn indirect_call(
        &self,
        _checker: &mut Checker<'_>,
        _callee: ExprId,
        _arguments: &[ExprId],
        _at: TokenRange,
    ) -> Option<ExprId> {
        None
    }

    /// Names that a declaration defines besides those that it spells.
    fn hidden_names(&self, _declaration: &tree::Declaration) -> Vec<Symbol> {
        Vec::new()
    }

    fn check_index(&self, _checker: &mut Checker<'_>, _base: ExprId, _index: ExprId) {}

    fn check_builtin_use(&self, _checker: &mut Checker<'_>, _variable: &'static BuiltinVariable, _name: Name) {}

    /// What a call stands for, where the built-in reads variables that the interface must know of.
    fn expand_builtin(
        &self,
        _checker: &mut Checker<'_>,
        _overload: &Overload,
        _arguments: &[ExprId],
        _at: TokenRange,
    ) -> Option<ExprId> {
        None
    }

    /// The same for declarations; says whether it did.
    fn declaration(&self, _checker: &mut Checker<'_>, _written: &tree::Declaration, _out: &mut Vec<Stmt>) -> bool {
        false
    }

    /// Reports what the parser takes and this version of the dialect does not.
    fn check_syntax(&self, _checker: &mut Checker<'_>) {}

    /// Makes a problem of the preprocessor's milder, where the dialect is lenient.
    fn soften(&self, _diagnostic: &mut Diagnostic) {}

    /// Gathers loose uniforms, and assigns what the source leaves open.
    fn complete_interface(&self, interface: &mut Interface, features: &Features);

    fn entry_points(&self, db: &dyn Db, file: File) -> EntryPoints;

    fn features(&self, features: Features, program: &Preprocessed) -> (Features, Vec<Diagnostic>);

    fn literal_type(&self, number: Number, suffix: &str) -> Option<Scalar>;

    /// How good an implicit conversion between different scalars is, lower being better.
    fn conversion_rank(&self, _from: Scalar, _to: Scalar, _features: &Features) -> Option<u8> {
        None
    }

    /// The extensions that arithmetic on a scalar type needs.
    fn scalar_extensions(&self, _scalar: Scalar) -> Extensions {
        ""
    }

    fn construct_extensions(&self, _construct: Construct) -> Extensions {
        ""
    }

    /// What to say of a built-in name that the language has or had, and that we do not declare.
    fn missing_builtin(&self, name: &str, features: &Features) -> Option<(&'static Code, String)>;

    /// What to write in place of a built-in that the program's version has removed.
    fn replacement(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// Why the program may not declare this name, if it may not.
    fn reserved(&self, name: &str, features: &Features) -> Option<&'static str>;

    fn qualifiers(&self, _checker: &mut Checker<'_>, _written: &[tree::Qualifier], _site: Site) -> Qualifiers {
        Qualifiers::default()
    }

    /// Checks a variable at file scope, completes it and declares it.
    fn declare_global(&self, _checker: &mut Checker<'_>, _global: Global, _name: Name, _has_initialiser: bool) {}

    /// Checks a declaration that is neither of variables nor of a function.
    fn special_declaration(&self, _checker: &mut Checker<'_>, _declaration: &tree::Declaration) {}

    /// Whether a declaration can matter to items that name nothing that it declares.
    fn is_ambient(&self, declaration: &tree::Declaration) -> bool;

    fn function_attributes(&self, _checker: &mut Checker<'_>, _attributes: &[tree::Attribute]) {}

    fn statement_attribute(&self, checker: &mut Checker<'_>, attribute: &tree::Attribute) -> Option<Hint>;

    /// The rules of a built-in function that its declaration cannot state.
    fn check_builtin_call(
        &self,
        checker: &mut Checker<'_>,
        overload: &'static Overload,
        arguments: &[ExprId],
        at: TokenRange,
    );

    fn exit_statement(&self, checker: &mut Checker<'_>, keyword: Name) -> Option<Exit>;

    /// The rules that concern all declarations together. A problem with no place is the entry point's.
    fn check_interface(&self, interface: &Interface, features: &Features) -> Vec<(Option<Anchor>, Problem)>;
}

/// Who sees what is written to `coherent` memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coherence {
    QueueFamily,
    Device,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ExtensionSwitch {
    pub is_on: bool,
    /// The last item that it does not affect.
    pub after: Option<ItemKey>,
}

/// What a program may use.
#[derive(Clone, PartialEq, Eq)]
pub struct Features {
    pub settings: Settings,
    /// Sorted. For a whole program, all that are ever enabled.
    pub(crate) extensions: Vec<&'static str>,
    pub is_all_invariant: bool,
    /// `None` unless the program follows the Vulkan memory model.
    pub coherence: Option<Coherence>,
    /// The `#extension` lines that hold for only a part of the program. Each extension's are in the order of `after`.
    pub(crate) switches: Arc<FxHashMap<&'static str, Vec<ExtensionSwitch>>>,
    pub(crate) shifts: Vec<Shift>,
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.extensions.fmt(f)
    }
}

impl Features {
    pub(crate) fn new(settings: Settings) -> Features {
        Features {
            settings,
            extensions: Vec::new(),
            is_all_invariant: false,
            coherence: None,
            switches: Arc::default(),
            shifts: Vec::new(),
        }
    }

    pub fn dialect(&self) -> &'static dyn Dialect {
        self.rules()
    }

    pub(crate) fn rules(&self) -> &'static dyn Rules {
        match self.settings.language {
            Language::Hlsl if self.settings.hlsl.has_16_bit_types => &Hlsl { has_16_bit_types: true },
            Language::Hlsl => &Hlsl { has_16_bit_types: false },
            Language::Sksl if self.settings.sksl.effect.is_some() => &Sksl { is_effect: true },
            Language::Sksl => &Sksl { is_effect: false },
            Language::OpenCl => &OpenCl,
            _ => &Glsl,
        }
    }

    pub fn has(&self, any: Extensions) -> bool {
        any.is_empty()
            || self.settings.is_header
            || any.split(' ').any(|name| self.extensions.binary_search(&name).is_ok())
    }

    /// What one item may use, given which others come before it.
    pub(crate) fn switched(&self, is_earlier: impl Fn(ItemKey) -> bool) -> Features {
        let is_on = |name: &&str| {
            let all = self.switches.get(name).map_or(&[][..], Vec::as_slice);
            let passed = &all[..all.partition_point(|switch| switch.after.is_none_or(&is_earlier))];
            passed.last().is_some_and(|switch| switch.is_on)
        };
        Features {
            extensions: self.extensions.iter().copied().filter(is_on).collect(),
            switches: Arc::default(),
            ..self.clone()
        }
    }

    /// No stages at all means every stage.
    pub(crate) fn is_in(&self, stages: &[Stage]) -> bool {
        stages.is_empty() || self.settings.stage.is_none_or(|stage| stages.contains(&stage))
    }
}

/// It reads positions, so it reruns on every edit; [`features`] shields the checker from that.
#[salsa::tracked]
pub(crate) fn checked_directives(db: &dyn Db, file: File) -> (Features, Vec<Diagnostic>) {
    let features =
        Features { shifts: workspace::options(db, file).shifts.clone(), ..Features::new(settings(db, file)) };
    features.rules().features(features, preprocessed(db, file))
}

#[salsa::tracked]
pub fn features(db: &dyn Db, file: File) -> Features {
    checked_directives(db, file).0.clone()
}
