//! Each test edits the example module, and `$0` marks the cursor.

use std::path::Path;

use expect_test::expect;

use crate::{File, Host, Refusal, Snapshot, SourceOptions, TextRange};

const EXAMPLE: &str = include_str!("../../../../examples/tint.spvasm");

struct Cursor {
    host: Host,
    file: File,
    text: String,
    offset: u32,
}

/// The example with its first `old` replaced by `new`.
fn edited(old: &str, new: &str) -> Cursor {
    assert!(EXAMPLE.contains(old), "{old}");
    let marked = EXAMPLE.replacen(old, new, 1);
    let (text, offset) = (marked.replace("$0", ""), marked.find("$0").unwrap_or_default() as u32);
    let mut host = Host::new(SourceOptions::default());
    Cursor { file: host.set_text(Path::new("/a.spvasm"), &text), host, text, offset }
}

fn at(marked: &str) -> Cursor {
    edited(&marked.replace("$0", ""), marked)
}

impl Cursor {
    fn ask(&self) -> Snapshot {
        self.host.snapshot()
    }

    fn spelling(&self, range: TextRange) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }

    fn hover(&self) -> String {
        self.ask().hover(self.file, self.offset).unwrap().value.unwrap().markdown
    }

    fn offers(&self) -> Vec<String> {
        let completions = self.ask().completions(self.file, self.offset).unwrap().value;
        completions.items.into_iter().map(|item| item.label.into_owned()).collect()
    }

    #[track_caller]
    fn assert_offers(&self, present: &str, absent: &str) {
        let offers = self.offers();
        assert!(offers.iter().any(|it| it == present) && offers.iter().all(|it| it != absent), "{offers:?}");
    }

    fn renamed(&self, name: &str) -> Result<String, String> {
        let edits = self.ask().rename(self.file, self.offset, name).unwrap().value.found.unwrap();
        let mut text = self.text.clone();
        for edit in edits.map_err(|Refusal(reason)| reason)?.iter().rev() {
            text.replace_range(edit.at.range.start as usize..edit.at.range.end as usize, &edit.new_text);
        }
        Ok(text)
    }
}

#[test]
fn each_kind_of_mistake_has_its_code_and_its_place() {
    let shader = "OpCapability Shader";
    for (old, new, code, place) in [
        ("OpLoad %float", "OpLode %float", "spirv-assembly", "OpLode"),
        ("%color %bright", "%color %brite", "spirv-undefined-id", "%brite"),
        ("OpReturn\n", "%given = OpUndef %vec4 OpReturn\n", "spirv-duplicate-id", "%given"),
        ("OpReturnValue %root", "OpReturnValue %one", "spirv-type", "%one"),
        ("OpReturn\n", "OpBranch %start\n", "spirv-control-flow", "%start"),
        ("%void = ", "%wide = OpTypeFloat 64 %void = ", "spirv-capability", "%wide = OpTypeFloat 64"),
        (shader, &format!("{shader} OpCapability RayQueryKHR"), "spirv-capability", "RayQueryKHR"),
    ] {
        let cursor = edited(old, new);
        let found = cursor.ask().diagnostics(cursor.file).unwrap().value;
        assert_eq!(found.iter().map(|it| it.code.name).collect::<Vec<_>>(), [code], "{found:#?}");
        assert!(cursor.spelling(found[0].at.range).ends_with(place), "{found:#?}");
    }
}

#[test]
fn hover_describes_an_id() {
    expect![[r#"
        ```spvasm
        %color = OpVariable %out_vec4 Output
        ```

        Type: `ptr<Output, vec4<f32>>`

        Name: `"color"`

        Decorations: `Location 0`"#]]
    .assert_eq(&at("OpStore %co$0lor").hover());
    expect![[r#"
        ```spvasm
        %Tint = OpTypeStruct %vec4 %float
        ```

        Decorations: `Block`

        - Member 0: `Offset 0`
        - Member 1: `"strength"`, `Offset 16`"#]]
    .assert_eq(&at("Uniform %Tint$0").hover());
    assert!(at("$0%brighten").hover().contains("`fn(vec4<f32>) -> vec4<f32>`"));
    assert!(edited("%color %bright", "%color %missing$0").hover().contains("Nothing defines"));
}

#[test]
fn hover_follows_decoration_groups() {
    let grouped = "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup OpGroupDecorate %group %given \
                   OpGroupMemberDecorate %group %Tint 1 %void = ";
    let hover = |id: &str| edited("%void = ", &grouped.replace(id, &format!("$0{id}"))).hover();
    assert!(hover("%given").ends_with("Decorations: `RelaxedPrecision`"));
    assert!(hover("%Tint").ends_with("`Offset 16`, `RelaxedPrecision`"));
}

#[test]
fn hover_describes_instructions_and_enumerants() {
    expect![[r#"
        ```spvasm
        %result = OpLoad %type %pointer [MemoryAccess]
        ```

        Reads through a pointer.

        Opcode 61, in the [specification](https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#OpLoad)."#]]
    .assert_eq(&at("Op$0Load").hover());
    for (cursor, wanted) in [
        (edited("OpLoad", "OpCopyLogical$0"), "Needs SPIR-V 1.4."),
        (edited("OpReturn", "OpKill$0"), "Needs the capability `Shader`."),
        (edited("OpReturn", "OpTraceRayKHR$0"), "and the extension `SPV_KHR_ray_tracing`."),
        (at("Sq$0rt"), "Sqrt %x\n"),
        (at("Sq$0rt"), "GLSL.std.450.html"),
        (at("$0Location"), "Location <number>\n"),
        (at("$0Input"), "SPIRV.html#Storage_Class"),
        (at("Inline|Pu$0re"), "FunctionControl 0x4"),
        (at("$0Shader"), "Also declares `Matrix`."),
    ] {
        assert!(cursor.hover().contains(wanted), "{wanted}: {}", cursor.hover());
    }
}

#[test]
fn occurrences_include_those_in_broken_instructions() {
    let cursor = edited("OpLoad %vec4 %shade", "OpLode %vec4 %shade$0; %shade");
    let found = cursor.ask().occurrences(cursor.file, cursor.offset).unwrap().value;
    assert!(found.iter().all(|it| cursor.spelling(it.at.range) == "%shade"));
    assert_eq!(found.iter().map(|it| it.is_definition).collect::<Vec<_>>(), [false, false, true, false]);
}

#[test]
fn rename_changes_the_id_alone() {
    let cursor = at("OpStore %co$0lor");
    assert_eq!(cursor.renamed("pixel"), Ok(EXAMPLE.replace("%color", "%pixel")));
    assert_eq!(cursor.renamed("%pixel"), cursor.renamed("pixel"));
    assert_eq!(cursor.renamed("color").as_deref(), Ok(EXAMPLE));
    let range = cursor.ask().prepare_rename(cursor.file, cursor.offset).unwrap().value.unwrap().unwrap();
    assert_eq!(cursor.spelling(range), "color");
}

#[test]
fn rename_says_why_it_refuses() {
    let cursor = at("OpStore %co$0lor");
    assert!(cursor.renamed("shade").unwrap_err().contains("`%shade` is already"));
    for name in ["", "%", "two words", "é"] {
        assert!(cursor.renamed(name).unwrap_err().contains("is not a name"));
    }
    assert!(at("OpSt$0ore").renamed("other").unwrap_err().contains("only an id"));
}

#[test]
fn completion_offers_the_ids_that_fit() {
    assert_eq!(edited("%ptr_float %tint %one", "%ptr_float $0").offers(), ["%shade", "%color", "%tint"]);
    assert_eq!(edited("%vec4 %brighten", "%vec4 %$0").offers(), ["%main", "%brighten"]);
    assert_eq!(edited("OpReturn\n", "OpBranch $0\n").offers(), ["%start"]);
    assert_eq!(at("None %main_$0type").offers(), ["%main_type", "%unary_type"]);
    assert_eq!(edited("%strength = OpLoad %float %place", "%$0").offers(), ["%strength"]);
    at("OpLoad %fl$0oat").assert_offers("%vec4", "%shade");
    at("%color $0%bright").assert_offers("%scaled", "%dull");
    at("%color $0%bright").assert_offers("%one", "%float");
    edited("OpStore %color %bright", "OpStor %color %b$0").assert_offers("%bright", "OpStore");
}

#[test]
fn completion_offers_opcodes_enumerants_and_extended_instructions() {
    edited("OpLoad %float %place", "$0").assert_offers("OpFAdd", "OpStore");
    edited("OpStore %color %bright", "Op$0").assert_offers("OpStore", "OpFAdd");
    edited("OpDecorate %shade Location 0", "Op$0").assert_offers("OpDecorate", "%shade");
    edited("Location 0", "$0").assert_offers("BuiltIn", "FragCoord");
    edited("Location 0", "BuiltIn Fr$0").assert_offers("FragCoord", "Location");
    edited("Sqrt %dull", "F$0").assert_offers("FMix", "OpFAdd");
    let mask = edited("Inline|Pure", "Inline|Co$0");
    mask.assert_offers("Const", "Volatile");
    assert_eq!(mask.spelling(mask.ask().completions(mask.file, mask.offset).unwrap().value.replaces), "Co");
    for silent in ["; Sca$0les", "\"ma$0in\"", "Offset 1$06"] {
        assert_eq!(at(silent).offers(), [""; 0], "{silent}");
    }
}

#[test]
fn every_answer_stays_within_a_text_that_is_cut_anywhere() {
    let whole =
        "; é\n%t = OpTypeArray %t %n OpName %t \"é|\\\"\" ;%t\r%v = OpLoad %t %v Volatile|é ! %e = OpExtInst %t %s 1";
    for (end, _) in whole.char_indices() {
        let cursor = edited(EXAMPLE, &whole[..end]);
        for offset in (0..=end).filter(|&at| whole.is_char_boundary(at) && at + 8 > end).map(|at| at as u32) {
            let hover = cursor.ask().hover(cursor.file, offset).unwrap().value.map(|hover| hover.range);
            let replaces = cursor.ask().completions(cursor.file, offset).unwrap().value.replaces;
            for range in hover.into_iter().chain([replaces]) {
                assert!(range.start <= offset && offset <= range.end && range.end as usize <= end, "{end} {offset}");
            }
        }
    }
}
