import type { Reply } from "../../model/reply.ts";
import { isRedirect, resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing, type Problem } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import { diagnosisOf } from "../../rules/evidence/causes.ts";
import { describe, failed } from "../../rules/evidence/replies.ts";
import { wrong } from "../../rules/spec/trials.ts";
import { deadStop, diagnose, NO_LIST } from "../shared/diagnose.ts";
import { readPages } from "../shared/pages.ts";
import { type Line, REQUEST_MS } from "./line.ts";
import { needsCredentials, obstacleIn } from "./obstacles.ts";
import type { Opened } from "./opening.ts";

/** What a client gets of an era's tools, and why not more. */
export interface Listing {
  list: ToolList | Missing;
  listed: true | Missing;
  problems: Problem[];
}

export function unlisted(why: Missing, problems: Problem[] = []): Listing {
  return { list: why, listed: why, problems };
}

/** Why no other request would fare better than this one, if so. */
export function standstill(reply: Reply): Missing | undefined {
  if (isRedirect(reply))
    return Missing.essential(`the URL redirects (${describe(reply)}); check the URL that answers`);
  // A gateway's 5xx on the way to the list means that no client reaches the server.
  return (reply.status < 500 ? obstacleIn(reply) : undefined) ?? deadStop(reply);
}

/** Names the cause of a request's getting no result. A want of credentials is no fault. */
export async function explain(line: Line, reply: Reply): Promise<Listing> {
  // `reachable` tells of a later reset only if the server stays down, which is not known yet.
  const isLateReset = failed(reply, "reset") && reply !== line.connection.channel.replies[0];
  const stop = !isLateReset && standstill(reply);
  if (stop) return unlisted(stop);
  const isFinal = line.halted || failed(reply, "too-large", "too-deep");
  const problem = isFinal ? diagnosisOf({ reply }) : await diagnose(line.connection, { reply });
  if (["oauth", "key", "credentials"].includes(problem.cause))
    return unlisted(needsCredentials(reply));
  if (problem.cause !== "stateless-only") return unlisted(NO_LIST, [problem]);
  // Speaking only that revision is no fault here, but refusing it too is.
  const message = `The server refuses a proper request of ${STATELESS_REVISION}`;
  return unlisted(NO_LIST, [{ ...problem, message, fix: "Mend the error that the server names." }]);
}

/** A server that went down or fell silent is for `reachable` and `response-time` to report. */
export function relapsed(reply: Reply): Listing {
  if (failed(reply, "connect", "timeout", "abandoned")) return unlisted(NO_LIST);
  const fix =
    "Look in the server's log for a crash, and for state that one request leaves to the next.";
  return unlisted(NO_LIST, [
    { ...wrong(reply, "fails, though the first was served", "the tool list"), fix },
  ]);
}

/** The pages behind a first list that has a result. */
export async function readList(line: Line, era: Opened): Promise<Listing | undefined> {
  if (!resultOf(era.listing)) return undefined;
  const { list, incomplete } = await readPages(
    era.listing,
    (cursor) => line.say(era, "next page", era.request("tools/list", { cursor })),
    line.connection.scaled(REQUEST_MS),
    era.revision === STATELESS_REVISION,
  );
  const refused = list.deadEnd?.reply && obstacleIn(list.deadEnd.reply);
  if (refused) return unlisted(refused);
  return list.cutOff
    ? { list, listed: NO_LIST, problems: [list.cutOff] }
    : { list, listed: incomplete ?? true, problems: [] };
}
