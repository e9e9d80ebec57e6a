use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Anchor, Source, TextRange, TokenRange};

/// Files named by their index.
struct Numbered(Vec<Source>);

impl Includer for Numbered {
    fn resolve(&mut self, _: FileId, path: &str, _: bool) -> Result<Found, Missing> {
        let index: usize = path.parse().map_err(|_| (crate::codes::MISSING_INCLUDE, format!("no {path}")))?;
        Ok(Found { file: FileId(index as u32), source: self.0[index].clone(), true_spelling: None })
    }

    fn name(&self, file: FileId) -> String {
        file.0.to_string()
    }
}

fn run(sources: &[Source]) -> Preprocessed {
    preprocess(FileId(0), &sources[0], &Macros::default(), &mut Numbered(sources.to_vec()))
}

fn run_texts(texts: &[&str]) -> Preprocessed {
    run(&texts.iter().map(|text| Source::new(text)).collect::<Vec<_>>())
}

fn items(output: &Preprocessed) -> Vec<String> {
    let spell = |tokens: &[crate::Token]| tokens.iter().map(|token| token.spelling()).collect::<Vec<_>>().join(" ");
    output.items.iter().map(|(_, item)| spell(&item.tokens)).collect()
}

#[track_caller]
fn expands(text: &str, expected: &str) {
    let output = run_texts(&[text]);
    assert_eq!(output.problems, []);
    assert_eq!(items(&output).join(" "), expected);
}

fn codes(texts: &[&str]) -> Vec<&'static str> {
    run_texts(texts).problems.iter().map(|problem| problem.code.name).collect()
}

#[test]
fn rescans_without_recursing() {
    expands("#define A A + B\n#define B A\nA", "A + A");
    expands("#define F(x) x G\n#define G(y) [y]\nF(1)(2) F", "1 [ 2 ] F");
    expands("#define ID(x) x\n#define SELF SELF!\nID(ID(SELF))", "SELF !");
}

#[test]
fn pastes_and_quotes_arguments_unexpanded() {
    expands("#define N 3\n#define CAT(a, b) a##b\n#define VEC(n) CAT(vec, n)\nCAT(x, N) VEC(N)", "xN vec3");
    expands("#define J(a, b, c) (a ## b ## c)\nJ(, , z) J(x, , z) J(, , ) J(+, =, )", "( z ) ( xz ) ( ) ( += )");
    expands("#define S(x) #x\nS(a  + \"b\")", r#""a + \"b\"""#);
    expands("#define V(f, ...) f(__VA_ARGS__)\nV(g) V(g, 1, (2, 3))", "g ( ) g ( 1 , ( 2 , 3 ) )");
}

#[test]
fn arguments_may_span_chunks_and_directives() {
    expands("#define TWICE(s) s s\nTWICE(\na;\n#if 0\nb;\n#endif\nc;\n)", "a ; c ; a ; c ;");
}

#[test]
fn takes_one_branch() {
    expands("#define A 2\n#if A < 2\nx\n#elif defined(A) && !defined B\ny\n#else\nz\n#endif", "y");
    expands("#if 0\n#if 1 / 0\n#bogus\n#else\nx\n#endif\n#elif 1 || 1 / 0\ny\n#endif", "y");
}

#[test]
fn line_directive_renumbers() {
    expands("__LINE__\n#line 10 * 4 7\n__LINE__ __FILE__\n__LINE__", "1 40 7 41");
}

#[test]
fn reports_each_mistake_once() {
    assert_eq!(codes(&["#if 1\n"]), ["unbalanced-conditional"]);
    assert_eq!(codes(&["#endif\n"]), ["unbalanced-conditional"]);
    assert_eq!(codes(&["#if 1 +\n#endif\n"]), ["invalid-directive"]);
    assert_eq!(codes(&["#define A 1\n#define A 1\n#define A 2\n"]), ["macro-redefined"]);
    assert_eq!(codes(&["#define F(a) a\nF(1, 2) F(3; x;"]), ["macro-use", "macro-use"]);
    assert_eq!(codes(&["#include \"gone\"\n"]), ["missing-include"]);
    assert_eq!(codes(&["#include \"1\"\n", "#include \"0\"\n"]), ["include-cycle"]);
}

#[test]
fn stops_an_expansion_that_explodes() {
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    assert_eq!(codes(&[&format!("{doubling}M40")]), ["limit-exceeded"]);
}

#[test]
fn guards_and_pragma_once_stop_a_second_read() {
    let root = "#include \"1\"\n#include <2>\n#include \"1\"\n#include \"2\"\n";
    let output = run_texts(&[root, "#pragma once\na;", "#ifndef G\n#define G\n#include \"2\"\nb;\n#endif"]);
    assert_eq!((items(&output), output.problems), (vec!["a ;".to_owned(), "b ;".to_owned()], vec![]));
}

#[test]
fn tokens_know_their_origin() {
    let text = "#define INNER 1\n#define ADD(x) x + INNER\nv = ADD(w);";
    let output = run_texts(&[text]);
    let origin = |index| {
        let found = output.locate(Anchor { item: output.items[0].0, tokens: TokenRange::single(index) }).unwrap();
        let names: Vec<_> = found.macros.iter().map(|definition| definition.name.as_str()).collect();
        (&text[found.at.range.start as usize..found.at.range.end as usize], names)
    };
    assert_eq!(origin(2), ("w", vec![]));
    assert_eq!(origin(4), ("ADD(w)", vec!["INNER", "ADD"]));
}

#[test]
fn replays_what_reads_no_changed_macro() {
    let (root, header) =
        (Source::new("#define A 1\n#include \"1\"\n"), Source::new("int a = A;\n#pragma apart\nint b = B;\n"));
    let before = run(&[root.clone(), header.clone()]);
    let after = run(&[root.edited(TextRange::new(10, 11), "2"), header]);
    let replayed: Vec<_> = before.runs.iter().zip(&after.runs).map(|(a, b)| Arc::ptr_eq(&a.run, &b.run)).collect();
    assert_eq!(replayed, [false, true, false, true, true]);
    assert_eq!(items(&after), ["int a = 2 ;", "int b = B ;"]);
}

#[test]
fn an_edit_of_a_header_preprocesses_one_group_again() {
    let text: String = (0..200).map(|n| format!("int v{n} = 0;\n")).collect();
    let (root, header, at) = (Source::new("#include \"1\"\n"), Source::new(&text), text.find("v100").unwrap() as u32);
    let before = run(&[root.clone(), header.clone()]);
    let after = run(&[root, header.edited(TextRange::new(at, at), "extra;\nint ")]);
    let is_new = |placed: &&output::PlacedRun| before.runs.iter().all(|old| !Arc::ptr_eq(&old.run, &placed.run));
    // The edit may split its group, or join it to the one before.
    assert!((1..=3).contains(&after.runs.iter().filter(is_new).count()));
    assert!((10..50).contains(&after.runs.len()), "{}", after.runs.len());
}

/// The items with their places, and the problems, whichever file they are in.
fn reading(output: &Preprocessed) -> impl PartialEq + std::fmt::Debug + use<> {
    let place = |index: usize| output.locate_in(index, TokenRange::single(0)).map(|it| it.at.range);
    let problems: Vec<_> = output.problems.iter().map(|it| (it.at.range, it.message.clone())).collect();
    (items(output), (0..output.items.len()).map(place).collect::<Vec<_>>(), problems)
}

const PIECES: &str = r"(int [a-e] = [AF1];\n|void f\(\) \{\n|\n\}\n|F\(|\)|__LINE__|\n#define A 2\n|\n#define F\(x\) x\n|\n#if A\n|\n#endif\n|/\*|\*/){0,12}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_edited_header_reads_as_a_fresh_root_does(edits in prop::collection::vec((0..600u32, 0..9u32, PIECES), 1..10)) {
        let (root, mut header) = (Source::new("#include \"1\"\n"), Source::new(&"int a = A;\nint b = 1;\nint c = 2;\n".repeat(4)));
        for (at, length, replacement) in edits {
            let start = at % (header.len() + 1);
            header = header.edited(TextRange::new(start, start + length), &replacement);
            prop_assert_eq!(reading(&run(&[root.clone(), header.clone()])), reading(&run_texts(&[&header.text()])));
        }
    }

    #[test]
    fn an_items_tokens_are_placed_together_as_they_are_one_by_one(before in PIECES, header in PIECES, after in PIECES) {
        let output = run_texts(&[&format!("{before}\n#include \"1\"\n{after}"), &header]);
        for (index, (_, item)) in output.items.iter().enumerate() {
            let place = |token| output.locate_in(index, TokenRange::single(token)).unwrap().at;
            prop_assert!(output.token_places(index).eq((0..item.tokens.len() as u32).map(place)));
        }
    }
}

#[test]
fn items_survive_unbalanced_braces() {
    let unclosed = run_texts(&["void f() {\n  if (a) {\n}\nvoid g() {\n}\n"]);
    assert_eq!(items(&unclosed), ["void f ( ) { if ( a ) { }", "void g ( ) { }"]);
    let closed_early = run_texts(&["void f() {\n  a;\n  }\n  b;\n}\nint c;\n"]);
    assert_eq!(items(&closed_early), ["void f ( ) { a ; } b ; }", "int c ;"]);
}
