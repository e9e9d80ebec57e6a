//! Which names are worth sending for the letters that were typed.

/// It passes a name that has the typed letters in their order and in any case, as the most lenient of editors' filters
/// does. The default passes all.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    typed: &'a str,
    letters: Letters,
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
        Filter { typed, letters: Letters::of(typed) }
    }

    pub fn passes(self, name: &str) -> bool {
        self.typed.chars().try_fold(name, |rest, wanted| Some(&rest[end_of_first(wanted, rest)?..])).is_some()
    }

    /// The same, for a name whose letters are known.
    pub fn passes_known(self, name: &str, letters: Letters) -> bool {
        self.letters.0 & !letters.0 == 0 && self.passes(name)
    }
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
