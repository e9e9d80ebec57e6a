// Draws runtime effects in real Skia, on its CPU back end. Reads the job from its argument, and prints numbers.

import { createRequire } from "node:module";
import type { CanvasKit, ImageInfo, Paint, Shader } from "canvaskit-wasm";

interface Job {
  side: number;
  /** The premultiplied pixels of the one image that every child shows. */
  image: number[];
  /** Drawn in order, each over the last. */
  layers: Layer[];
}

interface Layer {
  shader: string;
  uniforms: number[];
  children: number;
  /** The name of a blend mode, or the source of a blender. */
  blend: string;
}

const load = createRequire(import.meta.url)("canvaskit-wasm") as () => Promise<CanvasKit>;
const skia = await load();

function refuse(message: string): never {
  throw new Error(message);
}

function paintOf(layer: Layer, child: Shader): Paint {
  const paint = new skia.Paint();
  const effect = skia.RuntimeEffect.Make(layer.shader, refuse) ?? refuse("Skia made no shader");
  paint.setShader(effect.makeShaderWithChildren(layer.uniforms, Array<Shader>(layer.children).fill(child)));
  if (layer.blend in skia.BlendMode) {
    paint.setBlendMode(skia.BlendMode[layer.blend as Exclude<keyof typeof skia.BlendMode, "values">]);
  } else {
    const blender = skia.RuntimeEffect.MakeForBlender(layer.blend, refuse) ?? refuse("Skia made no blender");
    paint.setBlender(blender.makeBlender([]));
  }
  return paint;
}

function render({ side, image, layers }: Job): number[] {
  const info: ImageInfo = {
    width: side,
    height: side,
    colorType: skia.ColorType.RGBA_F32,
    alphaType: skia.AlphaType.Premul,
    colorSpace: skia.ColorSpace.SRGB,
  };
  const rowBytes = side * 16;
  const picture = skia.MakeImage(info, new Uint8Array(new Float32Array(image).buffer), rowBytes) ?? refuse("no image");
  const { Repeat } = skia.TileMode;
  const child = picture.makeShaderOptions(Repeat, Repeat, skia.FilterMode.Linear, skia.MipmapMode.None);
  const pixels = skia.Malloc(Float32Array, side * side * 4);
  const surface = skia.MakeRasterDirectSurface(info, pixels, rowBytes) ?? refuse("no surface");
  for (const layer of layers) {
    surface.getCanvas().drawPaint(paintOf(layer, child));
  }
  return [...pixels.toTypedArray()];
}

for (const job of JSON.parse(process.argv[2] ?? refuse("no jobs")) as Job[]) {
  console.log(render(job).join(" "));
}
