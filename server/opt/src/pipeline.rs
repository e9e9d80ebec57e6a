//! Runs passes, singly or as the standard pipelines.

use std::fmt;

use ir::{Function, Module};

use crate::context::{Context, Outcome};
use crate::passes::*;
use crate::prepare;

/// The caller's poll asked to stop. The module is then valid, but only partly optimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("optimisation was cancelled")
    }
}

impl std::error::Error for Cancelled {}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Keeps unused resources and specialisation constants, for a pipeline layout that needs them.
    pub preserve_bindings: bool,
    /// Polled at least once a pass and a function.
    pub cancelled: &'a dyn Fn() -> bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { preserve_bindings: false, cancelled: &|| false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// `-O`: blocks stay as declared.
    Speed,
    /// `-Os`: dead members go too.
    Size,
}

/// The simplifying passes feed each other. More rounds than this find next to nothing.
const MOST_ROUNDS: usize = 6;

/// Cleans up each function on its own. Safe on a unit that awaits linking: every function, import,
/// global variable and symbol stays.
pub fn tidy(module: &mut Module) {
    let passes =
        [&SCALAR_REPLACEMENT, &PROMOTE, &SIMPLIFY, &DEAD_BRANCHES, &VALUE_NUMBERING, &DEAD_CODE, &MERGE_BLOCKS];
    // The default poll never cancels.
    _ = run_passes(module, &passes, Options::default());
}

/// Optimises a whole program.
pub fn optimize(module: &mut Module, goal: Goal, options: Options) -> Result<(), Cancelled> {
    with_runner(module, options, |runner| {
        runner.all(&[&DEAD_FUNCTIONS, &SCALAR_REPLACEMENT, &PROMOTE, &INLINE, &DEAD_FUNCTIONS, &PRIVATE_TO_LOCAL])?;
        runner.all(&[&OUTPUTS_TO_TEMPORARIES, &SCALAR_REPLACEMENT, &PROMOTE, &CONSTANT_PROPAGATION])?;
        for _ in 0..MOST_ROUNDS {
            runner.run(&SIMPLIFY)?;
            let mut uncovered = runner.run(&DEAD_BRANCHES)?;
            runner.run(&VALUE_NUMBERING)?;
            uncovered |= runner.all(&[&FORWARD_MEMORY, &DEAD_COMPONENTS])?;
            runner.all(&[&DEAD_CODE, &MERGE_BLOCKS])?;
            uncovered |= runner.all(&[&SIMPLIFY_BRANCHES, &IF_CONVERSION, &UNROLL])?;
            uncovered |= runner.all(&[&SCALAR_REPLACEMENT, &PROMOTE, &COPY_PROPAGATION])?;
            if !uncovered {
                break;
            }
        }
        runner.all(&[&MERGE_BLOCKS, &DEAD_FUNCTIONS, &DEAD_GLOBALS])?;
        if goal == Goal::Size && runner.run(&DEAD_MEMBERS)? {
            runner.all(&[&DEAD_CODE, &DEAD_GLOBALS])?;
        }
        Ok(())
    })
}

/// Runs `passes` in order, and says for each whether it changed anything.
pub fn run_passes(module: &mut Module, passes: &[&Pass], options: Options) -> Result<Vec<bool>, Cancelled> {
    with_runner(module, options, |runner| passes.iter().map(|pass| runner.run(pass)).collect())
}

fn with_runner<T>(module: &mut Module, options: Options, work: impl FnOnce(&mut Runner) -> T) -> T {
    let verifies = cfg!(debug_assertions) && ir::verify(module).is_empty();
    prepare::strip_debug_sets(module);
    prepare::flatten_decoration_groups(module);
    let functions = std::mem::take(&mut module.functions);
    let mut runner = Runner { cx: Context::new(module, &functions, options), functions, verifies };
    prepare::normalise(&mut runner.cx, &mut runner.functions);
    prepare::record_origins(&mut runner.cx, &mut runner.functions);
    runner.verify("normalising");
    let result = work(&mut runner);
    let functions = runner.functions;
    module.functions = functions;
    prepare::drop_dangling_descriptions(module);
    result
}

struct Runner<'a> {
    cx: Context<'a>,
    functions: Vec<Function>,
    /// Whether to blame a pass for the verifier's findings.
    verifies: bool,
}

impl Runner<'_> {
    fn run(&mut self, pass: &Pass) -> Outcome {
        self.cx.poll()?;
        let changed = (pass.run)(&mut self.cx, &mut self.functions)?;
        if changed {
            self.verify(pass.name);
        }
        Ok(changed)
    }

    /// Whether any of `passes` changed anything.
    fn all(&mut self, passes: &[&Pass]) -> Outcome {
        passes.iter().try_fold(false, |changed, pass| Ok(self.run(pass)? | changed))
    }

    fn verify(&self, after: &str) {
        if self.verifies {
            let mut module = Module { functions: self.functions.clone(), ..self.cx.module.clone() };
            prepare::drop_dangling_descriptions(&mut module);
            let findings = ir::verify(&module);
            assert!(
                findings.is_empty(),
                "after {after}: {findings:#?}\n{}",
                ir::print(&module, ir::DebugInfo::Omit).text
            );
        }
    }
}
