//! Past each limit of `docs/limits.md` the answer is a diagnostic, under a cap on memory and processor time.

use std::process::Command;

use crate::support::{Outcome, Project, finish};

/// Far more than any of these needs in a debug build, and far less than it would take with no limit.
const CAPS: &str = "ulimit -t 60 && ulimit -d 4000000";
const DEEP: usize = 20_000;

fn capped(project: &Project, arguments: &str) -> Outcome {
    let script = format!("{CAPS} && exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    finish(command.args(["-c", &script, env!("CARGO_BIN_EXE_shaderlens")]).current_dir(project.path("")), "")
}

#[track_caller]
fn assert_refused(project: &Project, name: &str, reason: &str) {
    let Outcome { status, stdout, stderr } = capped(project, &format!("compile -o out.spv {name}"));
    let errors: Vec<_> =
        stderr.lines().chain(stdout.lines()).filter(|line| line.starts_with("error")).take(9).collect();
    assert!(status == 1 && errors.iter().any(|line| line.contains(reason)), "{name}, {reason}: {status} {errors:#?}");
}

/// `x` is a float that is not known.
fn shader(extension: &str, globals: &str, statements: &str) -> Project {
    let (start, end) = match extension {
        "frag" => ("layout(location = 0) out float o;\nvoid main() { float x = gl_FragCoord.x;", "o = x; }"),
        "hlsl" => ("float main(float x : X) : SV_Target {", "return x; }"),
        "sksl" => ("half4 main(float2 p) { float x = p.x;", "return half4(x); }"),
        "cl" => ("kernel void k(global float *o) { float x = *o;", "*o = x; }"),
        _ => ("@fragment fn main(@location(0) p: f32) -> @location(0) f32 { var x = p;", "return x; }"),
    };
    let version = if extension == "frag" { "#version 450\n" } else { "" };
    Project::new(&[(&format!("a.{extension}"), &format!("{version}{globals}\n{start}\n{statements}\n{end}\n"))])
}

#[track_caller]
fn assert_exceeds(extension: &str, globals: &str, statements: &str, reason: &str) {
    assert_refused(&shader(extension, globals, statements), &format!("a.{extension}"), reason);
}

/// In the pattern, `@` counts from 1, and `$` from 0.
fn lines(count: usize, pattern: &str) -> String {
    let line = |index: usize| pattern.replace('$', &index.to_string()).replace('@', &(index + 1).to_string()) + "\n";
    (0..count).map(line).collect()
}

fn nested(open: &str, middle: &str, close: &str) -> String {
    [&open.repeat(DEEP), middle, &close.repeat(DEEP)].concat()
}

#[test]
fn nesting_and_chains() {
    for extension in ["frag", "hlsl", "sksl", "cl", "wgsl"] {
        for statement in [
            format!("x = {};", nested("(", "x", ")")),
            format!("x = {};", nested("sin(", "x", ")")),
            format!("x = {};", nested("- ", "x", "")),
            format!("x = {};", nested("x + ", "x", "")),
            nested("{", "", "}"),
            nested("if (x > 0.0) { x = 1.0; } else ", "{}", ""),
        ] {
            assert_exceeds(extension, "", &statement, "limit-exceeded");
        }
    }
}

#[test]
fn what_is_just_within_them_compiles() {
    for extension in ["frag", "hlsl", "sksl", "cl", "wgsl"] {
        let statements =
            format!("x = {}x;\n{}{{}}", "x * ".repeat(1900), lines(500, "if (x > @.0) { x += 1.0; } else"));
        let outcome = capped(&shader(extension, "", &statements), &format!("compile -O0 -o out.spv a.{extension}"));
        assert_eq!(outcome.status, 0, "{extension}: {outcome:?}");
    }
}

#[test]
fn macros_and_conditionals() {
    let doubling = format!("#define M0\n{}", lines(60, "#define M@ M$ M$"));
    assert_exceeds("frag", &doubling, "M60", "expands to over");
    assert_exceeds("frag", &(doubling + &lines(2000, "#if M16 1\n#endif")), "", "expands macros over");
    assert_exceeds("frag", "#define SAME(a) a", &nested("SAME(", "x", ")"), "limit-exceeded");
    assert_exceeds("frag", &lines(DEEP, "#define M$ M@"), "M0;", "goes through over");
    assert_exceeds("frag", &nested("#if 1\n", "", "#endif\n"), "", "conditionals nest");
    assert_exceeds("frag", &format!("#if {}\n#endif", nested("(", "1", ")")), "", "condition nests");
    assert_exceeds("frag", &format!("#define WIDE({}z)", lines(DEEP, "p@, \\")), "", "parameters");
}

#[test]
fn declarations() {
    for extension in ["frag", "hlsl", "cl"] {
        assert_exceeds(extension, &format!("struct Wide {{\n{}}};", lines(DEEP, "float m@;")), "", "this list");
        assert_exceeds(extension, &format!("void wide({}float z);", lines(DEEP, "float p@,")), "", "this list");
    }
    assert_exceeds("wgsl", &format!("struct Wide {{\n{}}}", lines(DEEP, "m@: f32,")), "", "this list");
    assert_exceeds("frag", &lines(DEEP, "float again(float a);"), "", "is declared more than");
    let overloads = lines(1000, "struct T@ { float m; }; void take(T@ t) {}");
    assert_exceeds("frag", &(overloads + &lines(DEEP, "void user@(T1 t) { take(t); }")), "", "so many uses");
    assert_exceeds("frag", &lines(20, "float repeated@(float a);").repeat(1900), "", "so many uses");
    let first = "struct S0 { float m; };\n".to_owned();
    assert_exceeds("frag", &(first.clone() + &lines(300, "struct S@ { S$ m; };")), "", "nests structs");
    assert_exceeds("frag", &(first + &lines(60, "struct S@ { S$ m, n; };")), "", "members");
    assert_exceeds("cl", "", &lines(600, "if (x > 0) goto l@; l@: x -= 1;"), "labels");
    assert_exceeds("wgsl", &format!("const c3000 = 1;\n{}", lines(3000, "const c$ = c@;")), "", "chain");
}

#[test]
fn what_applies_to_all_later_declarations() {
    assert_exceeds("frag", &lines(DEEP, "layout(std140) uniform;"), "", "all that follows");
    assert_exceeds("hlsl", &lines(3000, "namespace N@ { static int a@; } using namespace N@;"), "", "different");
}

#[test]
fn a_long_cycle_of_calls_is_not_spelled_out() {
    let functions = lines(DEEP, "float f@(float a) { return f$(a) + f0(a); }");
    let globals = format!("float f{DEEP}(float a);\nfloat f0(float a) {{ return f{DEEP}(a); }}\n{functions}");
    assert_exceeds("frag", &globals, "x = f0(x);", "f19986 → … → f0");
}

#[test]
fn templates() {
    let endless = "template <int N> float f(float a) { return f<N + 1>(a) + f<N + 100000>(a); }";
    assert_exceeds("hlsl", endless, "x = f<0>(x);", "instances");
    let deepening = "template <typename T> struct Box { T m; };\ntemplate <typename T> struct S { S<Box<T> > m; };";
    assert_exceeds("hlsl", deepening, "S<float> s;", "limit-exceeded");
    let branching = "template <typename T> struct Box {};\ntemplate <typename T> struct Bag {};
                     template <typename T> struct S { S<Box<T> > a; S<Bag<T> > b; };";
    assert_exceeds("hlsl", branching, "S<float> s;", "without end");
    let (long, members) = ("B".repeat(200), lines(1000, "struct M@ {};"));
    let wide = format!("template <typename T> struct S {{ S<{long}<T> > m; {members} }};");
    assert_exceeds("hlsl", &format!("template <typename T> struct {long} {{}};\n{wide}"), "S<int> s;", "without end");
}

#[test]
fn names_of_instances_that_double() {
    let pair = "template <typename A, typename B> struct Pair {};\n";
    let aliases = format!("{pair}typedef float T0;\n{}", lines(60, "typedef Pair<T$, T$> T@;"));
    let class = format!("{pair}template <typename T> struct S {{ S<Pair<T, T> > m; }};");
    let function = format!("{pair}template <typename T> void f(T a) {{ Pair<T, T> b; f(b); }}");
    // A missing brace gives this shape.
    let member = "template <typename T> struct S { template <typename U> struct Box {}; S<Box<T> > m; };";
    for (globals, statement) in [(&*aliases, ""), (&class, "S<int> s;"), (&function, "f(x);"), (member, "S<int> s;")] {
        assert_exceeds("hlsl", globals, statement, "bytes long");
    }
}

#[test]
fn constant_arrays() {
    assert_exceeds("hlsl", "", "float a[100000000] = (float[100000000])x;", "scalars");
    assert_exceeds("frag", "layout(binding = 0) buffer B { vec4 a[1000000000], b; };", "", "2 GiB");
    assert_exceeds("cl", "constant float16 a[1000000000] = { 0 };", "", "2 GiB");
    assert_exceeds("wgsl", "var<private> a: array<vec4f, 1000000000>;", "", "4 GiB");
    assert_exceeds("wgsl", &format!("const c0 = 1f;\n{}", lines(60, "const c@ = array(c$, c$);")), "", "constructs");
}

#[test]
fn few_tokens_that_stand_for_much() {
    assert_exceeds("hlsl", &lines(DEEP, "static const float a@[60000] = (float[60000])@;"), "", "expand too much");
    assert_exceeds("cl", &lines(2000, "void f@() { int a[] = { [1000000] = @ }; }"), "", "expand too much");
    let template = format!("template <typename T> T f(T a) {{\n{}return a; }}\n", lines(2000, "a = a * a;"));
    assert_exceeds("hlsl", &(template + &lines(DEEP, "float g@(float a) { return f(a); }")), "", "expand too much");
    for (extension, value) in [("hlsl", "(float[60000])x"), ("cl", "{ x }")] {
        let statements = lines(DEEP, &format!("{{ float a[60000] = {value}; x += a[(int)x]; }}"));
        assert_exceeds(extension, "", &statements, "instructions");
    }
}

#[test]
fn long_wgsl_constants() {
    let wide = format!("struct Wide {{\n{}}}\n", lines(8000, "m@: vec4f,"));
    let zeros = shader("wgsl", &(wide + &lines(5000, "const a@ = array<f32, 60000>(); const s@ = Wide();")), "");
    assert_eq!(capped(&zeros, "check a.wgsl").status, 0);
    let first = format!("const a = array({});\nconst b = array({});\n", lines(200, "@,"), lines(200, "a,"));
    assert_exceeds("wgsl", &(first + &lines(5000, "const c@: array<array<f32, 200>, 200> = b;")), "", "each use");
}

#[test]
fn a_long_table_that_is_used_often() {
    let table = format!("const float table[] = float[]({}0.0);\n", lines(30_000, "@.0,"));
    let often = shader("frag", &table, &lines(10_000, "x += table[int(x)];"));
    assert_eq!(capped(&often, "compile -O0 -o out.spv a.frag").status, 0);
}

#[test]
fn a_pointer_to_one_of_many_objects() {
    let statements = lines(3000, "float v@ = x; if (x > @) p = &v@; x += *p;");
    assert_exceeds("cl", "", &format!("float *p = &x;\n{statements}"), "instructions");
}

#[test]
fn inlining_and_unrolling_stop_and_the_module_is_still_valid() {
    let doubling =
        format!("float f0(float a) {{ return sin(a); }}\n{}", lines(60, "float f@(float a) { return f$(f$(a)); }"));
    let loops = lines(8, "[unroll] for (int i@ = 0; i@ < 1000; i@++)") + "x = sin(x);";
    for project in [shader("hlsl", &doubling, "x = f60(x);"), shader("hlsl", "", &loops)] {
        let outcome = capped(&project, "compile -O -o out.spv a.hlsl");
        assert_eq!(outcome.status, 0, "{outcome:?}");
        project.tool("spirv-val --target-env vulkan1.3 out.spv");
    }
}

#[test]
fn endless_input() {
    let project = shader("hlsl", "#include \"/proc/self/pagemap\"", "");
    for arguments in ["check - </dev/zero", "fmt - </dev/zero"] {
        let outcome = capped(&project, arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains("larger than"), "{outcome:?}");
    }
    #[cfg(target_os = "linux")]
    assert_eq!(capped(&project, "check a.hlsl").status, 0);
}

#[test]
fn includes_that_are_too_deep_too_large_or_no_files() {
    let project = shader("hlsl", "#include \"0.h\"", "");
    (0..300).for_each(|index| project.write(&format!("{index}.h"), format!("#include \"{}.h\"\n", index + 1)));
    assert_refused(&project, "a.hlsl", "includes nest");

    std::fs::File::create(project.path("huge.h")).unwrap().set_len(1 << 30).unwrap();
    project.tool("mkfifo pipe.h");
    project.write("folder.h/inside.h", "");
    for (name, reason) in
        [("huge.h", "larger than"), ("pipe.h", "regular"), ("folder.h", "regular"), ("/dev/zero", "regular")]
    {
        project.write("0.h", format!("#include \"{name}\"\n"));
        assert_refused(&project, "a.hlsl", reason);
    }
}

#[test]
fn long_names() {
    for extension in ["frag", "hlsl", "sksl", "cl", "wgsl"] {
        let keyword = if extension == "wgsl" { "let" } else { "float" };
        let declaration = |length| format!("{keyword} {0} = x; x *= {0};", "n".repeat(length));
        let outcome = capped(&shader(extension, "", &declaration(4096)), &format!("compile -o out.spv a.{extension}"));
        assert_eq!(outcome.status, 0, "{extension}: {outcome:?}");
        assert_exceeds(extension, "", &declaration(4097), "over 4096 bytes");
        assert_exceeds(extension, "", &format!("x = 0.{};", "1".repeat(4096)), "over 4096 bytes");
    }
    let name = "N".repeat(4000);
    let namespaces = format!("namespace {name} {{ ").repeat(200) + &lines(DEEP, "void f@() {}") + &"}".repeat(200);
    assert_exceeds("hlsl", &namespaces, "", "namespaces around it");
    let members = lines(8000, "static const int c@ = 1; void f@() {}");
    let classes = lines(200, &format!("struct {name}@ {{")) + &members + &"};".repeat(200);
    assert_exceeds("hlsl", &classes, "", "expand too much");
    let aliased = format!("typedef struct {name} {{ int m; }} A;\n#define TEN A, A, A, A, A, A, A, A, A, A\n");
    for extension in ["hlsl", "cl"] {
        assert_exceeds(extension, &(aliased.clone() + &lines(4000, "void f@(TEN);")), "", "expand too much");
    }
}

#[test]
fn long_strings() {
    let macros = format!("#define S \"{}\"\n#define DROP(x)\n#define USE(x) DROP(x)\n", "s".repeat(1 << 20));
    assert_exceeds("cl", &(macros.clone() + &lines(DEEP, "USE(S);")), "", "too much text");
    assert_exceeds("cl", &(macros + "#line 1 S"), &format!("USE({});", "__FILE__ ".repeat(DEEP)), "expands to over");
    let joined = format!("printf({});", lines(5 * DEEP, "\"a part of one string\""));
    assert_eq!(capped(&shader("hlsl", "", &joined), "check a.hlsl").status, 0);
}

#[test]
fn overloads_that_differ_late_in_a_long_list_of_types_stay_apart() {
    let name = "N".repeat(2000);
    let overload = |ty: &str, result| format!("float f({name} a, {ty} b) {{ return {result}; }}\n");
    let globals = format!("struct {name} {{ int m; }};\n{}{}", overload("int", "2.0"), overload("bool", "5.0"));
    let project = shader("frag", &globals, &format!("x = f({name}(0), 1) + f({name}(0), true);"));
    assert!(project.output("compile -O --emit spvasm a.frag").contains("OpConstant %float 7"));
}

#[test]
fn a_message_that_quotes_a_long_name_keeps_both_its_ends() {
    let (_, found) = shader("frag", "", &format!("x = a{}z;", "n".repeat(4000))).check("a.frag");
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.len() < 2010 && message.contains("`ann") && message.ends_with("nnz`"), "{message}");
}
