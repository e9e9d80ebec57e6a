//! What holds for any text, judged by the compiler's own lexer.

use ide::format::{Indent, format_range};
use ide::{Language, Source, TextRange};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::cases::{FILES, cases};
use crate::support::{edited, formatted, formatted_with};

const PIECES: &str = "a|Name|float|if|else|case|return|struct|template|1|1.|.5|1e|0xE|(|)|[|]|{|}|<|>|>>|=|+|-|--|*|/|&|\
                      .|,|;|:|::|?|@|#|\\|\"|'|é|//|/*|*/| | |   |\t|\n|\n|\n  |\r\n|\r|\\\n|\n#if A\n|\n#if 0\n|\
                      \n#else\n|\n#endif\n|\n#define A|// shaderlens-fmt off\n";

/// Each token, whether it starts a line, and in a directive whether a space comes before it.
fn tokens(text: &str) -> Vec<(&'static str, bool, bool)> {
    let mut in_directive = false;
    let describe = |token: syntax::Token| {
        in_directive = if token.starts_line { token.spelling() == "#" } else { in_directive };
        (token.spelling(), token.starts_line, in_directive && !token.starts_line && token.after_space)
    };
    Source::new(text).tokens().map(describe).collect()
}

fn check(text: &str, language: Language, indent: Indent, at: Index) -> Result<(), TestCaseError> {
    let output = formatted_with(text, language, indent);
    prop_assert_eq!(&formatted_with(&output, language, indent), &output);
    let offset = at.index(text.len() + 1) as u32;
    let in_part = edited(text, &format_range(text, language, indent, TextRange::new(offset, offset + 20)));
    for output in [output, in_part] {
        if language == Language::Wgsl {
            prop_assert_eq!(output.split_whitespace().collect::<String>(), text.split_whitespace().collect::<String>());
        } else {
            prop_assert_eq!(tokens(&output), tokens(text), "{:?} became {:?}", text, output);
        }
    }
    prop_assert!(ide::folding::folds(text, language).iter().all(|fold| fold.range.end as usize <= text.len()));
    let ranges = &ide::selection::selection_ranges(text, language, &[offset])[0];
    prop_assert!(ranges[0].start <= offset && offset <= ranges[0].end);
    prop_assert!(ranges.windows(2).all(|pair| pair[0] != pair[1] && pair[0].cover(pair[1]) == pair[1]));
    Ok(())
}

fn pieces(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES.split('|').collect::<Vec<_>>()), 0..most).prop_map(|pieces| pieces.concat())
}

fn samples() -> impl Strategy<Value = (Language, &'static str)> {
    let of_file = |&(language, file)| cases(file).into_iter().map(move |case| (language, case.before));
    select(FILES.iter().flat_map(of_file).collect::<Vec<_>>())
}

fn indents() -> impl Strategy<Value = Indent> {
    select(vec![Indent::default(), Indent::new(2, false), Indent::TAB])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_keeps_its_tokens(
        text in pieces(30), language in select(vec![Language::Hlsl, Language::Wgsl]), indent in indents(), at: Index,
    ) {
        check(&text, language, indent, at)?;
    }

    #[test]
    fn a_damaged_shader_keeps_its_tokens(
        (language, text) in samples(), damage in pieces(4), place: Index, indent in indents(), at: Index,
    ) {
        let (before, after) = text.split_at(place.index(text.len()));
        check(&[before, &damage, after].concat(), language, indent, at)?;
    }

    /// The formatter edits nothing if its passes do not settle, which the other properties would not notice.
    #[test]
    fn stray_spaces_never_stop_the_formatter((language, text) in samples(), places: [Index; 12]) {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        for place in places {
            let line = place.get_mut(&mut lines);
            line.insert(line.rfind(' ').filter(|_| place.index(1000) % 2 == 0).unwrap_or(0), ' ');
        }
        let output = formatted(&format!("x=1;\n{}", lines.join("\n")), language);
        prop_assert!(output.starts_with("x = 1;"), "{}", output);
    }
}
