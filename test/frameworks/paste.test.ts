import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { check, fixOf, rulesThat, runOf } from "./check.ts";
import { codeBlocks } from "./code-blocks.ts";
import { CONSTRUCT_EDITS, type Edit, SIGNATURE_EDITS } from "./edits.ts";
import { FIXTURES, requireRuntime, withServer } from "./servers.ts";

const checkAs = async (client: string, file: string) =>
  runOf(await withServer(file, (origin) => check(`${origin}/mcp`, "--client", client)), client);

/** Returns the path of an edited copy of a fixture. */
function pasteInto(file: string, edit: Edit, fix: string): string {
  const folder = mkdtempSync(join(tmpdir(), "mcp-dryrun-paste-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(FIXTURES, folder, {
    recursive: true,
    filter: (path) => basename(path) !== "node_modules",
  });
  symlinkSync(join(FIXTURES, "node_modules"), join(folder, "node_modules"), "junction");
  const copy = join(folder, file);
  writeFileSync(copy, edit(readFileSync(copy, "utf8"), codeBlocks(fix)));
  return copy;
}

test.for(Object.entries(CONSTRUCT_EDITS))(
  "pasting the printed fix into %s passes Construct",
  async ([file, edit], { skip }) => {
    requireRuntime(file, skip);
    const before = await checkAs("construct", file);
    const fixes = new Set(rulesThat("fail", before).map((rule) => fixOf(rule, before)));
    expect(fixes.size).toBe(1);

    const after = await checkAs("construct", pasteInto(file, edit, [...fixes].join()));
    expect(rulesThat("fail", after)).toEqual([]);
    expect(after.verdict).toBe("pass");
  },
);

test.for(Object.entries(SIGNATURE_EDITS))(
  "pasting the printed verifier into %s passes Connect's signature rules",
  async ([file, edit], { skip }) => {
    requireRuntime(file, skip);
    const fix = fixOf("signature-required", await checkAs("connect", file));
    const copy = pasteInto(file, edit, fix);

    const report = await withServer(copy, (origin) => check("--connect-url", `${origin}/api/mcp`));
    const unpassed = runOf(report, "connect").results.filter(
      ({ rule, status }) => rule.startsWith("signature-") && status !== "pass",
    );
    expect(unpassed).toEqual([]);
  },
);
