import type { Framework } from "../types.ts";
import { code, forBarePost, GET_SERVER, SERVE_SIGNED_PATH, steps } from "./compose.ts";
import { HONO_GUARD, VERIFIER } from "./javascript.ts";

const TRANSPORT_PER_REQUEST = steps(
  `The transport streams by default, and one that is shared mixes up callers' replies. Replace the body of your MCP route with this, where ${GET_SERVER}:`,
  code(`
const transport = new StreamableHTTPTransport({
  enableJsonResponse: true,
});
await getServer().connect(transport);
return transport.handleRequest(c);`),
);

export const hono: Framework = {
  name: "@hono/mcp",
  fixes: {
    ...forBarePost(TRANSPORT_PER_REQUEST),
    signature: steps(VERIFIER, "Above your MCP route, add:", HONO_GUARD, SERVE_SIGNED_PATH),
  },
};
