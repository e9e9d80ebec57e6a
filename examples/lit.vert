#version 450

layout(set = 0, binding = 0) uniform Camera {
    mat4 worldToClip;
};
layout(push_constant) uniform Object {
    mat4 objectToWorld;
};

layout(location = 0) in vec3 meshPosition;
layout(location = 1) in vec3 meshNormal;
layout(location = 2) in vec2 meshUv;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec2 uv;

void main() {
    position = (objectToWorld * vec4(meshPosition, 1.0)).xyz;
    normal = mat3(objectToWorld) * meshNormal;
    uv = meshUv;
    gl_Position = worldToClip * vec4(position, 1.0);
}
