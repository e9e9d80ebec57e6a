//! The words before a declaration, and the annotations after its name.

use syntax::tree::{self, ExprKind as Written, Name, Qualifier};
use syntax::{Symbol, TokenRange};

use super::attributes;
use crate::check::Checker;
use crate::codes;
use crate::definitions::Attribute;
use crate::qualifiers::{Flags, Qualifiers, Role, Semantic, Slot, Storage};

/// What is being declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Site {
    Global,
    Local,
    Parameter,
    Function,
    Field,
    Buffer,
    BufferMember,
    /// In a cast or a template argument.
    Type,
}

#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Flags(Flags),
    Storage(Storage),
    Role(Role),
    /// The declaration looks for the word itself, or it means nothing to SPIR-V.
    Plain,
}

pub(super) fn keyword(word: &str) -> Option<Keyword> {
    let primitive = |mode, vertices| Keyword::Role(Role::Primitive(mode, vertices));
    Some(match word {
        "const" => Keyword::Flags(Flags::CONST),
        "static" => Keyword::Flags(Flags::STATIC),
        "uniform" => Keyword::Flags(Flags::UNIFORM),
        "precise" => Keyword::Flags(Flags::PRECISE),
        "globallycoherent" => Keyword::Flags(Flags::COHERENT),
        // SPIR-V's columns are HLSL's rows.
        "row_major" => Keyword::Flags(Flags::COLUMN_MAJOR),
        "column_major" => Keyword::Flags(Flags::ROW_MAJOR),
        "linear" => Keyword::Flags(Flags::SMOOTH),
        "nointerpolation" => Keyword::Flags(Flags::FLAT),
        "noperspective" => Keyword::Flags(Flags::NO_PERSPECTIVE),
        "centroid" => Keyword::Flags(Flags::CENTROID),
        "sample" => Keyword::Flags(Flags::SAMPLE),
        "in" => Keyword::Storage(Storage::Input),
        "out" => Keyword::Storage(Storage::Output),
        "inout" => Keyword::Storage(Storage::InOut),
        "groupshared" => Keyword::Storage(Storage::Workgroup),
        "point" => primitive("InputPoints", 1),
        "line" => primitive("InputLines", 2),
        "triangle" => primitive("Triangles", 3),
        "lineadj" => primitive("InputLinesAdjacency", 4),
        "triangleadj" => primitive("InputTrianglesAdjacency", 6),
        "vertices" => Keyword::Role(Role::Vertices),
        "primitives" => Keyword::Role(Role::Primitives),
        "indices" => Keyword::Role(Role::Indices),
        "payload" => Keyword::Role(Role::Payload),
        "typedef" | "unsigned" | "export" | "extern" | "inline" | "shared" | "volatile" | "snorm" | "unorm"
        | "center" | "reordercoherent" => Keyword::Plain,
        _ => return None,
    })
}

pub(super) fn is_contextual(word: &str) -> bool {
    matches!(word, "sample" | "center" | "vertices" | "primitives" | "indices" | "payload" | "unsigned")
}

pub(super) fn is_reserved(word: &str) -> bool {
    let is_qualifier =
        keyword(word).is_some_and(|keyword| !matches!(keyword, Keyword::Role(_))) && !is_contextual(word);
    let is_keyword = matches!(
        word,
        "true"
            | "false"
            | "struct"
            | "class"
            | "cbuffer"
            | "tbuffer"
            | "namespace"
            | "enum"
            | "template"
            | "typename"
            | "this"
            | "discard"
            | "sizeof"
            | "void"
            | "bool"
            | "int"
            | "float"
            | "double"
            | "half"
            | "register"
            | "packoffset"
            | "operator"
    );
    is_keyword || (is_qualifier && !matches!(word, "precise" | "globallycoherent" | "export"))
}

pub(super) fn spell(qualifiers: &Qualifiers) -> String {
    const WORDS: [&str; 8] =
        ["static", "const", "precise", "globallycoherent", "nointerpolation", "noperspective", "centroid", "sample"];
    let holds = |word: &&str| matches!(keyword(word), Some(Keyword::Flags(flag)) if qualifiers.has(flag));
    let shared = (qualifiers.storage == Storage::Workgroup).then_some("groupshared");
    shared.into_iter().chain(WORDS.into_iter().filter(holds)).flat_map(|word| [word, " "]).collect()
}

/// How a matrix with these qualifiers is stored, in SPIR-V's terms.
pub(super) fn order(c: &Checker<'_>, flags: Flags) -> Flags {
    match flags & Flags::MAJORNESS {
        stated if !stated.is_empty() => stated,
        _ if c.packs_rows => Flags::COLUMN_MAJOR,
        _ => Flags::ROW_MAJOR,
    }
}

/// All that a declaration says besides its type and name.
#[derive(Clone, Default)]
pub(super) struct Declared {
    pub qualifiers: Qualifiers,
    /// The words, attributes and annotations, as they are spelled.
    written: Vec<Name>,
    /// The letter of its register.
    pub register: Option<(char, TokenRange)>,
    pub attributes: Vec<Attribute>,
}

impl Declared {
    pub fn read(c: &mut Checker<'_>, written: &[Qualifier], site: Site) -> Declared {
        let mut declared = Declared::default();
        declared.extend(c, written, site);
        declared
    }

    pub fn word(&self, word: &str) -> Option<Name> {
        self.written.iter().copied().find(|name| name.text == word)
    }

    pub fn extend(&mut self, c: &mut Checker<'_>, written: &[Qualifier], site: Site) {
        for qualifier in written {
            match qualifier {
                Qualifier::Word(name) => self.add_word(c, *name, site),
                Qualifier::Attribute(attribute) => {
                    self.written.push(attribute.name);
                    attributes::of_declaration(c, attribute, site, self);
                }
                Qualifier::Annotation { name, arguments: None } => self.add_semantic(c, *name, site),
                Qualifier::Annotation { name, arguments: Some(arguments) } => {
                    self.add_placement(c, *name, arguments, site)
                }
                Qualifier::Layout { .. } => {}
            }
        }
    }

    fn add_word(&mut self, c: &mut Checker<'_>, name: Name, site: Site) {
        self.written.push(name);
        let is_outer = matches!(site, Site::Global | Site::BufferMember);
        let qualifiers = &mut self.qualifiers;
        let fits = match keyword(name.text.as_str()) {
            Some(Keyword::Flags(flags)) => {
                qualifiers.flags |= flags;
                !(qualifiers.flags.contains(Flags::MAJORNESS)
                    || (flags == Flags::STATIC && matches!(site, Site::Parameter | Site::Type)))
            }
            Some(Keyword::Storage(Storage::Workgroup)) => {
                qualifiers.storage = Storage::Workgroup;
                is_outer
            }
            Some(Keyword::Storage(storage)) => {
                let is_both = qualifiers.storage != Storage::Private && qualifiers.storage != storage;
                qualifiers.storage = if is_both { Storage::InOut } else { storage };
                site == Site::Parameter
            }
            Some(Keyword::Role(role)) => qualifiers.role.replace(role).is_none() && site == Site::Parameter,
            Some(Keyword::Plain) | None => {
                name.text != "typedef" || !matches!(site, Site::Parameter | Site::Function | Site::Type)
            }
        };
        if !fits {
            c.report(codes::INVALID_QUALIFIER, name.range(), format!("`{}` is not allowed here", name.text));
        }
    }

    fn add_semantic(&mut self, c: &mut Checker<'_>, name: Name, site: Site) {
        let text = name.text.as_str();
        let stem = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if site == Site::Local {
            c.report(codes::INVALID_QUALIFIER, name.range(), "a local variable cannot have a semantic".into());
        }
        let index = if stem.len() == text.len() { 0 } else { text[stem.len()..].parse().unwrap_or(u32::MAX) };
        self.qualifiers.semantic = Some(Semantic { name: Symbol::new(stem), index });
    }

    fn add_placement(&mut self, c: &mut Checker<'_>, name: Name, arguments: &[tree::ExprId], site: Site) {
        self.written.push(name);
        let fault = match name.text.as_str() {
            "register" if matches!(site, Site::Local | Site::Field) => {
                Some("only a global or a buffer can have a register".to_owned())
            }
            "register" => self
                .add_register(c, arguments)
                .is_none()
                .then(|| "expected a register such as `t0`, or `t0, space1`".to_owned()),
            "packoffset" if site != Site::BufferMember => {
                Some("only a member of a `cbuffer` can have `packoffset`".to_owned())
            }
            "packoffset" => {
                self.add_offset(c, arguments).is_none().then(|| "expected a place such as `c1` or `c1.y`".to_owned())
            }
            // Which stages may touch a payload's member: a promise that SPIR-V has no use for.
            "read" | "write" if site == Site::Field => None,
            other => {
                Some(format!("a semantic takes no arguments; did you mean `register` or `packoffset`, not `{other}`?"))
            }
        };
        if let Some(message) = fault {
            c.report(codes::INVALID_QUALIFIER, name.range(), message);
        }
    }

    fn add_register(&mut self, c: &mut Checker<'_>, arguments: &[tree::ExprId]) -> Option<()> {
        for (position, &argument) in arguments.iter().enumerate() {
            let (named, extra) = match c.tree[argument].kind {
                Written::Index { base, index: Some(index) } => {
                    (base, c.natural_number(index, "this offset").unwrap_or(0))
                }
                _ => (argument, 0),
            };
            let Written::Name(text) = c.tree[named].kind else { return None };
            match numbered(text.as_str()) {
                Some(("space", space)) => self.qualifiers.set(Slot::Space, space),
                Some((letter, number)) if letter.len() == 1 => {
                    let letter = letter.chars().next()?.to_ascii_lowercase();
                    self.register = Some((letter, c.tree[argument].range));
                    let (slot, unit) = if letter == 'c' { (Slot::Offset, 16) } else { (Slot::Register, 1) };
                    self.qualifiers.set(slot, number.checked_add(extra)?.checked_mul(unit)?);
                    "bcistu".contains(letter).then_some(())?;
                }
                // A profile, as in `register(ps_5_0, t0)`.
                _ if position == 0 && arguments.len() > 1 => {}
                _ => return None,
            }
        }
        (!arguments.is_empty()).then_some(())
    }

    fn add_offset(&mut self, c: &Checker<'_>, arguments: &[tree::ExprId]) -> Option<()> {
        let &[place] = arguments else { return None };
        let (register, component) = match c.tree[place].kind {
            Written::Member { base, name } if name.text.as_str().len() == 1 => {
                (base, "xyzwrgba".find(name.text.as_str())? % 4)
            }
            _ => (place, 0),
        };
        let Written::Name(text) = c.tree[register].kind else { return None };
        let (_, number) = numbered(text.as_str()).filter(|(letter, _)| letter.eq_ignore_ascii_case("c"))?;
        if self.word("vk::offset").is_none() {
            self.qualifiers.set(Slot::Offset, number.checked_mul(16)? + component as u32 * 4);
        }
        Some(())
    }
}

/// `t12` as its letters and its number.
fn numbered(text: &str) -> Option<(&str, u32)> {
    let (letters, digits) = text.split_at(text.find(|letter: char| letter.is_ascii_digit())?);
    Some((letters, digits.parse().ok()?))
}
