import type { Reply } from "../../model/reply.ts";
import { resultOf } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import type { HostFacts, SecretPathFacts } from "../../rules/address.ts";
import type { DemandFacts } from "../../rules/bare-request.ts";
import type { CallFacts } from "../../rules/calls.ts";
import type { DiscoveryFacts, RedirectFacts } from "../../rules/connection.ts";
import type { EnvelopeFacts, RepeatFacts, StabilityFacts } from "../../rules/consistency.ts";
import { failed, servesTools } from "../../rules/evidence/replies.ts";
import {
  type FirstListFacts,
  type PayloadFacts,
  type Timing,
  type TimingFacts,
  toolOf,
} from "../../rules/limits.ts";
import type { CountFacts, ListFacts, ToolFacts } from "../../rules/tool-list.ts";
import { pageOf, toolFacts } from "../shared/pages.ts";
import { keptTools } from "./limits.ts";
import type { Sent } from "./request.ts";

type OfflineFacts = ListFacts & ToolFacts & CountFacts;

export type ConstructFacts = OfflineFacts &
  SecretPathFacts &
  HostFacts &
  RedirectFacts &
  DiscoveryFacts &
  DemandFacts &
  PayloadFacts &
  FirstListFacts &
  TimingFacts &
  EnvelopeFacts &
  RepeatFacts &
  StabilityFacts &
  CallFacts;

export function listFacts(list: ToolList | Missing): Observed<OfflineFacts> {
  const facts = toolFacts(list);
  const isEmpty = list instanceof Missing || facts.tools instanceof Missing;
  return { ...facts, counted: isEmpty ? facts.tools : keptTools(list.pages[0]) };
}

export function timingOf({ reply, durationMs }: Sent, limitMs: number): Timing {
  return {
    what: `${reply.request.message?.method}`,
    tool: toolOf(reply),
    durationMs,
    limitMs,
    reply,
  };
}

/** A list or a result, or the start of one that never ended. */
export function carriesPayload(reply: Reply): boolean {
  return (
    resultOf(reply) !== undefined || (reply.status === 200 && failed(reply, "too-large", "timeout"))
  );
}

/** What the replies to lists and calls show. */
export function replyFacts(
  replies: Reply[],
): Pick<ConstructFacts, "payloads" | "envelopes" | "firstPages"> {
  return {
    payloads: replies.filter(carriesPayload),
    envelopes: replies,
    firstPages: replies.filter(servesTools).map(pageOf),
  };
}
