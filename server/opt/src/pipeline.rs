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

static TIDYING: &[&Pass] =
    &[&SCALAR_REPLACEMENT, &PROMOTE, &SIMPLIFY, &DEAD_BRANCHES, &VALUE_NUMBERING, &DEAD_CODE, &MERGE_BLOCKS];

/// Cleans up each function on its own. Safe on a unit that awaits linking: every function, import,
/// global variable and symbol stays.
pub fn tidy(module: &mut Module) {
    // The default poll never cancels.
    _ = run_passes(module, TIDYING, Options::default());
}

/// Optimises a whole program.
pub fn optimize(module: &mut Module, goal: Goal, options: Options) -> Result<(), Cancelled> {
    with_runner(module, options, |runner| pipeline(runner, goal))
}

fn pipeline(runner: &mut Runner, goal: Goal) -> Result<(), Cancelled> {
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
}

/// One run of one pass, as [`Step::trace`] saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub pass: &'static str,
    pub description: &'static str,
    /// Counted from 1 among the runs of this pass.
    pub run: u32,
    pub changed: bool,
    /// The instructions in functions, before and after.
    pub sizes: [usize; 2],
}

impl Step {
    /// Takes untidied code through the first `most` steps of [`tidy`] and `-O`, and lists them.
    pub fn trace(module: &mut Module, most: usize, options: Options) -> Result<Vec<Step>, Cancelled> {
        with_runner(module, options, |runner| {
            runner.trace = Some(Trace { steps: Vec::new(), most });
            runner.all(TIDYING)?;
            pipeline(runner, Goal::Speed)?;
            Ok(runner.trace.take().map(|trace| trace.steps).unwrap_or_default())
        })
    }
}

struct Trace {
    steps: Vec<Step>,
    most: usize,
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
    let mut runner = Runner { cx: Context::new(module, &functions, options), functions, verifies, trace: None };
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
    trace: Option<Trace>,
}

impl Runner<'_> {
    fn run(&mut self, pass: &Pass) -> Outcome {
        self.cx.poll()?;
        let size = |functions: &[Function]| functions.iter().map(Function::size).sum();
        let before = match &self.trace {
            Some(trace) if trace.steps.len() == trace.most => return Ok(false),
            Some(_) => size(&self.functions),
            None => 0,
        };
        let changed = (pass.run)(&mut self.cx, &mut self.functions)?;
        if let Some(Trace { steps, .. }) = &mut self.trace {
            let run = 1 + steps.iter().filter(|step| step.pass == pass.name).count() as u32;
            let sizes = [before, size(&self.functions)];
            let changed = changed || sizes[0] != sizes[1];
            steps.push(Step { pass: pass.name, description: pass.description, run, changed, sizes });
        }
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
