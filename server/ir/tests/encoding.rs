//! Text and binaries, in and out, checked against `spirv-as`.

use std::io::Write;
use std::process::{Command, Stdio};

use ir::assemble::TokenKind;
use ir::grammar::OperandKind;
use ir::{DebugInfo, Location, Module, Op, assemble, print, read, read_words, to_bytes, verify, write};

const SAMPLE: &str = include_str!("sample.spvasm");

fn sample() -> Module {
    let assembly = assemble(SAMPLE, None);
    assert_eq!((&assembly.errors, assembly.verify()), (&Vec::new(), Vec::new()));
    assembly.module
}

fn words(module: &Module) -> Vec<u32> {
    write(module, DebugInfo::Emit).unwrap()
}

fn spirv_as(text: &str) -> Vec<u8> {
    let mut command = Command::new("spirv-as");
    command.args(["--target-env", "spv1.5", "-", "-o", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut assembler = command.spawn().expect("spirv-as must be on the PATH");
    assembler.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

#[test]
fn assembles_and_prints_what_spirv_as_does() {
    // The first three words end with the generator's number.
    let ours = to_bytes(&words(&sample()));
    assert_eq!(ours[12..], spirv_as(SAMPLE)[12..]);
    assert_eq!(ours[12..], spirv_as(&print(&sample(), DebugInfo::Emit).text)[12..]);
}

#[test]
fn source_and_lines_survive_without_doubling() {
    let binary = words(&sample());
    let module = read_words(&binary).unwrap();
    assert_eq!(words(&module), binary);
    assert_eq!(module.source.files[0].name, "dir\\sample.frag");
    let store = module.insts().find(|inst| inst.op == Op::Store).unwrap();
    assert_eq!(module.source.locations[&store.position], Location { file: 0, line: 2, column: 9 });
    assert!(!print(&module, DebugInfo::Omit).text.contains("OpLine"));
}

#[test]
fn a_long_source_text_is_split_between_characters() {
    let mut module = sample();
    module.source.files[0].text = Some("é€".repeat(120_000));
    assert_eq!(read_words(&words(&module)).unwrap().source.files, module.source.files);
}

#[test]
fn an_instruction_too_long_to_encode_is_an_error() {
    let mut module = sample();
    module.names.push(ir::Inst::void(Op::Name, &[1]).with_string(&"x".repeat(300_000)));
    assert_eq!(write(&module, DebugInfo::Omit).unwrap_err().op, Op::Name);
}

#[test]
fn each_line_of_a_listing_has_its_position() {
    let listing = print(&sample(), DebugInfo::Emit);
    assert_eq!(listing.text.lines().count(), listing.positions.len());
    let (_, &position) = listing.text.lines().zip(&listing.positions).find(|(line, _)| line.contains("Sqrt")).unwrap();
    assert!(SAMPLE[position as usize..].starts_with("%root"));
}

#[test]
fn reads_either_byte_order() {
    let binary = words(&sample());
    let swapped: Vec<u8> = binary.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(read(&swapped), read_words(&binary));
}

#[test]
fn a_truncated_binary_is_an_error_at_a_word_within_it() {
    let binary = to_bytes(&words(&sample()));
    for length in 0..binary.len() {
        match read(&binary[..length]) {
            Err(error) => assert!(error.word <= length / 4 && error.to_string().starts_with("at word")),
            Ok(module) => assert_ne!(verify(&module), []),
        }
    }
}

#[test]
fn a_corrupt_binary_never_panics() {
    let binary = words(&sample());
    for at in 0..binary.len() {
        for wrong in [0, 5, u32::MAX, binary[at] ^ 1, binary[at] ^ 0x1_0000, binary[at].wrapping_sub(0x1_0000)] {
            let mut corrupt = binary.clone();
            corrupt[at] = wrong;
            if let Ok(module) = read_words(&corrupt) {
                _ = (verify(&module), print(&module, DebugInfo::Emit), write(&module, DebugInfo::Emit));
            }
        }
    }
}

#[test]
fn any_prefix_of_a_text_assembles_without_a_panic() {
    for (end, _) in SAMPLE.char_indices().step_by(3) {
        let assembly = assemble(&SAMPLE[..end], None);
        assert!(assembly.errors.iter().all(|error| SAMPLE[..end].get(error.range.clone()).is_some()));
        assembly.verify().iter().for_each(|finding| _ = assembly.range_of(finding.position, finding.id));
    }
}

#[test]
fn all_errors_come_at_once_each_with_its_word() {
    let text = "OpCapability Shadr\nOpMemoryModel Logical GLSL450\n%int = OpTypeInt 32 1\n%a = OpConstant %int 1.5\n\
                %b = OpTypeVectr %int 2\nOpTypeBool\n%c = OpTypeVector %int\n%d = OpTypeVoid 3";
    let blamed: Vec<_> = assemble(text, None).errors.into_iter().map(|error| &text[error.range]).collect();
    assert_eq!(blamed, ["Shadr", "1.5", "OpTypeVectr", "OpTypeBool", "%int", "3"]);
}

#[test]
fn raw_words_stand_for_operands_and_instructions() {
    let raw = assemble("OpCapability Shader !0x00020011 !5 OpMemoryModel !0 1", None);
    let plain = assemble("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", None);
    assert_eq!((raw.errors, raw.module), (plain.errors, plain.module));
}

#[test]
fn tokens_lead_from_a_use_to_its_definition_and_say_what_comes_next() {
    let assembly = assemble(SAMPLE, None);
    let token = assembly.token_at(SAMPLE.rfind("%texel").unwrap() + 2).unwrap();
    let TokenKind::Use(id) = token.kind else { panic!("{token:?}") };
    assert_eq!(assembly.definition(id).unwrap().range.start, SAMPLE.find("%texel").unwrap());
    assert_eq!(assembly.occurrences(id).count(), 2);
    assert_eq!(assemble("OpDecorate %x BuiltIn", None).statements[0].next_operand, Some(OperandKind::BuiltIn));
}
