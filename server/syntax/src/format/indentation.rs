//! The margin of each line.

use rustc_hash::FxHashMap;

use super::branches::Branches;
use super::layout::{Gap, Layout, Margin};
use super::{Bracket, Directive, Family, Kind, Lexeme, Role};

/// The state inside one pair of brackets. It is `Copy` so that `#else` can go back to it at no cost.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// Items are parted by commas here; elsewhere there are statements.
    is_list: bool,
    open: Option<usize>,
    /// The margin of the closing bracket.
    outer: Margin,
    /// The margin of statements or items.
    inner: Margin,
    is_under_case: bool,
    /// The last lexeme, or pair of brackets, came straight after a label.
    follows_label: bool,
    previous: Option<usize>,
    /// The margin of the statement or item in progress, and the lexeme that starts its line.
    statement: Margin,
    statement_start: Option<usize>,
    /// The innermost `if` that an `else` would belong to.
    open_if: Option<usize>,
    /// What a continued line may line up with: the value after `=` or `return`, the `=`, the `?`.
    anchors: [Option<usize>; 3],
}

struct Indenter<'l, 'o> {
    layout: &'l mut Layout<'o>,
    lexemes: &'o [Lexeme<'o>],
    frame: Frame,
    branches: Branches<Frame>,
    /// The frame around each opening bracket.
    outside: FxHashMap<usize, Frame>,
    /// Each `if`'s margin, and the one that was open before it.
    ifs: FxHashMap<usize, (Margin, Option<usize>)>,
    /// The margin of the current line.
    line: Margin,
    /// The last code that started a line.
    code_line: usize,
}

pub(super) fn decide(layout: &mut Layout) {
    let (lexemes, indent) = (&layout.outline.lexemes[..], layout.indent);
    let mut indenter = Indenter {
        layout,
        lexemes,
        frame: Frame::default(),
        branches: Branches::default(),
        outside: FxHashMap::default(),
        ifs: FxHashMap::default(),
        line: Margin::default(),
        code_line: 0,
    };
    let (mut column, mut next_code) = (0, 0);
    for (index, lexeme) in lexemes.iter().enumerate() {
        while next_code < index || lexemes.get(next_code).is_some_and(Lexeme::is_comment) {
            next_code += 1;
        }
        if lexeme.starts_line {
            indenter.start_line(index, next_code);
        }
        column = match indenter.layout.gaps[index] {
            Gap::AsWritten => indent.column_after(column, lexeme.gap),
            Gap::Spaces(spaces) => column.saturating_add(spaces),
            Gap::NewLine(margin) => margin.columns(indent),
        };
        indenter.layout.columns[index] = column;
        column = indent.column_after(column, lexeme.text);
        if let Kind::Directive(directive) = lexeme.kind {
            indenter.branches.follow(directive, &mut indenter.frame);
        } else if lexeme.is_code() {
            indenter.pass(index);
            if lexeme.starts_line {
                indenter.code_line = index;
            }
        }
    }
}

/// WESL's `@else` is an attribute.
fn is_else(lexeme: &Lexeme) -> bool {
    lexeme.text == "else" && lexeme.role == Role::Keyword
}

impl Indenter<'_, '_> {
    fn deeper(&self, margin: Margin) -> Margin {
        margin.deeper(self.layout.indent)
    }

    fn written(&self, index: usize) -> u32 {
        self.layout.written_columns[index]
    }

    fn start_line(&mut self, index: usize, next_code: usize) {
        let margin = match self.lexemes[index].kind {
            Kind::Directive(directive) => self.directive_margin(index, directive),
            Kind::LineComment | Kind::BlockComment => Some(self.comment_margin(index, next_code)),
            _ => Some(self.code_margin(index, self.written(index))),
        };
        self.line = margin.unwrap_or_default();
        if self.layout.gaps[index] != Gap::AsWritten {
            self.layout.gaps[index] = margin.map_or(Gap::AsWritten, Gap::NewLine);
        }
    }

    /// A directive that is indented with the code of a block moves with it. Others stay where they are.
    fn directive_margin(&self, index: usize, directive: Directive) -> Option<Margin> {
        let frame = match directive {
            Directive::Else | Directive::EndIf => self.branches.at_start().unwrap_or(&self.frame),
            _ => &self.frame,
        };
        let moves = frame.open.is_some() && self.written(index) > 0 && !self.lexemes[index].text.contains(['\n', '\r']);
        match self.written(index) {
            0 => Some(Margin::default()),
            _ => moves.then(|| self.body(frame)),
        }
    }

    fn comment_margin(&self, index: usize, next: usize) -> Margin {
        let column = self.written(index);
        let Some(code) = self.lexemes.get(next).filter(|next| next.is_code()) else {
            return self.under_comment(index).unwrap_or_else(|| self.body(&self.frame));
        };
        let text = self.lexemes[index].text;
        if column == 0 && (text.starts_with("//\t") || text.starts_with("//  ")) {
            // Code that was commented out, with its indentation after the slashes.
            return Margin::default();
        }
        let is_with_code = !code.starts_line || column == self.written(next);
        match code.role {
            _ if !is_with_code && let Some(margin) = self.under_comment(index) => margin,
            Role::Close(_) if code.starts_line => self.body(&self.frame),
            _ if !is_with_code && self.is_label(next) => self.body(&self.frame),
            _ => self.code_margin(next, if code.starts_line { self.written(next) } else { column }),
        }
    }

    /// The margin of a comment that carries on one from the end of the line above.
    fn under_comment(&self, index: usize) -> Option<Margin> {
        let above = index.checked_sub(1).filter(|&above| self.lexemes[above].kind == Kind::LineComment)?;
        let carries_on = self.lexemes[index].line_breaks == 1
            && self.written(above) == self.written(index)
            && (!self.lexemes[above].starts_line || self.line.spaces > 0);
        self.line.padded_to(self.layout.columns[above], self.layout.indent).filter(|_| carries_on)
    }

    /// The margin of a new statement or item.
    fn body(&self, frame: &Frame) -> Margin {
        if frame.is_under_case { self.deeper(frame.inner) } else { frame.inner }
    }

    fn is_label(&self, index: usize) -> bool {
        let lexeme = &self.lexemes[index];
        self.layout.outline.family == Family::C && lexeme.starts_statement && matches!(lexeme.text, "case" | "default")
    }

    fn code_margin(&self, index: usize, column: u32) -> Margin {
        let (frame, lexeme) = (&self.frame, &self.lexemes[index]);
        if matches!(lexeme.role, Role::Close(_)) {
            return frame.outer;
        }
        if frame.is_list {
            return self.item_margin(index, column);
        }
        let previous = frame.previous.map(|previous| &self.lexemes[previous]);
        let opens_body = matches!(lexeme.role, Role::Open(Bracket::Block | Bracket::Members | Bracket::Values));
        let is_access = matches!(lexeme.text, "public" | "private" | "protected")
            && self.lexemes.get(index + 1).is_some_and(|colon| colon.role == Role::LabelColon);
        let is_flush = column <= self.written(self.code_line);
        match previous {
            _ if is_access => frame.outer,
            _ if self.is_label(index) => frame.inner,
            _ if is_else(lexeme) => self.open_if().map_or(self.body(frame), |(margin, _)| margin),
            // The braces of a `case`, and a `break` after them, may be level with it.
            Some(previous) if opens_body && previous.role == Role::LabelColon && is_flush => frame.statement,
            Some(previous) if lexeme.text == "break" && previous.text == "}" && is_flush && frame.follows_label => {
                frame.statement
            }
            _ if lexeme.starts_statement => self.body(frame),
            _ if opens_body => frame.statement,
            _ if self.continues(index) => self.continued(column, self.deeper(frame.statement)),
            // An `else if` on two lines, as when a directive comes between.
            Some(previous) if is_else(previous) && lexeme.text == "if" && is_flush => frame.statement,
            Some(previous)
                if previous.role == Role::Close(Bracket::Header) || is_else(previous) || previous.text == "do" =>
            {
                self.deeper(frame.statement)
            }
            // After an attribute, a layout, a return type, or a macro that needs no semicolon.
            _ => frame.statement,
        }
    }

    fn open_if(&self) -> Option<(Margin, Option<usize>)> {
        self.ifs.get(&self.frame.open_if?).copied()
    }

    /// Whether a line break before the lexeme falls inside an expression or a declaration.
    fn continues(&self, index: usize) -> bool {
        let joins = |lexeme: &Lexeme| match lexeme.role {
            Role::Binary | Role::Assignment | Role::Access | Role::SemanticColon | Role::TemplateOpen => true,
            Role::Separator => lexeme.text == "," && !self.frame.is_list,
            _ => false,
        };
        let lexeme = &self.lexemes[index];
        joins(lexeme)
            || self.frame.previous.map(|previous| &self.lexemes[previous]).is_some_and(|previous| {
                joins(previous)
                    || (previous.role == Role::TypeColon && lexeme.text != "{")
                    || (previous.role == Role::Keyword && !matches!(previous.text, "else" | "do"))
            })
    }

    /// Under the anchor that the author lined the line up with, or else `plain`.
    fn continued(&self, column: u32, plain: Margin) -> Margin {
        let anchors = || self.frame.anchors.into_iter().flatten();
        let exact = anchors().find(|&anchor| self.written(anchor) == column);
        let anchor = exact.or_else(|| anchors().find(|&anchor| self.is_roughly_under(anchor, column, plain)));
        anchor.map_or(plain, |anchor| self.lined_up(self.layout.columns[anchor], plain))
    }

    /// Renaming, or another tab width, leaves a line a little way from what it was lined up with.
    fn is_roughly_under(&self, anchor: usize, column: u32, plain: Margin) -> bool {
        const SLACK: u32 = 3;
        self.written(anchor).abs_diff(column) <= SLACK && column > plain.columns(self.layout.indent) + SLACK
    }

    fn lined_up(&self, column: u32, plain: Margin) -> Margin {
        let (frame, indent) = (&self.frame, self.layout.indent);
        let base = if frame.is_list { frame.outer } else { frame.statement };
        base.padded_to(column, indent).filter(|_| column != plain.columns(indent)).unwrap_or(plain)
    }

    fn item_margin(&self, index: usize, column: u32) -> Margin {
        let (frame, lexeme) = (&self.frame, &self.lexemes[index]);
        let Some(open) = frame.open else { return frame.inner };
        let first = &self.lexemes[open + 1];
        let hangs = first.starts_line || first.kind == Kind::LineComment;
        let mut margin = frame.inner;
        if !hangs && (column > self.written(open) || self.is_roughly_under(open + 1, column, margin)) {
            let is_padded = first.kind == Kind::Number && self.lexemes[open].text == "(";
            let start = if is_padded { self.layout.columns[open] + 1 } else { self.layout.columns[open + 1] };
            margin = self.lined_up(start, margin);
        }
        if self.continues(index) {
            let is_deeper = frame.statement_start.is_some_and(|start| column > self.written(start));
            return self.continued(column, if is_deeper { self.deeper(margin) } else { margin });
        }
        // A number keeps its place beside the signs of other rows.
        margin.spaces += u32::from(lexeme.kind == Kind::Number && self.layout.is_beside_sign(index));
        margin
    }

    fn pass(&mut self, index: usize) {
        let lexeme = &self.lexemes[index];
        if let Role::Close(_) = lexeme.role {
            self.frame = lexeme.partner.and_then(|open| self.outside.get(&open)).copied().unwrap_or_default();
            self.frame.previous = Some(index);
            return;
        }
        self.note_statement(index);
        let follows_head = self.frame.previous.is_some_and(|previous| {
            self.lexemes[previous].role == Role::Assignment || self.lexemes[previous].text == "return"
        });
        let [value, assignment, question] = &mut self.frame.anchors;
        if follows_head && !lexeme.starts_line {
            value.get_or_insert(index);
        }
        match lexeme.text {
            _ if lexeme.role == Role::Assignment => *assignment = Some(index),
            "?" if !lexeme.starts_line => *question = Some(index),
            "if" => {
                self.ifs.insert(index, (self.frame.statement, self.frame.open_if));
                self.frame.open_if = Some(index);
            }
            _ => {}
        }
        let previous = self.frame.previous.replace(index);
        self.frame.follows_label = previous.is_some_and(|previous| self.lexemes[previous].role == Role::LabelColon);
        if let Role::Open(bracket) = lexeme.role {
            self.outside.insert(index, self.frame);
            let outer =
                if matches!(bracket, Bracket::Block | Bracket::Members) { self.frame.statement } else { self.line };
            let (is_list, inner) = (bracket != Bracket::Block, self.deeper(outer));
            self.frame = Frame { is_list, open: Some(index), outer, inner, statement: inner, ..Frame::default() };
        }
    }

    fn note_statement(&mut self, index: usize) {
        let lexeme = &self.lexemes[index];
        let follows_separator =
            self.frame.previous.is_some_and(|previous| self.lexemes[previous].role == Role::Separator);
        if is_else(lexeme) {
            let (margin, outer_if) = self.open_if().unwrap_or((self.body(&self.frame), None));
            (self.frame.statement, self.frame.open_if) = (margin, outer_if);
        } else if lexeme.starts_statement {
            self.frame.is_under_case |= self.is_label(index) && self.frame.open.is_some();
            // `case 0: {` and `a; if (b) {` go by the line that they share.
            let shares_line = !lexeme.starts_line && self.frame.previous.is_some();
            self.frame.statement = if shares_line { self.line } else { self.code_margin(index, self.written(index)) };
            (self.frame.open_if, self.frame.anchors) = (None, [None; 3]);
        } else if lexeme.starts_line && !self.continues(index) {
            (self.frame.statement, self.frame.statement_start) = (self.line, Some(index));
            self.frame.anchors = [None; 3];
        } else if self.frame.is_list && follows_separator {
            self.frame.anchors = [None; 3];
        }
    }
}
