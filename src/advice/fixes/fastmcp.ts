import type { Framework } from "../types.ts";
import { code, forBarePost, forConnectPath, steps } from "./compose.ts";
import { guardWith } from "./javascript-guard.ts";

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

const GUARD = guardWith(
  "No FastMCP hook sees the raw body, so this route verifies and forwards. Before server.start, add:",
  code(`
server.getApp().post("/api/mcp", async (c) => {
  const body = await c.req.text();
  const admitted = await isAdmitted(body, c.req.header());
  if (!admitted) return c.text("Unauthorized", 401);
  const headers = [...c.req.raw.headers].filter(([name]) =>
    /^(accept$|authorization$|content-type$|mcp-)/.test(name),
  );
  const { localPort } = Object(c.env).incoming.socket;
  const path = process.env.FASTMCP_ENDPOINT ?? "/mcp";
  const url = \`http://localhost:\${localPort}\${path}\`;
  return fetch(url, { method: "POST", headers, body });
});`),
  "FastMCP also serves /sse unsigned: refuse that path in authenticate.",
);

export const fastmcp: Framework = {
  name: "fastmcp (npm)",
  fixes: { ...forBarePost(STATELESS_JSON), ...forConnectPath(GUARD) },
};
