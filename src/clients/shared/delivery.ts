import { Missing, type Problem } from "../../model/rule.ts";
import type { Delivery } from "../client.ts";

/** A call that never reached the tool. */
export function undelivered(why: Problem | Missing | string, notes: string[] = []): Delivery {
  if (why instanceof Missing) return { verdict: "inconclusive", notes: [...notes, why.reason] };
  return {
    verdict: "fail",
    notes: [...notes, typeof why === "string" ? why : `${why.message}: ${why.received}`],
  };
}
