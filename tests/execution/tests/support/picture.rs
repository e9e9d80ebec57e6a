//! Draws with a vertex and a fragment shader, and checks every pixel.

use execution::{Draw, Filter, LEVELS, Shader, Texel};

use super::Value;

/// The width and height of the target, and of the texture.
const SIDE: u32 = 4;

pub const BACKGROUND: Texel = [-1.0; 4];

/// Each texel tells where it is.
pub fn texel(x: u32, y: u32, level: u32) -> Texel {
    [x, y, level, 1].map(|part| part as f32)
}

/// `expected` gives the colour of the pixel in a column and row.
#[track_caller]
pub fn check_picture(vertex: &Shader, fragment: &Shader, filter: Filter, expected: impl Fn(u32, u32) -> Texel) {
    let grid = |side: u32| (0..side * side).map(move |index| (index % side, index / side));
    let mip_level = |level| grid(SIDE >> level).map(|(x, y)| texel(x, y, level)).collect();
    let draw =
        Draw { side: SIDE, background: BACKGROUND, texture: (0..=SIDE.ilog2()).map(mip_level).collect(), filter };
    for level in LEVELS {
        let pixels = draw.run(&vertex.compile(level), &fragment.compile(level));
        for (index, (x, y)) in grid(SIDE).enumerate() {
            let (actual, expected) = (pixels[index], expected(x, y));
            assert!(
                actual.is_near(expected),
                "{fragment}\nat {level}, pixel ({x}, {y}) is {actual:?}, not {expected:?}"
            );
        }
    }
}
