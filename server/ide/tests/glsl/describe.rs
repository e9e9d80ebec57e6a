//! Hover, and the list of built-ins.

use std::path::Path;

use expect_test::{Expect, expect};
use ide::{Host, SourceOptions};

/// Hovers at the `$` in `text`.
fn hover(name: &str, text: &str, expected: Expect) {
    let mut host = Host::new(SourceOptions::default());
    let (offset, text) = (text.find('$').unwrap(), text.replace('$', ""));
    let file = host.set_text(Path::new(name), &text);
    let found = host.snapshot().hover(file, offset as u32).unwrap().value.unwrap();
    expected.assert_eq(&format!(
        "{}\n{}\n",
        &text[found.range.start as usize..found.range.end as usize],
        found.markdown
    ));
}

#[test]
fn a_built_in_shows_its_overload_documentation_and_instruction() {
    hover(
        "a.frag",
        "void main() { m$ax(uvec2(1), 2); }",
        expect![[r#"
        max
        ```glsl
        uvec2 max(uvec2 x, uint y)
        ```

        The larger of the two, component by component.

        SPIR-V: `GLSL.std.450 UMax`
    "#]],
    );
    hover(
        "a.frag",
        "void main() { gl_Frag$Coord.x; }",
        expect![[r#"
        gl_FragCoord
        ```glsl
        in vec4 gl_FragCoord
        ```

        The fragment's position: pixels in `xy` with centres at halves, depth in `z`, and 1 over clip `w` in `w`.

        SPIR-V: `BuiltIn FragCoord`
    "#]],
    );
}

#[test]
fn the_instruction_depends_on_the_stage() {
    hover(
        "a.vert",
        "uniform sampler2D s; void main() { $textureProj(s, vec3(1)); }",
        expect![[r#"
        textureProj
        ```glsl
        vec4 textureProj(sampler2D sampler, vec3 P)
        ```

        Like `texture`, after dividing the coordinates by the last component of `P`.

        SPIR-V: `OpImageSampleProjExplicitLod`
    "#]],
    );
}

#[test]
fn hover_works_in_broken_code_and_through_macros() {
    hover(
        "a.frag",
        "#define ID(x) x\nvoid main() { float a = ID(sq$rt(2.0)) + \n }",
        expect![[r#"
        sqrt
        ```glsl
        float sqrt(float x)
        ```

        The square root. Undefined for a negative `x`.

        SPIR-V: `GLSL.std.450 Sqrt`
    "#]],
    );
    hover(
        "a.frag",
        "#define ID(x) (x + 1)\nvoid main() { I$D(2); }",
        expect![[r#"
        ID
        ```glsl
        #define ID(x) (x + 1)
        ```
    "#]],
    );
}

#[test]
fn the_programs_own_names_show_their_declarations() {
    hover(
        "a.frag",
        "const vec2 k = vec2(1, 2) / 4; void main() { $k; }",
        expect![[r#"
        k
        ```glsl
        const vec2 k = vec2(0.25, 0.5)
        ```
    "#]],
    );
    hover(
        "a.frag",
        "uniform U { float a; vec3 b; }; void main() { b$.x; }",
        expect![[r#"
        b
        ```glsl
        vec3 U.b
        ```

        At byte 16 of its block.
    "#]],
    );
    hover(
        "a.frag",
        "int f(out int n); void main() { int n; $f(n); }",
        expect![[r#"
        f
        ```glsl
        int f(out int n)
        ```
    "#]],
    );
}

#[test]
fn each_overload_and_variable_in_use_is_listed_once() {
    let text = "#version 460\n#extension GL_EXT_ray_tracing : require\n\
        void main() { abs(gl_HitTEXT); abs(gl_PrimitiveID); abs(1.0); }";
    let mut host = Host::new(SourceOptions::default());
    let file = host.set_text(Path::new("a.rchit"), text);
    let builtins = host.snapshot().builtins(file, None).unwrap().value;
    let line = |b: &ide::BuiltinUse| {
        format!("{} => {}, implicit {}, uses {}\n", b.signature, b.spirv, b.implicit, b.uses.len())
    };
    expect![[r#"
        in float gl_HitTEXT => OpCopyObject of gl_RayTmaxEXT, implicit false, uses 1
        in int gl_PrimitiveID => BuiltIn PrimitiveId, implicit false, uses 1
        in float gl_RayTmaxEXT => BuiltIn RayTmaxKHR, implicit true, uses 1
        float abs(float x) => GLSL.std.450 FAbs, implicit false, uses 2
        int abs(int x) => GLSL.std.450 SAbs, implicit false, uses 1
    "#]]
    .assert_eq(&builtins.iter().map(line).collect::<String>());
}
