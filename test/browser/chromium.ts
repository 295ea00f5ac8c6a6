import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const executablePath = process.env.CHROMIUM || onPath;
const MISSING = "Chromium is not on PATH, and CHROMIUM is not set";

/** Set when there is no browser. CI gets no such excuse, so `launch` fails there. */
export const skipReason = executablePath || process.env.CI === "true" ? undefined : MISSING;

export function launch() {
  if (!executablePath) throw new Error(MISSING);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
