import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { fastmcp } from "../src/advice/fixes/fastmcp.ts";
import { hono } from "../src/advice/fixes/hono.ts";
import { pythonFastmcp, pythonMcp } from "../src/advice/fixes/python.ts";
import { sdkHandler } from "../src/advice/fixes/sdk-handler.ts";
import { sdkTransport } from "../src/advice/fixes/sdk-transport.ts";
import { type Ask, type Framework, type Heard, recogniseFramework } from "../src/advice/index.ts";
import { block as excerptOf } from "../src/report/excerpt.ts";
import { codeBlocks } from "./frameworks/code-blocks.ts";
import * as replies from "./frameworks/replies.ts";
import { FIXTURES } from "./frameworks/servers.ts";

/** A fixture's text, with that of the files it imports from this repository. */
function sourceOf(file: string): string {
  const text = readFileSync(file, "utf8");
  const imported = file.endsWith(".py")
    ? [...text.matchAll(/^from (accept|connect_guard) /gm)].map(([, name]) => `${name}.py`)
    : [...text.matchAll(/from "(\..+)"/g)].map(([, path = ""]) => path);
  return [text, ...imported.map((path) => sourceOf(join(dirname(file), path)))].join("\n");
}

const asWholeLines = (text: string) => `\n${text.replace(/^ +/gm, "")}\n`;

const offExpress = ["sdk-1/fixed-node.js", "mcp-handler/fixed.js"];
const handlers = ["server-2/fixed.js", ...offExpress];
const provenBy: [string[], Framework][] = [
  [["sdk-1/fixed.js"], sdkTransport("1.x", true)],
  [["sdk-1/fixed.js"], sdkTransport("unknown", true)],
  [offExpress, sdkTransport("1.x", false)],
  [offExpress, sdkTransport("unknown", false)],
  [["server-2/fixed-transport.js"], sdkTransport("2.x", true)],
  [handlers, sdkHandler({ onExpress: true, modernOnly: true })],
  [handlers, sdkHandler({ onExpress: false, modernOnly: true })],
  [handlers, sdkHandler({ onExpress: false, modernOnly: false })],
  [["hono/fixed.js"], hono],
  [["fastmcp/fixed.js"], fastmcp],
  [["python/mcp_fixed.py"], pythonMcp],
  [["python/fastmcp_fixed.py"], pythonFastmcp],
];

describe.for(provenBy)("the fixes proven by %j", ([files, { fixes }]) => {
  const blocks = Object.values(fixes).flatMap((fix) => codeBlocks(fix ?? ""));

  test("are lines of the fixed server", () => {
    const source = asWholeLines(files.map((file) => sourceOf(join(FIXTURES, file))).join("\n"));
    expect(blocks).not.toEqual([]);
    for (const block of blocks) expect(source).toContain(asWholeLines(block));
  });

  test("fit the report unwrapped", () => {
    const lines = blocks.flatMap((block) => block.split("\n"));
    expect(lines.filter((line) => line.length > 72)).toEqual([]);
  });

  test("fit the shorter reports uncut", () => {
    for (const fix of Object.values(fixes)) expect(excerptOf(fix ?? "")).toBe(fix);
  });

  test("verify and gate with one text, which ends with what to run next", () => {
    expect(fixes["call-gated"]).toBe(fixes.signature);
    expect(fixes.signature).toMatch(/--construct-url .* --connect-url .*\/api\/mcp$/);
  });

  test("mend every obstacle to a bare POST with one text", () => {
    const rules = ["accept-header", "stateless", "json-reply", "repeatable"];
    expect([...new Set(rules.map((rule) => fixes[rule]))]).toEqual([expect.any(String)]);
  });
});

/** Recognises a server that gives these answers in turn, having been heard to say `heard`. */
async function recognise(answers: (Heard | undefined)[], heard = [replies.emptyObject]) {
  const asked: { headers: Record<string, string>; message: object }[] = [];
  const ask: Ask = async (headers, message) => answers[asked.push({ headers, message }) - 1];
  const framework = await recogniseFramework(ask, heard);
  expect(asked.length).toBeLessThanOrEqual(3);
  expect(JSON.stringify(asked)).not.toContain("tools/call");
  return { framework, name: framework?.name, asked };
}

const { onExpress, sdk, python, handWritten } = replies;

describe("recognition", () => {
  test.for<[string, Heard[]]>([
    ["MCP TypeScript SDK 1.x", [sdk.handshake, sdk.versionEchoed, sdk.badCursor1]],
    [
      "MCP TypeScript SDK 1.x",
      [sdk.handshake, sdk.versionUnechoed, sdk.notAcceptable].map(onExpress),
    ],
    ["MCP TypeScript server 2.x", [sdk.handshake, sdk.versionEchoed, sdk.badCursor2]],
    ["MCP TypeScript server 2.x", [sdk.modernOnly, sdk.versionModern, sdk.modernOnly]],
    [
      "MCP TypeScript server 2.x or mcp-handler",
      [sdk.handshake, sdk.versionModern, sdk.badCursor2],
    ],
    ["@hono/mcp", [sdk.handshake, sdk.versionUnechoed, sdk.list]],
    ["fastmcp (npm)", [replies.fastmcpHandshake, replies.mcpProxyVersion]],
    ["Python mcp", [python.mcpHandshake, python.version]],
    ["Python fastmcp", [python.fastmcpHandshake, python.version]],
  ])("names %s (%$)", async ([name, answers]) => {
    expect((await recognise(answers)).name).toBe(name);
  });

  test.for<[string, (Heard | undefined)[]]>([
    ["a server with only the SDK's 406", [handWritten.handshake, handWritten.list]],
    ["a server that answers 406 to everything", Array(3).fill(sdk.notAcceptable)],
    ["another 2026-07-28 server", [handWritten.handshake, sdk.versionModern, handWritten.list]],
    ["a copy of the SDK's refusal", [handWritten.handshake, sdk.versionEchoed, handWritten.list]],
    ["strict @hono/mcp or an early SDK", [sdk.handshake, sdk.versionUnechoed, sdk.notAcceptable]],
    ["mcp-proxy around another server", [sdk.handshake, replies.mcpProxyVersion]],
    ["Python's low-level server", [handWritten.handshake, python.version]],
    ["Python's capabilities alone", [python.mcpHandshake, handWritten.list]],
    ["a server that falls silent", [sdk.handshake, sdk.versionEchoed, undefined]],
  ])("leaves %s unnamed", async ([, answers]) => {
    expect((await recognise(answers, [sdk.notAcceptable])).framework).toBeUndefined();
  });

  test("does not take a tool's description for a mark", async () => {
    const tools = [{ name: "a", description: 'Like "fastmcp":{"tags":[]}' }];
    const list = { ...handWritten.list, text: JSON.stringify({ result: { tools } }) };
    expect((await recognise([python.mcpHandshake, python.version], [list])).name).toBe(
      "Python mcp",
    );
  });

  test.for([sdk.notAcceptable, sdk.handshake])(
    "knows a shared transport by its only reply (%$)",
    async (only) => {
      const { name } = await recognise([replies.empty500], [only, replies.empty500]);
      expect(name).toBe("MCP TypeScript SDK 1.x or server 2.x");
    },
  );

  test("knows a shared session on Express, where it cannot be @hono/mcp", async () => {
    const refusal = sdk.alreadyInitialized;
    expect((await recognise([onExpress(refusal)], [sdk.handshake])).name).toContain("SDK 1.x");
    expect((await recognise([refusal], [sdk.handshake])).name).toBeUndefined();
  });

  test("leaves another server that breaks after one reply unnamed", async () => {
    const { name } = await recognise([replies.empty500], [handWritten.list, replies.empty500]);
    expect(name).toBeUndefined();
  });

  test("asks inside the session that it opened", async () => {
    const handshake = { ...sdk.handshake, headers: { "mcp-session-id": "s-1" } };
    const { asked } = await recognise([handshake, sdk.versionEchoed, sdk.badCursor1]);
    expect(asked.map(({ headers }) => headers["mcp-session-id"])).toEqual([
      undefined,
      "s-1",
      "s-1",
    ]);
  });

  test("does not wait on a silent server again", async () => {
    expect((await recognise([], [])).asked).toHaveLength(0);
    expect((await recognise([undefined])).asked).toHaveLength(1);
  });

  test("gives Express's way to the raw body only to a server on Express", async () => {
    const answers = [sdk.handshake, sdk.versionModern, sdk.badCursor2];
    const fixOf = async (given: Heard[]) => (await recognise(given)).framework?.fixes.signature;
    expect(await fixOf(answers.map(onExpress))).toContain("express.text");
    expect(await fixOf(answers)).not.toContain("express");
    expect(await fixOf(answers)).toMatch(/req\.setEncoding[\s\S]*request\.clone/);
  });
});
