import type { Reply } from "../../model/reply.ts";
import { isRedirect, resultOf } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import type { AddressFacts, HostFacts } from "../../rules/address.ts";
import type { CallFacts } from "../../rules/calls.ts";
import type { DiscoveryFacts, RedirectFacts } from "../../rules/connection.ts";
import type { EnvelopeFacts, RepeatFacts, StabilityFacts } from "../../rules/consistency.ts";
import { failed, servesTools } from "../../rules/evidence/replies.ts";
import type { GateFacts } from "../../rules/gating.ts";
import type { HandshakeFacts } from "../../rules/handshake.ts";
import { type Timing, type TimingFacts, toolOf } from "../../rules/limits.ts";
import type { SignatureFacts } from "../../rules/signature.ts";
import type { CountFacts, ListFacts } from "../../rules/tool-list.ts";
import type { PrefixFacts } from "../../rules/tool-names.ts";
import { asLabelled } from "../../schema/dialect.ts";
import type { Observation, ProbeContext, Settings } from "../client.ts";
import { addressOf, tryPublicHost } from "../shared/address.ts";
import { noCalls, planCalls } from "../shared/calls.ts";
import { NO_LIST } from "../shared/diagnose.ts";
import { NO_CREDENTIALS } from "../shared/identity.ts";
import { pageOf, toolFacts } from "../shared/pages.ts";
import { RepeatWatch } from "../shared/repeats.ts";
import { makeCalls, noCallsMade, onlySuccesses } from "./calls.ts";
import { type Discovery, discover } from "./discover.ts";
import { allPages, type Exchange, exchange, LIST, post } from "./exchange.ts";
import { keysFor } from "./keys.ts";
import { namePrefix, offeredTools } from "./limits.ts";
import { securityProbes } from "./security.ts";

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

function timingOf({ reply, durationMs, limitMs }: Exchange, index: number): Timing {
  const tool = toolOf(reply);
  return {
    what: index === 0 ? "Discovery" : tool ? "A call" : "An exchange",
    tool,
    durationMs,
    limitMs,
    reply,
  };
}

/** Replies that carry another request's id, from a server that gets ids right when it is not busy. */
function crossedReplies(replies: Reply[]): Reply[] {
  const idOf = ({ request }: Reply): unknown => request.message?.id;
  const wrong = replies.filter((reply) => resultOf(reply) && reply.message?.id !== idOf(reply));
  if (wrong.some((reply) => !reply.overlapped && typeof idOf(reply) === "number")) return [];
  const sentIds = new Set<unknown>(replies.flatMap((reply) => idOf(reply) ?? []));
  const crossed = wrong.filter((reply) => sentIds.has(reply.message?.id));
  return crossed.some((reply) => typeof idOf(reply) === "number") ? wrong : [];
}

function handshakeOf(
  { first, working, failedHandshake }: Discovery,
  noList: Missing,
): HandshakeFacts["handshake"] | Missing {
  const { initialize, notification } = failedHandshake ? first : (working?.exchange ?? first);
  if (!initialize || !(failedHandshake || resultOf(initialize))) return noList;
  // Without a list, a refused notification is one more sign of whatever stopped the list.
  return { initialize, notification: working && notification };
}

export async function probe(context: ProbeContext): Promise<Observation<ConnectFacts>> {
  const { channel, settings } = context;
  const keys = keysFor(context);
  const repeats = new RepeatWatch(context);
  const discovery = await discover(context, keys, repeats);
  const { first, working, answered } = discovery;
  const noList = answered === true ? NO_LIST : answered;
  const pages = working && (await allPages(context, working.exchange, working.manner));
  const list = pages?.list;
  const listed = pages?.incomplete ?? (list?.cutOff ? NO_LIST : discovery.listed);

  await context.stage("repeat");
  // Trials and calls mean something only against a server that takes Connect's own signature.
  const proper =
    working?.manner.credentials === keys.signed && servesTools(working.exchange.reply)
      ? working
      : undefined;
  const repeated = proper
    ? await repeats.overlap((again) =>
        exchange(context, "discovery again", proper.manner, LIST, again),
      )
    : [];

  const common = await context.beginCalls(list?.tools ?? []);
  const blocked = proper ? Missing.blocked("no further exchange is served") : noList;
  const canRepeat = proper && list && !repeats.relapses.some(({ kind }) => kind === "again");
  const security = proper && securityProbes(context, keys, repeated.at(-1) ?? proper.exchange);
  const planning = canRepeat
    ? planCalls(settings, offeredTools(list.tools, settings), common, asLabelled)
    : Promise.resolve(noCalls(blocked));
  const [plan, made, publicHost] = await Promise.all([
    planning,
    canRepeat
      ? planning.then((ready) =>
          makeCalls(context, ready, {
            manner: proper.manner,
            keys,
            repeats,
            faithful: listed === true,
          }),
        )
      : noCallsMade(blocked),
    canRepeat
      ? tryPublicHost(context, (headers) => {
          const { request } = proper.exchange.replies[0] as Reply;
          return post(context, {
            ...request,
            step: "the public Host",
            headers,
            provocation: true,
            watchClose: false,
            dropTools: true,
          });
        })
      : blocked,
    security?.attempt(),
  ]);
  const uncontrolled = await security?.control(plan);
  const replies = [...channel.replies];
  const securityFacts = (await security?.finish()) ?? { trials: noList, malformed: noList };
  await context.stage("conclude");

  // Known only now, because the one answer may have gone to another client.
  const spent = !working && channel.origin.answeredOnlyOnce();
  if (spent) repeats.relapses.push({ kind: "again", reply: first.reply });
  const crossed = crossedReplies(replies);
  for (const reply of crossed) repeats.relapses.push({ kind: "crossed", reply });
  const exchanges = [first, ...repeated, ...made.exchanges];
  const timings = exchanges.map(timingOf).filter(({ reply }) => !failed(reply, "abandoned"));
  const late = timings.some(({ reply }) => failed(reply, "timeout"));
  const [firstTiming, ...laterTimings] = [...timings, ...(late ? [] : repeats.silence(replies))];

  const facts: Observed<ConnectFacts> = {
    ...listFacts(list ?? noList, settings),
    ...securityFacts,
    ...(uncontrolled ? onlySuccesses(made.facts, uncontrolled) : made.facts),
    address: addressOf(context),
    publicHost: uncontrolled ?? publicHost,
    replies,
    redirectChains: replies
      .filter((reply) => isRedirect(reply) && !reply.request.provocation)
      .map((reply) => [reply]),
    discoveryProblems: spent ? [] : [...discovery.problems, ...(list?.cutOff ? [list.cutOff] : [])],
    answered,
    listed,
    timings: firstTiming ? [firstTiming, ...laterTimings] : noList,
    handshake: spent ? noList : handshakeOf(discovery, noList),
    envelopes: replies.filter(
      (reply) => !crossed.includes(reply) && (resultOf(reply) || !reply.request.provocation),
    ),
    repeats: repeats.fact(blocked),
    firstPages: [...(working ? [working.exchange] : []), ...repeated].map(({ reply }) =>
      pageOf(reply),
    ),
    refusedSignature: discovery.refusedSignature,
    unsignedList:
      working?.manner.credentials === NO_CREDENTIALS ? working.exchange.reply : undefined,
  };
  return {
    facts,
    list: list ?? noList,
    listed,
    credentials: working?.manner.credentials ?? keys.signed,
  };
}
