// Real VS Code (code-server) in headless Chromium, with the packaged extension installed.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Page } from "playwright-core";

export interface Editor {
  page: Page;
  /** The open folder: a copy of the examples. */
  folder: string;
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
  writeSettings(join(scratch, "data/Machine"), { "shaderlens.serverPath": required("SHADERLENS") });
  writeSettings(join(scratch, "data/User"), {
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "editor.quickSuggestions": false,
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "off",
    "git.enabled": false,
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  });

  const codeServer = [
    join(required("SHADERLENS_TOOLS"), "share/code-server/out/node/entry.js"),
    ...["--config", join(scratch, "config.yaml")],
    ...["--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")],
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: scratch };
  execFileSync(process.execPath, [...codeServer, "--install-extension", "editors/vscode/shaderlens.vsix"], { env });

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

  const browser = await chromium.launch({ executablePath: required("CHROMIUM"), args: ["--disable-gpu", "--disable-quic"] });
  const close = async () => {
    await browser.close();
    process.off("exit", cleanUp);
    server.ref();
    const ended = once(server, "exit");
    cleanUp();
    await ended;
  };
  try {
    const page = await browser.newPage({ viewport: { width: 1900, height: 950 } });
    page.setDefaultTimeout(60_000);
    await page.goto(`${address}?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-item").first().waitFor();
    return { page, folder, close };
  } catch (error) {
    await close();
    throw error;
  }
}
