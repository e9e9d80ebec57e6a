//! What a module's directives say, taken together.

use syntax::wgsl::TokenKind;
use syntax::wgsl::tree::DeclarationKind;
use syntax::{ItemKey, Problem, Severity, Symbol, TokenRange};
use workspace::Db;

use super::extensions::{DERIVATIVE_RULE, Extensions, Filter, SUBGROUP_RULE};
use super::module::{Inherited, Module, has_directives, is_for_wgpu};
use super::queries::{head_tree, heads, items, starts_directive};

#[derive(Default, PartialEq, Eq)]
pub struct Directives {
    pub extensions: Extensions,
    pub filters: Vec<Filter>,
    /// Its own alone.
    pub stated: Inherited,
    pub problems: Vec<(ItemKey, Problem)>,
}

#[salsa::tracked]
pub fn directives<'db>(db: &'db dyn Db, module: Module<'db>) -> Directives {
    let (mut directives, mut is_late) = (Directives::default(), false);
    for (&item, (_, head, _)) in items(db, module).iter().zip(heads(db, module)) {
        let mut report = |at, message: &str| {
            directives
                .problems
                .push((item.key(db), Problem::new(syntax::codes::INVALID_DIRECTIVE, at, message.to_owned())));
        };
        let keyword = head.first().map(|token| token.kind);
        if !keyword.is_some_and(starts_directive) {
            is_late |= keyword != Some(TokenKind::Invalid);
            continue;
        }
        // naga_oil moves them to the top.
        if is_late && !has_directives(db, module.file(db)) {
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
    directives.stated = Inherited { extensions: directives.extensions, filters: directives.filters.clone() };
    directives.extensions |= module.inherited(db).extensions;
    directives.filters.splice(..0, module.inherited(db).filters.iter().copied());
    // naga_oil runs on versions of wgpu that had these without a directive.
    if has_directives(db, module.file(db)) {
        directives.extensions |= Extensions::WGPU_BINDING_ARRAY | Extensions::WGPU_RAY_QUERY;
    }
    // Code that uses subgroups without the directive is for wgpu, which lets them diverge.
    if !directives.extensions.intersects(Extensions::SUBGROUPS | Extensions::SUBGROUP_SIZE_CONTROL) {
        directives.filters.insert(0, Filter { rule: Symbol::new(SUBGROUP_RULE), severity: Some(Severity::Warning) });
    }
    if is_for_wgpu(db, module.file(db)) {
        directives.filters.insert(0, Filter { rule: Symbol::new(DERIVATIVE_RULE), severity: Some(Severity::Warning) });
    }
    directives
}
