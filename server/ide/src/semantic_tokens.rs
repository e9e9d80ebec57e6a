//! What each name is, for colouring, and which lines are switched off.

use sema::model::{Access, Entity, Written, encloses, touches};
use syntax::TextRange;
use workspace::File;

use crate::program::Program;
use crate::{Answer, Cancellable, Snapshot};

/// It lies on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub range: TextRange,
    /// `None` for a line that is switched off.
    pub meaning: Option<(Entity, Access)>,
}

impl Snapshot {
    /// Those that touch `range`, in order.
    pub fn semantic_tokens(self, file: File, range: TextRange) -> Cancellable<Answer<Vec<SemanticToken>>> {
        self.analyse(file, |program| merged(program.each_stage(|stage| semantic_tokens(stage, range))))
    }
}

/// A line is switched off only if it is in every stage.
fn merged(mut stages: Vec<Vec<SemanticToken>>) -> Vec<SemanticToken> {
    if stages.len() == 1 {
        return stages.remove(0);
    }
    let is_in = |tokens: &Vec<SemanticToken>, line: &SemanticToken| {
        tokens.binary_search_by_key(&line.range.start, |it| it.range.start).is_ok_and(|at| tokens[at] == *line)
    };
    let is_kept = |token: &&SemanticToken| token.meaning.is_some() || stages.iter().all(|tokens| is_in(tokens, token));
    let mut tokens: Vec<_> = stages.iter().flatten().filter(is_kept).cloned().collect();
    tokens.sort_by_key(|token| token.range.start);
    tokens.dedup_by_key(|token| token.range.start);
    tokens
}

fn semantic_tokens(program: &Program<'_>, range: TextRange) -> Vec<SemanticToken> {
    let (model, text) = (program.model, program.text);
    let mut tokens = Vec::new();
    let inactive = model.inactive(program.file);
    for lines in inactive.iter().filter(|&&lines| touches(lines, range)) {
        let starts = std::iter::successors(Some(lines.start), |&start| Some(text.next_line_start(start)));
        let each =
            starts.take_while(|&start| start < lines.end).map(|start| TextRange::new(start, text.line_end(start)));
        tokens.extend(each.filter(|line| !line.is_empty()).map(|range| SemanticToken { range, meaning: None }));
    }
    for occurrence in model.occurrences(program.file, range) {
        let range = occurrence.at.range;
        let is_on_one_line = !text.slice(range).contains(['\r', '\n']);
        if occurrence.written != Written::Pasted && is_on_one_line && !inactive.iter().any(|&it| encloses(it, range)) {
            tokens.push(SemanticToken { range, meaning: Some((model.entity(occurrence.entity), occurrence.access)) });
        }
    }
    tokens.sort_by_key(|token| token.range.start);
    tokens.dedup_by_key(|token| token.range.start);
    tokens
}
