import type { Headers, Reply } from "../../model/reply.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { Tool } from "../../model/tool.ts";
import { servesTools } from "../../rules/evidence/replies.ts";
import { asLabelled } from "../../schema/dialect.ts";
import type { Observation, ProbeContext } from "../client.ts";
import { addressOf, tryPublicHost } from "../shared/address.ts";
import { planCalls } from "../shared/calls.ts";
import { NO_LIST } from "../shared/diagnose.ts";
import { pageOf } from "../shared/pages.ts";
import { RepeatWatch } from "../shared/repeats.ts";
import { type Caller, makeCalls, noCallsMade, onlySuccesses } from "./calls.ts";
import { discover } from "./discover.ts";
import { allPages, type Exchange, exchange, LIST, post } from "./exchange.ts";
import {
  type ConnectFacts,
  crossedReplies,
  handshakeOf,
  listFacts,
  replyFacts,
  timingOf,
} from "./facts.ts";
import { keysFor } from "./keys.ts";
import { offeredTools } from "./limits.ts";
import { type SecurityFacts, securityProbes } from "./security.ts";

interface Probed {
  facts: SecurityFacts &
    Observed<Pick<ConnectFacts, "publicHost" | "calls" | "gate" | "memberCalls">>;
  calls: Exchange[];
  /** Up to the requests that may crash the server. */
  replies: Reply[];
}

const NO_FURTHER_EXCHANGE = Missing.blocked("no further exchange is served");

/** The signature trials, the public Host and the calls, all between `control` and a later proper request. */
async function probeFurther(
  context: ProbeContext,
  control: Exchange,
  tools: Tool[],
  common: Set<string>,
  caller: Caller,
): Promise<Probed> {
  const { settings, channel } = context;
  const security = securityProbes(context, caller.keys, control);
  const opening = (control.replies[0] as Reply).request;
  const asHost = (headers: Headers): Promise<Reply> =>
    post(context, {
      ...opening,
      step: "the public Host",
      headers,
      provocation: true,
      alone: false,
      watchClose: false,
      dropTools: true,
    });

  // The trials need no new exchange, so they can run on a server that allows only one.
  const { spent } = caller.repeats;
  const planning = spent
    ? undefined
    : planCalls(settings, offeredTools(tools, settings), common, asLabelled);
  const [plan, made, publicHost] = await Promise.all([
    planning,
    planning?.then((ready) => makeCalls(context, ready, caller)) ??
      noCallsMade(NO_FURTHER_EXCHANGE),
    spent ? NO_FURTHER_EXCHANGE : tryPublicHost(context, asHost),
    security.attempt(),
  ]);
  const uncontrolled = await security.control(plan?.harmless ?? NO_FURTHER_EXCHANGE);
  const replies = [...channel.replies];
  const facts = {
    ...(uncontrolled ? onlySuccesses(made.facts, uncontrolled) : made.facts),
    ...(await security.finish()),
    publicHost: uncontrolled ?? publicHost,
  };
  return { facts, calls: made.exchanges, replies };
}

function notProbed(why: Missing, replies: Reply[]): Probed {
  return {
    facts: { ...noCallsMade(why).facts, trials: why, malformed: why, publicHost: why },
    calls: [],
    replies,
  };
}

export async function probe(context: ProbeContext): Promise<Observation<ConnectFacts>> {
  const { channel, settings } = context;
  const keys = keysFor(context);
  const repeats = new RepeatWatch(context);
  const discovery = await discover(context, keys, repeats);
  const { first, working, answered } = discovery;
  const noList = answered === true ? NO_LIST : answered;
  const { list, incomplete } = working
    ? await allPages(context, working.exchange, working.manner)
    : {};
  const listed = incomplete ?? (list?.cutOff ? NO_LIST : discovery.listed);

  await context.stage("repeat");
  // Trials and calls mean something only against a server that takes Connect's own signature.
  const isProper =
    working?.manner.credentials === keys.signed && servesTools(working.exchange.reply);
  const repeated = isProper
    ? await repeats.overlap((again) =>
        exchange(context, "discovery again", working.manner, LIST, again),
      )
    : [];
  const lists = working ? [working.exchange, ...repeated] : [];

  const tools = list?.tools ?? [];
  const common = await context.beginCalls(tools);
  const caller = { keys, repeats, faithful: listed === true };
  const {
    facts: further,
    calls,
    replies,
  } = isProper
    ? await probeFurther(context, lists.at(-1) as Exchange, tools, common, {
        ...caller,
        manner: working.manner,
      })
    : notProbed(noList, [...channel.replies]);
  await context.stage("conclude");

  // Known only now, because the one answer may have gone to another client.
  const answeredOnce = !working && channel.origin.answeredOnlyOnce();
  if (answeredOnce) repeats.relapses.push({ kind: "again", reply: first.reply });
  const crossed = crossedReplies(replies);
  for (const reply of crossed) repeats.relapses.push({ kind: "crossed", reply });

  const facts: Observed<ConnectFacts> = {
    ...listFacts(list ?? noList, settings),
    ...replyFacts(replies, crossed),
    ...further,
    address: addressOf(context),
    discoveryProblems: answeredOnce ? [] : discovery.problems.concat(list?.cutOff ?? []),
    handshake: (!answeredOnce && handshakeOf(discovery)) || noList,
    answered,
    listed,
    timings: repeats.timings([first, ...repeated, ...calls].map(timingOf), replies) ?? noList,
    repeats: repeats.fact(noList),
    firstPages: lists.map(({ reply }) => pageOf(reply)),
    refusedSignature: discovery.refusedSignature,
    unsignedList: discovery.unsignedList,
  };
  return {
    facts,
    list: list ?? noList,
    listed,
    credentials: working?.manner.credentials ?? keys.signed,
  };
}
