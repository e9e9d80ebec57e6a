// Measures how far one statement disturbs the unoptimised listing. Each statement that has a line to itself is taken
// out of its shader, and if the rest compiles, the two listings are compared.
// usage: node scripts/measure-names.mts SERVER SHADER...

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { diffArrays } from "diff";
import { createMessageConnection } from "vscode-jsonrpc/node";
import type { Compilation } from "../editors/vscode/src/protocol.ts";

const [binary, ...shaders] = process.argv.slice(2);
if (binary === undefined || shaders.length === 0) {
  console.error("usage: node scripts/measure-names.mts SERVER SHADER...");
  process.exit(2);
}
const child = spawn(binary, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
const server = createMessageConnection(child.stdout, child.stdin);
server.listen();
await server.sendRequest("initialize", { capabilities: {} });

async function compile(uri: string, lines: string[]): Promise<Compilation> {
  const textDocument = { uri, languageId: "", version: 1, text: lines.join("\n") };
  await server.sendNotification("textDocument/didOpen", { textDocument });
  const result = await server.sendRequest<Compilation>("shaderlens/compile", {
    textDocument,
    optimize: false,
    sourceMap: true,
  });
  await server.sendNotification("textDocument/didClose", { textDocument });
  return result;
}

/** For each line of the shader, the lines of the listing that come from it. */
function instructionsByLine({ sourceMap }: Compilation): Map<number, number[]> {
  const [runs, found] = [sourceMap?.runs ?? [], new Map<number, number[]>()];
  for (let at = 0; at < runs.length; at += 7) {
    const [first = 0, length = 0, file, line = 0] = runs.slice(at, at + 4);
    if (file === 0) {
      found.set(line, [...(found.get(line) ?? []), ...Array.from({ length }, (_, offset) => first + offset)]);
    }
  }
  return found;
}

/** A line that is rewritten counts once, and one that moves counts twice. */
function linesThatDiffer(before: string[], after: string[]): number {
  let [total, removed, added] = [0, 0, 0];
  for (const part of diffArrays(before, after)) {
    removed += part.removed ? part.count : 0;
    added += part.added ? part.count : 0;
    if (!part.added && !part.removed) {
      [total, removed, added] = [total + Math.max(removed, added), 0, 0];
    }
  }
  return total + Math.max(removed, added);
}

const counts: number[] = [];
let measured = 0;
for (const shader of shaders) {
  const [uri, lines, earlier] = [pathToFileURL(shader).href, readFileSync(shader, "utf8").split("\n"), counts.length];
  const whole = await compile(uri, lines);
  const code = whole.text.split("\n");
  const firstFunction = code.findIndex((line) => line.includes(" = OpFunction "));
  for (const [line, own] of instructionsByLine(whole)) {
    const isStatement = /^\s+[^{}]*;\s*(\/\/.*)?$/.test(lines[line] ?? "") && own.every((it) => it > firstFunction);
    const without = isStatement ? await compile(uri, lines.with(line, ";")) : undefined;
    if (without && !without.stale) {
      counts.push(
        linesThatDiffer(
          without.text.split("\n"),
          code.filter((_, number) => !own.includes(number)),
        ),
      );
    }
  }
  measured += Number(counts.length > earlier);
}
server.dispose();
child.stdin.end();

counts.sort((a, b) => a - b);
const percentile = (share: number) => counts[Math.floor(share * (counts.length - 1))];
const under10 = `${((100 * counts.filter((count) => count < 10).length) / counts.length).toFixed(1)}%`;
console.log({ shaders: measured, statements: counts.length, median: percentile(0.5), p90: percentile(0.9), under10 });
