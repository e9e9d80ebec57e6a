#define ONCE if (get_global_id(0) != 0) return

void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }
global int *larger(global int *a, global int *b) { if (*a > *b) return a; return b; }
int sum(const int *from, const int *to) { int s = 0; while (from < to) s += *from++; return s; }

kernel void arithmetic(global int *out, global int *in) {
    ONCE;
    global int *p = in + 10, *end = in + 20;
    while (p != end) *out++ = *p++ * 2;
    p -= in[2];
    out[0] = p[-1]; out[1] = end - p; out[2] = p - end; out[3] = *--p; out[4] = 2[in];
    out[5] = p < end; out[6] = (p - 40)[30]; out[7] = p == out; out[8] = !p; out[9] = p != 0;
}

kernel void helpers(global int *out, global int *in) {
    ONCE;
    int a[4] = { in[0], in[1], in[2], in[3] }, x = 7;
    swap(&a[in[0]], &x);
    swap(a, a + 3);
    *larger(in + 4, in + 9) = sum(a, a + 4);
    *larger(out, in) += x;
    for (int i = 0; i < 4; i++) out[i] = a[i];
}

kernel void chosen(global int *out, global int *in) {
    int i = get_global_id(0), a[2] = { 5, 6 }, b = 9;
    global int *p = i & 1 ? out + 32 : in + 64, *q = 0;
    p[i] = i + 100;
    if (i > 3) q = in + i;
    int *r = i % 3 ? a + 1 : &b;
    *r += i;
    out[i] = (q ? *q : -1) + 100 * a[1] + 10000 * b;
}

kernel void double_buffered(global int *out, global int *in) {
    ONCE;
    int first[4] = { 1, 2, 3, 4 }, second[4], *from = first, *to = second;
    for (int round = 0; round < in[2]; round++) {
        for (int i = 0; i < 4; i++) to[i] = from[i] + from[(i + 1) & 3];
        int *t = from; from = to; to = t;
    }
    for (int i = 0; i < 4; i++) out[i] = from[i];
}

kernel void scalars_as_vectors(global int *out, global int *in) {
    int i = get_global_id(0);
    ((global int4 *)out)[i] = ((global int4 *)in)[i + 1].wzyx;
    ((global long *)out)[32 + i] = ((global long *)in)[i] + 0x100000001L;
    ((global float2 *)out)[48 + i] = (float2)(i, 0.5f);
    vstore3(vload3(i, in + 1), i, out + 129);
}

kernel void vectors_as_scalars(global int4 *out, global int8 *in) {
    int i = get_global_id(0);
    ((global int *)out)[i * 3] = ((global int *)in)[i * 5 + 2];
    ((global int2 *)out)[20 + i] = ((global int2 *)in)[i];
    out[20 + i].yw = in[i].s71;
}

kernel void bytes_of_words(global int *out, global int *in) {
    int i = get_global_id(0);
    ((global uchar *)out)[i * 3] = 200 + i;
    ((global short *)out)[20 + i] = -i;
    out[30 + i] = ((global char *)in)[4 * (125 + i)] + ((global ushort *)in)[2 * i];
    out[40 + i] = *(global int *)((global char *)in + 12 * i);
}

kernel void words_of_bytes(global uchar *out, global uchar4 *in) {
    int i = get_global_id(0);
    ((global uint *)out)[i] = 0x01020304 * i;
    ((global double *)out)[8 + i] = 1.5 * in[i].x;
    ((global uchar4 *)out)[40 + i] = in[i].yxxw;
    in[8 + i].z = i;
}

kernel void untyped(global void *out, global const void *in) {
    int i = get_global_id(0);
    ((global float *)out)[i] = ((global const int *)in)[i];
}

typedef struct { char tag; short pair[2]; float3 where; long big; bool flag; } Particle;
kernel void structs_in_buffers(global Particle *out, global int *in) {
    int i = get_global_id(0);
    global Particle *p = out + i;
    p->tag = i; p->pair[i & 1] = in[i]; p->where.y = i; p->big = -i; p->flag = i;
    Particle copy = *p;
    in[16 + i] = copy.pair[i & 1] + copy.flag + sizeof copy;
}

typedef struct { int head[2]; float weight; int tail; } Flat;
kernel void structs_as_words(global Flat *out, global int *in) {
    ONCE;
    Flat flat = { { 1, 2 }, 0.5f, 4 };
    for (int i = 0; i < in[3]; i++) ((global int *)(out + 1))[i] = ((int *)&flat)[i];
    out[in[2]] = *(global Flat *)(in + 4);
    int grid[3][2] = { 1, 2, 3, 4, 5, 6 }, *cell = &grid[0][0], (*row)[2] = grid + 1;
    out[0].tail = cell[in[4]] * 10 + row[1][0];
}

struct Cursor { global int *at; int seen[4]; struct Cursor *next; };
struct Cursor start(global int *p) { struct Cursor c = { p }; return c; }
void skip(global int **p, int n) { *p += n; }
kernel void pointers_in_memory(global int *out, global int *in) {
    ONCE;
    struct Cursor a = start(in), b = start(out + 8);
    a.next = &b;
    skip(&a.at, 5);
    int n = 0;
    for (struct Cursor *c = &a; c; c = c->next) { int *seen = c->seen; seen += in[0]; *seen = ++n; *c->at = n * 11; }
    global int *both[2] = { in, out };
    both[in[0]][1] = a.seen[1] + 10 * b.seen[1];
}

void aim(void **slot, void *at) { *slot = at; }
kernel void pointers_as_other_pointers(global int *out) {
    int i = get_global_id(0), a[2] = { 3, 4 }, *p = a;
    if (i & 1) aim((void **)&p, &i);
    out[get_global_id(0)] = *p + p[0];
}

typedef union { float f; uint u; uchar b[4]; struct { short low, high; }; } Pun;
struct __attribute__((packed)) Tight { char a; int b; short c; };
Pun pun(float f) { Pun p = { f }; return p; }
kernel void overlaid(global int *out, global struct Tight *in) {
    int i = get_global_id(0);
    Pun p = pun(i + 0.3f), q = { .b = { 1, 2 } };
    p.b[i & 3] ^= 0x55;
    out[i] = p.u + p.high + q.low + pun(2.0f).b[3];
    out[8 + i] = in[i].b + sizeof(struct Tight);
    in[20 + i].b = 0x11223344 + i;
    ((global Pun *)out)[16 + i].b[1] = i + 1;
}

constant short table[2][3] = { { 1, -2, 3 }, { 4 } };
constant char word[] = "vulkan";
constant short *constant rows[] = { table[1], &table[0][1] };
int length_of(constant char *text) { int n = 0; while (*text++) n++; return n; }
kernel void constants(global int *out, constant int *in) {
    int i = get_global_id(0);
    const int squares[] = { 0, 1, 4, 9, [7] = 49 };
    constant int *either = i & 1 ? in : (constant int *)table;
    out[i] = table[i & 1][i % 3] + word[i % 7] + squares[i] + length_of(i ? word : "x\ty") + *rows[i & 1];
    out[8 + i] = *either;
}

kernel void shared_memory(global int *out, global int *in, local int2 *given) {
    local float own[4];
    int i = get_local_id(0);
    given[i] = (int2)(in[get_global_id(0)], i);
    ((local uchar *)(given + 4))[i] = i + 1;
    own[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = ((local int *)given)[7 - i] + ((local int *)own)[3 - i] + given[4].x;
}
