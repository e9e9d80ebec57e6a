#define HW_PERFORMANCE 1

// Define iChannel0_TYPE as samplerCube or sampler3D if that is what the channel holds.
#ifndef iChannel0_TYPE
#define iChannel0_TYPE sampler2D
#endif
#ifndef iChannel1_TYPE
#define iChannel1_TYPE sampler2D
#endif
#ifndef iChannel2_TYPE
#define iChannel2_TYPE sampler2D
#endif
#ifndef iChannel3_TYPE
#define iChannel3_TYPE sampler2D
#endif

precision highp float;

/// The picture's width and height in pixels, and in `z` a pixel's aspect ratio.
uniform vec3 iResolution;

/// Seconds since the shader started.
uniform float iTime;

/// Seconds that the last frame took.
uniform float iTimeDelta;

/// Frames per second.
uniform float iFrameRate;

/// The number of this frame, from 0.
uniform int iFrame;

/// Where the pointer was last dragged to, in pixels, and in `zw` where the drag began.
uniform vec4 iMouse;

/// The year, the month, the day, and the seconds since midnight.
uniform vec4 iDate;

/// Samples of sound per second.
uniform float iSampleRate;

/// How many seconds each channel has played.
uniform float iChannelTime[4];

/// The size of each channel, in pixels.
uniform vec3 iChannelResolution[4];

/// The first input: an image, a video, a sound or another pass.
uniform highp iChannel0_TYPE iChannel0;

/// The second input.
uniform highp iChannel1_TYPE iChannel1;

/// The third input.
uniform highp iChannel2_TYPE iChannel2;

/// The fourth input.
uniform highp iChannel3_TYPE iChannel3;
