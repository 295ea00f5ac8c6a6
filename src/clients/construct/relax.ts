import type { Headers, Reply } from "../../model/reply.ts";
import { ACCEPT_BOTH, resultOf } from "../../model/rpc.ts";
import type { Demands } from "../../rules/bare-request.ts";
import { wantsSession } from "../../rules/evidence/replies.ts";
import type { Symptoms } from "../../rules/evidence/symptoms.ts";
import { type Session, shakeHands } from "../shared/handshake.ts";
import { NO_CREDENTIALS, USER_AGENT } from "../shared/identity.ts";
import type { Post, Sent } from "./request.ts";

const ACCEPT_FORMS = ["*/*", "application/json", ACCEPT_BOTH];
const VERSION = "2025-06-18";

export interface Relaxation {
  demands: Demands;
  /** The least relaxed request that was served. */
  working?: { session: Session; sent: Sent };
  /** The refusal that no demand explains, if there is one. */
  symptoms?: Symptoms;
}

const isServed = (sent: Sent): boolean => resultOf(sent.reply) !== undefined;

function without(headers: Headers, name: string): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([key]) => key !== name));
}

/** Adds what other clients send until the list is served, then takes away all that was not needed. */
export async function relax(post: Post, refusal: Reply): Promise<Relaxation> {
  const attempt = (session: Session): Promise<Sent> => {
    const step = `relaxed: with ${Object.keys(session.headers).join(", ") || "a handshake"}`;
    return post(step, { ...session, alone: true, provocation: true });
  };
  const generous = { accept: ACCEPT_BOTH, "user-agent": USER_AGENT };

  let session: Session = { headers: { accept: ACCEPT_BOTH } };
  let sent = await attempt(session);
  const withAccept = sent.reply;
  if (!isServed(sent)) {
    session = { headers: { ...generous, "mcp-protocol-version": VERSION } };
    sent = await attempt(session);
  }
  const beforeHandshake = sent.reply;
  if (!isServed(sent)) {
    const handshake = await shakeHands(async (request) => {
      const headers = { ...generous, ...request.headers };
      return (
        await post("relaxed: handshake", { ...request, headers, alone: true, provocation: true })
      ).reply;
    }, VERSION);
    if (!handshake.session) return unserved(post, refusal, withAccept);
    session = { ...handshake.session, headers: { ...generous, ...handshake.session.headers } };
    sent = await attempt(session);
    if (!isServed(sent)) return unserved(post, refusal, withAccept, sent.reply);
  }

  /** Drops a header for good if the list is served without it, or else gives the refusal. */
  async function refusalWithout(name: string): Promise<Reply | undefined> {
    if (!(name in session.headers)) return undefined;
    const leaner = { ...session, headers: without(session.headers, name) };
    const trial = await attempt(leaner);
    if (!isServed(trial)) return trial.reply;
    [session, sent] = [leaner, trial];
    return undefined;
  }

  const demands: Demands = {};
  const blocked = await refusalWithout("user-agent");
  const unversioned = session.handshake ? undefined : await refusalWithout("mcp-protocol-version");
  if (unversioned) demands.state = { refusal: unversioned, needs: "a protocol version header" };
  if (session.handshake) {
    const needs =
      "mcp-session-id" in session.headers ? "a handshake and its session id" : "a handshake";
    demands.state = {
      refusal: blocked
        ? beforeHandshake
        : withAccept.status === refusal.status
          ? refusal
          : withAccept,
      needs,
    };
  }
  const unaccepting = await refusalWithout("accept");
  if (unaccepting) {
    const tried = [];
    for (const accept of ACCEPT_FORMS) {
      const form = { ...session, headers: { ...session.headers, accept } };
      tried.push({
        accept,
        session: form,
        sent: accept === ACCEPT_BOTH ? sent : await attempt(form),
      });
    }
    const served = tried.filter((each) => isServed(each.sent));
    demands.accept = {
      refusal: unaccepting.status === refusal.status ? refusal : unaccepting,
      workingForms: served.map(({ accept }) => accept),
    };
    ({ session, sent } = served.find((each) => each.sent.reply.format === "json") ?? {
      session,
      sent,
    });
  }
  const symptoms = blocked && {
    reply: blocked.status === refusal.status ? refusal : blocked,
    needsUserAgent: true,
  };
  return { demands, working: { session, sent }, symptoms };
}

/** Nothing was served, so the refusals' own words are all there is to go on. */
async function unserved(
  post: Post,
  refusal: Reply,
  withAccept: Reply,
  inSession?: Reply,
): Promise<Relaxation> {
  const demands: Demands = {};
  if (refusal.status === 406 && withAccept.status !== 406)
    demands.accept = { refusal, workingForms: [ACCEPT_BOTH] };
  const reply = demands.accept ? withAccept : refusal;

  if (wantsSession(reply)) {
    demands.state = { refusal: reply, needs: "a handshake and its session id" };
    return {
      demands,
      symptoms: inSession && !wantsSession(inSession) ? { reply: inSession } : undefined,
    };
  }
  if (reply.status !== 401 && reply.status !== 403) return { demands, symptoms: { reply } };
  const change = {
    headers: { accept: ACCEPT_BOTH },
    credentials: NO_CREDENTIALS,
    alone: true,
    provocation: true,
  };
  const tokenless = await post("relaxed: without the call token", change);
  return { demands, symptoms: { reply, refusesBearer: isServed(tokenless) } };
}
