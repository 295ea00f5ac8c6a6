import type { Reply } from "../model/reply.ts";
import { resultOf } from "../model/rpc.ts";
import { Missing, type Problem, type Rule } from "../model/rule.ts";
import { callOutcome, isUnproven, type MadeCall } from "./evidence/call.ts";
import { describe, errorText, unprovenBy } from "./evidence/replies.ts";
import { saysCallerIsUnknown } from "./evidence/sign-in.ts";
import { toolOf } from "./limits.ts";

/** One read-only call, made three ways. */
export interface Gate {
  anonymous: Reply;
  madeUp: Reply;
  member?: Reply;
}

export interface GateFacts {
  gate: Gate | Missing;
  /** The calls that carried the member's token. */
  memberCalls: MadeCall[] | Missing;
  listed: true;
}

/** Any result that is not an error shows that the tool ran, however it is shaped. */
function ran(reply: Reply): boolean {
  const result = toolOf(reply) === undefined ? undefined : resultOf(reply);
  return result !== undefined && result.isError !== true && callOutcome(reply) !== "sign-in-text";
}

/** For a call that did not run the tool: whether the bearer was the reason. */
function refusalStands(reply: Reply, { member }: Gate): Problem[] | Missing {
  if (isUnproven(reply)) return Missing.optional(unprovenBy(reply));
  const outcome = callOutcome(reply);
  if (outcome === "turned-away" || outcome === "sign-in-text" || (member && ran(member))) return [];
  const advice = member ? "" : "set CONNECT_MEMBER_TOKEN and ";
  return Missing.optional(
    `the call failed for a reason that may not be the bearer; ${advice}name a working read-only call with --call`,
  );
}

export const callGated: Rule<GateFacts & { gate: Gate }> = {
  id: "call-gated",
  topic: "calls",
  title: "A call with no bearer is refused",
  fix: "In tools/call, and not when listing, read the Authorization bearer. Without one, answer 401 or return isError with a message to sign in.",
  needs: ["gate"],
  passNeeds: ["listed"],
  judge({ gate }) {
    const reply = gate.anonymous;
    const problem = {
      tool: toolOf(reply),
      expected: "401, or an error about signing in",
      received: describe(reply),
      reply,
    };
    if (ran(reply)) return [{ ...problem, message: "A signed call with no bearer runs the tool" }];
    if (callOutcome(reply) !== "sign-in-text") return refusalStands(reply, gate);
    const message = "A call with no bearer gets a sign-in message as a successful result";
    return [
      {
        ...problem,
        level: "warn",
        message,
        fix: "Mark the refusal with isError: true, or answer 401.",
      },
    ];
  },
};

export const bearerChecked: Rule<GateFacts & { gate: Gate }> = {
  id: "bearer-checked",
  topic: "calls",
  title: "A made-up bearer is refused",
  fix: "Resolve the bearer to a member, as you would a session cookie, and refuse the call if that fails.",
  needs: ["gate"],
  passNeeds: ["listed"],
  judge({ gate }) {
    const reply = gate.madeUp;
    if (ran(gate.anonymous)) return Missing.routine("calls need no bearer at all");
    if (!ran(reply)) return refusalStands(reply, gate);
    return [
      {
        message: "A made-up bearer gets a result",
        tool: toolOf(reply),
        expected: "a refusal",
        received: describe(reply),
        reply,
      },
    ];
  },
};

/** The member's call was refused as one with no bearer is, and not for lack of a permission. */
export function isTurnedAway(reply: Reply, gate: Gate | Missing): boolean {
  const outcome = callOutcome(reply);
  if (outcome !== "turned-away" && outcome !== "sign-in-text") return false;
  const strangers = gate instanceof Missing ? [] : [gate.anonymous, gate.madeUp];
  const isAlike = (other: Reply): boolean =>
    other.status === reply.status && errorText(other) === errorText(reply);
  if (reply.status === 401 || strangers.some(isAlike)) return true;
  const kindFits =
    outcome === "turned-away" || strangers.every((other) => callOutcome(other) === outcome);
  return kindFits && saysCallerIsUnknown(errorText(reply));
}

export const bearerAccepted: Rule<GateFacts & { memberCalls: MadeCall[] }> = {
  id: "bearer-accepted",
  topic: "calls",
  title: "The member's token is accepted",
  fix: "Either the server reads only cookies: also take the session token from Authorization: Bearer. Or CONNECT_MEMBER_TOKEN is wrong or has expired: set a fresh one.",
  needs: ["memberCalls"],
  passNeeds: ["listed"],
  judge({ memberCalls, gate }) {
    const replies = memberCalls.map(({ reply }) => reply);
    const gotResult = (each: Reply): boolean =>
      ran(each) || (callOutcome(each) === "sign-in-text" && !isTurnedAway(each, gate));
    if (replies.some(gotResult)) return [];
    const reply = replies.find((each) => isTurnedAway(each, gate));
    if (reply) {
      const message =
        "The member's token is turned away: the server reads only cookies, or the token has expired";
      return [
        {
          message,
          tool: toolOf(reply),
          expected: "the call to run as the member",
          received: describe(reply),
          reply,
        },
      ];
    }
    const strangerStopped =
      !(gate instanceof Missing) && callOutcome(gate.anonymous) === "turned-away";
    if (strangerStopped && replies.some((each) => callOutcome(each) === "error")) return [];
    return Missing.optional("the member's call failed for a reason that may not be the token");
  },
};
