//! Random programs must compute the same before and after optimisation. Debug builds also verify
//! the module after every pass.

mod generate;
mod interpret;

use std::cell::Cell;

use generate::Dice;
use ir::{DebugInfo, Listed, Module};
use opt::{Cancelled, Goal, Options, PASSES};

/// `RANDOM_PROGRAMS=10000` makes a longer search.
fn seeds() -> impl Iterator<Item = Dice> {
    let count = std::env::var("RANDOM_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    (1..=count).map(|seed: u64| Dice(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)))
}

fn linked(units: &[Module]) -> Module {
    let mut module = ir::link(&units.iter().map(|unit| (unit, 0)).collect::<Vec<_>>());
    ir::update_interfaces(&mut module, Listed::Drop);
    assert_eq!(ir::verify(&module), []);
    module
}

fn assert_same(before: &Module, after: &Module) {
    let text = |module| ir::print(module, DebugInfo::Omit).text;
    for input in [1, 0xBEEF, 0x1234_5678] {
        assert_eq!(interpret::run(before, input), interpret::run(after, input), "{}\n{}", text(before), text(after));
    }
}

#[test]
fn tidying_linking_and_optimising_keep_results() {
    for mut dice in seeds() {
        let mut units = generate::units(&mut dice);
        let plain = linked(&units);
        units.iter_mut().for_each(opt::tidy);
        let mut module = linked(&units);
        opt::optimize(&mut module, dice.pick(&[Goal::Speed, Goal::Size]), Options::default()).unwrap();
        assert_same(&plain, &module);
    }
}

#[test]
fn passes_keep_results_in_any_order() {
    for mut dice in seeds() {
        let plain = linked(&generate::units(&mut dice));
        let passes: Vec<_> = (0..40).map(|_| dice.pick(PASSES)).collect();
        let mut module = plain.clone();
        opt::run_passes(&mut module, &passes, Options::default()).unwrap();
        assert_same(&plain, &module);
    }
}

#[test]
fn a_pipeline_resumes_from_text_with_the_same_result() {
    let binary = |module: &Module| ir::write(module, DebugInfo::Omit).unwrap();
    for mut dice in seeds().take(10) {
        let mut kept = linked(&generate::units(&mut dice));
        let (first, rest) = PASSES.split_at(dice.below(PASSES.len()));
        opt::run_passes(&mut kept, first, Options::default()).unwrap();
        let mut saved = ir::assemble(&ir::print(&kept, DebugInfo::Omit).text, None).module;
        for module in [&mut kept, &mut saved] {
            opt::run_passes(module, rest, Options::default()).unwrap();
        }
        assert_eq!(binary(&kept), binary(&saved));
    }
}

#[test]
fn cancelling_at_any_poll_leaves_a_correct_module() {
    let plain = linked(&generate::units(&mut Dice(7)));
    for allowed in (0..60).step_by(3) {
        let polls = Cell::new(0);
        let cancelled = || polls.replace(polls.get() + 1) >= allowed;
        let mut module = plain.clone();
        let outcome = opt::optimize(&mut module, Goal::Speed, Options { cancelled: &cancelled, ..Options::default() });
        assert_eq!(outcome == Err(Cancelled), polls.get() > allowed);
        assert_eq!(ir::verify(&module), []);
        assert_same(&plain, &module);
    }
}

#[test]
fn positions_survive() {
    let mut module = linked(&generate::units(&mut Dice(11)));
    let code = module.functions.iter_mut().flat_map(ir::Function::body_mut);
    code.zip(0..).for_each(|(inst, position)| inst.position = position);
    opt::optimize(&mut module, Goal::Speed, Options::default()).unwrap();
    assert!(module.functions.iter().flat_map(ir::Function::body).all(|inst| inst.position != ir::NO_POSITION));
}
