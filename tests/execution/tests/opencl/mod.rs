//! OpenCL C kernels, bound from their reflection alone. PoCL says what most of them must compute.

mod interface;
mod language;
mod library;

fn bytes_of<const SIZE: usize, T>(values: impl IntoIterator<Item = T>, each: fn(T) -> [u8; SIZE]) -> Vec<u8> {
    values.into_iter().flat_map(each).collect()
}

fn integers(bytes: &[u8]) -> Vec<i32> {
    bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect()
}
