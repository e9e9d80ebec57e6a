// Draws one function's blocks and branches.

import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { BasicBlock, FlowGraph } from "../protocol.ts";
import { send } from "./page.ts";

const [FONT_SIZE, LINE_HEIGHT, PADDING] = [12, 16, 8];
const [MOST_LINES, MOST_COLUMNS] = [12, 48];

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

function characterWidth(): number {
  const pen = document.createElement("canvas").getContext("2d");
  if (!pen) {
    return FONT_SIZE;
  }
  pen.font = `${String(FONT_SIZE)}px ${getComputedStyle(document.body).getPropertyValue("--vscode-editor-font-family")}`;
  return pen.measureText("M").width;
}

/** Its name, and then as much of its code as is worth the room. */
function linesOf({ name, instructions: whole }: BasicBlock, isDetailed: boolean): string[] {
  // The types are left to the tooltip.
  const instructions = whole.map((line) => line.replace(/^(\S+ = \w+) \S+( %GLSL_std_450)?/, "$1"));
  const more = `… ${String(instructions.length - MOST_LINES + 1)} more`;
  const code =
    instructions.length > MOST_LINES
      ? instructions.toSpliced(MOST_LINES - 3, instructions.length - MOST_LINES + 1, more)
      : instructions;
  const count = `${String(instructions.length)} instruction${instructions.length === 1 ? "" : "s"}`;
  return [name, ...(isDetailed ? code : [count])].map((line) =>
    line.length > MOST_COLUMNS ? `${line.slice(0, MOST_COLUMNS - 1)}…` : line,
  );
}

function drawBlock(
  block: BasicBlock,
  [name = "", ...code]: string[],
  { x = 0, y = 0, width, height }: NodeLabel,
): SVGElement {
  const styled = (line: string) =>
    line.split(/\b(Op[A-Z]\w*)/).map((part, index) => (index % 2 ? shape("tspan", { class: "opcode" }, part) : part));
  const drawn = shape(
    "g",
    { class: "block", transform: `translate(${String(x - width / 2)} ${String(y - height / 2)})` },
    shape("title", {}, block.instructions.slice(0, 60).join("\n")),
    shape("rect", { width, height, rx: 4 }),
    shape("text", { class: "name", x: PADDING, y: LINE_HEIGHT + 2 }, name),
    ...code.map((line, index) => shape("text", { x: PADDING, y: (index + 2) * LINE_HEIGHT + 4 }, ...styled(line))),
  );
  const { location } = block;
  if (location) {
    drawn.setAttribute("role", "link");
    drawn.tabIndex = 0;
    drawn.onclick = drawn.onkeydown = (event: Event) => {
      if (!(event instanceof KeyboardEvent) || event.key === "Enter") {
        send({ type: "reveal", location });
      }
    };
  }
  return drawn;
}

/** A line through `points` with its corners rounded, and an arrow's head at the last. */
function drawArrow(points: Point[]): SVGElement[] {
  const at = ({ x, y }: Point) => `${String(x)} ${String(y)}`;
  const [first, before, last] = [points[0], points.at(-2), points.at(-1)];
  if (!first || !before || !last) {
    return [];
  }
  const bends = points.slice(1, -1).map((corner, index) => {
    const next = points[index + 2] ?? last;
    return `Q ${at(corner)} ${at({ x: (corner.x + next.x) / 2, y: (corner.y + next.y) / 2 })}`;
  });
  const angle = (Math.atan2(last.y - before.y, last.x - before.x) * 180) / Math.PI;
  return [
    shape("path", { d: `M ${at(first)} ${bends.join(" ")} L ${at(last)}` }),
    shape("polygon", { points: "0,0 -9,-4 -9,4", transform: `translate(${at(last)}) rotate(${String(angle)})` }),
  ];
}

export function drawGraph({ blocks }: FlowGraph, isDetailed: boolean): SVGElement {
  const column = characterWidth();
  const plan = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  plan.setGraph({ nodesep: 28, ranksep: 40, marginx: 12, marginy: 12 });
  const drawings = blocks.flatMap((block, index) => {
    const lines = linesOf(block, isDetailed);
    const box = {
      width: Math.max(...lines.map((line) => line.length)) * column + 2 * PADDING,
      height: lines.length * LINE_HEIGHT + 12,
    };
    plan.setNode(String(index), box);
    const edges = block.edges.map(({ to, label, back }) => {
      const text = label.length > 24 ? `${label.slice(0, 23)}…` : label;
      const route: EdgeLabel = {
        width: text.length * column,
        height: text ? LINE_HEIGHT : 0,
        labelpos: "r",
        labeloffset: 4,
      };
      // Laid out backwards, a loop's edge cannot lift the loop's end above its start.
      const [v, w] = back ? [to, index] : [index, to];
      plan.setEdge(String(v), String(w), route, String(back));
      const kind = back ? "back" : ["true", "false"].includes(label) ? label : "";
      return () => {
        const points = route.points ?? [];
        const caption = text && shape("text", { x: route.x ?? 0, y: route.y ?? 0 }, text);
        return shape("g", { class: `edge ${kind}` }, ...drawArrow(back ? points.toReversed() : points), caption);
      };
    });
    return [...edges, () => drawBlock(block, lines, box)];
  });
  layout(plan);
  // The layout's own size leaves out the edges that pass outside all blocks.
  const { width = 0, height = 0 } = plan.graph();
  const columns = plan.edges().flatMap((edge) => plan.edge(edge).points?.map(({ x }) => x) ?? []);
  const left = columns.reduce((least, x) => Math.min(least, x - PADDING), 0);
  const right = columns.reduce((most, x) => Math.max(most, x + PADDING), width);
  return shape(
    "svg",
    { viewBox: [left, 0, right - left, height].join(" "), "font-size": FONT_SIZE },
    ...drawings.map((draw) => draw()),
  );
}
