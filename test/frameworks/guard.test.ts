// What the printed guard must do beyond the requests that a check sends.
import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { FIXED, requireRuntime, SECRETS, withServer } from "./servers.ts";

const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const CALL = {
  jsonrpc: "2.0",
  id: 2,
  method: "tools/call",
  params: { name: "get_order_status", arguments: { order_id: "1" } },
};

const hmac = (key: string, text: string) => createHmac("sha256", key).update(text).digest("hex");

async function statusOfSigned(origin: string, message: object | string, token?: string) {
  const body = typeof message === "string" ? message : JSON.stringify(message);
  const keyHash = createHash("sha256").update(SECRETS.CONNECT_API_KEY).digest("hex");
  const time = Math.floor(Date.now() / 1000);
  const signature = hmac(hmac(keyHash, "connect-mcp-signature-v1"), `${time}.${body}`);
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "connect-signature": `t=${time},v1=${signature}`,
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
  };
  const reply = await fetch(`${origin}/api/mcp`, { method: "POST", headers, body });
  await reply.text();
  return reply.status;
}

describe.for(FIXED)("the guard of %s", (file) => {
  test("finds a call in a batch, and outlives a body that is not JSON", async ({ skip }) => {
    requireRuntime(file, skip);
    await withServer(file, async (origin) => {
      expect(await statusOfSigned(origin, [LIST, CALL])).toBe(401);
      expect(await statusOfSigned(origin, [LIST, CALL], "made-up")).toBe(401);
      expect(await statusOfSigned(origin, "{")).toBe(file.endsWith(".py") ? 500 : 401);
      expect(await statusOfSigned(origin, CALL, SECRETS.CONNECT_MEMBER_TOKEN)).toBe(200);
    });
  });

  test("refuses everything without CONNECT_API_KEY, and logs why", async ({ skip }) => {
    requireRuntime(file, skip);
    await withServer(
      file,
      async (origin, server) => {
        expect(await statusOfSigned(origin, LIST)).toBe(401);
        await expect
          .poll(server.errors, { timeout: 30_000 })
          .toContain("CONNECT_API_KEY is not set");
      },
      { CONNECT_API_KEY: undefined },
    );
  });

  test.for([undefined, ""])("runs no call when the member token is %j", async (unset, { skip }) => {
    requireRuntime(file, skip);
    await withServer(
      file,
      async (origin) => {
        expect(await statusOfSigned(origin, LIST)).toBe(200);
        for (const token of [undefined, "", "undefined", "None", SECRETS.CONNECT_MEMBER_TOKEN]) {
          expect(await statusOfSigned(origin, CALL, token), token).toBe(401);
        }
      },
      { CONNECT_MEMBER_TOKEN: unset },
    );
  });
});

test("the guard on node:http outlives a body that is too long or cut short", async () => {
  await withServer("sdk-1/fixed-node.js", async (origin) => {
    const padded = { ...LIST, params: { padding: "x".repeat(5e6) } };
    await expect(statusOfSigned(origin, padded)).rejects.toThrow();

    const headers = { expect: "100-continue", "content-length": "100" };
    const cut = request(`${origin}/api/mcp`, { method: "POST", headers });
    await once(cut, "continue");
    await once(cut.destroy(), "error");

    expect(await statusOfSigned(origin, LIST)).toBe(200);
  });
});
