// The editor that all the tests use, and what a user does in it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { FrameLocator, Locator } from "playwright-core";
import { PATIENCE, startEditor } from "./editor.ts";

export const editor = await startEditor();
export const { page } = editor;
after(() => editor.close());

export const group = (index: number) => page.locator(".editor-group-container").nth(index);
export const errors = () => group(0).locator(".squiggly-error");
export const status = (text: string | RegExp) => page.locator(".statusbar-item", { hasText: text });
export const line = (side: number, text: string | RegExp) =>
  group(side).locator(".view-line", { hasText: text }).first();
export const webview = (): FrameLocator => page.frameLocator("iframe.webview").frameLocator("#active-frame");

/** For what no locator can wait for. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + PATIENCE; ;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
    await setTimeout(50);
  }
}

/** In both themes, into target/screenshots, if SCREENSHOTS is set. */
export async function screenshot(name: string): Promise<void> {
  for (const [colorScheme, theme] of process.env.SCREENSHOTS
    ? ([
        ["light", "vs"],
        ["dark", "vs-dark"],
      ] as const)
    : []) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`.monaco-workbench.${theme}`).waitFor();
    if (await page.locator("iframe.webview").isVisible()) {
      await webview().locator(`body.vscode-${colorScheme}`).waitFor();
    }
    await page.screenshot({ path: `target/screenshots/${name}-${colorScheme}.png` });
  }
}

export async function choose(entry: string | RegExp): Promise<void> {
  await page.locator(".quick-input-list .monaco-list-row:visible", { hasText: entry }).first().click();
}

export async function run(command: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${command}`);
  await choose(command);
}

export async function open(name: string): Promise<void> {
  await page.keyboard.press("Control+1");
  await page.locator(".explorer-item", { hasText: name }).first().dblclick();
  await group(0).locator(".tab.active", { hasText: name }).waitFor();
  await group(0).locator(".monaco-editor.focused").waitFor();
}

export async function openListing(name: string): Promise<void> {
  await open(name);
  await run("shaderlens: Show SPIR-V Beside the Source");
  await status(`SPIR-V: ${name}, optimised`).waitFor();
  await line(1, "OpLabel").waitFor();
}

/** Only the lines in view are in the page, so text is looked for with the find widget. It is left selected. */
export async function find(side: number, text: string, isPresent = true): Promise<void> {
  await group(side).locator(".tab.active").click();
  await group(side).locator(".monaco-editor.focused").waitFor();
  await page.keyboard.press("Control+f");
  await group(side).getByRole("textbox", { name: "Find" }).fill(text);
  await group(side)
    .locator(".matchesCount", { hasText: isPresent ? " of " : "No results" })
    .waitFor();
  if (isPresent) {
    await page.keyboard.press("Enter");
  }
  await page.keyboard.press("Escape");
}

export async function replace(text: string, replacement: string): Promise<void> {
  await find(0, text);
  await page.keyboard.insertText(replacement);
}

export async function hover(side: number, text: string, wanted: string): Promise<Locator> {
  await find(side, text);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Control+k");
  await page.keyboard.press("Control+i");
  const shown = page.locator(".monaco-hover:visible", { hasText: wanted });
  await shown.waitFor();
  return shown;
}

export async function assertHighlighted(side: number): Promise<void> {
  await eventually(async () => {
    const spans = group(side).locator(".view-line span span:not([class*='bracket'])");
    const colours = await spans.evaluateAll((all: Element[]) => all.map((span) => getComputedStyle(span).color));
    assert.ok(new Set(colours).size > 2, "the text is highlighted");
  });
}

export function scenario(name: string, steps: () => Promise<void>): void {
  void test(name, async () => {
    try {
      await steps();
    } catch (error) {
      await page.screenshot({ path: `target/screenshots/failure ${name.replaceAll(/\W+/g, " ")}.png` });
      throw error;
    } finally {
      await page.keyboard.press("Escape");
      if ((await page.locator(".tab.dirty").count()) > 0) {
        await run("File: Save All Files");
        await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
      }
      await run("View: Close All Editor Groups");
      await page.locator(".tab").first().waitFor({ state: "detached" });
    }
  });
}
