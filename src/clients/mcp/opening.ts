import { isObject } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { errorOf, resultOf, rpc, STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { errorText } from "../../rules/evidence/replies.ts";
import { HANDSHAKE_REVISIONS, handshakeRevision, type Revision } from "../../rules/spec/era.ts";
import { versionIn } from "../../rules/spec/lifecycle.ts";
import { CODES, hasCode } from "../../rules/spec/trials.ts";
import { shakeHands, statelessRequest } from "../shared/handshake.ts";
import type { Line, Outline, Voice } from "./line.ts";
import { obstacleIn } from "./obstacles.ts";

/** An era that the server speaks, as far as its first tool list. */
export interface Opened extends Voice {
  revision: Revision;
  opening: Reply;
  /** The reply to `tools/list`, or to the step before it that failed. */
  listing: Reply;
}

export interface OpenedSession extends Opened {
  notification: Reply;
  offers: Map<string, Reply>;
}

/** The versions that a discovery or a refusal names. */
export function claimedVersions(reply: Reply): unknown[] | undefined {
  const data = errorOf(reply)?.data;
  const claimed = isObject(data) ? data.supported : resultOf(reply)?.supportedVersions;
  return Array.isArray(claimed) ? claimed : undefined;
}

/** Some servers answer a newer version than theirs with an error, in place of an offer. */
function mayAccept(revision: string, refusal: Reply): boolean {
  const claimed = claimedVersions(refusal);
  if (claimed) return claimed.includes(revision);
  if (!errorOf(refusal) || obstacleIn(refusal) || hasCode(refusal, CODES.headerMismatch))
    return false;
  const words = errorText(refusal);
  return /version/i.test(words) && !words.includes(STATELESS_REVISION) && !words.includes("_meta");
}

/** Gives the first refusal if the server takes no handshake. */
export async function openSession(
  line: Line,
  revisions: readonly string[] = HANDSHAKE_REVISIONS,
): Promise<OpenedSession | Reply> {
  const offers = new Map<string, Reply>();
  let refusal: Reply | undefined;
  for (const asked of revisions) {
    if (refusal && (line.halted || !mayAccept(asked, refusal))) continue;
    const { initialize, notification, session } = await shakeHands(
      (outline) =>
        line.send(
          outline.handshake ? "the initialized notification" : "the initialize request",
          outline,
        ),
      asked,
    );
    offers.set(asked, initialize);
    refusal ??= initialize;
    if (!notification) continue;
    const voice: Voice = {
      request: (method, params, id = line.nextId()) => ({
        ...session,
        message: rpc(id, method, params),
      }),
      replies: [initialize, notification],
    };
    const listing = session ? await firstList(line, voice) : notification;
    // A version that does not exist is held to the least that any revision asks.
    const revision = handshakeRevision(versionIn(initialize)) ?? "2024-11-05";
    return { ...voice, revision, opening: initialize, notification, listing, offers };
  }
  return refusal as Reply;
}

/** A server may end a session at any time, such as while the other clients were at work. */
export async function resume(line: Line, era: OpenedSession): Promise<OpenedSession> {
  const list = { ...era.request("tools/list", undefined, `${line.nextId()}`), dropTools: true };
  const again = await line.say(era, "a second tools/list (with a string id)", list);
  const renewed =
    again.status === 404 && (await openSession(line, [...era.offers.keys()].slice(-1)));
  if (!renewed || !("listing" in renewed)) {
    line.rely(again);
    return era;
  }
  line.rely(renewed.listing);
  const offers = new Map([...era.offers, ...renewed.offers]);
  return { ...renewed, offers, replies: [...era.replies, ...renewed.replies] };
}

function firstList(line: Line, voice: Voice): Promise<Reply> {
  return line.say(voice, "tools/list", { ...voice.request("tools/list"), watchClose: true });
}

/** A server of the handshake era may serve or refuse anything, but not in these words. */
function isStateless(reply: Reply): boolean {
  const result = resultOf(reply) ?? {};
  return (
    "resultType" in result ||
    "cacheScope" in result ||
    claimedVersions(reply)?.includes(STATELESS_REVISION) ||
    hasCode(reply, CODES.headerMismatch, CODES.missingCapability)
  );
}

/**
 * Gives nothing if the server does not speak the stateless revision, or the reason if that cannot be
 * told. After a handshake these requests are trials, since an older server may ignore them.
 */
export async function openStateless(line: Line): Promise<Opened | Missing | undefined> {
  const voice: Voice = {
    request: (method, params, id = line.nextId()) => statelessRequest(id, method, params),
    replies: [],
  };
  const ask = (step: string, outline: Outline): Promise<Reply | Missing> =>
    line.witness
      ? line.trial(voice, step, outline)
      : line.say(voice, step, outline).then((reply) => obstacleIn(reply) ?? reply);

  const opening = await ask("server/discover", voice.request("server/discover"));
  if (opening instanceof Missing) return opening;
  if (!isStateless(opening)) {
    if (opening.status === 0) return undefined;
    const list = await ask("tools/list with no handshake", {
      ...voice.request("tools/list"),
      dropTools: true,
    });
    if (list instanceof Missing) return list;
    if (!isStateless(list)) return undefined;
  }
  return { ...voice, revision: STATELESS_REVISION, opening, listing: await firstList(line, voice) };
}
