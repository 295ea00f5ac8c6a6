import type { Framework } from "../types.ts";
import { code, forBarePost, steps } from "./compose.ts";
import { guardFor, webServerFixes } from "./web-server.ts";

const ALLOW_OLDER_CLIENTS =
  'Remove legacy: "reject" from the options of createMcpHandler. Neither Construct nor Connect speaks 2026-07-28.';

const REPLY_IN_JSON = steps(
  'createMcpHandler demands an Accept header from older clients and streams to them, even with responseMode: "json". Add this function (in TypeScript, type each request parameter as Request, and serve as (request: Request) => Promise<Response>):',
  code(`
async function replyInJson(request, serve) {
  const { url, method, signal } = request;
  const headers = new Headers(request.headers);
  const streams = headers.get("accept")?.includes("event-stream");
  if (streams || method !== "POST") return serve(request);
  headers.set("accept", "application/json, text/event-stream");
  const init = { method, headers, signal, body: await request.text() };
  const reply = await serve(new Request(url, init));
  const type = reply.headers.get("content-type");
  if (!type?.includes("event-stream")) return reply;
  const lines = (await reply.text()).split("\\n");
  const last = lines.filter((line) => line.startsWith("data:")).pop();
  return Response.json(JSON.parse(last?.slice(5) ?? "null"));
}`),
  "With @modelcontextprotocol/server, add right after const handler = createMcpHandler(…):",
  code(`
const serveMcp = handler.fetch;
handler.fetch = (request, options) =>
  replyInJson(request, (asked) => serveMcp(asked, options));`),
);

const IN_MCP_HANDLER = steps(
  "With mcp-handler, export this as the route's POST in place of handler:",
  code("const POST = (request) => replyInJson(request, handler);"),
);

/** `createMcpHandler` of server 2.x, which mcp-handler wraps without changing a reply. */
export function sdkHandler(server: { onExpress: boolean; modernOnly: boolean }): Framework {
  const { onExpress, modernOnly } = server;
  if (!modernOnly) {
    return {
      name: "MCP TypeScript server 2.x or mcp-handler",
      fixes: { ...forBarePost(steps(REPLY_IN_JSON, IN_MCP_HANDLER)), ...webServerFixes(onExpress) },
    };
  }
  // The refusal hides both clients' other obstacles, so their fixes come along.
  const fix = steps(ALLOW_OLDER_CLIENTS, REPLY_IN_JSON, guardFor(onExpress));
  return {
    name: "MCP TypeScript server 2.x",
    fixes: {
      ...forBarePost(fix),
      discovery: fix,
      handshake: fix,
      ...webServerFixes(onExpress, fix),
    },
  };
}
