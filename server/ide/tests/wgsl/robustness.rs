//! No text may panic the checker or its model.

use std::path::Path;

use sema::model::Model;
use syntax::TextRange;

use crate::cases::{FILES, cases};
use crate::open;

#[test]
fn each_case_survives_being_cut_short_and_losing_a_piece() {
    /// A prime, so that the cuts fall in all parts of tokens.
    const STRIDE: usize = 23;
    let (mut db, file) = open("");
    for (number, case) in FILES.into_iter().flat_map(cases).enumerate() {
        for (cut, _) in case.text.char_indices().skip(number % STRIDE).step_by(STRIDE) {
            let resumption = if cut % 3 == 0 { case.text.len() } else { case.text.ceil_char_boundary(cut + cut % 7) };
            let text = [&case.text[..cut], &case.text[resumption..]].concat();
            db.set_text(Path::new("a.wgsl"), &text);
            let is_in_text = |range: TextRange| text.get(range.start as usize..range.end as usize).is_some();
            let (model, id) = (sema::wgsl::model(&db, file), file.id(&db));
            let diagnostics = sema::wgsl::diagnostics(&db, file).into_iter().chain(model.lints());
            assert!(diagnostics.map(|found| found.at.range).all(is_in_text), "{text}");
            let near = model.occurrences(id, TextRange::new(cut.saturating_sub(STRIDE) as u32, cut as u32));
            for entity in near
                .iter()
                .map(|it| it.entity)
                .chain(model.visible(id, cut as u32, Default::default()).iter().map(|it| it.entity))
            {
                assert!(!model.entity(entity).name.is_empty() && !model.details(entity).code.is_empty(), "{text}");
                assert!(model.declarations(entity).iter().all(|it| is_in_text(it.whole.range)), "{text}");
            }
        }
    }
}
