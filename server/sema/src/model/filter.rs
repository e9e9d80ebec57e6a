//! Which names are worth sending for the letters that were typed.

/// It passes a name that has the typed letters in their order and in any case, as the most lenient of editors' filters
/// does. The default passes all.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    typed: &'a str,
    letters: Letters,
    /// The only letter typed, if it must start a word of the name.
    initial: Option<u8>,
}

/// Which of `a` to `z` a name has, in either case. Kept beside a long list of names, it spares reading most of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Letters(u32);

impl Letters {
    pub fn of(name: &str) -> Letters {
        let places = name.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase() - b'a');
        Letters(places.fold(0, |set, place| set | 1 << place))
    }
}

impl Filter<'_> {
    pub fn new(typed: &str) -> Filter<'_> {
        Filter { typed, letters: Letters::of(typed), initial: None }
    }

    /// For a list that is asked for again at the next letter. Most names have any one letter somewhere.
    pub fn while_typing(typed: &str) -> Filter<'_> {
        let initial = <[u8; 1]>::try_from(typed.as_bytes()).ok().map(|[only]| only).filter(u8::is_ascii_alphabetic);
        Filter { initial, ..Filter::new(typed) }
    }

    pub fn passes(self, name: &str) -> bool {
        if let Some(initial) = self.initial {
            return starts_a_word(initial, name.as_bytes());
        }
        self.typed.chars().try_fold(name, |rest, wanted| Some(&rest[end_of_first(wanted, rest)?..])).is_some()
    }

    /// The same, for a name whose letters are known.
    pub fn passes_known(self, name: &str, letters: Letters) -> bool {
        self.letters.0 & !letters.0 == 0 && self.passes(name)
    }
}

/// A capital does, and so does whatever follows no letter.
fn starts_a_word(wanted: u8, name: &[u8]) -> bool {
    let is_start = |at: usize| name[at].is_ascii_uppercase() || !name[..at].last().is_some_and(u8::is_ascii_alphabetic);
    (0..name.len()).any(|at| name[at].eq_ignore_ascii_case(&wanted) && is_start(at))
}

fn end_of_first(wanted: char, name: &str) -> Option<usize> {
    if wanted.is_ascii() {
        return name.bytes().position(|letter| letter.eq_ignore_ascii_case(&(wanted as u8))).map(|at| at + 1);
    }
    let lower = |letter: char| letter.to_lowercase().next();
    name.char_indices().find(|&(_, letter)| lower(letter) == lower(wanted)).map(|(at, letter)| at + letter.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn while_typing_a_lone_letter_must_start_a_word() {
        let names = ["sqrt", "gl_PointSize", "light_strength", "to2s", "cos", "isubpassInput"];
        let passed = |typed| names.map(|name| Filter::while_typing(typed).passes(name));
        assert_eq!(passed("s"), [true, true, true, true, false, false]);
        assert_eq!(passed("S"), passed("s"));
        assert_eq!(passed("su"), [false, false, false, false, false, true]);
        assert_eq!(passed("_"), [false, true, true, false, false, false]);
    }

    #[test]
    fn the_letters_must_come_in_order_and_in_any_case() {
        let cases = [
            ("", "sqrt", true),
            ("fc", "gl_FragCoord", true),
            ("_F2", "gl_frag2", true),
            ("qs", "sqrt", false),
            ("ss", "sqrt", false),
            ("sx", "sqrt", false),
            ("Ét", "décalage_t", true),
            ("ée", "eé", false),
        ];
        for (typed, name, expected) in cases {
            let filter = Filter::new(typed);
            assert_eq!([filter.passes(name), filter.passes_known(name, Letters::of(name))], [expected; 2], "{typed}");
        }
    }
}
