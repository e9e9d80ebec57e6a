// Gathers all that the package holds: the bundled code, and what is kept at the repository's root.

import { cp, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await cp("../../grammar/textmate", "dist/textmate", { recursive: true });
await cp("../../grammar/shaderlens.schema.json", "dist/shaderlens.schema.json");
const licences = await Promise.all(["MIT", "APACHE"].map((name) => readFile(`../../LICENSE-${name}`, "utf8")));
await writeFile("LICENSE", ["You may use this under either of the two licences below.\n", ...licences].join("\n"));
