//! Shaders that are checked together.

use crate::support::client::Client;

const VERTEX: &str = "#version 450
layout(location = 0) out vec3 normal;
void main() { normal = vec3(1); }
";
const FRAGMENT: &str = "#version 450
layout(location = 0) in vec3 normal;
layout(location = 0) out float shade;
void main() { shade = normal.x; }
";

#[test]
fn editing_one_stage_pushes_the_other_again() {
    let mut client = Client::new(&[("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    client.open("a.vert", VERTEX);
    client.open("a.frag", FRAGMENT);
    client.await_diagnostics("a.frag", 0);

    client.replace("a.vert", "vec3 normal;\nvoid main() { normal = vec3", "vec2 normal;\nvoid main() { normal = vec2");
    let warning = &client.await_diagnostics("a.frag", 1)[0];
    assert_eq!((&warning["code"], &warning["severity"]), (&"stage-type-mismatch".into(), &2.into()));
    let other_end = &warning["relatedInformation"][0]["location"];
    assert_eq!(other_end["uri"], client.uri("a.vert"));
    assert_eq!(other_end["range"], client.range_of("a.vert", "normal"));

    client.close("a.vert");
    client.await_diagnostics("a.frag", 0);
}

#[test]
fn a_sibling_that_appears_on_the_disk_is_noticed() {
    let mut client = Client::new(&[]);
    client.open("a.frag", FRAGMENT);
    client.await_diagnostics("a.frag", 0);
    client.project.write("a.vert", "#version 450\nvoid main() {}\n");
    assert_eq!(client.await_diagnostics("a.frag", 1)[0]["code"], "unwritten-input");
}
