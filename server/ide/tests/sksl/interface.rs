//! What a host is told: the kind of program, its built-in variables, and its uniforms.

use std::path::Path;

use codegen::Optimisation;
use ide::{Effect, Host, SourceOptions, Stage};

use crate::support::{listing, open};

fn host(text: &str, options: SourceOptions) -> (Host, ide::File) {
    let mut host = Host::new(options);
    let file = host.set_text(Path::new("/a.sksl"), text);
    (host, file)
}

fn flipped() -> SourceOptions {
    SourceOptions { has_rt_flip: Some(true), ..SourceOptions::default() }
}

#[test]
fn the_kind_follows_from_the_name_or_from_main() {
    let effect = |effect| (Some(effect), Some(Stage::Fragment));
    for (name, text, kind) in [
        ("a.sksl", "half4 main(float2 p) {}", effect(Effect::Shader)),
        ("a.agsl", "vec4 main(in vec4 c) {}", effect(Effect::ColorFilter)),
        ("a.sksl", "half4 main(half4 a, half4 b) {}", effect(Effect::Blender)),
        ("a.RTB", "half4 main(float2 p) {}", effect(Effect::Blender)),
        ("a.agsl", "half4 main() { sk_FragCoord; }", effect(Effect::Shader)),
        ("a.sksl", "float buffer, location; half4 main(float2 p) {}", effect(Effect::Shader)),
        ("a.txt", "uniform shader s; half4 main(float2 p) {}", effect(Effect::Shader)),
        ("a.sksl", "half4 main(float2 p) { sk_FragCoord; }", (None, Some(Stage::Fragment))),
        ("a.sksl", "layout(binding = 0) uniform sampler2D s; half4 main(float2 p) {}", (None, Some(Stage::Fragment))),
        ("a.sksl", "void main() {}", (None, Some(Stage::Fragment))),
        ("a.sksl", "buffer B { int n; }; void main() { sk_Position; }", (None, Some(Stage::Vertex))),
        ("a.vert.sksl", "void main() {}", (None, Some(Stage::Vertex))),
        ("a.sksl", "layout(local_size_x = 1) in; void main() {}", (None, Some(Stage::Compute))),
        ("a.sksl", "half lightness(half3 c) {}", (Some(Effect::Shader), None)),
    ] {
        let (db, file) = open(name, text, SourceOptions::default());
        let settings = workspace::settings(&db, file);
        assert_eq!((settings.sksl.effect, settings.stage), kind, "{name}: {text}");
    }
}

fn variables(text: &str, options: SourceOptions) -> Vec<String> {
    let (host, file) = host(text, options);
    let all = host.snapshot().builtins(file, None).unwrap().value.into_iter();
    let describe = |it: ide::BuiltinUse| {
        assert_eq!(it.implicit, it.reason.is_some());
        it.name + &it.reason.map(|reason| format!(": {reason}")).unwrap_or_default()
    };
    all.filter(|it| it.kind == ide::BuiltinKind::Variable).map(describe).collect()
}

#[test]
fn implicit_variables_say_why_they_are_there() {
    let kept = "sk_Clockwise: some drivers drop draws whose fragment program lacks it";
    let returned = "sk_FragColor: `main` returns a colour";
    assert_eq!(variables("half4 main() { return half4(1); }", SourceOptions::default()), [kept, returned]);
    assert_eq!(
        variables("void main() { sk_FragColor = sk_Clockwise ? sk_LastFragColor : half4(0); }", flipped()),
        [
            "sk_Clockwise",
            "sk_DstAttachment: `sk_LastFragColor` reads it",
            "sk_FragColor",
            "sk_LastFragColor",
            "u_skRTFlip: the render target may be upside down"
        ]
    );
    assert_eq!(
        variables("half4 main(float2 p) { return p.xy01; }", SourceOptions::default()),
        [returned, "sk_FragCoord: `main` takes the position"]
    );
}

#[test]
fn variables_are_declared_once_in_a_fixed_order() {
    let declared = |statements: &str, level| {
        let (db, file) = open("a.sksl", &format!("void main() {{ {statements} }}"), SourceOptions::default());
        let listing = listing(&db, file, level).unwrap();
        let variables = listing.lines().filter(|line| line.contains("OpVariable"));
        variables.map(|line| line.split_whitespace().next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let (first, second) = ("sk_SecondaryFragColor = half4(1);", "sk_FragColor = half4(sk_FragCoord * sk_FragCoord);");
    let all = ["%sk_Clockwise", "%sk_FragColor", "%sk_FragCoord", "%sk_SecondaryFragColor"];
    assert_eq!(declared(&[first, second].concat(), Optimisation::None), all);
    assert_eq!(declared(&[second, first].concat(), Optimisation::Speed), all);
    assert_eq!(declared("", Optimisation::Size), ["%sk_Clockwise"]);
}

#[test]
fn uniforms_are_packed_as_skia_expects() {
    let text = "uniform half gain; uniform shader image; layout(color) uniform half3 tint; uniform float2x2 turns[3];
        uniform colorFilter grade; uniform int2 cell; half4 main(float2 p) { return half4(1); }";
    let (host, file) = host(text, flipped());
    let found = host.snapshot().sksl_description(file).unwrap().unwrap();
    let uniforms: Vec<_> =
        found.uniforms.iter().map(|it| (&*it.ty, it.count, it.offset, it.size, it.is_colour)).collect();
    let expected = [
        ("half", None, 0, 4, false),
        ("half3", None, 4, 12, true),
        ("float2x2", Some(3), 16, 48, false),
        ("int2", None, 64, 8, false),
    ];
    assert_eq!((uniforms, found.uniform_size), (expected.to_vec(), 72));
    let children: Vec<_> = found.children.iter().map(|it| (&*it.name, &*it.ty, it.binding)).collect();
    assert_eq!(children, [("image", "shader", Some(1)), ("grade", "colorFilter", Some(2))]);
}

#[test]
fn the_inputs_that_a_program_needs_are_recorded() {
    let needs = |statement: &str, options| {
        let (host, file) = host(&format!("void main() {{ {statement} }}"), options);
        let found = host.snapshot().sksl_description(file).unwrap().unwrap();
        [found.needs_rt_flip, found.needs_last_colour, found.needs_secondary_colour]
    };
    assert_eq!(needs("sk_FragColor = dFdy(sk_LastFragColor);", flipped()), [true, true, false]);
    assert_eq!(needs("sk_SecondaryFragColor = dFdx(sk_FragColor);", flipped()), [false, false, true]);
    assert_eq!(needs("sk_FragColor = half4(sk_FragCoord);", SourceOptions::default()), [false; 3]);
}
