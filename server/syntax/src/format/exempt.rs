//! Finds the white space that must stay exactly as it is written.

use rustc_hash::FxHashSet;

use super::directive::function_macro;
use super::layout::{Gap, Layout};
use super::{Directive, Kind, Lexeme};

pub(super) fn mark(layout: &mut Layout) {
    let lexemes = &layout.outline.lexemes;
    let quoting_macros = quoting_macros(lexemes);
    let (mut is_off, mut quoted_until) = (false, 0);
    for (index, lexeme) in lexemes.iter().enumerate() {
        let previous = index.checked_sub(1).map(|previous| &lexemes[previous]);
        let touches_unknown = !lexeme.starts_line && lexeme.kind == Kind::Unknown
            || previous.is_some_and(|previous| {
                (previous.kind == Kind::Unknown && !lexeme.starts_line) || previous.text.ends_with('\\')
            });
        if is_off || index < quoted_until || lexeme.is_opaque || touches_unknown || lexeme.gap.contains('\\') {
            layout.gaps[index] = Gap::AsWritten;
        }
        is_off = switches_off(lexeme).unwrap_or(is_off);
        if lexeme.text == "(" && previous.is_some_and(|name| quoting_macros.contains(name.text)) {
            quoted_until = quoted_until.max(lexeme.partner.map_or(0, |close| close + 1));
        }
    }
    let ends_oddly = lexemes.last().is_some_and(|last| {
        let rest = &layout.outline.text[last.range.end as usize..];
        last.is_opaque || last.kind == Kind::Unknown || last.text.ends_with('\\') || rest.contains('\\')
    });
    if is_off || ends_oddly || (lexemes.is_empty() && layout.outline.text.contains('\\')) {
        layout.gaps[lexemes.len()] = Gap::AsWritten;
    }
}

/// What a comment such as `// shaderlens-fmt off` says, if it is one.
fn switches_off(lexeme: &Lexeme) -> Option<bool> {
    if !lexeme.is_comment() {
        return None;
    }
    let mut words = lexeme.text.split([' ', '\t', '/', '*', ':']).filter(|word| !word.is_empty());
    match (words.next()?, words.next()?) {
        ("shaderlens-fmt" | "clang-format", state @ ("on" | "off")) => Some(state == "off"),
        _ => None,
    }
}

/// `#x` makes a string of an argument, spaces included. Any macro may hand its arguments to one that does.
fn quoting_macros<'a>(lexemes: &[Lexeme<'a>]) -> FxHashSet<&'a str> {
    let definitions = lexemes.iter().filter(|lexeme| lexeme.kind == Kind::Directive(Directive::Define));
    let macros: Vec<_> = definitions.filter_map(|definition| function_macro(definition.text)).collect();
    let any_quotes = macros.iter().any(|(_, body)| body.split("##").any(|part| part.contains('#')));
    macros.iter().filter(|_| any_quotes).map(|&(name, _)| name).collect()
}
