use crate::assemble;

const PREAMBLE: &str = r#"
    OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    %void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %true = OpConstantTrue %bool
    %int = OpTypeInt 32 1  %one = OpConstant %int 1  %pointer = OpTypePointer Function %int
    %float = OpTypeFloat 32  %half = OpConstant %float 0.5  %v2 = OpTypeVector %float 2
    %main = OpFunction %void None %fn
    %entry = OpLabel
"#;

/// Each finding for a body of `main`, as its code, the text that it points at, and its message.
fn findings(body: &str) -> Vec<String> {
    let text = format!("{PREAMBLE}{body} OpFunctionEnd");
    let assembly = assemble(&text, None);
    assert_eq!(assembly.errors, []);
    let describe = |found: &crate::Finding| {
        format!("{} at `{}`: {}", found.rule.code(), &text[assembly.range_of(found.position, found.id)], found.message)
    };
    assembly.verify().iter().map(describe).collect()
}

#[test]
fn every_undefined_and_repeated_id_is_reported() {
    assert_eq!(
        findings("%a = OpIAdd %int %one %missing  %a = OpIAdd %int %one %one  OpReturn"),
        [
            "spirv-undefined-id at `%missing`: %missing is not defined",
            "spirv-duplicate-id at `%a`: %a is already defined"
        ]
    );
}

#[test]
fn mistyped_operands_are_named() {
    let body = "%v = OpVariable %pointer Function  OpStore %v %half  %a = OpFAdd %float %half %one
                %b = OpCompositeConstruct %v2 %half %half  %c = OpCompositeExtract %float %b 2  OpReturn";
    assert_eq!(
        findings(body),
        [
            "spirv-type at `%half`: %half has the type %float, but %int is expected",
            "spirv-type at `%one`: %one is not a floating-point scalar or vector",
            "spirv-type at `%b`: %b has no part 2 in its %v2",
        ]
    );
}

#[test]
fn a_label_a_function_a_type_or_a_set_is_no_operand() {
    let body = "%pair = OpCompositeConstruct %v2 %half %half  %a = OpVectorTimesScalar %v2 %pair %main
                %b = OpVectorTimesScalar %v2 %pair %entry  %c = OpVectorTimesScalar %v2 %pair %float
                OpControlBarrier %one %glsl %one  OpReturn";
    assert_eq!(
        findings(body),
        ["main", "entry", "float", "glsl"].map(|name| format!("spirv-type at `%{name}`: %{name} is not a value"))
    );
}

fn complaints_about(annotations: &str) -> Vec<String> {
    let preamble = PREAMBLE.replace("%void =", &format!("{annotations}  %void ="));
    let body = "%sum = OpIAdd %int %one %one  %other = OpIAdd %int %one %one  OpReturn  OpFunctionEnd";
    let assembly = assemble(&(preamble + body), None);
    assert_eq!(assembly.errors, []);
    assembly.verify().into_iter().map(|it| it.message).collect()
}

#[test]
fn only_a_group_is_applied_and_only_to_what_it_can_decorate() {
    let applied = |application| complaints_about(&format!("%group = OpDecorationGroup  {application}"));
    assert_eq!(applied("OpGroupDecorate %group %sum %main"), [""; 0]);
    assert_eq!(applied("OpGroupDecorate %int %sum"), ["%int is not a decoration group"]);
    assert_eq!(applied("OpGroupDecorate %group %group"), ["%group is itself a group"]);
    assert_eq!(applied("OpGroupMemberDecorate %group %v2 0"), ["%v2 is not a struct with this member"]);
}

#[test]
fn a_decoration_takes_no_value_of_a_function() {
    let decorated = |start: &str, operand: &str| complaints_about(&format!("{start} UniformId {operand}"));
    assert_eq!(decorated("OpDecorateId %sum", "%one"), [""; 0]);
    for start in ["OpDecorateId %sum", "OpDecorate %sum", "OpMemberDecorate %v2 0"] {
        assert_eq!(decorated(start, "%other"), ["%other belongs to a function"]);
        assert_eq!(decorated(start, "%sum"), ["%sum belongs to a function"]);
        assert_eq!(decorated(start, "%main"), ["%main is not a value"]);
    }
}

#[test]
fn matrix_image_and_atomic_operands_are_checked() {
    let body = "%v = OpVariable %pointer Function  %pair = OpCompositeConstruct %v2 %half %half
                %a = OpMatrixTimesVector %v2 %pair %pair  %b = OpImageSampleImplicitLod %v2 %one %pair
                %c = OpAtomicIAdd %int %v %one %one %half  %d = OpAtomicIAdd %int %v %one %one %one  OpReturn";
    assert_eq!(
        findings(body),
        [
            "spirv-type at `%pair`: %pair is not a matrix",
            "spirv-type at `%one`: %one is not a sampled image",
            "spirv-type at `%half`: %half has the type %float, but %int is expected",
        ]
    );
}

#[test]
fn an_extended_instruction_cannot_use_another_functions_value() {
    let body = "%a = OpFAdd %float %half %half  OpReturn  OpFunctionEnd
                %other = OpFunction %void None %fn  %start = OpLabel  %b = OpExtInst %float %glsl Sqrt %a  OpReturn";
    assert_eq!(findings(body), ["spirv-undefined-id at `%a`: %a belongs to another function"]);
}

#[test]
fn a_definition_must_dominate_its_uses() {
    let body = "OpSelectionMerge %end None  OpBranchConditional %true %then %end
                %then = OpLabel  %a = OpIAdd %int %one %one  OpBranch %end
                %end = OpLabel  %p = OpPhi %int %a %then  %b = OpIAdd %int %a %one  OpReturn";
    assert_eq!(
        findings(body),
        [
            "spirv-control-flow at `%p = OpPhi %int %a %then`: OpPhi must have one value \
             for each block that branches here",
            "spirv-dominance at `%a`: %a is not defined on every path to this use",
        ]
    );
}

#[test]
fn control_flow_must_be_structured() {
    let unmerged = "OpBranchConditional %true %a %b  %a = OpLabel  OpReturn  %b = OpLabel  OpReturn";
    let no_header = "OpBranch %again  %again = OpLabel  OpBranch %again";
    let leaves_two = "OpSelectionMerge %end None  OpBranchConditional %true %outer %end
                      %outer = OpLabel  OpSelectionMerge %rest None  OpBranchConditional %true %inner %rest
                      %inner = OpLabel  OpBranch %end
                      %rest = OpLabel  OpBranch %end
                      %end = OpLabel  OpReturn";
    for (body, words) in [(unmerged, "needs an OpSelectionMerge"), (no_header, "loop header"), (leaves_two, "outside")]
    {
        let found = findings(body);
        assert!(
            matches!(&found[..], [only] if only.starts_with("spirv-control-flow") && only.contains(words)),
            "{found:?}"
        );
    }
}

#[test]
fn breaks_and_continues_from_a_switch_are_structured() {
    let body = "OpBranch %head
                %head = OpLabel  OpLoopMerge %done %next None  OpBranch %body
                %body = OpLabel  OpSelectionMerge %rest None  OpSwitch %one %rest 0 %a 1 %b 2 %c
                %a = OpLabel  OpBranchConditional %true %done %b
                %b = OpLabel  OpBranch %next
                %c = OpLabel  OpBranch %rest
                %rest = OpLabel  OpBranch %next
                %next = OpLabel  OpBranch %head
                %done = OpLabel  OpReturn";
    assert_eq!(findings(body), [""; 0]);
}

#[test]
fn a_missing_capability_is_named() {
    assert_eq!(
        findings("%d = OpDPdxFine %float %half  OpReturn"),
        ["spirv-capability at `%d = OpDPdxFine %float %half`: OpDPdxFine needs the capability DerivativeControl"]
    );
}

#[test]
fn a_block_needs_its_terminator() {
    assert_eq!(findings(""), ["spirv-layout at `%entry`: %entry doesn't end with a branch or a return"]);
}

#[test]
fn a_logical_copy_keeps_the_structure() {
    let body = "%pair = OpCompositeConstruct %v2 %half %half  %a = OpCopyLogical %float %pair  OpReturn";
    assert_eq!(findings(body), ["spirv-type at `%pair`: %pair differs in structure from the result"]);
}

#[test]
fn a_continue_construct_does_not_lead_back_into_the_body() {
    let body = "OpBranch %head  %head = OpLabel  OpLoopMerge %end %next None  OpBranchConditional %true %body %end
                %body = OpLabel  OpBranch %next  %next = OpLabel  OpBranchConditional %true %body %end
                %end = OpLabel  OpReturn";
    let [found] = &findings(body)[..] else { panic!("{:?}", findings(body)) };
    assert!(found.contains("%body is outside this continue construct"), "{found}");
}
