import { existsSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { API_KEY } from "../../fixtures/reference/app.ts";
import { cli, cliJson, folderWith, SECRETS } from "../support/cli.ts";
import { resultOf, withServer } from "../support/reports.ts";

/** Starts late, is noisy, ignores SIGTERM, and has a child in a process group of its own. */
const SERVER = `
const [port, mode] = process.argv.slice(2);
const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1e3)"], { detached: true, stdio: "ignore" });
require("fs").writeFileSync("pids", JSON.stringify([process.pid, child.pid]));
if (mode === "stubborn") process.on("SIGTERM", () => {});
console.log("noise");
const tools = mode === "empty" ? [] : [{ name: "weather", description: "The weather.", inputSchema: { type: "object" } }];
let compiled;
const server = require("http").createServer(async (request, response) => {
  await (compiled ??= new Promise((done) => setTimeout(done, mode === "compiling" ? 3300 : 0)));
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools } }));
});
setTimeout(() => mode === "never" || server.listen(port, "127.0.0.1"), 200);
`;

async function setUp(mode) {
  const origin = await withServer({}, (server) => server.origin);
  const cwd = folderWith({ "server.cjs": SERVER });
  return {
    cwd,
    args: [
      `${origin}/mcp`,
      "--client",
      "construct",
      "--start",
      `node server.cjs ${new URL(origin).port} ${mode}; true`,
    ],
  };
}

/** A zombie has ended, and waits only to be reaped. */
function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) &&
      !(existsSync("/proc") && / Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")))
    );
  } catch {
    return false;
  }
}

function expectNoneLeft(cwd) {
  return vi.waitFor(() =>
    expect(JSON.parse(readFileSync(`${cwd}/pids`, "utf8")).filter(isRunning)).toEqual([]),
  );
}

test.each([
  ["plain", 0],
  ["empty", 1],
  ["stubborn", 0],
  ["compiling", 0],
])("a %s server is started, checked and stopped", async (mode, exitCode) => {
  const { cwd, args } = await setUp(mode);
  const { code, report, stderr } = await cliJson(args, { cwd });
  expect([code, stderr]).toEqual([exitCode, ""]);
  expect(resultOf(report, "construct", "first-list-time").status).toBe("pass");
  await expectNoneLeft(cwd);
});

test.each(["SIGINT", "SIGTERM"])("%s stops it too", async (signal) => {
  const { cwd, args } = await setUp("never");
  const running = cli(args, { cwd });
  await vi.waitFor(() => expect(readFileSync(`${cwd}/pids`, "utf8")).toMatch(/]$/), {
    timeout: 20_000,
  });
  running.child.kill(signal);
  expect(await running).toEqual({ code: signal === "SIGINT" ? 130 : 143, stdout: "", stderr: "" });
  await expectNoneLeft(cwd);
});

test("a command that exits shows its last output, inert and redacted", async () => {
  const { args } = await setUp();
  const command = 'echo "bad key $CONNECT_API_KEY"; echo ::error::planted >&2; exit 7';
  const { code, stdout, stderr } = await cli([...args.slice(0, -1), command], { env: SECRETS });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("| bad key [redacted]\n");
  expect(stderr).toMatch(/exited with code 7 before it answered\n$/);
  expect(stderr).not.toMatch(new RegExp(`${API_KEY}|::error`));
});

test("a server that is already there is not mistaken for the started one", () =>
  withServer({}, async ({ options }) => {
    const { code, stderr } = await cli([options.constructUrl, "--start", "true"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("already answers")]);
  }));
