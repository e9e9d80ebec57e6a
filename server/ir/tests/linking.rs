//! Units made by the builder, linked.

use ir::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use ir::{
    Builder, DebugInfo, Decorated, Id, Listed, Member, Module, Op, Version, link, print, update_interfaces, verify,
};

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|inst| inst.op == op).count()
}

fn linked(units: &[Module]) -> Module {
    link(&units.iter().zip((0..).step_by(100)).collect::<Vec<_>>())
}

/// A block with a pointer to its own type.
fn node(b: &mut Builder) -> Id {
    let pointer = b.forward_pointer("Node");
    let next = Member { ty: pointer, name: "next".into(), decorations: vec![Decorated::new(Decoration::Offset, &[0])] };
    let node = b.type_struct("Node", &[next], &[Decorated::new(Decoration::Block, &[])]);
    b.define_pointer(pointer, node);
    node
}

/// `store`, which writes the output, or `main`, which calls it.
fn unit(version: Version, function: &str, steps: u32) -> Module {
    let mut b = Builder::new(version);
    let (void, float) = (b.type_void(), b.type_float(32));
    let scale = b.spec_constant("scale", float, 0, Some(4));
    let color = b.global_variable("color", StorageClass::Output, float, None);
    let start = (function == "store").then(|| b.constant_f32(2.0));
    let state = b.global_variable("state", StorageClass::Private, float, start);
    b.global_variable("unused", StorageClass::Input, float, None);
    b.decorate(color, Decoration::Location, &[0]);
    b.set_position(7);
    let (id, _) = b.begin_function(function, void, &[]);
    b.name(id, function);
    let start = b.emit(Op::Load, float, &[state]);
    let value = (0..steps).fold(start, |value, _| b.emit(Op::FMul, float, &[value, scale]));
    if function == "store" {
        b.emit_void(Op::Store, &[color, value]);
    } else {
        let store = b.import_function("store", void, &[]);
        b.emit(Op::FunctionCall, void, &[store]);
        b.capability(Capability::Shader);
        b.entry_point(ExecutionModel::Fragment, id, "main", &[]);
        b.execution_mode(id, ExecutionMode::OriginUpperLeft, &[]);
    }
    b.finish()
}

fn program(version: Version, steps: u32) -> Module {
    linked(&[unit(version, "main", steps), unit(version, "store", 3)])
}

#[test]
fn symbols_merge_and_imports_resolve() {
    assert_eq!(verify(&unit(Version::V1_6, "main", 1)), []);
    let module = program(Version::V1_6, 1);
    assert_eq!(verify(&module), []);
    let counts =
        [Op::Function, Op::Variable, Op::SpecConstant, Op::TypeFloat, Op::Decorate].map(|op| count(&module, op));
    assert_eq!(counts, [2, 3, 1, 1, 2]);
    assert_eq!(module.globals.iter().filter(|inst| inst.is_variable() && inst.args.len() == 2).count(), 1);
    assert_eq!(module.positions(), [7, 107]);
}

#[test]
fn an_import_that_nobody_defines_is_a_finding() {
    let findings = verify(&linked(&[unit(Version::V1_6, "main", 1)]));
    assert!(matches!(&findings[..], [only] if only.message.ends_with("has no body")));
}

#[test]
fn interfaces_list_what_is_reached_as_the_version_demands() {
    let listed = |version, listed| {
        let mut module = program(version, 1);
        let unused = module.globals.iter().rfind(|inst| inst.is_variable()).unwrap().id;
        module.entry_points[0].interface.push(unused);
        update_interfaces(&mut module, listed);
        module.entry_points[0].interface.len()
    };
    assert_eq!(listed(Version::V1_3, Listed::Drop), 1);
    assert_eq!(listed(Version::V1_4, Listed::Drop), 2);
    assert_eq!(listed(Version::V1_4, Listed::Keep), 3);
}

#[test]
fn types_are_one_only_when_their_names_and_decorations_are() {
    let unit = |name: &str, stride| {
        let mut b = Builder::new(Version::V1_6);
        let (int, length) = (b.type_int(32, true), b.constant_u32(2));
        assert_ne!(b.type_array(int, Some(length), None), b.type_array(int, Some(length), Some(stride)));
        b.type_struct(name, &[Member { ty: int, ..Member::default() }], &[]);
        assert_eq!(node(&mut b), node(&mut b));
        b.finish()
    };
    let module = linked(&[unit("A", 4), unit("B", 4), unit("A", 16)]);
    let counts = [Op::TypeArray, Op::TypeStruct, Op::TypeForwardPointer, Op::TypePointer].map(|op| count(&module, op));
    assert_eq!(counts, [3, 3, 1, 1]);
    assert_eq!([Op::MemberDecorate, Op::MemberName].map(|op| count(&module, op)), [1, 1]);
}

#[test]
fn an_edit_to_one_function_renames_nothing_in_another() {
    let store = |steps| {
        let text = print(&program(Version::V1_6, steps), DebugInfo::Omit).text;
        text[text.find("%store = ").unwrap()..].to_owned()
    };
    assert_eq!(store(1), store(5));
}
