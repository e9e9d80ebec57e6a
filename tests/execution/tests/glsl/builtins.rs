//! The built-in functions that need no stage or resource.

use half::f16;

use super::table::Table;

type Unary = fn(f32) -> f32;

#[test]
fn trigonometry_and_exponentials() {
    let mut table = Table::default();
    operands!(table: v = [0.3f32, 0.8], x = -1.5f32, y = 2.5f32);
    let functions: [(&str, Unary); 19] = [
        ("radians", f32::to_radians),
        ("degrees", f32::to_degrees),
        ("sin", f32::sin),
        ("cos", f32::cos),
        ("tan", f32::tan),
        ("asin", f32::asin),
        ("acos", f32::acos),
        ("atan", f32::atan),
        ("sinh", f32::sinh),
        ("cosh", f32::cosh),
        ("tanh", f32::tanh),
        ("asinh", f32::asinh),
        ("atanh", f32::atanh),
        ("exp", f32::exp),
        ("exp2", f32::exp2),
        ("log", f32::ln),
        ("log2", f32::log2),
        ("sqrt", f32::sqrt),
        ("inversesqrt", |it| it.sqrt().recip()),
    ];
    for (name, function) in functions {
        table.near(&format!("{name}(v)"), v.map(function));
    }
    table.near("acosh(y)", y.acosh());
    table.near("atan(y, x)", y.atan2(x));
    table.near("pow(y, x)", y.powf(x));
    table.near("pow(v, vec2(2, 0.5))", [v[0] * v[0], v[1].sqrt()]);
    table.check();
}

#[test]
fn rounding_and_blending() {
    let mut table = Table::default();
    operands!(table: v = [-2.75f32, 0.0, 1.25, 3.75], ties = [-2.5f32, 0.5, 1.5, 2.5], t = 0.25f32, i = [-4i32, 0, 9]);
    let functions: [(&str, Unary); 15] = [
        ("abs(v)", f32::abs),
        ("sign(v)", |it| if it == 0.0 { 0.0 } else { it.signum() }),
        ("floor(v)", f32::floor),
        ("ceil(v)", f32::ceil),
        ("trunc(v)", f32::trunc),
        ("round(v)", f32::round),
        ("fract(v)", |it| it - it.floor()),
        ("mod(v, 2.0)", |it| it.rem_euclid(2.0)),
        ("mod(v, -2.0)", |it| it + 2.0 * (it / -2.0).floor()),
        ("min(v, 1.0)", |it| it.min(1.0)),
        ("max(v, 1.0)", |it| it.max(1.0)),
        ("clamp(v, -1.0, 2.0)", |it| it.clamp(-1.0, 2.0)),
        ("step(1.25, v)", |it| f32::from(it >= 1.25)),
        ("mix(v, vec4(8), 0.25)", |it| it * 0.75 + 2.0),
        ("fma(v, vec4(2), vec4(3))", |it| it * 2.0 + 3.0),
    ];
    for (expression, function) in functions {
        table.exact(expression, v.map(function));
    }
    table.exact("roundEven(ties)", ties.map(f32::round_ties_even));
    table.exact("mix(v, ties, lessThan(v, vec4(t)))", [ties[0], ties[1], v[2], v[3]]);
    table.near(
        "smoothstep(t, 3.0, v)",
        v.map(|it| ((it - t) / (3.0 - t)).clamp(0.0, 1.0)).map(|it| it * it * (3.0 - 2.0 * it)),
    );
    table.exact("abs(i)", i.map(i32::abs));
    table.exact("sign(i)", i.map(i32::signum));
    table.exact("greaterThanEqual(v, vec4(1.25))", v.map(|it| it >= 1.25));
    table.exact("notEqual(i, ivec3(0))", i.map(|it| it != 0));
    table.check();
}

#[test]
fn parts_of_floats() {
    let mut table = Table::with(
        "vec2 split(float x) { float whole; float fraction = modf(x, whole); return vec2(whole, fraction); }
         vec4 factor(vec2 x) { ivec2 power; vec2 mantissa = frexp(x, power.yx); return vec4(mantissa, power); }",
    );
    operands!(table: x = -5.25f32, d = 1.1f64, special = [f32::NAN.to_bits(), f32::INFINITY.to_bits(), 0]);
    table.exact("split(x)", [x.trunc(), x.fract()]);
    table.exact("factor(vec2(x, 0.375))", [x / 8.0, 0.75, -1.0, 3.0]);
    table.exact("ldexp(x, 3)", x * 8.0);
    table.exact("floatBitsToInt(x)", x.to_bits() as i32);
    table.exact("uintBitsToFloat(floatBitsToUint(x) + 1u)", f32::from_bits(x.to_bits() + 1));
    table.exact("doubleBitsToUint64(d)", d.to_bits());
    table.exact("isnan(uintBitsToFloat(special))", special.map(|bits| f32::from_bits(bits).is_nan()));
    table.exact("isinf(uintBitsToFloat(special))", special.map(|bits| f32::from_bits(bits).is_infinite()));
    table.check();
}

#[test]
fn geometry() {
    let mut table = Table::default();
    operands!(table: a = [2.0f32, -3.0, 6.0], b = [1.0f32, 5.0, 2.0], up = [0.0f32, 1.0], ray = [0.6f32, -0.8]);
    table.near("length(a)", 7.0f32);
    table.near("length(a.y)", a[1].abs());
    table.near("distance(a, b)", 9.0f32);
    table.exact("dot(a, b)", a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
    table.exact("dot(a.x, b.y)", a[0] * b[1]);
    table.exact("cross(a, b)", [-36.0f32, 2.0, 13.0]);
    table.near("normalize(a)", a.map(|it| it / 7.0));
    table.exact("faceforward(up, ray, up)", up);
    table.exact("faceforward(up, -ray, up)", up.map(|it| -it));
    table.near("reflect(ray, up)", [ray[0], -ray[1]]);
    table.near("refract(ray, up, 0.5)", [0.3, -(1.0f32 - 0.09).sqrt()]);
    table.exact("refract(ray, up, 2.0)", [0.0f32; 2]);
    table.check();
}

#[test]
fn bits() {
    let mut table = Table::with(
        "uvec2 add(uint a, uint b) { uint carry; uint sum = uaddCarry(a, b, carry); return uvec2(sum, carry); }
         uvec2 subtract(uint a, uint b) { uint borrow; uint rest = usubBorrow(a, b, borrow); return uvec2(rest, borrow); }
         uvec2 multiply(uint a, uint b) { uvec2 wide; umulExtended(a, b, wide.y, wide.x); return wide; }
         ivec2 multiply(int a, int b) { ivec2 wide; imulExtended(a, b, wide.y, wide.x); return wide; }",
    );
    operands!(table: u = 0xdead_beefu32, w = 0x4000_1230u32, i = [0, -1, -0x1230, 0x50i32]);
    let halves = |wide: u64| [wide as u32, (wide >> 32) as u32];
    table.exact("bitCount(i)", i.map(|it| it.count_ones() as i32));
    table.exact("bitfieldReverse(u)", u.reverse_bits());
    table.exact("findLSB(i)", [-1, 0, 4, 4]);
    table.exact("findMSB(i)", [-1, -1, 12, 6]);
    table.exact("findMSB(uvec2(u, w - w))", [31, -1]);
    table.exact("bitfieldExtract(u, 4, 8)", 0xeeu32);
    table.exact("bitfieldExtract(int(u), 4, 8)", i32::from(0xeeu8 as i8));
    table.exact("uvec2(bitfieldExtract(u, 7, 0), bitfieldExtract(u, 0, 32))", [0, u]);
    table.exact("bitfieldInsert(u, w, 8, 12)", 0xdea2_30efu32);
    table.exact("add(u, w)", halves(u64::from(u) + u64::from(w)));
    table.exact("subtract(w, u)", [w.wrapping_sub(u), 1]);
    table.exact("multiply(u, w)", halves(u64::from(u) * u64::from(w)));
    table.exact("multiply(int(u), int(w))", halves((i64::from(u as i32) * i64::from(w)) as u64).map(|it| it as i32));
    table.check();
}

#[test]
fn packing() {
    let mut table = Table::default();
    operands!(table: v = [0.2f32, -0.6, 2.0, -3.0], u = 0x80c0_4033u32, pair = [0x1234_5678u32, 0x4009_21fb]);
    let (bytes, halves) = (u.to_le_bytes(), [u as u16, (u >> 16) as u16]);
    let join = |[low, high]: [u16; 2]| u32::from(low) | u32::from(high) << 16;
    let wide = u64::from(pair[0]) | u64::from(pair[1]) << 32;
    table.exact("packUnorm4x8(v)", u32::from_le_bytes(v.map(|it| (it.clamp(0.0, 1.0) * 255.0).round() as u8)));
    table.exact("packSnorm4x8(v)", u32::from_le_bytes(v.map(|it| (it.clamp(-1.0, 1.0) * 127.0).round() as i8 as u8)));
    table.exact("packUnorm2x16(v.xz)", join([13_107, u16::MAX]));
    table.exact("packSnorm2x16(v.yw)", join([-19_660i16 as u16, -i16::MAX as u16]));
    table.exact("packHalf2x16(v.zw)", join([v[2], v[3]].map(|it| f16::from_f32(it).to_bits())));
    table.near("unpackUnorm4x8(u)", bytes.map(|it| f32::from(it) / 255.0));
    table.near("unpackSnorm4x8(u)", bytes.map(|it| (f32::from(it as i8) / 127.0).max(-1.0)));
    table.near("unpackUnorm2x16(u)", halves.map(|it| f32::from(it) / 65_535.0));
    table.near("unpackSnorm2x16(u)", halves.map(|it| f32::from(it as i16) / 32_767.0));
    table.exact("unpackHalf2x16(pair.y)", [0x21fb, 0x4009].map(|it| f16::from_bits(it).to_f32()));
    table.exact("packDouble2x32(pair)", f64::from_bits(wide));
    table.exact("unpackDouble2x32(packDouble2x32(pair.yx))", [pair[1], pair[0]]);
    table.exact("packUint2x32(pair)", wide);
    table.exact("unpack8(u)", bytes);
    table.exact("pack32(unpack16(u).yx)", u.rotate_left(16));
    table.check();
}

#[test]
fn precise_arithmetic_rounds_at_every_step() {
    let mut table = Table::with(
        "float absorbed(float small, float large) { precise float rest = (small + large) - large; return rest; }
         float absorbedByConstant(float small) { precise float rest = (small + 16777216.0) - 16777216.0; return rest; }
         float unfused(float a, float c) { float square = a * a; precise float rest = square - c; return rest; }",
    );
    operands!(table: small = 0.75f32, large = 16_777_216f32, a = 1.0 + 2f32.powi(-12), c = 1.0 + 2f32.powi(-11));
    assert_ne!(a * a - c, a.mul_add(a, -c), "these operands must tell a fused operation apart");
    table.exact("absorbed(small, large)", (small + large) - large);
    table.exact("absorbedByConstant(small)", (small + large) - large);
    table.exact("unfused(a, c)", a * a - c);
    table.check();
}
