// Files, settings, the status item and the server's process.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeSettings } from "./editor.ts";
import {
  assertHighlighted,
  choose,
  editor,
  errors,
  eventually,
  find,
  group,
  hover,
  line,
  open,
  openListing,
  page,
  replace,
  run,
  scenario,
  screenshot,
  status,
} from "./session.ts";

const inFolder = (name: string) => join(editor.folder, name);

scenario("the listing follows a header on the disk and the settings, and outlives a crash", async () => {
  await openListing("lit.frag");
  const header = inFolder("include/lighting.glsl");
  writeFileSync(header, readFileSync(header, "utf8").replace("reach * reach", "reach * FROM_SETTINGS"));
  await errors().waitFor();
  await status("STALE").waitFor();
  writeSettings(inFolder(".vscode"), { "shaderlens.defines": ["FROM_SETTINGS=0.625"] });
  await errors().waitFor({ state: "detached" });
  await line(1, "%float_0_625").waitFor();

  const [crashed, ...others] = editor.serverProcesses();
  assert.ok(crashed !== undefined && others.length === 0, "one server runs, from inside the package");
  process.kill(crashed, "SIGKILL");
  await replace("normalize(normal)", "normal * 0.4375");
  await line(1, "%float_0_4375").waitFor();
  assert.notDeepEqual(editor.serverProcesses(), [crashed]);
});

scenario("the status item shows and changes the language, the stage, the includer and the variant", async () => {
  const change = async (shown: string, what: string, choice: string | RegExp) => {
    await page.locator("[id='shaderlens.shaderlens.context']", { hasText: shown }).click();
    await choose(what);
    await choose(choice);
  };
  writeFileSync(inFolder("other.frag"), readFileSync(inFolder("lit.frag")));
  writeFileSync(inFolder("shaderlens.toml"), "[variants.broken]\ndefines = 'reach=?'\n");
  await open("unnamed.glsl");
  await change("GLSL fragment", "Language", "HLSL");
  await errors().first().waitFor();
  await change("HLSL", "Language", "Detect it");
  await errors().first().waitFor({ state: "detached" });
  await change("GLSL fragment", "Stage", "vertex");
  await status("GLSL vertex").waitFor();
  await errors().first().waitFor();

  await page.keyboard.press("Control+p");
  await page.locator(".quick-input-box input").fill("lighting.glsl");
  await choose("lighting.glsl");
  await change("variant: none · included by", "Includer", "other.frag");
  await run("shaderlens: Show SPIR-V Beside the Source");
  await status("SPIR-V: lighting.glsl, optimised").waitFor();
  await change("included by other.frag", "Variant", "broken");
  await status("SPIR-V: STALE").waitFor();
  await errors().first().waitFor();
  await status("variant: broken").click();
  await screenshot("status");
  await choose("Variant");
  await choose("The default");
  await status("variant: none").waitFor();
  await status("SPIR-V: lighting.glsl, optimised").waitFor();
});

for (const [what, typed, detail, inserted] of [
  ["call", "smoothst", "float smoothstep(float", /color\s=\ssmoothstep\(\w+,\s\w+,\sx\)\s\*/],
  ["label", "gl_FragCoo", "vec4 gl_FragCoord", /color\s=\sgl_FragCoord\s\*/],
] as const) {
  scenario(`a completion far down the list is described when it is reached, and inserts its ${what}`, async () => {
    await open("lit.frag");
    await find(0, "texture(albedo, uv)");
    await page.keyboard.press("Delete");
    await page.keyboard.press("Control+Space");
    const rows = page.locator(".suggest-widget.visible .monaco-list-row");
    await rows.first().waitFor();
    await page.keyboard.type(typed);
    await rows.locator(".details-label", { hasText: detail }).waitFor();
    await page.keyboard.press("Enter");
    await line(0, inserted).waitFor();
    await page.keyboard.press("Escape");
    await run("File: Revert File");
    await line(0, "texture(albedo").waitFor();
  });
}

scenario("assembly is checked, and a binary opens as read-only assembly that follows the disk", async () => {
  await open("tint.spvasm");
  await replace("Sqrt", "Root");
  await errors().waitFor();
  await hover(0, "OpVectorTimes", "Multiplies every component");

  const compile = (name: string) =>
    execFileSync(editor.server, ["compile", "-o", inFolder("module.spv"), inFolder(name)]);
  compile("lit.vert");
  await page.locator(".explorer-item", { hasText: "module.spv" }).click();
  await line(0, /OpEntryPoint\sVertex/).waitFor();
  await group(0)
    .locator(".tab", { hasText: /module\.spv$/ })
    .waitFor({ state: "detached" });
  await assertHighlighted(0);
  await hover(0, "OpMemoryMod", "Opcode 14");
  await screenshot("binary");
  await page.keyboard.type("x");
  await page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
  compile("histogram.comp");
  await find(0, "OpEntryPoint GLCompute");
});

scenario("SkSL and OpenCL C are recognised, highlighted and checked", async () => {
  for (const [name, shown, word] of [
    ["tinted.agsl", "SkSL shader", "eval"],
    ["scale.cl", "OpenCL C", "get_global_id"],
  ] as const) {
    await open(name);
    await page.locator("[id='shaderlens.shaderlens.context']", { hasText: shown }).waitFor();
    await assertHighlighted(0);
    await eventually(async () => {
      assert.match(await group(0).locator(".codelens-decoration").first().innerText(), /arithmetic/);
    });
    await replace(`${word}(`, `${word}x(`);
    await errors().first().waitFor();
    await page.keyboard.press("Control+z");
  }
});
