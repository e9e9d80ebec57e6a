//! Finds the entry points and their stages, from options, attributes, semantics and names.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use syntax::{Anchor, Problem, Severity, Symbol};
use workspace::hlsl::{Options, stage_of_name};
use workspace::{Db, File, Stage};

use super::demands::{Demand, Demands};
use super::stages;
use crate::call_graph::calls;
use crate::definitions::Signature;
use crate::entry_points::{EntryPoint, EntryPoints};
use crate::qualifiers::{Semantic, Storage};
use crate::queries::declarations;
use crate::types::Ty;
use crate::{codes, features};

pub(super) fn entry_points(db: &dyn Db, file: File) -> EntryPoints {
    let (options, calls) = (features(db, file).settings.hlsl, calls(db, file));
    let functions: Vec<&Arc<Signature>> = declarations(db, file)
        .filter_map(|declared| declared.function.as_ref())
        .filter(|function| function.receiver.is_none())
        .collect();
    let is_named = |function: &Signature, name: Symbol| {
        function.name == name || function.key.as_str().split('(').next() == Some(name.as_str())
    };
    let has_main = functions.iter().any(|function| function.name == "main");
    let wanted = options.entry_point.or((options.stage.is_some() && has_main).then(|| Symbol::new("main")));
    let for_patches: FxHashSet<Symbol> =
        functions.iter().filter_map(|hull| Some(hull.attribute("patchconstantfunc")?.text)).collect();
    let may_be_root = |function: &Signature| {
        wanted.is_some_and(|name| is_named(function, name))
            || function.name == "main"
            || !function.attributes.is_empty()
            || for_patches.contains(&function.name)
            || has_semantics(function)
    };
    let demands = &Demands::find(calls, functions.iter().filter(|it| may_be_root(it)).map(|it| it.key).collect());
    // One entry point may call another, but then the other's name says what it is.
    let called = calls.called();
    let is_helper = |function: &Signature| {
        for_patches.contains(&function.name)
            || (called.contains(&function.key) && stage_of_name(function.name.as_str()).is_none())
    };
    let (mut points, mut names) = (EntryPoints::default(), FxHashSet::default());
    for &function in &functions {
        let is_attributed = function.attribute("shader").is_some();
        let (stage, is_certain) = match wanted {
            _ if options.is_library && !is_attributed => continue,
            Some(name) if !options.is_library && (!is_named(function, name) || !points.found.is_empty()) => continue,
            Some(_) if !options.is_library => {
                (options.stage.or_else(|| stage_of(function, &options, demands)).or(Some(Stage::Fragment)), true)
            }
            _ if is_attributed
                || (stage_of_attributes(function, &options, demands).is_some() && !is_helper(function)) =>
            {
                (stage_of(function, &options, demands), is_attributed)
            }
            _ if function.name == "main" => (stage_of(function, &options, demands).or(Some(Stage::Fragment)), true),
            _ if !has_semantics(function) || is_helper(function) => continue,
            // `SkyPS.hlsl` is its `main`, whatever else its headers hold.
            _ if has_main && options.likely_stage.is_some() && stage_of_name(function.name.as_str()).is_none() => {
                continue;
            }
            _ => (stage_of(function, &options, demands), false),
        };
        let Some(stage) =
            stage.filter(|&stage| options.is_library || options.stage.is_none_or(|wanted| wanted == stage))
        else {
            points.problems.extend(unknown_stage(function));
            continue;
        };
        let (wrapper, problems) = stages::wrapper(db, file, function, stage, &functions, demands);
        // What only looks like an entry point may be a helper that nothing calls yet.
        let is_doubtful = !is_certain && stage_of_attributes(function, &options, demands).is_none();
        if (is_doubtful && problems.iter().any(|(_, problem)| problem.code.severity == Severity::Error))
            || !names.insert(function.name)
        {
            continue;
        }
        points.problems.extend(problems.into_iter().map(|(at, problem)| (Some(at), problem)));
        points.roots.extend(wrapper.roots(function));
        points.found.push(EntryPoint { function: function.clone(), stage, wrapper: Some(wrapper) });
    }
    let is_exported = |function: &&&Arc<Signature>| {
        function.qualifiers.storage == Storage::Output || (options.is_library && options.model.1 == 15)
    };
    points.roots.extend(functions.iter().filter(is_exported).map(|function| function.key));
    points
}

fn unknown_stage(function: &Signature) -> Option<(Option<Anchor>, Problem)> {
    let attribute = function.attribute("shader").filter(|attribute| named_stage(attribute.text).is_none())?;
    let (code, message) = match attribute.text.as_str() {
        "node" => (codes::NOT_SUPPORTED, "work graphs are not supported yet".to_owned()),
        other => (codes::INVALID_ENTRY_POINT, format!("`{other}` is not a stage")),
    };
    Some((Some(attribute.at), Problem::new(code, attribute.at.tokens, message)))
}

fn named_stage(name: Symbol) -> Option<Stage> {
    Some(match name.as_str() {
        "pixel" => Stage::Fragment,
        "hull" => Stage::TessControl,
        "domain" => Stage::TessEval,
        "amplification" => Stage::Task,
        "raygeneration" => Stage::RayGeneration,
        "anyhit" => Stage::AnyHit,
        "closesthit" => Stage::ClosestHit,
        other @ ("vertex" | "geometry" | "compute" | "mesh" | "intersection" | "miss" | "callable") => {
            other.parse().ok()?
        }
        _ => return None,
    })
}

fn stage_of_attributes(function: &Signature, options: &Options, demands: &Demands) -> Option<Stage> {
    let has = |name| function.attribute(name).is_some();
    let dispatches =
        || demands.of(function.key).iter().any(|it| matches!(it, Demand::Use(used) if used.stages == [Stage::Task]));
    Some(match () {
        _ if has("patchconstantfunc") || has("outputcontrolpoints") => Stage::TessControl,
        _ if has("domain") => Stage::TessEval,
        _ if has("maxvertexcount") => Stage::Geometry,
        _ if has("earlydepthstencil") => Stage::Fragment,
        _ if !has("numthreads") => return None,
        _ if has("outputtopology") => Stage::Mesh,
        _ if options.likely_stage == Some(Stage::Task) || dispatches() => Stage::Task,
        _ => Stage::Compute,
    })
}

fn stage_of(function: &Signature, options: &Options, demands: &Demands) -> Option<Stage> {
    if let Some(attribute) = function.attribute("shader") {
        return named_stage(attribute.text);
    }
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    semantics(function.result, function.qualifiers.semantic, &mut outputs);
    for parameter in &function.parameters {
        let list = if parameter.passing.copies_back() { &mut outputs } else { &mut inputs };
        semantics(parameter.ty, parameter.qualifiers.as_ref().and_then(|qualifiers| qualifiers.semantic), list);
    }
    let any =
        |list: &[Semantic], names: &[&str]| list.iter().any(|semantic| names.iter().any(|name| semantic.is(name)));
    let by_semantics = match () {
        _ if any(&outputs, &["SV_Target", "SV_Depth", "SV_DepthGreaterEqual", "SV_DepthLessEqual", "SV_Coverage"]) => {
            Some(Stage::Fragment)
        }
        _ if any(&outputs, &["SV_Position"]) || any(&inputs, &["SV_VertexID"]) => Some(Stage::Vertex),
        _ => None,
    };
    // Direct3D 9's semantics, and a pixel shader that writes nothing.
    let by_habit = match () {
        _ if any(&outputs, &["POSITION"]) => Some(Stage::Vertex),
        _ if any(&inputs, &["SV_Position", "VPOS", "SV_IsFrontFace"])
            || (!outputs.is_empty() && outputs.iter().all(|output| output.is("COLOR"))) =>
        {
            Some(Stage::Fragment)
        }
        _ => None,
    };
    let by_file = options.likely_stage.filter(|_| function.name == "main" || options.entry_point.is_some());
    let by_name =
        || stage_of_name(function.name.as_str()).filter(|stage| matches!(stage, Stage::Vertex | Stage::Fragment));
    let by_other_file = by_file.filter(|stage| !matches!(stage, Stage::Vertex | Stage::Fragment));
    stage_of_attributes(function, options, demands)
        .or(by_other_file)
        .or(by_semantics)
        .or(by_file)
        .or_else(by_name)
        .or(options.stage)
        .or(by_habit)
}

fn semantics(ty: Ty, own: Option<Semantic>, found: &mut Vec<Semantic>) {
    found.extend(own);
    for member in ty.innermost().as_struct().filter(|_| own.is_none()).into_iter().flat_map(|class| &class.members) {
        semantics(member.ty, member.qualifiers.semantic, found);
    }
}

fn has_semantics(function: &Signature) -> bool {
    let mut found = Vec::new();
    semantics(function.result, function.qualifiers.semantic, &mut found);
    for parameter in &function.parameters {
        semantics(parameter.ty, parameter.qualifiers.as_ref().and_then(|qualifiers| qualifiers.semantic), &mut found);
    }
    !found.is_empty()
}
