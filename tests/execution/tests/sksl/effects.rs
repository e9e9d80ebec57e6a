//! Effects and blend modes, drawn both through our SPIR-V and by Skia.

use execution::Shader;

use super::skia::{Layer, render};
use super::{COVER, check_pixels};

/// Each run of uniform values has its index in a std140 block of floats.
type Uniforms = &'static [(usize, &'static [f32])];

const SHADERS: [(&str, Uniforms); 6] = [
    (
        "uniform float time; uniform float2 centre; uniform half3 tint; uniform float weights[2];
        half4 main(float2 p) {
            float rings = sin(distance(p, centre) * weights[0] - time) * 0.5 + 0.5;
            return (tint * smoothstep(0.1, weights[1], rings)).rgb1;
        }",
        &[(0, &[0.7]), (2, &[3.0, 5.0]), (4, &[0.9, 0.5, 0.2]), (8, &[1.3]), (12, &[0.8])],
    ),
    (
        "uniform shader photo; uniform float2x2 turn; uniform shader mask;
        half4 main(float2 p) {
            half4 sum = half4(0);
            for (int i = -1; i <= 1; i++) {
                sum += photo.eval(inverse(turn) * (p - 4) + float2(4 + float(i) / 2, 4));
            }
            return mix(sum / 3, mask.eval(p.yx), 0.25);
        }",
        &[(0, &[0.5, 0.0]), (4, &[0.25, 1.0])],
    ),
    (
        "struct Ray { vec2 way; mediump float glow; };
        void bend(inout Ray ray, out float side) { ray.way = ray.way.yx * mat2(0.6, 0.8, -0.8, 0.6); side = sign(ray.way.x); }
        noinline float band(int n) {
            switch (n) { case 0: return 0.1; case 1: case 2: break; default: return 0.9; }
            return 0.5;
        }
        vec4 main(vec2 p) {
            Ray ray = Ray(p - 3.25, 1 / 4.0);
            float side;
            bend(ray, side);
            return vec4(fract(ray.way / 7), band(int(p.x) / 2) + side * ray.glow / 4, 1);
        }",
        &[],
    ),
    (
        "half4 main(float2 p) {
            float4 box = float4(p, p + 3) / 12;
            half whole = p.x > 4 ? 1 : 0;
            float halved = 7 / 2;
            float3 a = box.R0L, b = box.1TL.zyx;
            a.yx += (whole / 4).x0;
            return half4(a * 0.5 + b * 0.25 + halved / 32, 1);
        }",
        &[],
    ),
    (
        "half4 main(float2 p) {
            half3 straight = unpremul(half4(p.x / 16, p.y / 200, 0.25, 0.5)).rgb;
            return (p.y < 4 ? toLinearSrgb(straight) : fromLinearSrgb(straight)).rgb1;
        }",
        &[],
    ),
    (
        "half4 main(float2 p) {
            float3 n = normalize(float3(p - 4, 3)), light = reflect(float3(0, 0.6, -0.8), n);
            float3 bent = refract(float3(0, 0, -1), faceforward(n, light, n), 0.7), across = cross(n, bent);
            float steps = mod(p.x - 9, 3) / 3 * step(2, p.y) + saturate(atan(n.y, n.x)) / 4;
            return half4(abs(light.x), pow(abs(across.y), 0.5), any(lessThan(p, float2(2))) ? exp2(-p.y) : steps / 2, 1);
        }",
        &[],
    ),
];

#[test]
fn shaders_paint_what_skia_paints() {
    let layer = |(shader, uniforms): (&str, Uniforms)| {
        vec![Layer { uniforms: uniforms.iter().flat_map(|(_, run)| run.to_vec()).collect(), ..Layer::of(shader) }]
    };
    for ((shader, uniforms), expected) in SHADERS.into_iter().zip(render(&SHADERS.map(layer))) {
        let mut block = [0.0; 16];
        uniforms.iter().for_each(|&(at, run)| block[at..at + run.len()].copy_from_slice(run));
        check_pixels(&Shader::new("sksl", COVER), &Shader::new("sksl", shader), &block, &expected);
    }
}

/// Premultiplied colours at the position `p`. Both change in a straight line, so a vertex program can give them.
const SOURCE: &str = "float4(p.x / 12, 0.3, p.y / 11, 0.7 + p.x / 32)";
const DESTINATION: &str = "float4(0.55 - p.y / 16, p.x / 14, 0.2, 0.6 + p.y / 24)";

fn layers(blend: &str) -> Vec<Layer> {
    let painting = |colour: &str| Layer::of(&format!("half4 main(float2 p) {{ return {colour}; }}"));
    vec![painting(DESTINATION), Layer { blend: blend.to_owned(), ..painting(SOURCE) }]
}

fn colours() -> Shader {
    let text = format!(
        "layout(location = 0) out float4 source;
        layout(location = 1) out float4 destination;
        {}
            float2 p = (sk_Position.xy + 1) * 4;
            source = {SOURCE};
            destination = {DESTINATION};
        }}",
        COVER.trim_end_matches('}')
    );
    Shader::new("sksl", text)
}

#[test]
fn a_blender_and_a_filter_take_their_colours_as_inputs() {
    let blender = "half4 main(half4 src, half4 dst) { return mix(src.bgra * dst.a, dst, src.g); }";
    let filter = "half4 main(half4 c) { return dot(c.rgb, half3(0.2, 0.7, 0.1)).xx00 + c.00ba; }";
    // A blender that ignores its destination is a filter.
    let pictures = render(&[layers(blender), layers(&filter.replace("half4 c)", "half4 c, half4 below)"))]);
    for (effect, expected) in [blender, filter].into_iter().zip(pictures) {
        check_pixels(&colours(), &Shader::new("sksl", effect), &[], &expected);
    }
}

const MODES: &str = "Clear Src Dst SrcOver DstOver SrcIn DstIn SrcOut DstOut SrcATop DstATop Xor Plus Modulate Screen \
    Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference Exclusion Multiply Hue Saturation Color \
    Luminosity";

#[test]
fn blend_functions_are_skias_blend_modes() {
    let call = |mode: &str| {
        let parted = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
        format!("blend{}(s, d)", mode.replace("ATop", "Atop").chars().flat_map(parted).collect::<String>())
    };
    let general = [
        ("blend_porter_duff(half4(0, 0, 1, -1), s, d)", "SrcATop"),
        ("blend_porter_duff(half4(1, 1, 0, 0), s, d)", "Plus"),
        ("blend_overlay(1, s, d)", "HardLight"),
        ("blend_darken(-1, s, d)", "Lighten"),
    ];
    let named = MODES.split(' ').map(|mode| (call(mode), mode));
    let cases: Vec<_> = named.chain(general.map(|(call, mode)| (call.to_owned(), mode))).collect();
    let pictures = render(&cases.iter().map(|(_, mode)| layers(mode)).collect::<Vec<_>>());
    for ((call, _), expected) in cases.iter().zip(pictures) {
        let inputs = "layout(location = 0) in half4 s; layout(location = 1) in half4 d;";
        check_pixels(
            &colours(),
            &Shader::new("sksl", format!("{inputs} half4 main() {{ return {call}; }}")),
            &[],
            &expected,
        );
    }
}
