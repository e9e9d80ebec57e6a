//! WESL's `import` and naga_oil's `#import`.

use std::path::Path;

use super::Reader;
use crate::wgsl::TokenKind;
use crate::{Symbol, TextRange, codes};

/// Each import holds its whole path, so this bounds memory as well as recursion.
const MAX_SEGMENTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// A file's path keeps its quotes.
    pub name: Symbol,
    pub range: TextRange,
}

/// One name that is brought into scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// Empty for a word in an import that does not parse.
    pub path: Vec<Segment>,
    /// The alias, or else the last segment.
    pub name: Segment,
    /// With `@publish`, others can import it from here.
    pub is_published: bool,
}

/// A place in an import where a segment stands or could be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// Where the word or punctuation before it ends.
    pub after: u32,
    /// The segments that lead to it.
    pub parents: Vec<Segment>,
}

impl Reader<'_> {
    pub(super) fn starts_import(&self, keyword: usize) -> bool {
        self.pieces.starts_line(keyword) || matches!(self.pieces.before(keyword), ";" | "{" | ")" | "else" | "publish")
    }

    pub(super) fn import_statement(&mut self, keyword: usize) -> usize {
        if self.has_declarations {
            self.complain(codes::INVALID_DIRECTIVE, keyword, keyword + 1, "an import must come before all else");
        }
        let mut parser = Parser::new(self, keyword, false);
        if parser.tree().is_none() {
            parser.recover();
        } else if !parser.eat(";") {
            parser.fail(codes::MISSING_TOKEN, "expected `;`");
        }
        let end = parser.position;
        self.mark(keyword, end);
        end
    }

    pub(super) fn import_directive(&mut self, keyword: usize) -> usize {
        let mut parser = Parser::new(self, keyword, true);
        let mut parsed = parser.tree();
        while parsed.is_some() && (parser.eat(",") || parser.eat(";")) && !parser.peek().is_empty() {
            parsed = parser.tree();
        }
        if parsed.is_some() && !parser.peek().is_empty() {
            parser.fail(codes::SYNTAX, "expected the end of the line");
        }
        parser.recover();
        parser.position
    }
}

struct Parser<'r, 'a> {
    reader: &'r mut Reader<'a>,
    position: usize,
    is_directive: bool,
    is_published: bool,
    open_braces: usize,
    path: Vec<Segment>,
}

impl<'r, 'a> Parser<'r, 'a> {
    fn new(reader: &'r mut Reader<'a>, keyword: usize, is_directive: bool) -> Self {
        let is_published = reader.pieces.before(keyword) == "publish";
        Parser { reader, position: keyword + 1, is_directive, is_published, open_braces: 0, path: Vec::new() }
    }

    /// Empty where the import must have ended.
    fn peek(&self) -> &'a str {
        let (pieces, index) = (&self.reader.pieces, self.position);
        let text = pieces.text(index);
        let is_keyword = TokenKind::of_word(text).is_keyword() && pieces.text(index + 1) != "::";
        let starts_other = is_keyword || matches!(text, "import" | "@" | "#");
        let is_over = pieces.starts_line(index) && (starts_other || (self.is_directive && self.open_braces == 0));
        if is_over { "" } else { text }
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.position += usize::from(is_next);
        is_next
    }

    fn fail(&mut self, code: &'static crate::Code, message: &str) {
        let is_shown = code == codes::SYNTAX && !self.peek().is_empty();
        self.reader.complain(code, self.position, self.position + usize::from(is_shown), message);
    }

    fn at_name(&self) -> bool {
        !self.peek().is_empty() && self.reader.pieces.is_word(self.position)
    }

    fn take(&mut self) -> Segment {
        let segment = Segment { name: Symbol::new(self.peek()), range: self.reader.pieces.range(self.position) };
        self.position += 1;
        segment
    }

    fn name(&mut self) -> Option<Segment> {
        if !self.at_name() {
            self.fail(codes::SYNTAX, "expected a name");
            return None;
        }
        Some(self.take())
    }

    fn note_slot(&mut self) {
        let after = self.reader.pieces.range(self.position - 1).end;
        self.reader.out.slots.push(Slot { after, parents: self.path.clone() });
    }

    fn tree(&mut self) -> Option<()> {
        let outer = self.path.len();
        loop {
            self.note_slot();
            if self.path.len() + self.open_braces >= MAX_SEGMENTS {
                self.fail(codes::LIMIT_EXCEEDED, &format!("this import has more than {MAX_SEGMENTS} levels"));
                return None;
            } else if self.eat("{") {
                self.group()?;
                break;
            }
            let is_file = self.is_directive && self.path.is_empty() && self.peek().starts_with('"');
            let segment = if is_file { self.take() } else { self.name()? };
            self.path.push(segment);
            if !self.eat("::") {
                self.leaf(segment)?;
                break;
            }
        }
        self.path.truncate(outer);
        Some(())
    }

    fn group(&mut self) -> Option<()> {
        self.open_braces += 1;
        loop {
            if self.peek() == "}" {
                self.note_slot();
                break;
            }
            self.tree()?;
            // naga_oil takes a `;` for a `,`.
            if !(self.eat(",") || (self.is_directive && self.eat(";"))) {
                break;
            }
        }
        if !self.eat("}") {
            self.fail(codes::MISSING_TOKEN, if self.at_name() { "expected `,`" } else { "expected `}`" });
            return None;
        }
        self.open_braces -= 1;
        Some(())
    }

    fn leaf(&mut self, last: Segment) -> Option<()> {
        let name = if self.eat("as") {
            self.name()?
        } else if self.is_directive && self.open_braces == 0 && self.at_name() {
            return self.listed_items();
        } else if let Some(file) = last.name.as_str().strip_prefix('"') {
            let stem = Path::new(file.trim_end_matches('"')).file_stem().unwrap_or_default();
            Segment { name: Symbol::new(&stem.to_string_lossy()), ..last }
        } else {
            last
        };
        self.reader.out.imports.push(Import { path: self.path.clone(), name, is_published: self.is_published });
        Some(())
    }

    /// naga_oil's older form, `#import module first, second`.
    fn listed_items(&mut self) -> Option<()> {
        while self.at_name() {
            self.note_slot();
            let name = self.take();
            let path = [&self.path[..], &[name]].concat();
            self.reader.out.imports.push(Import { path, name, is_published: false });
            self.eat(",");
        }
        Some(())
    }

    /// Skips the rest of a broken import. Any word in it may have been meant as a name.
    fn recover(&mut self) {
        while !self.peek().is_empty() && !self.eat(";") {
            match self.peek() {
                "{" => self.open_braces += 1,
                "}" => self.open_braces = self.open_braces.saturating_sub(1),
                _ => {}
            }
            let (is_name, name) = (self.at_name(), self.take());
            self.reader.out.imports.extend(is_name.then_some(Import { path: Vec::new(), name, is_published: false }));
        }
    }
}
