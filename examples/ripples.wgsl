// Rings that spread from the middle of the screen, drawn with one triangle.

struct Frame {
    size: vec2f,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

override rings: f32 = 12.0;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    return vec4f(corner * 4.0 - 1.0, 0.0, 1.0);
}

fn wave(radius: f32) -> f32 {
    return 0.5 + 0.5 * sin((radius * rings - frame.seconds) * 6.2831853);
}

@fragment
fn paint(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let radius = distance(pixel.xy, frame.size * 0.5) / frame.size.y;
    let water = mix(vec3f(0.0, 0.2, 0.4), vec3f(0.6, 0.9, 1.0), wave(radius));
    return vec4f(water, 1.0);
}
