// A box blur along rows. Hover over `radius` for its offset, or over `Load` for its instruction.

cbuffer Settings : register(b0) {
    uint2 size;
    int radius;
};
Texture2D<float4> source : register(t1);
RWTexture2D<float4> blurred : register(u2);

template <typename T>
T mean(T sum, int count) {
    return sum / count;
}

[numthreads(8, 8, 1)]
void Blur(uint3 id : SV_DispatchThreadID) {
    float4 sum = 0;
    for (int step = -radius; step <= radius; step++) {
        int column = clamp(int(id.x) + step, 0, int(size.x) - 1);
        sum += source.Load(int3(column, id.y, 0));
    }
    blurred[id.xy] = mean(sum, 2 * radius + 1) * 0.96875;
}
