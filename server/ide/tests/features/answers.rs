//! The questions that a fixture can ask, and their answers as text.

use ide::{
    Calls, Completion, Destination, File, FileRange, Goal, HintKind, Occurrence, Overload, Role, SemanticToken,
    Severity, Symbol, TextRange,
};

use crate::case::Case;

const WHOLE: TextRange = TextRange { start: 0, end: u32::MAX };

pub fn answer(case: &Case, question: &str) -> String {
    let (name, rest) = question.split_once(' ').unwrap_or((question, ""));
    let cursor = rest.get(..2).and_then(|cursor| case.cursors.get(cursor));
    let argument = if cursor.is_some() { rest[2..].trim() } else { rest };
    let (file, offset) = cursor.copied().unwrap_or((case.files[0].0, 0));
    let here = |range| FileRange { file: case.host.id(file), range };
    let go_to = |goal| destinations(case, case.ask().go_to(file, offset, goal).unwrap().value);
    let text = match name {
        "hover" => case.ask().hover(file, offset).unwrap().value.map(|hover| hover.markdown).unwrap_or_default(),
        "complete" => completions(case, file, offset, argument),
        "signatures" => case.ask().signature_help(file, offset).unwrap().value.iter().take(6).map(signature).collect(),
        "definition" => go_to(Goal::Definition),
        "declaration" => go_to(Goal::Declaration),
        "type-definition" => go_to(Goal::TypeDefinition),
        "highlights" => occurrences(case, case.ask().occurrences(file, offset).unwrap().value),
        "references" => occurrences(case, case.ask().references(file, offset).unwrap().value.found),
        "callers" => calls(case, "from", case.ask().callers(file, offset).unwrap().value.found),
        "callees" => calls(case, "to", case.ask().callees(file, offset).unwrap().value),
        "symbols" => symbols(&case.ask().symbols(file).unwrap().value, ""),
        "search" => case.marked(
            case.ask().project_symbols(argument).unwrap().found.into_iter().map(|it| (it.at, it.detail)).collect(),
        ),
        "links" => {
            let links = case.ask().links(file).unwrap().value;
            case.marked(links.iter().map(|link| (here(link.range), case.name(link.target).to_owned())).collect())
        }
        "rename" => match case.ask().rename(file, offset, argument).unwrap().value.found.unwrap() {
            Ok(edits) => case.edited(&edits),
            Err(refusal) => format!("refused: {}", refusal.0),
        },
        "tokens" => {
            let tokens = case.ask().semantic_tokens(file, WHOLE).unwrap().value;
            case.marked(tokens.iter().map(|token| (here(token.range), token_kind(token))).collect())
        }
        "hints" => {
            let all = [HintKind::ParameterName, HintKind::Type, HintKind::Binding, HintKind::Offset];
            let hints = case.ask().inlay_hints(file, WHOLE, &all).unwrap().value;
            case.marked(hints.into_iter().map(|it| (here(TextRange::new(it.offset, it.offset)), it.label)).collect())
        }
        "colours" => {
            let swatches = case.ask().swatches(file).unwrap().value;
            let orange = |range| case.ask().recoloured(file, range, [1.0, 0.50004, 0.0, 0.25]).unwrap().value.unwrap();
            case.marked(
                swatches
                    .iter()
                    .map(|it| (here(it.range), format!("{:?}, or {}", it.colour, orange(it.range))))
                    .collect(),
            )
        }
        "fixes" => {
            let fixes = case.ask().fixes(file, cursor.map_or(WHOLE, |_| TextRange::new(offset, offset))).unwrap().value;
            fixes.into_iter().map(|fix| format!("{}\n{}", fix.title, case.edited(&[fix.edit]))).collect()
        }
        "lints" => {
            let found =
                case.ask().diagnostics(file).unwrap().value.into_iter().filter(|it| it.severity != Severity::Hint);
            case.marked(found.map(|it| (it.at, format!("{}: {}", it.code.name, it.message))).collect())
        }
        "builtins" => {
            let line = |it: ide::BuiltinUse| {
                format!(
                    "{} => {}, {} uses{}\n",
                    it.signature,
                    it.spirv,
                    it.uses.len(),
                    if it.implicit { ", implicit" } else { "" }
                )
            };
            case.ask()
                .builtins(file, Some(argument).filter(|it| !it.is_empty()))
                .unwrap()
                .value
                .into_iter()
                .map(line)
                .collect()
        }
        _ => panic!("there is no question `{name}`"),
    };
    if text.is_empty() { "nothing".into() } else { text }
}

/// With a number, that many from the top. With names, whether and how each is offered.
fn completions(case: &Case, file: File, offset: u32, argument: &str) -> String {
    let items = case.ask().completions(file, offset).unwrap().value.items;
    if let Ok(count) = argument.parse() {
        return items.iter().take(count).map(|item| &*item.label).collect::<Vec<_>>().join(" ");
    }
    let describe = |item: &Completion| {
        let parts = [Some(&*item.detail), item.snippet.as_deref(), item.documentation.as_deref()];
        let parts: Vec<_> = parts.into_iter().flatten().map(|part| part.split(". ").next().unwrap()).collect();
        format!("{:?} | {}", item.kind, parts.join(" | ").replace('$', "§"))
    };
    let line =
        |name| format!("{name}: {}\n", items.iter().find(|item| item.label == name).map_or("absent".into(), describe));
    argument.split(' ').map(line).collect()
}

fn signature(overload: &Overload) -> String {
    let mut label = overload.label.clone();
    if let Some(active) = overload.active_parameter.map(|index| overload.parameters[index]) {
        label.insert(active.end as usize, '»');
        label.insert(active.start as usize, '«');
    }
    label + "\n"
}

fn destinations(case: &Case, found: Vec<Destination>) -> String {
    let describe = |destination| match destination {
        Destination::Source(at) => case.marked(vec![(at, String::new())]),
        Destination::Builtin(page) => {
            let (before, rest) = page.text.split_at(page.range.start as usize);
            let (start, end) = (before.rsplit('\n').next().unwrap(), rest.lines().next().unwrap());
            format!("built-in {}: {start}«{end}\n", page.file_name)
        }
    };
    found.into_iter().map(describe).collect()
}

fn occurrences(case: &Case, found: Vec<Occurrence>) -> String {
    let note = |it: Occurrence| {
        if it.is_definition {
            "definition"
        } else if it.is_write {
            "write"
        } else {
            "read"
        }
    };
    case.marked(found.into_iter().map(|it| (it.at, note(it).to_owned())).collect())
}

fn calls(case: &Case, direction: &str, found: Vec<Calls>) -> String {
    case.marked(
        found
            .iter()
            .flat_map(|it| it.places.iter().map(|&at| (at, format!("{direction} {}", it.other.detail))))
            .collect(),
    )
}

fn symbols(found: &[Symbol], indent: &str) -> String {
    let line = |it: &Symbol| format!("{indent}{:?} {} {}", it.kind, it.name, it.detail).trim_end().to_owned();
    found.iter().map(|it| format!("{}\n{}", line(it), symbols(&it.children, &format!("{indent}  ")))).collect()
}

fn token_kind(token: &SemanticToken) -> String {
    let Some((entity, access)) = &token.meaning else { return "inactive".into() };
    let role = (entity.role != Role::None).then(|| format!("{:?}", entity.role));
    let traits = entity.traits.iter_names().map(|(name, _)| name.to_owned());
    let words: Vec<String> =
        [format!("{access:?}"), format!("{:?}", entity.kind)].into_iter().chain(role).chain(traits).collect();
    words.join(" ").to_lowercase()
}
