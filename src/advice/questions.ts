import type { Ask } from "./types.ts";

/** No framework knows this version, so each refuses it in its own words. */
export const FUTURE_VERSION = "2999-01-01";

const VERSION = "2025-06-18";
const ACCEPT = { accept: "application/json, text/event-stream" };
const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };

export type Questions = Awaited<ReturnType<typeof openQuestions>>;

/** Shakes hands first, because a stateful server turns all else away before its framework speaks. */
export async function openQuestions(ask: Ask) {
  const clientInfo = { name: "mcp-dryrun", version: "1" };
  const handshake = await ask(ACCEPT, {
    ...LIST,
    method: "initialize",
    params: { protocolVersion: VERSION, capabilities: {}, clientInfo },
  });
  const id = handshake?.headers["mcp-session-id"];
  const session: Record<string, string> = id ? { "mcp-session-id": id } : {};
  const future = { "mcp-protocol-version": FUTURE_VERSION, "mcp-method": LIST.method };
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": FUTURE_VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return {
    handshake,
    futureVersion: () => ask({ ...ACCEPT, ...session, ...future }, { ...LIST, params: { _meta } }),
    badCursor: () => ask({ ...ACCEPT, ...session }, { ...LIST, params: { cursor: 1 } }),
    noAccept: () => ask(session, LIST),
  };
}
