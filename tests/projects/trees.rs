use serde_json::{Value, json};

use super::{findings, shader};
use crate::support::Project;

#[test]
fn a_walk_passes_over_what_is_ignored_or_excluded() {
    let project = Project::new(&[(".gitignore", "out/\n*.gen.frag"), ("shaderlens.toml", "exclude = 'vendor'")]);
    let names = ["a.frag", "b.gen.frag", "out/c.frag", "src/vendor/d.frag", "node_modules/e.frag", ".cache/f.frag"];
    names.iter().for_each(|name| project.write(name, shader("", "typo")));
    assert_eq!(findings(&project, "."), ["a.frag:4 error unknown-name"]);
    assert_eq!(findings(&project, "src/vendor/d.frag").len(), 1, "a file that is named is checked");
    assert_eq!(project.run("fmt --check --indent 2 src").status, 2, "there is nothing to format");
}

#[test]
fn the_nearest_rule_decides_and_none_reaches_into_another_repository() {
    let project = Project::new(&[
        (".gitignore", "*.gen.frag\r\n[\r\n/src/top.frag\r\n"),
        ("src/keep/.gitignore", "!*.gen.frag\nb.frag"),
        ("src/keep/.ignore", "!b.frag"),
        ("src/own/.git/info/exclude", "b.frag"),
    ]);
    let kept = ["src/keep/a.gen.frag", "src/keep/b.frag", "src/keep/top.frag", "src/own/a.gen.frag"];
    for name in kept.iter().chain(&["src/later/a.gen.frag", "src/own/b.frag", "src/top.frag", "src/z.gen.frag"]) {
        project.write(name, shader("", "typo"));
    }
    let expected = kept.map(|name| format!("{name}:4 error unknown-name"));
    assert_eq!(findings(&project, "."), expected);
    assert_eq!(findings(&project, "src"), expected);
    assert_eq!(findings(&project, "src/own"), expected[3..]);
}

#[cfg(unix)]
#[test]
fn an_ignore_file_that_is_a_pipe_is_not_read() {
    let project = Project::new(&[("src/a.frag", &shader("", "typo")), (".git/info/x", "")]);
    project.tool("mkfifo .gitignore .git/info/exclude src/.ignore");
    assert_eq!(findings(&project, "src"), ["src/a.frag:4 error unknown-name"]);
}

#[test]
fn many_files_are_reported_in_order() {
    let project = Project::new(&[("bad.glsl", "float f() { return typo; }")]);
    let names: Vec<_> = (100..300).map(|number| format!("s{number}.frag")).collect();
    names.iter().for_each(|name| project.write(name, shader("#include \"bad.glsl\"", "other")));
    let own = names.iter().map(|name| format!("{name}:4 error unknown-name"));
    assert_eq!(
        findings(&project, "."),
        ["bad.glsl:1 error unknown-name".to_owned()].into_iter().chain(own).collect::<Vec<_>>()
    );
}

#[test]
fn sarif_names_rules_and_places_from_the_root() {
    let project = Project::new(&[("my shaders/a.frag", &shader("float twice;\nfloat twice;", "1.0"))]);
    let outcome = project.run("check --format sarif .");
    let log: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((outcome.status, &log["version"], &result["level"]), (1, &json!("2.1.0"), &json!("error")));
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    let expected = json!({
        "artifactLocation": { "uri": "my%20shaders/a.frag", "uriBaseId": "SRCROOT" },
        "region": { "startLine": 3, "startColumn": 7, "endLine": 3, "endColumn": 12 },
    });
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 2);
}
