//! Runs passes on a fragment shader written as text.

use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::Expect;
use ir::{DebugInfo, Module, Version};

use crate::{Options, find_pass, run_passes};

const HEADER: &str = r#"
    OpCapability Shader
    OpCapability ShaderNonUniform
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main"
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %in_f Location 0  OpDecorate %in_v Location 1  OpDecorate %in_i Location 2  OpDecorate %in_i Flat
    OpDecorate %out_f Location 0  OpDecorate %out_v Location 1  OpDecorate %out_i Location 2
"#;

const DECLARATIONS: &str = "
    %void = OpTypeVoid  %fn_void = OpTypeFunction %void  %bool = OpTypeBool
    %int = OpTypeInt 32 1  %float = OpTypeFloat 32  %v2 = OpTypeVector %float 2  %v4 = OpTypeVector %float 4
    %true = OpConstantTrue %bool  %false = OpConstantFalse %bool
    %i0 = OpConstant %int 0  %i1 = OpConstant %int 1  %i2 = OpConstant %int 2  %i3 = OpConstant %int 3
    %f0 = OpConstant %float 0  %f1 = OpConstant %float 1  %f2 = OpConstant %float 2
    %array = OpTypeArray %int %i3  %fn_int = OpTypeFunction %int %int
    %p_int = OpTypePointer Function %int  %p_float = OpTypePointer Function %float
    %p_v4 = OpTypePointer Function %v4  %p_array = OpTypePointer Function %array
    %pi_int = OpTypePointer Input %int  %pi_float = OpTypePointer Input %float  %pi_v4 = OpTypePointer Input %v4
    %po_int = OpTypePointer Output %int  %po_float = OpTypePointer Output %float  %po_v4 = OpTypePointer Output %v4
    %in_i = OpVariable %pi_int Input  %in_f = OpVariable %pi_float Input  %in_v = OpVariable %pi_v4 Input
    %out_i = OpVariable %po_int Output  %out_f = OpVariable %po_float Output  %out_v = OpVariable %po_v4 Output
";

/// The parts of a test's module that the common ones lack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shader<'a> {
    pub decorations: &'a str,
    /// Types, constants, variables, and then functions other than `main`.
    pub declarations: &'a str,
    /// What follows the label `%entry` in `main`.
    pub body: &'a str,
}

/// Two storage buffers, `%a` and `%b`, of two integers each.
pub(crate) const BUFFERS: Shader = Shader {
    decorations: "
        OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0  OpMemberDecorate %Data 1 Offset 4
        OpDecorate %a DescriptorSet 0  OpDecorate %a Binding 0  OpDecorate %b DescriptorSet 0  OpDecorate %b Binding 1",
    declarations: "
        %Data = OpTypeStruct %int %int  %ps_Data = OpTypePointer StorageBuffer %Data
        %ps_int = OpTypePointer StorageBuffer %int
        %a = OpVariable %ps_Data StorageBuffer  %b = OpVariable %ps_Data StorageBuffer",
    body: "",
};

/// A body that squares the input `%x` until `%n` reaches `limit`, and outputs the result.
pub(crate) fn squaring_loop(limit: &str, control: &str, end_of_body: &str) -> String {
    format!(
        "%x = OpLoad %int %in_i  OpBranch %head
        %head = OpLabel  %n = OpPhi %int %i0 %entry %n1 %next  %sum = OpPhi %int %x %entry %sum1 %next
        %more = OpSLessThan %bool %n {limit}  OpLoopMerge %done %next {control}  OpBranchConditional %more %body %done
        %body = OpLabel  %sum1 = OpIMul %int %sum %sum  {end_of_body}
        %next = OpLabel  %n1 = OpIAdd %int %n %i1  OpBranch %head
        %done = OpLabel  OpStore %out_i %sum  OpReturn"
    )
}

impl<'a> Shader<'a> {
    pub fn with_body(body: &'a str) -> Self {
        Shader { body, ..Shader::default() }
    }

    /// Each id but a type's or a constant's is named as in the text.
    pub fn module(self) -> Module {
        let Shader { decorations, declarations, body } = self;
        let main = "%main = OpFunction %void None %fn_void  %entry = OpLabel";
        let text = [HEADER, decorations, DECLARATIONS, declarations, main, body, "OpFunctionEnd"].join("\n");
        let assembly = ir::assemble(&text, Some(Version::V1_5));
        assert_eq!(assembly.errors, []);
        assert_eq!(assembly.verify(), []);
        let mut module = assembly.module;
        let is_named = |inst: &&ir::Inst| inst.id != 0 && !inst.op.is_type() && !inst.op.is_constant();
        let labels = module.functions.iter().flat_map(|function| &function.blocks).map(|block| block.label);
        let ids: Vec<_> = module.insts().filter(is_named).map(|inst| inst.id).chain(labels).collect();
        let name = |&id| ir::Inst::void(ir::Op::Name, &[id]).with_string(&assembly.id_names[id as usize][1..]);
        module.names = ids.iter().map(name).collect();
        ir::update_interfaces(&mut module, ir::Listed::Drop);
        module
    }

    /// Runs `passes`, separated by spaces, and returns the valid result and what the first reported.
    pub fn run(self, passes: &str) -> (Module, bool) {
        let mut module = self.module();
        let passes: Vec<_> = passes.split(' ').map(|name| find_pass(name).unwrap()).collect();
        let changes = run_passes(&mut module, &passes, Options::default()).unwrap();
        assert_valid(&module);
        (module, changes[0])
    }

    /// Checks the functions that `passes` leave.
    pub fn check(self, passes: &str, expected: Expect) {
        let (module, changed) = self.run(passes);
        assert!(changed);
        expected.assert_eq(&lines(&module, |line| !line.starts_with("OpFunctionEnd"), "OpFunction "));
    }

    pub fn check_unchanged(self, pass: &str) {
        let (module, changed) = self.run(pass);
        assert!(!changed);
        assert_eq!(module.code_size(), self.module().code_size());
    }
}

/// The listing's lines that `keep` accepts, from the first that contains `start`.
pub(crate) fn lines(module: &Module, keep: impl Fn(&str) -> bool, start: &str) -> String {
    let text = ir::print(module, DebugInfo::Omit).text.replace("%main_", "%_");
    let lines = text.lines().map(str::trim).skip_while(|line| !line.contains(start));
    lines
        .filter(|line| !line.is_empty() && !line.starts_with("%main = ") && keep(line))
        .flat_map(|line| [line, "\n"])
        .collect()
}

pub(crate) fn assert_valid(module: &Module) {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.3", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut validator = command.spawn().expect("spirv-val must be on the PATH");
    let binary = ir::to_bytes(&ir::write(module, DebugInfo::Omit).unwrap());
    validator.stdin.take().unwrap().write_all(&binary).unwrap();
    let output = validator.wait_with_output().unwrap();
    let listing = || ir::print(module, DebugInfo::Omit).text;
    assert!(output.status.success(), "{}\n{}", String::from_utf8_lossy(&output.stderr), listing());
}
