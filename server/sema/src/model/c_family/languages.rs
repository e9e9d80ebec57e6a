//! Each dialect's files under `grammar/`.

use std::sync::OnceLock;

use crate::Dialect;
use crate::model::Vocabulary;

struct Files {
    dialect: &'static str,
    vocabulary: &'static str,
    /// A name starts each line.
    extensions: &'static str,
}

const FILES: &[Files] = &[Files {
    dialect: "glsl",
    vocabulary: include_str!("../../../../../grammar/glsl/vocabulary.txt"),
    extensions: include_str!("../../../../../grammar/glsl/extensions.txt"),
}];

pub(super) fn vocabulary(dialect: &dyn Dialect) -> &'static Vocabulary {
    static PARSED: [OnceLock<Vocabulary>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    static NONE: Vocabulary = Vocabulary { language: "", sections: Vec::new() };
    let found = FILES.iter().zip(&PARSED).find(|(files, _)| files.dialect == dialect.id());
    found.map_or(&NONE, |(files, parsed)| parsed.get_or_init(|| Vocabulary::embedded(files.dialect, files.vocabulary)))
}

pub(super) fn extensions(dialect: &dyn Dialect) -> Vec<&'static str> {
    let lines = FILES.iter().filter(|files| files.dialect == dialect.id()).flat_map(|files| files.extensions.lines());
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_whitespace().next()).collect()
}
