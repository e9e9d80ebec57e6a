//! Stores, copies, initialisers and scopes.

use execution::Usage;

use super::{compute, emits};

#[test]
fn compound_assignments() {
    let source = "
        void main() {
            int x = inputs[0], y = inputs[1];
            emit(x += y); emit(x *= y); emit(x -= 2); emit(x /= y); emit(x %= 7);
            emit(x <<= y); emit(x |= 5); emit(x &= 29); emit(x ^= y); emit(x >>= 1);
            int list[3] = {10, 20, 30}, at = 0;
            list[at++] += y;
            list[++at]--;
            emit(at); emit(list[0]); emit(list[1]); emit(list[2]);
            x = y = at;
            emit(x + y);
        }";
    emits(source, &[10, 3], &[13, 39, 37, 12, 5, 40, 45, 13, 14, 7, 2, 13, 20, 29, 4]).check();
}

#[test]
fn swizzle_stores() {
    let source = "
        layout(binding = 2) buffer Stored { ivec4 stored; };
        void emit(ivec4 v) { emit(v.x * 1000 + v.y * 100 + v.z * 10 + v.w); }
        void main() {
            ivec4 v = stored;
            v.wx = v.xw; emit(v);
            v.zyx.xy += ivec2(2, 4); emit(v);
            v[inputs[0]] = 0; emit(v);
            v.wzy[inputs[0]] = 9; emit(v);
            v.yw++; emit(v);
            v = v.yzwx; emit(v);
            stored.zx = v.xy;
            stored.yw[inputs[0]] *= 2;
        }";
    emits(source, &[1], &[4231, 4651, 4051, 4091, 4192, 1924])
        .buffer(Usage::Storage, bytes![[1, 2, 3, 4]], bytes![[9, 2, 1, 8]])
        .check();
}

#[test]
fn copies_are_independent() {
    let source = "
        struct Inner { int list[2]; ivec2 v; };
        struct Outer { Inner inner[2]; int tag; };
        Outer retagged(Outer outer) { outer.tag++; outer.inner[0].list[0] = -1; return outer; }
        void main() {
            int one = inputs[0];
            Outer a = {{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, one};
            Outer b = a;
            a.inner[one].list[one] = 60;
            emit(b.inner[one].list[one]); emit(a.inner[1].list[1]);
            b = retagged(a);
            emit(a.inner[0].list[0]); emit(b.inner[0].list[0]); emit(retagged(b).tag);
            a.inner = Inner[](a.inner[1], a.inner[0]);
            emit(a.inner[0].v.y); emit(a.inner[one].v[one]);
            int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
            grid[one - 1] = grid[one];
            grid[1][one] = 0;
            emit(grid[0][1]); emit(grid[one][1]); emit(grid.length() * 10 + grid[0].length());
        }";
    emits(source, &[1], &[6, 60, 1, -1, 3, 8, 4, 5, 0, 23]).check();
}

#[test]
fn globals_are_initialised_in_order_before_main() {
    let source = "
        int first = inputs[0] * 2;
        int second = first + 1, constant = 5;
        int list[2] = int[](second, constant);
        int next() { return constant++; }
        void main() {
            emit(first); emit(second); emit(list[0] + list[1]);
            for (int i = 0; i < inputs[0]; i++) emit(next());
            int first = first + 100;
            { int first = 0; emit(first); }
            emit(first);
        }";
    emits(source, &[3], &[6, 7, 12, 5, 6, 7, 0, 106]).check();
}

#[test]
fn constant_tables_take_run_time_indices() {
    let source = "
        struct Entry { int key; ivec2 values; };
        const int PRIMES[] = int[](2, 3, 5, 7, 11);
        const Entry ENTRIES[2] = {{PRIMES[4], ivec2(1, 2)}, {PRIMES.length(), ivec2(3, 4)}};
        const mat2 TURN = mat2(0, 1, -1, 0);
        int spoiled(int at) { int copy[5] = PRIMES; copy[at] = 0; return copy[1] + copy[3]; }
        void main() {
            int one = inputs[0];
            for (int i = one; i < PRIMES.length(); i += 2) { emit(PRIMES[i]); emit(spoiled(i)); }
            emit(ENTRIES[one].key); emit(ENTRIES[one - 1].values[one]); emit(int(TURN[one][0]));
        }";
    emits(source, &[1], &[3, 7, 7, 3, 5, 2, -1]).check();
}

#[test]
fn stores_through_equal_indices_alias() {
    let source = "
        layout(binding = 0) buffer Data { int i, j; int list[4]; int seen[3]; };
        void main() {
            int before = list[i];
            list[j] = 50;
            seen[0] = list[i] - before;
            list[1] = 60;
            seen[1] = list[j];
            list[i] = 70;
            if (before > 0) list[0] = list[1];
            seen[2] = list[0];
        }";
    compute(source)
        .buffer(Usage::Storage, bytes![1, 1, [1, 2, 3, 4], [0; 3]], bytes![1, 1, [70, 70, 3, 4], [48, 60, 70]])
        .check();
}
