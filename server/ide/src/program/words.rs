//! Which of the language's fixed words belong at a place.

use sema::model::{LexemeKind, Section, Word, WordKind};

use super::Program;

impl Program<'_> {
    /// The sections that are meant for the very place of the lexeme at `index`, in any stage.
    pub fn sections_at(&self, index: usize) -> Vec<&'static Section> {
        let (leader, container) = (self.leader(index), self.container(index));
        let is_here = |section: &&Section| {
            leader.is_some_and(|it| section.after.contains(&it))
                || container.is_some_and(|it| section.inside.contains(&it))
        };
        self.model.vocabulary().sections.iter().filter(is_here).collect()
    }

    /// The sections whose words stand wherever a name does.
    pub fn common_sections(&self) -> impl Iterator<Item = &'static Section> {
        self.model.vocabulary().sections.iter().filter(|section| {
            section.after.is_empty()
                && section.inside.is_empty()
                && !matches!(section.kind, WordKind::Swizzle | WordKind::Link)
        })
    }

    /// The lexeme's entry among the words that are meant for its very place.
    pub fn placed_word(&self, index: usize) -> Option<&'static Word> {
        let spelling = self.text.spelling(index);
        // Semantics and registers are numbered.
        let stem = spelling.trim_end_matches(|character: char| character.is_ascii_digit());
        let sections = self.sections_at(index);
        let named = |name: &str| sections.iter().flat_map(|it| &it.words).find(|it| it.text.eq_ignore_ascii_case(name));
        named(spelling).or_else(|| named(stem)).or_else(|| named("*"))
    }

    /// The token before, or before the list of words that the lexeme continues.
    fn leader(&self, index: usize) -> Option<&str> {
        let text = self.text;
        let mut first = index;
        while first >= 2 && text.before(first) == "," && text.is(first - 2, LexemeKind::Word) {
            first -= 2;
        }
        let leader = first.checked_sub(1)?;
        let counts = match text.spelling(leader) {
            "[" => leader == 0 || text.is(leader - 1, LexemeKind::Punctuation) && !self.may_be_indexed(leader - 1),
            ":" => first == index && !self.is_taken(leader),
            "#" | "@" => first == index,
            "::" => return Some(text.slice(text.span(leader.checked_sub(1)?, leader))),
            _ => true,
        };
        (counts || (text.spelling(leader) == "[" && self.starts_line(leader))).then(|| text.spelling(leader))
    }

    fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.text.line_end(self.text.range(index - 1).end) < self.text.range(index).start
    }

    /// After `]`, it depends on whether that ended an attribute.
    fn may_be_indexed(&self, last: usize) -> bool {
        match self.text.spelling(last) {
            "]" => self.text.partner(last).is_none_or(|opener| self.leader(opener + 1).is_none()),
            other => matches!(other, ")" | ">"),
        }
    }

    /// Whether a `:` belongs to `?`, to a label or to a list of bases.
    fn is_taken(&self, colon: usize) -> bool {
        let earlier = (0..colon).rev().map(|index| self.text.spelling(index));
        earlier
            .take_while(|it| !matches!(*it, ";" | "{" | "}" | "#"))
            .any(|it| matches!(it, "?" | "case" | "default" | "struct" | "class" | "enum"))
    }

    /// The word before the `(` or `<` whose list the lexeme starts an entry of.
    pub fn container(&self, index: usize) -> Option<&str> {
        let text = self.text;
        let (mut at, mut depth) = (index.checked_sub(1).filter(|_| matches!(text.before(index), "(" | "<" | ","))?, 0);
        loop {
            match text.spelling(at) {
                "(" if text.before(at) == "(" && text.before(at - 1) == "__attribute__" => {
                    return Some("__attribute__");
                }
                "(" => return Some(text.before(at)),
                "<" if depth == 0 && text.before(at) != "<" && text.spelling(at + 1) != "<" => {
                    return Some(text.before(at));
                }
                "<" if depth > 0 => depth -= 1,
                ">" => depth += 1,
                ")" | "]" => at = text.partner(at)?,
                "[" | "{" | "}" | ";" => return None,
                _ => {}
            }
            at = at.checked_sub(1)?;
        }
    }
}
