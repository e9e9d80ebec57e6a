// Real VS Code (code-server) in headless Chromium, with the packaged extension installed.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Page } from "playwright-core";

/** In milliseconds. It is only so that a test fails rather than hangs. */
export const PATIENCE = Number(process.env.PATIENCE ?? 60_000);

export interface Editor {
  page: Page;
  /** The open folder: a copy of the examples and of the tests' own shaders. */
  folder: string;
  /** The binary that was packed. */
  server: string;
  /** The ids of the language servers that this editor has started from its own copy of the package. */
  serverProcesses(): number[];
  close(): Promise<void>;
}

function required(variable: string): string {
  const value = process.env[variable];
  if (!value) {
    throw new Error(`${variable} is not set; run this through scripts/test`);
  }
  return value;
}

export function writeSettings(folder: string, settings: Record<string, unknown>): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "settings.json"), JSON.stringify(settings));
}

export async function startEditor(): Promise<Editor> {
  const scratch = mkdtempSync(join(tmpdir(), "shaderlens-vscode-"));
  const folder = join(scratch, "examples");
  cpSync("examples", folder, { recursive: true });
  cpSync("tests/vscode/shaders", folder, { recursive: true });
  writeSettings(join(scratch, "data/User"), {
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "editor.quickSuggestions": false,
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "off",
    "git.enabled": false,
    "window.autoDetectColorScheme": true,
    "workbench.enableExperiments": false,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  });

  const codeServer = [
    join(required("SHADERLENS_TOOLS"), "share/code-server/out/node/entry.js"),
    ...["--config", join(scratch, "config.yaml")],
    ...["--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")],
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: scratch };
  execFileSync(process.execPath, [...codeServer, "--install-extension", "target/vsix/shaderlens.vsix"], { env });

  const disabled = ["telemetry", "update-check", "workspace-trust", "proxy"].map((name) => `--disable-${name}`);
  const server = spawn(process.execPath, [...codeServer, "--bind-addr", "127.0.0.1:0", "--auth", "none", ...disabled], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
    // In a process group of its own, so that its extension host and our server end with it.
    detached: true,
  });
  const cleanUp = () => {
    if (server.pid !== undefined && server.exitCode === null) {
      process.kill(-server.pid, "SIGKILL");
    }
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once("exit", cleanUp);
  server.unref();

  const address = await new Promise<string>((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      const found = /listening on (http:\S+)/.exec(line)?.[1];
      if (found) {
        resolve(found);
      }
    });
    server.once("exit", () => {
      reject(new Error("code-server ended before it listened"));
    });
  });

  const browser = await chromium.launch({
    executablePath: required("CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic", "--enable-unsafe-swiftshader"],
  });
  const close = async () => {
    await browser.close();
    process.off("exit", cleanUp);
    server.ref();
    const ended = once(server, "exit");
    cleanUp();
    await ended;
  };
  try {
    const page = await browser.newPage({ viewport: { width: 1700, height: 950 }, colorScheme: "dark" });
    await page.goto(`${address}?folder=${encodeURIComponent(folder)}`, { timeout: 120_000 });
    await page.locator(".explorer-item").first().waitFor({ timeout: 120_000 });
    page.setDefaultTimeout(PATIENCE);
    const serverProcesses = () => {
      const all = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
      return all
        .filter((it) => it.includes(join(scratch, "extensions")) && it.includes(" lsp"))
        .map((it) => parseInt(it));
    };
    return { page, folder, server: required("SHADERLENS"), serverProcesses, close };
  } catch (error) {
    await close();
    throw error;
  }
}
