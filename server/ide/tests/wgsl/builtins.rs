//! Holds the declarations of the built-in functions against naga.

use sema::model::{Model, Signature};

use crate::{open, problems};

/// A call of an overload, with its variables settled for one scalar type.
fn shader(name: &str, signature: &Signature, scalar: &str) -> String {
    let format = if scalar == "f32" { "r32float" } else { "r32uint" };
    let access = if name.contains("Atomic") { "atomic" } else { "read_write" };
    let settled = |label: &str| {
        let label = label.replace(": T", ": vec3<S>").replace(": S", &format!(": {scalar}")).replace(": I", ": u32");
        let label = label.replace("<S>", &format!("<{scalar}>")).replace("<I>", "<i32>").replace("vecN", "vec3");
        label.replace("CxR", "2x3").replace("CxC", "3x3").replace("<F, A>", &format!("<{format}, {access}>"))
    };
    let (mut globals, mut locals, mut arguments) = (String::new(), String::new(), Vec::new());
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let label = settled(&parameter.label);
        let ty = label.split_once(": ").unwrap().1;
        match parameter.name.as_str() {
            "texture" | "sampler" => globals += &format!("@group(0) @binding({index}) var p{index}: {ty};"),
            "offset" | "component" | "lane" => locals += &format!("const p{index} = {ty}();"),
            _ => locals += &format!("var p{index}: {ty};"),
        }
        arguments.push(format!("p{index}"));
    }
    let call = format!("{name}({})", arguments.join(", "));
    let statement = match signature.label.split_once(" -> ").filter(|(_, result)| !result.starts_with("__")) {
        Some((_, result)) => format!("let result{} = {call}", settled(&format!(": {result}")).replace("RxC", "3x2")),
        None if signature.label.contains(" -> ") => format!("_ = {call}"),
        None => call,
    };
    format!("{globals} fn f() {{ {locals} {statement}; }}")
}

#[test]
fn naga_takes_each_overload_and_gives_it_the_same_result() {
    let (db, file) = open("");
    let model = sema::wgsl::model(&db, file);
    let mut rejected = Vec::new();
    for (id, name) in model.builtins().into_iter().map(|id| (id, model.entity(id).name)) {
        // Those with pointers or templates are among the cases.
        for signature in
            model.signatures(id).iter().filter(|it| !it.label.contains("ptr<") && !it.label.contains("<U>"))
        {
            let mut opened = ["f32", "u32", "bool"].into_iter().map(|scalar| open(&shader(&name, signature, scalar)));
            let (db, file) = opened.find(|(db, file)| problems(db, *file).is_empty()).expect(&signature.label);
            rejected.extend(codegen::wgsl::shader(&db, file).naga_error().map(|_| signature.label.clone()));
        }
    }
    assert_eq!(rejected, ["fn subgroupElect() -> bool"]);
}
