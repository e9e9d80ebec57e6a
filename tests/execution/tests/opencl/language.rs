//! Each kernel of the `.cl` files here must leave its buffers as it does on PoCL.
//!
//! It takes two buffers of 1024 bytes and a `local` one of 256, and runs as two work-groups of four. The second
//! buffer counts 1, 2, 3 and so on in `int`s.

use execution::{Argument, LEVELS, Launch, Reference, Shader};

use super::{bytes_of, integers};

fn agrees_with_pocl(source: &str, standard: &str) {
    let options = ide::SourceOptions { std: Some(standard.into()), ..Default::default() };
    let (shader, reference) =
        (Shader::new("cl", source).with(options), Reference::new(source, &format!("-w -cl-std={standard}")));
    let modules = LEVELS.map(|level| (level, shader.compile(level)));
    let kernels = modules[0].1.reflect().clspv.unwrap().kernels;
    assert_eq!(kernels.len(), source.matches("kernel void").count());
    let mut differences = Vec::new();
    for kernel in kernels {
        let given = [
            Argument::Buffer(vec![0; 1024]),
            Argument::Buffer(bytes_of(1..=256, i32::to_le_bytes)),
            Argument::Local(256),
        ];
        let arguments = given[..kernel.arguments.len()].to_vec();
        let launch =
            Launch { kernel: kernel.name, arguments, global_size: vec![8], local_size: vec![4], offset: Vec::new() };
        let wanted = integers(&reference.run(&launch).concat());
        assert!(wanted[..256].iter().any(|&value| value != 0), "`{}` writes nothing", launch.kernel);
        for (level, module) in &modules {
            let found = integers(&launch.run(module).unwrap().concat());
            let differs = |&at: &usize| found[at] != wanted[at];
            let describe = |at: usize| {
                format!("{} at {level}: word {at} is {:#x}, not {:#x}", launch.kernel, found[at], wanted[at])
            };
            differences.extend((0..wanted.len()).filter(differs).take(4).map(describe));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn pointers() {
    agrees_with_pocl(include_str!("pointers.cl"), "CL1.2");
}

/// A pointer with no address space may then point anywhere, so its type rules out no object.
#[test]
fn generic_pointers() {
    agrees_with_pocl(include_str!("pointers.cl"), "CL3.0");
}

#[test]
fn control_flow() {
    agrees_with_pocl(include_str!("control_flow.cl"), "CL1.2");
}

#[test]
fn values() {
    agrees_with_pocl(include_str!("values.cl"), "CL1.2");
}

#[test]
fn work_items_together() {
    agrees_with_pocl(include_str!("together.cl"), "CL3.0");
}
