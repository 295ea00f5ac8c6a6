import type { Reply } from "../../model/reply.ts";
import { resultOf, rpc } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import type { HostFacts, SecretPathFacts } from "../../rules/address.ts";
import type { DemandFacts } from "../../rules/bare-request.ts";
import type { CallFacts } from "../../rules/calls.ts";
import type { DiscoveryFacts, RedirectFacts } from "../../rules/connection.ts";
import type { EnvelopeFacts, RepeatFacts, StabilityFacts } from "../../rules/consistency.ts";
import { failed, servesTools, telling } from "../../rules/evidence/replies.ts";
import {
  type FirstListFacts,
  type PayloadFacts,
  type Timing,
  type TimingFacts,
  toolOf,
} from "../../rules/limits.ts";
import type { CountFacts, ListFacts, ToolFacts } from "../../rules/tool-list.ts";
import { always2020 } from "../../schema/dialect.ts";
import { secretSegments, withAlteredSecret } from "../../url/secret-segment.ts";
import type { Observation, ProbeContext } from "../client.ts";
import { addressOf, tryPublicHost } from "../shared/address.ts";
import { noCalls, planCalls } from "../shared/calls.ts";
import { NO_LIST } from "../shared/diagnose.ts";
import { pageOf, readPages, toolFacts } from "../shared/pages.ts";
import { RepeatWatch } from "../shared/repeats.ts";
import { makeCalls } from "./calls.ts";
import { discover } from "./discover.ts";
import { callableTools, keptTools, LIMITS } from "./limits.ts";
import { callToken, createPoster, ID, type Post, type Sent } from "./request.ts";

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
  if (list instanceof Missing || facts.tools instanceof Missing)
    return { ...facts, counted: facts.tools };
  return { ...facts, counted: keptTools(list.pages[0]) };
}

/** A list or a result, or the start of one that never ended. */
function carriesPayload(reply: Reply): boolean {
  return (
    resultOf(reply) !== undefined || (reply.status === 200 && failed(reply, "too-large", "timeout"))
  );
}

export async function probe(context: ProbeContext): Promise<Observation<ConstructFacts>> {
  const { url, channel, settings, scaled } = context;
  const poster = createPoster(context);
  const repeats = new RepeatWatch(context);
  const { first, working, answered, demands, problems, ...discovery } = await discover(
    context,
    poster.post,
    repeats,
  );
  const noList = answered === true ? NO_LIST : answered;
  const post: Post = (step, change) =>
    poster.post(step, {
      ...working?.session,
      ...change,
      headers: { ...working?.session.headers, ...change?.headers },
    });

  const fetchPage = async (cursor: unknown): Promise<Reply> =>
    (
      await post("next page", {
        message: rpc(ID, "tools/list", { cursor }),
        retryAlone: true,
        provocation: true,
      })
    ).reply;
  const pages =
    working && (await readPages(working.sent.reply, fetchPage, scaled(LIMITS.requestMs)));
  const list = pages?.list;
  const listed = pages?.incomplete ?? discovery.listed;

  await context.stage("repeat");
  const hasTools = working !== undefined && servesTools(working.sent.reply);
  // Within one session, two requests with the same id would be our fault.
  const repeated =
    hasTools && !working.session.handshake
      ? await repeats.overlap((again) => post("tools/list again", again))
      : [];

  const common = await context.beginCalls(list?.tools ?? []);
  const usable = hasTools && list && !repeats.relapses.some(({ kind }) => kind === "again");
  const blocked = working ? Missing.blocked("no further request is served") : noList;
  const aside = async (step: string, change: Parameters<Post>[1]): Promise<Reply> =>
    (
      await post(step, {
        provocation: true,
        dropTools: true,
        alone: !!working?.session.handshake,
        ...change,
      })
    ).reply;
  const [alteredPath, publicHost, made] = await Promise.all([
    usable && secretSegments(url).length > 0
      ? aside("an altered secret", { url: withAlteredSecret(url).href }).then(telling)
      : blocked,
    usable ? tryPublicHost(context, (headers) => aside("the public Host", { headers })) : blocked,
    (usable
      ? planCalls(settings, callableTools(list.pages[0]), common, always2020)
      : Promise.resolve(noCalls(blocked))
    ).then((plan) => makeCalls(plan, post, repeats, listed === true)),
  ]);
  const replies = [...channel.replies];
  await context.stage("conclude");

  const evidence = [...new Set([first, working?.sent ?? first, ...repeated, ...made.sent])];
  const timing = ({ reply, durationMs }: Sent, limitMs = LIMITS.requestMs): Timing => ({
    what: `${reply.request.message?.method}`,
    tool: toolOf(reply),
    durationMs,
    limitMs: scaled(limitMs),
    reply,
  });
  const timings = evidence
    .filter(({ reply }) => !failed(reply, "abandoned"))
    .map((sent) => timing(sent));
  const late = timings.some(({ reply }) => failed(reply, "timeout"));
  const [firstTiming, ...laterTimings] = [...timings, ...(late ? [] : repeats.silence(replies))];
  const payloads = evidence.map(({ reply }) => reply).filter(carriesPayload);
  const tooLarge = failed(first.reply, "too-large") && first.reply.status === 200;

  const facts: Observed<ConstructFacts> = {
    ...listFacts(list ?? noList),
    address: addressOf(context),
    alteredPath,
    publicHost,
    replies,
    redirectChains: poster.sent.map(({ chain }) => chain),
    discoveryProblems: tooLarge ? [] : problems,
    answered,
    listed,
    demands,
    payloads,
    firstList: working ? timing(working.sent, LIMITS.firstListMs) : noList,
    timings: firstTiming ? [firstTiming, ...laterTimings] : noList,
    envelopes: evidence.map(({ reply }) => reply),
    repeats: repeats.fact(blocked),
    firstPages: evidence
      .filter(({ reply }) => servesTools(reply))
      .map(({ reply }) => pageOf(reply)),
    calls: made.calls,
  };
  return { facts, list: list ?? noList, listed, credentials: callToken };
}
