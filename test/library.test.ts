import { expect, test } from "vitest";
import { check, lint, UsageError } from "../src/index.ts";
import { run, SECRETS } from "./support/cli.ts";
import { withServer } from "./support/reports.ts";

const DIST = new URL("../dist/index.js", import.meta.url).href;

test("the built library prints nothing, sets no exit code and reads no secret or proxy from the environment", () =>
  withServer({}, async ({ options }) => {
    const script = `import { check } from "${DIST}";
      const report = await check({ connectUrl: "${options.connectUrl}" });
      process.stdout.write(report.verdict);`;
    const env = { ...SECRETS, HTTP_PROXY: "not a URL" };
    expect(await run(process.execPath, ["--input-type=module", "-e", script], { env })).toEqual({
      code: 0,
      stdout: "inconclusive",
      stderr: "",
    });
  }));

test.each([
  [undefined, /must be an object/],
  [{}, /no URL/],
  [{ url: 7 }, /must be a string/],
  [{ url: "http://127.0.0.1:1", clients: ["connect"] }, /did you mean "client"/],
  [{ url: "http://127.0.0.1:1", call: [{ arguments: {} }] }, /needs a tool name/],
  [{ url: "http://127.0.0.1:1", snapshot: "tools.json" }, /not an mcp-dryrun snapshot/],
  [{ url: "http://127.0.0.1:1", connectMemberToken: "a\nb" }, /one line/],
  [{ servers: { a: { url: "x" } } }, /server "a": the URL has no scheme/],
])("check(%j) rejects with a UsageError", async (options, cause) => {
  const error = await check(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(cause);
});

test("lint takes a value or text, and leaves the value as it was", async () => {
  const tools = [{ name: "get_it", inputSchema: { type: "object", required: ["b", "a"] } }];
  const text = JSON.stringify(tools);
  expect((await lint(tools)).runs).toEqual((await lint(text)).runs);
  expect(JSON.stringify(tools)).toBe(text);
  tools.push(tools);
  await expect(lint(tools)).rejects.toThrow(/circular/);
});

test("an abort rejects with its reason", async () => {
  const controller = new AbortController();
  const reason = new Error("enough");
  await withServer(
    { wrap: () => () => new Promise(() => controller.abort(reason)) },
    ({ options }) => expect(check({ ...options, signal: controller.signal })).rejects.toBe(reason),
  );
});
