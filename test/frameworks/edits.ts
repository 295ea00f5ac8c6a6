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
const NODE_LISTENER = "await listen(async (req, res) => {";
const NODE_ROUTE_BODY = /^ {2}const server = [\s\S]*(?=^\}\);)/m;
const BUILD_APP = "app = mcp.streamable_http_app()";
const PYTHON_RUN = /^mcp\.run\(.*/m;

const newRouteBody: Edit = (source, blocks) => swap(source, ROUTE_BODY, ...blocks, "");
const wrapHandler: Edit = (source, [helper, wrap]) =>
  below(source, /^const handler = .*/m, helper, wrap);

export const CONSTRUCT_EDITS: Record<string, Edit> = {
  "sdk-1/stock-stateful.js": newRouteBody,
  "sdk-1/stock-stream.js": newRouteBody,
  "sdk-1/stock-json.js": (source, [accept]) => above(source, ROUTE_BODY, accept),
  "sdk-1/stock-shared.js": newRouteBody,
  "sdk-1/stock-node.js": (source, blocks) => swap(source, NODE_ROUTE_BODY, ...blocks, ""),
  "server-2/stock.js": wrapHandler,
  "server-2/stock-node.js": wrapHandler,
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

const expressFront: Edit = (source, [checks, importExpress, front]) =>
  swap(lines(checks, importExpress, source), "await listen(app);", front, "await listen(front);");
const nodeListener: Edit = (source, [checks, guard]) =>
  below(lines(checks, source), NODE_LISTENER, guard).replace(
    /(handleRequest|serve)\(req, res\)/,
    "$1(req, res, req.body)",
  );

export const CONNECT_EDITS: Record<string, Edit> = {
  "sdk-1/stock-stateful.js": expressFront,
  "sdk-1/stock-stream.js": expressFront,
  "sdk-1/stock-json.js": expressFront,
  "sdk-1/stock-shared.js": expressFront,
  "sdk-1/stock-node.js": nodeListener,
  "server-2/stock.js": expressFront,
  "server-2/stock-reject.js": expressFront,
  "server-2/stock-transport.js": expressFront,
  "server-2/stock-node.js": nodeListener,
  "mcp-handler/stock.js": (source, [checks, , serveConnect, route]) =>
    above(lines(checks, source), "await listen(", serveConnect, route),
  "hono/stock.js": (source, [checks, route]) =>
    swap(lines(checks, source), /^app\.all\(.*/m, route),
  "fastmcp/stock.js": (source, [checks, route]) =>
    above(lines(checks, source), "await server.start", route),
  "python/mcp_stock.py": (source, [guard, add]) => {
    const served = source.replace(
      PYTHON_RUN,
      lines(BUILD_APP, "import uvicorn", "uvicorn.run(app, port=mcp.settings.port)"),
    );
    return below(above(served, BUILD_APP, guard), BUILD_APP, add);
  },
  "python/fastmcp_stock.py": (source, blocks) => {
    const listed = source.includes("middleware=")
      ? source
      : below(above(source, PYTHON_RUN, "middleware = []"), PYTHON_RUN, "middleware=middleware,");
    return above(listed, PYTHON_RUN, ...blocks);
  },
};
