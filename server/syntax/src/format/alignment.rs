//! Keeps the columns that the author lined up: names, operators, values, semantics and comments.
//!
//! A column is the lexemes of one sort that start equally far along the lines of a paragraph, with
//! extra space before at least one. It is set again as far left as its widest line allows.

use rustc_hash::FxHashMap;

use super::layout::{Gap, Layout, MAX_COLUMN, Margin};
use super::spacing::{pads_number, rows_of_lists};
use super::{Kind, Lexeme, Role};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Comment,
    Assignment,
    Operator,
    Semantic,
    Name,
    Value,
}

struct Cell {
    index: usize,
    /// The first lexeme of its line.
    line: usize,
}

/// Returns whether any gap grew.
pub(super) fn restore(layout: &mut Layout) -> bool {
    let mut columns = columns(layout);
    columns.sort_by_key(|cells| layout.written_columns[cells[0].index]);
    let mut line_padding: FxHashMap<usize, u32> = FxHashMap::default();
    for cells in columns {
        let place = |cell: &Cell| layout.columns[cell.index] + line_padding.get(&cell.line).unwrap_or(&0);
        let places: Vec<u32> = cells.iter().map(place).collect();
        let target = places.iter().copied().max().unwrap_or(0);
        for (cell, place) in cells.iter().zip(places).filter(|&(_, place)| place < target) {
            if let Gap::Spaces(spaces) = &mut layout.gaps[cell.index] {
                *spaces += target - place;
                *line_padding.entry(cell.line).or_default() += target - place;
            }
        }
    }
    !line_padding.is_empty()
}

fn columns(layout: &Layout) -> Vec<Vec<Cell>> {
    let lexemes = &layout.outline.lexemes;
    let mut columns: FxHashMap<_, Vec<Cell>> = FxHashMap::default();
    let in_table = rows_of_lists(lexemes);
    let (mut line, mut margin) = (0, Margin::default());
    for (index, lexeme) in lexemes.iter().enumerate() {
        if lexeme.starts_line {
            line = index;
        }
        let written = layout.written_columns[index];
        match layout.gaps[index] {
            // Its spaces are kept as they are, so padding would build up.
            Gap::Spaces(_) if in_table[index] && pads_number(lexemes, index) => {}
            Gap::NewLine(new) => margin = new,
            Gap::Spaces(1..) if !lexeme.gap.is_empty() && written.max(layout.columns[index]) <= MAX_COLUMN => {
                if let Some(sort) = sort(&lexemes[index - 1], lexeme) {
                    // Comments line up across blocks; code only within one.
                    let level = (sort != Sort::Comment).then_some(margin.levels);
                    columns
                        .entry((layout.paragraphs[index], sort, level, written))
                        .or_default()
                        .push(Cell { index, line });
                }
            }
            _ => {}
        }
    }
    let is_deliberate = |cells: &Vec<Cell>| cells.len() > 1 && cells.iter().any(|cell| lexemes[cell.index].gap != " ");
    columns.into_values().filter(is_deliberate).collect()
}

fn sort(left: &Lexeme, right: &Lexeme) -> Option<Sort> {
    match (left.role, right.role) {
        _ if right.is_comment() => Some(Sort::Comment),
        (_, Role::Assignment) => Some(Sort::Assignment),
        (_, Role::Binary) => Some(Sort::Operator),
        (_, Role::SemanticColon) => Some(Sort::Semantic),
        (Role::Assignment | Role::Separator | Role::TypeColon | Role::LabelColon, _) => Some(Sort::Value),
        (Role::Operand | Role::TemplateClose | Role::Close(_) | Role::Pointer, _) if right.kind == Kind::Word => {
            Some(Sort::Name)
        }
        _ => None,
    }
}
