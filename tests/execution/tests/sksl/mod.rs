//! SkSL's modules, against real Skia and against known values.

mod effects;
mod programs;
mod skia;

use execution::{Draw, Filter, LEVELS, Shader, Texel};

const SIDE: u32 = 8;

/// Covers the target.
const COVER: &str =
    "void main() { sk_Position = float4(float(sk_VertexID & 1) * 4 - 1, float(sk_VertexID >> 1) * 4 - 1, 0, 1); }";

fn grid() -> impl Iterator<Item = [f32; 2]> {
    (0..SIDE * SIDE).map(|index| [index % SIDE, index / SIDE].map(|part| part as f32))
}

/// Opaque, and different in every texel.
fn image() -> Vec<Texel> {
    grid().map(|[x, y]| [x / 8.0, y / 8.0, (x * 3.0 + y * 5.0) % 8.0 / 8.0, 1.0]).collect()
}

/// `block` holds the uniforms as std140 lays them out.
#[track_caller]
fn check_pixels(vertex: &Shader, fragment: &Shader, block: &[f32], expected: &[Texel]) {
    /// A device may compute a `half` with 11 bits, and weigh texels with 8.
    const TOLERANCE: f32 = 0.006;
    let draw = Draw { side: SIDE, background: [-1.0; 4], texture: vec![image()], filter: Filter::Linear };
    assert_eq!(expected.len(), grid().count());
    for level in LEVELS {
        let pixels =
            draw.run_with(&vertex.compile(level), &fragment.compile(level), Some(&[block, &[0.0; 4]].concat()));
        for ((actual, expected), position) in pixels.iter().zip(expected).zip(grid()) {
            let agrees = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= TOLERANCE);
            assert!(agrees, "{fragment}\nat {level}, pixel {position:?} is {actual:?}, not {expected:?}");
        }
    }
}
