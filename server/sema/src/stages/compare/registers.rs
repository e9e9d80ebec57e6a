//! Direct3D packs each stage's signature into registers by itself, and a semantic must get the same one in both.

use workspace::Stage;

use super::{Fault, Side};
use crate::stages::codes;
use crate::stages::shader::{Method, Varying};

const COMPONENTS: u8 = 4;

fn is_position(varying: &Varying) -> bool {
    varying.semantic.is_some_and(|semantic| semantic.is("SV_Position"))
}

/// The register and first component of each, up to the first that has packing rules of its own.
fn pack(varyings: &[Varying]) -> Vec<(usize, u8)> {
    let mut registers = Vec::new();
    let place = |varying: &Varying| {
        let vector = varying.declared.ty.numeric().filter(|it| !it.is_matrix() && it.scalar.bits() == 32)?;
        if vector.scalar.is_relaxed() || (varying.is_for_pipeline && !is_position(varying)) {
            return None;
        }
        let width = if is_position(varying) { COMPONENTS } else { vector.rows };
        let method = if vector.scalar.is_float() { varying.interpolation.method } else { Method::Flat };
        let mode = (method, varying.interpolation.sampling);
        let shared = registers.iter().position(|&(other, taken)| other == mode && taken + width <= COMPONENTS);
        let index = shared.unwrap_or(registers.len());
        registers.extend(shared.is_none().then_some((mode, 0)));
        registers[index].1 += width;
        Some((index, registers[index].1 - width))
    };
    varyings.iter().map_while(place).collect()
}

/// The first input of a pixel shader that lies elsewhere than its output.
pub(super) fn misplaced(sides: [&Side<'_>; 2]) -> Option<Fault> {
    let [producer, consumer] = sides;
    let (outputs, inputs) = (&producer.shader.outputs, &consumer.shader.inputs);
    // Direct3D 9 and mesh shaders go by the semantic alone.
    if consumer.shader.stage != Stage::Fragment
        || producer.shader.stage == Stage::Mesh
        || !outputs.iter().any(is_position)
    {
        return None;
    }
    let written: Vec<_> = outputs.iter().zip(pack(outputs)).collect();
    inputs.iter().zip(pack(inputs)).find_map(|(input, (register, component))| {
        let semantic = input.semantic?;
        let has_it = |output: &Varying| {
            output.semantic.is_some_and(|it| it.is(semantic.name.as_str()) && it.index == semantic.index)
        };
        let &(output, place) =
            written.iter().find(|(output, _)| has_it(output)).filter(|it| it.1 != (register, component))?;
        let text = |(register, component): (usize, u8)| {
            format!("register {register}.{}", char::from(b"xyzw"[usize::from(component)]))
        };
        let message = format!(
            "`{}{}` starts at {} in {producer}, but at {} in {consumer}",
            semantic.name,
            semantic.index,
            text(place),
            text((register, component))
        );
        Some(Fault {
            help: Some("declare the inputs in the order of the outputs, and leave out only the last ones".into()),
            ..Fault::between(codes::STAGE_ORDER_MISMATCH, sides, [&output.declared, &input.declared], message)
        })
    })
}
