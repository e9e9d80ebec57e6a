//! The views of a shader besides its listing: passes, control flow and interface. And a binary's text.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{BasicBlock, Failure, FileRange, FlowGraph, InterfaceNode, Optimisation, Request};
use serde_json::{Value, json};

use super::convert::Places;
use super::program::{self, Subject, invalid};
use super::rpc::{self, Error, ErrorCode, Reply};
use super::state::{Moment, Shared};
use super::tasks::Attempt;
use super::uri;

fn location(at: Option<FileRange>, places: &Places) -> Option<lsp::Location> {
    at.filter(|at| !places.sources.get(at.file).is_built_in).map(|at| places.location(at))
}

/// `shaderlens/passes`.
pub fn passes(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let (file, request) = program::read_options(shared, &params)?;
    let (shared, request) = (shared.clone(), Request { optimisation: Optimisation::None, ..request });
    let list = |shared: &Shared, moment: &Moment, subject: Subject| {
        let steps = subject.into_job(shared)?.steps(&moment.overtaken)?.into_iter().map(|step| {
            let [before, after] = step.sizes;
            json!({
                "pass": step.pass,
                "run": step.run,
                "description": step.description,
                "changed": step.changed,
                "instructions": { "before": before, "after": after },
            })
        });
        Ok(rpc::reply(steps.collect::<Vec<_>>()))
    };
    let refuse = |_: &Moment, reason| Err(ErrorCode::RequestFailed.with(reason));
    Ok(Box::new(move || program::attempt(&shared, (file, &request), |moment, it| list(&shared, moment, it), refuse)))
}

/// `shaderlens/controlFlow`.
pub fn control_flow(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let (file, request) = program::read_options(shared, &params)?;
    let (shared, request) = (shared.clone(), Request { source_map: true, ..request });
    Ok(Box::new(move || {
        let work = |moment: &Moment, subject: Subject| {
            let job = subject.into_job(&shared)?;
            let sources = job.sources.clone();
            let graphs = job.control_flow(&moment.overtaken)?;
            let places = Places::new(&shared.state.lock(), &sources);
            Ok(rpc::reply(json!({ "functions": graphs.iter().map(|it| graph(it, &places)).collect::<Vec<_>>() })))
        };
        program::attempt(&shared, (file, &request), work, |_, reason| {
            rpc::reply(json!({ "functions": [], "reason": reason }))
        })
    }))
}

fn graph(graph: &FlowGraph, places: &Places) -> Value {
    let block = |block: &BasicBlock| {
        let edges = block.edges.iter().map(|edge| json!({ "to": edge.to, "label": edge.label, "back": edge.is_back }));
        json!({
            "name": block.name,
            "instructions": block.instructions,
            "location": location(block.from, places),
            "edges": edges.collect::<Vec<_>>(),
        })
    };
    let blocks: Vec<Value> = graph.blocks.iter().map(block).collect();
    json!({ "name": graph.name, "entryPoint": graph.is_entry_point, "blocks": blocks })
}

/// `shaderlens/interface`.
pub fn interface(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let (file, request) = program::read_options(shared, &params)?;
    let (shared, request) = (shared.clone(), Request { optimisation: Optimisation::None, ..request });
    Ok(Box::new(move || {
        let work = |moment: &Moment, subject: Subject| {
            let (root, entry_point) = (subject.root, subject.request.entry_point.clone());
            let snapshot = || shared.state.lock().snapshot(None);
            let (mut nodes, reason) = match subject.into_job(&shared).and_then(ide::Job::reflect) {
                Ok(reflected) => {
                    let found = snapshot().interface(root, &reflected).map_err(|_| Failure::Cancelled)?;
                    let places = Places::new(&shared.state.lock(), &found.sources);
                    (found.value.iter().map(|it| node(it, &places)).collect(), None)
                }
                // The built-ins are known even so.
                Err(Failure::Uncompilable(reason)) => (Vec::new(), Some(reason)),
                Err(failure) => return Err(failure),
            };
            let builtins = snapshot().builtins(root, entry_point.as_deref()).map_err(|_| Failure::Cancelled)?;
            let places = Places::new(&shared.state.lock(), &builtins.sources);
            nodes.extend(InterfaceNode::of_builtins(&builtins.value, &builtins.sources).map(|it| node(&it, &places)));
            if moment.is_overtaken() {
                return Err(Failure::Cancelled);
            }
            Ok(tree(nodes, reason))
        };
        program::attempt(&shared, (file, &request), work, |_, reason| tree(Vec::new(), Some(reason)))
    }))
}

fn tree(nodes: Vec<Value>, reason: Option<String>) -> Reply {
    rpc::reply(reason.map_or_else(|| json!({ "nodes": nodes }), |reason| json!({ "nodes": nodes, "reason": reason })))
}

fn node(entry: &InterfaceNode, places: &Places) -> Value {
    json!({
        "kind": entry.kind,
        "label": entry.label,
        "detail": entry.detail,
        "unused": entry.is_unused,
        "location": location(entry.at, places),
        "children": entry.children.iter().map(|child| node(child, places)).collect::<Vec<_>>(),
    })
}

/// `shaderlens/disassemble`.
pub fn disassemble(params: Value) -> Result<Attempt, Error> {
    let file: lsp::Uri = rpc::params(params["uri"].clone())?;
    let path = uri::to_path(&file.0).filter(|path| path.is_file());
    let path = path.ok_or_else(|| invalid(format!("{} is not a file on the disk", file.0)))?;
    Ok(Box::new(move || {
        let text = ide::read_bytes(&path).and_then(|bytes| ide::disassemble(&bytes));
        Some(text.map_err(|reason| ErrorCode::RequestFailed.with(reason)).and_then(rpc::reply))
    }))
}
