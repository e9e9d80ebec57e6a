uniform float gain;

void mainImage(out vec4 color, in vec2 pixel) {
    color = vec4(gain * pixel.y / iResolution.y, iMouse.y / iResolution.y, float(iTime > 0.0), 1.0);
}
