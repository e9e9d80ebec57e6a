//! Where naga's idea of the `enable` directives differs from the shaders that people have.

use syntax::wgsl::{PlacedItem, TokenKind};
use syntax::{TextRange, TokenRange};

/// Goes in front of every source. wgpu took `f64` without it until version 31, so leaving it out
/// gets a warning from us and not an error.
pub(super) const PRELUDE: &str = "enable wgpu_f64;";

/// Goes in front of a linked program as well. naga_oil's modules need no directive for these.
pub(super) const LINKED_PRELUDE: &str = "enable wgpu_binding_array, wgpu_ray_query;";

/// The text that enables `subgroups`. naga has those functions, yet rejects the directive.
pub(super) fn subgroups(item: &PlacedItem) -> Vec<TextRange> {
    let tokens = &item.lexed.tokens;
    if tokens.first().is_none_or(|first| first.kind != TokenKind::Enable) {
        return Vec::new();
    }
    let names = || tokens.iter().zip(0..).filter(|(token, _)| token.kind == TokenKind::Word);
    if names().all(|(name, _)| name.text == "subgroups") {
        return vec![item.range(TokenRange::new(0, tokens.len() as u32))];
    }
    let has_comma = |index: u32| tokens.get(index as usize + 1).is_some_and(|next| next.kind == TokenKind::Comma);
    let with_comma = |(_, index)| item.range(TokenRange::new(index, index + 1 + u32::from(has_comma(index))));
    names().filter(|(name, _)| name.text == "subgroups").map(with_comma).collect()
}
