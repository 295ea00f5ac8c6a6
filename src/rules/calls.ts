import { isObject, type JsonObject } from "../model/json.ts";
import { errorOf, resultOf, textOf } from "../model/rpc.ts";
import { type Judgement, Missing, type Problem, type Rule } from "../model/rule.ts";
import { someOf } from "../model/words.ts";
import { callOutcome, isWellFormed, type MadeCall } from "./evidence/call.ts";
import { describe, withheld } from "./evidence/replies.ts";

export interface Calls {
  /** The calls that were sent, without those whose failure another rule reports. */
  made: MadeCall[];
  /** Named calls that the client would not send. */
  refused: Problem[];
  /** Why a call was not made. The first of them explains a skip. */
  unmade: Missing[];
}

export interface CallFacts {
  calls: Calls;
  listed: true;
}

function callProblems({ tool, reply, generated }: MadeCall): Problem[] {
  const outcome = callOutcome(reply);
  if (outcome === "result" || outcome === "sign-in-text") return [];
  const problem = {
    tool: tool.name,
    expected: "a result with content",
    received: describe(reply),
    reply,
  };
  if (reply.status === 401 || reply.status === 403) {
    return [
      {
        ...problem,
        message: "The call is refused",
        fix: "Let this client call tools with the credentials that it sends.",
      },
    ];
  }
  const { method } = reply.request.message ?? {};
  if (method !== "tools/call") {
    const fix = "Answer the handshake each time, with a bearer as without one.";
    return [{ ...problem, message: `The call is never sent, as its ${method} fails`, fix }];
  }
  if (outcome === "broken" || (!errorOf(reply) && !resultOf(reply))) {
    const fix =
      'Answer tools/call with a result such as {"content":[{"type":"text","text":"…"}]}. Look in the server\'s log for a crash.';
    return [{ ...problem, message: "The call gets no well-formed result", fix }];
  }
  if (!generated) return [{ ...problem, message: "The call returns an error" }];
  if (outcome === "turned-away") {
    const fix =
      "Let this client call tools with the credentials that it sends, or name a call that it may make with --call.";
    return [
      {
        ...problem,
        level: "warn",
        message: "The call is refused for want of a sign-in or a permission",
        fix,
      },
    ];
  }
  const fix = "Try real arguments, with --call '<tool>={…}'.";
  return [
    {
      ...problem,
      level: "warn",
      message: "The call returns an error, perhaps because its arguments were made up",
      fix,
    },
  ];
}

export const callWorks: Rule<CallFacts> = {
  id: "call-works",
  topic: "calls",
  title: "Calls return a result",
  fix: "Mend the error that the server names, or correct the arguments in --call.",
  needs: ["calls"],
  passNeeds: ["listed"],
  judge({ calls: { made, refused, unmade } }): Judgement | Missing {
    const problems = [...refused, ...made.flatMap(callProblems)];
    const unjudged =
      unmade.find((why) => why.inconclusive) ?? (made.length === 0 ? unmade[0] : undefined);
    if (problems.length === 0 && unjudged) return unjudged;
    return {
      problems,
      unjudged,
      measured: someOf(made.map(({ tool, reply }) => `${tool.name}: ${withheld(reply)}`)),
    };
  },
};

/** For rules about results, which need one to have come. */
function judgeResults(
  { made, unmade }: Calls,
  applies: (result: JsonObject, call: MadeCall) => boolean,
  judge: (
    result: JsonObject,
    call: MadeCall,
  ) => Omit<Problem, "tool" | "reply"> | false | undefined,
): Problem[] | Missing {
  const judged = made.flatMap((call) => {
    const result = resultOf(call.reply);
    return result && applies(result, call) ? { result, call } : [];
  });
  if (judged.length === 0)
    return Missing.routine(
      made.length === 0 && unmade[0] ? unmade[0].reason : "no call had a result of this kind",
    );
  return judged.flatMap(({ result, call }) => {
    const problem = judge(result, call);
    return problem ? { ...problem, tool: call.tool.name, reply: call.reply } : [];
  });
}

function succeeded(result: JsonObject): boolean {
  return result.isError !== true && isWellFormed(result);
}

export const errorTextHidden: Rule<CallFacts, { shownInstead: string }> = {
  id: "error-text-hidden",
  topic: "calls",
  title: "The agent can read why a call failed",
  fix: 'Return a failure that the agent should read, such as "not found", as an ordinary text result without isError.',
  needs: ["calls"],
  passNeeds: ["listed"],
  judge: ({ calls }, { shownInstead }) =>
    judgeResults(
      calls,
      isWellFormed,
      (result, { reply }) =>
        result.isError === true &&
        textOf(result).trim() !== "" && {
          message: `The agent sees only "${shownInstead}", not the tool's message`,
          expected: "the message as ordinary text",
          received: describe(reply),
        },
    ),
};

export const resultReadable: Rule<CallFacts> = {
  id: "result-readable",
  topic: "calls",
  title: "A result has text or structuredContent",
  fix: "Add a text block that says what the result holds.",
  needs: ["calls"],
  passNeeds: ["listed"],
  judge: ({ calls }) =>
    judgeResults(
      calls,
      succeeded,
      (result, { reply }) =>
        textOf(result) === "" &&
        result.structuredContent == null && {
          message: "The result has nothing that the agent can read",
          expected: "a text block, or structuredContent",
          received: describe(reply),
        },
    ),
};

export const outputSchema: Rule<CallFacts> = {
  id: "output-schema",
  topic: "calls",
  title: "A result matches the tool's outputSchema",
  fix: "Return structuredContent that matches outputSchema, or remove outputSchema from the tool.",
  needs: ["calls"],
  passNeeds: ["listed"],
  judge: ({ calls }) =>
    judgeResults(
      calls,
      (result, { tool }) => succeeded(result) && isObject(tool.definition.outputSchema),
      (_, { outputMismatch }) =>
        outputMismatch && {
          level: outputMismatch.kind === "unusable" ? "warn" : undefined,
          message: `The result ${outputMismatch.kind === "mismatch" ? "does not match" : "cannot be checked against"} the tool's outputSchema`,
          expected: "structuredContent that matches outputSchema",
          received: outputMismatch.detail,
        },
    ),
};
