//! The inputs and outputs of entry points.

use syntax::wgsl::tree::{Attribute, Function};
use syntax::{Anchor, Code, TokenRange};
use workspace::Stage;

use super::Checker;
use super::attributes::{Attributes, word};
use crate::codes;
use crate::intern::Interned;
use crate::suggestion::suggestion;
use crate::wgsl::builtins::{self, BuiltinValue};
use crate::wgsl::checked::{Io, Signature, Target};
use crate::wgsl::codes::INVALID_ATTRIBUTE;
use crate::wgsl::extensions::Extensions;
use crate::wgsl::types::{Count, Holds, Member, Scalar, Ty};

pub(super) const IO_ATTRIBUTES: [&str; 5] = ["builtin", "location", "interpolate", "invariant", "per_primitive"];

/// One input or output: a parameter, a result, or a member of either.
struct Datum {
    subject: String,
    ty: Ty,
    io: Io,
    /// In the entry point's head.
    at: TokenRange,
    member: Option<Anchor>,
    /// Which parameter it comes from.
    source: usize,
}

fn data(subject: String, ty: Ty, io: Io, at: TokenRange, source: usize) -> Vec<Datum> {
    let Ty::Struct(definition) = ty else { return vec![Datum { subject, ty, io, at, member: None, source }] };
    let datum = |member: &Member| Datum {
        subject: format!("`{}.{}`", definition.name, member.name),
        ty: member.ty,
        io: Io { is_broken: member.io.is_broken || io != Io::default() || definition.is_incomplete, ..member.io },
        at,
        member: definition.item.map(|item| Anchor { item, tokens: TokenRange::single(member.token) }),
        source,
    };
    definition.members.iter().map(datum).collect()
}

impl Checker<'_> {
    /// Checks what can be known of an input or output without its stage.
    pub(super) fn io(&mut self, attributes: &Attributes<'_>, ty: Ty, type_place: TokenRange) -> Io {
        let problems = self.out.problems.len();
        let [location, builtin, interpolate] = ["location", "builtin", "interpolate"].map(|name| attributes.find(name));
        let interpolation = interpolate.and_then(|attribute| self.interpolation(attribute));
        let mut io = Io {
            builtin: builtin.and_then(|attribute| self.builtin_value(attribute, ty, type_place)),
            location: self.attribute_number(attributes, "location", 0..=u32::MAX),
            blend_source: self.attribute_number(attributes, "blend_src", 0..=1),
            is_flat: interpolation == Some("flat"),
            is_per_vertex: interpolation == Some("per_vertex"),
            is_linear: interpolation == Some("linear"),
            sampling: interpolate.and_then(|attribute| word(self.tree, attribute, 1)).map(|name| name.text),
            is_broken: attributes.is_broken || ty == Ty::Error,
        };
        io.is_broken |= location.is_some() != io.location.is_some() || builtin.is_some() != io.builtin.is_some();
        let is_position = io.builtin.is_some_and(|builtin| builtin.line.name == "position");
        let misplaced = [
            (location.filter(|_| builtin.is_some()), "a built-in has no `@location`"),
            (interpolate.filter(|_| location.is_none()), "`@interpolate` needs a `@location`"),
            (attributes.find("blend_src").filter(|_| location.is_none()), "`@blend_src` needs a `@location`"),
            (attributes.find("invariant").filter(|_| !is_position), "only `@builtin(position)` can be `@invariant`"),
        ];
        let is_numeric = ty.width().is_some() && !ty.holds().contains(Holds::BOOL);
        match misplaced.into_iter().find_map(|(attribute, message)| Some((attribute?, message))) {
            _ if io.is_broken => {}
            Some((attribute, message)) => _ = self.report(INVALID_ATTRIBUTE, attribute.at, message.to_owned()),
            None if location.is_some() && !is_numeric && !io.is_per_vertex => {
                self.invalid_type(type_place, format!("a `@location` holds a number or a vector of them, not `{ty}`"));
            }
            None => {}
        }
        let is_fault = |problem: &syntax::Problem| problem.code != codes::MISSING_EXTENSION;
        Io { is_broken: io.is_broken || self.out.problems[problems..].iter().any(is_fault), ..io }
    }

    fn interpolation(&mut self, attribute: &Attribute) -> Option<&'static str> {
        let kind = self.choice(attribute, 0, &["perspective", "linear", "flat", "per_vertex"])?;
        if kind == "per_vertex" {
            self.require(Extensions::WGPU_PER_VERTEX, attribute.at, kind);
        }
        self.choice(
            attribute,
            1,
            if kind == "flat" { &["first", "either"] } else { &["center", "centroid", "sample"] },
        );
        Some(kind)
    }

    fn builtin_value(
        &mut self,
        attribute: &Attribute,
        ty: Ty,
        type_place: TokenRange,
    ) -> Option<Interned<BuiltinValue>> {
        let name = word(self.tree, attribute, 0)?;
        let text = name.text.as_str();
        let Some(value) = builtins::value(text).filter(|value| value.constant.is_none()) else {
            self.report(codes::UNKNOWN_NAME, name.at(), format!("there is no built-in value named `{text}`")).help =
                suggestion(text, builtins::values().map(|value| value.line.name));
            return None;
        };
        self.refer(name.token, Target::Value(value));
        self.require(value.line.heading.extensions, name.at(), text);
        if text == "frag_depth" {
            self.choice(attribute, 1, &["less", "greater"]);
        } else if let Some(extra) = word(self.tree, attribute, 1) {
            self.report(INVALID_ATTRIBUTE, extra.at(), "only `frag_depth` takes a second argument".to_owned());
        }
        let (fits, wanted) = match (text, ty) {
            ("clip_distances", Ty::Array(array)) => {
                let is_short = array.count.fixed().is_some_and(|count| count <= 8) || array.count == Count::Unknown;
                (array.element == Ty::F32 && is_short, "an array of at most 8 `f32`".to_owned())
            }
            _ => (value.ty.map_or(matches!(ty, Ty::Array(_)), |it| it == ty), format!("`{}`", value.type_name)),
        };
        if !fits && ty != Ty::Error {
            self.invalid_type(type_place, format!("`{text}` is {wanted}, not `{ty}`"));
        }
        Some(value)
    }

    /// The rules for the locations of a struct, whether or not an entry point uses it.
    pub(super) fn member_locations(&mut self, members: &[Member]) {
        let located: Vec<&Member> = members.iter().filter(|member| member.io.location.is_some()).collect();
        if members.iter().any(|member| member.io.is_broken) {
            return;
        }
        if let Some(blended) = located.iter().find(|member| member.io.blend_source.is_some()) {
            let slot = |member: &Member| member.io.blend_source.filter(|_| member.io.location == Some(0));
            let fault = match located[..] {
                [a, b] if slot(a).zip(slot(b)).is_some_and(|(a, b)| a != b) => {
                    (a.ty != b.ty).then_some("both members with `@blend_src` must have one type")
                }
                _ => Some("`@blend_src` needs two members at location 0, numbered 0 and 1, and no other location"),
            };
            if let Some(message) = fault {
                self.report(codes::INVALID_LAYOUT, TokenRange::single(blended.token), message.to_owned());
            }
            return;
        }
        let mut taken = rustc_hash::FxHashMap::default();
        for member in located {
            if let Some((location, earlier)) =
                member.io.location.and_then(|it| Some((it, taken.insert(it, member.name)?)))
            {
                let message = format!("`{earlier}` has location {location} already");
                self.report(codes::INVALID_LAYOUT, TokenRange::single(member.token), message);
            }
        }
    }

    pub(super) fn entry_point(&mut self, stage: Stage, function: &Function, signature: &Signature, result: Ty) {
        // The rules of naga's own stages are left to naga.
        if !matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute) || signature.is_incomplete {
            return;
        }
        let inputs = signature.parameters.iter().enumerate().flat_map(|(index, parameter)| {
            data(
                format!("`{}`", parameter.name),
                parameter.ty,
                parameter.io,
                TokenRange::single(parameter.token),
                index,
            )
        });
        self.direction(stage, true, &inputs.collect::<Vec<_>>());
        let result_place = function.result.map(|id| self.tree[id].at);
        let outputs = result_place.map(|at| data("the result".to_owned(), result, signature.result_io, at, 0));
        let outputs = outputs.unwrap_or_default();
        let at = result_place.unwrap_or(function.name.at());
        if stage == Stage::Compute && result_place.is_some() {
            self.report(codes::INVALID_ENTRY_POINT, at, "a compute shader returns nothing".to_owned());
            return;
        }
        let problems = self.out.problems.len();
        self.direction(stage, false, &outputs);
        let may_be_position =
            |it: &Datum| it.io.is_broken || it.io.builtin.is_some_and(|it| it.line.name == "position");
        if stage == Stage::Vertex && self.out.problems.len() == problems && !outputs.iter().any(may_be_position) {
            let message = "a vertex shader must return `@builtin(position)`".to_owned();
            self.lacks(!result.omitted_members().is_empty(), codes::INVALID_ENTRY_POINT, at, message);
        }
    }

    fn direction(&mut self, stage: Stage, is_input: bool, data: &[Datum]) {
        for (index, datum) in data.iter().enumerate().filter(|(_, datum)| !datum.io.is_broken) {
            if let Some((code, message)) = datum_fault(datum, &data[..index], stage, is_input) {
                let related = datum.member.map(|member| (member, "the member is declared here".to_owned()));
                self.report(code, datum.at, message).related.extend(related);
            }
        }
    }
}

fn datum_fault(datum: &Datum, earlier: &[Datum], stage: Stage, is_input: bool) -> Option<(&'static Code, String)> {
    let (Datum { subject, io, .. }, direction) = (datum, if is_input { "input" } else { "output" });
    let is_interpolated = stage == if is_input { Stage::Fragment } else { Stage::Vertex };
    if let Some(builtin) = io.builtin {
        let name = builtin.line.name;
        if !(if is_input { builtin.input_of } else { builtin.output_of }).contains(stage) {
            return Some((codes::WRONG_STAGE, format!("`{name}` is not an {direction} of a {stage} shader")));
        }
        let rival = earlier.iter().find(|other| other.io.builtin == io.builtin)?;
        return Some((codes::INVALID_LAYOUT, format!("{} is `{name}` already", rival.subject)));
    }
    let Some(location) = io.location else {
        let message = format!("{subject} is an {direction}, so it needs a `@location` or a `@builtin`");
        return Some((codes::INVALID_ENTRY_POINT, message));
    };
    if stage == Stage::Compute {
        Some((codes::WRONG_STAGE, format!("{subject} has a `@location`, but a compute shader takes only built-ins")))
    } else if io.blend_source == Some(0) && (is_input || stage != Stage::Fragment) {
        Some((codes::WRONG_STAGE, "only a fragment shader's outputs can have `@blend_src`".to_owned()))
    } else if is_interpolated && !io.is_flat && !io.is_per_vertex && datum.ty.scalar().is_some_and(Scalar::is_integer) {
        Some((INVALID_ATTRIBUTE, format!("{subject} is an integer, so it needs `@interpolate(flat)`")))
    } else {
        let rival = earlier.iter().find(|other| other.source != datum.source && other.io.location == io.location)?;
        Some((codes::INVALID_LAYOUT, format!("{} has location {location} already", rival.subject)))
    }
}
