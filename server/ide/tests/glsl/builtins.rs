//! Uses every overload and every variable under `grammar/`, in shaders made from the declarations.
//! We must accept them, our module must be valid, and glslang must accept them too.

use std::collections::BTreeMap;
use std::fmt::Write;

use codegen::Optimisation;
use sema::builtins::{Api, Availability, BuiltinVariable, Overload};
use sema::definitions::{Parameter, Passing};
use sema::qualifiers::{Flags, Storage};
use sema::types::{Dimension, ImageClass, Scalar, Ty, TyKind};
use sema::{Dialect, features};
use workspace::{SourceOptions, Stage};

use crate::support::{glslang, listing, open, problems, tool, validate};

/// Each stage's file extension, and what it must declare.
fn preamble(stage: Stage) -> (&'static str, &'static str) {
    match stage {
        Stage::Vertex => ("vert", ""),
        Stage::TessControl => ("tesc", "layout(vertices = 3) out;"),
        Stage::TessEval => ("tese", "layout(triangles) in;"),
        Stage::Geometry => ("geom", "layout(points) in; layout(points, max_vertices = 1) out;"),
        Stage::Fragment => ("frag", ""),
        Stage::Compute => ("comp", "layout(local_size_x = 1) in;"),
        Stage::Task => ("task", "layout(local_size_x = 1) in;"),
        Stage::Mesh => {
            ("mesh", "layout(local_size_x = 1) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;")
        }
        Stage::RayGeneration => {
            ("rgen", "layout(location = 1) rayPayloadEXT int p; layout(location = 1) callableDataEXT int c;")
        }
        Stage::Intersection => ("rint", ""),
        Stage::AnyHit => ("rahit", ""),
        Stage::ClosestHit => ("rchit", ""),
        Stage::Miss => ("rmiss", ""),
        Stage::Callable => ("rcall", ""),
    }
}

struct Shader {
    dialect: &'static dyn Dialect,
    /// Each declaration, with `@` for its number, and the variable's name.
    globals: BTreeMap<String, String>,
    statements: String,
}

impl Shader {
    fn global(&mut self, declaration: String) -> String {
        let number = self.globals.len();
        self.globals.entry(declaration).or_insert(format!("g{number}")).clone()
    }

    fn argument(&mut self, parameter: &Parameter, local: &str, locals: &mut String) -> String {
        let ty = self.dialect.type_name(parameter.ty);
        match (parameter.passing, parameter.ty.kind()) {
            (_, TyKind::String) => "\"text\"".into(),
            (_, TyKind::Image(image)) => {
                let layout = match (image.dimension, image.class, image.scalar) {
                    (Dimension::Subpass, ..) => ", input_attachment_index = @",
                    (_, ImageClass::Storage, Scalar::F32) => ", r32f",
                    (_, ImageClass::Storage, Scalar::I32) => ", r32i",
                    (_, ImageClass::Storage, Scalar::U32) => ", r32ui",
                    (_, ImageClass::Storage, Scalar::I64) => ", r64i",
                    (_, ImageClass::Storage, _) => ", r64ui",
                    _ => "",
                };
                self.global(format!("layout(binding = @{layout}) uniform {ty} g@;"))
            }
            (_, TyKind::AccelerationStructure) => self.global(format!("layout(binding = @) uniform {ty} g@;")),
            (Passing::Place, _) if parameter.flags == Flags::READ_ONLY => {
                self.global(format!("layout(location = @) in {ty} g@;"))
            }
            (Passing::Place, _) => self.global(format!("layout(binding = @) buffer B@ {{ {ty} g@; }};")),
            (Passing::Constant, TyKind::Array(..)) => "ivec2[4](ivec2(0), ivec2(1), ivec2(2), ivec2(3))".into(),
            (Passing::Constant, _) => format!("{ty}({})", constant_for(parameter.name.as_str())),
            _ => {
                write!(locals, "{ty} {local}; ").unwrap();
                local.into()
            }
        }
    }

    fn call(&mut self, overload: &Overload) {
        let mut locals = String::new();
        let argument = |(index, parameter)| self.argument(parameter, &format!("a{index}"), &mut locals);
        let mut arguments: Vec<_> = overload.parameters.iter().enumerate().map(argument).collect();
        // A barrier that orders nothing is refused.
        if overload.name == "memoryBarrier" && arguments.len() == 3 {
            arguments.splice(1.., ["gl_StorageSemanticsBuffer".into(), "gl_SemanticsAcquireRelease".into()]);
        }
        let result = if overload.result.is_void() {
            String::new()
        } else {
            self.dialect.type_name(overload.result) + " result = "
        };
        writeln!(self.statements, "{{ {locals}{result}{}({}); }}", overload.name, arguments.join(", ")).unwrap();
    }

    fn access(&mut self, variable: &BuiltinVariable, stage: Stage) {
        let index = if stage == Stage::TessControl { "[gl_InvocationID]" } else { "[0]" };
        let depth = std::iter::successors(variable.ty.as_array(), |(element, _)| element.as_array()).count();
        let place =
            variable.name.replace("[]", index) + &"[0]".repeat(depth - usize::from(variable.member_name().is_some()));
        let ty = self.dialect.type_name(Ty::innermost(variable.ty));
        match variable.qualifiers.storage {
            Storage::Output => writeln!(self.statements, "{place} = {ty}(0);"),
            _ => writeln!(self.statements, "{{ {ty} value = {place}; }}"),
        }
        .unwrap();
    }
}

fn constant_for(parameter: &str) -> u32 {
    match parameter {
        "executionScope" => 3,
        "stream" => 0,
        _ => u32::from(!parameter.to_lowercase().contains("semantics")),
    }
}

/// What has no valid module for Vulkan, or cannot stand beside the rest.
fn is_left_out(name: &str, availability: &Availability) -> bool {
    let is_es_limit = name.starts_with("gl_Max") && name.ends_with("Vectors");
    is_es_limit
        || matches!(name, "gl_FragColor" | "gl_FragData" | "gl_ViewID_OVR")
        || availability.api == Some(Api::OpenGl)
        || matches!(name, "gl_PrimitivePointIndicesEXT" | "gl_PrimitiveLineIndicesEXT")
}

fn source(stage: Stage) -> String {
    let (db, file) = open("a.frag", "", SourceOptions::default());
    let dialect = features(&db, file).dialect();
    let mut shader = Shader { dialect, globals: BTreeMap::new(), statements: String::new() };
    let mut names: Vec<_> = dialect.library().names().collect();
    // Interlocks must begin before they end, and nothing runs after `EmitMeshTasksEXT`.
    names.sort_by_key(|name| (*name == "EmitMeshTasksEXT", *name));
    for builtin in names.into_iter().filter_map(|name| dialect.library().get(name)) {
        let home = |availability: &Availability| availability.stages.first().copied().unwrap_or(Stage::Fragment);
        for overload in builtin.overloads.iter().filter(|overload| home(&overload.availability) == stage) {
            let has_rectangle = overload
                .parameters
                .iter()
                .any(|p| p.ty.image().is_some_and(|image| image.dimension == Dimension::Rect));
            // glslang lacks one width of this function.
            let is_unknown = overload.name == "halfBitsToInt16" && overload.result == Ty::vector(Scalar::I16, 3);
            if overload.recipe != "unsupported"
                && overload.availability.api != Some(Api::OpenGl)
                && !has_rectangle
                && !is_unknown
            {
                shader.call(overload);
            }
        }
        let is_here = |availability: &Availability| home(availability) == stage || availability.stages.contains(&stage);
        for variable in
            builtin.variables.iter().filter(|v| is_here(&v.availability) && !is_left_out(v.name, &v.availability))
        {
            shader.access(variable, stage);
        }
    }
    let is_wanted = |name: &&str| {
        workspace::glsl::is_offered(name, "460".parse().unwrap())
            && (*name != "GL_EXT_mesh_shader" || matches!(stage, Stage::Task | Stage::Mesh))
    };
    let extensions = workspace::glsl::extensions().map(|(name, _)| name).filter(is_wanted);
    let extensions: String = extensions.map(|name| format!("#extension {name} : enable\n")).collect();
    let globals: String =
        shader.globals.iter().map(|(declaration, name)| declaration.replace('@', &name[1..]) + "\n").collect();
    format!("#version 460\n{extensions}{}\n{globals}void main() {{\n{}}}\n", preamble(stage).1, shader.statements)
}

#[test]
fn every_built_in_compiles_and_is_known_to_glslang() {
    let mut failures = Vec::new();
    for &stage in Stage::ALL {
        let (text, extension) = (source(stage), preamble(stage).0);
        let line = |number: usize| text.lines().nth(number).unwrap_or_default();
        let (db, file) = open(&format!("a.{extension}"), &text, SourceOptions::default());
        let found = problems(&db, file);
        for diagnostic in found.iter().take(10) {
            let position =
                file.contents(&db).as_ref().unwrap().position(diagnostic.at.range.start, syntax::Encoding::Utf8);
            failures.push(format!("{stage}: {}: {}", diagnostic.message, line(position.line as usize)));
        }
        if found.is_empty() {
            failures.extend(
                validate(&listing(&db, file, Optimisation::None).unwrap(), "vulkan1.3")
                    .err()
                    .map(|fault| format!("{stage}: {fault}")),
            );
        }
        failures.extend(glslang(&text, extension, "vulkan1.3").err().map(|fault| {
            format!(
                "{stage}: {}",
                fault.lines().filter(|line| line.starts_with("ERROR")).collect::<Vec<_>>().join("\n")
            )
        }));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Uses what only OpenGL has, in a version that has nearly all of it. `for_es` picks those that end in `EXT`.
fn opengl_source(stage: Stage, for_es: bool) -> String {
    let (db, file) = open("a.frag", "", SourceOptions::default());
    let dialect = features(&db, file).dialect();
    let mut shader = Shader { dialect, globals: BTreeMap::new(), statements: String::new() };
    let is_here = |name: &str, availability: &Availability| {
        let is_in_stage = availability.stages.is_empty() || availability.stages.contains(&stage);
        // It cannot stand beside `gl_SecondaryFragColorEXT`.
        let is_apart = name == "gl_SecondaryFragDataEXT";
        availability.api == Some(Api::OpenGl) && is_in_stage && name.ends_with("EXT") == for_es && !is_apart
    };
    let mut names: Vec<_> = dialect.library().names().collect();
    names.sort_unstable();
    for builtin in names.into_iter().filter_map(|name| dialect.library().get(name)) {
        for overload in builtin.overloads.iter().filter(|overload| is_here(overload.name, &overload.availability)) {
            if overload.recipe != "unsupported" && !overload.name.contains("Rect") {
                shader.call(overload);
            }
        }
        for variable in builtin.variables.iter().filter(|variable| is_here(variable.name, &variable.availability)) {
            shader.access(variable, stage);
        }
    }
    let (version, extensions) = match for_es {
        true => ("100", "EXT_frag_depth EXT_blend_func_extended EXT_shader_texture_lod EXT_shadow_samplers"),
        false => ("400 compatibility", "ARB_shader_texture_lod ARB_draw_instanced EXT_texture_array"),
    };
    let extensions: String = extensions.split(' ').map(|name| format!("#extension GL_{name} : enable\n")).collect();
    let declare = |(declaration, name): (&String, &String)| {
        declaration.replace("layout(binding = @) uniform", "uniform lowp").replace('@', &name[1..])
    };
    let globals: String = shader.globals.iter().map(declare).collect();
    let (preamble, statements) = (preamble(stage).1, shader.statements);
    format!(
        "#version {version}\n{extensions}precision highp float;\n{preamble}\n{globals}\nvoid main() {{\n{statements}}}\n"
    )
}

#[test]
fn every_built_in_of_opengl_compiles() {
    let desktop = [Stage::Vertex, Stage::TessControl, Stage::Geometry, Stage::Fragment].map(|stage| (stage, false));
    for (stage, for_es) in desktop.into_iter().chain([(Stage::Fragment, true)]) {
        let (text, extension) = (opengl_source(stage, for_es), preamble(stage).0);
        let (db, file) = open(&format!("a.{extension}"), &text, SourceOptions::default());
        assert_eq!(problems(&db, file).first().map(|found| &found.message), None, "{text}");
        validate(&listing(&db, file, Optimisation::None).unwrap(), "vulkan1.3").unwrap();
        // glslang lacks `gl_InstanceIDARB`, some overloads for arrays of textures, and some members of `gl_in` and `gl_out`.
        let is_known = |line: &&str| {
            !((line.contains("result") && line.contains("Array")) || line.contains("].gl_") || line.contains("IDARB"))
        };
        let known = text.lines().filter(is_known).collect::<Vec<_>>().join("\n");
        tool("glslang", &["--stdin", "-S", extension], known.as_bytes()).unwrap();
    }
}
