import type { JsonObject } from "../../model/json.ts";
import type { Headers, Reply, Request } from "../../model/reply.ts";
import { isRedirect, resultOf, rpc, STATELESS_REVISION } from "../../model/rpc.ts";
import { failed } from "../../rules/evidence/replies.ts";
import { CLIENT_INFO } from "./identity.ts";

/** What later requests take from a handshake. */
export type Session = Pick<Request, "headers" | "handshake">;

export interface Handshake {
  initialize: Reply;
  notification?: Reply;
  /** Absent when no request can follow. */
  session?: Session;
}

export function initializeMessage(protocolVersion: string): JsonObject {
  return rpc(1, "initialize", { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO });
}

/** The headers that follow an `initialize` reply. A version that no header can hold is left out. */
export function sessionHeaders(initialize: Reply): Headers {
  const version = resultOf(initialize)?.protocolVersion;
  const id = initialize.headers["mcp-session-id"];
  return {
    ...(typeof version === "string" &&
      /^[!-~]{1,64}$/.test(version) && { "mcp-protocol-version": version }),
    ...(id && { "mcp-session-id": id }),
  };
}

export async function shakeHands(
  post: (
    request: Pick<Request, "message" | "headers" | "listenMs" | "handshake">,
  ) => Promise<Reply>,
  protocolVersion: string,
): Promise<Handshake> {
  const initialize = await post({ message: initializeMessage(protocolVersion), headers: {} });
  if (!resultOf(initialize)) return { initialize };
  const headers = sessionHeaders(initialize);
  const message = rpc(undefined, "notifications/initialized");
  const notification = await post({
    message,
    headers,
    listenMs: 100,
    handshake: [initialize.request],
  });
  if (notification.status === 0 || failed(notification, "timeout") || isRedirect(notification)) {
    return { initialize, notification };
  }
  return {
    initialize,
    notification,
    session: { headers, handshake: [initialize.request, notification.request] },
  };
}

/** A request of the revision that has no handshake. */
export function statelessRequest(
  id: string | number,
  method: string,
  params: JsonObject = {},
): Pick<Request, "headers" | "message"> {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS_REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  };
  return {
    headers: { "mcp-protocol-version": STATELESS_REVISION, "mcp-method": method },
    message: rpc(id, method, { ...params, _meta }),
  };
}
