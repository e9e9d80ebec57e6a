//! The names by which variables and functions are known to the whole program.
//!
//! A few tokens can stand for a long one, so its length counts as [effort](super::effort). Where that has run out, the
//! item has an error, and the key is cut short.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use syntax::Symbol;

use super::Checker;
use super::effort::BYTES_FOR_AN_EXPRESSION;
use crate::definitions::Parameter;
use crate::scope::Scope;
use crate::types::Ty;

const LONGEST_SPELLED: usize = 1024;

impl Checker<'_> {
    /// Such as `owner::name`.
    pub fn key_within(&mut self, owner: &str, name: Symbol) -> Symbol {
        let is_afforded = self.affords((owner.len() + name.as_str().len()) / BYTES_FOR_AN_EXPRESSION);
        if is_afforded { Symbol::new(&format!("{owner}::{name}")) } else { name }
    }

    pub fn key_in(&mut self, scope: Option<Scope>, name: Symbol) -> Symbol {
        scope.map_or(name, |scope| self.key_within(scope.path.as_str(), name))
    }

    /// Such as `path(int, float)`. A long list of types is given by its hash.
    pub fn function_key(&mut self, path: Symbol, parameters: &[Parameter], spell: fn(&Self, Ty) -> String) -> Symbol {
        let mut types = Vec::new();
        for parameter in parameters {
            let name = spell(self, parameter.ty);
            if !self.affords(name.len() / BYTES_FOR_AN_EXPRESSION) {
                break;
            }
            types.push(name);
        }
        let mut types = types.join(", ");
        // Each caller's code holds the key, which only has to tell one name's overloads apart.
        if types.len() > LONGEST_SPELLED {
            types = format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&types));
        }
        Symbol::new(&format!("{path}({types})"))
    }
}
