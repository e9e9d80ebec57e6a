//! What Vulkan lacks, and the compiler makes of other things.

use super::emits;
use crate::support::pack;

#[test]
fn atomic_counters_lie_at_their_offsets() {
    let source = "
        layout(binding = 2) uniform atomic_uint first;
        layout(binding = 2, offset = 8) uniform atomic_uint;
        layout(binding = 2) uniform atomic_uint pair[2], last;
        void main() {
            emit(int(atomicCounterIncrement(first)));
            emit(int(atomicCounterDecrement(pair[inputs[0]])));
            memoryBarrierAtomicCounter();
            emit(int(atomicCounterCompSwap(last, 50u, 7u)));
            emit(int(atomicCounter(last)));
        }";
    let (before, after) = (pack(vec![10, 20, 30, 40, 50]), pack(vec![11, 20, 30, 39, 7]));
    emits(source, &[1], &[10, 39, 50, 7]).buffer(execution::Usage::Storage, before, after).check();
}

#[test]
fn a_subroutine_uniform_picks_a_function() {
    let source = "
        subroutine int Step(inout int x);
        subroutine uniform Step steps[3];
        subroutine(Step) int same(inout int x) { return x; }
        void main() {
            int x = inputs[0];
            for (int i = 0; i < 3; i++) emit(steps[i](x));
        }
        subroutine(Step) int doubled(inout int x) { return x *= 2; }
        layout(index = 9) subroutine(Step) int next(inout int x) { return x++; }";
    emits(source, &[5], &[5, 12, 12]).uniform(pack(vec![9, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0])).check();
}

#[test]
fn a_member_with_no_size_ends_at_its_highest_index() {
    let source = "
        layout(binding = 2) buffer Data { int first[]; int after; } data;
        void main() { emit(data.first[2]); emit(data.after); }";
    emits(source, &[0], &[3, 4]).input(pack(vec![1, 2, 3, 4])).check();
}

#[test]
fn the_bits_of_wide_integers() {
    let source = "
        void main() {
            int64_t one = inputs[0];
            i64vec4 x = i64vec4(one << 40 | 8, one - 1, -(one << 35), -one);
            u64vec4 all[4] = {bitCount(x), findLSB(x), findMSB(x), findMSB(u64vec4(x))};
            for (int i = 0; i < 16; i++) emit(int(all[i / 4][i % 4]));
            int16_t exponent;
            frexp(float16_t(one * 12), exponent);
            emit(exponent);
        }";
    emits(source, &[1], &[2, 0, 29, 64, 3, -1, 35, 0, 40, -1, 34, -1, 40, -1, 63, 63, 4]).check();
}

#[test]
fn the_vulkan_memory_model() {
    let source = "
        #pragma use_vulkan_memory_model
        layout(local_size_x = 4) in;
        layout(binding = 2) coherent buffer Data { int squares[4]; int total; };
        shared int handed[4];
        void main() {
            int own = int(gl_LocalInvocationIndex);
            squares[own] = own * own;
            handed[own] = own + inputs[0];
            atomicAdd(total, own);
            memoryBarrierBuffer();
            barrier();
            if (own == 0) { emit(squares[3] + handed[2]); emit(total); }
        }";
    emits(source, &[100], &[111, 6])
        .buffer(execution::Usage::Storage, pack(vec![0; 5]), pack(vec![0, 1, 4, 9, 6]))
        .check();
}

#[test]
fn the_size_of_a_referenced_block_is_a_constant() {
    let source = "
        #extension GL_EXT_buffer_reference2 : require
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { vec4 at; int next; };
        int bytes[int(uint64_t(Node(0ul) + 1))];
        void main() { emit(bytes.length()); }";
    emits(source, &[0], &[24]).check();
}
