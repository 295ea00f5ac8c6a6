import type { JsonObject } from "../../model/json.ts";
import type { Credentials, Reply, Request } from "../../model/reply.ts";
import { ACCEPT_BOTH, resultOf, rpc } from "../../model/rpc.ts";
import { isMislabelled } from "../../rules/evidence/symptoms.ts";
import type { Connection } from "../client.ts";
import { type Handshake, type Session, shakeHands } from "../shared/handshake.ts";
import { USER_AGENT } from "../shared/identity.ts";
import { readPages } from "../shared/pages.ts";
import { ACCEPTED_VERSIONS, ASKED_VERSION, LIMITS } from "./limits.ts";

export const REQUEST_ID = 2;
export const LIST = rpc(REQUEST_ID, "tools/list");

/** How the server is spoken to: as Connect does, unless discovery showed that only another way works. */
export interface Manner {
  credentials: Credentials;
  skipHandshake?: boolean;
}

/** A fresh handshake and the one request that follows it. */
export interface Exchange extends Partial<Handshake> {
  /** The reply to the request, or to the step before it that failed. */
  reply: Reply;
  replies: Reply[];
  durationMs: number;
  limitMs: number;
}

/** One POST with the headers that all of Connect's have. */
export function post(
  { url, channel, scaled }: Connection,
  request: Partial<Request> & Pick<Request, "step" | "credentials">,
): Promise<Reply> {
  const headers = { accept: ACCEPT_BOTH, "user-agent": USER_AGENT, ...request.headers };
  return channel.send({
    url: url.href,
    timeoutMs: scaled(LIMITS.discoveryMs),
    ...request,
    headers,
  });
}

/** `options.timeoutMs` covers the three requests together. */
export async function exchange(
  connection: Connection,
  step: string,
  { credentials, skipHandshake }: Manner,
  message: JsonObject,
  options: Partial<Request> = {},
): Promise<Exchange> {
  const limitMs =
    options.timeoutMs ??
    connection.scaled(message.method === "tools/call" ? LIMITS.callMs : LIMITS.discoveryMs);
  const replies: Reply[] = [];
  let durationMs = 0;

  async function send(request: Partial<Request>): Promise<Reply> {
    // The grace for a stream to close is spent once.
    const watchClose =
      options.watchClose && !connection.channel.replies.some(({ leftOpen }) => leftOpen);
    const timeoutMs = Math.max(1, limitMs - durationMs);
    const reply = await post(connection, {
      ...options,
      ...request,
      step,
      credentials,
      watchClose,
      timeoutMs,
    });
    replies.push(reply);
    durationMs += reply.durationMs;
    return reply;
  }

  const handshake = skipHandshake
    ? undefined
    : await shakeHands((request) => send({ ...request, once: false }), ASKED_VERSION);
  const session: Session | undefined = handshake ? handshake.session : { headers: {} };
  if (session) await send({ ...session, message });
  return { ...handshake, session, reply: replies.at(-1) as Reply, replies, durationMs, limitMs };
}

/** The request itself, and not only its handshake, got a result. */
export function succeeded({ session, reply }: Exchange): boolean {
  return session !== undefined && resultOf(reply) !== undefined;
}

export function mislabelledReply({ replies }: Exchange): Reply | undefined {
  return replies.find((reply) => resultOf(reply) && isMislabelled(reply));
}

/** Why Connect could not use an exchange that succeeded here, if so. */
export function unusable(sent: Exchange): string | undefined {
  if (mislabelledReply(sent)) return "the body is not what its Content-Type says";
  const version = sent.initialize && resultOf(sent.initialize)?.protocolVersion;
  return ACCEPTED_VERSIONS.some((accepted) => accepted === version)
    ? undefined
    : "no accepted protocol version was negotiated";
}

/** The rest of a list, read in the session of its first page. */
export function allPages(
  connection: Connection,
  { session, reply }: Exchange,
  { credentials }: Manner,
): ReturnType<typeof readPages> {
  let id = REQUEST_ID;
  const fetchPage = (cursor: unknown): Promise<Reply> =>
    post(connection, {
      ...session,
      step: "next page",
      credentials,
      message: rpc(++id, "tools/list", { cursor }),
      retryAlone: true,
    });
  return readPages(reply, fetchPage, connection.scaled(LIMITS.discoveryMs));
}
