// The results of the server's own requests, and the messages between the extension and its pages.

import type { Location } from "vscode-languageclient";

export type { Location };

export interface EntryPoint {
  name: string;
  stage: string;
}

export interface SourceMap {
  uris: string[];
  runs: number[];
}

/** The result of `shaderlens/compile`. */
export interface Compilation {
  version: number;
  stale: boolean;
  reason?: string;
  text: string;
  entryPoints: EntryPoint[];
  entryPoint?: EntryPoint;
  sourceMap?: SourceMap;
  changes?: number[];
}

/** One run of a pass. */
export interface Checkpoint {
  pass: string;
  run: number;
}

/** An item of `shaderlens/passes`. */
export interface Step extends Checkpoint {
  description: string;
  changed: boolean;
  instructions: { before: number; after: number };
}

/** The result of `shaderlens/context`. */
export interface Context {
  includer: string | null;
  variant: string | null;
  variants: string[];
  language: string;
  stages: string[];
  possibleStages: string[];
  origin: "top-left" | "bottom-left";
}

export interface InterfaceNode {
  kind: string;
  label: string;
  detail: string;
  unused: boolean;
  location: Location | null;
  children: InterfaceNode[];
}

/** The result of `shaderlens/interface`. */
export interface Interface {
  nodes: InterfaceNode[];
  reason?: string;
}

export interface BasicBlock {
  name: string;
  instructions: string[];
  location: Location | null;
  edges: { to: number; label: string; back: boolean }[];
}

export interface FlowGraph {
  name: string;
  entryPoint: boolean;
  blocks: BasicBlock[];
}

/** The result of `shaderlens/controlFlow`. */
export interface ControlFlow {
  functions: FlowGraph[];
  reason?: string;
}

export interface Picture {
  /** A fragment shader in GLSL ES 3.00. */
  code: string;
  origin: Context["origin"];
}

/** What a page is sent. With a `reason` and no `content`, it keeps what it has of the same shader. */
export interface Update<Content> {
  shader: string;
  heading: string;
  content?: Content | undefined;
  reason?: string | undefined;
}

/** What a page sends. */
export type PageEvent = { type: "ready" } | { type: "reveal"; location: Location };
