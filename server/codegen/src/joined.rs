//! Several programs as one, for a file that holds several stages.

use ir::{NO_POSITION, Position};

use crate::{EntryPoint, Failure, Linked, Program};

/// The positions that each part may use.
const SHARE: Position = NO_POSITION / 16;

struct Joined(Vec<Box<dyn Program>>);

/// There is at most one part for each stage.
pub fn join(mut parts: Vec<Box<dyn Program>>) -> Box<dyn Program> {
    if parts.len() == 1 { parts.remove(0) } else { Box::new(Joined(parts)) }
}

impl Program for Joined {
    fn entry_points(&self) -> Vec<EntryPoint> {
        self.0.iter().flat_map(|part| part.entry_points()).collect()
    }

    fn link(self: Box<Self>, wanted: &[EntryPoint], with_positions: bool) -> Result<Linked, Failure> {
        let (mut modules, mut locators) = (Vec::new(), Vec::new());
        for part in self.0.into_iter().filter(|part| part.entry_points().iter().any(|it| wanted.contains(it))) {
            let Linked { mut module, locate } = part.link(wanted, with_positions)?;
            // One name may mean another thing in each stage.
            module.symbols.clear();
            modules.push(module);
            locators.push(locate);
        }
        let mut module = ir::link(&modules.iter().zip((0..).map(|index| index * SHARE)).collect::<Vec<_>>());
        module.source.language = modules.first().and_then(|first| first.source.language);
        let locate = move |position: Position| locators.get((position / SHARE) as usize)?(position % SHARE);
        Ok(Linked { module, locate: Box::new(locate) })
    }
}
