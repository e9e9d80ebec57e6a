// Dunes under a low sun, for Shadertoy.

uniform vec3 skyColour;
uniform float wind;

float ridge(float x, float layer) {
    float drift = x * (1.2 + layer * 0.3) + layer * 7.0;
    drift += wind * iTime * 0.05 * layer;
    return 0.06 * sin(drift * 2.0) + 0.02 * sin(drift * 5.3);
}

float inside(float depth) {
    return clamp(depth * iResolution.y, 0.0, 1.0);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    vec3 horizon = vec3(1.0, 0.7, 0.4), zenith = vec3(0.3, 0.3, 0.6);
    vec3 light = mix(horizon, zenith, p.y * 2.0) * skyColour;
    light += 0.5 * inside(0.1 - distance(p, vec2(0.2, 0.17)));
    for (float layer = 1.0; layer < 6.0; layer++) {
        float crest = 0.18 - 0.11 * layer + ridge(p.x, layer);
        vec3 sand = vec3(1.0, 0.6, 0.4) - layer * vec3(0.16, 0.1, 0.04);
        light = mix(light, sand, inside(crest - p.y));
    }
    colour = vec4(light, 1.0);
}
