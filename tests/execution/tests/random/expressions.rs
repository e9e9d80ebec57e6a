//! Random expressions. They have no side effects, and are defined for every input.

use super::program::INPUT_WORDS;
use super::scope::Generator;
use super::types::{BOOL, COMPONENTS, INT, Scalar, Type, UINT};

/// No float is larger, so a sum of four products still fits a float's 24 bits.
const FLOAT_LIMIT: &str = "1000.0";

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.one_in(5) {
            return self.leaf(ty, depth);
        }
        let depth = depth - 1;
        match (self.rng.usize(..10), ty) {
            (0, _) => format!(
                "({} ? {} : {})",
                self.expression(&BOOL, depth),
                self.expression(ty, depth),
                self.expression(ty, depth)
            ),
            (1, &Type::Vector(scalar, size)) => self.conversion(scalar, size, depth),
            (2, &Type::Vector(scalar, size)) => {
                let source_size = self.rng.usize(2..=4);
                let source = self.expression(&Type::Vector(scalar, source_size), depth);
                let swizzle: String = (0..size).map(|_| self.pick(&COMPONENTS[..source_size])).collect();
                format!("{source}.{swizzle}")
            }
            (3, Type::Vector(_, 2..)) | (..5, Type::Array(..) | Type::Struct(..)) => {
                self.construct(ty, &mut |this, part| this.expression(part, depth / 2))
            }
            (_, &Type::Vector(Scalar::Bool, size)) => self.condition(size, depth),
            (_, &Type::Vector(Scalar::Float, size)) => self.float_operation(size, depth),
            (_, &Type::Vector(scalar, size)) => self.integer_operation(scalar, size, depth),
            _ => self.leaf(ty, depth),
        }
    }

    /// An index below `length`.
    pub fn index(&mut self, length: usize, depth: usize) -> String {
        let ty = self.pick(&[INT, UINT]);
        format!("uint({}) % {length}u", self.expression(&ty, depth))
    }

    pub fn literal(&mut self, ty: &Type) -> String {
        let Type::Vector(scalar, 1) = ty else { return self.construct(ty, &mut Self::literal) };
        let integer = match self.rng.usize(..8) {
            0 => self.rng.i32(..),
            1 => self.pick(&[i32::MAX, i32::MIN, 255, 65_536, 32]),
            2 | 3 => self.rng.i32(-1..=1),
            _ => self.rng.i32(-3..10),
        };
        match scalar {
            Scalar::Bool => self.rng.bool().to_string(),
            Scalar::Int => format!("({integer})"),
            Scalar::Uint => format!("{}u", integer as u32),
            Scalar::Float => format!("({}.0)", integer % 100),
        }
    }

    /// A value that no compiler can know.
    pub fn input(&mut self, ty: &Type) -> String {
        let Type::Vector(scalar, 1) = ty else { return self.construct(ty, &mut Self::input) };
        let word = format!("input{}", self.rng.usize(..INPUT_WORDS));
        match scalar {
            Scalar::Bool => format!("bool({word} & 1)"),
            Scalar::Int => word,
            Scalar::Uint => format!("uint({word})"),
            Scalar::Float => format!("float({word} & 63)"),
        }
    }

    fn leaf(&mut self, ty: &Type, depth: usize) -> String {
        match self.variable(|variable| variable.ty.contains(ty)) {
            _ if self.one_in(5) => self.literal(ty),
            Some(variable) if !self.one_in(10) => self.select(&variable.name, &variable.ty, ty, depth),
            _ => self.input(ty),
        }
    }

    fn construct(&mut self, ty: &Type, make: &mut dyn FnMut(&mut Self, &Type) -> String) -> String {
        let parts: Vec<_> = ty.parts().iter().map(|(_, part)| make(self, part)).collect();
        format!("{ty}({})", parts.join(", "))
    }

    fn conversion(&mut self, to: Scalar, size: usize, depth: usize) -> String {
        let from = self.pick(&[Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float]);
        let source_size = self.pick(&[size, size, 1]);
        let (ty, value) = (Type::Vector(to, size), self.expression(&Type::Vector(from, source_size), depth));
        match (from, to) {
            (Scalar::Int, Scalar::Float) => format!("{ty}({value} >> 24)"),
            (Scalar::Uint, Scalar::Float) => format!("{ty}({value} & 255u)"),
            (Scalar::Float, Scalar::Uint) => format!("{ty}(abs({value}))"),
            _ => format!("{ty}({value})"),
        }
    }

    /// Two operands, which are sometimes the same: many simplifications look for that.
    fn operands(&mut self, ty: &Type, depth: usize) -> (String, String) {
        let first = self.expression(ty, depth);
        let second = if self.one_in(12) { first.clone() } else { self.expression(ty, depth) };
        (first, second)
    }

    fn condition(&mut self, size: usize, depth: usize) -> String {
        let compared = Type::Vector(self.pick(&[Scalar::Int, Scalar::Uint, Scalar::Float]), size);
        let (operand, templates): (Type, &[&str]) = match (size, self.rng.usize(..8)) {
            (1, 0 | 1) => (BOOL, &["(A && B)", "(A || B)", "(A ^^ B)", "(!A)"]),
            (1, 2) => (Type::Vector(Scalar::Bool, self.rng.usize(2..=4)), &["any(A)", "all(A)"]),
            (1, 3) => (self.any_type(), &["(A == B)", "(A != B)"]),
            (1, _) => (compared, &["(A < B)", "(A <= B)", "(A > B)", "(A >= B)"]),
            (_, 0 | 1) => (Type::Vector(Scalar::Bool, size), &["not(A)", "equal(A, B)"]),
            _ => (compared, &["lessThan(A, B)", "greaterThanEqual(A, B)", "notEqual(A, B)"]),
        };
        self.fill(templates, &operand, depth)
    }

    fn integer_operation(&mut self, scalar: Scalar, size: usize, depth: usize) -> String {
        let templates: &[&str] = match self.rng.usize(..8) {
            0..4 => &["(A + B)", "(A - B)", "(A * B)", "(A ^ B)", "(A & B)", "(A | B)"],
            4 => &["(-A)", "(~A)", "(A << (B & T(31)))", "(A >> (B & T(31)))"],
            // A remainder is undefined for negative operands.
            5 => &["(A / ((B & T(15)) + T(1)))", "((A & T(65535)) % ((B & T(15)) + T(1)))", "(A / T(8))", "(A * T(4))"],
            6 => &["min(A, B)", "max(A, B)", "clamp(A, T(2), T(90))", "mix(A, B, C)"],
            _ => &["T(bitCount(A))", "T(findMSB(A))", "bitfieldExtract(A, 3, 7)", "bitfieldInsert(A, B, 5, 9)"],
        };
        self.fill(templates, &Type::Vector(scalar, size), depth)
    }

    fn float_operation(&mut self, size: usize, depth: usize) -> String {
        let ty = Type::Vector(Scalar::Float, size);
        if self.rng.bool() {
            return self.fill(
                &["(-A)", "abs(A)", "sign(A)", "min(A, B)", "step(A, B)", "floor(A * 0.25)", "mix(A, B, C)"],
                &ty,
                depth,
            );
        }
        let growing = self.fill(&["A + B", "A - B", "A * B", "A * 3.0 - B", "T(dot(A, B))"], &ty, depth);
        format!("clamp({growing}, -{FLOAT_LIMIT}, {FLOAT_LIMIT})")
    }

    /// Picks a template. In it, a lone `A` or `B` is an operand of type `T`, and `C` has a boolean for each component.
    fn fill(&mut self, templates: &[&str], ty: &Type, depth: usize) -> String {
        let (a, b) = self.operands(ty, depth);
        let pieces = self.pick(templates).split_inclusive(|character: char| !character.is_alphanumeric());
        let fill_piece = |piece: &str| {
            let word = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
            let filled = match (word, ty) {
                ("A", _) => a.clone(),
                ("B", _) => b.clone(),
                ("C", Type::Vector(_, size)) => self.expression(&Type::Vector(Scalar::Bool, *size), depth),
                ("T", _) => ty.to_string(),
                _ => word.into(),
            };
            filled + &piece[word.len()..]
        };
        pieces.map(fill_piece).collect()
    }
}
