import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Report } from "../../src/model/report.ts";
import { check, fixOf, rulesThat, runOf } from "./check.ts";
import { codeBlocks } from "./code-blocks.ts";
import { CONNECT_EDITS, CONSTRUCT_EDITS } from "./edits.ts";
import { FIXTURES, requireRuntime, SECRETS, withServer } from "./servers.ts";

/** Returns the path of an edited copy of a fixture. */
function editedCopy(file: string, edit: (source: string) => string): string {
  const folder = mkdtempSync(join(tmpdir(), "mcp-dryrun-paste-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(FIXTURES, folder, {
    recursive: true,
    filter: (path) => basename(path) !== "node_modules",
  });
  symlinkSync(join(FIXTURES, "node_modules"), join(folder, "node_modules"), "junction");
  const copy = join(folder, file);
  writeFileSync(copy, edit(readFileSync(copy, "utf8")));
  return copy;
}

const FILES = Object.keys(CONSTRUCT_EDITS);
const GUARD_RULES = /^(signature-|bearer-|call-gated$)/;

const failedFixes = ({ runs }: Report) => [
  ...new Set(runs.flatMap((run) => rulesThat("fail", run).map((rule) => fixOf(rule, run)))),
];

/** Connect's guard is the last thing printed, whether in a fix of its own or not. */
function printedBlocks(report: Report): { construct: string[]; connect: string[] } {
  const blocks = failedFixes(report).flatMap(codeBlocks);
  const guard = blocks.findIndex((block) => block.includes("CONNECT_API_KEY"));
  if (guard < 0) throw new Error("The report prints no guard");
  return { construct: blocks.slice(0, guard), connect: blocks.slice(guard) };
}

const checkStock = (file: string, ...args: string[]) =>
  withServer(file, (origin) => check(`${origin}/mcp`, ...args));
const checkConnectPath = (file: string) =>
  withServer(file, (origin) => check("--connect-url", `${origin}/api/mcp`));

function expectGuarded(report: Report): void {
  const connect = runOf(report, "connect");
  const judged = connect.results.filter(({ rule }) => GUARD_RULES.test(rule));
  expect(judged.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining([
      "signature-required",
      "call-gated",
      "bearer-checked",
      "bearer-accepted",
    ]),
  );
  expect(judged.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(connect.verdict).toBe("pass");
}

test("every stock server on Streamable HTTP is pasted into", () => {
  const stock = ["fastmcp", "hono", "mcp-handler", "python", "sdk-1", "server-2"]
    .flatMap((folder) => readdirSync(join(FIXTURES, folder)).map((name) => `${folder}/${name}`))
    .filter((file) => file.includes("stock") && file !== "sdk-1/stock-sse.js");
  expect(FILES.toSorted()).toEqual(stock.sort());
});

test.for(FILES)("pasting one report into %s passes both clients", async (file, { skip }) => {
  requireRuntime(file, skip);
  const before = await checkStock(file);
  expect(failedFixes(before).length).toBeLessThanOrEqual(2);
  const { construct, connect } = printedBlocks(before);
  const copy = editedCopy(file, (source) =>
    CONNECT_EDITS[file](CONSTRUCT_EDITS[file](source, construct), connect),
  );

  const after = await withServer(copy, (origin) =>
    check("--construct-url", `${origin}/mcp`, "--connect-url", `${origin}/api/mcp`),
  );
  expect(after.runs.map((run) => rulesThat("fail", run))).toEqual([[], []]);
  expect(runOf(after, "construct").verdict).toBe("pass");
  expectGuarded(after);
});

test.for([
  "sdk-1/stock-stateful.js",
  "sdk-1/stock-node.js",
  "hono/stock.js",
  "fastmcp/stock.js",
  "python/mcp_stock.py",
  "python/fastmcp_stock.py",
])("pasting only Connect's fix into %s passes Connect", async (file, { skip }) => {
  requireRuntime(file, skip);
  const { connect } = printedBlocks(await checkStock(file, "--client", "connect"));
  const copy = editedCopy(file, (source) => CONNECT_EDITS[file](source, connect));
  expectGuarded(await checkConnectPath(copy));
});

test("a server that already verifies needs only the first two functions", async () => {
  const file = "sdk-1/stock-json.js";
  const verifying = (gate: string, functions = "") =>
    editedCopy(file, (source) =>
      CONNECT_EDITS[file](source, [
        `${functions}
        import { isAdmitted as admits } from "../shared/connect-guard.js";
        const isSigned = (body, headers) =>
          admits(body, { ...headers, authorization: "Bearer ${SECRETS.CONNECT_MEMBER_TOKEN}" });`,
        'import express from "express";',
        `const front = express().all("/api/mcp", express.text({ type: "*/*" }), async (req, res) => {
          const { body, headers: { authorization } } = req;
          if (!(await isSigned(body, req.headers) && ${gate})) return res.sendStatus(401);
          app(Object.assign(req, { url: "/mcp", body: body && JSON.parse(body) }), res);
        });`,
      ]),
    );

  const before = await checkConnectPath(verifying("true"));
  expect(rulesThat("fail", runOf(before, "connect"))).toEqual(["call-gated"]);
  const [checks = ""] = printedBlocks(before).connect;
  const functions = checks.split("\n\n").slice(1, 3).join("\n");
  expectGuarded(await checkConnectPath(verifying("await mayRun(body, authorization)", functions)));
});
