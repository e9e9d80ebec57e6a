//! What Skia's API tells the host of a program.

use workspace::{Db, Effect, File, Language};

use super::program::RT_FLIP;
use super::type_names::{is_child, spell};
use crate::features;
use crate::interface::interface;
use crate::qualifiers::{Flags, Slot};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// `None` for a full program.
    pub effect: Option<Effect>,
    /// The loose ones, in order.
    pub uniforms: Vec<Uniform>,
    pub uniform_size: u32,
    pub children: Vec<Child>,
    pub needs_rt_flip: bool,
    pub needs_last_colour: bool,
    pub needs_secondary_colour: bool,
}

/// Skia packs them with no padding, at four bytes a scalar whatever its precision.
#[derive(Debug, PartialEq, Eq)]
pub struct Uniform {
    pub name: String,
    /// For an array, that of an element.
    pub ty: String,
    /// `None` unless it is an array.
    pub count: Option<u32>,
    pub offset: u32,
    pub size: u32,
    pub is_colour: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Child {
    pub name: String,
    pub ty: String,
    /// That of the texture that stands for it.
    pub binding: Option<u32>,
}

/// `None` for another language.
pub fn describe(db: &dyn Db, file: File) -> Option<Description> {
    if workspace::language(db, file) != Language::Sksl {
        return None;
    }
    let variables = &interface(db, file).variables;
    let has = |name| variables.iter().any(|it| it.declared.builtin.is_some_and(|builtin| builtin.name == name));
    let mut description = Description {
        effect: features(db, file).settings.sksl.effect,
        needs_rt_flip: has(RT_FLIP),
        needs_last_colour: has("sk_DstAttachment"),
        needs_secondary_colour: has("sk_SecondaryFragColor"),
        ..Description::default()
    };
    for variable in variables.iter().filter(|variable| variable.declared.builtin.is_none()) {
        let (name, ty) = (variable.declared.name.to_string(), spell(variable.ty.innermost()));
        if is_child(variable.ty) {
            description.children.push(Child { name, ty, binding: variable.qualifiers.get(Slot::Binding) });
        } else if variable.loose_index.is_some() {
            let (offset, size) = (description.uniform_size, (variable.ty.leaf_count() as u32).saturating_mul(4));
            let count = variable.ty.as_array().and_then(|(_, length)| length.known());
            let is_colour = variable.qualifiers.has(Flags::COLOUR);
            description.uniforms.push(Uniform { name, ty, count, offset, size, is_colour });
            description.uniform_size = offset.saturating_add(size);
        }
    }
    Some(description)
}
