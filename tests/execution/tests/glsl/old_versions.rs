//! Old desktop GLSL and ES, in a 4 by 4 target.

use execution::{Filter, Shader, Texel};

use crate::support::{BACKGROUND, check_picture, texel};

/// Covers the target, with coordinates that run from 0 to 1 across it.
const VERTEX: &str = "#version 130
    varying vec2 uv;
    void main() {
        uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
        gl_TexCoord[1] = vec4(uv.yx * 3.0, 0.0, 3.0);
        gl_TexCoord[0] = vec4(5.0);
        gl_FogFragCoord = 9.0;
        gl_FrontColor = vec4(1, 2, 3, 4);
        gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);
    }";

#[track_caller]
fn check(fragment: &str, expected: impl Fn(u32, u32) -> Texel) {
    check_picture(&Shader::new("vert", VERTEX), &Shader::new("frag", fragment), Filter::Nearest, expected);
}

#[test]
fn fixed_function_outputs_meet_their_inputs_in_any_order() {
    let source = "#version 110
        void main() { gl_FragColor = gl_Color * gl_FogFragCoord + gl_TexCoord[0]; }";
    check(source, |_, _| [14.0, 23.0, 32.0, 41.0]);
}

#[test]
fn old_sampling_functions() {
    let source = "#version 120
        uniform sampler2D image;
        varying vec2 uv;
        void main() { gl_FragData[0] = texture2D(image, uv) + 10.0 * texture2DProj(image, gl_TexCoord[1]); }";
    check(source, |x, y| std::array::from_fn(|at| texel(x, y, 0)[at] + 10.0 * texel(y, x, 0)[at]));
}

#[test]
fn webgl_with_its_extensions() {
    let source = "#version 100
        #extension GL_EXT_shader_texture_lod : require
        #extension GL_OES_standard_derivatives : require
        precision highp float;
        uniform sampler2D image;
        varying vec2 uv;
        void main() {
            gl_FragColor = texture2DLodEXT(image, uv, dFdx(uv.x) * 4.0);
            if (uv.y > 0.75) discard;
        }";
    check(source, |x, y| if y == 3 { BACKGROUND } else { texel(x / 2, y / 2, 1) });
}

#[test]
fn names_and_arrays_as_the_oldest_versions_have_them() {
    let source = "#version 110
        float twice = 3.0;
        float twice(float x) { return x * 2.0; }
        float sin(float x) { return x + 1.0; }
        void main() {
            float parts[];
            parts[0] = twice(twice);
            float parts[3];
            for (int i = 1; i < 3; i++) parts[i] = sin(parts[i - 1]);
            gl_FragColor = vec4(parts[0], parts[1], parts[2], twice);
        }";
    check(source, |_, _| [6.0, 7.0, 8.0, 3.0]);
}

#[test]
fn a_sampler_in_a_struct() {
    let source = "#version 120
        struct Layer { sampler2D image; };
        struct Material { Layer base; };
        uniform Material materials[1];
        varying vec2 uv;
        void main() { gl_FragColor = texture2D(materials[0].base.image, uv); }";
    check(source, |x, y| texel(x, y, 0));
}

#[test]
fn a_struct_of_samplers_as_an_argument() {
    let source = "#version 120
        struct Layer { sampler2D image; };
        struct Material { Layer base; };
        uniform Material materials[1];
        varying vec2 uv;
        vec4 read(float gain, Layer layer, vec2 at) { return gain * texture2D(layer.image, at); }
        vec4 shade(Material all[1]) { return read(2.0, all[0].base, uv); }
        void main() { gl_FragColor = shade(materials) + read(1.0, materials[0].base, uv); }";
    check(source, |x, y| texel(x, y, 0).map(|part| part * 3.0));
}

#[test]
fn a_rectangle_texture_is_addressed_in_texels() {
    let source = "#version 140
        uniform sampler2DRect image;
        void main() {
            vec2 at = gl_FragCoord.xy;
            gl_FragColor = texture(image, at) + 10.0 * textureProj(image, vec4(at.yx * 2.0, 7.0, 2.0))
                + 100.0 * texelFetch(image, textureSize(image) - 1) + noise4(at);
        }";
    let sum = |x, y, at: usize| texel(x, y, 0)[at] + 10.0 * texel(y, x, 0)[at] + 100.0 * texel(3, 3, 0)[at];
    check(source, |x, y| std::array::from_fn(|at| sum(x, y, at)));
}

#[test]
fn pixels_centred_on_integers() {
    let source = "#version 150
        layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
        void main() { gl_FragColor = gl_FragCoord.xyxy; }";
    check(source, |x, y| [x, y, x, y].map(|part| part as f32));
}
