import type { Framework } from "../types.ts";
import { code, forBarePost, steps } from "./compose.ts";
import { HONO_GUARD, VERIFIER } from "./javascript.ts";

const STATELESS_JSON = steps(
  "FastMCP demands an Accept header in every mode, and authenticate is the hook that can set one. Add this to the options of new FastMCP, or merge it into your own authenticate:",
  code(`
authenticate: async (request) => {
  // FastMCP also serves /sse, which would bypass a secret path.
  const url = new URL(request.url ?? "", "http://localhost");
  if (url.pathname === "/sse") return undefined;
  request.headers.accept = "application/json, text/event-stream";
  request.rawHeaders.unshift("Accept", request.headers.accept);
  return {};
},`),
  "Unless they are there already, add to the httpStream options of server.start:",
  code(`
stateless: true,
enableJsonResponse: true,`),
);

const SIGNED_ROUTE = steps(
  VERIFIER,
  "No FastMCP hook sees the raw body, so give Connect a route that verifies and forwards. Before server.start, add:",
  code("const app = server.getApp();"),
  "Then the check:",
  HONO_GUARD,
  "Then the route, with mcpUrl set to the loopback URL of your httpStream endpoint:",
  code(`
app.post("/api/mcp", async (c) => {
  const headers = [...c.req.raw.headers].filter(([name]) =>
    /^(accept$|authorization$|content-type$|mcp-)/.test(name),
  );
  const body = await c.req.text();
  return fetch(mcpUrl, { method: "POST", headers, body });
});`),
  "Register /api/mcp with Connect. The endpoint itself stays unsigned, so give it a long random segment, and refuse /sse in authenticate.",
);

export const fastmcp: Framework = {
  name: "fastmcp (npm)",
  fixes: { ...forBarePost(STATELESS_JSON), signature: SIGNED_ROUTE },
};
