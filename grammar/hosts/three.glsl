precision highp float;

/// From the world's space to the camera's.
uniform mat4 viewMatrix;

/// Where the camera stands in the world.
uniform vec3 cameraPosition;

/// Whether the camera has no perspective.
uniform bool isOrthographic;
