//! The same fragment shader drawn by lavapipe and by the interpreter, from each source language.

use execution::{Draw, Filter, Level, Shader, Texel};

use crate::interpreter::{self, Lookup};
use crate::program::{OPTIMISATIONS, Program, is_close};

const SIDE: usize = 8;
const TEXTURE_SIDE: usize = 4;
const BACKGROUND: Texel = [9.0; 4];

const VERTEX: &str = "#version 450
layout(location = 0) out vec2 uv;
void main() { uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0; gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0); }";

fn texel(at: usize) -> Texel {
    [at as f32, (at * at % 7) as f32, 1.0 / (at + 1) as f32, (at % 3) as f32 / 2.0]
}

fn nearest(Lookup { sampler, is_cube, bias, at }: Lookup) -> Texel {
    assert_eq!((sampler, is_cube, bias), (0, false, 0.0));
    let [x, y] = [at[0], at[1]].map(|at| (at.rem_euclid(1.0) * TEXTURE_SIDE as f32) as usize);
    texel(y * TEXTURE_SIDE + x)
}

#[track_caller]
fn assert_draws_the_same(extension: &str, source: &str) {
    let texture = vec![(0..TEXTURE_SIDE.pow(2)).map(texel).collect()];
    let draw = Draw { side: SIDE as u32, background: BACKGROUND, texture, filter: Filter::Nearest };
    let [vertex, fragment] =
        [("vert", VERTEX), (extension, source)].map(|(it, text)| Shader::new(it, text).compile(Level::None));
    let expected = draw.run(&vertex, &fragment);
    for optimisation in &OPTIMISATIONS {
        let program = Program::new(extension, source, optimisation);
        let colour =
            program.entries("outputs").find(|output| output["register"] == "oc").unwrap()["name"].as_str().unwrap();
        for corner in (0..SIDE * SIDE).filter(|at| at % 2 == 0 && (at / SIDE).is_multiple_of(2)) {
            let pixels = [0, 1, SIDE, SIDE + 1].map(|offset| corner + offset);
            let uv = |pixel: usize| [pixel % SIDE, pixel / SIDE, 0, 0].map(|at| (at as f32 + 0.5) / SIDE as f32);
            let mut quad = pixels.map(|pixel| program.invocation(|_| vec![uv(pixel)]));
            interpreter::run(&program.bytecode, &mut quad, &nearest);
            for (invocation, pixel) in quad.iter().zip(pixels) {
                let got = if invocation.is_killed { BACKGROUND.to_vec() } else { program.output(invocation, colour) };
                assert!(
                    is_close(&got, &expected[pixel]),
                    "{}\npixel {pixel}: {got:?}, not {:?}",
                    program.text,
                    expected[pixel]
                );
            }
        }
    }
}

#[test]
fn glsl() {
    let bodies = [
        "color = texture(image, uv) + texture(image, vec2(uv.y * 3.0, 0.3)).wzyx + textureProj(image, vec3(uv, 2.0)).y;",
        "color = vec4(0.0); for (int i = -1; i <= 1; i++) color += texture(image, uv + vec2(i, 0) / 4.0) / 3.0;",
        "color = texture(image, uv); if (color.a < 0.25) discard; if (uv.x > 0.5) { if (uv.y > 0.7) discard; color.g = 1.0; }",
        "color = vec4(1.0); for (int i = 0; i < 4; i++) { if (uv.x * 4.0 < float(i)) return; cut(uv.y + color.r); color -= 0.2; }",
        "discard;",
        "vec2 bent = uv * uv * uv.yx; color = vec4(dFdxFine(bent), dFdyFine(bent.x), fwidthFine(bent.y)) * 50.0;",
    ];
    for body in bodies {
        let source = format!(
            "#version 450\nlayout(binding = 0) uniform sampler2D image;\nlayout(location = 0) in vec2 uv;
            layout(location = 0) out vec4 color;\nvoid cut(float x) {{ if (x < 0.9) discard; }}\nvoid main() {{ {body} }}"
        );
        assert_draws_the_same("frag", &source);
    }
}

#[test]
fn hlsl() {
    let source = "Texture2D image : register(t1);\nSamplerState nearest : register(s2);
        struct Surface { float4 position : SV_Position; float2 uv : TEXCOORD0; };
        [shader(\"pixel\")] float4 main(Surface surface) : SV_Target {
            float4 seen = image.Sample(nearest, mul(float2x2(0, 1, 3, 0), surface.uv));
            clip(seen.a - 0.25);
            return saturate(seen) + fmod(surface.uv.x - 0.5, 0.3);
        }";
    assert_draws_the_same("hlsl", source);
}

#[test]
fn wgsl() {
    let source = "@group(0) @binding(1) var image: texture_2d<f32>;\n@group(0) @binding(2) var nearest: sampler;
        @fragment fn main(@builtin(position) unused: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
            var sum = textureSample(image, nearest, uv);
            for (var i = 0; i < 3; i++) { if sum.x > 8.0 { break; } sum += vec4f(uv, f32(i), f32(i32(sum.x) % 3)); }
            if sum.y > 6.0 { discard; }
            return sum;
        }";
    assert_draws_the_same("wgsl", source);
}
