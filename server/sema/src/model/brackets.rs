//! Which bracket closes which, in code that may be half written.

const NONE: i32 = 0;

/// Tokens are given by their index.
#[derive(Clone, Debug, Default)]
pub struct Brackets {
    /// How far on each token's partner and parent are.
    links: Vec<[i32; 2]>,
    /// Each bracket that is still open, with its partner's character and whether it may hold a `;`.
    open: Vec<(i32, u8, bool)>,
    follows_for: bool,
}

impl<'a> FromIterator<&'a str> for Brackets {
    fn from_iter<T: IntoIterator<Item = &'a str>>(spellings: T) -> Brackets {
        let spellings = spellings.into_iter();
        let mut brackets = Brackets { links: Vec::with_capacity(spellings.size_hint().0), ..Brackets::default() };
        spellings.for_each(|spelling| brackets.push(spelling.as_bytes()));
        brackets
    }
}

impl Brackets {
    /// Takes the next token. A `;` or a `}` ends the parentheses that were left open before it.
    #[inline]
    pub(super) fn push(&mut self, spelling: &[u8]) {
        let (index, first) = (self.links.len() as i32, spelling.first().copied().unwrap_or(0));
        let mut partner = NONE;
        if matches!(first, b';' | b'}' | b')' | b']') {
            let is_abandoned = |&mut (_, closer, holds_statements): &mut (i32, u8, bool)| match first {
                b';' => !holds_statements,
                b'}' => closer != b'}',
                _ => false,
            };
            while self.open.pop_if(is_abandoned).is_some() {}
            if let Some((opener, ..)) = self.open.pop_if(|(_, closer, _)| *closer == first) {
                (self.links[opener as usize][0], partner) = (index - opener, opener - index);
            }
        }
        self.links.push([partner, self.open.last().map_or(NONE, |&(parent, ..)| parent - index)]);
        match first {
            b'(' => self.open.push((index, b')', self.follows_for)),
            b'[' => self.open.push((index, b']', false)),
            b'{' => self.open.push((index, b'}', true)),
            _ => {}
        }
        self.follows_for = spelling == b"for";
    }

    pub(super) fn clear(&mut self) {
        self.links.clear();
        self.open.clear();
        self.follows_for = false;
    }

    fn link(&self, index: usize, which: usize) -> Option<usize> {
        Some(self.links.get(index)?[which]).filter(|&link| link != NONE).map(|link| (index as i32 + link) as usize)
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        self.link(index, 0)
    }

    /// The opening bracket that a token stands inside. A bracket is not inside itself or its partner.
    pub fn parent(&self, index: usize) -> Option<usize> {
        self.link(index, 1)
    }

    /// The opening brackets around a token, innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(index), |&inner| self.parent(inner))
    }
}
