import { show } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { errorOf, isSuccess } from "../../model/rpc.ts";
import { type Judgement, Missing, type Problem } from "../../model/rule.ts";
import { describe, errorText, holdsData } from "../evidence/replies.ts";

/** A trial differs from a request that is served in one thing, which its `step` names. */
export type TrialName =
  | "notification"
  | "ping"
  | "zeroId"
  | "get"
  | "delete"
  | "batch"
  | "foreignOrigin"
  | "unknownMethod"
  | "brokenJson"
  | "invalidRequest"
  | "invalidCursor"
  | "unknownTool"
  | "unknownVersion"
  | "noVersionHeader"
  | "noSession"
  | "endedSession"
  | "initialize"
  | "otherVersionInBody"
  | "otherVersionInHeader"
  | "noMethodHeader"
  | "otherMethodHeader"
  | "noNameHeader"
  | "otherNameHeader"
  | "otherNameOfNoTool"
  | "noParamHeader"
  | "otherParamHeader"
  | "noClientInfo"
  | "noCapabilities"
  | "noVersionInBody";

/** One that does not apply to the server is left out. */
export type Trials = Partial<Record<TrialName, Reply | Missing>>;

export interface TrialFacts {
  trials: Trials;
  /** The server speaks both eras. */
  dual: boolean;
}

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
};

/** The first of each kind: one mistake often shows in every reply, and in both eras. */
export function distinct(problems: Problem[]): Problem[] {
  const seen = new Set<string>();
  return problems.filter(({ message, tool, received, level }) => {
    const kind = show([message, level, tool, tool && received]);
    return !seen.has(kind) && seen.add(kind);
  });
}

/** Parts that hold make no pass while an essential part is unjudged. */
export function merged(parts: (Judgement | Missing)[], ifNone: string): Judgement | Missing {
  const judged = parts.filter((part): part is Judgement => !(part instanceof Missing));
  const gaps = parts.flatMap((part) => (part instanceof Missing ? part : (part.unjudged ?? [])));
  const unjudged = gaps.find((gap) => gap.inconclusive);
  const problems = distinct(judged.flatMap((part) => part.problems));
  if (problems.length === 0 && (unjudged || judged.length === 0))
    return unjudged ?? gaps[0] ?? Missing.routine(ifNone);
  return { problems, unjudged, measured: judged.flatMap((part) => part.measured ?? []).join("; ") };
}

export type Check = (reply: Reply) => Problem | Problem[] | Missing | false | undefined;

export function judgeTrials(
  trials: Trials,
  checks: Partial<Record<TrialName, Check>>,
  ifNone = "it does not apply to this server",
): Judgement | Missing {
  const parts = Object.entries(checks).flatMap(([name, check]): (Judgement | Missing)[] => {
    const reply = trials[name as TrialName];
    if (!reply) return [];
    const found = reply instanceof Missing ? reply : check(reply);
    return [found instanceof Missing ? found : { problems: [found || []].flat() }];
  });
  return merged(parts, ifNone);
}

export function hasCode(reply: Reply, ...codes: number[]): boolean {
  return codes.includes(errorOf(reply)?.code as number);
}

/** Like `describe`, but with the code under every status. */
export function answerOf(reply: Reply): string {
  const error = errorOf(reply);
  return error && !holdsData(reply)
    ? `${reply.status}, error ${show(error.code)}: ${errorText(reply)}`
    : describe(reply);
}

export function isServed(reply: Reply): boolean {
  return isSuccess(reply) && !reply.failure && !errorOf(reply);
}

/** `fault` follows the name of the request, as in "An unknown method gets the wrong error". */
export function wrong(reply: Reply, fault: string, expected: string): Problem {
  const step = reply.request.step.replace(
    /^(an?|the)\b/,
    (word) => word[0]?.toUpperCase() + word.slice(1),
  );
  const message = `${step} ${reply.status === 0 ? "gets no answer" : fault}`;
  return { message, expected, received: answerOf(reply), reply };
}

/** Demands a status, and an error with one of the codes. The first of them is the proper one. */
export function refusedWith(
  status: number | undefined,
  ...codes: number[]
): (reply: Reply) => Problem | undefined {
  const expected = [status && `HTTP ${status}`, codes[0] && `error ${codes[0]}`]
    .filter(Boolean)
    .join(" with ");
  return (reply) => {
    if (isServed(reply)) return wrong(reply, "is not refused", expected);
    if (codes.length > 0 && !hasCode(reply, ...codes))
      return wrong(
        reply,
        errorOf(reply) ? "gets the wrong error" : "gets no JSON-RPC error",
        expected,
      );
    if (status && reply.status !== status) return wrong(reply, "gets the wrong status", expected);
    return undefined;
  };
}

/** For what the specification only recommends. */
export function advised(problem: Problem | false | undefined, fix?: string): Problem | undefined {
  return problem ? { fix, ...problem, level: "warn" } : undefined;
}
