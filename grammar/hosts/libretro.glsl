// Each `#pragma parameter` is a uniform, rather than the constant that a shader may fall back on.
#define PARAMETER_UNIFORM
