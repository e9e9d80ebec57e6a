//! Calls of built-in functions, with the rules that their declarations cannot state.

use super::calls::Call;
use super::{Checker, counted, listed};
use crate::codes;
use crate::intern::Interned;
use crate::wgsl::builtins::{BuiltinFunction, Instance};
use crate::wgsl::checked::{Phase, Stages, Target, Typed, View};
use crate::wgsl::evaluate::{self, Value};
use crate::wgsl::types::{Access, Count, Holds, Scalar, Ty};

/// How many overloads an error lists.
const MOST_LISTED: usize = 4;

impl Checker<'_> {
    pub(super) fn builtin_call(&mut self, overloads: &'static [BuiltinFunction], call: Call<'_>) -> Typed {
        let Some(first) = overloads.first() else { return Typed::default() };
        let name = call.path.name;
        let template = match (first.has_template, &call.path.template[..]) {
            (true, &[only]) => Some(self.ty(only)),
            (true, _) => {
                Some(self.invalid_type(name.at(), format!("`{0}` takes one type, as in `{0}<u32>`", name.text)))
            }
            (false, _) => (!self.has_no_template(call.path)).then_some(Ty::Error),
        };
        let is_broken = call.has_errors() || template == Some(Ty::Error);
        let resolve =
            |function: &'static BuiltinFunction| Some((function, function.resolve(template, &call.arguments)?));
        let Some((function, mut instance)) = overloads.iter().filter(|_| !is_broken).find_map(resolve) else {
            let nearest = nearest_overloads(overloads, &call.arguments);
            self.refer(name.token, Target::Function(Interned(nearest.first().copied().unwrap_or(first)), None));
            if !is_broken || !overloads.iter().any(|function| function.takes(call.arguments.len())) {
                let labels: Vec<_> = nearest.iter().map(|function| format!("\n  {}", function.label(None))).collect();
                let types = match is_broken {
                    true => counted(call.arguments.len(), "argument"),
                    false => listed(call.arguments.iter().map(|argument| argument.ty)),
                };
                self.report(codes::NO_MATCHING_OVERLOAD, call.at, format!("`{}` does not take {types}", name.text))
                    .help(format!("it is declared as{}", labels.concat()));
            }
            return Typed::default();
        };
        let heading = function.line.heading;
        self.require(heading.extensions, name.at(), function.line.name);
        if heading.stages != Stages::ALL {
            self.restrict(codes::WRONG_STAGE, name.at(), heading.stages, format!("`{}`", name.text));
        }
        match (function.line.name, template, &call.arguments[..]) {
            ("bitcast", Some(to), [from]) => instance.parameters[0] = bitcast_source(from, to),
            ("bufferView" | "bufferArrayView", Some(to), [Typed { ty: Ty::Pointer(space, access, _), .. }, ..]) => {
                instance.result = Ty::pointer(*space, *access, to);
            }
            _ => {}
        }
        let instance = instance.interned();
        self.refer(name.token, Target::Function(Interned(function), Some(instance)));
        self.resolved_call(function, &instance, call)
    }

    fn resolved_call(&mut self, function: &BuiltinFunction, instance: &Instance, call: Call<'_>) -> Typed {
        let (name, ty, problems) = (function.line.name, instance.result, self.out.problems.len());
        let converted = call.arguments.into_iter().zip(&instance.parameters);
        let arguments: Vec<Typed> = converted.map(|(argument, &ty)| self.convert(argument, ty)).collect();
        for (parameter, argument) in function.parameters.iter().zip(&arguments) {
            if parameter.must_be_const {
                self.is_known_by(argument, Phase::Const, &format!("`{}`", parameter.name));
            }
            if let Some((range, value)) = parameter.range.as_ref().zip(argument.value.as_ref())
                && value.parts().iter().filter_map(Value::integer).any(|number| !range.contains(&number))
            {
                let message = format!("`{}` must be from {} to {}", parameter.name, range.start(), range.end());
                self.report(codes::INVALID_ARGUMENT, argument.at, message);
            }
        }
        if let Some((pointer @ Typed { view: Some(view), .. }, &id)) = arguments.first().zip(call.ids.first())
            && !name.starts_with("buffer")
            && name != "arrayLength"
        {
            self.note_access(*view, pointer.ty.pointee(), false);
            if !name.ends_with("Load") {
                self.note_access(*view, pointer.ty.pointee(), true);
                self.mark_written(id);
            }
        }
        if let Some((index, message)) = argument_fault(name, &arguments, ty).filter(|_| !self.is_skipped) {
            self.report(codes::INVALID_ARGUMENT, arguments[index].at, message);
        }
        if !function.line.heading.is_const {
            let view = arguments.first().and_then(|first| first.view).filter(|_| matches!(ty, Ty::Pointer(..)));
            return Typed { view: view.map(|view| View { is_whole: false, ..view }), ..Typed::runtime(ty) };
        }
        let values: Option<Vec<&Value>> = arguments.iter().map(|argument| argument.value.as_ref()).collect();
        let values = values.filter(|_| self.out.problems.len() == problems);
        let evaluation =
            values.zip(arguments.first().and_then(|first| first.ty.scalar())).map(|(values, scalar)| match name {
                "bitcast" => evaluate::reinterpret(values[0], scalar, ty),
                _ => evaluate::call(name, &values, scalar),
            });
        // wgpu leaves `bitcast` to the GPU, which makes it the way to write an infinity there.
        if name == "bitcast" && self.is_in_function() && !self.is_skipped && matches!(evaluation, Some(Err(_))) {
            self.not_portable(call.at, "these bits make a float that is not finite".to_owned());
            return Typed::runtime(ty);
        }
        let phase = arguments.iter().map(|argument| argument.phase).max().unwrap_or_default();
        Typed { phase, ..Typed::constant(ty, self.evaluated(evaluation, call.at)) }
    }
}

/// Those whose parameters the most arguments fit, counted from the first.
fn nearest_overloads(overloads: &'static [BuiltinFunction], arguments: &[Typed]) -> Vec<&'static BuiltinFunction> {
    let best = overloads.iter().map(|function| function.fitting(arguments)).max().unwrap_or(0);
    overloads.iter().filter(|function| function.fitting(arguments) == best).take(MOST_LISTED).collect()
}

/// The concrete type whose bits an abstract number is taken as.
fn bitcast_source(from: &Typed, to: Ty) -> Ty {
    let is_wide = to.scalar().is_some_and(|scalar| scalar.bits() == 64) && from.ty.width() == to.width();
    let mut numbers = from.value.iter().flat_map(Value::parts).filter_map(Value::integer);
    let is_unsigned = to.scalar().is_some_and(Scalar::is_unsigned) || numbers.any(|number| number > i32::MAX.into());
    match from.ty.scalar() {
        Some(Scalar::AbstractInt) if is_wide => from.ty.with_leaf(Scalar::I64),
        Some(Scalar::AbstractFloat) if is_wide => from.ty.with_leaf(Scalar::F64),
        Some(Scalar::AbstractInt) if is_unsigned => from.ty.with_leaf(Scalar::U32),
        _ => from.ty.concrete(),
    }
}

/// Which argument breaks a rule of its function, and how.
fn argument_fault(name: &str, arguments: &[Typed], result: Ty) -> Option<(usize, String)> {
    let first = arguments.first()?.ty;
    let some_pair = |a: &Typed, b: &Typed, is_wrong: fn(f64, f64) -> bool| {
        let pairs = a.value.as_ref()?.parts().iter().zip(b.value.as_ref()?.parts());
        pairs.map(|(a, b)| is_wrong(a.number(), b.number())).find(|&is_wrong| is_wrong)
    };
    match (name, arguments, first) {
        ("clamp", [_, low, high], _) => some_pair(low, high, |a, b| a > b).map(|_| (1, "`low` is above `high`".into())),
        ("smoothstep", [low, high, _], _) => {
            some_pair(low, high, |a, b| a == b).map(|_| (1, "`low` and `high` must differ".to_owned()))
        }
        ("extractBits" | "insertBits", [.., offset, count], _) => {
            let (end, bits) = (offset.integer()? + count.integer()?, first.scalar()?.bits());
            (end > bits.into())
                .then(|| (arguments.len() - 1, format!("the field ends at bit {end}, past the {bits} there are")))
        }
        ("ldexp", [_, exponent], _) => {
            let most = match first.scalar()?.bits() {
                16 => 16.0,
                32 => 128.0,
                _ => 1024.0,
            };
            let is_excess = exponent.value.as_ref()?.parts().iter().any(|it| it.number() > most);
            is_excess.then(|| (1, format!("the exponent must be at most {most}")))
        }
        ("bitcast", ..) => {
            let is_numeric = result.width().is_some() && !result.holds().contains(Holds::BOOL);
            let fits = is_numeric && first.layout().size == result.layout().size;
            (!fits).then(|| (0, format!("the bits of `{first}` cannot be read as `{result}`")))
        }
        ("textureLoad", _, Ty::Texture(texture)) if texture.access == Access::Write => {
            Some((0, "this texture is `write`, so it cannot be read".to_owned()))
        }
        ("textureStore", _, Ty::Texture(texture)) if texture.access == Access::Read => {
            Some((0, "this texture is `read`, so it cannot be written".to_owned()))
        }
        ("workgroupUniformLoad", ..) if !result.is_constructible() => {
            Some((0, format!("`{result}` cannot be read as a value")))
        }
        ("bufferView" | "bufferArrayView", ..) => view_fault(arguments, result.pointee()),
        _ => None,
    }
}

fn view_fault(arguments: &[Typed], viewed: Ty) -> Option<(usize, String)> {
    let [buffer, offset, size @ ..] = arguments else { return None };
    let last = viewed.members().last().map_or((viewed, 0), |member| (member.ty, member.offset));
    let stride = last.0.elements().filter(|(_, count)| *count == Count::Runtime).map(|it| it.0.layout().stride());
    let least = i128::from(stride.map_or(viewed.layout().size, |stride| last.1.saturating_add(stride)));
    let (start, bytes) = (offset.integer().unwrap_or(0), size.first().and_then(Typed::integer));
    let available = if let Ty::Buffer(count) = buffer.ty.pointee() { count.fixed() } else { None };
    let (index, fault) = if viewed
        .holds()
        .intersects(Holds::BOOL | Holds::ATOMIC | Holds::OPAQUE | Holds::OVERRIDE_SIZE)
    {
        (0, "cannot lie in a view of a buffer")
    } else if !size.is_empty() && stride.is_none() {
        (0, "does not end in a runtime-sized array")
    } else if start < 0 || start % i128::from(viewed.layout().align) != 0 {
        (1, "cannot start at this offset")
    } else if bytes.zip(stride).is_some_and(|(it, stride)| it < least || (it - least) % i128::from(stride.max(1)) != 0)
    {
        (2, "cannot have this size")
    } else if available.is_some_and(|available| start + bytes.unwrap_or(least) > available.into()) {
        (1, "would reach past the end of the buffer")
    } else {
        return None;
    };
    Some((index, format!("`{viewed}` {fault}")))
}
