//! One family of overloads, and which member of it some arguments pick.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Line;
use super::pattern::{Bindings, Pattern};
use crate::intern::{Interned, Table};
use crate::wgsl::checked::{Phase, Typed};
use crate::wgsl::types::{Dimension, Scalar, Texture, TextureClass, Ty};

#[derive(Debug)]
pub struct BuiltinFunction {
    pub line: Line,
    /// It takes a type as its template, which is `U`.
    pub has_template: bool,
    pub parameters: Vec<BuiltinParameter>,
    pub is_variadic: bool,
    /// As declared. Empty if it has none.
    pub result_name: String,
    result: Pattern,
    domain: &'static str,
    spirv: &'static str,
}

#[derive(Debug)]
pub struct BuiltinParameter {
    pub name: &'static str,
    pub type_name: String,
    pattern: Pattern,
    pub must_be_const: bool,
    pub must_be_uniform: bool,
    /// What each component of a constant argument must lie in.
    pub range: Option<RangeInclusive<i128>>,
}

/// An overload with its types settled.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub parameters: SmallVec<[Ty; 4]>,
    pub result: Ty,
}

static INSTANCES: Table<Instance> = Table::new();

impl Instance {
    pub fn interned(self) -> Interned<Instance> {
        INSTANCES.intern(self)
    }
}

impl BuiltinParameter {
    fn parse(text: &'static str, texture: Option<&str>) -> Option<BuiltinParameter> {
        let (qualified, rest) = text.trim_matches(['[', ']']).split_once(": ")?;
        let (qualifier, name) = qualified.split_once(' ').unwrap_or(("", qualified));
        let (type_name, range) = match rest.split_once(" in ").map(|(name, range)| (name, range.split_once(".."))) {
            Some((name, range)) => (name, Some(range?.0.parse().ok()?..=range?.1.parse().ok()?)),
            None => (rest, None),
        };
        let type_name = spelled_for(type_name, texture)?;
        let (must_be_const, must_be_uniform) = (qualifier == "const", qualifier == "uniform");
        Some(BuiltinParameter {
            name,
            pattern: Pattern::parse(&type_name)?,
            type_name,
            must_be_const,
            must_be_uniform,
            range,
        })
    }

    pub fn only_type(&self) -> Option<Ty> {
        self.pattern.only_type()
    }
}

/// Spells out a type that follows from the texture.
fn spelled_for(type_name: &str, texture_name: Option<&str>) -> Option<String> {
    let Some(name) = texture_name else { return Some(type_name.to_owned()) };
    let texture = Texture::named(name)?;
    let vector = |cube_width, scalar: &str| match texture.dimension {
        Dimension::One => scalar.to_owned(),
        Dimension::Two => format!("vec2<{scalar}>"),
        Dimension::Three => format!("vec3<{scalar}>"),
        Dimension::Cube => format!("vec{cube_width}<{scalar}>"),
    };
    Some(match type_name {
        "Texture" if texture.class == TextureClass::Storage => format!("{name}<F, A>"),
        "Texture" if texture.has_template() => format!("{name}<S>"),
        "Texture" => name.to_owned(),
        "Coords" => vector(3, "f32"),
        "Texel" => vector(3, "I"),
        "Offset" => vector(3, "i32"),
        "Size" => vector(2, "u32"),
        "Layer" => "I".to_owned(),
        "Sample" if texture.is_depth() => "f32".to_owned(),
        "Sample" => "vec4<S>".to_owned(),
        other => other.to_owned(),
    })
}

/// Splits at the commas that no `<>` encloses.
fn parameter_texts(list: &'static str) -> impl Iterator<Item = &'static str> {
    let mut depth = 0;
    let separates = move |character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && depth == 0
    };
    list.split(separates).map(str::trim).filter(|text| !text.is_empty())
}

impl BuiltinFunction {
    /// One for each texture that the line lists, with its optional parameter and without.
    pub(super) fn parse(line: Line) -> Option<Vec<BuiltinFunction>> {
        let (rest, spirv) = line.text.split_once(" => ")?;
        let (rest, textures) = rest.split_once(" on ").map_or((rest, None), |(rest, list)| (rest, Some(list)));
        let (rest, domain) = rest.split_once(" for ").unwrap_or((rest, "scalars"));
        let (head, rest) = rest.split_once('(')?;
        let (list, result) = rest.split_once(')')?;
        let textures: Vec<Option<String>> = match textures {
            Some(list) => list.split(' ').map(|suffix| Some(format!("texture_{suffix}"))).collect(),
            None => vec![None],
        };
        let mut functions = Vec::new();
        for name in textures.iter().map(Option::as_deref) {
            let texture = name.and_then(Texture::named);
            let is_flat = texture.is_some_and(|it| matches!(it.dimension, Dimension::Two | Dimension::Three));
            let applies = |text: &&str| match text {
                _ if text.contains(": Layer") => texture.is_some_and(|texture| texture.is_arrayed),
                _ if text.contains(": Offset") => is_flat,
                _ => *text != "...",
            };
            let texts: Vec<_> = parameter_texts(list).filter(applies).collect();
            let required = texts.iter().filter(|text| !text.starts_with('[')).count();
            for count in required..=texts.len() {
                let result_name = spelled_for(result.trim_start_matches(" -> "), name)?;
                functions.push(BuiltinFunction {
                    line,
                    has_template: head.ends_with('>'),
                    parameters: texts[..count]
                        .iter()
                        .map(|text| BuiltinParameter::parse(text, name))
                        .collect::<Option<_>>()?,
                    is_variadic: list.ends_with("..."),
                    result: if result.is_empty() { Pattern::Exact(Ty::Void) } else { Pattern::parse(&result_name)? },
                    result_name,
                    domain,
                    spirv,
                });
            }
        }
        Some(functions)
    }

    fn allows(&self, scalar: Scalar) -> bool {
        match self.domain {
            "scalars" => true,
            "numbers" => scalar != Scalar::Bool,
            "signed" => scalar != Scalar::Bool && !scalar.is_unsigned(),
            "floats" => scalar.is_float(),
            "integers" => scalar.is_integer() && !scalar.is_abstract(),
            only => scalar.name() == only,
        }
    }

    pub fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || (self.is_variadic && count > self.parameters.len())
    }

    /// How many of the arguments fit, from the first on.
    pub fn fitting(&self, arguments: &[Typed]) -> usize {
        let mut bindings = Bindings::default();
        let pairs = self.parameters.iter().zip(arguments);
        pairs.take_while(|(parameter, argument)| parameter.pattern.bind(argument.ty, &mut bindings)).count()
    }

    /// The best member of the family for these arguments. An abstract one needs them all to be constant.
    pub fn resolve(&self, template: Option<Ty>, arguments: &[Typed]) -> Option<Instance> {
        let mut bindings = Bindings::default();
        bindings.variable = template;
        let pairs = || self.parameters.iter().map(|parameter| &parameter.pattern).zip(arguments);
        if !self.takes(arguments.len()) || !pairs().all(|(pattern, argument)| pattern.bind(argument.ty, &mut bindings))
        {
            return None;
        }
        if let Some(given) = bindings.scalar {
            let is_const = self.line.heading.is_const && arguments.iter().all(|it| it.phase == Phase::Const);
            let mut by_rank = [given, Scalar::I32, Scalar::AbstractFloat, Scalar::F32].into_iter();
            let fits = |it: &Scalar| given.converts_to(*it) && self.allows(*it) && (is_const || !it.is_abstract());
            bindings.scalar = Some(by_rank.find(fits)?);
        }
        let parameter =
            |(pattern, argument): (&Pattern, &Typed)| pattern.instantiate(&bindings).unwrap_or(argument.ty.concrete());
        Some(Instance {
            parameters: pairs().map(parameter).collect(),
            result: self.result.instantiate(&bindings).unwrap_or_default(),
        })
    }

    /// Its result, if that is the same for all arguments.
    pub fn only_result(&self) -> Option<Ty> {
        self.result.only_type()
    }

    /// Of three forms, one each for floats, signed and unsigned integers.
    pub fn spirv(&self, instance: Option<&Instance>) -> &'static str {
        let scalar = instance.and_then(|instance| instance.result.scalar());
        let form = scalar.map(|scalar| usize::from(scalar.is_integer()) + usize::from(scalar.is_unsigned()));
        form.and_then(|form| self.spirv.split(" / ").nth(form)).unwrap_or(self.spirv)
    }

    /// With the names of its parameters, and the types of `instance` or else those that it declares.
    pub fn parameter_labels(&self, instance: Option<&Instance>) -> Vec<String> {
        let label = |(index, parameter): (usize, &BuiltinParameter)| match instance {
            Some(instance) => format!("{}: {}", parameter.name, instance.parameters[index]),
            None => format!("{}: {}", parameter.name, parameter.type_name),
        };
        self.parameters.iter().enumerate().map(label).collect()
    }

    /// Such as `mix(a: f32, b: f32, amount: f32) -> f32`.
    pub fn label(&self, instance: Option<&Instance>) -> String {
        let parameters = self.parameter_labels(instance);
        let template = if self.has_template && instance.is_none() { "<U>" } else { "" };
        let more = if self.is_variadic { ", ..." } else { "" };
        let call = format!("{}{template}({}{more})", self.line.name, parameters.join(", "));
        match instance {
            _ if self.result_name.is_empty() => call,
            Some(instance) => format!("{call} -> {}", instance.result),
            None => format!("{call} -> {}", self.result_name),
        }
    }
}
