// The page of the control-flow graph.

import type { FlowGraph } from "../protocol.ts";
import { drawGraph } from "./graph.ts";
import { button, element, startPage } from "./page.ts";

/** Laying out more than this would hold up the page for many seconds. */
const MOST_BLOCKS = 400;
const ZOOM_STEP = 1.25;
/** Fitting a graph to the page stops where its text could no longer be read. */
const LEAST_FITTED_ZOOM = 0.6;

let graphs: FlowGraph[] = [];
let zoom: number | "fit" = "fit";
const view = element("main", { className: "graph" });
const chooser = element("select", { title: "Function", onchange: draw });
const detailed = element("input", { type: "checkbox", checked: true, onchange: draw });

function applyZoom(): number {
  const drawing = view.querySelector("svg");
  const width = drawing?.viewBox.baseVal.width ?? 1;
  const factor = zoom === "fit" ? Math.max(LEAST_FITTED_ZOOM, Math.min(1, (view.clientWidth - 16) / width)) : zoom;
  drawing?.setAttribute("width", String(width * factor));
  return factor;
}

function zoomBy(step: number): void {
  zoom = Math.min(4, Math.max(0.05, applyZoom() * step));
  applyZoom();
}

function draw(): void {
  const graph = graphs[chooser.selectedIndex];
  if (graph && graph.blocks.length > MOST_BLOCKS) {
    const excess = `${graph.name} has ${String(graph.blocks.length)} blocks, and at most ${String(MOST_BLOCKS)} are drawn.`;
    view.replaceChildren(element("p", {}, `${excess} Without optimisation, each function has a graph of its own.`));
  } else {
    view.replaceChildren(...(graph ? [drawGraph(graph, detailed.checked)] : []));
    applyZoom();
  }
}

function show(content: FlowGraph[] = []): void {
  const chosen = chooser.value;
  graphs = content;
  chooser.replaceChildren(...graphs.map(({ name }) => new Option(name, name)));
  chooser.value =
    (graphs.find(({ name }) => name === chosen) ?? graphs.find((it) => it.entryPoint) ?? graphs[0])?.name ?? "";
  draw();
}

const tools = [
  chooser,
  element("label", {}, detailed, "Instructions"),
  button("−", "Zoom out", zoomBy.bind(null, 1 / ZOOM_STEP)),
  button("+", "Zoom in", zoomBy.bind(null, ZOOM_STEP)),
  button("Fit", "Fit the width of the page", () => {
    zoom = "fit";
    applyZoom();
  }),
];
window.addEventListener("resize", applyZoom);
startPage(tools, [view], show);
