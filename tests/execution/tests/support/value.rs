//! Rust values as a shader sees them. An array is a vector, and an array of arrays is a matrix's columns.

use std::fmt::Debug;

use half::f16;

/// Wide enough for a CPU's `sin` or `pow`, and far too narrow for a wrong formula.
const TOLERANCE: f64 = 1e-3;

pub trait Value: Copy + Debug + PartialEq {
    const SIZE: usize;

    fn bytes(self) -> Vec<u8>;

    /// Reads from the start of `bytes`.
    fn read(bytes: &[u8]) -> Self;

    fn is_near(self, expected: Self) -> bool;
}

pub fn pack<T: Value>(values: impl IntoIterator<Item = T>) -> Vec<u8> {
    values.into_iter().flat_map(T::bytes).collect()
}

pub fn unpack<T: Value>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(T::SIZE).map(T::read).collect()
}

macro_rules! numbers {
    ($($number:ty),*; $is_near:expr) => {$(
        impl Value for $number {
            const SIZE: usize = size_of::<Self>();

            fn bytes(self) -> Vec<u8> {
                self.to_le_bytes().to_vec()
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(*bytes.first_chunk().expect("room for a value"))
            }

            fn is_near(self, expected: Self) -> bool {
                $is_near(self, expected)
            }
        }
    )*};
}

numbers!(i8, u8, i16, u16, i32, u32, i64, u64; |actual, expected| actual == expected);
numbers!(f16, f32, f64; is_within_tolerance);

fn is_within_tolerance<T: Into<f64>>(actual: T, expected: T) -> bool {
    let (actual, expected) = (actual.into(), expected.into());
    (actual - expected).abs() <= TOLERANCE * expected.abs().max(1.0)
}

impl Value for bool {
    const SIZE: usize = u32::SIZE;

    fn bytes(self) -> Vec<u8> {
        u32::from(self).bytes()
    }

    fn read(bytes: &[u8]) -> bool {
        u32::read(bytes) != 0
    }

    fn is_near(self, expected: Self) -> bool {
        self == expected
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    const SIZE: usize = N * T::SIZE;

    fn bytes(self) -> Vec<u8> {
        pack(self)
    }

    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| T::read(&bytes[index * T::SIZE..]))
    }

    fn is_near(self, expected: Self) -> bool {
        self.into_iter().zip(expected).all(|(actual, expected)| actual.is_near(expected))
    }
}
