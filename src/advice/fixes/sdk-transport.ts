import type { Framework } from "../types.ts";
import { code, forBarePost, GET_SERVER, steps } from "./compose.ts";
import { webServerFixes } from "./javascript.ts";

const NAMES = {
  "1.x": "MCP TypeScript SDK 1.x",
  "2.x": "MCP TypeScript server 2.x",
  unknown: "MCP TypeScript SDK 1.x or server 2.x",
};

/** The official SDK where the route makes the transport itself. */
export function sdkTransport(version: keyof typeof NAMES, onExpress: boolean): Framework {
  const fix = steps(
    "The SDK demands an Accept header in every mode. Start your MCP POST route with:",
    code(`
req.headers.accept = "application/json, text/event-stream";
req.rawHeaders.unshift("Accept", req.headers.accept);`),
    `That is enough if the route already makes a stateless transport with enableJsonResponse for each request. If not, replace the rest of the route with this, where ${GET_SERVER}:`,
    code(`
const server = getServer();
const transport = new ${version === "2.x" ? "Node" : ""}StreamableHTTPServerTransport({
  sessionIdGenerator: undefined,
  enableJsonResponse: true,
});
res.on("close", () => server.close());
await server.connect(transport);
await transport.handleRequest(req, res, req.body);`),
    version === "unknown" && "In 2.x the class is NodeStreamableHTTPServerTransport.",
    !onExpress &&
      "If the route has a fetch Request in place of req and res, give your transport the same two options and a copy of the request with that Accept header.",
  );
  return { name: NAMES[version], fixes: { ...forBarePost(fix), ...webServerFixes(onExpress) } };
}
