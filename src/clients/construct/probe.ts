import type { Reply, Request } from "../../model/reply.ts";
import { rpc } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import type { Demands } from "../../rules/bare-request.ts";
import { servesTools, telling } from "../../rules/evidence/replies.ts";
import { always2020 } from "../../schema/dialect.ts";
import { secretSegments, withAlteredSecret } from "../../url/secret-segment.ts";
import type { Observation, ProbeContext } from "../client.ts";
import { addressOf, tryPublicHost } from "../shared/address.ts";
import { planCalls } from "../shared/calls.ts";
import { NO_LIST } from "../shared/diagnose.ts";
import type { Session } from "../shared/handshake.ts";
import { readPages } from "../shared/pages.ts";
import { RepeatWatch } from "../shared/repeats.ts";
import { makeCalls } from "./calls.ts";
import { discover } from "./discover.ts";
import { type ConstructFacts, listFacts, replyFacts, timingOf } from "./facts.ts";
import { callableTools, LIMITS } from "./limits.ts";
import { callToken, createPoster, ID, type Post, type Sent } from "./request.ts";

interface Probed {
  facts: Observed<Pick<ConstructFacts, "alteredPath" | "publicHost" | "calls">>;
  demands: Demands;
  sent: Sent[];
}

/** Adds to every request whatever the server was found to need. */
function relaxedTo(session: Session | undefined, post: Post): Post {
  return (step, change) =>
    post(step, { ...session, ...change, headers: { ...session?.headers, ...change?.headers } });
}

/** The requests beside the list: an altered secret, the public Host, and the calls. */
async function probeFurther(
  context: ProbeContext,
  post: Post,
  {
    list,
    common,
    repeats,
    faithful,
    inSession,
  }: {
    list: ToolList;
    common: Set<string>;
    repeats: RepeatWatch;
    faithful: boolean;
    inSession: boolean;
  },
): Promise<Probed> {
  const { url, settings } = context;
  const aside = async (step: string, change: Partial<Request>): Promise<Reply> =>
    (await post(step, { provocation: true, dropTools: true, alone: inSession, ...change })).reply;
  const [alteredPath, publicHost, { calls, demands, sent }] = await Promise.all([
    secretSegments(url).length > 0
      ? aside("an altered secret", { url: withAlteredSecret(url).href }).then(telling)
      : Missing.routine("the path has no secret"),
    tryPublicHost(context, (headers) => aside("the public Host", { headers })),
    planCalls(settings, callableTools(list.pages[0]), common, always2020).then((plan) =>
      makeCalls(plan, post, repeats, faithful),
    ),
  ]);
  return { facts: { alteredPath, publicHost, calls }, demands, sent };
}

export async function probe(context: ProbeContext): Promise<Observation<ConstructFacts>> {
  const { channel, scaled } = context;
  const requestMs = scaled(LIMITS.requestMs);
  const poster = createPoster(context);
  const repeats = new RepeatWatch(context);
  const discovery = await discover(context, poster.post, repeats);
  const { first, working, answered } = discovery;
  const noList = answered === true ? NO_LIST : answered;
  const post = relaxedTo(working?.session, poster.post);

  async function fetchPage(cursor: unknown): Promise<Reply> {
    const message = rpc(ID, "tools/list", { cursor });
    return (await post("next page", { message, retryAlone: true, provocation: true })).reply;
  }
  const { list, incomplete } = working
    ? await readPages(working.sent.reply, fetchPage, requestMs)
    : {};
  const listed = incomplete ?? discovery.listed;

  await context.stage("repeat");
  const hasTools = working !== undefined && servesTools(working.sent.reply);
  // Within one session, two requests with the same id at once would be our fault.
  const inSession = working?.session.handshake !== undefined;
  const repeated =
    hasTools && !inSession ? await repeats.overlap((again) => post("tools/list again", again)) : [];

  const common = await context.beginCalls(list?.tools ?? []);
  const blocked = working ? Missing.blocked("no further request is served") : noList;
  const further: Probed =
    hasTools && list && !repeats.spent
      ? await probeFurther(context, post, {
          list,
          common,
          repeats,
          inSession,
          faithful: listed === true,
        })
      : {
          facts: { alteredPath: blocked, publicHost: blocked, calls: blocked },
          demands: {},
          sent: [],
        };
  const replies = [...channel.replies];
  await context.stage("conclude");

  const sent = [...new Set([first, working?.sent ?? first, ...repeated, ...further.sent])];
  const facts: Observed<ConstructFacts> = {
    ...listFacts(list ?? noList),
    ...replyFacts(sent.map(({ reply }) => reply)),
    ...further.facts,
    address: addressOf(context),
    replies,
    redirectChains: poster.sent.map(({ chain }) => chain),
    discoveryProblems: discovery.problems,
    demands: { ...further.demands, ...discovery.demands },
    answered,
    listed,
    firstList: working ? timingOf(working.sent, scaled(LIMITS.firstListMs)) : noList,
    timings:
      repeats.timings(
        sent.map((each) => timingOf(each, requestMs)),
        replies,
      ) ?? noList,
    repeats: repeats.fact(blocked),
  };
  return { facts, list: list ?? noList, listed, credentials: callToken };
}
