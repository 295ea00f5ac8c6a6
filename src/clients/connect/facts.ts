import type { Reply } from "../../model/reply.ts";
import { isRedirect, resultOf } from "../../model/rpc.ts";
import type { Missing, Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import type { AddressFacts, HostFacts } from "../../rules/address.ts";
import type { CallFacts } from "../../rules/calls.ts";
import type { DiscoveryFacts, RedirectFacts } from "../../rules/connection.ts";
import type { EnvelopeFacts, RepeatFacts, StabilityFacts } from "../../rules/consistency.ts";
import type { GateFacts } from "../../rules/gating.ts";
import type { HandshakeFacts } from "../../rules/handshake.ts";
import { type Timing, type TimingFacts, toolOf } from "../../rules/limits.ts";
import type { SignatureFacts } from "../../rules/signature.ts";
import type { CountFacts, ListFacts } from "../../rules/tool-list.ts";
import type { PrefixFacts } from "../../rules/tool-names.ts";
import type { Settings } from "../client.ts";
import { toolFacts } from "../shared/pages.ts";
import type { Discovery } from "./discover.ts";
import type { Exchange } from "./exchange.ts";
import { namePrefix } from "./limits.ts";

type OfflineFacts = ListFacts & PrefixFacts & CountFacts;

export type ConnectFacts = OfflineFacts &
  AddressFacts &
  HostFacts &
  RedirectFacts &
  DiscoveryFacts &
  TimingFacts &
  HandshakeFacts &
  EnvelopeFacts &
  RepeatFacts &
  StabilityFacts &
  SignatureFacts &
  GateFacts &
  CallFacts;

export function listFacts(list: ToolList | Missing, settings: Settings): Observed<OfflineFacts> {
  const facts = toolFacts(list);
  return { ...facts, counted: facts.tools, prefix: namePrefix(settings) };
}

export function timingOf({ reply, durationMs, limitMs }: Exchange, index: number): Timing {
  const tool = toolOf(reply);
  const what = index === 0 ? "Discovery" : tool ? "A call" : "An exchange";
  return { what, tool, durationMs, limitMs, reply };
}

export function handshakeOf({
  first,
  working,
  failedHandshake,
}: Discovery): HandshakeFacts["handshake"] | undefined {
  const { initialize, notification } = failedHandshake ? first : (working?.exchange ?? first);
  if (!initialize || !(failedHandshake || resultOf(initialize))) return undefined;
  // Without a list, a refused notification is one more sign of whatever stopped the list.
  return { initialize, notification: working && notification };
}

/** Replies that carry another request's id, from a server that gets ids right when it is not busy. */
export function crossedReplies(replies: Reply[]): Reply[] {
  const idOf = ({ request }: Reply): unknown => request.message?.id;
  const wrong = replies.filter((reply) => resultOf(reply) && reply.message?.id !== idOf(reply));
  if (wrong.some((reply) => !reply.overlapped && typeof idOf(reply) === "number")) return [];
  const sentIds = new Set<unknown>(replies.flatMap((reply) => idOf(reply) ?? []));
  const crossed = wrong.filter((reply) => sentIds.has(reply.message?.id));
  return crossed.some((reply) => typeof idOf(reply) === "number") ? wrong : [];
}

/** What all the replies show. How a provocation is refused is not Connect's concern. */
export function replyFacts(
  replies: Reply[],
  crossed: Reply[],
): Pick<ConnectFacts, "replies" | "redirectChains" | "envelopes"> {
  const relevant = replies.filter((reply) => resultOf(reply) || !reply.request.provocation);
  return {
    replies,
    redirectChains: relevant.filter(isRedirect).map((reply) => [reply]),
    envelopes: relevant.filter((reply) => !crossed.includes(reply)),
  };
}
