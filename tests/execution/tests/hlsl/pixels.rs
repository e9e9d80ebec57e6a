//! Semantics, derivatives and textures, in a 4 by 4 target.

use execution::{Filter, Shader, Texel};

use crate::support::{BACKGROUND, check_picture, texel};

const SHARED: &str = "
    struct Extra { nointerpolation int tag : TAG; bool flag : FLAG; };
    struct Between { float4 position : SV_Position; float2 uv : TEXCOORD0; Extra extra; };";

/// Covers the target, with `uv` running from 0 to 1 across it.
const VERTEX: &str = "
    Between main(uint id : SV_VertexID) {
        float2 uv = float2(id & 1, id >> 1) * 2;
        Between result = { uv * 2 - 1, 0, 1, uv, 7 + id, true };
        return result;
    }";

#[track_caller]
fn check(statements: &str, filter: Filter, expected: impl Fn(u32, u32) -> Texel) {
    let fragment = format!(
        "{SHARED}
        sampler2D old : register(s0);
        [[vk::combinedImageSampler]] Texture2D joined : register(t0);
        [[vk::combinedImageSampler]] SamplerState joining : register(s0);
        Texture2D image : register(t1);
        SamplerState filtering : register(s2);
        float4 through(Texture2D t, SamplerState s, float2 uv, int2 offset) {{ return t.Sample(s, uv, offset); }}
        float4 main(Between input) : SV_Target {{ float2 uv = input.uv; int2 pixel = input.position.xy; {statements} }}"
    );
    check_picture(&Shader::new("hlsl", [SHARED, VERTEX].concat()), &Shader::new("hlsl", fragment), filter, expected);
}

#[test]
fn an_input_is_interpolated_again_through_copies_and_swizzles() {
    let statements =
        "return float4(EvaluateAttributeSnapped(uv.yx, int2(4, 12)), EvaluateAttributeCentroid(input.uv.x), 1);";
    // Only four bits of an offset count, so 12 is a quarter of a pixel back.
    check(statements, Filter::Nearest, |x, y| {
        [(y as f32 + 0.25) / 4.0, (x as f32 + 0.75) / 4.0, (x as f32 + 0.5) / 4.0, 1.0]
    });
}

#[test]
fn structs_are_flattened_alike_on_both_sides() {
    let statements =
        "clip(pixel - 1); return float4(uv.x, ddx(uv.x) + fwidth(uv.y), input.extra.tag, input.extra.flag);";
    check(statements, Filter::Nearest, |x, y| {
        if x < 1 || y < 1 { BACKGROUND } else { [(x as f32 + 0.5) / 4.0, 0.5, 7.0, 1.0] }
    });
}

#[test]
fn sampling_picks_its_level_and_offset() {
    check("return image.Sample(filtering, uv);", Filter::Nearest, |x, y| texel(x, y, 0));
    check("return image.SampleLevel(filtering, uv, 1);", Filter::Nearest, |x, y| texel(x / 2, y / 2, 1));
    check("return image.SampleBias(filtering, uv, 1);", Filter::Nearest, |x, y| texel(x / 2, y / 2, 1));
    check("return image.SampleGrad(filtering, uv, float2(1, 0), float2(0, 1));", Filter::Nearest, |_, _| {
        texel(0, 0, 2)
    });
    check("return through(image, filtering, uv, int2(1, 0));", Filter::Nearest, |x, y| texel((x + 1) % 4, y, 0));
}

#[test]
fn a_texture_and_its_sampler_can_be_one_descriptor() {
    check("return tex2D(old, uv);", Filter::Nearest, |x, y| texel(x, y, 0));
    check("return through(joined, joining, uv, 0) + joined[pixel] * 0;", Filter::Nearest, |x, y| texel(x, y, 0));
}

#[test]
fn texels_and_sizes_are_read_without_a_sampler() {
    check("return image.Load(int3(pixel / 2, 1));", Filter::Nearest, |x, y| texel(x / 2, y / 2, 1));
    check("return float4(image[pixel.yx].xy, image.mips[2][uint2(0, 0)].zw);", Filter::Nearest, |x, y| texel(y, x, 2));
    let size = "float w, h; uint levels; image.GetDimensions(1, w, h, levels); return float4(w, h, levels, image.CalculateLevelOfDetail(filtering, uv * 2));";
    check(size, Filter::Nearest, |_, _| [2.0, 2.0, 3.0, 1.0]);
}

#[test]
fn a_gather_gives_four_texels() {
    check("return image.GatherGreen(filtering, 0.25) * 10 + image.Gather(filtering, 0.25);", Filter::Linear, |_, _| {
        [10.0, 11.0, 1.0, 0.0]
    });
}
