namespace tools { float half_of(float x); }
float main(float x : X) : SV_Target {
    struct Local { float tools::half_of(float y) { return y * 0.5 + y * y - 1; } };
    return x;
}
