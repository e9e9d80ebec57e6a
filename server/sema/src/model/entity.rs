//! The things that names stand for, and the places where they are named.

use syntax::preprocess::FileRange;

use super::{Placement, TypeId};

/// Two occurrences of one thing have the same id. Each overload is a thing of its own, and a
/// prototype is the same thing as its definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    pub traits: Traits,
    /// A value's type, a function's result, or the type that a type's name stands for.
    pub ty: Option<TypeId>,
    /// The type whose member or method it is.
    pub owner: Option<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A variable inside a function. One that cannot be assigned has [`Traits::READ_ONLY`].
    Local,
    Parameter,
    /// A variable at file scope.
    Global,
    /// A value that is known before the shader runs, at any scope.
    Constant,
    Member,
    /// Such as the `xy` of `v.xy`. It is a built-in.
    Swizzle,
    Function,
    Method,
    /// A struct or an interface block.
    Struct,
    /// An alias or a built-in type.
    Type,
    Enum,
    Enumerant,
    Namespace,
    Macro,
}

/// Where a variable's value comes from or goes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    None,
    /// Supplied by the host and not written: uniforms, push constants, textures and samplers.
    Uniform,
    /// A storage buffer.
    Buffer,
    Input,
    Output,
    /// Shared by a workgroup.
    Shared,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        const BUILTIN = 1;
        const READ_ONLY = 1 << 1;
        const ENTRY_POINT = 1 << 2;
        /// Its declaration does not spell out its type, so an inlay hint does.
        const INFERRED_TYPE = 1 << 3;
    }
}

/// What hover shows, and what else is too dear to put in an [`Entity`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// Its declaration in the language's syntax, with types resolved and with no body or value:
    /// `const float PI`, `let n: u32`, `fn mix(e1: f32, e2: f32, e3: f32) -> f32`. A struct lists
    /// its members on further lines.
    pub code: String,
    /// A constant's value, as source text.
    pub value: Option<String>,
    /// A built-in's, in Markdown. Failing that, the vocabulary's sentence for its name is shown.
    pub documentation: Option<String>,
    /// What a built-in becomes, such as `GLSL.std.450 FMix` or `BuiltIn FragCoord`.
    pub spirv: Option<String>,
    /// The address of a built-in's page in the language's reference.
    pub link: Option<String>,
    /// A built-in that this one is computed from, and so uses without naming it.
    pub implies: Option<EntityId>,
    /// For a struct or a member: one for each set of rules by which the program lays it out.
    pub placements: Vec<Placement>,
    pub slots: Vec<Slot>,
}

/// A number by which the host or another stage finds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// In the language's own terms: `set`, `group`, `binding`, `location`.
    pub name: &'static str,
    pub value: u32,
    /// The compiler chose it, so an inlay hint shows it.
    pub is_assigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: FileRange,
    /// From its first attribute or qualifier through its `;` or `}`. The comment above is its documentation.
    pub whole: FileRange,
    /// False for a prototype.
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub entity: EntityId,
    /// The name alone.
    pub at: FileRange,
    pub access: Access,
    pub written: Written,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Declare,
    /// Calls and uses of types too.
    Read,
    /// Both `a` and `b` in `a.b = 1`, `a.b += 1` and `a.b++`, and an argument that the callee may write.
    Write,
}

/// How an occurrence got into the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// It stands in the code, perhaps as a macro's argument.
    InPlace,
    /// It stands in a macro's body. There is an occurrence for each use of the macro.
    InMacro { used_at: FileRange },
    /// It stands nowhere, since `##` or a predefined macro made it. Its range is the macro's use.
    Pasted,
}

impl Occurrence {
    /// Where the code that it is part of stands.
    pub fn used_at(&self) -> FileRange {
        if let Written::InMacro { used_at } = self.written { used_at } else { self.at }
    }
}
