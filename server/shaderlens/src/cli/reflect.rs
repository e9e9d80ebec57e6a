//! `shaderlens reflect`.

use std::path::Path;

use ide::{Builtin, Optimisation, Place, Reflection, Request};
use serde::Serialize;
use serde_json::{Value, json};

use super::arguments::Reflect;
use super::session::{Session, uncancelled};
use super::{Fault, Status, compile, output};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    interface: Reflection,
    builtins: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sksl: Option<Value>,
}

pub fn run(arguments: &Reflect) -> Result<Status, Fault> {
    let mut session = Session::new(&arguments.source)?;
    let input = session.open_only(&arguments.file)?;
    let request = Request {
        optimisation: Optimisation::None,
        debug_root: Some(session.root.clone()),
        ..session.request(&input)?
    };
    let Some(job) = compile::job(&session, &input, request)? else { return Ok(Status::Failure) };
    let interface = job.reflect().map_err(|failure| Fault::of_failure(&input.name, failure))?;
    let builtins = interface.builtins.iter().map(|builtin| describe(builtin, &session.root)).collect();
    let sksl = uncancelled(session.host.snapshot().sksl_description(input.file))?.map(describe_sksl);
    let json = serde_json::to_string_pretty(&Report { interface, builtins, sksl }).map_err(Fault::internal)?;
    output::to_stdout(format!("{json}\n").as_bytes()).map(|()| Status::Success)
}

/// As `shaderlens/builtins` gives it. A module names its files from the folder that it was compiled in.
fn describe(builtin: &Builtin, root: &Path) -> Value {
    let location = |Place(file, [start_line, start, end_line, end]): &Place| {
        json!({
            "uri": crate::lsp::uri::from_path(&root.join(file)),
            "range": { "start": { "line": start_line, "character": start }, "end": { "line": end_line, "character": end } },
        })
    };
    let mut described = json!(builtin);
    described["uses"] = builtin.uses.iter().map(location).collect();
    described
}

fn describe_sksl(program: ide::sksl::Description) -> Value {
    let uniforms = program.uniforms.iter().map(|it| {
        json!({ "name": it.name, "type": it.ty, "count": it.count, "offset": it.offset, "size": it.size, "color": it.is_colour })
    });
    let children = program.children.iter().map(|it| json!({ "name": it.name, "type": it.ty, "binding": it.binding }));
    json!({
        "kind": program.effect.map_or("program", ide::Effect::name),
        "uniforms": uniforms.collect::<Vec<_>>(),
        "uniformSize": program.uniform_size,
        "children": children.collect::<Vec<_>>(),
        "needs": {
            "rtFlip": program.needs_rt_flip,
            "lastFragColor": program.needs_last_colour,
            "secondaryColor": program.needs_secondary_colour,
        },
    })
}
