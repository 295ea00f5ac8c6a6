import { isRedirect, resultOf } from "../../model/rpc.ts";
import type { Calls } from "../../rules/calls.ts";
import { type Call, callOutcome } from "../../rules/evidence/call.ts";
import { describe, failed, unprovenBy } from "../../rules/evidence/replies.ts";
import { type CallPlan, callMessage, madeCall, notMade } from "../shared/calls.ts";
import { pageOf } from "../shared/pages.ts";
import type { RepeatWatch } from "../shared/repeats.ts";
import { callableTools } from "./limits.ts";
import { ID, type Post, type Sent } from "./request.ts";

export interface CallsMade {
  calls: Calls;
  /** The lists and calls that stand as evidence. */
  sent: Sent[];
}

/** Each call as Construct makes it: a fresh list, then the call. `post` may be relaxed. */
export async function makeCalls(
  plan: CallPlan,
  post: Post,
  repeats: RepeatWatch,
  faithful: boolean,
): Promise<CallsMade> {
  const calls: Calls = { made: [], refused: plan.refused, unmade: [...plan.unmade] };
  const sent: Sent[] = [];

  async function send(call: Call): Promise<Sent> {
    const step = `call ${call.tool.name}`;
    const message = callMessage(ID, call);
    if (call.mayWrite) return post(step, { message, once: true, alone: true });
    const calling = repeats.patiently((again) => post(step, { message, ...again }));
    // Lists are often too quick to overlap, but a shared transport mixes up a list and a slower call.
    if (call === plan.harmless && faithful) {
      await repeats.patiently((again) =>
        post("tools/list during the call", { dropTools: true, ...again }),
      );
    }
    return calling;
  }

  for (const call of plan.calls) {
    if (call.mayWrite && !faithful) {
      calls.unmade.push(notMade(call, "Construct would not get as far as calling it"));
      continue;
    }
    const list = await repeats.patiently((again) => post("tools/list before the call", again));
    sent.push(list);
    if (!callableTools(pageOf(list.reply)).some((tool) => tool.name === call.tool.name)) {
      const lost =
        !resultOf(list.reply) &&
        !list.reply.failure &&
        callOutcome(list.reply) !== "unproven" &&
        list.reply.status !== 403;
      if (lost) repeats.relapses.push({ kind: "again", reply: list.reply });
      calls.unmade.push(notMade(call, `the fresh list did not offer it (${describe(list.reply)})`));
      continue;
    }
    const outcome = await send(call);
    sent.push(outcome);
    const { reply } = outcome;
    const reportedElsewhere =
      failed(reply, "timeout", "abandoned", "connect", "too-large") || isRedirect(reply);
    if (reportedElsewhere || callOutcome(reply) === "unproven")
      calls.unmade.push(notMade(call, unprovenBy(reply)));
    else calls.made.push(await madeCall(call, reply));
  }
  return { calls, sent };
}
