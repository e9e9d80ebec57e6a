//! Shaders among other files: includes, headers, configuration, hosts, and whole trees.

mod aliases;
mod builds;
mod configuration;
mod hosts;
mod includes;
mod several_stages;
mod trees;

use crate::support::Project;

/// Each of `check`'s diagnostics as `file:line severity code`.
fn findings(project: &Project, arguments: &str) -> Vec<String> {
    let describe = |it: &serde_json::Value| {
        let [file, severity, code] = ["file", "severity", "code"].map(|key| it[key].as_str().unwrap());
        format!("{}:{} {severity} {code}", file.replace('\\', "/"), it["line"])
    };
    project.check(arguments).1.iter().map(describe).collect()
}

const NONE: [&str; 0] = [];

/// A fragment shader with these lines at its top, from line 2, that outputs `value`.
fn shader(top: &str, value: &str) -> String {
    format!("#version 450\n{top}\nlayout(location = 0) out float result;\nvoid main() {{ result = {value}; }}\n")
}

/// The number that such a shader outputs.
#[track_caller]
fn result(project: &Project, arguments: &str) -> String {
    let listing = project.output(&format!("compile --emit spvasm {arguments}"));
    listing.lines().find_map(|line| line.split_once("OpConstant %float ")).unwrap().1.to_owned()
}
