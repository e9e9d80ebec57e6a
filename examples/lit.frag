#version 450
#extension GL_GOOGLE_include_directive : require
#include "include/lighting.glsl"

const int LIGHT_COUNT = 4;

layout(set = 0, binding = 1) uniform Lights {
    Light lights[LIGHT_COUNT];
};
layout(set = 1, binding = 0) uniform sampler2D albedo;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // Change a number: the listing has the product.
    vec3 light = vec3(0.25 * 0.5);
    for (int i = 0; i < LIGHT_COUNT; i++) {
        light += diffuse(lights[i], position, normalize(normal));
    }
    color = texture(albedo, uv) * vec4(light, 1.0);
}
