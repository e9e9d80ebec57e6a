//! Invocations that work together: their ids, atomics, shared memory and subgroups.

use execution::{Usage, subgroup_size};

use super::compute;
use crate::support::pack;

#[test]
fn invocation_ids() {
    let source = "
        layout(local_size_x = 2, local_size_y = 3) in;
        layout(binding = 0) buffer Outputs { uvec4 outputs[]; };
        uint digits(uvec3 v) { return v.x + 10u * v.y + 100u * v.z; }
        void main() {
            uvec3 id = gl_GlobalInvocationID;
            outputs[id.x + 4u * id.y + 12u * id.z] =
                uvec4(digits(gl_LocalInvocationID), gl_LocalInvocationIndex, digits(gl_WorkGroupID), digits(gl_NumWorkGroups));
        }";
    let ids = (0..24).map(|index| (index % 4, index / 4 % 3, index / 12));
    let expected = ids.map(|(x, y, z)| [x % 2 + 10 * y, x % 2 + 2 * y, x / 2 + 100 * z, 212]);
    compute(source).workgroups([2, 1, 2]).output(pack(expected)).check();
}

#[test]
fn atomics_on_buffers() {
    let source = "
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data {
            int sum, least, most; uint unsignedLeast, unsignedMost, anded, ored, xored;
            uint tickets, ticketsSeen; int swapped, swappedSum, lock, winners;
        };
        void main() {
            uint id = gl_GlobalInvocationID.x;
            int centred = int(id) - 8;
            atomicAdd(sum, centred);
            atomicMin(least, centred);
            atomicMax(most, centred);
            atomicMin(unsignedLeast, uint(centred));
            atomicMax(unsignedMost, uint(centred));
            atomicAnd(anded, ~(1u << id));
            atomicOr(ored, 3u << id);
            atomicXor(xored, 3u << id);
            atomicOr(ticketsSeen, 1u << atomicAdd(tickets, 1u));
            atomicAdd(swappedSum, atomicExchange(swapped, 2));
            if (atomicCompSwap(lock, 7, 9) == 7) atomicAdd(winners, 1);
        }";
    let before = bytes![0, 0, 0, 5, 5, u32::MAX, 0, 0, 0, 0, 100, 0, 7, 0];
    let after = bytes![-8, -8, 7, 0, u32::MAX, 0xffff_0000u32, 0x1_ffff, 0x1_0001, 16, 0xffff, 2, 130, 9, 1];
    compute(source).workgroups([2, 1, 1]).buffer(Usage::Storage, before, after).check();
}

#[test]
fn barriers_order_shared_memory() {
    let source = "
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Inputs { int inputs[]; };
        layout(binding = 1) buffer Outputs { ivec2 outputs[]; };
        shared int sums[64];
        shared int odd;
        void synchronise() { memoryBarrierShared(); barrier(); }
        void main() {
            uint lane = gl_LocalInvocationID.x, id = gl_GlobalInvocationID.x;
            sums[lane] = inputs[id];
            if (lane == 63u) odd = 0;
            synchronise();
            atomicAdd(odd, inputs[id] & 1);
            for (uint stride = 1u; stride < 64u; stride *= 2u) {
                int earlier = lane >= stride ? sums[lane - stride] : 0;
                barrier();
                sums[lane] += earlier;
                synchronise();
            }
            outputs[id] = ivec2(sums[lane], odd);
        }";
    let inputs: Vec<i32> = (0..128).map(|index| index * index % 37).collect();
    let expected = inputs.chunks(64).flat_map(|group| {
        (0..64).map(|lane| [group[..=lane].iter().sum(), group.iter().map(|it| it & 1).sum::<i32>()])
    });
    compute(source).workgroups([2, 1, 1]).input(pack(inputs.clone())).output(pack(expected)).check();
}

#[test]
fn a_barrier_ends_what_is_known_of_shared_memory() {
    let source = "
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Outputs { ivec2 outputs[]; };
        shared int mailbox;
        void main() {
            uint lane = gl_LocalInvocationID.x;
            if (lane == 0u) mailbox = 1;
            barrier();
            int first = mailbox;
            barrier();
            if (lane == 31u) mailbox = 2;
            barrier();
            outputs[lane] = ivec2(first, mailbox);
        }";
    compute(source).output(pack([[1, 2]; 32])).check();
}

/// Runs one full subgroup. `expected` gives what a lane writes to `result`, from the lane and all lanes' `x`.
fn check_subgroup<const N: usize>(body: &str, expected: impl Fn(usize, &[i32]) -> [i32; N]) {
    let size = subgroup_size();
    let source = format!(
        "#extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_ballot : require
        #extension GL_KHR_shader_subgroup_quad : require
        #extension GL_KHR_shader_subgroup_shuffle : require
        #extension GL_KHR_shader_subgroup_vote : require
        layout(local_size_x = {size}) in;
        layout(binding = 0) buffer Inputs {{ int inputs[]; }};
        layout(binding = 1) buffer Outputs {{ int outputs[][{N}]; }};
        void main() {{
            uint lane = gl_SubgroupInvocationID;
            int x = inputs[lane], result[{N}];
            {body}
            outputs[lane] = result;
        }}"
    );
    let inputs: Vec<i32> = (0..size as i32).map(|lane| lane * 7 % 11 - 3).collect();
    let outputs = pack((0..inputs.len()).map(|lane| expected(lane, &inputs)));
    compute(&source).input(pack(inputs)).output(outputs).check();
}

#[test]
fn subgroup_arithmetic() {
    let body = "result = int[](subgroupAdd(x), subgroupInclusiveAdd(x), subgroupExclusiveAdd(x), subgroupMin(x),
        int(subgroupMin(uint(x))), int(subgroupMax(float(x))), subgroupXor(x), subgroupAdd(1));";
    check_subgroup(body, |lane, xs| {
        let all = || xs.iter().copied();
        let sum = |count| all().take(count).sum();
        let unsigned_least = all().min_by_key(|&x| x as u32).unwrap();
        let (least, most, xor) = (all().min().unwrap(), all().max().unwrap(), all().fold(0, |a, b| a ^ b));
        [sum(xs.len()), sum(lane + 1), sum(lane), least, unsigned_least, most, xor, xs.len() as i32]
    });
}

#[test]
fn subgroup_votes_and_shuffles() {
    let body = "result = int[](int(subgroupAny(x < 0)), int(subgroupAll(x < 0)), int(subgroupElect()),
        int(subgroupBallotBitCount(subgroupBallot(x > 0))), subgroupBroadcast(x, 2u), subgroupBroadcastFirst(x),
        subgroupShuffle(x, gl_SubgroupSize - 1u - lane), subgroupShuffleXor(x, 3u), subgroupQuadSwapVertical(x));";
    check_subgroup(body, |lane, xs| {
        let positive = xs.iter().filter(|&&x| x > 0).count() as i32;
        [1, 0, i32::from(lane == 0), positive, xs[2], xs[0], xs[xs.len() - 1 - lane], xs[lane ^ 3], xs[lane ^ 2]]
    });
}

/// Equal calls differ when different lanes reach them, so they may be neither merged nor moved.
#[test]
fn subgroup_operations_stay_in_their_branch() {
    let body = "
        int everyone = subgroupAdd(x), own = 0;
        if (x > 0) own = subgroupAdd(x);
        result = int[](everyone, own, lane % 2u == 0u ? subgroupAdd(x) : everyone);";
    check_subgroup(body, |lane, xs| {
        let everyone = xs.iter().sum();
        let own = if xs[lane] > 0 { xs.iter().filter(|&&x| x > 0).sum() } else { 0 };
        [everyone, own, if lane % 2 == 0 { xs.iter().step_by(2).sum() } else { everyone }]
    });
}
