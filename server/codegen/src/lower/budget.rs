//! Keeps the size of the lowered code in proportion to the source.
//!
//! A few tokens can stand for much: each unit declares every type and constant that it uses, however long, and a
//! comparison or a copy may go part by part.

use ir::{Inst, Module};
use rustc_hash::FxHashSet;
use workspace::{Db, File, preprocessed};

use crate::Failure;

/// SPIR-V's own limit on a module's ids.
pub(super) const MOST_IN_A_UNIT: usize = (1 << 22) - 1;
const FOR_ANY_PROGRAM: usize = 1 << 23;
const FOR_EACH_TOKEN: usize = 16;
const BYTES_FOR_AN_INSTRUCTION: usize = 32;

/// In instructions, near enough.
pub(super) struct Budget {
    whole: usize,
    spent: usize,
    /// Entry points share units.
    counted: FxHashSet<*const Module>,
}

impl Budget {
    pub fn of(db: &dyn Db, file: File) -> Budget {
        let tokens: usize = preprocessed(db, file).items.iter().map(|(_, item)| item.tokens.len()).sum();
        Budget { whole: FOR_ANY_PROGRAM + FOR_EACH_TOKEN * tokens, spent: 0, counted: FxHashSet::default() }
    }

    pub fn spend(&mut self, unit: &Module) -> Result<(), Failure> {
        if self.counted.insert(unit) {
            self.spent += unit.bound as usize + unit.annotations.len() + unit.names.len();
            self.spent += unit.insts().map(Inst::bulk).sum::<usize>();
            self.spent += unit.symbols.iter().map(|(_, key)| key.len() / BYTES_FOR_AN_INSTRUCTION).sum::<usize>();
        }
        if self.spent <= self.whole {
            return Ok(());
        }
        Err(Failure::Uncompilable(format!(
            "the program takes over {} instructions to compile, as when many functions use a long array or struct",
            self.whole
        )))
    }
}

#[cfg(test)]
mod tests {
    use workspace::{Database, SourceOptions};

    use super::*;

    #[test]
    fn units_may_together_take_a_fixed_amount_and_more_for_each_token() {
        let mut db = Database::new(SourceOptions::default());
        let file = db.set_text(&std::env::temp_dir().join("a.frag"), "void main() {}");
        let unit = |bound| Module { bound, ..Module::new(ir::Version::V1_4) };
        let mut budget = Budget::of(&db, file);
        let units = [1 << 22, 1 << 22, 6 * 16, 1].map(unit);
        let fits = [0, 1, 2, 0, 3].map(|index| budget.spend(&units[index]).is_ok());
        assert_eq!(fits, [true, true, true, true, false]);
    }
}
