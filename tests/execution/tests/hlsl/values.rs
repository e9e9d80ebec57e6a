//! Matrices, conversions, literals and operators.

use super::{emits, table};

const MATRICES: &str = "
    const float2x3 m = { $1, 2, 3, 4, 5, 6 };
    const float3x2 n = { $1, 0, 0, 1, 2, 3 };
    const int2x3 whole = m;
    const float3 v = { $1, 10, 100 };
    const float1x3 row = v;
    const float3x1 column = v;";

#[test]
fn a_matrix_is_written_and_indexed_row_by_row() {
    table(
        MATRICES,
        &[
            ("m[1]", &[4.0, 5.0, 6.0]),
            ("m[0][2], m._m10, m._23", &[3.0, 4.0, 6.0]),
            ("m._m12_m00_m01", &[6.0, 1.0, 2.0]),
            ("float2x2(v.xy, v.zx)[1]", &[100.0, 1.0]),
            ("(float2x2)m", &[1.0, 2.0, 4.0, 5.0]),
            ("(float2x1)m, (float1x2)m", &[1.0, 4.0, 1.0, 2.0]),
            ("row[0].y, column[2][0], row._m02, column._21", &[10.0, 100.0, 100.0, 10.0]),
            ("transpose(m), transpose(whole)[2]", &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0, 3.0, 6.0]),
            ("(float2x2)v.y", &[10.0; 4]),
        ],
    );
}

#[test]
fn mul_is_the_product_and_operators_go_by_component() {
    table(
        MATRICES,
        &[
            ("mul(m, v)", &[321.0, 654.0]),
            ("mul(v.xy, m)", &[41.0, 52.0, 63.0]),
            ("mul(m, n)", &[7.0, 11.0, 16.0, 23.0]),
            ("mul(whole, (int3)v), mul((int2)v, whole)", &[321.0, 654.0, 41.0, 52.0, 63.0]),
            ("mul(whole, (int3x2)n)", &[7.0, 11.0, 16.0, 23.0]),
            ("mul(row, n), mul(m, column), mul(row, column)", &[201.0, 310.0, 321.0, 654.0, 10101.0]),
            ("mul((float2x1)column, row)", &[1.0, 10.0, 100.0, 10.0, 100.0, 1000.0]),
            ("mul(2, m)[1], mul(v, v)", &[8.0, 10.0, 12.0, 10101.0]),
            ("m * m", &[1.0, 4.0, 9.0, 16.0, 25.0, 36.0]),
            ("m > 3, whole % 4", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0]),
            ("determinant((float2x2)m), abs(-m)[0]", &[-3.0, 1.0, 2.0, 3.0]),
        ],
    );
}

#[test]
fn scalars_convert_freely() {
    table(
        "const float f = $-2.75; const int i = $-7; const uint u = $3; const bool b = $5; const float4 v = { $1, 2, 3, 4 };",
        &[
            ("(int)f, (bool)f, (float)b, (uint)i", &[-2.0, 1.0, 1.0, 4294967289.0]),
            ("i / 2, i / 2.0, i % 3, f % 2", &[-3.0, -3.5, -1.0, -0.75]),
            ("i / u, i < u, b + b, -b", &[1431655763.0, 0.0, 2.0, -1.0]),
            ("i >> 1, (uint)i >> 28, u << 33, ~u", &[-4.0, 15.0, 6.0, 4294967292.0]),
            ("(float2)v, (float3)u, v.xyz + v.zw", &[1.0, 2.0, 3.0, 3.0, 3.0, 4.0, 6.0]),
            ("!v.xx, v == 2, int3(v.w, b, f)", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 4.0, 1.0, -2.0]),
            ("f.xx, 1.xx, (float2x2)v", &[-2.75, -2.75, 1.0, 1.0, 1.0, 2.0, 3.0, 4.0]),
        ],
    );
}

#[test]
fn a_literal_takes_the_type_that_it_meets() {
    table(
        "const uint64_t wide = $1; const uint u = $1; const double d = $1; const bool yes = $1;",
        &[
            ("wide * 4000000000 * 2, wide << 40, (1 << 40) + wide", &[8e9, 1099511627776.0, 1099511627777.0]),
            ("u * 4000000000 * 2, u - 2", &[3705032704.0, 4294967295.0]),
            ("d * 16777217.0, d * 16777217.0f", &[16777217.0, 16777216.0]),
            ("d * (yes ? 16777217.0 : 0.0), 7 / 2, 7 / 2.0, 'a'", &[16777217.0, 3.0, 3.5, 97.0]),
        ],
    );
}

#[test]
fn lists_and_casts_see_only_scalars() {
    let source = "
        struct Inner { float2 xy; bool flag; };
        struct Outer { int first; Inner inner[2]; };
        void show(Outer value) {
            int all[7] = (int[7])value;
            for (int i = 0; i < 7; i++) emit(all[i]);
        }
        [numthreads(1, 1, 1)] void main() {
            int3 v = int3(inputs[0], 0, 5);
            Outer listed = { v, { 9, { 6.5 } }, v.zy };
            show(listed);
            show((Outer)inputs[0]);
            float2 pairs[] = { v, 1 };
            emit(sizeof(pairs)); emit(pairs[1].x); emit((int)listed);
        }";
    emits(source, &[4], &[4, 0, 5, 1, 6, 5, 0, 4, 4, 4, 1, 4, 4, 1, 16, 5, 4]).check();
}

#[test]
fn every_kind_of_part_can_be_assigned() {
    let source = "
        [numthreads(1, 1, 1)] void main() {
            int i = inputs[0];
            i *= 2.5; emit(i);
            float2x2 m = 0;
            m._m01_m10 = float2(i, 3); m[1].y++; m._11 -= 2;
            emit(m[0][0]); emit(m[0][1]); emit(m[1][0]); emit(m[1][1]);
            float1x3 row = 1;
            row[0].zx = int2(4, 5); row._m01 += i;
            emit(row[0][0]); emit(row[0][1]); emit(row[0][2]);
            (i += 1) *= 2; emit(i);
            bool b = false;
            b += 2; emit(b);
        }";
    emits(source, &[3], &[7, -2, 7, 3, 1, 5, 8, 4, 16, 1]).check();
}

#[test]
fn bit_fields_share_a_word_and_keep_their_sign() {
    let source = "
        enum Kind { PLAIN, ODD = 3 };
        struct Packed { uint low : 4; uint : 4; uint high : 8; int signs : 3; Kind kind : 4; };
        [numthreads(1, 1, 1)] void main() {
            Packed p = { inputs[0], 0xab, -2, ODD };
            emit(p.low); emit(p.signs); emit(p.kind); emit((uint)p);
            p.high += 0x60; p.signs++;
            emit(p.high); emit(p.low); emit(p.signs); emit(sizeof(Packed));
        }";
    emits(source, &[0x15], &[5, -2, 3, 0xab05, 0x0b, 5, -1, 8]).check();
}
