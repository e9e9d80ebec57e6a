//! The choice of passes, and running them.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Failure;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Optimisation {
    None,
    #[default]
    Speed,
    Size,
    /// By the passes' own names, which [`Optimisation::of_passes`] finds.
    Passes(Vec<&'static str>),
    /// As `Speed`, but it stops there.
    Until(Checkpoint),
}

/// The end of one run of a pass in the usual pipeline. Unlike a step's number, it keeps its meaning as the source changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pass: &'static str,
    /// Counted from 1.
    run: u32,
}

impl Checkpoint {
    pub fn new(pass: &str, run: u32) -> Result<Checkpoint, String> {
        Ok(Checkpoint { pass: own_name(pass)?, run })
    }

    /// How many steps come before this run.
    pub(crate) fn steps_before(self, module: &ir::Module, options: opt::Options) -> Result<usize, Failure> {
        let steps = opt::Step::trace(&mut module.clone(), usize::MAX, options)?;
        let missing =
            || Failure::Uncompilable(format!("the optimiser has no run {} of `{}` here", self.run, self.pass));
        steps.iter().position(|step| (step.pass, step.run) == (self.pass, self.run)).ok_or_else(missing)
    }
}

impl From<opt::Cancelled> for Failure {
    fn from(_: opt::Cancelled) -> Failure {
        Failure::Cancelled
    }
}

fn own_name(pass: &str) -> Result<&'static str, String> {
    let unknown = || format!("there is no pass named `{pass}`; `shaderlens passes` lists them");
    opt::find_pass(pass).map(|pass| pass.name).ok_or_else(unknown)
}

impl Optimisation {
    pub fn of_passes(names: &[String]) -> Result<Optimisation, String> {
        names.iter().map(|name| own_name(name)).collect::<Result<_, _>>().map(Optimisation::Passes)
    }

    /// Whether a front end should clean up each function first. Chosen passes see the code as written.
    pub fn is_pipeline(&self) -> bool {
        matches!(self, Optimisation::Speed | Optimisation::Size)
    }

    pub(crate) fn apply(
        &self,
        module: &mut ir::Module,
        preserve_bindings: bool,
        cancelled: &AtomicBool,
    ) -> Result<(), Failure> {
        // So that a front end's fault is not blamed on the first pass that trips over it.
        if cfg!(debug_assertions)
            && *self != Optimisation::None
            && let Some(finding) = ir::verify(module).first()
        {
            return Err(Failure::Internal(format!("the unoptimised module is invalid: {}", finding.message)));
        }
        let options = opt::Options { cancelled: &|| cancelled.load(Ordering::Relaxed), preserve_bindings };
        let outcome = match self {
            Optimisation::None => Ok(()),
            Optimisation::Speed => opt::optimize(module, opt::Goal::Speed, options),
            Optimisation::Size => opt::optimize(module, opt::Goal::Size, options),
            Optimisation::Passes(names) => {
                let passes: Vec<_> = names.iter().filter_map(|name| opt::find_pass(name)).collect();
                opt::run_passes(module, &passes, options).map(drop)
            }
            Optimisation::Until(checkpoint) => {
                let steps = checkpoint.steps_before(module, options)? + 1;
                opt::Step::trace(module, steps, options).map(drop)
            }
        };
        Ok(outcome?)
    }
}
