import type { Reply } from "../../model/reply.ts";
import { Missing, type Problem } from "../../model/rule.ts";
import { describe, isRefusal, servesTools, unprovenBy } from "./replies.ts";

export interface Trial {
  /** Completes "a request …". */
  what: string;
  reply: Reply;
}

/** Requests that differ from a properly signed one in one way each. */
export interface Trials {
  unsigned: Trial;
  unsignedInitialize: Trial;
  wrongKey: Trial;
  tampered: Trial[];
  outsideWindow: Trial[];
  insideWindow: Trial[];
  rotated: Trial[];
  rawBody: Trial[];
  bearerOnly: Trial;
  /** Why refusals prove nothing: the properly signed request did not work before and after them. */
  uncontrolled?: Missing;
  /** The signatures were made with a throwaway key, and were served. */
  keyless: boolean;
}

export const served = ({ reply }: Trial): boolean => servesTools(reply);

/** Trials that must be refused, or else served. One that went neither way leaves the rule unjudged. */
export function judgeTrials(
  { uncontrolled }: Trials,
  { refuse = [], serve = [] }: { refuse?: Trial[]; serve?: Trial[] },
): Problem[] | Missing {
  const problem =
    (verb: string, expected: string) =>
    ({ what, reply }: Trial): Problem => ({
      message: `The server ${verb} a request ${what}`,
      expected,
      received: describe(reply),
      reply,
    });
  const wronglyServed = refuse.filter(served).map(problem("serves", "a refusal, such as 401"));
  if (wronglyServed.length > 0) return wronglyServed;
  if (uncontrolled) return uncontrolled;
  const wronglyRefused = serve.filter((trial) => !served(trial) && isRefusal(trial.reply));
  if (wronglyRefused.length > 0) return wronglyRefused.map(problem("refuses", "the tool list"));
  const unclear = [...refuse, ...serve].find((trial) => !served(trial) && !isRefusal(trial.reply));
  return unclear ? Missing.essential(unprovenBy(unclear.reply)) : [];
}

export function verifiesNothing({ keyless, wrongKey }: Trials): boolean {
  return keyless || served(wrongKey);
}
