//! Finds the output that feeds each input, and what is wrong between them.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Symbol;
use workspace::Stage;
use workspace::configuration::suggestion;

use super::types::{Cell, are_same, cells};
use super::{End, Fault, Side, registers};
use crate::stages::api::Api;
use crate::stages::codes;
use crate::stages::shader::{Interpolation, Method, Rate, Varying};
use crate::types::Scalar;

#[derive(Default)]
pub(in crate::stages) struct Matching {
    pub faults: Vec<Fault>,
    /// The outputs that an input reads or was meant to, by index.
    pub read: FxHashSet<usize>,
    /// Some input has an output of its own name.
    pub shares_a_name: bool,
}

/// A semantic's name in capitals or nothing, then a location or the semantic's index, then a component.
type Address = (Symbol, u32, u32);

struct Matcher<'a> {
    api: Api,
    sides: [&'a Side<'a>; 2],
    outputs: &'a [Varying],
    /// Several outputs have one address where they go to different streams or belong to the patch.
    written: FxHashMap<Address, Vec<(usize, Scalar)>>,
    result: Matching,
}

pub(in crate::stages) fn varyings(producer: &Side<'_>, consumer: &Side<'_>) -> Matching {
    let (api, outputs) = (producer.shader.api.shared_with(consumer.shader.api), &producer.shader.outputs[..]);
    let (sides, written, result) = ([producer, consumer], FxHashMap::default(), Matching::default());
    let mut matcher = Matcher { api, sides, outputs, written, result };
    for (index, output) in outputs.iter().enumerate() {
        for (address, scalar) in matcher.addresses(output) {
            matcher.written.entry(address).or_default().push((index, scalar));
        }
    }
    consumer.shader.inputs.iter().filter(|input| !input.is_for_pipeline).for_each(|input| matcher.input(input));
    let mut result = matcher.result;
    if result.faults.is_empty() {
        result.faults.extend(match api {
            Api::OpenGl(_) => unequal_block(sides),
            Api::Direct3d => registers::misplaced(sides),
            _ => None,
        });
    }
    result
}

impl Matcher<'_> {
    /// Empty for what goes by name.
    fn addresses(&self, varying: &Varying) -> Vec<(Address, Scalar)> {
        let start = match varying.semantic.filter(|_| self.api.matches_semantics()) {
            Some(semantic) => Some((Symbol::new(&semantic.name.as_str().to_ascii_uppercase()), semantic.index)),
            None => varying.location.map(|location| (Symbol::empty(), location)),
        };
        let Some((space, first)) = start else { return Vec::new() };
        let address = |cell: Cell| ((space, cell.location, cell.component), cell.scalar);
        cells(varying.declared.ty, first, varying.component).into_iter().map(address).collect()
    }

    fn writer(&self, address: &Address, input: &Varying) -> Option<(usize, Scalar)> {
        self.written.get(address)?.iter().copied().min_by_key(|&(index, _)| self.outputs[index].rate != input.rate)
    }

    fn input(&mut self, input: &Varying) {
        let addresses = self.addresses(input);
        let writers: Vec<_> = addresses.iter().map(|(address, _)| self.writer(address, input)).collect();
        self.result.read.extend(writers.iter().flatten().map(|&(index, _)| index));
        // OpenGL falls back on names unless both ends have a location.
        let is_namesake = |output: &Varying| {
            (output.block, output.declared.name) == (input.block, input.declared.name)
                && (output.location.is_none() || input.location.is_none())
                && !self.api.matches_semantics()
        };
        let by_address = writers.iter().flatten().next().map(|&(index, _)| index);
        let Some(index) = by_address.or_else(|| self.outputs.iter().position(is_namesake)) else {
            return self.unwritten(input);
        };
        let output = &self.outputs[index];
        self.result.read.insert(index);
        self.result.shares_a_name |= are_alike(output.declared.name, input.declared.name);
        let is_filled =
            addresses.iter().zip(&writers).all(|((_, wanted), found)| found.is_some_and(|it| it.1 == *wanted));
        let is_composite = |varying: &Varying| varying.declared.ty.numeric().is_none_or(|numeric| numeric.is_matrix());
        let fits = match by_address {
            _ if by_address.is_none() || !self.api.lets_inputs_be_narrower() => {
                are_same(output.declared.ty, input.declared.ty)
            }
            // The rows of a `mat3` would lie within those of a `mat4`.
            _ if is_composite(output) && is_composite(input) && !self.api.matches_semantics() => {
                is_filled && addresses.len() >= self.addresses(output).len()
            }
            _ => is_filled,
        };
        let is_harmless = !input.declared.is_used && !matches!(self.api, Api::OpenGl(_));
        let fault = match self.crossed(index, input) {
            Some(fault) => Some(Fault { may_work: fits || is_harmless, ..fault }),
            // wgpu has let a wider output pass.
            None if !fits => Some(Fault {
                may_work: is_harmless || (self.api == Api::WebGpu && is_filled),
                ..self.wrong_type(output, input)
            }),
            None => self.wrong_rate(output, input).or_else(|| self.wrong_interpolation(output, input)),
        };
        self.result.faults.extend(fault);
    }

    /// Where it is found, with a space before.
    fn address_text(&self, varying: &Varying) -> String {
        match (varying.semantic.filter(|_| self.api.matches_semantics()), varying.location, varying.component) {
            (Some(semantic), ..) => format!(" as `{}{}`", semantic.name, semantic.index),
            (_, Some(location), 0) => format!(" at location {location}"),
            (_, Some(location), component) => format!(" at location {location}, component {component}"),
            _ => varying.block.map(|block| format!(" in the block `{block}`")).unwrap_or_default(),
        }
    }

    fn fault(&self, code: &'static syntax::Code, output: &Varying, input: &Varying, message: String) -> Fault {
        Fault::between(code, self.sides, [&output.declared, &input.declared], message)
    }

    fn unwritten(&mut self, input: &Varying) {
        if !input.declared.is_used && self.api.ignores_unused_inputs() {
            return;
        }
        let ([producer, consumer], name) = (self.sides, input.declared.name);
        let verb = if input.declared.is_used { "reads" } else { "declares" };
        let message =
            format!("{consumer} {verb} `{name}`{}, which {producer} does not write", self.address_text(input));
        let ends = [End::entry_point(producer), End::declaration(consumer, &input.declared)];
        let mut fault =
            Fault { code: codes::UNWRITTEN_INPUT, message, help: None, ends, may_work: !input.declared.is_used };
        if let Some((index, help)) = self.near_miss(input) {
            self.result.read.insert(index);
            self.result.shares_a_name = true;
            fault.ends[0] = End::declaration(producer, &self.outputs[index].declared);
            fault.help = Some(help);
        }
        self.result.faults.push(fault);
    }

    /// The output that was probably meant, and what to say of it.
    fn near_miss(&self, input: &Varying) -> Option<(usize, String)> {
        let (name, inputs) = (input.declared.name, &self.sides[1].shader.inputs);
        let mut outputs = self.outputs.iter().enumerate().filter(|(_, output)| !output.is_for_pipeline);
        if let Some((index, output)) = outputs.clone().find(|(_, output)| are_alike(output.declared.name, name)) {
            let place = Some(self.address_text(output)).filter(|text| !text.is_empty());
            let place = place.or_else(|| input.block.map(|_| " outside any block".into()));
            let place = place.as_deref().unwrap_or(", and the names must be the same");
            return Some((index, format!("`{}` is written{place}", output.declared.name)));
        }
        outputs.find_map(|(index, output)| {
            let other = output.declared.name;
            let is_free = input.location.is_none() && inputs.iter().all(|input| input.declared.name != other);
            let is_near = is_free && suggestion(name.as_str(), std::iter::once(other.as_str())).is_some();
            is_near.then(|| (index, format!("`{other}` is written, and the names must be the same")))
        })
    }

    /// Locations that follow from the order lead to one output, and the semantics to another.
    fn crossed(&mut self, found: usize, input: &Varying) -> Option<Fault> {
        let semantic = input.semantic.filter(|_| input.is_location_implied && !self.api.matches_semantics())?;
        let has_it = |output: &Varying| {
            output.location.is_some()
                && output.semantic.is_some_and(|it| it.is(semantic.name.as_str()) && it.index == semantic.index)
        };
        let index = self.outputs.iter().position(has_it).filter(|_| !has_it(&self.outputs[found]))?;
        let ([producer, consumer], meant) = (self.sides, &self.outputs[index]);
        self.result.read.insert(index);
        self.result.shares_a_name = true;
        let message = format!(
            "{consumer} reads `{}`{}, but {producer} writes its semantic{}",
            input.declared.name,
            self.address_text(input),
            self.address_text(meant)
        );
        Some(Fault {
            help: Some("Vulkan ignores semantics: declare them in one order, or give each a `[[vk::location]]`".into()),
            ..self.fault(codes::STAGE_ORDER_MISMATCH, meant, input, message)
        })
    }

    /// `written` and `read` say how each end has it.
    fn contrast(&self, output: &Varying, input: &Varying, written: &str, read: &str) -> String {
        let ([producer, consumer], name) = (self.sides, output.declared.name);
        match input.declared.name {
            same if same == name => format!("`{name}` is {written} in {producer}, but {read} in {consumer}"),
            other => format!(
                "`{name}` is {written} in {producer}, but {consumer} reads it{} into `{other}`, which is {read}",
                self.address_text(input)
            ),
        }
    }

    fn wrong_type(&self, output: &Varying, input: &Varying) -> Fault {
        let [written, read] = [output, input].map(|it| format!("`{}`", it.declared.type_name));
        let read = if read == written { format!("another {read}") } else { read };
        self.fault(codes::STAGE_TYPE_MISMATCH, output, input, self.contrast(output, input, &written, &read))
    }

    fn wrong_rate(&self, output: &Varying, input: &Varying) -> Option<Fault> {
        let (written, read) = output.rate.zip(input.rate).filter(|(written, read)| written != read)?;
        let [written, read] = [written, read].map(|rate| match rate {
            Rate::Vertex => "per vertex",
            Rate::Patch => "per patch",
            Rate::Primitive => "per primitive",
        });
        Some(self.fault(codes::STAGE_TYPE_MISMATCH, output, input, self.contrast(output, input, written, read)))
    }

    fn wrong_interpolation(&self, output: &Varying, input: &Varying) -> Option<Fault> {
        let (written, read) = (output.interpolation, input.interpolation);
        let is_float = input.declared.ty.contains_scalar(|scalar| scalar.is_float() && scalar.bits() <= 32);
        let is_interpolated = self.sides[1].shader.stage == Stage::Fragment && read.method != Method::None;
        let is_refused = self.api.needs_same_interpolation()
            && (written.method != read.method || (self.api == Api::WebGpu && written.sampling != read.sampling));
        // The earlier stage asks for something, and does not get it.
        let is_ignored = written.method != Method::Perspective
            && written.method != read.method
            && is_float
            && input.declared.is_used;
        if !is_interpolated || !(is_refused || is_ignored) {
            return None;
        }
        let text = |it: Interpolation| match it.sampling.filter(|_| written.method == read.method) {
            Some(sampling) => format!("`{}, {sampling}`", it.word),
            None => format!("`{}`", it.word),
        };
        let message = self.contrast(output, input, &text(written), &text(read));
        Some(Fault {
            help: (!is_refused).then(|| "only what the fragment shader says has any effect".into()),
            may_work: !is_refused,
            ..self.fault(codes::STAGE_INTERPOLATION_MISMATCH, output, input, message)
        })
    }
}

/// Whether an output's name and an input's are the same, but for the habit of writing `outColor` and `inColor`.
fn are_alike(output: Symbol, input: Symbol) -> bool {
    output == input
        || output.as_str().strip_prefix("out").is_some_and(|rest| input.as_str().strip_prefix("in") == Some(rest))
}

/// OpenGL wants the same members in the same order, in blocks that meet by name.
fn unequal_block(sides: [&Side<'_>; 2]) -> Option<Fault> {
    fn members(varyings: &[Varying], block: Symbol) -> Vec<&Varying> {
        varyings.iter().filter(|it| it.block == Some(block) && it.location.is_none()).collect()
    }
    let [producer, consumer] = sides;
    let mut blocks: Vec<Symbol> = consumer.shader.inputs.iter().filter_map(|input| input.block).collect();
    blocks.dedup();
    blocks.into_iter().find_map(|block| {
        let lists = [&producer.shader.outputs, &consumer.shader.inputs].map(|varyings| members(varyings, block));
        let name = |end: usize, index: usize| lists[end].get(index).map(|it| it.declared.name);
        let index = (0..lists[0].len().max(lists[1].len())).find(|&index| name(0, index) != name(1, index))?;
        let [output, input] = [0, 1].map(|end| lists[end].get(index).or(lists[end].last()));
        let [written, read] = [0, 1].map(|end| name(end, index).map_or("nothing".into(), |name| format!("`{name}`")));
        let message = format!("the block `{block}` has {written} in {producer} where it has {read} in {consumer}");
        Some(Fault {
            help: Some("both blocks must have the same members in the same order".into()),
            ..Fault::between(codes::STAGE_ORDER_MISMATCH, sides, [&output?.declared, &input?.declared], message)
        })
    })
}
