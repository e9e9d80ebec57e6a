//! Operators and built-in functions.

use crate::compare::{assert_bodies_agree, assert_expressions_agree};

#[test]
fn floats_and_swizzles() {
    assert_expressions_agree(&[
        "a.wzyx * b - a.x / (abs(b) + 1.0)",
        "a.x + 1.0, -b.yz * vec2(3.0, 0.5), u.gain * u.shift.y",
        "mod(a, abs(b) + 0.3137) + fract(b)",
        "floor(a) + 10.0 * ceil(b) + 100.0 * trunc(a * b)",
        "roundEven(a) + 10.0 * sign(b)",
        "clamp(a, 0.0, 1.0) + clamp(b, vec4(-1.0), abs(a)) + min(a, b) * max(a, 0.5)",
        "mix(a, b, u.gain) + step(a, b) + smoothstep(-1.0, 2.0, a) + fma(a, b, a)",
        "lessThan(a, b).x, any(greaterThanEqual(a, b)), all(notEqual(a, b)), (a == b) != (a.x <= b.y)",
        "mix(a, b, lessThan(a, vec4(0.0)))",
        "1.0, 2.0, u.shift",
    ]);
    assert_bodies_agree(&["vec4 whole; vec4 part = modf(a, whole); return whole * 10.0 + part + ldexp(b, ivec4(a));"]);
}

#[test]
fn transcendental_functions() {
    assert_expressions_agree(&[
        "sin(a.x), cos(a.y), tan(a.z / 3.0), radians(a.w) + degrees(b.x)",
        "asin(a.x / 4.0), acos(a.y / 4.0), atan(a.z), atan(b.x + 0.01, b.y)",
        "sinh(a.x), cosh(a.y), tanh(a.z), asinh(a.w)",
        "acosh(abs(a.x) + 1.0), atanh(a.y / 5.0), pow(abs(a.z) + 0.5, b.z), sqrt(abs(a.w))",
        "exp(a.x) + exp2(b.x), log(abs(a.y) + 0.1), log2(abs(a.z) + 0.1), inversesqrt(abs(u.gain) + 0.1)",
    ]);
}

#[test]
fn geometry() {
    assert_expressions_agree(&[
        "dot(a, b), dot(a.xyz, vec3(b.w, 1.0, u.gain)), dot(a.xy, b.zw), dot(u.palette[0], u.palette[1])",
        "cross(a.xyz, b.wzx) + cross(vec3(1, 2, 3), vec3(0, 1, 5)), length(a) + distance(a.xy, b.xy) + length(b.x)",
        "normalize(a.xyz + 0.01).zx, normalize(b.xy + 0.01)",
        "reflect(a, b) + faceforward(a, b, a.wzyx)",
        "refract(normalize(a + 0.01), normalize(b + 0.01), 1.3)",
    ]);
}

#[test]
fn matrices() {
    assert_expressions_agree(&[
        "u.view * a + b * u.view",
        "u.turn * a.xyz + u.bones[1] * b + mat3(u.view) * b.xyz, u.view[1][2]",
        "u.view * transpose(u.view) * a",
        "(mat2(a) * mat2(b) * 2.0)[1], outerProduct(a.xy, b.xy) * u.shift",
        "determinant(mat2(a)), determinant(mat3(a, b, 1.0)), determinant(u.view), 1.0",
        "inverse(u.turn + mat3(5.0)) * a.xyz, (inverse(mat2(b) + mat2(9.0)) * a.xy).y",
        "inverse(u.view + mat4(9.0)) * a",
    ]);
}

#[test]
fn integers() {
    assert_expressions_agree(&[
        "ivec4(a * 8.0) / ivec4(3, -3, 7, 41) + ivec4(b) * u.count",
        "uvec4(abs(a) * 80.0) % uvec4(3, 7, 41, 5) + uvec4(abs(b) * 80.0) / 10u",
        "ivec4(abs(a) * 8.0) % 3 + abs(ivec4(b)) - max(ivec4(a), ivec4(b))",
        "int(a.x * 8.0) >> 2, int(a.y * 8.0) << 3, (int(a.z * 8.0) & 7) + (12 & int(b.z * 8.0)), ~int(a.w)",
        "uint(abs(a.x) + 1.0) - 1u, int(b.x) == u.count, (6 | u.count * 0) ^ 3, bool(int(b.y))",
    ]);
}
