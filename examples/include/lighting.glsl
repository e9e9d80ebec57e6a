#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

struct Light {
    vec3 position;
    float radius;
    vec3 color;
};

// Reaches zero at the light's radius, so a light can be culled without a visible edge.
float falloff(Light light, vec3 point) {
    float reach = clamp(1.0 - distance(light.position, point) / light.radius, 0.0, 1.0);
    return reach * reach;
}

vec3 diffuse(Light light, vec3 point, vec3 normal) {
    float facing = max(dot(normal, normalize(light.position - point)), 0.0);
    return light.color * facing * falloff(light, point);
}

#endif
