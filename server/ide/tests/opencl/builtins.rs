//! Every overload's definition is free of mistakes, and each function makes a valid module.

use codegen::Optimisation;
use sema::builtins::Overload;
use sema::{Dialect, features};

use crate::support::{listing, on_large_stack, open, problems, validate};

fn each_function(mut visit: impl FnMut(&'static dyn Dialect, &'static [Overload])) {
    let (db, file) = open("a.cl", "", Default::default());
    let dialect = features(&db, file).dialect();
    let mut names: Vec<&str> = dialect.library().names().collect();
    names.sort_unstable();
    assert!(names.len() > 1000);
    for name in names {
        visit(dialect, &dialect.library().get(name).unwrap().overloads);
    }
}

#[test]
fn every_definition_checks() {
    fn check(overload: &'static Overload, seen: &mut Vec<*const Overload>) {
        let overload = overload.part.unwrap_or(overload);
        let Some(body) = overload.definition().filter(|_| !seen.contains(&std::ptr::from_ref(overload))) else {
            return;
        };
        assert!(body.problems.is_empty(), "{}({:?}): {:?}", overload.name, overload.parameters[0].ty, body.problems);
        seen.push(overload);
        for (_, target) in &body.references {
            if let sema::hir::Target::Builtin(callee) = target {
                check(callee, seen);
            }
        }
    }
    each_function(|_, overloads| overloads.iter().for_each(|overload| check(overload, &mut Vec::new())));
}

/// A kernel that calls it, with every argument coming from the host.
fn kernel(dialect: &dyn Dialect, overload: &Overload, number: usize) -> String {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (index, parameter) in overload.parameters.iter().enumerate() {
        let spelled = dialect.type_name(parameter.ty);
        let (declared, argument) = match spelled.as_str() {
            "memory_order" => (None, "memory_order_relaxed".to_owned()),
            "memory_scope" => (None, "memory_scope_work_group".to_owned()),
            _ if parameter.ty.is_opaque() || spelled.starts_with("local") || spelled.starts_with("global") => {
                (Some(spelled), format!("p{index}"))
            }
            _ if parameter.ty.is_pointer() => (Some(format!("global {spelled}")), format!("p{index}")),
            _ => (Some(format!("global {spelled} *")), format!("*p{index}")),
        };
        parameters.extend(declared.map(|ty| format!("{ty} p{index}")));
        arguments.push(argument);
    }
    let (call, result) = (format!("{}({})", overload.name, arguments.join(", ")), overload.result);
    let statement = if result.numeric().is_some() {
        format!("*(global {} *)out = {call}", dialect.type_name(result))
    } else {
        call
    };
    parameters.push("global uint *out".to_owned());
    format!("kernel void k{number}({}) {{ {statement}; }}\n", parameters.join(", "))
}

#[test]
fn every_function_compiles() {
    /// It shares no factor with the number of widths or of types, so the sample meets them all.
    const STRIDE: usize = 13;
    on_large_stack(|| {
        let mut kernels = Vec::new();
        each_function(|dialect, overloads| {
            let sample = overloads.iter().skip(kernels.len() % STRIDE.min(overloads.len().max(1))).step_by(STRIDE);
            let is_image = |overload: &&Overload| overload.recipe == "image";
            let chosen = sample.filter(|it| !is_image(it)).chain(overloads.iter().filter(is_image));
            for overload in chosen.filter(|it| it.recipe != "unsupported") {
                kernels.push(kernel(dialect, overload, kernels.len()));
            }
        });
        for text in kernels.chunks(40).map(<[String]>::concat) {
            let (db, file) = open("a.cl", &text, Default::default());
            assert_eq!(problems(&db, file), [], "{text}");
            let module = listing(&db, file, Optimisation::None).unwrap_or_else(|failure| panic!("{text}{failure:?}"));
            validate(&module, "vulkan1.3").unwrap_or_else(|complaint| panic!("{text}{complaint}"));
        }
    });
}
