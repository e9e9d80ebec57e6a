// The test texture, in each form that a sampler can ask for.

const GL = WebGL2RenderingContext;
export const TEXTURE_SIZE = 256;
/** Of a texture with three dimensions or with layers. */
const VOLUME_SIZE = 32;

const FORMATS = {
  float: { internal: GL.RGBA8, format: GL.RGBA, type: GL.UNSIGNED_BYTE },
  uint: { internal: GL.RGBA8UI, format: GL.RGBA_INTEGER, type: GL.UNSIGNED_BYTE },
  int: { internal: GL.RGBA8I, format: GL.RGBA_INTEGER, type: GL.BYTE },
  depth: { internal: GL.DEPTH_COMPONENT32F, format: GL.DEPTH_COMPONENT, type: GL.FLOAT },
};
type Format = keyof typeof FORMATS;

/** For each target, its samplers' types in the order of `FORMATS`. */
const SAMPLERS: [GLenum, GLenum[]][] = [
  [GL.TEXTURE_2D, [GL.SAMPLER_2D, GL.UNSIGNED_INT_SAMPLER_2D, GL.INT_SAMPLER_2D, GL.SAMPLER_2D_SHADOW]],
  [GL.TEXTURE_3D, [GL.SAMPLER_3D, GL.UNSIGNED_INT_SAMPLER_3D, GL.INT_SAMPLER_3D]],
  [GL.TEXTURE_CUBE_MAP, [GL.SAMPLER_CUBE, GL.UNSIGNED_INT_SAMPLER_CUBE, GL.INT_SAMPLER_CUBE, GL.SAMPLER_CUBE_SHADOW]],
  [
    GL.TEXTURE_2D_ARRAY,
    [GL.SAMPLER_2D_ARRAY, GL.UNSIGNED_INT_SAMPLER_2D_ARRAY, GL.INT_SAMPLER_2D_ARRAY, GL.SAMPLER_2D_ARRAY_SHADOW],
  ],
];

/** A chessboard of eight squares a side, in which red grows with the first coordinate and green with the second. */
function pattern(size: number, layers: number, format: Format): ArrayBufferView {
  const texels = new Uint8Array(size * size * layers * 4);
  for (let index = 0; index < texels.length / 4; index++) {
    const [u, v] = [(index % size) / size, (Math.floor(index / size) % size) / size];
    const light = (Math.floor(u * 8) + Math.floor(v * 8) + Math.floor(index / size ** 2 / 4)) % 2 ? 160 : 255;
    texels.set([u * light, v * light, (1 - u) * light, 255], index * 4);
  }
  if (format === "depth") {
    return new Float32Array(size * size * layers).fill(1);
  }
  return format === "int" ? Int8Array.from(texels, (value) => value / 2) : texels;
}

export class Textures {
  private readonly gl: WebGL2RenderingContext;
  private readonly units = new Map<GLenum, number>();

  constructor(gl: WebGL2RenderingContext) {
    this.gl = gl;
  }

  /** The unit that holds the texture for a type of uniform, if that is a sampler. All of one type share it. */
  unitFor(type: GLenum): number | undefined {
    const [target, types] = SAMPLERS.find(([, known]) => known.includes(type)) ?? [];
    const format = (Object.keys(FORMATS) as Format[])[types?.indexOf(type) ?? -1];
    if (target !== undefined && format && !this.units.has(type)) {
      this.gl.activeTexture(GL.TEXTURE0 + this.units.size);
      this.units.set(type, this.units.size);
      this.create(target, format);
    }
    return this.units.get(type);
  }

  private create(target: GLenum, kind: Format): void {
    const [gl, { internal, format, type }] = [this.gl, FORMATS[kind]];
    gl.bindTexture(target, gl.createTexture());
    if (target === GL.TEXTURE_3D || target === GL.TEXTURE_2D_ARRAY) {
      gl.texImage3D(
        target,
        0,
        internal,
        VOLUME_SIZE,
        VOLUME_SIZE,
        VOLUME_SIZE,
        0,
        format,
        type,
        pattern(VOLUME_SIZE, VOLUME_SIZE, kind),
      );
    } else {
      const texels = pattern(TEXTURE_SIZE, 1, kind);
      const faces =
        target === GL.TEXTURE_2D ? [target] : [0, 1, 2, 3, 4, 5].map((face) => GL.TEXTURE_CUBE_MAP_POSITIVE_X + face);
      for (const face of faces) {
        gl.texImage2D(face, 0, internal, TEXTURE_SIZE, TEXTURE_SIZE, 0, format, type, texels);
      }
    }
    if (kind === "float") {
      gl.generateMipmap(target);
    } else {
      gl.texParameteri(target, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
      gl.texParameteri(target, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
      gl.texParameteri(target, GL.TEXTURE_COMPARE_MODE, kind === "depth" ? GL.COMPARE_REF_TO_TEXTURE : GL.NONE);
    }
  }
}
