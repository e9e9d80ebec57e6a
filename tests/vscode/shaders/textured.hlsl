Texture2D image;
SamplerState smooth;
float4x4 transform;

float4 main(float2 uv : TEXCOORD0) : SV_Target {
    return mul(transform, image.Sample(smooth, uv));
}
