//! GLSL files that hold several stages, under `#ifdef VERTEX` or after `#pragma stage vertex`.
//!
//! The file itself is the root of the first stage. Each other stage has a *view* of it for its root.

use syntax::{Source, Symbol, TextRange, Token};

use crate::detect::{named_stage, stage_named};
use crate::{Db, File, Language, Stage, language, options};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sections {
    /// In the order of the text.
    pub stages: Vec<Stage>,
    /// What the host defines to choose each.
    pub macros: Vec<(Stage, Symbol)>,
    has_markers: bool,
}

/// `#pragma stage vertex`, `#shader vertex` or `#type vertex`, without the `#`.
fn marker(directive: &[Token]) -> Option<Stage> {
    let name = match directive {
        [pragma, key, name] if pragma.is_word("pragma") && key.is_word("stage") => name,
        [key, name] if key.is_word("shader") || key.is_word("type") => name,
        _ => return None,
    };
    stage_of_word(name.spelling())
}

fn stage_of_word(word: &str) -> Option<Stage> {
    match word.to_ascii_lowercase().replace('_', "").as_str() {
        "pixel" | "ps" => Some(Stage::Fragment),
        "cs" => Some(Stage::Compute),
        "tessevaluation" | "tessellationevaluation" => Some(Stage::TessEval),
        "tessellationcontrol" => Some(Stage::TessControl),
        other => stage_named(other),
    }
}

/// `VERTEX`, `_FRAGMENT_` and `COMPILING_VS` name a stage; `VERTEX_COLORS` does not.
fn stage_of_macro(name: &str) -> Option<Stage> {
    const FILLERS: [&str; 10] = ["", "GL", "SHADER", "STAGE", "PROGRAM", "TYPE", "COMPILE", "COMPILING", "BUILD", "IS"];
    let parts: String = name.split('_').filter(|part| !FILLERS.contains(part)).collect();
    let word = parts.strip_suffix("SHADER").unwrap_or(&parts);
    stage_of_word(word).filter(|_| !word.contains(char::is_lowercase) && name != "MESH")
}

/// The stage that a conditional tests for, its macro, and whether it tests that it is on.
fn test(directive: &[Token]) -> Option<(Stage, Symbol, bool)> {
    let (name, condition) = directive.split_first()?;
    let mut words = condition.iter().filter(|token| !matches!(token.spelling(), "defined" | "(" | ")" | "!"));
    let (Some(word), None, "if" | "ifdef" | "ifndef" | "elif") = (words.next(), words.next(), name.spelling()) else {
        return None;
    };
    let is_on = !name.is_word("ifndef") && condition.iter().all(|token| token.spelling() != "!");
    Some((stage_of_macro(word.spelling())?, word.text, is_on))
}

fn opposite(stage: Stage) -> Stage {
    if stage == Stage::Fragment { Stage::Vertex } else { Stage::Fragment }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    list.extend((!list.contains(&item)).then_some(item));
}

fn under_conditionals(source: &Source) -> Sections {
    let (tokens, mut sections) = (source.tokens().collect::<Vec<_>>(), Sections::default());
    // For each open conditional, the stage of this branch and of its `#else`.
    let mut open: Vec<(Option<Stage>, Option<Stage>)> = Vec::new();
    let (mut has_common_main, mut own_macros) = (false, Vec::new());
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        let Some((_, directive @ [name, ..])) = line.split_first().filter(|(hash, _)| hash.spelling() == "#") else {
            if line.iter().any(|token| token.is_word("main")) {
                match open.iter().find_map(|&(stage, _)| stage) {
                    Some(stage) => add(&mut sections.stages, stage),
                    None => has_common_main = true,
                }
            }
            continue;
        };
        let branches = test(directive).map_or((None, None), |(stage, name, is_on)| {
            add(&mut sections.macros, (stage, name));
            if is_on { (Some(stage), Some(opposite(stage))) } else { (Some(opposite(stage)), Some(stage)) }
        });
        match (name.spelling(), open.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => open.push(branches),
            ("elif", Some(last)) => *last = (branches.0, None),
            ("else", Some(last)) => *last = (last.1, None),
            ("endif", _) => _ = open.pop(),
            ("define", _) => own_macros.extend(directive.get(1).map(|token| token.text)),
            _ => {}
        }
    }
    if sections.stages.is_empty() && has_common_main {
        sections.macros.iter().for_each(|&(stage, _)| add(&mut sections.stages, stage));
        // One test is more likely a feature's switch.
        sections.stages.truncate(if sections.stages.len() > 1 { usize::MAX } else { 0 });
    }
    let is_self_made = sections.macros.iter().any(|(_, name)| own_macros.contains(name));
    if sections.stages.is_empty() || is_self_made { Sections::default() } else { sections }
}

#[salsa::tracked]
pub(crate) fn sections(db: &dyn Db, file: File) -> Sections {
    if let Some((whole, _)) = file.view_of(db) {
        return sections(db, whole).clone();
    }
    if language(db, file) != Language::Glsl {
        return Sections::default();
    }
    let (source, mut found, mut has_tests) = (file.source(db), Sections::default(), false);
    for directive in source.outer_directives() {
        marker(&directive).into_iter().for_each(|stage| add(&mut found.stages, stage));
        has_tests |= test(&directive).is_some();
    }
    found.has_markers = !found.stages.is_empty();
    if has_tests && !found.has_markers { under_conditionals(&source) } else { found }
}

/// The stage that the user's own macros choose, or else the first.
pub(crate) fn chosen_stage(db: &dyn Db, file: File) -> Option<Stage> {
    defined_stage(db, file).or_else(|| sections(db, file).stages.first().copied())
}

fn defined_stage(db: &dyn Db, file: File) -> Option<Stage> {
    let is_defined = |name: Symbol| options(db, file).defines.iter().any(|(defined, _)| name == defined.as_str());
    sections(db, file).macros.iter().find(|(_, name)| is_defined(*name)).map(|&(stage, _)| stage)
}

/// The roots of the programs in a file: just itself, unless it holds several stages and nothing chooses one.
#[salsa::tracked(returns(deref))]
pub fn stage_roots(db: &dyn Db, file: File) -> Vec<File> {
    let is_chosen = || {
        options(db, file).stage.is_some() || defined_stage(db, file).is_some() || named_stage(file.path(db)).is_some()
    };
    let others = sections(db, file).stages.iter().skip(1).filter(|_| !is_chosen());
    std::iter::once(file).chain(others.map(|&stage| db.view(file, stage))).collect()
}

/// The text that markers give to other stages than a root's.
pub fn other_stages_text(db: &dyn Db, root: File) -> Vec<TextRange> {
    let foreign = foreign_text(db, root, crate::settings(db, root).stage).into_iter();
    foreign.filter(|(_, is_marker)| !is_marker).map(|(range, _)| range).collect()
}

/// The markers, each with `true`, and the text after those of other stages.
fn foreign_text(db: &dyn Db, root: File, stage: Option<Stage>) -> Vec<(TextRange, bool)> {
    if !sections(db, root).has_markers {
        return Vec::new();
    }
    let source = root.source(db);
    let markers: Vec<_> =
        source.placed_directives().filter_map(|(line, words)| Some((line, marker(&words)?))).collect();
    let ends = markers.iter().skip(1).map(|(line, _)| line.start).chain([source.len()]);
    let parts = markers.iter().zip(ends).flat_map(|(&(line, marked), end)| {
        [Some((line, true)), (Some(marked) != stage).then_some((TextRange::new(line.end, end), false))]
    });
    parts.flatten().collect()
}

/// A root's text with [`foreign_text`] blanked, so that every offset stays.
pub(crate) fn own_source(db: &dyn Db, root: File, stage: Option<Stage>) -> Source {
    let (source, foreign) = (root.source(db), foreign_text(db, root, stage));
    if foreign.is_empty() {
        return source;
    }
    let mut bytes = source.text().into_bytes();
    for (range, _) in foreign {
        let part = &mut bytes[range.start as usize..range.end as usize];
        part.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    }
    Source::new(&String::from_utf8_lossy(&bytes))
}
