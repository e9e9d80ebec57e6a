//! Fragment shaders of any length, in which `main` reaches every function.

use std::fmt::Write;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Glsl,
    Hlsl,
    Wgsl,
}

/// What the editing session replaces. Each file has it once, in the function in its middle.
pub const EDITED_NUMBER: &str = "0.424242";

/// How a language spells the few things that differ. `@` stands for a name or a number.
struct Spelling {
    id: &'static str,
    top: &'static str,
    function: &'static str,
    variable: [&'static str; 2],
    repeat: &'static str,
    blend: &'static str,
    read: &'static str,
    main: &'static str,
}

const GLSL: Spelling = Spelling {
    id: "glsl",
    top: "#version 450\n#extension GL_GOOGLE_include_directive : require\n\
        layout(binding = 0) uniform World { vec4 winds[6]; int layers; } world;\n\
        layout(binding = 1) uniform sampler2D terrain;\n\
        layout(location = 0) in vec3 place;\nlayout(location = 0) out vec4 pixel;\n",
    function: "vec3 @(vec3 spot, float depth) {",
    variable: ["vec3", "float"],
    repeat: "for (int layer = 0; layer < world.layers; layer++) {",
    blend: "mix",
    read: "textureLod(terrain, @, 0.0)",
    main: "void main() { pixel = vec4(@(place, 1.0), 1.0); }",
};

const HLSL: Spelling = Spelling {
    id: "hlsl",
    top: "struct World { float4 winds[6]; int layers; };\nConstantBuffer<World> world;\n\
        Texture2D terrain;\nSamplerState smoothly;\n",
    function: "float3 @(float3 spot, float depth) {",
    variable: ["float3", "float"],
    blend: "lerp",
    read: "terrain.SampleLevel(smoothly, @, 0.0)",
    main: "float4 main(float3 place : PLACE) : SV_Target { return float4(@(place, 1.0), 1.0); }",
    ..GLSL
};

const WGSL: Spelling = Spelling {
    id: "wgsl",
    top: "struct World { winds: array<vec4f, 6>, layers: i32 }\n@group(0) @binding(0) var<uniform> world: World;\n\
        @group(0) @binding(1) var terrain: texture_2d<f32>;\n@group(0) @binding(2) var smoothly: sampler;\n",
    function: "fn @(spot: vec3f, depth: f32) -> vec3f {",
    variable: ["var", "var"],
    repeat: "for (var layer = 0; layer < world.layers; layer++) {",
    blend: "mix",
    read: "textureSampleLevel(terrain, smoothly, @, 0.0)",
    main: "@fragment fn main(@location(0) place: vec3f) -> @location(0) vec4f { return vec4f(field(place, 1.0), 1.0); }",
};

impl Language {
    fn spelling(self) -> &'static Spelling {
        match self {
            Language::Glsl => &GLSL,
            Language::Hlsl => &HLSL,
            Language::Wgsl => &WGSL,
        }
    }

    pub fn id(self) -> &'static str {
        self.spelling().id
    }
}

const LINES_PER_FUNCTION: usize = 25;

/// Functions that call each other as a binary tree, whose root is named `name` and comes last.
fn functions(spelling: &Spelling, name: &str, lines: usize, random: &mut fastrand::Rng) -> String {
    let (mut text, count) = (String::new(), (lines / LINES_PER_FUNCTION).max(1));
    let name_of = |index: usize| if index == 1 { name.to_owned() } else { format!("{name}_{index}") };
    for index in (1..=count).rev() {
        let (Spelling { variable: [vector, scalar], repeat, blend, .. }, start) = (spelling, text.len());
        let height = if index == count.div_ceil(2) { EDITED_NUMBER } else { "0.5" };
        let _ = writeln!(text, "{}", spelling.function.replace('@', &name_of(index)));
        let _ = writeln!(text, "    {vector} flow = spot * depth;\n    {scalar} height = spot.y * {height};");
        while text[start..].lines().count() < LINES_PER_FUNCTION - 6 {
            let [a, b] = [(); 2].map(|()| format!("0.{:03}", random.u32(1..1000)));
            let statement = match random.u8(..8) {
                0 => format!("{repeat}\n        flow += world.winds[layer].xyz * cos(height * {a});\n    }}"),
                1 => format!("if (height < {a}) {{\n        flow = cross(flow, spot) * {b};\n    }}"),
                2 => format!("flow += {}.gbr * height;", spelling.read.replace('@', &format!("flow.xz * {a}"))),
                3 | 4 => format!("flow = {blend}(flow.yzx, normalize(flow + {a}), smoothstep({b}, 1.0, height));"),
                5 => format!("height = min(exp2(-height * {a}), distance(flow, spot)) + {b};"),
                _ => format!("height += dot(sin(flow * {a}), floor(spot.zxy + {b}));"),
            };
            let _ = writeln!(text, "    {statement}");
        }
        for child in [2 * index, 2 * index + 1].into_iter().filter(|&child| child <= count) {
            let _ = writeln!(text, "    flow -= {}(flow.zxy, height);", name_of(child));
        }
        text += "    return flow * height;\n}\n\n";
    }
    text
}

/// Writes a shader of about `lines` lines, under `headers` headers of 1,000 lines each. Gives it and then those.
pub fn write(folder: &Path, language: Language, lines: usize, headers: usize) -> Vec<PathBuf> {
    let (spelling, mut random) = (language.spelling(), fastrand::Rng::with_seed(lines as u64));
    let extension = if language == Language::Glsl { "frag" } else { spelling.id };
    let mut paths = vec![folder.join(format!("terrain-{lines}-{headers}.{extension}"))];
    let mut text = spelling.top.to_owned();
    for index in 0..headers {
        let name = format!("library{index}.{}", spelling.id);
        let contents = functions(spelling, &format!("library{index}"), 1000, &mut random);
        std::fs::write(paths.push_mut(folder.join(&name)), contents).expect("a writable folder");
        let _ = writeln!(text, "#include \"{name}\"");
    }
    text += &functions(spelling, "field", lines, &mut random);
    text += &spelling.main.replace("@(", "field(");
    std::fs::write(&paths[0], text + "\n").expect("a writable folder");
    paths
}
