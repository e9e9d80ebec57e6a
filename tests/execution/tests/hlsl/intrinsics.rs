//! Each family of intrinsics.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4};

use super::{compute, emits, table};
use crate::support::pack;

const NUMBERS: &str = "const float x = $-2.5; const float y = $4; const int i = $-7; const uint u = $6;
    const float3 a = { $3, 0, 4 }; const float3 up = { $0, 1, 0 };";

#[test]
fn common_functions() {
    table(
        NUMBERS,
        &[
            ("abs(x), abs(i), abs(u), sign(x), sign(i), sign(u)", &[2.5, 7.0, 6.0, -1.0, -1.0, 1.0]),
            ("floor(x), ceil(x), trunc(x), round(x), frac(x), fmod(x, 2)", &[-3.0, -2.0, -2.0, -2.0, 0.5, -0.5]),
            (
                "min(x, i), max(i, 2), max(u, i), clamp(i, -3, 3), saturate(a)",
                &[-7.0, 2.0, 4294967289.0, -3.0, 1.0, 0.0, 1.0],
            ),
            ("lerp(x, y, 2), step(3, a), smoothstep(0, 8, y), rcp(y)", &[10.5, 1.0, 0.0, 1.0, 0.5, 0.25]),
            ("mad(x, y, 1), mad(i, 2, 1), fma((double)x, 2, 1), ldexp(x, y)", &[-9.0, -13.0, -4.0, -40.0]),
            ("isnan(x), isinf(y * 1.#INF), isfinite(x), isnormal(a)", &[0.0, 1.0, 1.0, 1.0, 0.0, 1.0]),
        ],
    );
}

#[test]
fn powers_and_angles() {
    table(
        NUMBERS,
        &[
            ("sqrt(y), rsqrt(y), pow(y, 1.5), exp(y / 4), exp2(y)", &[2.0, 0.5, 8.0, E, 16.0]),
            ("log(y), log2(y), log10(y * 25)", &[4f64.ln(), 2.0, 2.0]),
            ("sin(y), cos(y), tan(y)", &[4f64.sin(), 4f64.cos(), 4f64.tan()]),
            (
                "asin(y / 4), acos(y - 4), atan(y / 4), atan2(y, -y)",
                &[FRAC_PI_2, FRAC_PI_2, FRAC_PI_4, 3.0 * FRAC_PI_4],
            ),
            ("sinh(x), cosh(x), tanh(x)", &[-(2.5f64.sinh()), 2.5f64.cosh(), -(2.5f64.tanh())]),
            ("degrees(y), radians(y * 22.5)", &[4f64.to_degrees(), FRAC_PI_2]),
        ],
    );
}

#[test]
fn geometry_and_logic() {
    table(
        NUMBERS,
        &[
            (
                "dot(a, a), dot((int3)a, int3(1, 2, i)), dot(x, y), length(a), distance(a, up)",
                &[25.0, -25.0, -10.0, 5.0, 26f64.sqrt()],
            ),
            ("normalize(a), cross(a, up)", &[0.6, 0.0, 0.8, -4.0, 0.0, 3.0]),
            (
                "reflect(a - up, up), refract(-up, up, 0.5), faceforward(a, up, up)",
                &[3.0, 1.0, 4.0, 0.0, -1.0, 0.0, -3.0, 0.0, -4.0],
            ),
            (
                "lit(0.5, y, 2), lit(x, y, 2), dst(a.xxzz, y.xxxx)",
                &[1.0, 0.5, 16.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 12.0, 4.0, 4.0],
            ),
            ("any(a), all(a), any(x), all(float2x2(a, 1)), any(float2x3(0 * a, up))", &[1.0, 0.0, 1.0, 0.0, 1.0]),
            ("select(a, 5, up), and(a, up + 1), or(a > 3, up)", &[5.0, 1.0, 5.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0]),
        ],
    );
}

#[test]
fn bits_and_packing() {
    table(
        "const uint u = $0x00f0; const int i = $-16; const float one = $1; const uint64_t wide = (uint64_t)u << 32;
        const uint bytes = $0x7f02ff01; const int4 v = { $300, -300, 5, -1 };",
        &[
            (
                "countbits(u), firstbitlow(u), firstbithigh(u), firstbithigh(i), reversebits(u)",
                &[4.0, 4.0, 7.0, 3.0, 251658240.0],
            ),
            (
                "countbits(wide + 1), firstbitlow(wide), firstbithigh(wide), reversebits(wide)",
                &[5.0, 36.0, 39.0, 251658240.0],
            ),
            ("firstbitlow(wide * 0), firstbithigh(u * 0)", &[4294967295.0, 4294967295.0]),
            (
                "asuint(one), asint(-one), asfloat(0x40000000 + u * 0), asuint(i)",
                &[1065353216.0, -1082130432.0, 2.0, 4294967280.0],
            ),
            (
                "asdouble(u * 0, 0x40080000), f32tof16(one.xx * float2(1, -2)), f16tof32(u * 0 + 0x3800)",
                &[3.0, 15360.0, 49152.0, 0.5],
            ),
            ("unpack_u8u32(bytes), unpack_s8s32(bytes)", &[1.0, 255.0, 2.0, 127.0, 1.0, -1.0, 2.0, 127.0]),
            ("pack_u8(v), pack_clamp_u8(v), pack_clamp_s8(v)", &[4278572076.0, 327935.0, 4278550655.0]),
            ("dot4add_u8packed(bytes, 0x01010101, 1), dot4add_i8packed(bytes, 0x01010101, 1)", &[386.0, 130.0]),
            ("D3DCOLORtoUBYTE4(float4(one, 0.5, 0, one))", &[0.0, 127.0, 255.0, 255.0]),
            ("AddUint64(uint2(-u, 1), uint2(u + 2, 1))", &[2.0, 3.0]),
            ("msad4(0x0500 + u * 0, uint2(0x04030201, 0x08070605), 10)", &[13.0, 12.0, 11.0, 10.0]),
        ],
    );
}

#[test]
fn functions_with_outputs() {
    let source = "
        [numthreads(1, 1, 1)] void main() {
            float x = inputs[0], s, exponent;
            int2 whole; int c;
            sincos(x * 0, s, c); emit(s); emit(c);
            emit(modf(x / 8, whole.y) * 8); emit(whole.y);
            emit(frexp(x, exponent) * 32); emit(exponent);
            uint low, high;
            asuint((double)x, low, high); emit(low); emit(high >> 16);
        }";
    emits(source, &[-20], &[0, 1, -4, -2, -20, 5, 0, 0xc034]).check();
}

#[test]
fn atomics_and_barriers_join_a_group() {
    let source = "
        RWStructuredBuffer<int> results;
        RWByteAddressBuffer words;
        groupshared uint sum, bits;
        [numthreads(8, 1, 1)] void main(uint thread : SV_GroupIndex) {
            if (thread == 0) { sum = 0; bits = 0; results[1] = 0; results[2] = 0; words.Store2(0, uint2(1, 7)); }
            AllMemoryBarrierWithGroupSync();
            InterlockedAdd(sum, thread);
            InterlockedOr(bits, 2 << thread);
            InterlockedMin(results[1], 3 - (int)thread);
            InterlockedXor(results[2], thread + 1);
            words.InterlockedMax(0, 3 - thread);
            GroupMemoryBarrierWithGroupSync();
            if (thread != 5) return;
            uint before;
            InterlockedExchange(sum, 1, before);
            results[0] = before + sum;
            InterlockedCompareExchange(bits, 510, 9, before);
            InterlockedCompareStore(bits, 510, 4);
            results[3] = before * 10 + bits;
            words.InterlockedCompareExchange(4, 7, 8, before);
            words.Store(8, before);
        }";
    compute(source).output(pack([29, -4, 8, 5109])).output(pack([-1, 8, 7])).check();
}

#[test]
fn waves_and_quads_exchange_values() {
    // No wave has fewer than four lanes.
    let source = "
        RWStructuredBuffer<int4> results;
        [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
            int x = id + 1;
            results[0][id] = WaveActiveSum(x) * 100 + WavePrefixSum(x);
            results[1][id] = WaveActiveProduct(x) * 100 + WavePrefixProduct(x);
            results[2][id] = WaveActiveMin(-x) * 10 + WaveActiveMax(x) + WaveActiveBitXor(id + 1) * 100;
            results[3][id] = WaveActiveBallot(x != 2).x * 100 + WaveActiveCountBits(x > 1) * 10 + WavePrefixCountBits(x != 2);
            results[4][id] = WaveReadLaneAt(x, 3 - id) * 100 + WaveReadLaneFirst(x) * 10 + WaveIsFirstLane();
            results[5][id] = QuadReadAcrossX(x) * 1000 + QuadReadAcrossY(x) * 100 + QuadReadAcrossDiagonal(x) * 10 + QuadReadLaneAt(x, 2);
            bool2 same = WaveActiveAllEqual(int2(x, 7));
            results[6][id] = WaveActiveAnyTrue(x == 4) + WaveActiveAllTrue(x > 1) * 2 + same.x * 4 + same.y * 8 + WaveGetLaneIndex() * 16;
        }";
    let expected = [
        [1000, 1001, 1003, 1006],
        [2401, 2401, 2402, 2406],
        [364; 4],
        [1330, 1331, 1331, 1332],
        [411, 310, 210, 110],
        [2343, 1433, 4123, 3213],
        [9, 25, 41, 57],
    ];
    compute(source).output(pack(expected)).check();
}
