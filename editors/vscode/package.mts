// Builds the extension's package for one platform, with the server inside.
// usage: npm run package [-- [--server BINARY] [--target PLATFORM] [--out FILE]]

import { execFileSync } from "node:child_process";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = import.meta.dirname;
const [root, dist] = [resolve(extension, "../.."), join(extension, "dist")];
const thisPlatform = `${process.platform}-${process.arch}`;

interface Package {
  name: string;
  version: string;
}

function buildServer(): string {
  const command = [
    "build",
    "--release",
    "--locked",
    "--bin",
    "shaderlens",
    "--message-format",
    "json-render-diagnostics",
  ];
  const log = execFileSync("cargo", command, {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const built = log
    .trim()
    .split("\n")
    .map((line) => (JSON.parse(line) as { executable?: string | null }).executable);
  return built.findLast(Boolean) ?? fail("cargo built no binary");
}

/** Of the npm packages that these bundled files come from. */
async function copyPackageLicences(files: string[]): Promise<void> {
  for (const folder of new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []))) {
    const source = join(extension, folder);
    const { name, version } = JSON.parse(await readFile(join(source, "package.json"), "utf8")) as Package;
    for (const file of (await readdir(source)).filter((it) => /licen[cs]e|notice/i.test(it))) {
      await cp(join(source, file), join(dist, "licences", `${name}-${version}`, file));
    }
  }
}

function fail(reason: string): never {
  console.error(`package: ${reason}`);
  process.exit(2);
}

const text = { type: "string" } as const;
const { server, target = thisPlatform, out } = parseArgs({ options: { server: text, target: text, out: text } }).values;
if (server === undefined && target !== thisPlatform) {
  fail(`a package for ${target} needs --server, with a binary for that platform`);
}
const binary = server ?? buildServer();

await rm(dist, { recursive: true, force: true });
await cp(binary, join(dist, "bin", target.startsWith("win32") ? "shaderlens.exe" : "shaderlens"), {
  dereference: true,
});
const common = { absWorkingDir: extension, bundle: true, legalComments: "eof", metafile: true } as const;
const main = await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
const pages = await build({
  ...common,
  entryPoints: ["flow.ts", "picture.ts", "page.css"].map((name) => `src/webview/${name}`),
  outdir: "dist/webview",
});
for (const name of ["textmate", "shaderlens.schema.json"]) {
  await cp(join(root, "grammar", name), join(dist, name), { recursive: true });
}
execFileSync("bash", ["scripts/licences", resolve(binary), join(dist, "licences")], { cwd: root, stdio: "inherit" });
await copyPackageLicences([main, pages].flatMap((bundle) => Object.keys(bundle.metafile.inputs)));
const licences = await Promise.all(["MIT", "APACHE"].map((name) => readFile(join(root, `LICENSE-${name}`), "utf8")));
await writeFile(
  join(extension, "LICENSE"),
  ["You may use this under either of the two licences below.\n", ...licences].join("\n"),
);

const packagePath = resolve(out ?? join(extension, `shaderlens-${target}.vsix`));
await createVSIX({ cwd: extension, packagePath, target, dependencies: false, allowMissingRepository: true });
