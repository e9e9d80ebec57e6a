use crate::Dialect;
use crate::glsl::Glsl;

#[test]
fn every_declaration_parses_and_is_documented() {
    let library = Glsl.library();
    for line in &library.lines {
        assert!(library.parse(line, &mut Default::default()).is_some(), "malformed: {}", line.text);
        assert!(super::prose(line.comment).ends_with('.'), "undocumented: {}", line.text);
    }
}

#[test]
fn every_extension_that_a_built_in_needs_can_be_enabled() {
    let library = Glsl.library();
    for line in &library.lines {
        for name in super::Availability::parse(line.heading).unwrap().extensions.split_whitespace() {
            assert!(workspace::glsl::extensions().any(|(known, _)| known == name), "{name}");
        }
    }
}

#[test]
fn one_line_declares_a_family() {
    let overloads = &Glsl.library().get("min").unwrap().overloads;
    let instruction = |first: &str, second: &str| {
        let types = [first, second].map(|name| Glsl.type_named(name).unwrap().0);
        let found = overloads.iter().filter(|overload| overload.parameters.iter().map(|p| p.ty).eq(types));
        found.map(|overload| overload.instruction).collect::<Vec<_>>()
    };
    assert_eq!(instruction("vec3", "float"), ["FMin"]);
    assert_eq!(instruction("int", "int"), ["SMin"]);
    assert_eq!(instruction("u64vec2", "u64vec2"), ["UMin"]);
    assert!(instruction("float", "vec3").is_empty());
}
