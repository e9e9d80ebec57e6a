//! Interpolation, derivatives, `discard` and sampling, in a 4 by 4 target.

use execution::{Filter, Shader, Texel};

use crate::support::{BACKGROUND, check_picture, texel};

/// Covers the target, with `uv` running from 0 to 1 across it.
const VERTEX: &str = "#version 460
    layout(location = 0) out vec2 uv;
    layout(location = 1) out Extra { flat int tag; vec2 pair[2]; } extra;
    void main() {
        uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
        extra.tag = 7 + gl_VertexIndex;
        extra.pair = vec2[](vec2(3), uv * 8.0);
        gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);
    }";

#[track_caller]
fn check(source: &str, filter: Filter, expected: impl Fn(u32, u32) -> Texel) {
    let prelude = "#version 460
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 0) in vec2 uv;
        layout(location = 1) in Extra { flat int tag; vec2 pair[2]; } extra;
        layout(location = 0) out vec4 colour;
        layout(binding = 0) uniform sampler2D combined;
        layout(binding = 1) uniform texture2D separate;
        layout(binding = 2) uniform sampler filtering;
        ivec2 pixel = ivec2(gl_FragCoord.xy);";
    check_picture(&Shader::new("vert", VERTEX), &Shader::new("frag", format!("{prelude}{source}")), filter, expected);
}

#[test]
fn inputs_are_interpolated_and_outputs_read_back() {
    let source = "
        void brighten() { colour.xy *= 2.0; }
        void main() {
            colour = vec4(uv, extra.tag, extra.pair[1].x + extra.pair[0].y);
            if (pixel.y == 2) return;
            brighten();
        }";
    check(source, Filter::Nearest, |x, y| {
        let scale = if y == 2 { 0.25 } else { 0.5 };
        let (x, y) = (x as f32 + 0.5, y as f32 + 0.5);
        [x * scale, y * scale, 7.0, 2.0 * x + 3.0]
    });
}

#[test]
fn derivatives() {
    let source = "
        void main() {
            float product = float(pixel.x * pixel.y), slope = 3.0 * gl_FragCoord.x - 5.0 * gl_FragCoord.y;
            // Used in one branch only, but it must be computed where the whole quad runs.
            float across = dFdxFine(product);
            colour = vec4(0, dFdyFine(product), dFdy(slope), fwidth(slope));
            if (pixel.x % 2 == 1) colour.x = across;
        }";
    check(source, Filter::Nearest, |x, y| [(x % 2 * y) as f32, x as f32, -5.0, 8.0]);
}

#[test]
fn discard_in_functions_and_loops() {
    let source = "
        bool survives(int column) { if (pixel.x == column && pixel.y > 0) discard; return true; }
        void main() {
            colour = vec4(1);
            for (int i = 0; i < pixel.y; i += int(survives(i))) colour.x += 1.0;
            if (pixel == ivec2(3, 0)) discard;
        }";
    check(source, Filter::Nearest, |x, y| {
        if x < y || (x, y) == (3, 0) { BACKGROUND } else { [1.0 + y as f32, 1.0, 1.0, 1.0] }
    });
}

#[test]
fn demoted_invocations_still_feed_derivatives() {
    let source = "
        void main() {
            if (pixel.x % 2 == 0) demote;
            colour = vec4(dFdxFine(float(pixel.x * pixel.x)));
        }";
    check(source, Filter::Nearest, |x, _| if x % 2 == 0 { BACKGROUND } else { [(2 * x - 1) as f32; 4] });
}

#[test]
fn sampling() {
    type Expected = fn(u32, u32) -> Texel;
    let cases: [(&str, Expected); 10] = [
        ("texture(combined, uv)", |x, y| texel(x, y, 0)),
        ("texture(sampler2D(separate, filtering), uv * 2.0 + 0.125)", |x, y| texel(x % 2, y % 2, 1)),
        ("texture(combined, uv, 1.0)", |x, y| texel(x / 2, y / 2, 1)),
        ("textureLod(combined, uv, 2.0)", |_, _| texel(0, 0, 2)),
        ("textureGrad(combined, uv, vec2(0.5, 0), vec2(0, 0.5))", |x, y| texel(x / 2, y / 2, 1)),
        ("textureOffset(combined, uv, ivec2(1, -1))", |x, y| texel((x + 1) % 4, (y + 3) % 4, 0)),
        ("textureProj(combined, vec3(uv.yx * 3.0, 3))", |x, y| texel(y, x, 0)),
        ("texelFetch(combined, pixel.yx / 2, 1)", |x, y| texel(y / 2, x / 2, 1)),
        ("textureGather(combined, uv + 0.125, 1)", |_, y| [(y + 1) % 4, (y + 1) % 4, y, y].map(|row| row as f32)),
        ("vec4(textureSize(combined, 1), textureQueryLevels(combined), 0)", |_, _| [2.0, 2.0, 3.0, 0.0]),
    ];
    for (expression, expected) in cases {
        check(&format!("void main() {{ colour = {expression}; }}"), Filter::Nearest, expected);
    }
}

#[test]
fn filtering_through_a_sampler_parameter() {
    let source = "
        vec4 between(sampler2D image) { return texture(image, uv * 0.5 + 0.1875); }
        void main() { colour = between(combined); }";
    check(source, Filter::Linear, |x, y| [0.5 + x as f32 / 2.0, 0.5 + y as f32 / 2.0, 0.0, 1.0]);
}
