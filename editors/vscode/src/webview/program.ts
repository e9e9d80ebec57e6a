// A fragment shader in WebGL2, with its uniforms as WebGL itself describes them.

import type { Textures } from "./textures.ts";
import { vertexShaderFor } from "./vertex-shader.ts";

const GL = WebGL2RenderingContext;

/** A scalar, vector or matrix in a block. Each element of an array is one. */
export interface Uniform {
  /** With its block's name. */
  key: string;
  name: string;
  scalar: "float" | "int" | "uint";
  rows: number;
  columns: number;
  /** Takes the numbers column by column. */
  write(values: readonly number[]): void;
}

type Shape = Pick<Uniform, "scalar" | "rows" | "columns">;

const shapes = (scalar: Uniform["scalar"], columns: number, types: GLenum[]) =>
  types.map((type, index): [GLenum, Shape] => [type, { scalar, columns, rows: index + 5 - types.length }]);

const SHAPES = new Map([
  ...shapes("float", 1, [GL.FLOAT, GL.FLOAT_VEC2, GL.FLOAT_VEC3, GL.FLOAT_VEC4]),
  ...shapes("int", 1, [GL.INT, GL.INT_VEC2, GL.INT_VEC3, GL.INT_VEC4]),
  ...shapes("uint", 1, [GL.UNSIGNED_INT, GL.UNSIGNED_INT_VEC2, GL.UNSIGNED_INT_VEC3, GL.UNSIGNED_INT_VEC4]),
  ...shapes("float", 2, [GL.FLOAT_MAT2, GL.FLOAT_MAT2x3, GL.FLOAT_MAT2x4]),
  ...shapes("float", 3, [GL.FLOAT_MAT3x2, GL.FLOAT_MAT3, GL.FLOAT_MAT3x4]),
  ...shapes("float", 4, [GL.FLOAT_MAT4x2, GL.FLOAT_MAT4x3, GL.FLOAT_MAT4]),
]);
const SETTERS = { float: "setFloat32", int: "setInt32", uint: "setUint32" } as const;

function link(gl: WebGL2RenderingContext, fragment: string): WebGLProgram {
  const [program, complaints] = [gl.createProgram(), [] as (string | null)[]];
  for (const [stage, code] of [
    [GL.VERTEX_SHADER, vertexShaderFor(fragment)],
    [GL.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(stage);
    if (shader) {
      gl.shaderSource(shader, code);
      gl.compileShader(shader);
      complaints.push(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    }
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, GL.LINK_STATUS)) {
    const log = [...complaints, gl.getProgramInfoLog(program)].filter(Boolean).join("\n").replaceAll("\0", "");
    gl.deleteProgram(program);
    throw new Error(`WebGL2 refuses this shader's GLSL ES: ${log}`);
  }
  return program;
}

export class Program {
  readonly uniforms: Uniform[] = [];
  private readonly gl: WebGL2RenderingContext;
  private readonly program: WebGLProgram;
  private readonly blocks: { buffer: WebGLBuffer; bytes: DataView }[] = [];

  /** Throws what WebGL has against it. */
  constructor(gl: WebGL2RenderingContext, fragment: string, textures: Textures) {
    this.gl = gl;
    const program = (this.program = link(gl, fragment));
    gl.useProgram(program);
    for (let block = 0; block < (gl.getProgramParameter(program, GL.ACTIVE_UNIFORM_BLOCKS) as number); block++) {
      const size = gl.getActiveUniformBlockParameter(program, block, GL.UNIFORM_BLOCK_DATA_SIZE) as number;
      gl.uniformBlockBinding(program, block, block);
      this.blocks.push({ buffer: gl.createBuffer(), bytes: new DataView(new ArrayBuffer(size)) });
    }
    for (let index = 0; index < (gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS) as number); index++) {
      const info = gl.getActiveUniform(program, index);
      const unit = info && textures.unitFor(info.type);
      if (info && typeof unit === "number") {
        gl.uniform1iv(gl.getUniformLocation(program, info.name), new Array<number>(info.size).fill(unit));
      } else if (info) {
        this.addUniforms(index, info);
      }
    }
  }

  draw(): void {
    const gl = this.gl;
    gl.useProgram(this.program);
    for (const [index, { buffer, bytes }] of this.blocks.entries()) {
      gl.bindBufferBase(GL.UNIFORM_BUFFER, index, buffer);
      gl.bufferData(GL.UNIFORM_BUFFER, bytes, GL.DYNAMIC_DRAW);
    }
    gl.drawArrays(GL.TRIANGLES, 0, 3);
  }

  dispose(): void {
    this.gl.deleteProgram(this.program);
    for (const { buffer } of this.blocks) {
      this.gl.deleteBuffer(buffer);
    }
  }

  private addUniforms(index: number, { name, type, size }: WebGLActiveInfo): void {
    const property = (wanted: GLenum) =>
      Number((this.gl.getActiveUniforms(this.program, [index], wanted) as unknown[])[0]);
    const [shape, bytes] = [SHAPES.get(type), this.blocks[property(GL.UNIFORM_BLOCK_INDEX)]?.bytes];
    if (!shape || !bytes) {
      return;
    }
    const [first, arrayStride, matrixStride] = [
      property(GL.UNIFORM_OFFSET),
      property(GL.UNIFORM_ARRAY_STRIDE),
      property(GL.UNIFORM_MATRIX_STRIDE),
    ];
    const [rowStride, columnStride] =
      shape.columns > 1 && property(GL.UNIFORM_IS_ROW_MAJOR) ? [matrixStride, 4] : [4, matrixStride];
    for (let element = 0; element < size; element++) {
      const key = name.replace(/\[0\]$/, `[${String(element)}]`);
      const write = (values: readonly number[]) => {
        for (let at = 0; at < shape.rows * shape.columns; at++) {
          const within = (at % shape.rows) * rowStride + Math.floor(at / shape.rows) * columnStride;
          bytes[SETTERS[shape.scalar]](first + element * arrayStride + within, values[at] ?? 0, true);
        }
      };
      this.uniforms.push({ key, name: key.replace(/^[^.]*\./, ""), ...shape, write });
    }
  }
}
