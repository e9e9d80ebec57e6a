//! Calls one example of every intrinsic and method under `grammar/`. Each must be accepted and make a valid module.

use std::fmt::Write;

use codegen::Optimisation;
use sema::builtins::Overload;
use sema::definitions::Passing;
use sema::{Dialect, features};
use workspace::Stage;

use crate::support::{listing, open, problems, validate};

const OBJECTS: &str = "Texture1D Texture1DArray Texture2D Texture2DArray Texture3D TextureCube TextureCubeArray \
    Texture2DMS<float4> Texture2DMSArray<float4> RWTexture1D<float4> RWTexture1DArray<float4> RWTexture2D<float4> \
    RWTexture2DArray<float4> RWTexture3D<float4> Buffer<float4> RWBuffer<float4> StructuredBuffer<float4> \
    RWStructuredBuffer<float4> AppendStructuredBuffer<float4> ConsumeStructuredBuffer<float4> ByteAddressBuffer \
    RWByteAddressBuffer RayQuery<0>";

/// Their arguments must be more than values of the right types, so `cases/` and the execution tests have them.
const PARTICULAR: [&str; 5] = ["TraceRay", "CallShader", "ReportHit", "DispatchMesh", "SetMeshOutputCounts"];

struct Shader {
    dialect: &'static dyn Dialect,
    globals: String,
    statements: String,
    calls: usize,
}

impl Shader {
    fn call(&mut self, receiver: &str, overload: &Overload) {
        // Vulkan compares no floats atomically, and picks no sampler at run time.
        let is_inexpressible = overload.name.ends_with("FloatBitwise") || overload.result.is_object();
        let is_left_out =
            is_inexpressible || overload.name.starts_with("__") || overload.name.starts_with("EvaluateAttribute");
        if is_left_out
            || PARTICULAR.contains(&overload.name)
            || matches!(overload.recipe, "unsupported" | "inexpressible")
        {
            return;
        }
        let (mut locals, mut arguments) = (String::new(), Vec::new());
        for (index, parameter) in overload.parameters.iter().enumerate() {
            let (ty, name) = (self.dialect.type_name(parameter.ty), format!("a{}_{index}", self.calls));
            let declaration = match ty.split_once('[') {
                Some((element, length)) => format!("{element} {name}[{length};"),
                None => format!("{ty} {name};"),
            };
            arguments.push(match parameter.passing {
                _ if ty == "string" => "\"text\"".to_owned(),
                Passing::Constant => format!("({ty}){}", if parameter.name == "alignment" { 4 } else { 3 }),
                Passing::In if parameter.name.as_str().starts_with("offset") => format!("({ty})1"),
                passing => {
                    match passing {
                        _ if parameter.ty.is_object() => writeln!(self.globals, "{declaration}"),
                        Passing::Place => writeln!(self.globals, "RWStructuredBuffer<{ty}> {name};"),
                        _ => write!(locals, "{declaration} "),
                    }
                    .unwrap();
                    name + if passing == Passing::Place { "[0]" } else { "" }
                }
            });
        }
        writeln!(self.statements, "{{ {locals}{receiver}{}({}); }}", overload.name, arguments.join(", ")).unwrap();
        self.calls += 1;
    }

    /// `head` is that of the entry point.
    fn faults(self, head: &str) -> Vec<String> {
        let text = format!("struct Hit {{ float t; }};\n{}{head} {{\n{}}}\n", self.globals, self.statements);
        let (db, file) = open("a.hlsl", &text, Default::default());
        let line = |offset: u32| text.lines().nth(text[..offset as usize].matches('\n').count()).unwrap_or_default();
        let found: Vec<_> =
            problems(&db, file).iter().map(|it| format!("{}: {}", it.message, line(it.at.range.start))).collect();
        if !found.is_empty() {
            return found;
        }
        let compiled = listing(&db, file, Optimisation::None).map_err(|failure| format!("{head}: {failure:?}"));
        Vec::from_iter(compiled.and_then(|module| validate(&module, "vulkan1.3")).err())
    }
}

fn shader() -> Shader {
    let (db, file) = open("a.hlsl", "", Default::default());
    Shader { dialect: features(&db, file).dialect(), globals: String::new(), statements: String::new(), calls: 0 }
}

#[test]
fn every_intrinsic_compiles() {
    let heads = [
        (Stage::Fragment, "[shader(\"pixel\")] void main()"),
        (Stage::Compute, "[numthreads(2, 2, 1)] void main()"),
        (Stage::AnyHit, "[shader(\"anyhit\")] void main(inout Hit hit, Hit attributes)"),
    ];
    let (mut faults, mut calls) = (Vec::new(), 0);
    for (stage, head) in heads {
        let mut shader = shader();
        let library = shader.dialect.library();
        let mut names: Vec<_> = library.names().collect();
        names.sort_unstable();
        for overload in names.into_iter().filter_map(|name| library.get(name)).flat_map(|builtin| &builtin.overloads) {
            let stages = &overload.availability.stages;
            if stages.contains(&stage) || (stages.is_empty() && stage == Stage::Fragment) {
                // Some end the shader.
                shader.statements += "if (condition) ";
                shader.call("", overload);
                shader.statements += ";";
            }
        }
        shader.globals += "bool condition;\n";
        calls += shader.calls;
        faults.extend(shader.faults(head));
    }
    assert!(faults.is_empty() && calls > 200, "of {calls} calls:\n{}", faults.join("\n"));
}

#[test]
fn every_method_compiles() {
    let mut faults = Vec::new();
    for object in OBJECTS.split_whitespace() {
        let (db, file) = open("a.hlsl", &format!("static {object} object;"), Default::default());
        let ty = sema::queries::declared(&db, workspace::items(&db, file)[0]).globals[0].ty;
        let mut shader = shader();
        let place = if ty.is_ray_query() { &mut shader.statements } else { &mut shader.globals };
        writeln!(place, "{object} object;").unwrap();
        for method in shader.dialect.methods_of(ty) {
            shader.call("object.", method);
        }
        assert!(shader.calls > 0, "{object} has no methods");
        faults.extend(shader.faults("[shader(\"pixel\")] void main()").into_iter().map(|it| format!("{object}: {it}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
