import type { Reply } from "../../model/reply.ts";
import { isToolCall, resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import { type DiscoveryFacts, isPartOfOutage, type RepliesFacts } from "../../rules/connection.ts";
import type { TimingFacts } from "../../rules/limits.ts";
import type { Era, ErasFacts } from "../../rules/spec/era.ts";
import { agreedRevisions } from "../../rules/spec/lifecycle.ts";
import type { Observation, ProbeContext } from "../client.ts";
import { NO_CREDENTIALS } from "../shared/identity.ts";
import { withHandshake, withoutHandshake } from "./eras.ts";
import { listedFacts } from "./examine.ts";
import { Line } from "./line.ts";
import { relapsed } from "./listing.ts";
import { openSession } from "./opening.ts";

export type McpFacts = ErasFacts & RepliesFacts & DiscoveryFacts & TimingFacts;

/** A list alone names no revision, so it is held to the newest. */
export function listFacts(list: ToolList | Missing): Partial<Observed<McpFacts>> {
  return { eras: [{ revision: STATELESS_REVISION, ...listedFacts(list) }] };
}

function noteOn({ revision, offers }: Era): string {
  if (revision === STATELESS_REVISION) return `Speaks the stateless revision, ${revision}.`;
  const agreed = offers instanceof Map ? agreedRevisions(offers) : [];
  const others = agreed.filter((other) => other !== revision).join(", ");
  return `Takes a handshake, and is judged there as ${revision}.${others && ` It also agreed to ${others}.`}`;
}

/** A call may take as long as it likes, and a trial's silence is its own rule's to report. */
function timingsOf(replies: Reply[]): Observed<TimingFacts>["timings"] {
  const [first, ...later] = replies
    .filter((reply) => !reply.request.provocation && !isToolCall(reply))
    .map((reply) => ({
      what: `${reply.request.message?.method}`,
      durationMs: reply.durationMs,
      limitMs: reply.request.timeoutMs,
      reply,
    }));
  return first ? [first, ...later] : Missing.essential("the server had stopped answering");
}

export async function probe(context: ProbeContext): Promise<Observation<McpFacts>> {
  const line = new Line(context);
  const opened = await openSession(line);
  await context.stage("explain");
  const { eras, listings } =
    "listing" in opened
      ? await withHandshake(context, line, opened)
      : await withoutHandshake(context, line, opened);
  if (line.relapse) listings.push(relapsed(line.relapse));

  const replies = [...context.channel.replies];
  const everyEra = listings.map(({ listed }) => listed).find((each) => each !== true) ?? true;
  const facts: Observed<McpFacts> = {
    eras,
    replies,
    listed: everyEra,
    answered: replies.some(resultOf) || everyEra,
    timings: timingsOf(replies),
    discoveryProblems: listings
      .flatMap(({ problems }) => problems)
      .filter(({ reply }) => !isPartOfOutage(reply, replies)),
  };
  const [{ list, listed }] = listings;
  const notes = eras instanceof Missing ? [] : eras.filter(({ unknown }) => !unknown).map(noteOn);
  return { facts, list, listed, credentials: NO_CREDENTIALS, notes };
}
