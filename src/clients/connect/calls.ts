import type { Credentials, Reply } from "../../model/reply.ts";
import { isRedirect } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import type { CallFacts } from "../../rules/calls.ts";
import { type Call, callOutcome, type MadeCall } from "../../rules/evidence/call.ts";
import { describe, failed, provesNothing, unprovenBy } from "../../rules/evidence/replies.ts";
import { type Gate, type GateFacts, isTurnedAway } from "../../rules/gating.ts";
import type { Connection } from "../client.ts";
import { type CallPlan, callMessage, madeCall, notMade } from "../shared/calls.ts";
import type { RepeatWatch } from "../shared/repeats.ts";
import { type Exchange, exchange, type Manner, REQUEST_ID } from "./exchange.ts";
import { type Keys, withMadeUpBearer } from "./keys.ts";

export interface CallsMade {
  facts: Observed<Omit<CallFacts & GateFacts, "listed">>;
  /** Those that Connect itself could have made, and any whose result came. */
  exchanges: Exchange[];
}

export interface Caller {
  manner: Manner;
  keys: Keys;
  repeats: RepeatWatch;
  /** Connect itself would get as far as a call. */
  faithful: boolean;
}

export function noCallsMade(why: Missing): CallsMade {
  return { facts: { calls: why, gate: why, memberCalls: why }, exchanges: [] };
}

/** The harmless call as a stranger, as an impostor and as the member; other calls as the member. */
export async function makeCalls(
  connection: Connection,
  plan: CallPlan,
  { manner, keys, repeats, faithful }: Caller,
): Promise<CallsMade> {
  const { asMember } = keys;
  const { harmless } = plan;
  function send(call: Call, who: string, credentials: Credentials): Promise<Exchange> {
    const run = (options: object): Promise<Exchange> =>
      exchange(
        connection,
        `call ${call.tool.name} ${who}`,
        { ...manner, credentials },
        callMessage(REQUEST_ID, call),
        { watchClose: who === "as the member", ...options },
      );
    return call.mayWrite ? run({ once: true, alone: true }) : repeats.patiently(run);
  }

  const unmade = [...plan.unmade];
  const exchanges: Exchange[] = [];
  const sent: MadeCall[] = [];
  async function callAsMember(): Promise<void> {
    for (const call of plan.calls) {
      if (asMember instanceof Missing) unmade.push(notMade(call, asMember.reason));
      else if (call.mayWrite && !faithful)
        unmade.push(notMade(call, "Connect would not get as far as calling it"));
      else {
        const outcome = await send(call, "as the member", asMember(manner.credentials));
        exchanges.push(outcome);
        sent.push(await madeCall(call, outcome.reply));
      }
    }
  }

  const [anonymous, madeUp] = await Promise.all([
    harmless instanceof Missing ? harmless : send(harmless, "with no bearer", manner.credentials),
    harmless instanceof Missing
      ? harmless
      : send(harmless, "with a made-up bearer", withMadeUpBearer(manner.credentials)),
    callAsMember(),
  ]);
  let gate: Gate | Missing;
  if (anonymous instanceof Missing || madeUp instanceof Missing) gate = harmless as Missing;
  else {
    const member = sent.find(({ tool }) => tool === (harmless as Call).tool)?.reply;
    gate = { anonymous: anonymous.reply, madeUp: madeUp.reply, member };
    if (asMember instanceof Missing && callOutcome(anonymous.reply) === "result")
      exchanges.push(anonymous);
  }

  // With no bearer, a call's handshake is discovery's over again.
  const relapse = !(anonymous instanceof Missing) && !anonymous.session && anonymous.reply;
  const relapsed =
    relapse && callOutcome(relapse) === "broken" && !provesNothing(relapse) && !isRedirect(relapse);
  if (relapsed) repeats.relapses.push({ kind: "again", reply: relapse });

  const made = sent.filter((call) => {
    const { reply } = call;
    const unproven =
      (relapsed && callOutcome(reply) === "broken") ||
      failed(reply, "timeout", "abandoned", "connect") ||
      isRedirect(reply) ||
      callOutcome(reply) === "unproven";
    if (unproven) unmade.push(notMade(call, unprovenBy(reply)));
    else if (
      isTurnedAway(reply, gate) &&
      !sent.some((other) => callOutcome(other.reply) === "result")
    ) {
      unmade.push(notMade(call, `the member's token was turned away (${describe(reply)})`));
    } else return true;
    return false;
  });
  const memberCalls =
    sent.length > 0
      ? sent
      : asMember instanceof Missing
        ? asMember
        : (unmade[0] ?? Missing.routine("no call was made"));
  return {
    facts: { calls: { made, refused: plan.refused, unmade }, gate, memberCalls },
    exchanges,
  };
}

/** Once proper requests are refused too, as by a firewall, a refused call says nothing of the bearer. */
export function onlySuccesses(facts: CallsMade["facts"], why: Missing): CallsMade["facts"] {
  const { gate, calls } = facts;
  const ran = ({ reply }: { reply: Reply }): boolean => callOutcome(reply) === "result";
  const strangerRan =
    !(gate instanceof Missing) && [gate.anonymous, gate.madeUp].some((reply) => ran({ reply }));
  const made = calls instanceof Missing ? [] : calls.made.filter(ran);
  return {
    gate: strangerRan ? gate : why,
    memberCalls: made.length > 0 ? made : why,
    calls:
      calls instanceof Missing
        ? calls
        : { ...calls, made, unmade: made.length > 0 ? calls.unmade : [why] },
  };
}
