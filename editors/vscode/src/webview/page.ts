// What both pages share. Text goes into the document only as text nodes.

import type { PageEvent, Update } from "../protocol.ts";

const editor = acquireVsCodeApi();

export function send(event: PageEvent): void {
  editor.postMessage(event);
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text: string, title: string, onclick: () => void): HTMLButtonElement {
  return element("button", { type: "button", title, onclick }, text);
}

const heading = element("span", { className: "heading" });
const notice = element("p", { className: "notice", role: "status", hidden: true });

export function showProblem(reason: string | undefined): void {
  notice.textContent = reason ?? "";
  notice.hidden = reason === undefined;
  document.body.classList.toggle("stale", reason !== undefined);
}

/** `show` gets each new content, and `undefined` for a shader that has none. What it throws is shown. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it says what the extension sends
export function startPage<Content>(
  tools: Node[],
  main: Node[],
  show: (content: Content | undefined, shader: string) => void,
): void {
  document.body.append(element("header", {}, heading, ...tools), notice, ...main);
  let shown = { shader: "", json: "", failure: undefined as string | undefined };
  window.addEventListener("message", ({ data: update }: MessageEvent<Update<Content>>) => {
    const { shader, content } = update;
    const json = content === undefined && shader === shown.shader ? shown.json : JSON.stringify(content ?? null);
    if (shader !== shown.shader || json !== shown.json) {
      shown = { shader, json, failure: undefined };
      try {
        show(content, shader);
      } catch (error) {
        shown.failure = error instanceof Error ? error.message : String(error);
      }
    }
    heading.textContent = update.heading;
    showProblem(update.reason ?? shown.failure);
  });
  send({ type: "ready" });
}
