//! A language's fixed words, read from `grammar/LANGUAGE/vocabulary.txt`.
//!
//! ```text
//! // A comment.
//! [keyword]
//! break: Leaves the innermost loop or `switch`.
//!
//! [type; starts values]
//! vec2 vec3 vec4: A vector of 32-bit floats.
//! {i,u}vec{2,3,4}: A vector of 32-bit integers.
//!
//! [attribute; after @]
//! location(): Numbers an input or output.
//!
//! [enumerant; inside builtin; stages fragment]
//! frag_depth: Replaces the fragment's depth.
//!
//! [swizzle]
//! xyzw rgba: Picks components of a vector.
//! ```
//!
//! A line is words, a colon and a space, and a sentence for hover and completion. Braces list
//! alternatives. A word that ends in `()`, `<>` or `=` is completed with those. A heading is a
//! [`WordKind`] in lower case, and then clauses that fill in a [`Section`].

use workspace::Stage;

#[derive(Debug)]
pub struct Vocabulary {
    /// The language's name in a Markdown code fence.
    pub language: &'static str,
    pub sections: Vec<Section>,
}

/// Words that belong in the same places. With neither `after` nor `inside`, that is wherever a name does.
#[derive(Debug)]
pub struct Section {
    pub kind: WordKind,
    /// `after A B`: they follow one of these tokens, perhaps in a list with commas. A `[` that
    /// indexes and a `:` that ends a label or belongs to `?` do not count.
    pub after: Vec<&'static str>,
    /// `inside A B`: they stand in the `(...)` or `<...>` that follows one of these words.
    pub inside: Vec<&'static str>,
    /// `among names`: ordinary names may stand there too.
    pub is_among_names: bool,
    /// `starts values`: an expression may begin with them.
    pub starts_values: bool,
    /// `stages A B`. Empty for all.
    pub stages: Vec<Stage>,
    pub words: Vec<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Keyword,
    Qualifier,
    Type,
    Attribute,
    Semantic,
    /// One of a fixed set of values, such as an address space or a texel format.
    Enumerant,
    Directive,
    /// One that the language predefines.
    Macro,
    Extension,
    /// Not a word, but the letters of a vector's components.
    Swizzle,
    /// Not a word: its sentence is the address of a reference page, for the front end's own use.
    Link,
}

#[derive(Debug)]
pub struct Word {
    pub text: String,
    /// `()`, `<>`, `=` or nothing.
    pub suffix: &'static str,
    pub documentation: &'static str,
}

impl Vocabulary {
    /// Fails with the first line that is malformed.
    pub fn parse(language: &'static str, text: &'static str) -> Result<Vocabulary, &'static str> {
        let mut sections: Vec<Section> = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            if line.starts_with('[') {
                sections.push(Section::parse(line).ok_or(line)?);
                continue;
            }
            let ((patterns, documentation), section) = line.split_once(": ").zip(sections.last_mut()).ok_or(line)?;
            for pattern in patterns.split(' ') {
                let suffix = ["()", "<>", "="].into_iter().find(|suffix| pattern.ends_with(suffix)).unwrap_or("");
                let texts = alternatives(&pattern[..pattern.len() - suffix.len()]);
                section.words.extend(texts.into_iter().map(|text| Word { text, suffix, documentation }));
            }
        }
        Ok(Vocabulary { language, sections })
    }

    /// As [`Vocabulary::parse`], for a file that is compiled in and that a test parses.
    pub fn embedded(language: &'static str, text: &'static str) -> Vocabulary {
        let parsed = Vocabulary::parse(language, text);
        debug_assert!(parsed.is_ok(), "malformed vocabulary: {parsed:?}");
        parsed.unwrap_or(Vocabulary { language, sections: Vec::new() })
    }

    pub fn words(&self, kind: WordKind) -> impl Iterator<Item = &Word> {
        self.sections.iter().filter(move |section| section.kind == kind).flat_map(|section| &section.words)
    }

    pub fn word(&self, kind: WordKind, text: &str) -> Option<&Word> {
        self.words(kind).find(|word| word.text == text)
    }
}

impl Section {
    fn parse(heading: &'static str) -> Option<Section> {
        let mut clauses = heading.strip_prefix('[')?.strip_suffix(']')?.split("; ");
        let kind = match clauses.next()? {
            "keyword" => WordKind::Keyword,
            "qualifier" => WordKind::Qualifier,
            "type" => WordKind::Type,
            "attribute" => WordKind::Attribute,
            "semantic" => WordKind::Semantic,
            "enumerant" => WordKind::Enumerant,
            "directive" => WordKind::Directive,
            "extension" => WordKind::Extension,
            "macro" => WordKind::Macro,
            "swizzle" => WordKind::Swizzle,
            "link" => WordKind::Link,
            _ => return None,
        };
        let (after, inside, stages, words) = Default::default();
        let mut section = Section { kind, after, inside, is_among_names: false, starts_values: false, stages, words };
        for clause in clauses {
            match clause.split_once(' ')? {
                ("after", tokens) => section.after = tokens.split(' ').collect(),
                ("inside", words) => section.inside = words.split(' ').collect(),
                ("among", "names") => section.is_among_names = true,
                ("starts", "values") => section.starts_values = true,
                ("stages", names) => {
                    section.stages = names.split(' ').map(|name| name.parse().ok()).collect::<Option<_>>()?;
                }
                _ => return None,
            }
        }
        Some(section)
    }
}

/// `{i,u}vec{2,3}` is four words.
fn alternatives(pattern: &str) -> Vec<String> {
    let group = pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = group else { return vec![pattern.to_owned()] };
    let tails = alternatives(after);
    choices.split(',').flat_map(|choice| tails.iter().map(move |tail| format!("{before}{choice}{tail}"))).collect()
}
