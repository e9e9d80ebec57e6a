//! Built-in functions: one line of declaration is a family of overloads.

use std::sync::{Arc, Mutex, OnceLock};

use syntax::{Anchor, ItemKey, Symbol, TokenRange};
use workspace::{Language, Settings, Stage};

use super::{Availability, Line, prose};
use crate::Features;
use crate::check::check_definition;
use crate::definitions::{Parameter, Passing, Signature};
use crate::hir::Body;
use crate::qualifiers::{Flags, Qualifiers};
use crate::scope::{Argument, ScopeNode};
use crate::types::{Scalar, Ty};

#[derive(Debug)]
pub struct Overload {
    pub name: &'static str,
    pub parameters: Vec<Parameter>,
    /// Any further arguments are taken as they are.
    pub is_variadic: bool,
    pub result: Ty,
    /// For a method, the type of `this`, which in a call follows the arguments.
    pub receiver: Option<Ty>,
    /// The extended instruction set; empty for a core instruction.
    pub instruction_set: &'static str,
    pub instruction: &'static str,
    /// The instruction's operands, separated by commas; `None` for the arguments in order.
    pub operands: Option<&'static str>,
    /// Names the code generator's routine for what takes more than one instruction; else empty.
    pub recipe: &'static str,
    /// Where the instruction cannot take the whole of a matrix or vector, the overload for each of its parts.
    pub part: Option<&'static Overload>,
    pub availability: Availability,
    is_pure: bool,
    comment: &'static str,
    definition: Option<Box<Definition>>,
}

/// Source text that computes a built-in from others.
#[derive(Debug)]
struct Definition {
    language: Language,
    text: &'static str,
    /// The type variables that the text may name.
    types: Vec<(Symbol, Argument)>,
    checked: OnceLock<Body>,
}

/// Each is made once, and lives for good.
impl PartialEq for Overload {
    fn eq(&self, other: &Overload) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Overload {}

impl Overload {
    pub fn documentation(&self) -> String {
        prose(self.comment)
    }

    /// Its result depends on its arguments alone, so constant arguments make a constant expression.
    pub fn is_pure(&self) -> bool {
        self.is_pure
    }

    /// Only fragment shaders have the derivatives to choose a level of detail; others read level 0.
    pub fn instruction_in(&self, stage: Option<Stage>) -> String {
        match stage {
            None | Some(Stage::Fragment) => self.instruction.to_owned(),
            _ => self.instruction.replace("ImplicitLod", "ExplicitLod"),
        }
    }

    /// The code that stands for a call, if there is any. Its first locals are the parameters, and only its last
    /// statement returns.
    pub fn definition(&self) -> Option<&Body> {
        let Definition { language, text, types, checked } =
            self.definition.as_deref().filter(|_| self.part.is_none())?;
        Some(checked.get_or_init(|| {
            let name = Symbol::new(self.name);
            let scope = ScopeNode { bindings: types.clone(), ..ScopeNode::new(None, name) }.intern();
            let signature = Signature {
                name,
                key: name,
                parameters: self.parameters.clone(),
                result: self.result,
                is_precise: false,
                has_body: true,
                at: Anchor {
                    item: ItemKey { name, ordinal: 0, module: Default::default() },
                    tokens: TokenRange::default(),
                },
                receiver: self.receiver,
                scope: Some(scope),
                qualifiers: Qualifiers::default(),
                attributes: Vec::new(),
                statements: None,
            };
            let text = if text.starts_with('{') { (*text).to_owned() } else { format!("{{ return {text}; }}") };
            check_definition(&Features::new(Settings::neutral(*language)), &Arc::new(signature), &text)
        }))
    }

    pub(super) fn repeats(&self, other: &Overload) -> bool {
        self.parameters.iter().map(|p| p.ty).eq(other.parameters.iter().map(|p| p.ty))
            && self.receiver == other.receiver
            && self.availability == other.availability
    }
}

/// One line of declaration, before its type variables have values.
pub struct Family {
    pub(crate) name: &'static str,
    pub(crate) result: &'static str,
    pub(crate) parameters: Vec<Written>,
    /// How many of the parameters are not optional.
    pub(crate) required: usize,
    pub(crate) is_variadic: bool,
    /// What follows `for`.
    pub(crate) domain: &'static str,
    pub(crate) recipe: &'static str,
    pub(crate) definition: Option<&'static str>,
    instruction_set: &'static str,
    instructions: &'static str,
    operands: Option<&'static str>,
    availability: Availability,
    line: Line,
    /// Those made on demand, by the types of the result, the receiver and the parameters.
    pub(crate) instances: Mutex<Vec<&'static Overload>>,
}

/// A parameter as it is declared.
pub(crate) struct Written {
    pub name: Symbol,
    pub ty: &'static str,
    pub passing: Passing,
    flags: Flags,
}

impl Family {
    pub(super) fn parse(line: &Line, availability: Availability) -> Option<Family> {
        let (declaration, lowering) = line.text.split_once(" => ")?;
        let (head, rest) = declaration.split_once('(')?;
        let ((result, name), (parameters, domain)) = (head.split_once(' ')?, rest.split_once(')')?);
        let (lowering, definition) =
            lowering.split_once(" as ").map_or((lowering, None), |(op, text)| (op, Some(text)));
        let (lowering, recipe) = lowering.split_once(" via ").unwrap_or((lowering, ""));
        let (lowering, operands) =
            lowering.split_once('(').map_or((lowering, None), |(op, list)| (op, list.strip_suffix(')')));
        let (instruction_set, instructions) = lowering.rsplit_once(' ').unwrap_or(("", lowering));
        let written = || parameters.split(", ").filter(|text| !matches!(*text, "" | "..."));
        Some(Family {
            name,
            result,
            parameters: written().map(Written::parse).collect::<Option<_>>()?,
            required: written().take_while(|text| !text.starts_with('[')).count(),
            is_variadic: parameters.ends_with(", ..."),
            domain: domain.trim_start_matches(" for").trim_start(),
            recipe,
            definition,
            instruction_set,
            instructions,
            operands,
            availability,
            line: *line,
            instances: Mutex::default(),
        })
    }

    /// The names of the types of the result and of the parameters.
    pub(crate) fn type_names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.result).chain(self.parameters.iter().map(|parameter| parameter.ty))
    }

    /// The overload with `count` parameters. `scalar` picks the instruction, and `resolve` gives each named type.
    pub(crate) fn overload(
        &self,
        language: Language,
        scalar: Scalar,
        count: usize,
        resolve: &dyn Fn(&str) -> Option<Ty>,
    ) -> Option<Overload> {
        let parameter = |written: &Written| {
            Some(Parameter::new(written.name, resolve(written.ty)?, written.passing, written.flags))
        };
        let definition = self.definition.map(|text| {
            let mentioned =
                text.split(|letter: char| !letter.is_alphanumeric()).filter(|_| language == Language::OpenCl);
            let variables =
                self.type_names().chain(["E"]).chain(mentioned).filter(|name| name.starts_with(char::is_uppercase));
            let types =
                variables.filter_map(|name| Some((Symbol::new(name), Argument::Type(resolve(name)?)))).collect();
            Box::new(Definition { language, text, types, checked: OnceLock::new() })
        });
        Some(Overload {
            name: self.name,
            parameters: self.parameters.iter().take(count).map(parameter).collect::<Option<_>>()?,
            is_variadic: self.is_variadic,
            result: resolve(self.result)?,
            receiver: None,
            instruction_set: self.instruction_set,
            instruction: choose(self.instructions, scalar)?,
            operands: self.operands,
            recipe: self.recipe,
            part: None,
            availability: self.availability.clone(),
            is_pure: self.line.heading.ends_with("; pure]"),
            comment: self.line.comment,
            definition,
        })
    }
}

impl Written {
    fn parse(text: &'static str) -> Option<Written> {
        let text = text.strip_prefix('[').and_then(|optional| optional.strip_suffix(']')).unwrap_or(text);
        let mut words = text.split(' ');
        let (name, ty) = (Symbol::new(words.next_back()?), words.next_back()?);
        let (passing, flags) = match words.next() {
            None => (Passing::In, Flags::empty()),
            Some("out") => (Passing::Out, Flags::empty()),
            Some("const") => (Passing::Constant, Flags::empty()),
            Some("inout") => (Passing::Place, Flags::empty()),
            Some("observed") => (Passing::Place, Flags::CONST),
            Some("interpolant") => (Passing::Place, Flags::READ_ONLY),
            Some("readonly") => (Passing::In, Flags::READ_ONLY),
            Some("writeonly") => (Passing::In, Flags::WRITE_ONLY),
            Some("untouched") => (Passing::In, Flags::READ_ONLY | Flags::WRITE_ONLY),
            Some(_) => return None,
        };
        Some(Written { name, ty, passing, flags })
    }
}

/// Picks from `float/signed/unsigned/bool`. A shorter list's last entry serves for the rest.
fn choose(alternatives: &'static str, scalar: Scalar) -> Option<&'static str> {
    let index = [scalar.is_float(), scalar.is_signed(), scalar.is_integer(), true].iter().position(|&holds| holds)?;
    alternatives.split('/').take(index + 1).last()
}
