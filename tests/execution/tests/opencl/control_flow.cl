kernel void forward(global int *out) {
    int i = get_global_id(0), r = 1;
    if (i == 1) goto second;
    if (i == 2) goto end;
    for (int a = 0; a < 5; a++)
        for (int b = 0; b < 5; b++) {
            switch (a * b) { case 6: if (i == 3) goto first; break; case 4: continue; }
            if (a + b == i) goto second;
            r += a;
        }
first:
    r *= 3;
second:
    r += 1000;
end:
    out[i] = r;
}

kernel void backward(global int *out) {
    int i = get_global_id(0), n = i + 1, steps = 0;
    goto test;
again:
    steps++;
    if (n & 1) { n = 3 * n + 1; goto again; }
    n /= 2;
test:
    if (n != 1) goto again;
    out[i] = steps;
}

kernel void labels_in_loops(global int *out) {
    int i = get_global_id(0), r = 0;
    for (int k = 0; k < 6; k++) {
        int tries = 0;
    retry:
        if (k == i) continue;
        if (k + i == 9) break;
        if (++tries < 3) { r += k; goto retry; }
        if (k & 1) goto next;
        r += 100;
    next:;
    }
    out[i] = r + 1;
}

int find(global int *in, int wanted) {
    for (int row = 0; row < 4; row++) {
        int column = 0;
        do {
            switch (in[row * 4 + column] - wanted) { case 0: return row * 10 + column; default: break; }
        } while (++column < 4);
    }
    return -1;
}
void bump(int *x) { if (*x > 20) return; *x += 2; }
kernel void early_returns(global int *out, global int *in) {
    int i = get_global_id(0), total = 0;
    for (int k = 0; find(in, k + i + 1) >= 0; bump(&k)) total += find(in, k * 3);
    out[i] = total;
}

kernel void switches(global int *out) {
    int i = get_global_id(0), r = 0;
    switch (i) {
        int unreached;
        case 0: unreached = 5; r += unreached;
        default: r += 10;
        case 2: case 3: r += 100; break;
        case 5: { r = -1; }
    }
    switch ((uchar)(i + 40)) { case 300: r = 0; break; case 45: r *= 2; }
    switch ((long)i << 32) case 1L << 32: r += 7;
    out[i] = r;
}

kernel void short_circuits(global int *out, global int *in) {
    int i = get_global_id(0), calls = 0;
    int r = (i > 2 && ++calls) + 2 * (i > 5 || (calls += 10, 0)) + (i & 1 ? calls++ : --calls);
    while (i * calls) calls /= 2;
    out[i] = r * 100 + calls + (0.5f && in);
}
