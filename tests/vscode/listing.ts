// The listing, and the costs above the source.

import assert from "node:assert/strict";
import {
  assertHighlighted,
  choose,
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
  scenario,
  screenshot,
  status,
} from "./session.ts";

/** The lines in view, from the top. With a colour, only those that have it behind them. */
function linesInView(side: number, colour = ""): Promise<string[]> {
  return group(side).evaluate((editor, name) => {
    const top = (element: Element) => Math.round(element.getBoundingClientRect().top);
    const wanted = getComputedStyle(editor).getPropertyValue(`--vscode-shaderlens-${name}`);
    const channels = (colour: string) => colour.split(",").slice(0, 3).join().replaceAll(" ", "");
    const marks = [...editor.querySelectorAll(".view-overlays .cdr")];
    const marked = marks
      .filter((mark) => channels(getComputedStyle(mark).backgroundColor) === channels(wanted))
      .map(top);
    const edge = top(editor.querySelector(".overflow-guard") ?? editor);
    const lines = [...editor.querySelectorAll(".view-line")].filter(
      (it) => top(it) >= edge && (!name || marked.includes(top(it))),
    );
    return lines.sort((a, b) => top(a) - top(b)).map((it) => it.textContent.replaceAll("\u00a0", " ").trim());
  }, colour);
}

function awaitMarked(side: number, colour: string, wanted: RegExp, unwanted: RegExp): Promise<void> {
  return eventually(async () => {
    const marked = (await linesInView(side, colour)).join("\n");
    assert.match(marked, wanted);
    assert.doesNotMatch(marked, unwanted);
  });
}

const lens = (text: RegExp) => group(0).locator(".codelens-decoration", { hasText: text });

scenario("the listing keeps the last good code, and explains its ids", async () => {
  await openListing("lit.frag");
  await assertHighlighted(0);
  await assertHighlighted(1);
  await replace("0.25 * 0.5", "nothing");
  await errors().waitFor();
  await status(/STALE: .*`nothing`/).waitFor();
  await line(1, "%v3float_0_125").waitFor();
  await screenshot("stale");

  await replace("nothing", "0.375");
  await errors().waitFor({ state: "detached" });
  await line(1, "%v3float_0_375").waitFor();
  await hover(1, "OpStore %col", "Location 0");
  await page.keyboard.press("F12");
  await line(1, /%color\s=\sOpVariable/).waitFor();
  await replace("0.375", "0.875");
  await hover(1, "%float_0_87", "OpConstant %float 0.875");
  await page.locator("#status\\.problems", { hasText: /^\s*0\s+0\s*$/ }).waitFor();
});

scenario("the listing and the source are linked through inlining and includes", async () => {
  await openListing("lit.frag");
  await find(0, "texture(");
  await awaitMarked(1, "linkedBackground", /OpImageSampleImplicitLod/, /FClamp/);
  await screenshot("linked");
  await line(1, "FClamp").click({ position: { x: 100, y: 8 } });
  await group(0).locator(".tab.active", { hasText: "lighting.glsl" }).waitFor();
  await awaitMarked(0, "linkedBackground", /float reach = clamp/, /facing/);
  await screenshot("linked-include");
  await find(0, "max(dot");
  await awaitMarked(1, "linkedBackground", /FMax/, /FClamp/);
  await status("SPIR-V: lit.frag").waitFor();
});

scenario("an edit marks its lines, scrolls nothing and changes the costs; each shader keeps its place", async () => {
  await openListing("lit.frag");
  await lens(/SPIR-V:\s\d+\sarithmetic,\s1\stexture/).waitFor();
  await find(0, "light, 1.0");
  await awaitMarked(1, "linkedBackground", /OpImageSampleImplicitLod/, /FClamp/);
  const [top] = await linesInView(1);
  const awaitSameTop = () =>
    eventually(async () => {
      assert.equal((await linesInView(1))[0], top);
    });
  await page.keyboard.insertText("light, sqrt(uv.x + 0.75)");
  await page.keyboard.press("ArrowDown");
  await awaitMarked(1, "changedBackground", /Sqrt/, /FClamp/);
  await awaitSameTop();
  await lens(/arithmetic\s\(\+2\)/).waitFor();
  await screenshot("changed");
  await page.keyboard.press("Control+s");
  await lens(/\(\+/).waitFor({ state: "detached" });

  await open("blur.hlsl");
  await status("SPIR-V: blur.hlsl, optimised").waitFor();
  await line(1, /%Blur\w*\s=\sOpFunction/).waitFor();
  await assertHighlighted(0);
  await group(0).locator(".tab", { hasText: "lit.frag" }).click();
  await status("SPIR-V: lit.frag, optimised").waitFor();
  await awaitSameTop();
});

scenario("the entry point, the optimisation, a pass and the target can be chosen", async () => {
  const configure = async (what: string, choice?: string | RegExp) => {
    await page.locator("[id='shaderlens.shaderlens.listing']").click();
    await choose(what);
    await (choice && choose(choice));
  };
  await openListing("ripples.wgsl");
  await configure("Entry point", "paint");
  await status("SPIR-V: ripples.wgsl, paint, optimised").waitFor();
  await find(1, "OpEntryPoint Vertex", false);
  await configure("Optimisation");
  await status("paint, not optimised").waitFor();
  await find(1, "OpFunctionCall");
  await configure("The state after a pass", "inline-entry-points-exhaustive");
  await status("paint, after inline-entry-points-exhaustive").waitFor();
  await find(1, "OpFunctionCall", false);
  await configure("What one pass changed", "inline-entry-points-exhaustive");
  await line(1, /^-.*OpFunctionCall/).waitFor();
  await screenshot("diff");
  await configure("The state after a pass", "The end of the pipeline");

  await configure("Target language", "MSL");
  await status("MSL: ripples.wgsl, paint, optimised").waitFor();
  await line(1, "metal").waitFor();
  await assertHighlighted(1);
  await screenshot("msl");
  await configure("Target language", "GLSL ES 3.00");
  await line(1, /#version\s300\ses/).waitFor();
  await open("histogram.comp");
  await line(1, /No\scode:\scannot\swrite/).waitFor();
  await screenshot("inexpressible");
  await open("lit.vert");
  await configure("Target language", "AGAL");
  await line(1, /AGAL\s\d,\svertex/).waitFor();
  await assertHighlighted(1);
  await screenshot("agal");
  await configure("Target language", "SPIR-V");
  await status("SPIR-V: lit.vert").waitFor();
});
