// Types in real VS Code and reads what it shows. Run by scripts/test, from the repository's root.
// Screenshots go to target/screenshots.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startEditor, writeSettings } from "./editor.ts";

const editor = await startEditor();
const { page } = editor;
after(() => editor.close());

const group = (index: number) => page.locator(".editor-group-container").nth(index);
const errors = () => group(0).locator(".squiggly-error");
const screenshot = (name: string) => page.screenshot({ path: `target/screenshots/${name}.png` });

/** Picks from the quick-open list: a file, or a command if `entry` starts with `>`. */
async function pick(entry: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(entry);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: entry.replace(/^>/, "") }).first().click();
}

/** Selects the first `text` in the source, by way of the find widget, and types over it. */
async function replace(text: string, replacement: string): Promise<void> {
  await page.keyboard.press("Control+1");
  await page.keyboard.press("Control+f");
  await group(0).getByRole("textbox", { name: "Find" }).fill(text);
  await group(0).locator(".matchesCount", { hasText: " of 1" }).waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.keyboard.type(replacement);
}

async function awaitHeading(heading: string): Promise<void> {
  await page.locator(".statusbar-item", { hasText: new RegExp(`SPIR-V: ${heading}`) }).waitFor();
}

/** Only the lines in view are in the page, so the whole listing is searched with the find widget. */
async function awaitInListing(text: string, isPresent = true): Promise<void> {
  await page.keyboard.press("Control+2");
  await page.keyboard.press("Control+f");
  await group(1).getByRole("textbox", { name: "Find" }).fill(text);
  await group(1).locator(".matchesCount", { hasText: isPresent ? " of " : "No results" }).waitFor();
  await page.keyboard.press("Escape");
}

async function breakAndMend(name: string, written: string, compiled: string): Promise<void> {
  await pick(">View: Close All Editor Groups");
  await page.locator(".tab").first().waitFor({ state: "detached" });
  await page.locator(".explorer-item", { hasText: name }).dblclick();
  await group(0).locator(".view-line").first().waitFor();
  await pick(">shaderlens: Show SPIR-V Beside the Source");
  await awaitHeading(`${name}, optimised`);
  await group(1).locator(".view-line", { hasText: "OpLabel" }).first().waitFor();
  await screenshot(name);
  await awaitInListing(compiled);

  await replace(written, "nothing");
  await errors().waitFor();
  await awaitHeading("STALE: .*`nothing`");
  await screenshot(`${name}-stale`);
  await awaitInListing("; STALE");
  await awaitInListing(compiled);
  await page.locator("#status\\.problems", { hasText: /^\s*1\s+0\s*$/ }).waitFor();

  await replace("nothing", "0.375");
  await errors().waitFor({ state: "detached" });
  await awaitHeading(`${name}, optimised`);
  await awaitInListing(" 0.375");
  await awaitInListing(compiled, false);
  await awaitInListing("OpFunctionCall", false);
  for (const side of [0, 1]) {
    const spans = group(side).locator(".view-line span span");
    const colours = await spans.evaluateAll((all: Element[]) => all.map((span) => getComputedStyle(span).color));
    assert.ok(new Set(colours).size > 3, "the text is highlighted");
  }

  await pick(">shaderlens: Toggle Optimisation of the SPIR-V");
  await awaitHeading(`${name}, not optimised`);
  await awaitInListing("OpFunctionCall");
  await page.keyboard.press("Control+1");
  await page.keyboard.press("Control+s");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
}

for (const [name, written, compiled] of [
  ["blur.hlsl", "0.96875", " 0.96875"],
  ["ripples.wgsl", "6.2831853", " 6.28318"],
  ["lit.frag", "0.25 * 0.5", " 0.125"],
] as const) {
  void test(`${name}: open, break, see the error, mend, see the listing change`, async () => {
    await breakAndMend(name, written, compiled).catch(async (error: unknown) => {
      await screenshot(`${name}-failure`);
      throw error;
    });
  });
}

void test("the listing follows a header on the disk, and the settings", async () => {
  const header = join(editor.folder, "include/lighting.glsl");
  writeFileSync(header, readFileSync(header, "utf8").replace("reach * reach", "reach * FROM_SETTINGS"));
  await errors().waitFor();
  await awaitHeading("STALE");

  writeSettings(join(editor.folder, ".vscode"), { "shaderlens.defines": ["FROM_SETTINGS=0.625"] });
  await errors().waitFor({ state: "detached" });
  await awaitInListing(" 0.625");
});

/** Leaves the cursor at the end of the first `text` after it, in one editor group. */
async function goTo(side: number, text: string): Promise<void> {
  await page.keyboard.press(`Control+${String(side + 1)}`);
  await page.keyboard.press("Control+f");
  await group(side).getByRole("textbox", { name: "Find" }).fill(text);
  await group(side).locator(".matchesCount", { hasText: " of " }).waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowRight");
}

async function awaitHover(side: number, text: string, wanted: string): Promise<void> {
  await goTo(side, text);
  await page.keyboard.press("Control+k");
  await page.keyboard.press("Control+i");
  await page.locator(".monaco-hover:visible", { hasText: wanted }).waitFor();
  await screenshot(`hover-${String(side)}`);
  await page.keyboard.press("Escape");
}

void test("the listing has hover and definition, also after it changes", async () => {
  await awaitHover(1, "OpStore %col", "Location 0");
  await page.keyboard.press("F12");
  await group(1).locator(".view-line", { hasText: /%color\s=\sOpVariable/ }).waitFor();

  await replace("0.375", "0.875");
  await awaitHover(1, "%float_0_87", "OpConstant %float 0.875");
  await page.locator("#status\\.problems", { hasText: /^\s*0\s+0\s*$/ }).waitFor();
});

void test("an assembly file is checked and explained", async () => {
  await page.keyboard.press("Control+1");
  await page.locator(".explorer-item", { hasText: "tint.spvasm" }).dblclick();
  await group(0).locator(".view-line", { hasText: "OpCapability" }).waitFor();
  await replace("Sqrt", "Root");
  await errors().waitFor();
  await awaitHover(0, "OpVectorTimes", "Multiplies every component");
});

void test("a header's includer and the variant are shown and can be chosen", async () => {
  const status = (text: string) => page.locator(".statusbar-item", { hasText: text });
  const choose = async (item: string, entry: string) => {
    await status(item).click();
    await page.locator(".quick-input-list .monaco-list-row", { hasText: entry }).click();
  };
  writeFileSync(join(editor.folder, "other.frag"), readFileSync(join(editor.folder, "lit.frag")));
  writeFileSync(join(editor.folder, "shaderlens.toml"), "[variants.broken]\ndefines = 'reach=?'\n");
  await pick("lighting.glsl");
  await status("Variant: none").waitFor();
  await choose("Included by lit.frag", "other.frag");
  await status("Included by other.frag").waitFor();
  await choose("Variant: none", "broken");
  await status("Variant: broken").waitFor();
  await errors().first().waitFor();
  await screenshot("context");
});
