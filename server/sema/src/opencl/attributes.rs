//! `__attribute__((...))`.

use syntax::tree::Attribute;

use super::type_names::WIDTHS;
use crate::check::Checker;
use crate::codes;
use crate::hir::Hint;
use crate::types::Ty;

/// Those that we act on, and those that change nothing of what a program computes.
const KNOWN: &str = "aligned packed ext_vector_type overloadable reqd_work_group_size work_group_size_hint \
    vec_type_hint opencl_unroll_hint endian nosvm always_inline noinline unused used const pure convergent \
    noduplicate nothrow noreturn nonnull deprecated warn_unused_result may_alias weak visibility optnone annotate \
    fallthrough intel_reqd_sub_group_size";

/// What `aligned` with no argument asks for: that of `long16`.
const LARGEST_ALIGNMENT: u32 = 128;

fn name_of(attribute: &Attribute) -> &'static str {
    attribute.name.text.as_str().trim_matches('_')
}

pub(super) fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| name_of(attribute) == name)
}

pub(super) fn check_known(checker: &mut Checker<'_>, attributes: &[Attribute]) {
    for attribute in attributes.iter().filter(|it| !KNOWN.split_whitespace().any(|known| known == name_of(it))) {
        let message = format!("the attribute `{}` is not known", attribute.name.text);
        checker.report(codes::UNKNOWN_ATTRIBUTE, attribute.name.range(), message);
    }
}

/// The values of its `count` arguments, if each passes the test.
pub(super) fn numbers(
    checker: &mut Checker<'_>,
    attribute: &Attribute,
    count: usize,
    (test, wanted): (fn(u32) -> bool, &str),
) -> Option<Vec<u32>> {
    let what = format!("an argument of `{}`", name_of(attribute));
    let each: Vec<_> = attribute.arguments.iter().map(|&argument| checker.natural_number(argument, &what)).collect();
    let values: Vec<u32> = each.into_iter().collect::<Option<_>>()?;
    if values.len() != count || !values.iter().all(|&value| test(value)) {
        let message = format!("`{}` takes {wanted}", name_of(attribute));
        checker.report(codes::INVALID_ARGUMENT, attribute.name.range(), message);
        return None;
    }
    Some(values)
}

pub(super) fn alignment(checker: &mut Checker<'_>, attributes: &[Attribute]) -> Option<u32> {
    match find(attributes, "aligned")? {
        bare if bare.arguments.is_empty() => Some(LARGEST_ALIGNMENT),
        attribute => numbers(checker, attribute, 1, (u32::is_power_of_two, "a power of two"))?.pop(),
    }
}

/// The vector that `ext_vector_type` makes of a scalar; any other type as it is.
pub(super) fn vectorised(checker: &mut Checker<'_>, ty: Ty, attributes: &[Attribute]) -> Ty {
    let Some((attribute, scalar)) = find(attributes, "ext_vector_type").zip(ty.scalar()) else { return ty };
    let is_width = |width| WIDTHS[1..].iter().any(|&known| u32::from(known) == width);
    let width = numbers(checker, attribute, 1, (is_width, "2, 3, 4, 8 or 16"));
    width.map_or(Ty::error(), |width| Ty::vector(scalar, width[0] as u8))
}

pub(super) fn of_statement(checker: &mut Checker<'_>, attribute: &Attribute) -> Option<Hint> {
    check_known(checker, std::slice::from_ref(attribute));
    let attribute = find(std::slice::from_ref(attribute), "opencl_unroll_hint")?;
    let is_once = !attribute.arguments.is_empty()
        && numbers(checker, attribute, 1, (|times| times > 0, "a positive number"))? == [1];
    Some(if is_once { Hint::Keep } else { Hint::Expand })
}
