import type { Framework } from "../types.ts";
import { code, forBarePost, GET_SERVER, steps } from "./compose.ts";
import { guardFor, webServerFixes } from "./web-server.ts";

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
    `That is enough if each request gets a stateless transport with enableJsonResponse. If not, replace the rest of the route with this, where ${GET_SERVER}:`,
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
      "With a fetch Request, give your transport those two options and a copy of the request with that Accept.",
  );
  const name = NAMES[version];
  if (version !== "unknown") {
    return { name, fixes: { ...forBarePost(fix), ...webServerFixes(onExpress) } };
  }
  // Only a shared transport hides its version. It stops Connect early too, so the guard comes along.
  const both = steps(fix, guardFor(onExpress));
  return { name, fixes: { ...forBarePost(both), ...webServerFixes(onExpress, both) } };
}
