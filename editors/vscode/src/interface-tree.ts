// The tree of a shader's built-ins, inputs, outputs and bindings.

import * as vscode from "vscode";
import type { Focus } from "./focus.ts";
import type { Interface, InterfaceNode } from "./protocol.ts";
import { refresher } from "./refresher.ts";
import type { Server } from "./server.ts";
import { jumpTo, messageOf, nameOf } from "./shaders.ts";

const VIEW = "shaderlens.interface";
const JUMP = "shaderlens.jumpToSource";
const ICONS: Record<string, string> = {
  "entry-point": "debug-start",
  input: "arrow-right",
  output: "arrow-left",
  buffer: "symbol-structure",
  resource: "file-media",
  member: "symbol-field",
  padding: "ellipsis",
  constant: "symbol-constant",
  function: "symbol-function",
  variable: "symbol-variable",
  use: "go-to-file",
};

interface Entry {
  node: InterfaceNode;
  /** The same after an edit, so that what the user has folded stays so. */
  id: string;
}

function entries(nodes: InterfaceNode[], parent: string): Entry[] {
  const seen = new Map<string, number>();
  return nodes.map((node) => {
    const earlier = seen.get(node.label) ?? 0;
    seen.set(node.label, earlier + 1);
    return { node, id: `${parent}/${node.label} ${String(earlier)}` };
  });
}

function treeItem({ node, id }: Entry): vscode.TreeItem {
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  const [first] = node.children;
  const item = new vscode.TreeItem(node.label, first ? (first.kind === "use" ? Collapsed : Expanded) : None);
  const [icon, isFaint] = [ICONS[node.kind], node.unused || node.kind === "padding"];
  return Object.assign(item, {
    id,
    description: node.detail,
    tooltip: node.detail ? `${node.label}: ${node.detail}` : node.label,
    iconPath: icon && new vscode.ThemeIcon(icon, isFaint ? new vscode.ThemeColor("disabledForeground") : undefined),
    command: node.location ? { command: JUMP, title: "Go to the Source", arguments: [node.location] } : undefined,
  });
}

export function registerInterfaceTree(server: Server, focus: Focus): vscode.Disposable {
  let shown = { shader: "", nodes: [] as InterfaceNode[] };
  const changed = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<Entry>(VIEW, {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => entries(parent?.node.children ?? shown.nodes, parent?.id ?? shown.shader),
      getTreeItem: treeItem,
    },
  });
  const refresh = refresher(async () => {
    const document = focus.shader;
    await vscode.commands.executeCommand("setContext", "shaderlens.hasShader", document !== undefined);
    if (!document || !view.visible) {
      return;
    }
    const failed = (error: unknown): Interface => ({ nodes: [], reason: messageOf(error) });
    const { nodes, reason } = await server.ask<Interface>("shaderlens/interface", document, focus.params).catch(failed);
    const shader = document.uri.toString();
    view.description = nameOf(document.uri) + (reason === undefined ? "" : " (stale: it does not compile)");
    const keepsLastGood = reason !== undefined && shader === shown.shader && shown.nodes.length > 0;
    if (!keepsLastGood && JSON.stringify({ shader, nodes }) !== JSON.stringify(shown)) {
      shown = { shader, nodes };
      changed.fire(undefined);
    }
  });
  void refresh();
  return vscode.Disposable.from(
    view,
    changed,
    focus.onDidChange(refresh),
    view.onDidChangeVisibility(refresh),
    vscode.commands.registerCommand(JUMP, jumpTo),
    vscode.commands.registerCommand("shaderlens.showInterface", () => vscode.commands.executeCommand(`${VIEW}.focus`)),
  );
}
