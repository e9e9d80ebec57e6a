// The kinds of output that a listing can show.

export interface Target {
  label: string;
  /** The language that highlights it. */
  language: string;
  comment: string;
}

export const SPIRV: Target = { label: "SPIR-V", language: "spvasm", comment: ";" };
export const DIFF: Target = { ...SPIRV, language: "diff", comment: "#" };

/** By the server's name. */
export const TARGETS = new Map<string, Target>([
  ["spvasm", SPIRV],
  ["glsl", { label: "GLSL", language: "glsl", comment: "//" }],
  ["essl", { label: "GLSL ES 3.00", language: "glsl", comment: "//" }],
  ["hlsl", { label: "HLSL", language: "hlsl", comment: "//" }],
  ["msl", { label: "MSL", language: "msl", comment: "//" }],
  ["wgsl", { label: "WGSL", language: "wgsl", comment: "//" }],
  ["agal", { label: "AGAL", language: "agal", comment: "//" }],
]);
