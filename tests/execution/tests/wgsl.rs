//! WGSL against known values. naga makes the code, so these test our options for it and our optimiser on it.

use execution::{Filter, Shader};

use crate::support::{BACKGROUND, Case, UNTOUCHED, check_picture, pack, texel};

/// A case whose shader reads `inputs` and calls `emit(i32)`. Those take bindings 0 and 1.
fn emits(source: &str, inputs: &[i32], expected: &[i32]) -> Case {
    let prelude = "
        @group(0) @binding(0) var<storage> inputs: array<i32>;
        @group(0) @binding(1) var<storage, read_write> outputs: array<i32>;
        var<private> emitted: u32;
        fn emit(value: i32) { outputs[emitted] = value; emitted++; }";
    Case::new(Shader::new("wgsl", format!("{prelude}{source}")))
        .input(pack(inputs.to_vec()))
        .output(pack(expected.to_vec()))
}

#[test]
fn arithmetic_is_defined_at_the_edges() {
    let source = "
        @compute @workgroup_size(1) fn main() {
            let zero = inputs[0]; let least = inputs[1]; let negative = inputs[2];
            emit(negative / zero); emit(negative % zero); emit(least / (zero - 1));
            emit(negative / 2); emit(negative % 4); emit(abs(least));
            emit(i32(f32(negative) * 1e20)); emit(i32(countLeadingZeros(u32(zero))));
            emit(select(1, 2, negative < 0)); emit(i32(arrayLength(&inputs)));
        }";
    emits(source, &[0, i32::MIN, -7], &[-7, 0, i32::MIN, -3, -3, i32::MIN, i32::MIN, 32, 2, 3]).check();
}

#[test]
fn control_flow_and_pointers() {
    let source = "
        override STEP: i32 = 10;
        fn bump(total: ptr<function, i32>) -> bool { *total += STEP; return *total > 25; }
        @compute @workgroup_size(1) fn main() {
            var i = 0;
            var total: i32;
            loop {
                var fresh: i32;
                fresh += i;
                switch i {
                    case 0, 2: { continue; }
                    case 3: { if bump(&total) { break; } emit(-1); }
                    default: { _ = i > 1 || bump(&total); }
                }
                emit(total + fresh);
                continuing { i++; break if i == inputs[0]; }
            }
        }";
    emits(source, &[5], &[11, -1, 23, 24]).check();
}

#[test]
fn structs_keep_their_layout() {
    let source = "
        struct Record { first: i32, triple: vec3i, @size(12) padded: i32, @align(16) list: array<vec4i, 2> }
        @group(0) @binding(2) var<uniform> source: Record;
        @group(0) @binding(3) var<storage, read_write> copy: Record;
        @compute @workgroup_size(1) fn main() {
            var local = source;
            emit(local.triple.y); emit(local.padded); emit(local.list[inputs[0]].z);
            local.list[inputs[0]].x = -1;
            copy = local;
        }";
    let copy = bytes![0, [UNTOUCHED; 3], [4, 5, 6], 7, [UNTOUCHED; 4], [12, 13, 14, 15], [-1, 17, 18, 19]];
    emits(source, &[1], &[5, 7, 18]).uniform(pack(0..20)).output(copy).check();
}

#[test]
fn workgroup_memory_starts_at_zero() {
    let source = "
        var<workgroup> total: atomic<i32>;
        var<workgroup> slots: array<i32, 32>;
        @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) lane: u32) {
            slots[lane] += inputs[lane];
            atomicAdd(&total, inputs[lane]);
            workgroupBarrier();
            outputs[lane] = slots[31 - lane] + atomicLoad(&total);
        }";
    let inputs = Vec::from_iter(0..32);
    let total: i32 = inputs.iter().sum();
    emits(source, &inputs, &Vec::from_iter(inputs.iter().rev().map(|input| input + total))).check();
}

#[test]
fn drawing_samples_and_discards() {
    let vertex = "
        struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
        @vertex fn main(@builtin(vertex_index) index: u32) -> Corner {
            let uv = vec2f(vec2(index & 1, index >> 1)) * 2;
            return Corner(vec4(uv * 2 - 1, 0, 1), uv);
        }";
    let fragment = "
        @group(0) @binding(1) var image: texture_2d<f32>;
        @group(0) @binding(2) var filtering: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            let colour = textureSample(image, filtering, uv);
            if colour.x == 1 { discard; }
            return colour;
        }";
    let expected = |x, y| if x == 1 { BACKGROUND } else { texel(x, y, 0) };
    check_picture(&Shader::new("wgsl", vertex), &Shader::new("wgsl", fragment), Filter::Nearest, expected);
}
