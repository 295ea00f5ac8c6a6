/** Joins paragraphs and blocks of `code` into one fix. */
export const steps = (...parts: (string | false)[]) => parts.filter(Boolean).join("\n");

/** Marks lines as code to paste. A test holds each block equal to lines of a fixed fixture. */
export const code = (lines: string) => lines.trim().replace(/^/gm, "  ");

/** One string for every obstacle to Construct's bare POST, so that a report prints it once. */
export const forBarePost = (fix: string) => ({
  "accept-header": fix,
  stateless: fix,
  "json-reply": fix,
  repeatable: fix,
});

export const SERVE_SIGNED_PATH =
  "Serve MCP on the guarded path, /api/mcp, and register that with Connect. Construct cannot sign, so its route stays unsigned: give that one a long random path segment.";

export const GET_SERVER =
  "getServer() stands for your function that returns a new McpServer with its tools";
