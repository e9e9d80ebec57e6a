// A vertex shader that covers the picture and feeds each input of a fragment shader.

const INPUT = /^((?:(?:flat|centroid|smooth) )*)in (?:(?:high|medium|low)p )?(\w+) (\w+)(?:\[(\d+)\])?;/gm;

/** What a flat surface that faces the viewer would give, as far as the name tells. */
function valueOf(type: string, name: string): string {
  if (type.startsWith("mat")) {
    return `${type}(1.0)`;
  }
  const guesses: [RegExp, string][] = [
    [/normal|view|light|eye/i, "vec4(0.0, 0.0, 1.0, 0.0)"],
    [/tangent/i, "vec4(1.0, 0.0, 0.0, 1.0)"],
    [/colou?r|tint/i, "vec4(1.0)"],
    [/pos/i, "vec4(gl_Position.xy, 0.0, 1.0)"],
  ];
  return `${type}(${guesses.find(([pattern]) => pattern.test(name))?.[1] ?? "vec4(gl_Position.xy * 0.5 + 0.5, 0.0, 1.0)"})`;
}

export function vertexShaderFor(fragment: string): string {
  const [declarations, statements] = [[] as string[], [] as string[]];
  for (const [, qualifiers = "", type = "", name = "", length] of fragment.matchAll(INPUT)) {
    declarations.push(`${qualifiers}out ${type} ${name}${length ? `[${length}]` : ""};`);
    const place = length ? `for (int _i = 0; _i < ${length}; _i++) ${name}[_i]` : name;
    statements.push(`${place} = ${valueOf(type, name)};`);
  }
  const corner = "gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0);";
  return ["#version 300 es", ...declarations, "void main() {", corner, ...statements, "}"].join("\n");
}
