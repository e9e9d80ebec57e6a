kernel void promotions(global int *out, global int *in) {
    int i = get_global_id(0);
    out += i * 24;
    uchar a = 250 + i; char c = -3 * i; ushort s = 65530 + i; bool b = i & 2;
    *out++ = a + a; *out++ = ~a; *out++ = c >> 1; *out++ = s << 4; *out++ = -s; *out++ = b + b;
    *out++ = -1 < (uint)i; *out++ = -1L < (uint)i; *out++ = c / 2; *out++ = c % 4; *out++ = 1 << (i + 30);
    a += 10; c *= 1.5f; s >>= i; b++;
    *out++ = a; *out++ = c; *out++ = s; *out++ = b;
    *out++ = (1L << (i + 60)) >> 58; *out++ = sizeof(1 ? a : c) + sizeof(2147483648) + sizeof(0x80000000) + sizeof 'a';
    *out++ = '\377'; *out++ = 0x1.8p3f + 010; *out++ = (unsigned long)-i / 3 >> 40;
}

kernel void swizzles(global int *out, global int *in) {
    int i = get_global_id(0);
    int16 v = vload16(i, in);
    v.s3A = v.hi.lo.odd; v.even.hi = -v.sfedc; v.lo.s7++;
    int3 three = (int3)(v.s01, i);
    three.hi = (int2)(40, 50);
    vstore16(v + (int16)(three, v.lo, 1, (int4)(2)), i, out);
    char8 bytes = convert_char8(v.hi * 30);
    bytes.s5 = bytes.s0; bytes.lo.xy += (char2)(1, 2);
    vstore8(convert_int8(bytes >> 1), i, out + 128);
    out[200 + i] = (int2)(i, 7).y + vec_step(three) + v[i];
}

kernel void comparisons(global int *out) {
    int i = get_global_id(0);
    float4 f = (float4)(1, 3, 5, 7); short2 s = (short2)(i, -i); ulong2 big = (ulong2)(i & 1, 1UL << 63);
    vstore4((f > (float)i) + 2 * !(f - 3) + 4 * (f < 6 && f != (float)i), i, out);
    vstore4(convert_int4(f < (float)i ? f : -f), 8 + i, out);
    vstore2(convert_int2(s ? (short2)(1) : (short2)(2)) + convert_int2(big == 1), 32 + i, out);
    uchar16 b = (uchar16)(i * 40) + (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    vstore4(as_int4(b > (uchar)127) ^ as_int4(b), 24 + i, out);
    out[200 + i] = any(f == (float)i) + 2 * all(f > (float)i) + 4 * any(b == (uchar)3);
}

kernel void bits(global int *out, global int *in) {
    int i = get_global_id(0);
    long4 wide = as_long4(vload8(i, in));
    vstore8(as_int8(as_short16(wide).s123456789abcdef0), i, out);
    vstore16(as_int16(as_double8(as_long8(vload16(i, in)).s76543210)), 4 + i, out);
    out[200 + i] = as_int(as_uchar4(in[i] * 0x01010301).wzyx) + as_int3(as_float4(vload4(i, in))).z + as_char3(in[i]).x;
    vstore4(shuffle(vload8(i, in), (uint4)(7, i, 9, 0)) + shuffle2(vload2(i, in), (int2)(-1, -2), (uint4)(i, 3, 2, 1)), 54 + i, out);
}

enum Colour { RED, GREEN = 5, BLUE };
typedef struct { int id; struct { short x, y; } at[2]; float2 speed; enum Colour colour; } Thing;
typedef float wide __attribute__((ext_vector_type(4)));
Thing moved(Thing thing, int by) { thing.at[by & 1].x += by; return thing; }
__attribute__((overloadable)) int kind(float x) { return 1; }
__attribute__((overloadable)) int kind(int x) { return 2; }
kernel void initialisers(global int *out) {
    int i = get_global_id(0);
    Thing a = { i, 1, 2, 3 }, b = { .at[1].y = i, { 0.5f, 2 }, BLUE, .id = 9 }, all[3] = { [1] = a, { 4 } };
    Thing c = moved(i & 1 ? a : b, i);
    char text[8] = "ab";
    out += i * 8;
    out[0] = a.at[1].x + a.at[1].y + a.speed.x; out[1] = b.at[1].y + b.speed.y + b.colour + b.id;
    out[2] = all[i % 3].id; out[3] = c.at[0].x * 100 + c.at[1].x; out[4] = text[i] + (int[]){ 4, i, 6 }[i % 3];
    out[5] = moved((Thing){ .at = { { 1 }, { 2 } } }, i).at[i & 1].x; out[6] = (wide)(1, 2, 3, i).w;
    out[7] = kind(1.0f) * 10 + kind((char)1) + sizeof(Thing) * 100;
}

kernel void halves(global int *out, global int *in) {
    int i = get_global_id(0);
    global half *h = (global half *)out;
    float x = (i - 3.5f) * 1000.3f;
    vstore_half(x, i, h); vstore_half_rtz(x, 8 + i, h); vstore_half_rtp(x, 16 + i, h); vstore_half_rtn(x, 24 + i, h);
    vstore_half3((float3)(1, i, 0.1f), 16 + i, h); vstorea_half3((float3)(2, i, 0.2f), 24 + i, h);
    out[100 + i] = vload_half(i, h) + vloada_half3(24 + i, h).y + vload_half3(16 + i, h).y;
}
