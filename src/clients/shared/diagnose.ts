import type { Reply, Request } from "../../model/reply.ts";
import { ACCEPT_BOTH, errorOf, isRedirect } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { isUnreachable } from "../../rules/connection.ts";
import { type Diagnosis, diagnosisOf } from "../../rules/evidence/causes.ts";
import { failed, isFirewall, isHtml, unprovenBy } from "../../rules/evidence/replies.ts";
import type { Symptoms } from "../../rules/evidence/symptoms.ts";
import type { Connection } from "../client.ts";
import { statelessRequest } from "./handshake.ts";

const SIDE_REQUEST_MS = 3000;

export const NO_LIST = Missing.blocked("the client gets no tool list");

/** Why nothing more is worth sending after this reply to a discovery, if so. */
export function deadStop(reply: Reply): Missing | undefined {
  if (reply.status === 429 || failed(reply, "abandoned"))
    return Missing.essential(unprovenBy(reply));
  return isUnreachable(reply) || failed(reply, "timeout") || isRedirect(reply)
    ? NO_LIST
    : undefined;
}

/** Finds out why a discovery failed, with up to four more requests to the same origin. */
export async function diagnose(
  { channel, scaled }: Connection,
  symptoms: Symptoms,
): Promise<Diagnosis> {
  const { reply } = symptoms;
  const url = new URL(reply.request.url);
  const send = (step: string, change: Partial<Request>): Promise<Reply> =>
    channel.send({
      ...reply.request,
      step,
      provocation: true,
      alone: false,
      timeoutMs: scaled(SIDE_REQUEST_MS),
      ...change,
    });

  async function oldTransportAt(path: string): Promise<Reply | undefined> {
    const stream = await send("look for the old HTTP+SSE transport", {
      url: new URL(path, url).href,
      method: "GET",
      message: undefined,
      headers: { accept: "text/event-stream" },
      listenMs: 300,
    });
    return stream.events.some(({ event }) => event === "endpoint") ? stream : undefined;
  }

  async function atDefaultPath(): Promise<Reply | undefined> {
    if (url.pathname === "/mcp") return undefined;
    const other = await send("try /mcp", { url: new URL("/mcp", url).href });
    const answers = other.message?.jsonrpc || other.status === 401 || other.status === 406;
    return answers && other.status !== 404 && other.status !== 405 ? other : undefined;
  }

  function asStateless(): Promise<Reply> {
    const { headers, message } = statelessRequest(1, "server/discover");
    return send("try the stateless revision", {
      message,
      headers: { ...reply.request.headers, accept: ACCEPT_BOTH, ...headers },
    });
  }

  const looksAbsent =
    !isFirewall(reply) &&
    ([202, 404, 405].includes(reply.status) ||
      (isHtml(reply) && ![401, 403].includes(reply.status) && reply.status < 500));
  const [here, beside, other, stateless] = await Promise.all([
    looksAbsent || reply.status === 400 ? oldTransportAt(url.href) : undefined,
    looksAbsent && url.pathname !== "/sse" ? oldTransportAt("/sse") : undefined,
    looksAbsent ? atDefaultPath() : undefined,
    errorOf(reply) && reply.status !== 401 ? asStateless() : undefined,
  ]);
  // A server with both transports has only been given the wrong path.
  return diagnosisOf({
    ...symptoms,
    oldTransport: other ? undefined : (here ?? beside),
    atDefaultPath: other,
    stateless,
  });
}
