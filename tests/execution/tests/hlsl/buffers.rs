//! Where buffers hold their values, and resources as values. Each word of an input holds its own offset.

use execution::{Shader, Usage};

use super::{compute, emits};
use crate::support::{Case, UNTOUCHED, pack};

fn offsets(words: i32) -> Vec<u8> {
    pack((0..words).map(|word| (word * 4) as f32))
}

const PACKED: &str = "
    struct Small { float x; };
    cbuffer Constants {
        float a; float3 b; float2 c; float3 d;
        float list[2]; float after_list;
        Small small; float after_small;
        float2x3 columns; row_major float2x3 rows; float2 last;
    };
    RWStructuredBuffer<int> outputs;
    [numthreads(1, 1, 1)] void main() {
        float all[] = { a, b.x, c.x, d.x, list[1], after_list, small.x, after_small, columns[0][1], columns[1][0], rows[0][1], rows[1][0], last.x };
        for (int i = 0; i < 13; i++) outputs[i] = all[i];
    }";

#[test]
fn constant_buffers_are_packed_as_the_layout_says() {
    let layouts = [
        (None, [0, 4, 16, 32, 64, 80, 96, 112, 144, 132, 180, 192, 208]),
        (Some("dx"), [0, 4, 16, 32, 64, 68, 80, 84, 112, 100, 148, 160, 176]),
        (Some("gl"), [0, 16, 32, 48, 80, 96, 112, 128, 160, 148, 196, 208, 224]),
        (Some("scalar"), [0, 4, 16, 24, 40, 44, 48, 52, 64, 60, 84, 92, 104]),
    ];
    for (layout, expected) in layouts {
        let options = ide::SourceOptions { layout: layout.map(|name| name.parse().unwrap()), ..Default::default() };
        Case::new(Shader::new("hlsl", PACKED).with(options)).uniform(offsets(64)).output(pack(expected)).check();
    }
}

#[test]
fn offsets_can_be_stated_and_loose_globals_form_a_block() {
    let source = "
        cbuffer Placed : register(b0) { float late : packoffset(c2.z); float2 early : packoffset(c0.y); };
        float second;
        float first : register(c1);
        struct Pushed { [[vk::offset(8)]] float value; };
        [[vk::push_constant]] Pushed pushed;
        #pragma pack_matrix(row_major)
        struct Held { bool flag; float2x2 m; float corner() { return m._21; } };
        ConstantBuffer<Held> held;
        RWStructuredBuffer<int> outputs;
        float of(Held copy) { return copy.m._12 + copy.flag; }
        [numthreads(1, 1, 1)] void main() {
            float all[] = { late, early.y, first, second, pushed.value, held.corner(), of(held) };
            for (int i = 0; i < 7; i++) outputs[i] = all[i];
        }";
    let case =
        compute(source).uniform(offsets(16)).uniform(offsets(16)).uniform(offsets(16)).push_constants(offsets(4));
    case.output(pack([40, 8, 16, 20, 8, 32, 20])).check();
}

#[test]
fn structured_buffers_have_strides_and_matrix_orders() {
    let source = "
        struct Particle { float life; float3 place; float2 spin; };
        StructuredBuffer<Particle> particles;
        StructuredBuffer<float2x2> columns;
        StructuredBuffer<row_major float2x2> rows;
        RWStructuredBuffer<int> outputs;
        [numthreads(1, 1, 1)] void main() {
            uint count, stride;
            particles.GetDimensions(count, stride);
            Particle second = particles.Load(1);
            float all[] = { count, stride, second.place.x, particles[1].spin.y, columns[1][0], rows[1][0] };
            for (int i = 0; i < 8; i++) outputs[i] = all[i];
        }";
    let case = compute(source).input(offsets(24)).input(offsets(8)).input(offsets(8));
    case.output(pack([3, 32, 36, 52, 16, 24, 16, 20])).check();
}

#[test]
fn counters_follow_their_buffers() {
    let source = "
        ConsumeStructuredBuffer<int> source;
        AppendStructuredBuffer<int> sink;
        RWStructuredBuffer<int> listed;
        void move(ConsumeStructuredBuffer<int> from, AppendStructuredBuffer<int> to) { to.Append(from.Consume() * 2); }
        [numthreads(1, 1, 1)] void main() {
            move(source, sink);
            move(source, sink);
            listed[listed.IncrementCounter()] = 7;
            listed[1] = listed.DecrementCounter() + listed.IncrementCounter() + 5;
        }";
    let counter = |case: Case, before: i32, after: i32| case.buffer(Usage::Storage, pack([before]), pack([after]));
    let case = counter(compute(source).input(pack([1, 2, 3])), 3, 1).output(pack([UNTOUCHED, 6, 4]));
    counter(counter(case, 1, 3).output(pack([7, 5])), 0, 1).check();
}

#[test]
fn byte_address_buffers_hold_any_plain_type() {
    let source = "
        struct Mixed { float a; uint64_t wide; uint16_t low; uint16_t high; bool flag; };
        ByteAddressBuffer source;
        RWByteAddressBuffer target;
        [numthreads(1, 1, 1)] void main() {
            uint bytes;
            source.GetDimensions(bytes);
            target.Store3(0, uint3(bytes, source.Load2(4).yx));
            Mixed mixed = source.Load<Mixed>(0);
            target.Store4(12, uint4(mixed.wide >> 32, mixed.low, mixed.high, mixed.flag));
            target.Store<int2x2>(28, source.Load<int2x2>(0)._11_12_21_22);
            target.Store<uint16_t>(46, 0x1234);
            target.Store(48, 1.5f);
        }";
    let expected = [24, 2, 1, 3, 4, 9, 1, 0, 1, 2, 3, 0x1234_5555, 0x3fc0_0000];
    compute(source).input(pack([0, 1, 2, 3, 0x0009_0004, 5])).output(pack(expected)).check();
}

#[test]
fn resources_pass_through_locals_structs_and_calls() {
    let source = "
        StructuredBuffer<int> other;
        struct Pair {
            StructuredBuffer<int> from[2];
            int sum(int at) { return from[0][at] * 10 + from[1][at]; }
        };
        static StructuredBuffer<int> current = other;
        StructuredBuffer<int> pick(bool first) { if (first) return inputs; return other; }
        void get(out StructuredBuffer<int> found) { found = current; }
        int head(StructuredBuffer<int> of) { return of[0]; }
        [numthreads(1, 1, 1)] void main() {
            Pair pair = { pick(false), pick(true) };
            emit(pair.sum(1));
            StructuredBuffer<int> local;
            get(local);
            emit(head(local));
            local = inputs;
            emit(head(local));
            [unroll] for (int i = 0; i < 2; i++) emit(head(pick(i)));
        }";
    emits(source, &[1, 2], &[42, 3, 1, 3, 1]).input(pack([3, 4])).check();
}

#[test]
fn a_method_that_only_reads_writes_nothing_back() {
    let source = "
        struct Cell {
            int own, neighbour;
            int doubled();
            void grow() { own += 1; }
        };
        RWStructuredBuffer<Cell> cells;
        int Cell::doubled() { cells[0].neighbour = 9; return own * 2; }
        [numthreads(1, 1, 1)] void main() {
            cells[1].neighbour = cells[0].doubled();
            cells[1].grow();
        }";
    compute(source).buffer(Usage::Storage, pack([4, 0, 1, 0]), pack([4, 9, 2, 8])).check();
}
