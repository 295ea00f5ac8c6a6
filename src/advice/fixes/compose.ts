import type { Fixes } from "../types.ts";

/** Joins paragraphs and blocks of `code` into one fix. */
export const steps = (...parts: (string | false)[]): string => parts.filter(Boolean).join("\n");

/** Marks lines as code to paste. A test holds each block equal to lines of a fixed fixture. */
export const code = (lines: string): string => lines.trim().replace(/^/gm, "  ");

/** One string for every obstacle to Construct's bare POST, so that a report prints it once. */
export const forBarePost = (fix: string): Fixes => ({
  "accept-header": fix,
  stateless: fix,
  "json-reply": fix,
  repeatable: fix,
});

/** One guard verifies the signature and gates calls, so this too is one string. */
export const forConnectPath = (fix: string): Fixes => ({ signature: fix, "call-gated": fix });

/** Opens a guard's fix. `mayRun` is the name of its call gate. */
export const introduceGuard = (mayRun: string): string =>
  `Give Connect a guarded path, /api/mcp. (If you verify signatures already, take only the first two functions, and answer 401 unless await ${mayRun}(body, authorization).)`;

export const RUN_AGAIN = steps(
  '"/mcp" stands for your MCP route. It stays open for Construct: add a long random segment before you deploy.',
  "Set CONNECT_API_KEY and CONNECT_MEMBER_TOKEN for the server and mcp-dryrun, and run again with --construct-url <the same URL> --connect-url <its origin>/api/mcp",
);

export const GET_SERVER = "your getServer() returns a new McpServer with its tools";
