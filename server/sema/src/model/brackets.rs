//! Which bracket closes which, in code that may be half written.

/// Tokens are given by their index.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Brackets {
    partners: Vec<Option<u32>>,
    parents: Vec<Option<u32>>,
}

impl Brackets {
    /// A `;` or a `}` ends the parentheses that were left open before it.
    pub fn new<'a>(spellings: impl Iterator<Item = &'a str>) -> Brackets {
        let mut brackets = Brackets::default();
        // Each open bracket with its partner's spelling, and whether it may hold a `;`.
        let mut open: Vec<(u32, &str, bool)> = Vec::new();
        let mut previous = "";
        for (index, spelling) in (0..).zip(spellings) {
            while open.last().is_some_and(|&(_, closer, holds_statements)| match spelling {
                ";" => !holds_statements,
                "}" => closer != "}",
                _ => false,
            }) {
                open.pop();
            }
            let opener = open.pop_if(|(_, closer, _)| *closer == spelling).map(|(opener, ..)| opener);
            if let Some(opener) = opener {
                brackets.partners[opener as usize] = Some(index);
            }
            brackets.partners.push(opener);
            brackets.parents.push(open.last().map(|&(parent, ..)| parent));
            match spelling {
                "(" => open.push((index, ")", previous == "for")),
                "[" => open.push((index, "]", false)),
                "{" => open.push((index, "}", true)),
                _ => {}
            }
            previous = spelling;
        }
        brackets
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        self.partners.get(index)?.map(|partner| partner as usize)
    }

    /// The opening bracket that a token stands inside. A bracket is not inside itself or its partner.
    pub fn parent(&self, index: usize) -> Option<usize> {
        self.parents.get(index)?.map(|parent| parent as usize)
    }

    /// The opening brackets around a token, innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(index), |&inner| self.parent(inner))
    }
}
