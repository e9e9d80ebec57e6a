kernel void identities(global int *out) {
    out += 12 * get_global_linear_id();
    for (int axis = 0; axis < 2; axis++) {
        *out++ = get_global_id(axis) + 100 * get_local_id(axis) + 10000 * get_group_id(axis);
        *out++ = get_global_size(axis) + 100 * get_local_size(axis) + 10000 * get_num_groups(axis);
    }
    *out++ = get_work_dim(); *out++ = get_local_linear_id(); *out++ = get_enqueued_local_size(0); *out++ = get_global_offset(0);
}

void add_float(volatile global float *total, float value) {
    union { uint bits; float number; } old, next;
    do { old.number = *total; next.number = old.number + value; }
    while (atomic_cmpxchg((volatile global uint *)total, old.bits, next.bits) != old.bits);
}
kernel void atomics(global float *out, global int *in) {
    int i = get_global_id(0);
    local uint count;
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    add_float(out, i + 0.5f);
    atomic_xchg(out + 1 + i, 2.5f);
    atomic_add(in, i); atomic_sub(in + 1, i); atomic_dec(in + 2); atomic_min(in + 3, -i); atomic_max((global uint *)in + 4, -i);
    atomic_or(in + 5, 1 << i); atomic_and(in + 6, ~i); atomic_xor(in + 7, i * i);
    ((global uchar *)out)[100 + i] = i + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    in[16 + i] = count;
}

kernel void ordered_atomics(global atomic_long *out, global atomic_int *in) {
    int i = get_global_id(0), expected = i & 1 ? 9 + i : 0;
    atomic_fetch_add_explicit(out, 1L << (30 + i), memory_order_relaxed, memory_scope_device);
    atomic_fetch_max_explicit(in, i * 3, memory_order_acq_rel, memory_scope_device);
    bool done = atomic_compare_exchange_strong_explicit(in + 8 + i, &expected, -1, memory_order_acq_rel, memory_order_relaxed, memory_scope_device);
    atomic_store_explicit(in + 16 + i, done * 100 + expected, memory_order_release, memory_scope_device);
    atomic_init(in + 24 + i, atomic_load_explicit(in + 16 + i, memory_order_acquire, memory_scope_device) + 1);
}

kernel void copies(global int *out, global int *in, local int *scratch) {
    int group = get_group_id(0);
    event_t event = async_work_group_copy(scratch, in + 10 * group, 10, 0);
    event = async_work_group_strided_copy(scratch + 10, in + 50, 3, 7, event);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(out + 40 * group, scratch, 13, 3, 0);
    wait_group_events(1, &event);
}
