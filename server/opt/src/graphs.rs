//! The graphs of the function last looked at. Most passes change no branch, so the next one can use them too.

use std::rc::Rc;

use ir::Function;
use ir::cfg::{Cfg, Edges};

use crate::flow::Structure;

#[derive(Default)]
pub(crate) struct Graphs {
    /// All that the graphs were made from. Comparing it spares each pass from saying what it changed.
    outline: Vec<u32>,
    cfg: Option<Rc<Cfg>>,
    structure: Option<Rc<Structure>>,
}

impl Graphs {
    /// Of the real branches.
    pub fn cfg(&mut self, function: &Function) -> Rc<Cfg> {
        let outline = outline(function);
        if outline != self.outline {
            *self = Graphs { outline, cfg: None, structure: None };
        }
        self.cfg.get_or_insert_with(|| Rc::new(Cfg::new(function, Edges::Branches))).clone()
    }

    pub fn structure(&mut self, function: &Function) -> Rc<Structure> {
        let cfg = self.cfg(function);
        self.structure.get_or_insert_with(|| Rc::new(Structure::new(function, cfg))).clone()
    }
}

/// Each block's label, merge instruction and terminator.
fn outline(function: &Function) -> Vec<u32> {
    let mut words = Vec::with_capacity(10 * function.blocks.len());
    for block in &function.blocks {
        let ending = &block.insts[block.body_end()..];
        words.extend([block.label, ending.len() as u32]);
        for inst in ending {
            words.extend([inst.op as u32, inst.literals, inst.args.len() as u32]);
            words.extend(inst.args.iter().copied());
        }
    }
    words
}
