//! Which attributes exist, and their arguments.

use std::ops::RangeInclusive;

use syntax::wgsl::tree::{Attribute, ExprKind, Name, Tree};

use super::{Checker, counted};
use crate::suggestion::suggestion;
use crate::wgsl::checked::Phase;
use crate::wgsl::codes::{INVALID_ATTRIBUTE, UNKNOWN_RULE};
use crate::wgsl::extensions::{DERIVATIVE_RULE, Extensions, Filter, SUBGROUP_RULE};

/// Each with the least and the most arguments, and the extension that it needs.
const KNOWN: [(&str, usize, usize, Extensions); 30] = {
    let (core, mesh, rays) = (Extensions::empty(), Extensions::WGPU_MESH_SHADER, Extensions::WGPU_RAY_TRACING_PIPELINE);
    [
        ("align", 1, 1, core),
        ("binding", 1, 1, core),
        ("blend_src", 1, 1, Extensions::DUAL_SOURCE_BLENDING),
        ("builtin", 1, 2, core),
        ("compute", 0, 0, core),
        ("const", 0, 0, core),
        ("diagnostic", 2, 2, core),
        ("fragment", 0, 0, core),
        ("group", 1, 1, core),
        ("id", 1, 1, core),
        ("interpolate", 1, 2, core),
        ("invariant", 0, 0, core),
        ("location", 1, 1, core),
        ("must_use", 0, 0, core),
        ("size", 1, 1, core),
        ("subgroup_size", 1, 1, Extensions::SUBGROUP_SIZE_CONTROL),
        ("vertex", 0, 0, core),
        ("workgroup_size", 1, 3, core),
        ("coherent", 0, 0, core),
        ("volatile", 0, 0, core),
        ("early_depth_test", 1, 1, core),
        ("task", 0, 0, mesh),
        ("mesh", 1, 1, mesh),
        ("payload", 1, 1, mesh),
        ("per_primitive", 0, 0, mesh),
        ("ray_generation", 0, 0, rays),
        ("any_hit", 0, 0, rays),
        ("closest_hit", 0, 0, rays),
        ("miss", 0, 0, rays),
        ("incoming_payload", 1, 1, rays),
    ]
};

/// Those of a list that are known, in place, and have the right number of arguments.
pub(super) struct Attributes<'a> {
    pub valid: Vec<&'a Attribute>,
    /// Some were left out, so what seems to be missing may not be.
    pub is_broken: bool,
}

impl<'a> Attributes<'a> {
    pub fn find(&self, name: &str) -> Option<&'a Attribute> {
        self.valid.iter().copied().find(|attribute| attribute.name.text == name)
    }
}

/// An argument that is a fixed word.
pub(super) fn word(tree: &Tree, attribute: &Attribute, index: usize) -> Option<Name> {
    if let ExprKind::Word(name) = tree[*attribute.arguments.get(index)?].kind { Some(name) } else { None }
}

impl Filter {
    /// `None` if it is no `diagnostic`, or a malformed one.
    pub fn of(tree: &Tree, attribute: &Attribute) -> Option<Filter> {
        let (level, rule) = (word(tree, attribute, 0)?, word(tree, attribute, 1)?);
        Filter::new(level.text.as_str(), rule.text).filter(|_| attribute.name.text == "diagnostic")
    }
}

impl Checker<'_> {
    /// `place` words the error, as in "a variable".
    pub(super) fn attributes<'t>(&mut self, list: &'t [Attribute], allowed: &[&str], place: &str) -> Attributes<'t> {
        let mut attributes = Attributes { valid: Vec::new(), is_broken: false };
        for attribute in list {
            let (name, count) = (attribute.name.text.as_str(), attribute.arguments.len());
            let has_parentheses = attribute.at.end > attribute.name.token + 1;
            let known = KNOWN.iter().find(|known| known.0 == name);
            let fault = match known {
                None => format!("there is no attribute `@{name}`"),
                Some(_) if !allowed.contains(&name) => format!("`@{name}` does not apply to {place}"),
                Some(_) if name != "diagnostic" && attributes.find(name).is_some() => format!("`@{name}` is repeated"),
                Some(&(_, _, 0, _)) if has_parentheses => format!("`@{name}` takes no arguments"),
                Some(&(_, least, most, _)) if !(least..=most).contains(&count) => {
                    let range = if least < most { format!("{least} to ") } else { String::new() };
                    format!("`@{name}` takes {range}{}", counted(most, "argument"))
                }
                Some(&(.., extension)) => {
                    self.require(extension, attribute.at, &format!("@{name}"));
                    attributes.valid.push(attribute);
                    continue;
                }
            };
            attributes.is_broken = true;
            self.report(INVALID_ATTRIBUTE, attribute.at, fault).help =
                suggestion(name, allowed.iter().copied().filter(|_| known.is_none()));
        }
        attributes.is_broken |= list.iter().any(|attribute| self.is_broken(attribute.at));
        attributes
    }

    /// The argument of an attribute that takes one constant integer.
    pub(super) fn attribute_number(
        &mut self,
        attributes: &Attributes<'_>,
        name: &str,
        range: RangeInclusive<u32>,
    ) -> Option<u32> {
        let argument = *attributes.find(name)?.arguments.first()?;
        let argument = self.early_integer(argument, Phase::Const, &format!("the argument of `@{name}`"))?;
        let number = argument.integer()?;
        let fitting = u32::try_from(number).ok().filter(|number| range.contains(number));
        if fitting.is_none() {
            let bound = match number < i128::from(*range.start()) {
                true => format!("at least {}", range.start()),
                false => format!("at most {}", range.end()),
            };
            self.report(INVALID_ATTRIBUTE, argument.at, format!("`@{name}` must be {bound} here, not {number}"));
        }
        fitting
    }

    /// An argument that must be one of some words.
    pub(super) fn choice(&mut self, attribute: &Attribute, index: usize, choices: &[&str]) -> Option<&'static str> {
        let name = word(self.tree, attribute, index)?;
        if !choices.contains(&name.text.as_str()) {
            let message = format!("expected one of `{}`, found `{}`", choices.join("`, `"), name.text);
            self.report(INVALID_ATTRIBUTE, name.at(), message);
            return None;
        }
        Some(name.text.as_str())
    }

    /// Checks the attributes of a statement or a block, which can only be filters.
    pub(super) fn statement_attributes(&mut self, list: &[Attribute]) {
        if !list.is_empty() {
            let attributes = self.attributes(list, &["diagnostic"], "a statement");
            self.filters(&attributes);
        }
    }

    pub(super) fn filters(&mut self, attributes: &Attributes<'_>) -> Vec<Filter> {
        let mut filters: Vec<Filter> = Vec::new();
        for attribute in attributes.valid.iter().filter(|attribute| attribute.name.text == "diagnostic") {
            self.choice(attribute, 0, &["error", "warning", "info", "off"]);
            let Some(filter) = Filter::of(self.tree, attribute) else { continue };
            let (rule, known) = (filter.rule.as_str(), [DERIVATIVE_RULE, SUBGROUP_RULE]);
            if filters.iter().any(|earlier| earlier.rule == filter.rule) {
                self.report(INVALID_ATTRIBUTE, attribute.at, format!("`{rule}` has a filter here already"));
            } else if !known.contains(&rule) && !rule.contains('.') {
                self.report(UNKNOWN_RULE, self.tree[attribute.arguments[1]].at, format!("there is no rule `{rule}`"))
                    .help = suggestion(rule, known);
            }
            filters.push(filter);
        }
        filters
    }
}
