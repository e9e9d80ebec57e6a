//! Built-in functions on many arguments, as scalars and as vectors, beside what PoCL makes of the same calls.

use execution::{Argument, Launch, Level, Reference, Shader};

use super::bytes_of;

/// What each work-item computes from `a`, `b` and `c` of type `T`. `N` stands for the width in a type's name.
/// Every result is widened to the type `result`.
struct Table<'a> {
    scalar: &'a str,
    result: &'a str,
    calls: Vec<String>,
    /// The values of `a`, as `long`s or `double`s. `b` and `c` take them in other orders.
    inputs: Vec<u8>,
}

impl Table<'_> {
    fn source(&self, width: &str, lanes: usize) -> String {
        let Table { scalar, result, .. } = self;
        let (count, given) = (self.inputs.len() / 8, if scalar.contains(['f', 'd']) { "double" } else { "long" });
        let operand = |step: usize| {
            let lane = |lane: usize| {
                format!("({scalar})in[(i / {step} + i * {} + {lane}) % {count}]", usize::from(step > count))
            };
            format!("({scalar}{width})({})", (0..lanes).map(lane).collect::<Vec<_>>().join(", "))
        };
        let store = |(index, call): (usize, &String)| {
            let (value, place) = (format!("convert_{result}N({call})"), format!("i * {} + {index}", self.calls.len()));
            if lanes == 1 { format!("out[{place}] = {value};") } else { format!("vstoreN({value}, {place}, out);") }
        };
        let statements: Vec<String> = self.calls.iter().enumerate().map(store).collect();
        let [a, b, c] = [1, count, count + 3].map(operand);
        let body =
            format!("T a = {a}, b = {b}, c = {c}, t; intN n = convert_intN_sat(b) % 9, k;\n{}", statements.join("\n"));
        let head = format!(
            "typedef {scalar}N T; typedef u{}N U;",
            scalar.trim_start_matches('u').replace("float", "int").replace("double", "long")
        );
        format!(
            "{head} kernel void table(global {result} *out, global {given} *in) {{ int i = get_global_id(0); {body} }}"
        )
        .replace('N', width)
    }

    /// `agree` is given a call, and the bits of what PoCL and we make of it.
    fn check(&self, width: &str, level: Level, agree: impl Fn(&str, u64, u64) -> bool) {
        let (lanes, count) = (width.parse().unwrap_or(1), self.inputs.len() / 8);
        let (source, size) = (self.source(width, lanes), count * count * self.calls.len() * lanes);
        let arguments = vec![Argument::Buffer(vec![0; 8 * size]), Argument::Buffer(self.inputs.clone())];
        let launch = Launch {
            kernel: "table".into(),
            arguments,
            global_size: vec![(count * count) as u32],
            ..Launch::default()
        };
        let wanted = Reference::new(&source, "-w").run(&launch).swap_remove(0);
        let found = launch.run(&Shader::new("cl", source).compile(level)).unwrap().swap_remove(0);
        let word = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
        let show = |bits: u64, is_float: bool| {
            if is_float { format!("{:e}", f64::from_bits(bits)) } else { format!("{bits:#x}") }
        };
        let first_difference = |(index, call): (usize, &String)| {
            let mut places = (0..size).filter(|at| at / lanes % self.calls.len() == index);
            let at = places.find(|&at| !agree(call, word(&wanted, at), word(&found, at)))?;
            let (item, lane) = (at / lanes / self.calls.len(), at % lanes);
            let [a, b] = [item, item / count]
                .map(|at| show(word(&self.inputs, (at + lane) % count), self.scalar.contains(['f', 'd'])));
            let [wanted, found] = [&wanted, &found].map(|bytes| show(word(bytes, at), self.result == "double"));
            Some(format!("{}{width}: {call} of {a} and {b} is {found}, not {wanted}", self.scalar))
        };
        let differences: Vec<String> = self.calls.iter().enumerate().filter_map(first_difference).collect();
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }
}

fn calls(lists: &[(&str, &str)]) -> Vec<String> {
    lists
        .iter()
        .flat_map(|(names, arguments)| names.split_whitespace().map(move |name| format!("{name}({arguments})")))
        .collect()
}

const INTEGERS: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];

fn edges(scalar: &str) -> Vec<u8> {
    let top = 1i64 << ((8 << (INTEGERS.iter().position(|&known| known == scalar).unwrap() / 2)) - 1);
    let values = [0, 1, -1, 2, 7, -100, 0x1234_5678_9ABC_DEF1, top, top.wrapping_sub(1), top / 3, (1 << 24) + 1];
    bytes_of(values, i64::to_le_bytes)
}

#[test]
fn integer_functions() {
    let calls = calls(&[
        ("abs clz popcount", "a"),
        ("abs_diff add_sat sub_sat hadd rhadd mul_hi rotate min max", "a, b"),
        ("mad_hi mad_sat select bitselect", "a, b, c"),
        ("clamp", "a, min(b, c), max(b, c)"),
    ]);
    for (scalar, width) in
        INTEGERS.into_iter().flat_map(|scalar| [(scalar, ""), (scalar, if scalar.len() & 1 == 0 { "8" } else { "3" })])
    {
        let mut calls = calls.clone();
        calls.extend((!scalar.contains("long")).then(|| "upsample(a, abs(b))".to_owned()));
        let level = if width.is_empty() { Level::Speed } else { Level::None };
        Table { scalar, result: "long", calls, inputs: edges(scalar) }.check(width, level, |_, a, b| a == b);
    }
}

const MODES: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

fn reals(values: &[f64]) -> Vec<u8> {
    bytes_of(values.iter().copied(), f64::to_le_bytes)
}

#[test]
fn saturating_conversions() {
    for scalar in ["char", "ushort", "int", "uint", "long", "ulong"] {
        let calls = INTEGERS.map(|to| format!("convert_{to}N_sat(a)")).into();
        Table { scalar, result: "long", calls, inputs: edges(scalar) }.check("4", Level::Speed, |_, a, b| a == b);
    }
    let inputs = reals(&[0.5, 1.5, -2.5, 2.7, -0.3, 127.5, 300.0, -4e4, 3e9, -3e9, 1e30, -1e30]);
    for scalar in ["float", "double"] {
        let calls = INTEGERS.iter().flat_map(|to| MODES.map(|mode| format!("convert_{to}N_sat{mode}(a)"))).collect();
        Table { scalar, result: "long", calls, inputs: inputs.clone() }.check("", Level::Speed, |_, a, b| a == b);
    }
}

#[test]
fn rounding_conversions() {
    let calls = Vec::from(MODES.map(|mode| format!("as_intN(convert_floatN{mode}(a))")));
    let doubles = ("double", reals(&[0.1, -0.1, 1.0, 1e300, -1e300, 16_777_217.0]));
    for (scalar, inputs) in ["int", "uint", "long", "ulong"].map(|it| (it, edges(it))).into_iter().chain([doubles]) {
        Table { scalar, result: "long", calls: calls.clone(), inputs }.check("2", Level::Speed, |_, a, b| a == b);
    }
}

fn is_near(wanted: u64, found: u64, relative: f64, absolute: f64) -> bool {
    let (wanted, found) = (f64::from_bits(wanted), f64::from_bits(found));
    wanted == found
        || (wanted.is_nan() && found.is_nan())
        || (wanted - found).abs() <= absolute + relative * wanted.abs()
}

#[test]
fn exact_float_functions() {
    let mut calls = calls(&[
        ("fabs ceil floor trunc rint round sign logb ilogb isnan isinf isfinite isnormal signbit", "a"),
        (
            "copysign fmin fmax fdim maxmag minmag fmod remainder isless isnotequal islessgreater isordered isunordered",
            "a, b",
        ),
        ("nextafter", "a == 0 ? 1 : a, b"),
        ("ldexp", "a, n"),
        ("fract modf", "a, &t"),
        ("frexp", "a, &k"),
        ("bitselect", "a, -a, b"),
    ]);
    calls.extend(["t", "k", "remquo(a, b, &k)", "k % 8"].map(str::to_owned));
    let inputs =
        reals(&[0.0, -0.0, 0.5, -1.5, 2.5, 7.3, -1e-9, 123_456.7, 3e20, f64::INFINITY, -f64::INFINITY, f64::NAN]);
    for (scalar, width) in [("float", ""), ("float", "8"), ("double", ""), ("double", "2")] {
        let table = Table { scalar, result: "double", calls: calls.clone(), inputs: inputs.clone() };
        table.check(width, Level::Speed, |_, wanted, found| is_near(wanted, found, 0.0, 0.0));
    }
}

#[test]
fn transcendental_functions() {
    let mut calls = calls(&[
        (
            "sin cos tan sinpi cospi sinh cosh tanh asinh atan atanpi exp exp2 exp10 expm1 cbrt erf erfc tgamma lgamma degrees radians",
            "a",
        ),
        ("asin acos asinpi acospi atanh", "a / 16"),
        ("log log2 log10 log1p sqrt rsqrt", "fabs(a)"),
        ("acosh", "1 + fabs(a)"),
        ("atan2 atan2pi hypot pow step", "a, b"),
        ("powr", "fabs(a), b"),
        ("pown rootn", "a, n"),
        ("mix fma mad", "a, b, c"),
        ("smoothstep", "-fabs(a), fabs(b), c"),
        ("sincos", "a, &t"),
        ("lgamma_r", "a, &k"),
    ]);
    calls.extend(["t", "k"].map(str::to_owned));
    let inputs = reals(&[1e-3, 0.3, -0.45, 0.9, 1.0, -1.7, 2.0, 3.3, -6.2, 11.5]);
    for (scalar, width, error) in
        [("float", "", 1e-4), ("float", "4", 1e-4), ("double", "", 1e-13), ("double", "3", 1e-13)]
    {
        // Vulkan only bounds the absolute error of these, and near their zeros so do we.
        let is_absolute = |call: &str| {
            ["sin(", "cos", "asin(", "asinpi", "acos(", "acospi", "lgamma", "mix", "fma", "mad"]
                .iter()
                .any(|it| call.starts_with(it))
        };
        let table = Table { scalar, result: "double", calls: calls.clone(), inputs: inputs.clone() };
        table.check(width, Level::Speed, |call, wanted, found| {
            is_near(wanted, found, error, if is_absolute(call) { 5.0 * error } else { 1e-37 })
        });
    }
}

#[test]
fn geometric_functions() {
    let calls =
        ["(T)dot(a, b)", "(T)length(a)", "(T)distance(a, b)", "normalize(a)", "normalize(a - a)", "cross(a, b)"];
    for (scalar, width) in [("float", "3"), ("double", "4")] {
        let table = Table {
            scalar,
            result: "double",
            calls: calls.map(str::to_owned).into(),
            inputs: reals(&[0.0, 1.0, -2.5, 7.0, 0.25]),
        };
        table.check(width, Level::Speed, |_, wanted, found| is_near(wanted, found, 1e-5, 0.0));
    }
}
