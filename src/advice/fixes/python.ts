import type { Framework } from "../types.ts";
import { code, forBarePost, forConnectPath, RUN_AGAIN, steps } from "./compose.ts";
import { ACCEPT_JSON, CONNECT_GUARD } from "./python-middleware.ts";

const trailingSlash = (setting: string): string =>
  `Starlette redirects when a URL and its route differ by a trailing slash, and behind TLS it may redirect to http://. Register the path exactly as ${setting} has it: /mcp by default. If you mount the app in another, mount it at "/" and put the whole path in that setting.`;

const IMPORT_MIDDLEWARE = code("from starlette.middleware import Middleware");
const BUILD_APP = "app = mcp.streamable_http_app()";

export const pythonMcp: Framework = {
  name: "Python mcp",
  fixes: {
    ...forBarePost(
      steps(
        ACCEPT_JSON,
        "Replace mcp.run(…), or your own call of streamable_http_app(), with:",
        code(`
mcp.settings.stateless_http = True
mcp.settings.json_response = True
${BUILD_APP}
app.add_middleware(accept_json)`),
        "If mcp.run started the server, add this import:",
        code("import uvicorn"),
        "and end with:",
        code("uvicorn.run(app, host=mcp.settings.host, port=mcp.settings.port)"),
      ),
    ),
    "host-allowed": steps(
      "FastMCP accepts only localhost by default. Add this import:",
      code("import os"),
      "After mcp = FastMCP(…), add this, and set PUBLIC_HOST to your public host name:",
      code(`
public_host = os.environ.get("PUBLIC_HOST", "mcp.example.com")
mcp.settings.transport_security.allowed_hosts.append(public_host)`),
    ),
    redirects: trailingSlash("streamable_http_path"),
    ...forConnectPath(
      steps(
        CONNECT_GUARD,
        `After ${BUILD_APP}, which you serve with uvicorn.run(app) in place of mcp.run, add:`,
        code("app.add_middleware(ConnectGuard)"),
        RUN_AGAIN,
      ),
    ),
  },
};

export const pythonFastmcp: Framework = {
  name: "Python fastmcp",
  fixes: {
    ...forBarePost(
      steps(
        ACCEPT_JSON,
        "Add this import:",
        IMPORT_MIDDLEWARE,
        "Below accept_json, add:",
        code("middleware = [Middleware(accept_json)]"),
        "Pass these to mcp.run(…) or mcp.http_app(…):",
        code(`
stateless_http=True,
json_response=True,
middleware=middleware,`),
      ),
    ),
    redirects: trailingSlash("the path argument of mcp.run or mcp.http_app"),
    ...forConnectPath(
      steps(
        CONNECT_GUARD,
        "Unless you already import it, also:",
        IMPORT_MIDDLEWARE,
        "Just above mcp.run(…) or mcp.http_app(…), add this. If you pass no such list yet, start with middleware = [] and pass middleware=middleware.",
        code("middleware.append(Middleware(ConnectGuard))"),
        RUN_AGAIN,
      ),
    ),
  },
};
