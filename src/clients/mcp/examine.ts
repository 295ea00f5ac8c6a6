import type { Reply } from "../../model/reply.ts";
import { resultOf } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import { servesTools } from "../../rules/evidence/replies.ts";
import { type Era, HANDSHAKE_REVISIONS } from "../../rules/spec/era.ts";
import { isLocal } from "../../rules/spec/transport.ts";
import type { ListFacts, ToolFacts } from "../../rules/tool-list.ts";
import { addressOf } from "../shared/address.ts";
import type { CallPlan } from "../shared/calls.ts";
import { pageOf, toolFacts } from "../shared/pages.ts";
import { makeCalls } from "./calls.ts";
import type { Line } from "./line.ts";
import type { Listing } from "./listing.ts";
import type { Opened, OpenedSession } from "./opening.ts";
import { closingTrials, hasSessionId, negotiate, sessionPlan } from "./session-trials.ts";
import { statelessPlan } from "./stateless-trials.ts";
import { runTrials } from "./trials.ts";

/** The specification lets a list be empty, so having no tools to judge is no gap. */
export function listedFacts(list: ToolList | Missing): Observed<ListFacts & ToolFacts> {
  const isEmpty = !(list instanceof Missing) && list.tools.length === 0;
  return isEmpty ? { list, tools: Missing.routine("the list is empty") } : toolFacts(list);
}

/** What is known of an era before any trial. The rest stays missing unless its list was served. */
function baseFacts(line: Line, era: Opened, { list, listed }: Listing, dual: boolean): Era {
  const { revision, opening, replies } = era;
  const untried = listed instanceof Missing ? listed : Missing.routine("it was not tried");
  return {
    ...listedFacts(list),
    ...{ revision, opening, replies, dual, listed, envelopes: replies },
    ...{ trials: untried, offers: untried, calls: untried, firstPages: untried },
    answered: resultOf(era.listing) ? true : untried,
    local: isLocal(addressOf(line.connection)),
  };
}

function noCallOf({ connection }: Line): Missing | undefined {
  return connection.settings.noCall ? Missing.optional("--no-call was given") : undefined;
}

export async function examineSession(
  line: Line,
  era: OpenedSession,
  listing: Listing,
  plan: CallPlan,
  dual: boolean,
): Promise<Era> {
  const facts = baseFacts(line, era, listing, dual);
  if (listing.list instanceof Missing) return facts;
  const trials = await runTrials(line, era, sessionPlan(era, noCallOf(line)));
  const calls = await makeCalls(line, era, plan);
  const closing = await closingTrials(line, era);
  // Each further session costs a DELETE too, and the other era needs its share of the requests.
  const offers = await negotiate(line, era, dual && hasSessionId(era) ? [] : HANDSHAKE_REVISIONS);
  // The one reply that may be an array.
  const envelopes = era.replies.filter((reply) => reply !== trials.batch);
  return { ...facts, trials: { ...trials, ...closing }, calls, offers, envelopes };
}

/** `refusedHandshake` is the reply to `initialize`, from a server that has no handshake. */
export async function examineStateless(
  line: Line,
  era: Opened,
  listing: Listing,
  plan: CallPlan,
  refusedHandshake?: Reply,
): Promise<Era> {
  const dual = !refusedHandshake;
  const facts = baseFacts(line, era, listing, dual);
  if (listing.list instanceof Missing) return facts;
  const trials = await runTrials(
    line,
    era,
    statelessPlan(era, dual, plan.harmless, noCallOf(line)),
  );
  const lists = [era.listing, trials.noClientInfo].flatMap((reply) =>
    reply && !(reply instanceof Missing) && servesTools(reply) ? pageOf(reply) : [],
  );
  return {
    ...facts,
    trials: { ...trials, initialize: refusedHandshake },
    calls: await makeCalls(line, era, plan),
    firstPages: lists,
  };
}
