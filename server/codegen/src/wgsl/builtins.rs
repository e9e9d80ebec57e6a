//! Where a file names WGSL's built-ins.
//!
//! The tokens tell where. If naga accepts the file, it adds the types of a call.

use std::sync::LazyLock;

use naga::{Expression, Handle, ImageQuery, SampleLevel, ScalarKind};
use rustc_hash::FxHashMap;
use syntax::TextRange;
use syntax::preprocess::FileRange;

use super::declarations::{self, Declarations};
use super::scan::{self, Token};
use super::types::Types;
use super::{Checked, Shader};

pub struct Mention {
    pub name: &'static str,
    pub is_function: bool,
    /// The overload that is called, or else the general form.
    pub signature: String,
    pub spirv: &'static str,
    pub documentation: &'static str,
    pub at: FileRange,
}

#[derive(Clone, Copy)]
struct Builtin {
    name: &'static str,
    is_function: bool,
    signature: &'static str,
    spirv: &'static str,
    documentation: &'static str,
}

static BUILTINS: LazyLock<FxHashMap<&str, Builtin>> = LazyLock::new(|| {
    let parse = |line: &'static str| {
        let [head, spirv, documentation] = line.split(" | ").collect::<Vec<_>>()[..] else { return None };
        let signature = head.trim_start_matches('@');
        let name = signature.split(['(', '<', ':']).next()?;
        Some((name, Builtin { name, is_function: signature == head, signature, spirv, documentation }))
    };
    let lines = include_str!("../../../../grammar/wgsl/builtins.txt").lines();
    lines.filter(|line| !line.starts_with('#')).filter_map(parse).collect()
});

impl Shader {
    /// In the order of the text. With an `entry_point`, only those that it leads to.
    pub fn builtins(&self, entry_point: Option<&str>) -> Vec<Mention> {
        self.mentions(entry_point, |_| true)
    }

    pub fn builtin_at(&self, offset: u32) -> Option<Mention> {
        self.mentions(None, |range| (range.start..=range.end).contains(&offset)).pop()
    }

    fn mentions(&self, entry_point: Option<&str>, is_wanted: impl Fn(TextRange) -> bool) -> Vec<Mention> {
        let tokens: Vec<Token> = scan::tokens(self.text()).collect();
        let declarations = Declarations::new(&tokens);
        let is_root = |tokens: &[Token]| entry_point.is_none() || declarations::name(tokens) == entry_point;
        let reached = declarations.reached_from(is_root);
        let reached_in = |stage| declarations.reached_from(|it| is_root(it) && declarations::has_attribute(it, stage));
        let mut mentions = Vec::new();
        for (index, declaration) in declarations.all.iter().enumerate().filter(|&(index, _)| reached[index]) {
            for window in declaration.windows(4).filter(|window| is_wanted(window[2].range())) {
                let Some(&builtin) = BUILTINS.get(window[2].text) else { continue };
                let is_meant = match [window[0].text, window[1].text, window[3].text] {
                    ["builtin", "(", _] => !builtin.is_function,
                    [_, "." | "@", _] => false,
                    [_, _, "<"] => builtin.name == "bitcast",
                    [_, _, next] => next == "(" && builtin.is_function && !declarations.declares(builtin.name),
                };
                let Builtin { name, is_function, signature, spirv, documentation } = builtin;
                let at = self.at(window[2].range());
                let mention =
                    |spirv| Mention { name, is_function, signature: signature.into(), spirv, documentation, at };
                if is_meant && name == "position" && reached_in("fragment")[index] {
                    mentions.push(mention("BuiltIn FragCoord"));
                    mentions.extend(reached_in("vertex")[index].then(|| mention(spirv)));
                } else if is_meant {
                    mentions.push(mention(spirv));
                }
            }
        }
        if let Some(checked) = mentions.iter().any(|mention| mention.is_function).then(|| self.checked()).flatten() {
            self.resolve_overloads(checked, &mut mentions);
        }
        mentions
    }

    fn resolve_overloads(&self, Checked { module, .. }: &Checked, mentions: &mut [Mention]) {
        let functions = module.functions.iter().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
            let mut types = Types::new(module, function);
            for (handle, expression) in function.expressions.iter() {
                let start = self.at_span(function.expressions.get_span(handle)).range.start;
                if let Ok(index) = mentions.binary_search_by_key(&start, |mention| mention.at.range.start)
                    && let Some(arguments) = arguments(expression)
                    && let Some(names) = arguments.iter().map(|&it| types.of(it)).collect::<Option<Vec<_>>>()
                    && let Some(result) = types.of(handle)
                {
                    let mention = &mut mentions[index];
                    mention.signature = format!("{}({}) -> {result}", mention.name, names.join(", "));
                    let form = match arguments.first().and_then(|&first| types.scalar_kind(first)) {
                        Some(ScalarKind::Sint) => 1,
                        Some(ScalarKind::Uint) => 2,
                        _ => 0,
                    };
                    mention.spirv = mention.spirv.split(" / ").nth(form).unwrap_or(mention.spirv);
                }
            }
        }
    }
}

/// The arguments of the call that an expression stands for, where naga keeps them all.
fn arguments(expression: &Expression) -> Option<Vec<Handle<Expression>>> {
    let arguments = match *expression {
        Expression::Math { arg, arg1, arg2, arg3, .. } => vec![Some(arg), arg1, arg2, arg3],
        Expression::Select { condition, accept, reject } => vec![Some(reject), Some(accept), Some(condition)],
        Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::ArrayLength(only) => vec![Some(only)],
        Expression::ImageQuery { image, query: ImageQuery::Size { level } } => vec![Some(image), level],
        Expression::ImageQuery { image, .. } => vec![Some(image)],
        Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
            vec![Some(image), Some(coordinate), array_index, sample, level]
        }
        Expression::ImageSample {
            image,
            sampler,
            gather: None,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            ..
        } => {
            let (first, second) = match level {
                SampleLevel::Auto | SampleLevel::Zero => (None, None),
                SampleLevel::Exact(only) | SampleLevel::Bias(only) => (Some(only), None),
                SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
            };
            vec![Some(image), Some(sampler), Some(coordinate), array_index, depth_ref, first, second, offset]
        }
        _ => return None,
    };
    Some(arguments.into_iter().flatten().collect())
}
