//! What the host passes: plain data, images and samplers. And what PoCL lacks.

use execution::{Argument, Channels, Image, LEVELS, Launch, Shader, subgroup_size};

use super::{bytes_of, integers};

/// The first argument is a buffer of `int`s, which must start with `wanted`. It gives all arguments as they end up.
fn check(source: &str, launch: Launch, wanted: &[i32]) -> Vec<Vec<u8>> {
    let arguments = [Argument::Buffer(vec![0; 4 * wanted.len()])].into_iter().chain(launch.arguments).collect();
    let launch = Launch { kernel: "test".into(), arguments, ..launch };
    let [first, ..] = LEVELS.map(|level| {
        let after = launch.run(&Shader::new("cl", source).compile(level)).unwrap();
        assert_eq!(integers(&after[0]), wanted, "{source}\nat {level}");
        after
    });
    first
}

fn once(arguments: Vec<Argument>) -> Launch {
    Launch { arguments, global_size: vec![1], ..Launch::default() }
}

fn words(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    bytes_of(values, i32::to_le_bytes)
}

#[test]
fn plain_data_arrive_in_each_kind_of_cluster() {
    let small = "kernel void test(global int *out, char c, long l, uchar4 v, float3 f, short s) {
        out[0] = c; out[1] = l >> 32; out[2] = v.z; out[3] = f.z; out[4] = s; }";
    let data =
        [vec![0xFE], words([0, 5]), vec![1, 2, 200, 4], bytes_of([0.0, 0.0, 9.0, 0.0], f32::to_le_bytes), vec![0, 1]];
    check(small, once(data.map(Argument::Data).into()), &[-2, 5, 200, 9, 256]);
    for (members, kind) in [("int4 parts[10]", "pod_ubo"), ("int parts[40]", "pod")] {
        let source = format!(
            "typedef struct {{ {members}; }} Big; kernel void test(global int *out, int at, Big big) {{ *out = ((int *)&big)[at]; }}"
        );
        check(&source, once(vec![Argument::Data(words([37])), Argument::Data(words(100..140))]), &[137]);
        let reflection = Shader::new("cl", source).compile(LEVELS[0]).reflect().clspv.unwrap();
        assert_eq!(reflection.kernels[0].arguments[2].kind, kind);
    }
}

#[test]
fn the_host_sets_sizes_and_offsets() {
    let source = "__attribute__((reqd_work_group_size(3, 1, 1))) kernel void other(local int *spare) {}
        kernel void test(global int *out, local int *scratch) {
        size_t at = (get_global_id(1) - get_global_offset(1)) * 2 + get_global_id(0) - get_global_offset(0);
        scratch[at] = get_global_id(0) + 100 * get_global_id(1) + 10000 * get_work_dim() * get_local_size(1) + get_global_size(7);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[at] = scratch[3 - at]; }";
    let launch = Launch {
        global_size: vec![2, 2],
        local_size: vec![2, 2],
        offset: vec![10, 20],
        ..once(vec![Argument::Local(16)])
    };
    check(source, launch, &[42_112, 42_111, 42_012, 42_011]);
}

fn image(channels: Channels, size: &[u32], layers: Option<u32>, bytes: Vec<u8>) -> Argument {
    Argument::Image(Image { channels, size: size.into(), layers, bytes })
}

#[test]
fn images_are_sampled() {
    let source = "constant sampler_t blended = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
        float red(read_only image2d_t picture, sampler_t how, float x) { return read_imagef(picture, how, (float2)(x, 0.25f)).x; }
        kernel void test(global int *out, read_only image2d_t picture, sampler_t given) {
        const sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        out[0] = red(picture, blended, 1.5f); out[1] = red(picture, given, 7); out[2] = red(picture, bordered, 7);
        out[3] = read_imagef(picture, given, (int2)(0, 1)).y; out[4] = read_imagef(picture, (int2)(1, 1)).w;
        out[5] = get_image_channel_order(picture) == CLK_RGBA && get_image_channel_data_type(picture) == CLK_FLOAT; }";
    let texels = bytes_of((0..16).map(|channel| 10.0 * channel as f32 + 10.0), f32::to_le_bytes);
    let arguments = vec![image(Channels::Float, &[2, 2], None, texels), Argument::Sampler(0x12)];
    check(source, once(arguments), &[30, 50, 0, 100, 160, 1]);
}

#[test]
fn every_shape_of_image_is_read_and_written() {
    let source = "kernel void test(global int *out, image3d_t volume, image1d_array_t rows, image1d_buffer_t flat,
            write_only image2d_array_t layers, read_write image1d_t row) {
        vstore4(get_image_dim(volume), 0, out);
        out[4] = read_imagei(volume, (int4)(0, 1, 2, 0)).x; out[5] = read_imageui(rows, (int2)(1, 2)).y;
        out[6] = read_imagei(flat, 3).z; out[7] = get_image_array_size(layers) * 10 + get_image_width(flat);
        write_imagef(layers, (int4)(0, 0, 1, 0), (float4)(1, 0, 0.2f, 1));
        write_imagei(row, 0, -read_imagei(row, 1)); }";
    let arguments = vec![
        image(Channels::Signed32, &[1, 2, 3], None, words((0..24).map(|channel| -channel))),
        image(Channels::Unsigned8, &[2], Some(3), (0..24).collect()),
        image(Channels::Signed8, &[4], None, (240..=255).collect()),
        image(Channels::Normalised8, &[1, 1], Some(2), vec![0; 8]),
        image(Channels::Signed32, &[2], None, words(0..8)),
    ];
    let after = check(source, once(arguments), &[1, 2, 3, 0, -20, 21, -2, 24]);
    assert_eq!(after[4], [0, 0, 0, 0, 255, 0, 51, 255]);
    assert_eq!(integers(&after[5]), [-4, -5, -6, -7, 4, 5, 6, 7]);
}

#[test]
fn a_generic_pointer_knows_its_space() {
    let source = "int describe(int *p) { return *p + 100 * (to_global(p) != NULL) + 200 * (to_local(p) != NULL) + 400 * (to_private(p) != NULL); }
        kernel void test(global int *out) {
        local int shared; int own = 3; shared = 2; out[3] = 1;
        int *all[] = { out + 3, &shared, &own };
        for (int i = 0; i < 3; i++) out[i] = describe(all[i]) + 1000 * get_fence(all[i]); }";
    check(source, once(Vec::new()), &[2101, 1202, 2403, 1]);
}

#[test]
fn groups_compute_together() {
    let source = "kernel void test(global int *out) {
        int i = get_local_id(0), x = 5 - 2 * i;
        out[i] = work_group_scan_exclusive_add(x); out[4 + i] = work_group_reduce_min(x) * work_group_broadcast(x, 1);
        out[8 + i] = work_group_any(x < 0) + 2 * work_group_all(x < 0) + 4 * (work_group_scan_exclusive_max(x) == INT_MIN);
        out[12 + i] = sub_group_scan_inclusive_add(x) + 100 * sub_group_broadcast(x, 2) + 1000 * sub_group_any(i == 3);
        out[16] = get_max_sub_group_size(); }";
    let launch = Launch { global_size: vec![4], local_size: vec![4], ..Launch::default() };
    check(source, launch, &[0, 5, 8, 9, -3, -3, -3, -3, 5, 1, 1, 1, 1105, 1108, 1109, 1108, subgroup_size() as i32]);
}

#[test]
fn halves_are_computed_with() {
    let source = "kernel void test(global int *out, half x) {
        half4 v = (half4)(x, 2048.0h, 0.25h, -x) + 1.0h;
        vstore4(convert_int4(fmax(v, 0.0h) * 4.0h), 0, out);
        out[4] = as_ushort(nextafter(x, 0.0h)); out[5] = isless(v, (half4)(2)).z; out[6] = convert_short_sat(HALF_MAX + x); }";
    check(source, once(vec![Argument::Data(vec![0, 0x3E])]), &[10, 8192, 5, 0, 0x3DFF, -1, 32767]);
}
