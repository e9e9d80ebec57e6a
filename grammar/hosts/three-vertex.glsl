precision highp float;

/// From the object's space to the world's.
uniform mat4 modelMatrix;

/// From the object's space to the camera's.
uniform mat4 modelViewMatrix;

/// From the camera's space to clip space.
uniform mat4 projectionMatrix;

/// Takes a normal from the object's space to the camera's.
uniform mat3 normalMatrix;

/// Where the vertex lies in the object's space.
in vec3 position;

/// The vertex's normal in the object's space.
in vec3 normal;

/// The first set of texture coordinates.
in vec2 uv;

/// The second set of texture coordinates, if the geometry has one.
in vec2 uv1;

/// The tangent, with the handedness in `w`, if the geometry has one.
in vec4 tangent;

/// The vertex's colour, if the material sets `vertexColors`.
in vec3 color;

/// The transform of this instance of an `InstancedMesh`.
in mat4 instanceMatrix;

/// The colour of this instance of an `InstancedMesh`.
in vec3 instanceColor;

/// The four bones that move the vertex of a `SkinnedMesh`.
in vec4 skinIndex;

/// How much each of those bones counts.
in vec4 skinWeight;
