//! The assembly text, as Adobe's AGALMiniAssembler reads it.

use ir::{Listing, NO_POSITION};

use super::instruction::{ALL, File, IDENTITY, Instruction, Opcode, Source, Stage, components, letters};
use super::map::Map;

pub(super) fn write(instructions: &[Instruction], map: &Map) -> Listing {
    let comments = map.lines().into_iter().map(|line| (format!("// {line}\n"), NO_POSITION));
    let (text, positions) = comments.chain(instructions.iter().map(|it| (line(it, map.stage), it.position))).unzip();
    Listing { text, positions }
}

fn line(instruction: &Instruction, stage: Stage) -> String {
    let mut operands = Vec::new();
    operands.extend(instruction.destination.map(|(register, mask)| match mask {
        ALL => register.name(stage),
        _ => format!("{}.{}", register.name(stage), letters(components(mask))),
    }));
    operands.extend([Some(instruction.first), instruction.second].into_iter().flatten().map(|it| source(it, stage)));
    operands.extend(instruction.sampling.map(|sampling| {
        let shape = if sampling.is_cube { "cube" } else { "2d" };
        let bias = if sampling.bias == 0 { String::new() } else { format!(", {}", f32::from(sampling.bias) / 8.0) };
        format!("{} <{shape}, ignoresampler{bias}>", File::Sampler.at(sampling.sampler).name(stage))
    }));
    format!("{} {}\n", mnemonic(instruction.opcode), operands.join(", "))
}

fn mnemonic(opcode: Opcode) -> String {
    format!("{opcode:?}").to_lowercase()
}

fn source(Source { register, swizzle, index }: Source, stage: Stage) -> String {
    let name = match index {
        Some((index, component)) => format!("vc[{}.{}+{}]", index.name(stage), letters([component]), register.number),
        None => register.name(stage),
    };
    // The last letter stands for those that are left out.
    let length = swizzle.iter().rposition(|&component| component != swizzle[3]).map_or(1, |last| last + 2);
    if swizzle == IDENTITY { name } else { format!("{name}.{}", letters(swizzle.into_iter().take(length))) }
}
