import type { Reply } from "../../model/reply.ts";
import { errorOf, isRedirect, resultOf } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import type { Demands } from "../../rules/bare-request.ts";
import type { Calls } from "../../rules/calls.ts";
import { type Call, callOutcome } from "../../rules/evidence/call.ts";
import {
  describe,
  failed,
  isBlock,
  unprovenBy,
  wantsSession,
} from "../../rules/evidence/replies.ts";
import { mayWrite } from "../../rules/evidence/verbs.ts";
import { type CallPlan, callMessage, madeCall, notMade, notOffered } from "../shared/calls.ts";
import { pageOf } from "../shared/pages.ts";
import type { RepeatWatch } from "../shared/repeats.ts";
import { carriesPayload } from "./facts.ts";
import { callableTools } from "./limits.ts";
import { relax } from "./relax.ts";
import { ID, type Post, type Sent } from "./request.ts";

const INVALID_PARAMS = -32602;

export interface CallsMade {
  calls: Calls;
  /** What the server demands of a call although it did not of the list. */
  demands: Demands;
  /** The lists and calls that stand as evidence. */
  sent: Sent[];
}

/** Refused in a way that another header or a handshake might mend. */
function mayBeTooBare(reply: Reply): boolean {
  if (resultOf(reply) || errorOf(reply)?.code === INVALID_PARAMS || isBlock(reply)) return false;
  return wantsSession(reply) || (reply.status >= 400 && reply.status < 500 && reply.status !== 401);
}

function isReportedElsewhere(reply: Reply): boolean {
  return (
    failed(reply, "timeout", "abandoned", "connect") ||
    isRedirect(reply) ||
    (failed(reply, "too-large") && carriesPayload(reply))
  );
}

/** Each call as Construct makes it: a fresh list, then the call. `post` may be relaxed. */
export async function makeCalls(
  plan: CallPlan,
  post: Post,
  repeats: RepeatWatch,
  faithful: boolean,
): Promise<CallsMade> {
  const calls: Calls = { made: [], refused: [...plan.refused], unmade: [...plan.unmade] };
  const outcome: CallsMade = { calls, demands: {}, sent: [] };

  /** Whether the fresh list still offers the tool, as what it was taken to be. */
  async function isStillOffered(call: Call): Promise<boolean> {
    const list = await repeats.patiently((again) => post("tools/list before the call", again));
    const { reply } = list;
    outcome.sent.push(list);
    const offered = callableTools(pageOf(reply));
    const tool = offered.find(({ name }) => name === call.tool.name);
    if (tool && (call.mayWrite || !mayWrite(tool))) return true;
    if (!resultOf(reply) && !isBlock(reply) && !isReportedElsewhere(reply))
      repeats.relapses.push({ kind: "again", reply });
    if (resultOf(reply) && !tool && call.named)
      calls.refused.push(notOffered(call.tool.name, offered));
    else
      calls.unmade.push(
        notMade(
          call,
          tool
            ? "the fresh list no longer marks it read-only"
            : `the fresh list did not offer it (${describe(reply)})`,
        ),
      );
    return false;
  }

  async function send(call: Call, postCall: Post): Promise<Sent> {
    const step = `call ${call.tool.name}`;
    if (call.mayWrite) return postCall(step, { once: true, alone: true });
    const calling = repeats.patiently((again) => postCall(step, again));
    // Lists are often too quick to overlap, but a shared transport mixes up a list and a slower call.
    const beside =
      call === plan.harmless &&
      faithful &&
      repeats.patiently((again) =>
        post("tools/list during the call", { dropTools: true, ...again }),
      );
    return (await Promise.all([calling, beside]))[0];
  }

  async function demandsMore(call: Call, postCall: Post, refusal: Reply): Promise<boolean> {
    if (call.mayWrite || !faithful || !mayBeTooBare(refusal)) return false;
    const { demands, working } = await relax(postCall, refusal);
    // A tool may well complain of an argument that is named like a session id.
    const proven = working ? demands : { accept: demands.accept };
    outcome.demands = {
      accept: outcome.demands.accept ?? proven.accept,
      state: outcome.demands.state ?? proven.state,
    };
    return Boolean(proven.accept ?? proven.state);
  }

  for (const call of plan.calls) {
    if (call.mayWrite && !faithful)
      calls.unmade.push(notMade(call, "Construct would not get as far as calling it"));
    else if (await isStillOffered(call)) {
      const postCall: Post = (step, change) =>
        post(step, { message: callMessage(ID, call), ...change });
      const sent = await send(call, postCall);
      const { reply } = sent;
      outcome.sent.push(sent);
      if (isReportedElsewhere(reply) || callOutcome(reply) === "unproven")
        calls.unmade.push(notMade(call, unprovenBy(reply)));
      else if (await demandsMore(call, postCall, reply))
        calls.unmade.push(Missing.blocked("Construct's bare call is refused"));
      else calls.made.push(await madeCall(call, reply));
    }
  }
  return outcome;
}
