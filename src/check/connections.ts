import type { Connection } from "../clients/client.ts";
import { sessionHeaders } from "../clients/shared/handshake.ts";
import type { CheckOptions } from "../model/options.ts";
import type { Credentials } from "../model/reply.ts";
import { isSuccess } from "../model/rpc.ts";
import { createWire, type Wire } from "../wire/wire.ts";
import { headersFor } from "./settings.ts";
import type { Target } from "./targets.ts";

const DEFAULT_CONCURRENCY = 6;
const DELETE_MS = 1000;

export function openWire({
  concurrency = DEFAULT_CONCURRENCY,
  timeScale = 1,
  proxy,
  signal,
}: CheckOptions): Wire {
  signal?.throwIfAborted();
  return createWire({ concurrency, timeScale, proxy, signal });
}

export function connectionTo(
  { url, client, settings }: Target,
  wire: Wire,
  { timeScale = 1 }: CheckOptions,
): Connection {
  const channel = wire.channel(
    url,
    headersFor(client, settings),
    settings.concurrency ?? DEFAULT_CONCURRENCY,
  );
  return { url, channel, settings, scaled: (ms) => ms * timeScale };
}

/** Deletes every session that the server opened for us. `fallback` speaks for a provocation that opened one. */
export async function closeSessions(
  { channel }: Connection,
  fallback?: Credentials,
): Promise<void> {
  const deleted = channel.replies.filter(
    (reply) => reply.request.method === "DELETE" && isSuccess(reply),
  );
  const seen = new Set(deleted.map(({ request }) => request.headers["mcp-session-id"]));
  const openers = channel.replies.filter(({ headers, request }) => {
    const id = headers["mcp-session-id"];
    return id && id !== request.headers["mcp-session-id"] && !seen.has(id) && seen.add(id);
  });
  await Promise.all(
    openers.map((opener) => {
      const { url, headers, credentials, provocation } = opener.request;
      const { host: _host, origin: _origin, ...usual } = headers;
      return channel.send({
        step: "delete a session",
        url,
        method: "DELETE",
        headers: { ...usual, ...sessionHeaders(opener) },
        credentials: (provocation && fallback) || credentials,
        timeoutMs: DELETE_MS,
        listenMs: 50,
        provocation: true,
      });
    }),
  );
}
