//! What a word means and what type an operand has.
//!
//! The checker is asked first. Where it has nothing, as in a statement that does not parse or a branch
//! that is switched off, the word is looked up and the operand is followed part by part.

use sema::model::{EntityId, Filter, LexemeKind, Occurrence, TypeId, WordKind, Written};
use syntax::TextRange;

use super::{Program, is_function, is_type};

impl Program<'_> {
    /// What is written exactly at a lexeme. In a macro's body it may be several things.
    pub fn occurrences_at(&self, index: usize) -> Vec<Occurrence> {
        let range = self.text.range(index);
        let mut found = self.model.occurrences(self.file, TextRange::new(range.start, range.start));
        found.retain(|occurrence| occurrence.at.range == range && occurrence.written != Written::Pasted);
        found
    }

    /// The word at an offset, and what it means.
    pub fn name_at(&self, offset: u32) -> Option<(TextRange, EntityId)> {
        let index = self.text.word_at(offset)?;
        Some((self.text.range(index), self.meaning(index)?))
    }

    pub fn meaning(&self, index: usize) -> Option<EntityId> {
        if !self.text.is(index, LexemeKind::Word) {
            return None;
        }
        self.occurrences_at(index).first().map(|occurrence| occurrence.entity).or_else(|| self.look_up(index))
    }

    pub fn look_up(&self, index: usize) -> Option<EntityId> {
        let name = self.text.spelling(index);
        let is_named = |id: &EntityId| self.model.entity(*id).name == name;
        if let Some(qualified) = self.qualified_names(index) {
            return qualified.into_iter().find(is_named);
        }
        let visible = self.model.visible(self.file, self.text.range(index).start, Filter::new(name));
        let deepest = visible.into_iter().filter(|it| is_named(&it.entity)).max_by_key(|it| it.depth);
        deepest.map(|it| it.entity).or_else(|| self.model.builtin(name))
    }

    pub fn is_qualified(&self, index: usize) -> bool {
        matches!(self.text.before(index), "." | "->" | "::")
    }

    pub fn importable(&self, index: usize) -> Option<Vec<EntityId>> {
        self.model.importable(self.file, self.text.range(index.checked_sub(1)?).end)
    }

    /// What can stand at `index`, if a `.` or `::` comes before it, or it is in an import.
    pub fn qualified_names(&self, index: usize) -> Option<Vec<EntityId>> {
        if let Some(importable) = self.importable(index) {
            return Some(importable);
        }
        let owner = index.checked_sub(2);
        let names = match self.text.before(index) {
            "." => owner.and_then(|owner| self.operand_type(owner)).map(|ty| self.model.members(ty)),
            "->" => owner.and_then(|owner| self.pointee_type(owner)).map(|ty| self.model.members(ty)),
            "::" => owner.and_then(|owner| self.meaning(owner)).map(|owner| self.model.children(owner)),
            _ => return None,
        };
        Some(names.unwrap_or_default())
    }

    /// The `<` that a `>` closes, if they hold the arguments of a template.
    pub fn template_opener(&self, closer: usize) -> Option<usize> {
        let (mut index, mut depth) = (closer, 0);
        loop {
            match self.text.spelling(index) {
                ">" => depth += 1,
                "<" if depth == 1 => break,
                "<" if depth > 1 => depth -= 1,
                ")" | "]" if depth > 0 => index = self.text.partner(index)?,
                "(" | "[" | "{" | "}" | ";" | "=" | "&&" | "||" | "?" => return None,
                _ if depth == 0 => return None,
                _ => {}
            }
            index = index.checked_sub(1)?;
        }
        let name = self.text.before(index);
        let mut words = self.model.vocabulary().sections.iter().flat_map(|section| &section.words);
        let is_template = words.any(|word| word.suffix == "<>" && word.text == name)
            || self
                .meaning(index.checked_sub(1)?)
                .map(|id| self.model.entity(id))
                .is_some_and(|it| is_type(&it) || is_function(&it));
        is_template.then_some(index)
    }

    /// The word that ends at `last`, or whose template arguments do.
    pub fn word_ending_at(&self, last: usize) -> Option<usize> {
        let word = if self.text.spelling(last) == ">" { self.template_opener(last)?.checked_sub(1)? } else { last };
        let is_keyword = || self.model.vocabulary().word(WordKind::Keyword, self.text.spelling(word)).is_some();
        (self.text.is(word, LexemeKind::Word) && (!is_keyword() || self.is_qualified(word))).then_some(word)
    }

    /// Where the operand starts that ends at `last`: a name, a literal or parentheses, and then any
    /// members, indices and calls.
    pub fn operand_start(&self, last: usize) -> Option<usize> {
        let mut index = last;
        loop {
            index = match self.text.spelling(index) {
                "]" => self.text.partner(index)?.checked_sub(1)?,
                ")" => {
                    let opener = self.text.partner(index)?;
                    let Some(callee) = opener.checked_sub(1).and_then(|it| self.word_ending_at(it)) else {
                        return Some(opener);
                    };
                    callee
                }
                ">" => self.word_ending_at(index)?,
                _ if self.text.is(index, LexemeKind::Punctuation) => return None,
                _ if self.is_qualified(index) => index.checked_sub(2)?,
                _ => return Some(index),
            }
        }
    }

    pub fn operand_type(&self, last: usize) -> Option<TypeId> {
        self.expression_type(self.operand_start(last)?, last)
    }

    fn pointee_type(&self, last: usize) -> Option<TypeId> {
        self.model.ty(self.operand_type(last)?).element
    }

    /// Of the lexemes from `first` through `last`.
    pub fn expression_type(&self, first: usize, last: usize) -> Option<TypeId> {
        let checked = self.model.type_of(self.place(self.text.span(first, last)));
        checked.or_else(|| self.operand_start(last).filter(|&start| start == first).and_then(|_| self.followed(last)))
    }

    fn followed(&self, last: usize) -> Option<TypeId> {
        let named = |word| self.model.entity(self.meaning(word)?).ty;
        match self.text.spelling(last) {
            "]" => self.model.ty(self.operand_type(self.text.partner(last)?.checked_sub(1)?)?).element,
            ")" => {
                let opener = self.text.partner(last)?;
                match opener.checked_sub(1).and_then(|it| self.word_ending_at(it)) {
                    Some(callee) => {
                        self.call(opener).and_then(|call| self.best_result(&call)).or_else(|| named(callee))
                    }
                    None => (opener + 1 < last).then(|| self.expression_type(opener + 1, last - 1))?,
                }
            }
            ">" => named(self.word_ending_at(last)?),
            letters if self.text.before(last) == "." => {
                let owner = self.operand_type(last.checked_sub(2)?)?;
                if let Some(vector) = self.model.ty(owner).vector {
                    return vector.swizzled.get(letters.len().checked_sub(1)?).copied();
                }
                let mut members = self.model.members(owner).into_iter().map(|member| self.model.entity(member));
                members.find(|member| member.name == letters)?.ty
            }
            _ if self.text.before(last) == "->" => self.model.entity(self.look_up(last)?).ty,
            _ => named(last),
        }
    }
}
