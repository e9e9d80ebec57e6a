//! No feature may panic, wherever the cursor is and wherever the typing stopped.

use ide::{File, Goal, HintKind, Host, TextRange};

use crate::case::Case;
use crate::{LANGUAGES, fixtures, read};

fn ask_everything(host: &Host, file: File, text: &str, offset: u32) {
    let is_in_text = |range: TextRange| text.get(range.start as usize..range.end as usize).is_some();
    let (ask, near) = (|| host.snapshot(), TextRange::new(offset.saturating_sub(40), offset));
    assert!(ask().hover(file, offset).unwrap().value.is_none_or(|hover| is_in_text(hover.range)));
    assert!(is_in_text(ask().completions(file, offset).unwrap().value.replaces));
    assert!(ask().occurrences(file, offset).unwrap().value.iter().all(|it| is_in_text(it.at.range)));
    assert!(ask().semantic_tokens(file, near).unwrap().value.iter().all(|token| is_in_text(token.range)));
    assert!(ask().fixes(file, near).unwrap().value.iter().all(|fix| is_in_text(fix.edit.at.range)));
    assert!(ask().symbols(file).unwrap().value.iter().all(|symbol| is_in_text(symbol.whole.range)));
    assert!(ask().swatches(file).unwrap().value.iter().all(|swatch| is_in_text(swatch.range)));
    let hints = [HintKind::ParameterName, HintKind::Type, HintKind::Binding, HintKind::Offset];
    assert!(ask().inlay_hints(file, near, &hints).unwrap().value.iter().all(|it| it.offset as usize <= text.len()));
    ask().signature_help(file, offset).unwrap();
    ask().go_to(file, offset, Goal::TypeDefinition).unwrap();
    ask().rename(file, offset, "main").unwrap();
    ask().callees(file, offset).unwrap();
}

#[test]
fn every_feature_answers_in_text_that_is_cut_short_or_has_a_hole() {
    /// A prime, so that the cuts fall in all parts of tokens.
    const STRIDE: usize = 53;
    for path in LANGUAGES.into_iter().flat_map(fixtures) {
        for mut case in Case::all(&read(&path)) {
            let (file, _, whole) = case.files[0].clone();
            let path = case.host.path(file).to_owned();
            for (number, (cut, _)) in whole.char_indices().step_by(STRIDE).enumerate() {
                let rest = if number % 2 == 0 { "" } else { &whole[whole.ceil_char_boundary(cut + 5)..] };
                let text = format!("{}{rest}", &whole[..cut]);
                case.host.set_text(&path, &text);
                ask_everything(&case.host, file, &text, cut as u32);
            }
        }
    }
}

#[test]
fn a_wide_selection_gets_the_fixes_of_its_first_diagnostics() {
    let text = format!("void main() {{ float value;\n{}}}", "valeu = 1.0;\n".repeat(100));
    let mut host = Host::new(ide::SourceOptions::default());
    let folder = tempfile::tempdir().unwrap();
    let file = host.set_text(&folder.path().join("a.frag"), &text);
    let fixed = |start| host.snapshot().fixes(file, TextRange::new(start, text.len() as u32)).unwrap().value.len();
    assert_eq!([fixed(0), fixed(text.len() as u32 - 10)], [32, 1]);
}
