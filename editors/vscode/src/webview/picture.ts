// The page that draws a fragment shader.

import type { Picture } from "../protocol.ts";
import { Controls } from "./controls.ts";
import { button, element, showProblem, startPage } from "./page.ts";
import { Program } from "./program.ts";
import type { Frame } from "./supplied.ts";
import { Textures } from "./textures.ts";

const canvas = element("canvas", { role: "img", ariaLabel: "The shader's picture" });
const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
const controls = new Controls();
const frame: Frame = {
  width: 1,
  height: 1,
  seconds: 0,
  secondsSinceLast: 0,
  number: 0,
  pointer: [0, 0],
  drag: [0, 0, 0, 0],
};
const clock = element("span", { className: "clock" });
const flip = element("input", { type: "checkbox", onchange: orient });
const play = button("Pause", "Stop or start the time", togglePlaying);

let textures = gl && new Textures(gl);
let program: Program | undefined;
let origin: Picture["origin"] = "bottom-left";
let shownShader = "";
let isPlaying = true;
let isDrawDue = false;
/** When the last frame was drawn, while the time runs. */
let lastDrawn: number | undefined;

/** WebGL puts row 0 at the bottom, so a shader that expects it at the top is shown mirrored. */
function orient(): void {
  canvas.classList.toggle("mirrored", (origin === "top-left") !== flip.checked);
}

function togglePlaying(): void {
  isPlaying = !isPlaying;
  play.textContent = isPlaying ? "Pause" : "Play";
  lastDrawn = undefined;
  requestDraw();
}

function requestDraw(): void {
  if (!isDrawDue) {
    isDrawDue = true;
    requestAnimationFrame(draw);
  }
}

function draw(now: number): void {
  isDrawDue = false;
  if (isPlaying && program) {
    frame.secondsSinceLast = (now - (lastDrawn ?? now)) / 1000;
    frame.seconds += frame.secondsSinceLast;
    frame.number += Number(lastDrawn !== undefined);
    requestDraw();
  }
  lastDrawn = isPlaying && program ? now : undefined;
  frame.width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
  frame.height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
  if (canvas.width !== frame.width || canvas.height !== frame.height) {
    [canvas.width, canvas.height] = [frame.width, frame.height];
  }
  clock.textContent = `${frame.seconds.toFixed(1)} s · ${String(frame.width)} × ${String(frame.height)}`;
  gl?.viewport(0, 0, frame.width, frame.height);
  gl?.clear(gl.COLOR_BUFFER_BIT);
  controls.apply(frame);
  program?.draw();
}

function follow(event: PointerEvent): void {
  const box = canvas.getBoundingClientRect();
  const fromTop = (event.clientY - box.top) / box.height;
  const x = ((event.clientX - box.left) / box.width) * frame.width;
  const y = (canvas.classList.contains("mirrored") ? fromTop : 1 - fromTop) * frame.height;
  const [, , startX, startY] = frame.drag;
  frame.pointer = [x, y];
  if (event.type === "pointerdown") {
    canvas.setPointerCapture(event.pointerId);
    frame.drag = [x, y, x, y];
  } else if (event.buttons !== 0 || event.type === "pointerup") {
    frame.drag = [x, y, event.buttons === 0 ? -Math.abs(startX) : startX, -Math.abs(startY)];
  }
  requestDraw();
}

function show(picture: Picture | undefined, shader: string): void {
  if (!gl || !textures) {
    throw new Error("WebGL2 is not available here.");
  }
  requestDraw();
  if (shader !== shownShader) {
    shownShader = shader;
    replaceProgram(undefined);
  }
  if (picture) {
    replaceProgram(new Program(gl, picture.code, textures));
    origin = picture.origin;
    orient();
    program?.draw();
    if (gl.getError() === gl.INVALID_OPERATION) {
      throw new Error("WebGL2 cannot draw this shader. It needs an output at location 0, of floating-point numbers.");
    }
  }
}

function replaceProgram(next: Program | undefined): void {
  program?.dispose();
  program = next;
  controls.show(shownShader, next?.uniforms ?? [], requestDraw);
}

canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = follow;
canvas.addEventListener("webglcontextlost", (event) => {
  // This asks for a new context. The shader is not run again until it changes, as it may be what hung the GPU.
  event.preventDefault();
  program = undefined;
  showProblem("The GPU was reset, perhaps because the shader took too long. The next edit draws it again.");
});
canvas.addEventListener("webglcontextrestored", () => (textures = gl && new Textures(gl)));
new ResizeObserver(requestDraw).observe(canvas);

const rewind = button("Rewind", "Set the time to zero", () => {
  frame.seconds = frame.number = 0;
  requestDraw();
});
const tools = [clock, play, rewind, element("label", { title: "Turn the picture upside down" }, flip, "Flip")];
startPage(tools, [element("main", { className: "picture" }, canvas), controls.view], show);
