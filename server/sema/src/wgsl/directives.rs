//! What a module's directives say, taken together.

use syntax::wgsl::TokenKind;
use syntax::wgsl::tree::DeclarationKind;
use syntax::{ItemKey, Problem, Severity, Symbol, TokenRange};
use workspace::{Db, File};

use super::extensions::{Extensions, Filter, SUBGROUP_RULE};
use super::queries::{head_tree, items};

#[derive(Default, PartialEq, Eq)]
pub struct Directives {
    pub extensions: Extensions,
    pub filters: Vec<Filter>,
    pub problems: Vec<(ItemKey, Problem)>,
}

#[salsa::tracked]
pub fn directives(db: &dyn Db, file: File) -> Directives {
    let (mut directives, mut is_late) = (Directives::default(), false);
    for &item in items(db, file) {
        let mut report = |at, message: &str| {
            directives
                .problems
                .push((item.key(db), Problem::new(syntax::codes::INVALID_DIRECTIVE, at, message.to_owned())));
        };
        let first = item.head(db).0.first().map(|token| token.kind);
        if !matches!(first, Some(TokenKind::Enable | TokenKind::Requires | TokenKind::Diagnostic)) {
            is_late |= first != Some(TokenKind::Invalid);
            continue;
        }
        if is_late {
            report(TokenRange::single(0), "a directive must come before all declarations");
        }
        let (tree, declaration) = head_tree(db, item);
        match &declaration.kind {
            DeclarationKind::Enable(names) | DeclarationKind::Requires(names) => {
                directives.extensions.extend(names.iter().filter_map(|name| Extensions::named(name.text.as_str())));
            }
            DeclarationKind::Diagnostic(attribute) => {
                let Some(filter) = Filter::of(tree, attribute) else { continue };
                match directives.filters.iter().find(|earlier| earlier.rule == filter.rule) {
                    Some(earlier) if *earlier != filter => {
                        report(attribute.at, "an earlier directive gives this rule another level")
                    }
                    Some(_) => {}
                    None => directives.filters.push(filter),
                }
            }
            _ => {}
        }
    }
    // Code that uses subgroups without the directive is for wgpu, which lets them diverge.
    if !directives.extensions.intersects(Extensions::SUBGROUPS | Extensions::SUBGROUP_SIZE_CONTROL) {
        directives.filters.insert(0, Filter { rule: Symbol::new(SUBGROUP_RULE), severity: Some(Severity::Warning) });
    }
    directives
}
