#pragma once

/// Where the fragment lies, in the logical pixels of what is being painted.
highp vec2 FlutterFragCoord() {
    return gl_FragCoord.xy;
}
