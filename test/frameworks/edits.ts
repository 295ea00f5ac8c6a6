// What a reader does with a printed fix: each edit puts its blocks where its prose says.

export type Edit = (source: string, blocks: string[]) => string;

const lines = (...parts: (string | undefined)[]) => parts.join("\n");

function replace(source: string, place: string | RegExp, text: (found: string) => string) {
  const edited = source.replace(place, text);
  if (edited === source) throw new Error(`The stock server has no ${place}`);
  return edited;
}
const swap = (source: string, place: string | RegExp, ...parts: (string | undefined)[]) =>
  replace(source, place, () => lines(...parts));
const above = (source: string, place: string | RegExp, ...parts: (string | undefined)[]) =>
  replace(source, place, (found) => lines(...parts, found));
const below = (source: string, place: string | RegExp, ...parts: (string | undefined)[]) =>
  replace(source, place, (found) => lines(found, ...parts));

/** The body of the first MCP route. */
const ROUTE_BODY = /(?<=^app\.(post|all)\("\/mcp".*\n)[\s\S]*?(?=^\}\);)/m;
const PYTHON_RUN = /^mcp\.run\(.*/m;

const newRouteBody: Edit = (source, blocks) => swap(source, ROUTE_BODY, ...blocks, "");
const wrapHandler: Edit = (source, [helper, wrap]) =>
  below(source, /^const handler = .*/m, helper, wrap);

export const CONSTRUCT_EDITS: Record<string, Edit> = {
  "sdk-1/stock-stateful.js": newRouteBody,
  "sdk-1/stock-stream.js": newRouteBody,
  "sdk-1/stock-json.js": (source, [accept]) => above(source, ROUTE_BODY, accept),
  "sdk-1/stock-shared.js": newRouteBody,
  "server-2/stock.js": wrapHandler,
  "server-2/stock-reject.js": (source, blocks) =>
    wrapHandler(swap(source, 'legacy: "reject"'), blocks),
  "server-2/stock-transport.js": newRouteBody,
  "mcp-handler/stock.js": (source, [helper, , post]) =>
    swap(source, "const POST = handler;", helper, post),
  "hono/stock.js": newRouteBody,
  "fastmcp/stock.js": (source, [hook, options]) =>
    below(below(source, "new FastMCP({", hook), "httpStream: {", options),
  "python/mcp_stock.py": (source, blocks) => swap(source, PYTHON_RUN, ...blocks),
  "python/fastmcp_stock.py": (source, blocks) =>
    below(above(source, PYTHON_RUN, ...blocks.slice(0, -1)), PYTHON_RUN, blocks.at(-1)),
};

const onSignedPath = (source: string) => swap(source, /"\/mcp"/g, '"/api/mcp"');
const expressFront: Edit = (source, blocks) =>
  swap(onSignedPath(source), "await listen(app);", ...blocks, "await listen(front);");

export const SIGNATURE_EDITS: Record<string, Edit> = {
  "sdk-1/stock-stateful.js": expressFront,
  "server-2/stock.js": expressFront,
  "mcp-handler/stock.js": (source, [verifier, guard]) =>
    swap(
      lines(verifier, onSignedPath(source)),
      "const POST = handler;",
      `async function POST(request) { ${guard} return handler(request); }`,
    ),
  "hono/stock.js": (source, blocks) => above(onSignedPath(source), "app.all(", ...blocks),
  "fastmcp/stock.js": (source, blocks) =>
    above(
      source,
      "await server.start",
      'const mcpUrl = "http://127.0.0.1:" + port + "/mcp";',
      ...blocks,
    ),
  "python/mcp_stock.py": (source, [middleware, add]) =>
    swap(
      source,
      PYTHON_RUN,
      middleware,
      'mcp.settings.streamable_http_path = "/api/mcp"',
      "app = mcp.streamable_http_app()",
      add,
      "import uvicorn",
      "uvicorn.run(app, port=mcp.settings.port)",
    ),
  "python/fastmcp_stock.py": (source, blocks) =>
    below(
      above(source, PYTHON_RUN, ...blocks),
      PYTHON_RUN,
      'path="/api/mcp", middleware=[Middleware(RequireSignature)],',
    ),
};
