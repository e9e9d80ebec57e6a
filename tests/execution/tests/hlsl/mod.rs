//! HLSL against known values. An expression goes in a [`table`], and statements in [`emits`].

mod buffers;
mod intrinsics;
mod language;
mod pixels;
mod values;

use execution::{Buffer, Dispatch, Shader, Usage};

use crate::support::{Case, Value, distinct_modules, pack, unpack};

fn compute(source: &str) -> Case {
    Case::new(Shader::new("hlsl", source))
}

/// A case whose shader reads `inputs[]` and calls `emit(int)`. Those take bindings 0 and 1.
fn emits(source: &str, inputs: &[i32], expected: &[i32]) -> Case {
    let prelude = "
        StructuredBuffer<int> inputs;
        RWStructuredBuffer<int> outputs;
        static int emitted;
        void emit(int value) { outputs[emitted++] = value; }";
    compute(&format!("{prelude}{source}")).input(pack(inputs.to_vec())).output(pack(expected.to_vec()))
}

/// Checks the scalars of each expression, row by row, as the driver computes them and as the compiler folds them.
/// `operands` are declarations, in which `$1.5` is a number that only the driver knows.
#[track_caller]
fn table(operands: &str, rows: &[(&str, &[f64])]) {
    let mut body = String::new();
    for (index, (expression, expected)) in rows.iter().enumerate() {
        // A list must have exactly as many scalars as the array, so this checks the shape too.
        let count = expected.len();
        body += &format!("double row{index}[{count}] = {{ {expression} }};\n");
        body += &(0..count).map(|at| format!("results[next++] = row{index}[{at}];")).collect::<String>();
    }
    let total: usize = rows.iter().map(|(_, expected)| expected.len()).sum();
    let buffers = [vec![0; 4], vec![0; total * 8]].map(|bytes| Buffer { usage: Usage::Storage, bytes });
    let dispatch = Dispatch { buffers: buffers.into(), ..Dispatch::default() };
    let mut mistakes = String::new();
    for (evaluator, operands) in
        [("driver", operands.replace('$', "zero[0] + ")), ("compiler", operands.replace('$', ""))]
    {
        let text = format!(
            "StructuredBuffer<int> zero; RWStructuredBuffer<double> results;
            [numthreads(1, 1, 1)] void main() {{ int next = 0; {operands}\n{body} }}"
        );
        for (level, module) in distinct_modules(&Shader::new("hlsl", text)) {
            let mut results = unpack::<f64>(&dispatch.run(&module)[1]).into_iter();
            for (expression, expected) in rows {
                let actual: Vec<f64> = results.by_ref().take(expected.len()).collect();
                let is_right = |(actual, &expected): (&f64, &f64)| match expected.abs() >= 1000.0 {
                    true => *actual == expected,
                    false => actual.is_near(expected),
                };
                if !actual.iter().zip(*expected).all(is_right) {
                    mistakes +=
                        &format!("\nby the {evaluator} at {level}: `{expression}` is {actual:?}, not {expected:?}");
                }
            }
        }
    }
    assert!(mistakes.is_empty(), "{mistakes}");
}
