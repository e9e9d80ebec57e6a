// The uniforms that the page fills by itself, going by their names.

import type { Uniform } from "./program.ts";
import { TEXTURE_SIZE } from "./textures.ts";

/** Positions are in pixels from the shader's own origin. */
export interface Frame {
  width: number;
  height: number;
  seconds: number;
  secondsSinceLast: number;
  number: number;
  pointer: [number, number];
  /** As Shadertoy has it: where the last drag went, and where it began, negated once the button is up. */
  drag: [number, number, number, number];
}

export type Supply = (frame: Frame) => number[];

function date(): number[] {
  const now = new Date();
  const midnight = new Date(now.getFullYear(), now.getMonth(), now.getDate());
  return [now.getFullYear(), now.getMonth(), now.getDate(), (now.getTime() - midnight.getTime()) / 1000];
}

/** A name without its prefix, the numbers of components that it may have, and its value. */
const SUPPLIES: [RegExp, number[], Supply][] = [
  [/^((global|channel|elapsed|total)?time|seconds)$/, [1], (frame) => [frame.seconds]],
  [/^(timedelta|deltatime)$/, [1], (frame) => [frame.secondsSinceLast]],
  [/^framerate$/, [1], (frame) => [1 / (frame.secondsSinceLast || 1)]],
  [/^frame(count|index|number)?$/, [1], (frame) => [frame.number]],
  [
    /^(resolution|size|(screen|viewport|canvas|output)(size|resolution))$/,
    [2, 3],
    (frame) => [frame.width, frame.height, 1],
  ],
  [/^(channel|image|texture)(resolution|size)$/, [2, 3], () => [TEXTURE_SIZE, TEXTURE_SIZE, 1]],
  [/^mouse$/, [4], (frame) => frame.drag],
  [/^(mouse|pointer|cursor)(pos|position)?$/, [2, 3], (frame) => frame.pointer],
  [/^date$/, [4], date],
  [/^samplerate$/, [1], () => [44100]],
];

export function supplyOf({ name, rows, columns }: Uniform): Supply | undefined {
  const word = (/\w+(?=(\[\d+\])?$)/.exec(name)?.[0] ?? "")
    .replace(/^(in|[iug])(?=[A-Z_])/, "")
    .replaceAll("_", "")
    .toLowerCase();
  return SUPPLIES.find(([pattern, sizes]) => pattern.test(word) && columns === 1 && sizes.includes(rows))?.[2];
}
