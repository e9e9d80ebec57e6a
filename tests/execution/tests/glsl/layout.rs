//! Where block members lie in memory. Offsets here count 4-byte words, and follow from the
//! specifications' rules.

use super::{compute, emits};
use crate::support::{UNTOUCHED, Value, pack};

const RECORD: &str = "
    struct Inner { int a; ivec2 b; };
    struct Record { int first; ivec3 triple; int tucked; int list[2]; Inner inner[2]; bool flag; ivec2 pair; };";

/// The offset of each scalar in a `Record`, in the order of declaration.
type Offsets = [usize; 16];
const STD140: Offsets = [0, 4, 5, 6, 7, 8, 12, 16, 18, 19, 20, 22, 23, 24, 26, 27];
const STD430: Offsets = [0, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20, 21];
const SCALAR: Offsets = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const FLAG: usize = 13;

/// Memory that has `values` at `offsets`, and padding elsewhere.
fn scatter<T: Value>(offsets: &[usize], values: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut words = vec![UNTOUCHED; offsets.iter().max().expect("an offset") + 1];
    for (&offset, value) in offsets.iter().zip(values) {
        words[offset] = i32::read(&value.bytes());
    }
    pack(words)
}

/// Distinct numbers, but for the flag.
fn record(offsets: &Offsets, flag: i32) -> Vec<u8> {
    scatter(offsets, (0..offsets.len()).map(|index| if index == FLAG { flag } else { 100 + index as i32 }))
}

#[test]
fn members_are_read_from_their_offsets() {
    for (layout, kind, offsets) in
        [("std140", "uniform", STD140), ("std430", "buffer", STD430), ("scalar", "buffer", SCALAR)]
    {
        let source = format!(
            "{RECORD}
            layout(binding = 2, {layout}) {kind} Block {{ Record r; }};
            void main() {{
                emit(r.first); emit(r.triple.x); emit(r.triple.y); emit(r.triple[inputs[0]]); emit(r.tucked);
                for (int i = 0; i < inputs[0]; i++) emit(r.list[i]);
                for (int i = 0; i < inputs[0]; i++) {{ emit(r.inner[i].a); emit(r.inner[i].b.x); emit(r.inner[i].b.y); }}
                emit(r.flag == true ? 113 : 0); emit(r.pair.x); emit(r.pair.y);
            }}"
        );
        // Any word but zero is true.
        let (case, bytes) = (emits(&source, &[2], &Vec::from_iter(100..116)), record(&offsets, 2));
        if kind == "uniform" { case.uniform(bytes) } else { case.input(bytes) }.check();
    }
}

#[test]
fn structs_are_copied_whole_between_layouts() {
    let source = format!(
        "{RECORD}
        layout(binding = 0, std140) uniform Source {{ Record source; }};
        layout(binding = 1, std430) buffer Direct {{ Record direct; }};
        layout(binding = 2, scalar) buffer Changed {{ Record changed; }};
        layout(binding = 3, std140) buffer Piecewise {{ Record piecewise; }};
        void toggle(inout Record record) {{ record.flag = !record.flag; }}
        void main() {{
            direct = source;
            Record local = direct;
            changed = local;
            toggle(changed);
            piecewise = Record(local.first, direct.triple, source.tucked, changed.list, direct.inner, direct == source, local.pair);
        }}"
    );
    compute(&source)
        .uniform(record(&STD140, 1))
        .output(record(&STD430, 1))
        .output(record(&SCALAR, 0))
        .output(record(&STD140, 1))
        .check();
}

#[test]
fn arrays_of_booleans_are_copied_whole() {
    let source = "
        layout(binding = 0, std140) uniform Source { bvec2 source[2]; };
        layout(binding = 1, std430) buffer Target { bvec2 copy[2]; bvec3 parts; };
        void main() {
            bvec2 local[2] = source;
            local[1] = not(local[1]);
            copy = local;
            parts.zx = source[0];
        }";
    compute(source).uniform(scatter(&[0, 1, 4, 5], [7, 0, 0, 1])).output(bytes![[1, 0, 1, 0], 0, UNTOUCHED, 1]).check();
}

#[test]
fn matrices_by_row_and_by_column() {
    // The offsets of a `mat2x3`'s elements, column by column.
    let layouts = [
        ("std140", "column_major", [0, 1, 2, 4, 5, 6]),
        ("std140", "row_major", [0, 4, 8, 1, 5, 9]),
        ("std430", "row_major", [0, 2, 4, 1, 3, 5]),
        ("scalar", "column_major", [0, 1, 2, 3, 4, 5]),
    ];
    for (index, (from, from_order, from_offsets)) in layouts.iter().enumerate() {
        let (to, to_order, to_offsets) = layouts[(index + 1) % layouts.len()];
        let source = format!(
            "struct Holder {{ mat2x3 m[1]; }};
            layout(binding = 2, {from}, {from_order}) buffer Source {{ Holder source; }};
            layout(binding = 3, {to}) buffer Target {{ layout({to_order}) Holder target; }};
            void main() {{
                emit(int((source.m[0] * vec2(1, 10)).z));
                emit(int(source.m[0][inputs[0]].y));
                target = source;
                target.m[0][0] *= 10.0;
                target.m[0][inputs[0]][2] = 9.0;
            }}"
        );
        emits(&source, &[1], &[63, 5])
            .input(scatter(from_offsets, [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]))
            .output(scatter(&to_offsets, [10.0f32, 20.0, 30.0, 4.0, 5.0, 9.0]))
            .check();
    }
}

#[test]
fn unused_members_leave_the_others_in_place() {
    let source = "
        struct Item { ivec4 unused; int used; };
        layout(binding = 2) uniform Sparse {
            mat4 unused;
            Item items[2];
            layout(offset = 160) int placed;
            layout(align = 32) int aligned;
            int alsoUnused;
            double wide;
        };
        void main() { emit(items[inputs[0]].used); emit(placed); emit(aligned); emit(unpackInt2x32(doubleBitsToInt64(wide)).x); }";
    emits(source, &[1], &[28, 40, 48, 50]).uniform(pack(0..52)).check();
}

#[test]
fn run_time_arrays_know_their_length() {
    let source = "
        layout(binding = 2) buffer Padded { int unused; ivec3 padded[]; };
        layout(binding = 3, scalar) buffer Tight { int unused; ivec3 items[]; } tight;
        void main() {
            emit(padded.length()); emit(padded[inputs[0]].y);
            emit(tight.items.length()); emit(tight.items[inputs[0]].y);
        }";
    emits(source, &[2], &[3, 13, 5, 8]).input(pack(0..16)).input(pack(0..16)).check();
}

#[test]
fn narrow_and_wide_members() {
    let source = "
        layout(binding = 0) buffer Source { int one; };
        layout(binding = 1) buffer Target { uint8_t a; u8vec2 b; int16_t c[2]; uint8_t d; int64_t e; };
        void main() { a = uint8_t(one); b = u8vec2(2, 3); c[0] = 4s; c[one] = -5s; d = uint8_t(6); e = -one; }";
    let gap = UNTOUCHED as u8;
    compute(source).input(bytes![1]).output(bytes![[1, gap, 2, 3], [4i16, -5], 6u8, [gap; 7], -1i64]).check();
}
