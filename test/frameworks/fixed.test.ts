import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { check, PUBLIC_ORIGIN, rulesThat, runOf } from "./check.ts";
import { FIXED, FIXTURES, requireRuntime, SECRETS, withServer } from "./servers.ts";

test.for(FIXED)("%s passes both clients with no warning", async (file, { skip }) => {
  requireRuntime(file, skip);
  await withServer(file, async (origin) => {
    const report = await check(
      ...["--construct-url", `${origin}/mcp/${SECRETS.CONSTRUCT_SECRET}`],
      ...["--connect-url", `${origin}/api/mcp`],
      ...PUBLIC_ORIGIN,
    );
    for (const run of report.runs) {
      expect([...rulesThat("fail", run), ...rulesThat("warn", run)], run.client).toEqual([]);
    }
    expect(report.verdict).toBe("pass");
    // A skipped rule would pass the verdict too.
    expect(rulesThat("pass", runOf(report, "construct"))).toEqual(
      expect.arrayContaining(["secret-path", "host-allowed", "call-works"]),
    );
    expect(rulesThat("pass", runOf(report, "connect"))).toEqual(
      expect.arrayContaining([
        "signature-raw-body",
        "signature-malformed",
        "call-gated",
        "bearer-checked",
        "bearer-accepted",
        "call-works",
      ]),
    );
  });
});

test.for(FIXED)("%s serves no third path", async (file, { skip }) => {
  requireRuntime(file, skip);
  await withServer(file, async (origin) => {
    const statusOf = async (method: string, path: string) =>
      (await fetch(origin + path, { method })).status;
    expect(await statusOf("POST", "/mcp")).toBe(404);
    expect(await statusOf("POST", "/mcp/another-secret")).toBe(404);
    expect(await statusOf("POST", "/api/mcp")).toBe(401);
    expect(await statusOf("GET", "/sse")).toBeOneOf([401, 404]);
  });
});

test("the JavaScript fixtures, and so the printed fixes, pass strict type checking", () => {
  const tsc = spawnSync("npx", ["--no", "--", "tsc", "-p", FIXTURES], { encoding: "utf8" });
  expect(tsc.stdout).toBe("");
  expect(tsc.status).toBe(0);
});
