//! Swatches on vector constants that stand for colours.

use std::ops::Range;

use sema::model::{LexemeKind, Text};
use syntax::TextRange;
use workspace::File;

use crate::program::{Call, Program, is_type};
use crate::{Answer, Cancellable, Snapshot};

/// A position or a direction has the same type, so one of these must be part of a name before it.
const COLOUR_WORDS: [&str; 13] = [
    "color",
    "colour",
    "albedo",
    "tint",
    "diffuse",
    "specular",
    "ambient",
    "emissi",
    "background",
    "rgb",
    "palette",
    "white",
    "black",
];
/// These count only as a whole name, or as a whole part between underscores.
const SHORT_COLOUR_WORDS: [&str; 8] = ["col", "red", "green", "blue", "yellow", "grey", "gray", "sky"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swatch {
    /// The constructor and its arguments.
    pub range: TextRange,
    /// Red, green, blue and alpha, from 0 to 1.
    pub colour: [f32; 4],
}

impl Snapshot {
    pub fn swatches(self, file: File) -> Cancellable<Answer<Vec<Swatch>>> {
        self.analyse(file, |program| {
            let openers = program.text.indices().filter(|&index| starts_numbers(program.text, index));
            openers.filter_map(|opener| swatch(program, opener)).collect()
        })
    }

    /// How the swatch at `range` is written with another colour.
    pub fn recoloured(self, file: File, range: TextRange, colour: [f32; 4]) -> Cancellable<Answer<Option<String>>> {
        self.analyse(file, |program| {
            let text = program.text;
            let opener = text.touching(range).find(|&index| starts_numbers(text, index))?;
            let width = width(program, &program.call(opener)?, opener)?;
            let number = |value: &f32| format!("{:?}", (value * 1000.0).round() / 1000.0);
            let numbers: Vec<String> = colour.iter().take(width).map(number).collect();
            Some(format!(
                "{}({})",
                text.slice(TextRange::new(range.start, text.range(opener).start)),
                numbers.join(", ")
            ))
        })
    }
}

fn starts_numbers(text: &Text, index: usize) -> bool {
    text.spelling(index) == "(" && text.is(index + 1, LexemeKind::Number)
}

fn swatch(program: &Program<'_>, opener: usize) -> Option<Swatch> {
    let text = program.text;
    let (call, closer) = (program.call(opener)?, text.partner(opener)?);
    let component = |argument: &Range<usize>| {
        let value: f32 = text.spelling(argument.start).trim_end_matches(['f', 'F', 'h', 'H']).parse().ok()?;
        (argument.len() == 1 && (0.0..=1.0).contains(&value)).then_some(value)
    };
    let values = call.arguments.iter().map(component).collect::<Option<Vec<f32>>>()?;
    if values.len() == 2 || !is_named_as_colour(text, call.callee) {
        return None;
    }
    let colour = match (values.as_slice(), width(program, &call, opener)?) {
        (&[all], 3) => [all, all, all, 1.0],
        (&[all], 4) => [all; 4],
        (&[red, green, blue], 3) => [red, green, blue, 1.0],
        (&[red, green, blue, alpha], 4) => [red, green, blue, alpha],
        _ => return None,
    };
    let is_in_parentheses = text.spelling(call.callee + 1) == ")";
    Some(Swatch { range: text.span(call.callee - usize::from(is_in_parentheses), closer), colour })
}

/// If the call constructs a vector of floats.
fn width(program: &Program<'_>, call: &Call, opener: usize) -> Option<usize> {
    let constructor = Some(program.model.entity(program.meaning(call.callee)?)).filter(is_type)?;
    let ty = program.expression_type(call.callee, program.text.partner(opener)?).or(constructor.ty)?;
    program.model.ty(ty).vector.filter(|vector| vector.is_float).map(|vector| vector.width.into())
}

/// Looks at the statement so far. In a list in braces, that includes what the list initialises.
fn is_named_as_colour(text: &Text, callee: usize) -> bool {
    let is_inside = |&index: &usize| match text.spelling(index) {
        ";" | "}" => false,
        "{" => text.before(index) == "=",
        _ => text.directive_of(index) == text.directive_of(callee),
    };
    let statement = (0..callee).rev().take_while(is_inside);
    statement.filter(|&index| text.is(index, LexemeKind::Word)).any(|index| {
        let name = text.spelling(index).to_lowercase();
        COLOUR_WORDS.iter().any(|word| name.contains(word))
            || name.split('_').any(|it| SHORT_COLOUR_WORDS.contains(&it))
    })
}
