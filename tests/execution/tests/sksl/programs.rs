//! What Skia's CPU back end cannot show: the render target's flip, `sk_RTAdjust`, and children as tables.

use execution::{Shader, Texel};
use ide::SourceOptions;

use super::{COVER, check_pixels, grid, image};

fn picture(colour: impl Fn([f32; 2]) -> Texel) -> Vec<Texel> {
    grid().map(colour).collect()
}

#[test]
fn a_flip_adjusts_positions_winding_and_derivatives() {
    let text = "uniform float gain;
        half4 main(float2 p) { return half4(float4(p.y, sk_FragCoord.y * gain, dFdy(p.y), sk_Clockwise)); }";
    let flipped = Shader::new("sksl", text).with(SourceOptions { has_rt_flip: Some(true), ..SourceOptions::default() });
    let cover = Shader::new("sksl", COVER);
    // To Vulkan, the triangle winds clockwise, and so faces away.
    check_pixels(&cover, &Shader::new("sksl", text), &[2.0], &picture(|[_, y]| [y + 0.5, 2.0 * y + 1.0, 1.0, 0.0]));
    check_pixels(&cover, &flipped, &[2.0, 0.0, 0.0, 1.0], &picture(|[_, y]| [y + 0.5, 2.0 * y + 1.0, 1.0, 1.0]));
    check_pixels(&cover, &flipped, &[2.0, 0.0, 8.0, -1.0], &picture(|[_, y]| [7.5 - y, 15.0 - 2.0 * y, 1.0, 0.0]));
}

#[test]
fn rt_adjust_maps_pixels_to_clip_space() {
    let vertex = "uniform float4 sk_RTAdjust;
        void main() { sk_Position = float4(float(sk_VertexID & 1) * 9, float(sk_VertexID >> 1) * 8.4, 0.5, 2); }";
    let fragment = Shader::new("sksl", "half4 main() { return half4(half(sk_FragCoord.z)); }");
    let expected = picture(|[x, y]| if (x + 0.5) / 4.5 + (y + 0.5) / 4.2 < 1.0 { [0.0; 4] } else { [-1.0; 4] });
    check_pixels(&Shader::new("sksl", vertex), &fragment, &[0.25, -1.0, 0.25, -1.0], &expected);
}

#[test]
fn a_child_blender_is_a_table_of_factors() {
    let text = "uniform blender table;
        half4 main(float2 p) { return table.eval(half2(1, floor(p.x) / 7).x00y, half2(1, floor(p.y) / 7).0x0y); }";
    let texels = grid().zip(image());
    let expected: Vec<Texel> = texels.map(|([x, y], [r, g, ..])| [r, g, 0.0, (r * x + g * y) / 7.0]).collect();
    check_pixels(&Shader::new("sksl", COVER), &Shader::new("sksl", text), &[], &expected);
}

#[test]
fn integers_and_arrays_compute_with_version_300() {
    let text = "#version 300
        half4 main(float2 p) {
            short steps[3] = short[3](1, 2, 4);
            int wide[3] = steps, n = int(p.x), total = 0;
            while (n > 0) { total += wide[--n % 3]; }
            uint2 bits = 1 << uint2(p);
            return half4(half(total) / 16, half2(bits & 0x55u) / 64, wide == steps && 0xFFFFFFFF > bits.x);
        }";
    let total = |x: f32| [1.0, 2.0, 4.0].iter().cycle().take(x as usize).sum::<f32>();
    let bit = |at: f32| ((1 << at as u32) & 0x55) as f32 / 64.0;
    let expected = picture(|[x, y]| [total(x) / 16.0, bit(x), bit(y), 1.0]);
    check_pixels(&Shader::new("sksl", COVER), &Shader::new("sksl", text), &[], &expected);
}
