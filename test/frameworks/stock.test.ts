import { expect, test } from "vitest";
import { check, fixOf, PUBLIC_ORIGIN, rulesThat, runOf } from "./check.ts";
import { requireRuntime, withServer } from "./servers.ts";

const SDK_1 = "MCP TypeScript SDK 1.x";
const SERVER_2 = "MCP TypeScript server 2.x";
const HANDLER = "MCP TypeScript server 2.x or mcp-handler";

const STREAMS = ["accept-header", "json-reply"];
const STATEFUL = [...STREAMS, "stateless"];
const UNSIGNED = ["call-gated", "signature-required"];

/** Every rule that each client fails, and a piece of the fix that only this framework gets. */
const STOCK: [file: string, name: string, construct: string[], connect: string[], fix: string][] = [
  ["sdk-1/stock-stateful.js", SDK_1, STATEFUL, UNSIGNED, "new StreamableHTTPServer"],
  ["sdk-1/stock-stream.js", SDK_1, STREAMS, UNSIGNED, "new StreamableHTTPServer"],
  ["sdk-1/stock-node.js", SDK_1, STREAMS, UNSIGNED, "new StreamableHTTPServer"],
  ["sdk-1/stock-json.js", SDK_1, ["accept-header"], UNSIGNED, "req.rawHeaders"],
  [
    "sdk-1/stock-shared.js",
    `${SDK_1} or server 2.x`,
    ["accept-header", "repeatable"],
    ["repeatable"],
    "getServer()",
  ],
  ["server-2/stock.js", HANDLER, STREAMS, UNSIGNED, "replyInJson"],
  ["server-2/stock-node.js", HANDLER, STREAMS, UNSIGNED, "replyInJson"],
  ["server-2/stock-reject.js", SERVER_2, ["discovery"], ["discovery"], 'legacy: "reject"'],
  ["server-2/stock-transport.js", SERVER_2, STREAMS, UNSIGNED, "new NodeStreamable"],
  ["mcp-handler/stock.js", HANDLER, STREAMS, UNSIGNED, "replyInJson"],
  ["hono/stock.js", "@hono/mcp", ["json-reply"], UNSIGNED, "handleRequest(c)"],
  ["fastmcp/stock.js", "fastmcp (npm)", STATEFUL, UNSIGNED, "authenticate:"],
  ["python/mcp_stock.py", "Python mcp", STATEFUL, UNSIGNED, "mcp.settings.json_response"],
  ["python/fastmcp_stock.py", "Python fastmcp", STATEFUL, UNSIGNED, "json_response=True"],
];

test.for(STOCK)(
  "%s gets all its failures, its name and its own fix in one run",
  async ([file, name, constructFails, connectFails, fix], { skip }) => {
    requireRuntime(file, skip);
    const report = await withServer(file, (origin) => check(`${origin}/mcp`));
    const construct = runOf(report, "construct");
    const connect = runOf(report, "connect");
    expect({
      construct: rulesThat("fail", construct),
      connect: rulesThat("fail", connect),
      names: [construct.framework, connect.framework],
    }).toEqual({ construct: constructFails, connect: connectFails, names: [name, name] });
    for (const rule of constructFails) expect(fixOf(rule, construct)).toContain(fix);
  },
);

test.for(STOCK)("%s is named when only Connect runs", async ([file, name], { skip }) => {
  requireRuntime(file, skip);
  const report = await withServer(file, (origin) => check(`${origin}/mcp`, "--client", "connect"));
  expect(runOf(report, "connect").framework).toBe(name);
});

test("the old HTTP+SSE transport fails discovery, and shows no framework", async () => {
  const report = await withServer("sdk-1/stock-sse.js", (origin) => check(`${origin}/mcp`));
  expect(report.runs.map((run) => rulesThat("fail", run))).toEqual([["discovery"], ["discovery"]]);
  for (const run of report.runs) {
    expect(JSON.stringify(run.results)).toContain("HTTP+SSE");
    expect(run.framework).toBeUndefined();
  }
});

test.for([
  ["sdk-1/stock-json.js", "allowedHosts: ["],
  ["server-2/stock.js", "allowedHosts: ["],
  ["python/mcp_stock.py", "allowed_hosts.append"],
] as const)("%s is told how to accept its public host", async ([file, fix], { skip }) => {
  requireRuntime(file, skip);
  const report = await withServer(file, (origin) => check(`${origin}/mcp`, ...PUBLIC_ORIGIN));
  for (const run of report.runs) {
    expect(rulesThat("warn", run), run.client).toContain("host-allowed");
    expect(fixOf("host-allowed", run)).toContain(fix);
  }
});

test.for(["python/mcp_stock.py", "python/fastmcp_stock.py"])(
  "%s is told why a trailing slash redirects",
  async (file, { skip }) => {
    requireRuntime(file, skip);
    const connect = runOf(await withServer(file, (origin) => check(`${origin}/mcp/`)), "connect");
    expect(rulesThat("fail", connect)).toContain("redirects");
    expect(fixOf("redirects", connect)).toContain("Starlette");
  },
);
