//! One function, `shade`, in a vertex and a fragment shader as AGAL, and in a compute shader on lavapipe.

use execution::{Buffer, Dispatch, Level, Shader, Texel, Usage};

use crate::interpreter;
use crate::program::{OPTIMISATIONS, Program, is_close};

const UNIFORMS: &str = "#version 450
struct Light { vec3 position; float power; };
layout(binding = 0) uniform Scene {
    mat4 view; mat3 turn; mat4x3 bones[3]; vec4 palette[4]; Light lights[3]; vec2 shift; float gain; int count;
} u;
";
const UNIFORM_FLOATS: usize = 108;
const INVOCATIONS: usize = 64;

/// In the std140 buffer, each of whose floats is made up from its place.
fn uniform_float(at: usize) -> f32 {
    if at == UNIFORM_FLOATS - 1 { 2.0 } else { (at * at * 7 % 31) as f32 / 8.0 - 1.75 }
}

fn uniform_rows(name: &str) -> Vec<Texel> {
    let index: usize = name.chars().filter(char::is_ascii_digit).collect::<String>().parse().unwrap_or(0);
    let matrix = |start: usize, rows: usize| {
        (0..rows).map(|row| [0, 4, 8, 12].map(|at| uniform_float(start + at + row))).collect()
    };
    let vector = |start: usize| vec![[0, 1, 2, 3].map(|at| uniform_float(start + at))];
    match name.replace(|c: char| c.is_ascii_digit(), "").as_str() {
        "u.view" => matrix(0, 4),
        "u.turn" => matrix(16, 3),
        "u.bones[]" => matrix(28 + 16 * index, 3),
        "u.palette[]" => vector(76 + 4 * index),
        "u.lights[].position" => vector(92 + 4 * index),
        "u.lights[].power" => vector(95 + 4 * index),
        "u.shift" => vector(104),
        "u.gain" => vector(106),
        "u.count" => vector(107),
        _ => panic!("`{name}` is no uniform"),
    }
}

/// Eighths from -4 to 4, on which sums and products are exact. The first are all zeros, and then all equal.
fn inputs() -> Vec<[Texel; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || [(); 4].map(|()| random.i32(-32..32) as f32 / 8.0);
    [[[0.0; 4]; 2], [[1.5; 4]; 2]]
        .into_iter()
        .chain(std::iter::repeat_with(|| [vector(), vector()]))
        .take(INVOCATIONS)
        .collect()
}

fn on_lavapipe(code: &str) -> Vec<Texel> {
    let source = format!(
        "{UNIFORMS}layout(binding = 1) buffer Data {{ vec4 data[]; }};\n{code}
        void main() {{ uint at = 2 * gl_WorkGroupID.x; data[at] = shade(data[at], data[at + 1]); }}"
    );
    let mut uniforms: Vec<u8> = (0..UNIFORM_FLOATS - 1).flat_map(|at| uniform_float(at).to_le_bytes()).collect();
    uniforms.extend((uniform_float(UNIFORM_FLOATS - 1) as i32).to_le_bytes());
    let data = inputs().as_flattened().as_flattened().iter().flat_map(|float| float.to_le_bytes()).collect();
    let buffers =
        vec![Buffer { usage: Usage::Uniform, bytes: uniforms }, Buffer { usage: Usage::Storage, bytes: data }];
    let dispatch = Dispatch { buffers, workgroups: [INVOCATIONS as u32, 1, 1], ..Dispatch::default() };
    let bytes = dispatch.run(&Shader::new("comp", source).compile(Level::None)).remove(1);
    bytes.chunks(32).map(|pair| std::array::from_fn(|at| f32::from_le_bytes(pair.as_chunks().0[at]))).collect()
}

pub fn source(extension: &str, code: &str) -> String {
    let position = if extension == "vert" { "gl_Position = b;" } else { "" };
    format!(
        "{UNIFORMS}layout(location = 0) in vec4 a;\nlayout(location = 1) in vec4 b;\nlayout(location = 0) out vec4 result;
        {code}\nvoid main() {{ result = shade(a, b); {position} }}"
    )
}

pub fn function(body: &str) -> String {
    format!("vec4 shade(vec4 a, vec4 b) {{\n{body}\n}}")
}

/// `code` declares `vec4 shade(vec4, vec4)`, and may read `u`.
#[track_caller]
pub fn assert_agrees(code: &str) {
    let expected = on_lavapipe(code);
    for (extension, optimisation) in ["vert", "frag"].into_iter().flat_map(|it| OPTIMISATIONS.map(|level| (it, level)))
    {
        assert_gives(&Program::new(extension, &source(extension, code), &optimisation), code, &expected);
    }
}

/// Says whether it fitted.
#[track_caller]
pub fn assert_agrees_if_it_fits(code: &str) -> bool {
    let expected = on_lavapipe(code);
    let check =
        |(extension, optimisation)| match Program::of_version(3, extension, &source(extension, code), optimisation) {
            Ok(program) => {
                assert_gives(&program, code, &expected);
                true
            }
            Err(reason) if reason.contains(" needed, ") => false,
            Err(reason) => panic!("{code}\n{reason}"),
        };
    ["vert", "frag"].into_iter().zip(&OPTIMISATIONS).map(check).fold(true, |all, fits| all & fits)
}

#[track_caller]
fn assert_gives(program: &Program, code: &str, expected: &[Texel]) {
    for ([a, b], wanted) in inputs().into_iter().zip(expected) {
        let mut invocation = [program.invocation(|name| match name {
            "a" => vec![a],
            "b" => vec![b],
            _ => uniform_rows(name),
        })];
        interpreter::run(&program.bytecode, &mut invocation, &|_| panic!("there is no texture"));
        let got = program.output(&invocation[0], "result");
        assert!(is_close(&got, wanted), "{code}\n{}\nfor {a:?}, {b:?}: {got:?}, not {wanted:?}", program.text);
    }
}

#[track_caller]
pub fn assert_bodies_agree(bodies: &[&str]) {
    bodies.iter().for_each(|body| assert_agrees(&function(body)));
}

#[track_caller]
pub fn assert_expressions_agree(expressions: &[&str]) {
    expressions.iter().for_each(|expression| assert_agrees(&function(&format!("return vec4({expression});"))));
}
