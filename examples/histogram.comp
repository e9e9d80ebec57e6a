#version 450
// Counts an image's pixels by brightness. Each workgroup counts its own tile first.

const uint BINS = 256;

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rgba8) uniform readonly image2D picture;
layout(binding = 1) buffer Histogram {
    uint counts[BINS];
};

shared uint tile[BINS];

void main() {
    tile[gl_LocalInvocationIndex] = 0;
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(picture)))) {
        float brightness = dot(imageLoad(picture, pixel).rgb, vec3(0.2126, 0.7152, 0.0722));
        atomicAdd(tile[uint(brightness * float(BINS - 1))], 1);
    }
    barrier();

    atomicAdd(counts[gl_LocalInvocationIndex], tile[gl_LocalInvocationIndex]);
}
