//! Operators and conversions of each scalar type.

use half::f16;

use super::table::{GlslValue, Table};

/// `a` has its top bit set, so that confusing signed with unsigned shows.
macro_rules! integer_operators {
    ($($test:ident: $integer:ty),*) => {$(
        #[test]
        fn $test() {
            let mut table = Table::default();
            operands!(table: a = !(100 as $integer), b = 7 as $integer, most = <$integer>::MAX, one = 1 as $integer);
            operands!(table: zero = 0 as $integer, pair = [a, most], shift = 3);
            table.exact("a + b", a + b);
            table.exact("b - a", b.wrapping_sub(a));
            table.exact("a * b", a.wrapping_mul(b));
            table.exact("a / b", a / b);
            table.exact("most % b", most % b);
            table.exact("most + one", most.wrapping_add(one));
            table.exact("-a", a.wrapping_neg());
            table.exact("~a", !a);
            table.exact("a & b", a & b);
            table.exact("a | b", a | b);
            table.exact("a ^ b", a ^ b);
            table.exact("a << shift", a << shift);
            table.exact("a >> shift", a >> shift);
            table.exact("a / (one << shift)", a / (one << shift));
            table.exact("(a << shift) >> shift", (a << shift) >> shift);
            table.exact("a * zero + b * one - (a ^ a)", a * zero + b);
            table.exact("bvec4(a < b, a <= b, a > b, a >= b)", [a < b, a <= b, a > b, a >= b]);
            table.exact("bvec4(a < a, a <= a, a == b, a != b)", [false, true, false, true]);
            table.exact("pair / b", pair.map(|it| it / b));
            table.exact("b - pair", pair.map(|it| b.wrapping_sub(it)));
            table.exact("pair >> shift", pair.map(|it| it >> shift));
            table.exact("lessThan(pair, pair.yx)", [a < most, most < a]);
            table.exact("min(a, b)", a.min(b));
            table.exact("max(pair, b)", pair.map(|it| it.max(b)));
            table.exact("clamp(a, one, b)", a.clamp(one, b));
            table.check();
        }
    )*};
}

integer_operators!(int8: i8, uint8: u8, int16: i16, uint16: u16, int: i32, uint: u32, int64: i64, uint64: u64);

/// Every result is exact even in 16 bits.
fn float_operators<T: GlslValue>(narrow: fn(f64) -> T) {
    let mut table = Table::default();
    let (a, b) = (-7.5, 2.0);
    table.operand("a", narrow(a));
    table.operand("b", narrow(b));
    table.operand("pair", [a, b].map(narrow));
    table.exact("a + b", narrow(a + b));
    table.exact("b - a", narrow(b - a));
    table.exact("a * b", narrow(a * b));
    table.exact("a / b", narrow(a / b));
    table.exact("-a", narrow(-a));
    table.exact("a - b - b * a", narrow(a - b - b * a));
    table.exact("mod(a, b)", narrow(a.rem_euclid(b)));
    table.exact("floor(a)", narrow(a.floor()));
    table.exact("bvec4(a < b, a <= b, a > b, a >= b)", [true, true, false, false]);
    table.exact("bvec4(a < a, a <= a, a == b, a != b)", [false, true, false, true]);
    table.exact("pair * b", [a * b, b * b].map(narrow));
    table.exact("b - pair", [b - a, 0.0].map(narrow));
    table.exact("pair / b", [a / b, 1.0].map(narrow));
    table.exact("pair * pair.yx", [a * b; 2].map(narrow));
    table.exact("dot(pair, pair)", narrow(a * a + b * b));
    table.check();
}

#[test]
fn float16() {
    float_operators(f16::from_f64);
}

#[test]
fn float() {
    float_operators(|value| value as f32);
}

#[test]
fn double() {
    float_operators(|value| value);
}

#[test]
fn booleans() {
    let mut table = Table::default();
    operands!(table: yes = true, no = false, mixed = [yes, no, yes], numbers = [1, 2, 3]);
    table.exact("bvec4(yes && yes, yes && no, no && yes, no && no)", [true, false, false, false]);
    table.exact("bvec4(yes || yes, yes || no, no || yes, no || no)", [true, true, true, false]);
    table.exact("bvec4(yes ^^ yes, yes ^^ no, no ^^ yes, no ^^ no)", [false, true, true, false]);
    table.exact("bvec4(!yes, yes == no, yes != no, yes || no && no)", [false, false, true, true]);
    table.exact("not(mixed)", mixed.map(|it| !it));
    table.exact("bvec4(any(mixed), all(mixed), all(mixed.xz), any(mixed.yy))", [true, false, true, false]);
    table.exact("equal(mixed, mixed.yyz)", [false, true, true]);
    table.exact("bvec3(numbers == numbers.xyy, numbers != numbers.xyy, numbers != numbers)", [false, true, false]);
    table.exact("no ? numbers : -numbers", numbers.map(|it: i32| -it));
    table.exact("no ? 1 : yes ? 2 : 3", 2);
    table.exact("mix(numbers, -numbers, mixed)", [-1, 2, -3]);
    table.check();
}

macro_rules! conversions {
    ($table:ident: $($name:ident),* => $targets:tt) => { $(conversions!(@one $table $name $targets);)* };
    (@one $table:ident $name:ident [$($target:ty),*]) => {
        $($table.exact(&format!("{}({})", <$target>::type_name(&[]), stringify!($name)), $name as $target);)*
    };
}

#[test]
#[allow(clippy::unnecessary_cast, reason = "each type is also converted to itself")]
fn explicit_conversions() {
    let mut table = Table::default();
    operands!(table: byte = -100i8, ubyte = 200u8, word = -30_000i16, uword = 60_000u16);
    operands!(table: i = -2_000_000_000i32, u = 4_000_000_000u32, wide = -3i64 << 40, uwide = 0xfu64 << 60);
    operands!(table: f = 100.75f32, d = 27.875f64, negative = -2.75f32, huge = 3e9f32);
    conversions!(table: byte, ubyte, word, uword, i, u, wide, uwide, f, d => [i8, u8, i16, u16, i32, u32, i64, u64, f32, f64]);
    conversions!(table: negative => [i8, i32, i64, f64]);
    conversions!(table: huge => [u32, i64]);
    table.exact("float16_t(f)", f16::from_f32(f));
    table.exact("int(float16_t(byte))", i32::from(byte));
    table.exact("bvec4(i, u - u, negative, d - d)", [true, false, true, false]);
    table.exact("bool(wide)", true);
    table.exact("vec2(i < 0, i > 0)", [1.0f32, 0.0]);
    table.exact("u64vec2(bvec2(i < 0, i > 0))", [1u64, 0]);
    table.exact("int(int8_t(i + 1))", i32::from((i + 1) as i8));
    table.exact("float(int(f))", f.trunc());
    table.check();
}

#[test]
fn implicit_conversions() {
    let mut table = Table::with("float halve(float x) { return x / 2; } double widen(int x) { return x; }");
    operands!(table: i = -7, u = 2u32, f = 0.5f32, tiny = 2f64.powi(-40), wide = 1i64 << 40, pair = [i, 3]);
    table.exact("i / u", i as u32 / u);
    table.exact("i < u", false);
    table.exact("i >> u", i >> u);
    table.exact("i / 2 * f", (i / 2) as f32 * f);
    table.exact("i * f / 2", i as f32 * f / 2.0);
    table.exact("f + tiny", f64::from(f) + tiny);
    table.exact("i + wide", i64::from(i) + wide);
    table.exact("pair * f", pair.map(|it| it as f32 * f));
    table.exact("(i < 0 ? i : f) / 2", -3.5f32);
    table.exact("halve(i)", -3.5f32);
    table.exact("widen(i) / 2", -3.5f64);
    table.exact("max(i, f)", f);
    table.check();
}

#[test]
fn constructors_and_swizzles() {
    let mut table = Table::with("struct Pair { int key; vec2 value; };");
    operands!(table: v = [1.5f32, -2.5, 3.5, 4.5], two = 2);
    table.exact("v.wzyx", [v[3], v[2], v[1], v[0]]);
    table.exact("v.abgr.sst.zy", [v[2], v[3]]);
    table.exact("v.wzy[two]", v[1]);
    table.exact("two.xxx", [two; 3]);
    table.exact("vec3(two)", [2.0f32; 3]);
    table.exact("ivec4(v.yx, two, v)", [-2, 1, 2, 1]);
    table.exact("vec2(v)", [v[0], v[1]]);
    table.exact("float(v.zw)", v[2]);
    table.exact("float[](v.w, two, v.x)[two - 1]", 2.0f32);
    table.exact("Pair(two, v.zw).value.y", v[3]);
    table.exact("bvec2(Pair(two, v.xy) == Pair(2, v.xy), Pair(two, v.xy) == Pair(2, v.xz))", [true, false]);
    table.exact("bvec2(int[](1, two) != int[](1, 2), int[](1, two) != int[](1, 3))", [false, true]);
    table.exact("v.xyz.length() + two", 5);
    table.check();
}
