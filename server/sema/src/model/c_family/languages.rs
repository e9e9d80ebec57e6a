//! What the model needs of each dialect besides [`Dialect`]: its files under `grammar/`, and a few habits.

use std::sync::OnceLock;

use crate::Dialect;
use crate::model::Vocabulary;
use crate::qualifiers::Packing;

pub(super) struct Language {
    dialect: &'static str,
    words: &'static str,
    /// A name starts each line.
    extensions: &'static str,
    /// For a struct whose buffer is not known.
    pub usual_packings: [Packing; 2],
    /// Arrays, vectors and matrices have `.length()`.
    pub has_length: bool,
    /// It converts with `(T)x`, and its constructors only gather scalars. Otherwise constructors do both.
    pub has_casts: bool,
}

const LANGUAGES: [Language; 4] = [
    Language {
        dialect: "glsl",
        words: include_str!("../../../../../grammar/glsl/vocabulary.txt"),
        extensions: include_str!("../../../../../grammar/glsl/extensions.txt"),
        usual_packings: [Packing::Std140, Packing::Std430],
        has_length: true,
        has_casts: false,
    },
    Language {
        dialect: "sksl",
        words: include_str!("../../../../../grammar/sksl/vocabulary.txt"),
        extensions: "",
        usual_packings: [Packing::Std140, Packing::Std430],
        has_length: false,
        has_casts: false,
    },
    Language {
        dialect: "hlsl",
        words: include_str!("../../../../../grammar/hlsl/vocabulary.txt"),
        extensions: "",
        usual_packings: [Packing::Relaxed140, Packing::Relaxed430],
        has_length: false,
        has_casts: true,
    },
    Language {
        dialect: "opencl",
        words: include_str!("../../../../../grammar/opencl/vocabulary.txt"),
        extensions: "",
        usual_packings: [Packing::Std430; 2],
        has_length: false,
        has_casts: true,
    },
];

fn index_of(dialect: &str) -> usize {
    let index = LANGUAGES.iter().position(|language| language.dialect == dialect);
    debug_assert!(index.is_some(), "{dialect} is not among the model's languages");
    index.unwrap_or(0)
}

impl Language {
    pub fn of(dialect: &dyn Dialect) -> &'static Language {
        &LANGUAGES[index_of(dialect.id())]
    }

    pub fn vocabulary(&self) -> &'static Vocabulary {
        static PARSED: [OnceLock<Vocabulary>; LANGUAGES.len()] = [const { OnceLock::new() }; LANGUAGES.len()];
        PARSED[index_of(self.dialect)].get_or_init(|| Vocabulary::embedded(self.dialect, self.words))
    }

    pub fn extensions(&self) -> Vec<&'static str> {
        let lines = self.extensions.lines().filter(|line| !line.starts_with('#'));
        lines.filter_map(|line| line.split_whitespace().next()).collect()
    }
}
