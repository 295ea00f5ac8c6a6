import { resultOf } from "../../model/rpc.ts";
import type { Missing, Problem } from "../../model/rule.ts";
import type { Demands } from "../../rules/bare-request.ts";
import { diagnosisOf } from "../../rules/evidence/causes.ts";
import { failed, wantsSession } from "../../rules/evidence/replies.ts";
import type { ProbeContext } from "../client.ts";
import { deadStop, diagnose, NO_LIST } from "../shared/diagnose.ts";
import type { Session } from "../shared/handshake.ts";
import type { RepeatWatch } from "../shared/repeats.ts";
import { carriesPayload } from "./facts.ts";
import { LIMITS } from "./limits.ts";
import { relax } from "./relax.ts";
import type { Post, Sent } from "./request.ts";

export interface Discovery {
  first: Sent;
  /** The request that got a result, and what it took. */
  working?: { session: Session; sent: Sent };
  /** Construct's own request got a result. */
  answered: true | Missing;
  /** Construct can read that result. */
  listed: true | Missing;
  demands: Demands;
  problems: Problem[];
}

function served(first: Sent, sent: Sent): Discovery {
  const readable = sent.reply.format === "json" && sent.reply.bytes <= LIMITS.replyBytes;
  const working = { session: { headers: {} }, sent };
  return { first, working, answered: true, listed: readable || NO_LIST, demands: {}, problems: [] };
}

export async function discover(
  context: ProbeContext,
  post: Post,
  repeats: RepeatWatch,
): Promise<Discovery> {
  const first = await post("first tools/list", { retryAlone: true });
  await context.stage("explain");
  const { reply } = first;
  if (resultOf(reply)) return served(first, first);

  const stop = deadStop(reply);
  const refused: Discovery = {
    first,
    answered: stop ?? NO_LIST,
    listed: stop ?? NO_LIST,
    demands: {},
    problems: [],
  };
  if (stop) return refused;
  // `reply-size` tells of a list that is too large.
  if (carriesPayload(reply)) return refused;
  if (failed(reply, "too-large", "too-deep"))
    return { ...refused, problems: [diagnosisOf({ reply })] };

  // Without this control, a passing fault would be blamed on whatever was relaxed next.
  const control = await post("tools/list again", { alone: true });
  if (resultOf(control.reply) && wantsSession(reply)) {
    // Another client's handshake has since initialised the server for everyone.
    const working = { session: { headers: {} }, sent: control };
    return { ...refused, working, demands: { state: { refusal: reply, needs: "a handshake" } } };
  }
  if (resultOf(control.reply)) {
    repeats.relapses.push({ kind: "flaky", reply });
    return served(first, control);
  }

  const { demands, working, symptoms } = await relax(post, reply);
  if (context.channel.origin.answeredOnlyOnce()) {
    repeats.relapses.push({ kind: "again", reply: control.reply });
    return { ...refused, demands };
  }
  const explained = demands.accept ?? demands.state ?? symptoms;
  if (working && !explained) {
    // The bare request is served now: the handshake or the waiting changed the server for everyone.
    repeats.relapses.push({ kind: "flaky", reply });
  }
  const problems = symptoms && !deadStop(symptoms.reply) ? [await diagnose(context, symptoms)] : [];
  return { ...refused, demands, working, problems };
}
