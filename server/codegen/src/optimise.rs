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
}

impl Optimisation {
    pub fn of_passes(names: &[String]) -> Result<Optimisation, String> {
        let find = |name: &String| {
            let unknown = || format!("there is no pass named `{name}`; `shaderlens passes` lists them");
            opt::find_pass(name).map(|pass| pass.name).ok_or_else(unknown)
        };
        names.iter().map(find).collect::<Result<_, _>>().map(Optimisation::Passes)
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
        };
        outcome.map_err(|opt::Cancelled| Failure::Cancelled)
    }
}
