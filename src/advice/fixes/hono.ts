import type { Framework } from "../types.ts";
import { code, forBarePost, forConnectPath, GET_SERVER, steps } from "./compose.ts";
import { guardWith } from "./javascript-guard.ts";

const TRANSPORT_PER_REQUEST = steps(
  `The transport streams by default, and one that is shared mixes up callers' replies. Replace the body of your MCP route with this, where ${GET_SERVER}:`,
  code(`
const transport = new StreamableHTTPTransport({
  enableJsonResponse: true,
});
await getServer().connect(transport);
return transport.handleRequest(c);`),
);

const GUARD = guardWith(
  "Replace the first line of your MCP route with:",
  code(`
app.use("/api/mcp", async (c, next) => {
  const body = await c.req.text();
  if (await isAdmitted(body, c.req.header())) return next();
  return c.text("Unauthorized", 401);
});
app.on("ALL", ["/mcp", "/api/mcp"], async (c) => {`),
);

export const hono: Framework = {
  name: "@hono/mcp",
  fixes: {
    ...forBarePost(TRANSPORT_PER_REQUEST),
    ...forConnectPath(GUARD),
  },
};
