//! Documentation: the comment above a declaration or after it, or the language's own for a built-in.

use sema::model::{Details, EntityId, Kind, Text, WordKind};
use syntax::TextRange;
use syntax::lines::{line_breaks, lines};

use super::{Program, is_builtin};

/// The comments that stand on lines of their own directly above `offset`.
fn comments_above(text: &Text, offset: u32) -> &[TextRange] {
    let end = text.comments.partition_point(|comment| comment.end <= offset);
    let mut next = offset;
    let adjoins = |comment: &&TextRange| {
        let gap = text.slice(TextRange::new(comment.end, std::mem::replace(&mut next, comment.start)));
        let before = text.slice(TextRange::new(text.line_start(comment.start), comment.start));
        gap.trim().is_empty() && line_breaks(gap).count() <= 1 && before.trim().is_empty()
    };
    &text.comments[end - text.comments[..end].iter().rev().take_while(adjoins).count()..end]
}

fn comment_after(text: &Text, offset: u32) -> &[TextRange] {
    let rest = &text.comments[text.comments.partition_point(|comment| comment.start < offset)..];
    let is_near = |comment: &TextRange| {
        let [before, after] = [(offset, comment.start), (comment.end, text.line_end(comment.end))];
        [before, after]
            .iter()
            .all(|&(start, end)| text.slice(TextRange::new(start, end)).chars().all(|c| " \t,".contains(c)))
    };
    &rest[..usize::from(rest.first().is_some_and(is_near))]
}

fn prose(text: &Text, comments: &[TextRange]) -> Option<String> {
    let lines = comments.iter().flat_map(|&comment| lines(text.slice(comment).trim_end_matches("*/"))).map(|line| {
        let line = line.trim().trim_start_matches(['/', '*', '!', '<']);
        line.strip_prefix(' ').unwrap_or(line).trim_end()
    });
    let is_rule = |line: &str| line.len() > 3 && line.chars().all(|character| "-=*#_".contains(character));
    let lines: Vec<&str> = lines.filter(|line| !is_rule(line) && !line.starts_with("shaderlens:")).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|prose| !prose.is_empty()).map(crate::markdown::comment)
}

impl Program<'_> {
    /// In Markdown.
    pub fn documentation(&self, id: EntityId, details: &Details) -> Option<String> {
        let (entity, vocabulary) = (self.model.entity(id), self.model.vocabulary());
        if is_builtin(&entity) {
            let word = |name: &str| vocabulary.sections.iter().flat_map(|it| &it.words).find(|it| it.text == name);
            let sentence = || match (entity.kind, entity.owner.map(|owner| self.model.ty(owner).name)) {
                (Kind::Swizzle, _) => Some(vocabulary.words(WordKind::Swizzle).next()?.documentation.to_owned()),
                (_, Some(owner)) => Some(format!("Part of `{owner}`. {}", word(&owner)?.documentation)),
                _ => Some(word(&entity.name)?.documentation.to_owned()),
            };
            return details.documentation.clone().or_else(sentence);
        }
        let written = self.model.declarations(id).into_iter().find_map(|declaration| {
            let (text, whole) = (self.in_file(declaration.whole.file).text, declaration.whole.range);
            prose(text, comments_above(text, whole.start)).or_else(|| prose(text, comment_after(text, whole.end)))
        });
        written.or_else(|| details.documentation.clone())
    }

    /// A declaration with the comments that belong to it, and its lines whole if it has them to itself.
    pub fn with_comments(&self, declaration: TextRange) -> TextRange {
        let text = self.text;
        let start = comments_above(text, declaration.start).first().map_or(declaration.start, |first| first.start);
        let end = comment_after(text, declaration.end).first().map_or(declaration.end, |last| last.end);
        let is_blank = |start, end| text.slice(TextRange::new(start, end)).trim().is_empty();
        if is_blank(text.line_start(start), start) && is_blank(end, text.line_end(end)) {
            TextRange::new(text.line_start(start), text.next_line_start(end))
        } else if text.slice(TextRange::new(0, start)).ends_with(' ') && text.string[end as usize..].starts_with(' ') {
            TextRange::new(declaration.start, declaration.end + 1)
        } else {
            declaration
        }
    }
}
