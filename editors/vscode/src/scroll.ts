// Keeps the same code in view when the lines above it change.

import * as vscode from "vscode";

export interface ScrollPosition {
  top: number;
  /** The text of the lines in view. */
  lines: string[];
}

export function scrollPosition(
  { visibleRanges: [visible] }: vscode.TextEditor,
  lines: string[],
): ScrollPosition | undefined {
  return visible && { top: visible.start.line, lines: lines.slice(visible.start.line, visible.end.line + 1) };
}

/** Goes by the first line in view that the new text has just once. */
export function topLineIn(lines: string[], { top, lines: seen }: ScrollPosition): number {
  for (const [offset, line] of top === 0 ? [] : seen.entries()) {
    const found = lines.indexOf(line);
    if (found >= 0 && found === lines.lastIndexOf(line)) {
      return Math.max(found - offset, 0);
    }
  }
  return top;
}

/** Returns whether it had to. */
export function scrollTo(editor: vscode.TextEditor, top: number): boolean {
  if (editor.visibleRanges[0]?.start.line === top) {
    return false;
  }
  // VS Code leaves this many lines above one that it reveals.
  const settings = vscode.workspace.getConfiguration("editor", editor.document);
  const sticky = settings.get("stickyScroll.enabled") ? settings.get("stickyScroll.maxLineCount", 0) : 0;
  const line = top + Math.max(sticky, settings.get("cursorSurroundingLines", 0));
  editor.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType.AtTop);
  return true;
}
