struct Outer {
    struct Inner {
        float read(Outer whole) { return whole.weight; }
    };
    float weight;
};
