//! Seeded tangles of control flow over small whole numbers, so that no rounding can tip a branch.

use fastrand::Rng;

use crate::compare::{assert_agrees_if_it_fits, function};

const VARIABLES: [&str; 5] = ["a", "b", "c", "list[0]", "list[1]"];

struct Writer(Rng);

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    fn place(&mut self, width: usize) -> String {
        let mut letters = ['x', 'y', 'z', 'w'];
        self.0.shuffle(&mut letters);
        let variable = if self.0.u8(..8) == 0 { "list[int(c.x > b.y)]" } else { self.pick(&VARIABLES) };
        format!("{variable}.{}", String::from_iter(&letters[..width]))
    }

    fn value(&mut self, width: usize) -> String {
        let [x, y] = [(); 2].map(|()| self.place(width));
        match self.0.u8(..7) {
            0 => format!("{x} - {y}"),
            1 => format!("min({x}, {y}) + {}.0", self.0.i8(-3..4)),
            2 => format!("mod({x} * {}, 8.0)", self.place(1)),
            3 if width > 1 => format!("vec{width}({}, {})", self.value(1), self.value(width - 1)),
            4 => format!("({} ? {x} : {y})", self.condition()),
            5 => format!("{x} + clamp(dot({}, {}), -4.0, 4.0)", self.place(3), self.place(3)),
            _ => x,
        }
    }

    fn condition(&mut self) -> String {
        let comparison = format!("{} {} {}", self.place(1), self.pick(&["<", ">=", "!="]), self.place(1));
        if self.0.u8(..4) > 0 {
            comparison
        } else {
            format!("({comparison} {} {})", self.pick(&["&&", "||"]), self.condition())
        }
    }

    fn block(&mut self, depth: u8, is_in_loop: bool) -> String {
        (0..self.0.u8(1..4)).map(|_| self.statement(depth, is_in_loop) + "\n").collect()
    }

    fn statement(&mut self, depth: u8, is_in_loop: bool) -> String {
        let inner = depth.saturating_sub(1);
        match self.0.u8(if depth == 0 { 3..8 } else { 0..8 }) {
            0 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.condition(),
                self.block(inner, is_in_loop),
                self.block(inner, is_in_loop)
            ),
            1 => {
                format!("for (int i = 0; i < {}; i++) {{\n{}c[i] += 1.0; }}", self.0.u8(1..4), self.block(inner, true))
            }
            2 => {
                let [first, second] = [(); 2].map(|()| self.block(inner, is_in_loop));
                format!(
                    "switch (int({})) {{ case 0: {first}{} case 1: case -1: {second}}}",
                    self.place(1),
                    self.pick(&["", "break;"])
                )
            }
            3 if is_in_loop => format!("if ({}) {};", self.condition(), self.pick(&["break", "continue"])),
            4 if self.0.bool() => format!("if ({}) return {};", self.condition(), self.value(4)),
            _ => {
                let width = self.0.usize(1..=4);
                format!("{} = {};", self.place(width), self.value(width))
            }
        }
    }
}

#[test]
fn random_programs() {
    let seeds = std::env::var("SHADERLENS_SEEDS").unwrap_or_else(|_| "0..40".into());
    let (first, end) = seeds.split_once("..").expect("SHADERLENS_SEEDS is a range such as 100..500");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let fits = |&seed: &u64| {
        let mut writer = Writer(Rng::with_seed(seed));
        let statements = writer.block(3, false) + &writer.block(2, false);
        assert_agrees_if_it_fits(&function(&format!(
            "// seed {seed}\na = floor(a); b = floor(b); vec4 c = a - b.wzyx; vec4 list[2] = vec4[](b, vec4(1, 2, 3, 4));
            {statements}return a + 3.0 * b + 5.0 * c + 7.0 * list[0] - list[1];"
        )))
    };
    let fitted = seeds.clone().filter(fits).count();
    assert!(fitted * 4 >= seeds.count() * 3, "only {fitted} programs fit");
}
