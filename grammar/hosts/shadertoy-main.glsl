layout(location = 0) out vec4 shadertoyColor;

void main() {
    vec4 shadertoyResult = vec4(0.0, 0.0, 0.0, 1.0);
    mainImage(shadertoyResult, gl_FragCoord.xy);
    shadertoyColor = shadertoyResult;
}
