//! Expressions and their values, checked at run time and wherever the compiler folds them.

use execution::{Buffer, Dispatch, Shader, Usage};
use half::f16;

use super::HEADER;
use crate::support::{UNTOUCHED, Value, distinct_modules};

/// Declares variables both in Rust and in a table's shader.
macro_rules! operands {
    ($table:ident: $($name:ident = $value:expr),+ $(,)?) => {
        $(let $name = $table.operand(stringify!($name), $value);)+
    };
}

/// The bytes that each operand and result has in its buffer: room for a `dmat4`.
const SLOT: usize = 128;

pub trait GlslValue: Value + 'static {
    /// The name of a vector or matrix of this, or of this itself if `shape` is empty.
    fn type_name(shape: &[usize]) -> String;
    fn literal(self) -> String;
}

macro_rules! scalars {
    ($($scalar:ty: $name:literal $prefix:literal $suffix:literal),*) => {$(
        impl GlslValue for $scalar {
            fn type_name(shape: &[usize]) -> String {
                match shape {
                    [] => $name.into(),
                    [size] => format!("{}vec{size}", $prefix),
                    [columns, rows, ..] => format!("{}mat{columns}x{rows}", $prefix),
                }
            }

            fn literal(self) -> String {
                format!("{}({self:?}{})", $name, $suffix)
            }
        }
    )*};
}

scalars!(
    bool: "bool" "b" "", i8: "int8_t" "i8" "", u8: "uint8_t" "u8" "u", i16: "int16_t" "i16" "", u16: "uint16_t" "u16" "u",
    i32: "int" "i" "", u32: "uint" "u" "u", i64: "int64_t" "i64" "l", u64: "uint64_t" "u64" "ul",
    f16: "float16_t" "f16" "hf", f32: "float" "" "", f64: "double" "d" "lf"
);

impl<T: GlslValue, const N: usize> GlslValue for [T; N] {
    fn type_name(shape: &[usize]) -> String {
        T::type_name(&[shape, &[N]].concat())
    }

    fn literal(self) -> String {
        format!("{}({})", Self::type_name(&[]), self.map(T::literal).join(", "))
    }
}

/// Where the operands come from, which decides who does the arithmetic.
#[derive(Clone, Copy, Debug)]
enum Evaluator {
    Driver,
    Optimiser,
    FrontEnd,
}

struct Operand {
    name: &'static str,
    type_name: String,
    literal: String,
}

/// Given a result's bytes, says what is wrong with it, if anything.
type Judge = Box<dyn Fn(&[u8]) -> Option<String>>;

struct Row {
    expression: String,
    type_name: String,
    judge: Judge,
}

#[derive(Default)]
pub struct Table {
    operands: Vec<Operand>,
    operand_bytes: Vec<u8>,
    functions: &'static str,
    rows: Vec<Row>,
}

impl Table {
    /// A table whose expressions may call `functions`.
    pub fn with(functions: &'static str) -> Table {
        Table { functions, ..Table::default() }
    }

    pub fn operand<T: GlslValue>(&mut self, name: &'static str, value: T) -> T {
        self.operands.push(Operand { name, type_name: T::type_name(&[]), literal: value.literal() });
        self.operand_bytes.extend(value.bytes());
        self.operand_bytes.resize(self.operands.len() * SLOT, 0);
        value
    }

    pub fn exact<T: GlslValue>(&mut self, expression: &str, expected: T) {
        self.row(expression, expected, |actual, expected| actual == expected);
    }

    /// For what Vulkan lets a driver approximate.
    pub fn near<T: GlslValue>(&mut self, expression: &str, expected: T) {
        self.row(expression, expected, T::is_near);
    }

    fn row<T: GlslValue>(&mut self, expression: &str, expected: T, agree: fn(T, T) -> bool) {
        let judge = Box::new(move |bytes: &[u8]| {
            let actual = T::read(bytes);
            (!agree(actual, expected)).then(|| format!("is {actual:?}, not {expected:?}"))
        });
        self.rows.push(Row { expression: expression.into(), type_name: T::type_name(&[]), judge });
    }

    #[track_caller]
    pub fn check(self) {
        let results = UNTOUCHED.bytes().repeat(self.rows.len() * SLOT / i32::SIZE);
        let buffers = [self.operand_bytes.clone(), results].map(|bytes| Buffer { usage: Usage::Storage, bytes });
        let dispatch = Dispatch { buffers: buffers.into(), ..Dispatch::default() };
        let mut mistakes = String::new();
        for evaluator in [Evaluator::Driver, Evaluator::Optimiser, Evaluator::FrontEnd] {
            for (level, module) in distinct_modules(&self.shader(evaluator)) {
                for (row, result) in self.rows.iter().zip(dispatch.run(&module)[1].chunks(SLOT)) {
                    if let Some(mistake) = (row.judge)(result) {
                        mistakes += &format!("\n{evaluator:?} at {level}: `{}` {mistake}", row.expression);
                    }
                }
            }
        }
        assert!(mistakes.is_empty(), "{mistakes}");
    }

    fn shader(&self, evaluator: Evaluator) -> Shader {
        let (mut operands, mut results, mut body) = (String::new(), String::new(), String::new());
        for (index, Operand { name, type_name, literal }) in self.operands.iter().enumerate() {
            operands += &format!("layout(offset = {}) {type_name} {name};\n", index * SLOT);
            body += &match evaluator {
                Evaluator::Driver => format!("{type_name} {name} = operands.{name};\n"),
                Evaluator::Optimiser => format!("{type_name} {name} = {literal};\n"),
                Evaluator::FrontEnd => format!("const {type_name} {name} = {literal};\n"),
            };
        }
        for (index, Row { expression, type_name, .. }) in self.rows.iter().enumerate() {
            results += &format!("layout(offset = {}) {type_name} result{index};\n", index * SLOT);
            body += &format!("result{index} = {expression};\n");
        }
        let functions = self.functions;
        let text = format!(
            "{HEADER}layout(scalar, binding = 0) buffer Operands {{\n{operands}}} operands;\n\
             layout(scalar, binding = 1) buffer Results {{\n{results}}};\n{functions}\nvoid main() {{\n{body}}}\n"
        );
        Shader::new("comp", text)
    }
}
