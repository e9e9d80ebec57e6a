// The interface tree and the two pages.

import assert from "node:assert/strict";
import {
  errors,
  eventually,
  group,
  hover,
  line,
  open,
  page,
  replace,
  run,
  scenario,
  screenshot,
  status,
  webview,
} from "./session.ts";

const canvas = () => webview().locator("canvas");
const row = (text: RegExp) => page.locator(".customview-tree .monaco-list-row", { hasText: text }).first();

/** Waits until the screen has these colours, from 0 to 1, at these fractions of the picture's width and height. */
function awaitPixels(...expected: [x: number, y: number, red: number, green: number, blue: number][]): Promise<void> {
  return eventually(async () => {
    const clip = await canvas().boundingBox();
    assert.ok(clip);
    const png = (await page.screenshot({ clip })).toString("base64");
    const found = await page.evaluate(
      async ([data, points]) => {
        const image = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]));
        const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
        pen?.drawImage(image, 0, 0);
        return points.map(([x, y]) => [...(pen?.getImageData(x * image.width, y * image.height, 1, 1).data ?? [])]);
      },
      [png, expected] as const,
    );
    for (const [index, [, , ...colour]] of expected.entries()) {
      const isNear = colour.every((part, channel) => Math.abs(part * 255 - (found[index]?.[channel] ?? NaN)) < 6);
      assert.ok(isNear, `${String(expected[index])} is ${String(found[index])}`);
    }
  });
}

scenario("the interface tree follows the shader, and each entry jumps to its source", async () => {
  await open("lit.frag");
  await run("shaderlens: Show Built-ins and Interface");
  const folder = page.locator(".pane-header", { hasText: "examples" });
  await folder.click();
  try {
    await row(/\(padding\).*offset 28, 4 bytes/).waitFor();
    await row(/clamp.*FClamp/).waitFor();
    await row(/radius.*offset 12/).click();
    await group(0).locator(".tab.active", { hasText: "lighting.glsl" }).waitFor();
    await status("Ln 6, Col 17 (6 selected)").waitFor();
    await row(/albedo.*set 1, binding 0/).click();
    await status("Ln 10, Col 54 (6 selected)").waitFor();
    await replace("texture(albedo, uv)", "vec4(uv, uv)");
    await row(/albedo.*unused/).waitFor();
    await screenshot("interface");
    await page.keyboard.press("Control+z");
  } finally {
    await folder.click();
    await page.locator(".pane-header", { hasText: "Shader Interface" }).click();
  }
});

scenario("the control-flow graph follows edits, and a block leads to its source", async () => {
  await open("blur.hlsl");
  await run("shaderlens: Show the Control-Flow Graph");
  await webview().locator(".edge.back").waitFor({ state: "attached" });
  await replace("sum += source", "if (column != 3) sum += source");
  await webview().locator(".block .name", { hasText: "_endif" }).waitFor();
  await screenshot("flow");
  await webview().locator(".block", { hasText: "OpImageWrite" }).click();
  await status(/Ln 22, .* selected/).waitFor();
});

scenario("a Shadertoy shader is drawn with the time, the mouse and its uniforms", async () => {
  await open("probe.glsl");
  await run("shaderlens: Show the Picture");
  // Red is the height from the bottom, and blue whether any time has passed.
  await awaitPixels([0.5, 0.1, 0.9, 0, 1], [0.5, 0.75, 0.25, 0, 1]);
  await webview().getByRole("button", { name: "Pause" }).click();
  await webview().getByRole("button", { name: "Rewind" }).click();
  const box = await canvas().boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 4);
  await webview().getByRole("spinbutton", { name: "gain" }).fill("0.5");
  await awaitPixels([0.5, 0.2, 0.4, 0.75, 0]);

  await replace("gain *", "nothing *");
  await webview().locator(".notice", { hasText: "`nothing`" }).waitFor();
  await replace("nothing *", "0.5 * gain *");
  await awaitPixels([0.5, 0.2, 0.2, 0.75, 0]);

  // These count rows from the top. The test texture is red along its first axis, and green along its second.
  await open("textured.hlsl");
  await awaitPixels([0.8, 0.3, 0.8, 0.3, 0.2]);
  await open("ripples.wgsl");
  await awaitPixels([0.5, 0.5, 0.3, 0.55, 0.7]);
  await open("tinted.agsl");
  await webview().getByRole("spinbutton", { name: "tint 2" }).fill("0");
  await awaitPixels([0.8, 0.3, 0.8, 0.3, 0]);
  await open("histogram.comp");
  await webview().locator(".notice", { hasText: "no fragment entry point" }).waitFor();
  await open("dunes.glsl");
  await webview().getByLabel("Pick skyColour").waitFor();
  await screenshot("picture");
});

scenario("a shader's text stays text in pages and hovers, and pages can load nothing", async () => {
  const markup = "<img src=x id=injected onerror=document.title=1>";
  await open("markup.frag");
  const shown = await hover(0, "documente", "[run](command:workbench.action.files.newUntitledFile)");
  assert.equal(await shown.locator("a, img, #injected").count(), 0);
  await page.keyboard.press("Escape");

  await replace("// #error", "#error");
  await errors().waitFor();
  for (const command of ["Show the Picture", "Show the Control-Flow Graph"]) {
    await run(`shaderlens: ${command}`);
    await webview().locator(".notice", { hasText: markup }).waitFor();
    assert.equal(await webview().locator("#injected").count(), 0);
    const refused = await webview()
      .locator("body")
      .evaluate(async (body) => {
        const directives = new Set<string>();
        const complete = new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
            if (directives.add(effectiveDirective).size === 2) {
              resolve(undefined);
            }
          });
        });
        body.insertAdjacentHTML("beforeend", '<img src="data:," onerror="document.title = 1">');
        await complete;
        return [...directives].sort();
      });
    assert.deepEqual(refused, ["img-src", "script-src-attr"]);
    await group(1).locator(".tab.active .codicon-close").click();
    await page.locator("iframe.webview").waitFor({ state: "detached" });
  }
  await line(0, "#error").waitFor();
});
