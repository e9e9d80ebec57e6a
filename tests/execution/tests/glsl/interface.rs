//! What the pipeline supplies: specialisation constants, push constants and buffer addresses.

use execution::Usage;

use super::{compute, emits};
use crate::support::pack;

#[test]
fn specialisation_constants_and_what_derives_from_them() {
    let source = "
        layout(constant_id = 0) const int COUNT = 2;
        layout(constant_id = 1) const bool FLIP = false;
        layout(constant_id = 5) const float SCALE = 1.5;
        layout(constant_id = 9) const uint MASK = 6u;
        const int DERIVED = FLIP ? -COUNT * 3 : COUNT + 1;
        const ivec2 PAIR = ivec2(COUNT, MASK >> 1);
        void main() {
            emit(DERIVED); emit(PAIR.yx[inputs[0]]); emit(PAIR.y); emit(int(SCALE * 4.0));
            if (FLIP && COUNT > 2) emit(100);
            for (int i = 0; i < COUNT; i++) emit(i);
            switch (COUNT) { case 2: emit(20); break; default: emit(30); }
        }";
    emits(source, &[1], &[3, 2, 3, 6, 0, 1, 20]).check();
    emits(source, &[1], &[-9, 3, 5, 1, 100, 0, 1, 2, 30])
        .specialise(0, 3)
        .specialise(1, true)
        .specialise(5, 0.25f32)
        .specialise(9, 10u32)
        .check();
}

#[test]
fn specialised_array_sizes() {
    let source = "
        layout(constant_id = 0) const int SIZE = 1;
        shared int doubled[SIZE * 2];
        void main() {
            int squares[SIZE];
            for (int i = 0; i < squares.length(); i++) squares[i] = i * i + inputs[0];
            for (int i = 0; i < doubled.length(); i++) doubled[i] = squares[i / 2];
            emit(doubled.length()); emit(squares[SIZE - 1]); emit(doubled[doubled.length() - 1]); emit(squares[0]);
        }";
    emits(source, &[10], &[2, 10, 10, 10]).check();
    emits(source, &[10], &[8, 19, 19, 10]).specialise(0, 4).check();
}

#[test]
fn specialised_workgroup_size() {
    let source = "
        layout(local_size_x_id = 3, local_size_y = 2) in;
        layout(binding = 0) buffer Outputs { uint outputs[]; };
        shared uint slots[gl_WorkGroupSize.x * gl_WorkGroupSize.y];
        void main() {
            uint index = gl_LocalInvocationIndex;
            slots[index] = 100u * gl_WorkGroupSize.x + index;
            barrier();
            outputs[index] = slots[slots.length() - 1 - index];
        }";
    compute(source).output(bytes![101, 100]).check();
    compute(source).specialise(3, 3u32).output(pack((300..306).rev())).check();
}

#[test]
fn push_constants() {
    let source = "
        layout(push_constant) uniform Push { int unused; layout(offset = 8) ivec2 pair; int list[3]; bool flag; mat2 m; } push;
        void main() { emit(push.pair.y); emit(push.list[inputs[0]]); emit(int(push.flag)); emit(int(push.m[1].x)); }";
    emits(source, &[2], &[4, 7, 1, 30])
        .push_constants(bytes![1, 2, [3, 4], [5, 6, 7], true, [10.0f32, 20.0, 30.0, 40.0]])
        .check();
}

#[test]
fn buffer_references() {
    let source = "
        #extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int value; };
        layout(buffer_reference, buffer_reference_align = 4) buffer Cell { int value; };
        layout(buffer_reference, buffer_reference_align = 4) buffer List { int values[]; };
        layout(push_constant) uniform Push { Node nodes; List list; };
        void main() {
            Node second = Node(uint64_t(nodes) + 16ul);
            nodes.next = second;
            second.next = nodes;
            Node node = nodes;
            for (int i = 0; i < 3; i++) { list.values[i] = node.value++; node = node.next; }
            nodes.next = second.next = Node(0ul);
            // Two references to one place: the store through one must be seen through the other.
            Cell cell = Cell(uvec2(list)) + 3;
            int before = list.values[3];
            cell.value += 5;
            cell[1].value = list.values[3] - before;
            atomicAdd(list.values[3], 100);
        }";
    compute(source)
        .buffer(Usage::Addressed, bytes![0u64, 10, 0, 0u64, 20, 0], bytes![0u64, 12, 0, 0u64, 21, 0])
        .buffer(Usage::Addressed, bytes![[1; 5]], bytes![10, 20, 11, 106, 5])
        .check();
}
