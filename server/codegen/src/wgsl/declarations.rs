//! A file's top-level declarations, found from its tokens, so also where it has errors.

use rustc_hash::FxHashMap;

use super::scan::Token;

pub(super) const KEYWORDS: [&str; 6] = ["fn", "struct", "alias", "const", "override", "var"];

pub(super) struct Declarations<'a> {
    /// Each with its attributes.
    pub all: Vec<&'a [Token<'a>]>,
    by_name: FxHashMap<&'a str, usize>,
}

impl<'a> Declarations<'a> {
    pub fn new(tokens: &'a [Token<'a>]) -> Declarations<'a> {
        let mut depth = 0usize;
        let is_last = |token: &Token| {
            match token.text {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && matches!(token.text, "}" | ";")
        };
        let all: Vec<_> = tokens.split_inclusive(is_last).collect();
        let by_name = all.iter().enumerate().filter_map(|(index, tokens)| Some((name(tokens)?, index))).collect();
        Declarations { all, by_name }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// For each declaration, whether one of the roots leads to it by name.
    pub fn reached_from(&self, is_root: impl Fn(&[Token]) -> bool) -> Vec<bool> {
        let mut reached: Vec<bool> = self.all.iter().map(|tokens| is_root(tokens)).collect();
        let mut pending: Vec<usize> = (0..reached.len()).filter(|&index| reached[index]).collect();
        while let Some(index) = pending.pop() {
            // After a `.` stands a member, and after a `@` an attribute.
            let names = self.all[index].windows(2).filter(|pair| !matches!(pair[0].text, "." | "@"));
            for &named in names.filter_map(|pair| self.by_name.get(pair[1].text)) {
                if !std::mem::replace(&mut reached[named], true) {
                    pending.push(named);
                }
            }
        }
        reached
    }
}

pub(super) fn name<'a>(declaration: &[Token<'a>]) -> Option<&'a str> {
    let mut rest = declaration.iter().map(|token| token.text).skip_while(|text| !KEYWORDS.contains(text)).skip(1);
    match rest.next()? {
        "<" => rest.skip_while(|&text| text != ">").nth(1),
        name => Some(name),
    }
}

pub(super) fn has_attribute(declaration: &[Token], attribute: &str) -> bool {
    declaration.windows(2).any(|pair| pair[0].text == "@" && pair[1].text == attribute)
}
