//! Branches, loops, calls and the order of evaluation.

use super::emits;

#[test]
fn operands_and_arguments_go_left_to_right() {
    let source = "
        int said(int value) { emit(value); return value; }
        int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
        void main() {
            emit(digits(said(1), said(2), said(3)));
            int i = inputs[0];
            emit(digits(i, i++, i));
            emit(digits(--i, i += 3, i));
            emit((said(7), i = 1, said(8) + i));
            ivec2 pair = ivec2(i++, i++);
            emit(digits(pair.x, pair.y, i));
        }";
    emits(source, &[4], &[1, 2, 3, 123, 445, 477, 7, 8, 9, 123]).check();
}

#[test]
fn short_circuits_skip_side_effects() {
    let source = "
        bool said(int tag, bool value) { emit(tag); return value; }
        void main() {
            bool no = inputs[0] != 0, yes = !no;
            emit(int(said(10, no) && said(11, yes)));
            emit(int(said(20, yes) || said(21, yes)));
            emit(int(said(30, yes) && said(31, no) || said(32, yes)));
            emit(int(said(40, yes) ^^ said(41, yes)));
            emit(int(no ? said(50, no) : said(51, yes)));
            yes ? emit(60) : emit(61);
            int count = 0;
            bool unused = no && ++count > 0;
            unused = no || (count += 10) > 0;
            emit(yes ? count++ : count--);
            emit(count);
        }";
    emits(source, &[0], &[10, 0, 20, 1, 30, 31, 32, 1, 40, 41, 0, 51, 1, 60, 10, 11]).check();
}

#[test]
fn loops_break_and_continue() {
    let source = "
        void main() {
            for (int i = 0; i < inputs[0]; i++) {
                if (i == 1) continue;
                for (int j = 0; ; j++) {
                    if (j > i) break;
                    if (j % 2 == 1) continue;
                    emit(10 * i + j);
                }
                if (i == 3) break;
            }
            int n = inputs[0];
            do { if (n % 2 == 0) continue; emit(n); } while (--n > 2);
            do emit(100); while (n > 50);
            while (n-- > 0) emit(200 + n);
            emit(n);
            while (bool more = n < 1) emit(300 + int(more) + n++);
        }";
    emits(source, &[6], &[0, 20, 22, 30, 32, 5, 3, 100, 201, 200, -1, 300, 301]).check();
}

#[test]
fn values_that_go_round_a_loop() {
    let source = "
        void main() {
            int a = inputs[0], b = inputs[1], last = -1;
            for (int i = 0; i < inputs[2]; i++) { int old = a; a = b; b = old; last = i; }
            emit(a); emit(b); emit(last);
            for (int i = 0; i < 4; i++) { int next = a + b; a = b; b = next; }
            emit(b);
            for (uint i = 2u; i < 3u; i--) emit(int(i));
            for (int i = 10; i >= 0; i -= 4) { if (i == a - 2) break; emit(i); }
            for (float x = 0.0; x <= 1.0; x += 0.5) emit(int(x * 10.0));
            for (int i = 0; i < 0; i++) emit(-1);
        }";
    emits(source, &[1, 2, 3], &[2, 1, 2, 11, 2, 1, 0, 10, 6, 2, 0, 5, 10]).check();
}

#[test]
fn switches_fall_through() {
    let source = "
        void main() {
            for (int i = 0; i < inputs.length(); i++) {
                int path = 0;
                switch (inputs[i]) {
                    case 1: path += 1;
                    case -2: path += 10; break;
                    case 3: case 4: if (inputs[i] == 4) continue; path += 100;
                    default: path += 1000;
                    case 5:
                        for (;;) { path += 10000; break; }
                        switch (uint(path)) { case 10000u: break; default: path = -path; }
                        path *= 2;
                }
                emit(path);
            }
        }";
    emits(source, &[1, -2, 3, 4, 5, 6], &[11, 10, -22_200, 20_000, -22_000]).check();
}

#[test]
fn early_returns() {
    let source = "
        int find(int wanted) {
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    switch (i * j - wanted) {
                        case 0: return 10 * i + j;
                        case 7: if (j == 1) return -2;
                    }
            return -1;
        }
        void emitIfEven(int value) { if (value % 2 != 0) return; emit(value); }
        void main() {
            for (int i = 0; find(inputs[i]) != -2; i += find(1) - 10) { emit(find(inputs[i])); emitIfEven(i); }
            if (inputs[0] == 2) return;
            emit(99);
        }";
    emits(source, &[2, 3, 4, -5], &[12, 0, -1, 22, 2]).check();
}

#[test]
fn parameters_are_copied_in_and_out() {
    let source = "
        int global;
        void both(inout int a, int b) { a += 1; a += b; }
        void apart(inout int a, inout int b) { a += 1; b += 1; emit(a); emit(b); }
        void behind(inout int a) { a += 1; emit(global); global = 100; emit(a); }
        void snapshot(int a) { global = 0; emit(a); a = -1; }
        void move(inout int index, out int element) { index = 2; element = 7; }
        void turn(inout ivec2 v) { v = ivec2(v.y, -v.x); }
        int leave(out int a) { a = 1; if (global == 0) return 5; a = 2; return 6; }
        void main() {
            int x = inputs[0];
            both(x, x); emit(x);
            apart(x, x); emit(x);
            global = inputs[0];
            behind(global); emit(global);
            snapshot(global); emit(global);
            int list[3] = int[](0, 0, 0), at = inputs[1];
            move(at, list[at]); emit(list[1]); emit(list[2]);
            ivec3 v = ivec3(1, 2, inputs[0]);
            turn(v.zx); emit(v.x); emit(v.y); emit(v.z);
            float converted;
            emit(leave(converted)); emit(int(converted * 4.0));
        }";
    emits(source, &[3, 1], &[7, 8, 8, 8, 3, 4, 4, 4, 0, 7, 0, -3, 2, 1, 5, 4]).check();
}
