//! Matrix arithmetic and constructors. Matrices in memory are in `layout`.

use std::array::from_fn;

use super::emits;
use super::table::Table;

type Matrix<const COLUMNS: usize, const ROWS: usize> = [[f32; ROWS]; COLUMNS];

fn product<const C: usize, const K: usize, const R: usize>(left: Matrix<K, R>, right: Matrix<C, K>) -> Matrix<C, R> {
    from_fn(|column| from_fn(|row| (0..K).map(|k| left[k][row] * right[column][k]).sum()))
}

fn transpose<const C: usize, const R: usize>(matrix: Matrix<C, R>) -> Matrix<R, C> {
    from_fn(|column| from_fn(|row| matrix[row][column]))
}

fn each<const C: usize, const R: usize>(matrix: Matrix<C, R>, change: impl Fn(f32) -> f32) -> Matrix<C, R> {
    matrix.map(|column| column.map(&change))
}

#[test]
fn arithmetic() {
    let mut table = Table::default();
    operands!(table: tall = [[1.0f32, 2.0, 4.0], [-8.0, 0.5, 16.0]], wide = [[3.0f32, 5.0], [7.0, -1.0], [2.0, 9.0]]);
    operands!(table: two = [2.0f32, -3.0], three = [1.0f32, 10.0, 100.0], s = 4.0f32);
    table.exact("tall * wide", product(tall, wide));
    table.exact("wide * tall", product(wide, tall));
    table.exact("tall * two", product(tall, [two])[0]);
    table.exact("three * tall", product(transpose(tall), [three])[0]);
    table.exact("s * tall", each(tall, |it| s * it));
    table.exact("tall / s", each(tall, |it| it / s));
    table.exact("s / tall", each(tall, |it| s / it));
    table.exact("s - tall", each(tall, |it| s - it));
    table.exact("-tall + tall * 3", each(tall, |it| 2.0 * it));
    table.exact("tall / tall", each(tall, |_| 1.0));
    table.exact("matrixCompMult(tall, tall)", each(tall, |it| it * it));
    table.exact("transpose(tall)", transpose(tall));
    table.exact("outerProduct(three, two)", product([three], transpose([two])));
    table.exact("dmat2x3(tall) * two", product(tall, [two])[0].map(f64::from));
    table.exact("bvec3(tall == tall, tall != tall, tall == mat2x3(tall[0], tall[1].xyy))", [true, false, false]);
    table.check();
}

#[test]
fn determinants_and_inverses() {
    let mut table = Table::default();
    operands!(table: m = [[4.0f32, 2.0], [7.0, 6.0]], shear = [[1.0f32, 0.0, 0.0], [2.0, 1.0, 0.0], [3.0, 4.0, 2.0]]);
    let determinant = m[0][0] * m[1][1] - m[1][0] * m[0][1];
    table.near("determinant(m)", determinant);
    table.near("inverse(m)", each([[m[1][1], -m[0][1]], [-m[1][0], m[0][0]]], |it| it / determinant));
    table.near("determinant(shear)", shear[0][0] * shear[1][1] * shear[2][2]);
    table.near("inverse(shear)", [[1.0f32, 0.0, 0.0], [-2.0, 1.0, 0.0], [2.5, -2.0, 0.5]]);
    table.near("inverse(mat4(shear)) * vec4(shear[2], 5)", [0.0f32, 0.0, 1.0, 5.0]);
    table.check();
}

#[test]
fn constructors() {
    let mut table = Table::default();
    operands!(table: m = [[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]], v = [7.0f32, 8.0, 9.0], one = 1);
    table.exact("mat3x2(v.x)", [[v[0], 0.0], [0.0, v[0]], [0.0, 0.0]]);
    table.exact("mat2(one)", [[1.0f32, 0.0], [0.0, 1.0]]);
    table.exact("mat2(m)", [[1.0f32, 2.0], [4.0, 5.0]]);
    table.exact("mat3x4(m)", [[1.0f32, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
    table.exact("mat3x2(v, one, v.zy)", [[7.0f32, 8.0], [9.0, 1.0], [9.0, 8.0]]);
    table.exact("mat2(one > 0, ivec2(v), v.zyx)", [[1.0f32, 7.0], [8.0, 9.0]]);
    table.exact("vec4(m)", [1.0f32, 2.0, 3.0, 4.0]);
    table.exact("m[one]", m[one as usize]);
    table.exact("m[one - 1][one]", m[0][1]);
    table.check();
}

#[test]
fn assignments() {
    let source = "
        void emit(mat2 m) { for (int i = 0; i < 4; i++) emit(int(m[i / 2][i % 2])); }
        void main() {
            mat2 m = mat2(inputs[1], inputs[2], inputs[3], inputs[4]);
            vec2 v = vec2(1, 10);
            v *= m;
            emit(int(v.x)); emit(int(v.y));
            m *= mat2(0, 1, 2, 0);
            emit(m);
            m[inputs[1]][inputs[0]] = 9;
            m[0].yx += vec2(10, 20);
            emit(m++);
            m -= 2;
            emit(m);
        }";
    emits(source, &[0, 1, 2, 3, 4], &[21, 43, 3, 4, 2, 4, 23, 14, 9, 4, 22, 13, 8, 3]).check();
}
