//! What Shadertoy, three.js and Flutter add to the GLSL that they are given.

use rustc_hash::FxHashSet;
use syntax::{Source, Symbol, TokenKind};

use crate::{Db, File, HostPreset, Stage};

const SHADERTOY: &str = include_str!("../../../grammar/hosts/shadertoy.glsl");
const SHADERTOY_MAIN: &str = include_str!("../../../grammar/hosts/shadertoy-main.glsl");
const THREE: &str = include_str!("../../../grammar/hosts/three.glsl");
const THREE_VERTEX: &str = include_str!("../../../grammar/hosts/three-vertex.glsl");
const FLUTTER: &str = include_str!("../../../grammar/hosts/flutter.glsl");

pub(crate) const FLUTTER_HEADER: &str = "flutter/runtime_effect.glsl";

pub mod codes {
    syntax::codes! {
        /// The file includes a chunk that three.js supplies when it runs. Unknown names are not reported, and it cannot be compiled.
        HOST_INCLUDE: Note = "host-include";
    }
}

pub(crate) fn mentions(source: &Source, word: &str) -> bool {
    let word = Symbol::new(word);
    // Entry points are usually last.
    source.tokens().rev().any(|token| token.text == word)
}

/// The path in each `#include <...>`.
fn angled_includes(source: &Source) -> impl Iterator<Item = String> {
    source.outer_directives().filter_map(|directive| match directive.as_slice() {
        [include, open, path @ .., _] if include.is_word("include") && open.spelling() == "<" => {
            Some(path.iter().map(|token| token.spelling()).collect())
        }
        _ => None,
    })
}

/// three.js names its chunks with a bare word.
pub(crate) fn is_chunk(path: &str) -> bool {
    path.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric())
}

/// The host that a file's text betrays.
pub(crate) fn detect(source: &Source, states_version: bool) -> HostPreset {
    if angled_includes(source).any(|path| path == FLUTTER_HEADER) {
        return HostPreset::Flutter;
    }
    if lacks_only_main(source) {
        return HostPreset::Shadertoy;
    }
    // Both hosts write the `#version` themselves.
    if states_version {
        return HostPreset::None;
    }
    let words: FxHashSet<Symbol> = source.tokens().map(|token| token.text).collect();
    let has = |word: &str| words.contains(&Symbol::new(word));
    let declared = std::cell::LazyCell::new(|| declared_names(source, true));
    let lacks = |names: &[&str]| names.iter().any(|name| has(name) && !declared.contains(&Symbol::new(name)));
    let has_inputs = || source.tokens().any(|it| it.is_word("attribute") || (it.is_word("in") && it.is_unindented()));
    let has_chunk = || {
        let mut includes = source.tokens().zip(source.tokens().skip(1)).zip(source.tokens().skip(3));
        includes.any(|((include, open), close)| {
            include.is_word("include") && open.spelling() == "<" && close.spelling() == ">"
        })
    };
    if !has("main") {
        if lacks(&["iResolution", "iTime"]) { HostPreset::Shadertoy } else { HostPreset::None }
    } else if lacks(&[
        "projectionMatrix",
        "modelViewMatrix",
        "modelMatrix",
        "viewMatrix",
        "normalMatrix",
        "cameraPosition",
    ]) || (has("gl_Position") && lacks(&["position"]) && !has_inputs())
        || (has("include") && has_chunk())
    {
        HostPreset::Three
    } else if lacks(&["iResolution", "iTime"]) {
        HostPreset::Shadertoy
    } else {
        HostPreset::None
    }
}

/// Whether the file has Shadertoy's entry point, and leaves the real one to the host.
pub(crate) fn lacks_only_main(source: &Source) -> bool {
    !mentions(source, "main") && mentions(source, "mainImage")
}

/// The words that follow a type or `#define`. Unless `at_any_depth`, only those that a global would clash with.
pub(crate) fn declared_names(source: &Source, at_any_depth: bool) -> FxHashSet<Symbol> {
    let tokens: Vec<_> = source.tokens().collect();
    let (mut names, mut hides) = (FxHashSet::default(), Vec::new());
    let mut is_in_list = false;
    for (index, pair) in tokens.windows(2).enumerate() {
        let (token, next) = (pair[0], pair[1]);
        let is_word_before = |back: usize, word| index.checked_sub(back).is_some_and(|at| tokens[at].is_word(word));
        match token.spelling() {
            // The members of a block are globals too, unless it has a name of its own.
            "{" => hides.push(!is_word_before(2, "uniform") && !is_word_before(2, "buffer")),
            "(" => hides.push(true),
            "}" | ")" => _ = hides.pop(),
            ";" => is_in_list = false,
            _ => {}
        }
        let is_global = hides.len() < 2 && !hides.contains(&true);
        let follows_type = token.kind == TokenKind::Word && !next.starts_line && !token.is_word("return");
        let continues_list = is_in_list && token.spelling() == ",";
        if next.kind == TokenKind::Word
            && (is_global || at_any_depth)
            && (follows_type || (continues_list && is_global))
        {
            names.insert(next.text);
            is_in_list = true;
        }
    }
    names
}

/// Less the variables that the shader declares itself, as one that is also run elsewhere does.
fn without(text: &str, declared: &FxHashSet<Symbol>) -> String {
    let is_kept = |paragraph: &&str| {
        let name = paragraph.trim_end().strip_suffix(';').and_then(|it| it.rsplit(' ').next()?.split('[').next());
        !(paragraph.starts_with("///") && name.is_some_and(|name| declared.contains(&Symbol::new(name))))
    };
    text.split_inclusive("\n\n").filter(is_kept).collect()
}

pub(crate) fn flutter_header(db: &dyn Db) -> File {
    db.built_in("runtime_effect.glsl", FLUTTER)
}

/// What comes before the shader.
pub(crate) fn preludes(db: &dyn Db, host: HostPreset, stage: Option<Stage>, declared: &FxHashSet<Symbol>) -> Vec<File> {
    let file = |name, text| db.built_in(name, &without(text, declared));
    match host {
        HostPreset::None => Vec::new(),
        HostPreset::Shadertoy => vec![file("shadertoy.glsl", SHADERTOY)],
        HostPreset::Three if stage == Some(Stage::Vertex) => {
            vec![file("three.glsl", THREE), file("three-vertex.glsl", THREE_VERTEX)]
        }
        HostPreset::Three => vec![file("three.glsl", THREE)],
        HostPreset::Flutter => vec![flutter_header(db)],
    }
}

/// What comes after it.
pub(crate) fn epilogue(db: &dyn Db, host: HostPreset, source: &Source) -> Option<File> {
    (host == HostPreset::Shadertoy && lacks_only_main(source))
        .then(|| db.built_in("shadertoy-main.glsl", SHADERTOY_MAIN))
}
