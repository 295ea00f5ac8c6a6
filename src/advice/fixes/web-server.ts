import type { Fixes } from "../types.ts";
import { code, forConnectPath, steps } from "./compose.ts";
import { guardWith } from "./javascript-guard.ts";

// These fixes depend on the web server under the official SDK, not on the SDK's version.

const EXPRESS_GUARD = guardWith(
  "Unless you already import it, also:",
  code(`import express from "express";`),
  "A JSON parser would use up the signed text. So just before app.listen add this, and call front.listen instead:",
  code(`
const front = express();
const asText = express.text({ type: "*/*" });
front.all("/api/mcp", asText, async (req, res, next) => {
  const admitted = await isAdmitted(req.body, req.headers);
  if (!admitted) return void res.sendStatus(401);
  if (req.body) req.body = JSON.parse(req.body);
  req.url = "/mcp";
  next();
});
front.use(app);`),
);

// No reply tells node:http from a host that hands over a fetch Request.
const NODE_OR_FETCH_GUARD = guardWith(
  "On node:http, start your async (req, res) listener with this. Then pass req.body as the third argument of handleRequest (or of toNodeHandler's function):",
  code(`
if (req.url === "/api/mcp") {
  let body = "";
  req.setEncoding("utf8").on("data", (text) => {
    body += text;
    if (body.length > 4e6) req.destroy();
  });
  await new Promise((done) => req.on("end", done));
  const admitted = await isAdmitted(body, req.headers);
  if (!admitted) return void res.writeHead(401).end();
  Object.assign(req, { url: "/mcp", body: body && JSON.parse(body) });
}`),
  "Or, if routes get a fetch Request, add this, where handler serves MCP (in server 2.x, handler.fetch):",
  code(`
async function serveConnect(request) {
  const body = await request.clone().text();
  const headers = Object.fromEntries(request.headers);
  if (await isAdmitted(body, headers)) return handler(request);
  return new Response("Unauthorized", { status: 401 });
}`),
  "In Next.js, export it as POST from app/api/mcp/route.js. In Hono, add:",
  code(`app.post("/api/mcp", (c) => serveConnect(c.req.raw));`),
);

const EXPRESS_HOST = steps(
  "createMcpExpressApp() accepts only localhost by default. Replace that call with this, and set PUBLIC_HOST to your public host name:",
  code(`
const publicHost = process.env.PUBLIC_HOST ?? "mcp.example.com";
const app = createMcpExpressApp({
  allowedHosts: [publicHost, "localhost", "127.0.0.1"],
});`),
);

export const guardFor = (onExpress: boolean): string =>
  onExpress ? EXPRESS_GUARD : NODE_OR_FETCH_GUARD;

export const webServerFixes = (onExpress: boolean, guard: string = guardFor(onExpress)): Fixes => ({
  ...forConnectPath(guard),
  ...(onExpress && { "host-allowed": EXPRESS_HOST }),
});
