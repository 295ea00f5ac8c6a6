import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject, nestsTooDeep } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { contentBlocks, errorOf, resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import { type Judgement, Missing, type Problem, type Rule } from "../../model/rule.ts";
import type { CallFacts } from "../calls.ts";
import type { MadeCall } from "../evidence/call.ts";
import { withheld } from "../evidence/replies.ts";
import type { Revision, RevisionFacts } from "./era.ts";
import {
  ARRAY,
  BOOLEAN,
  type Kind,
  misfits,
  OBJECT,
  oneOf,
  type Shape,
  STRING,
  typeOf,
} from "./shape.ts";
import {
  advised,
  answerOf,
  CODES,
  hasCode,
  judgeTrials,
  merged,
  type TrialFacts,
  wrong,
} from "./trials.ts";

const RESOURCE: Kind = {
  name: "an object with a uri, and text or a blob",
  holds: (value) =>
    isObject(value) && STRING.holds(value.uri) && STRING.holds(value.text ?? value.blob),
};

const BAD_REQUEST: Kind = { name: "HTTP 400", holds: (status) => status === 400 };

const BLOCKS: [type: string, since: Revision, shape: Shape][] = [
  ["text", "2024-11-05", { text: STRING }],
  ["image", "2024-11-05", { data: STRING, mimeType: STRING }],
  ["resource", "2024-11-05", { resource: RESOURCE }],
  ["audio", "2025-03-26", { data: STRING, mimeType: STRING }],
  ["resource_link", "2025-06-18", { uri: STRING, name: STRING }],
];

function blockProblems(block: unknown, revision: Revision): Problem[] {
  const known = BLOCKS.filter(([, since]) => revision >= since);
  const [, , shape] = known.find(([type]) => isObject(block) && block.type === type) ?? [];
  const types = { type: oneOf(...known.map(([type]) => type)) };
  return misfits("A content block", isObject(block) ? block : {}, shape ?? types, {
    shown: typeOf,
  });
}

function repeatsAsText(result: JsonObject): boolean {
  return contentBlocks(result).some(({ text }) => {
    if (typeof text !== "string" || nestsTooDeep(text)) return false;
    try {
      return isDeepStrictEqual(JSON.parse(text), result.structuredContent);
    } catch {
      return false;
    }
  });
}

/** This client declares no capability, so all that a server may ask of it is to come back. */
function inputProblems({ inputRequests, requestState }: JsonObject): Problem[] {
  if (isObject(inputRequests) && Object.keys(inputRequests).length > 0) {
    return [
      {
        message: "The result asks for input that the client did not declare it can give",
        expected: `HTTP 400 with error ${CODES.missingCapability}`,
        received: "inputRequests",
        fix: "Read the request's clientCapabilities before asking for input.",
      },
    ];
  }
  const shape = { [isObject(inputRequests) ? "requestState?" : "requestState"]: STRING };
  return misfits("The input_required result", { requestState }, shape, { shown: typeOf });
}

function resultProblems(result: JsonObject, revision: Revision): Problem[] {
  const isStateless = revision === STATELESS_REVISION;
  if (isStateless && result.resultType === "input_required") return inputProblems(result);
  const isStructured = revision >= "2025-06-18" && result.structuredContent !== undefined;
  const shape = {
    content: ARRAY,
    "isError?": BOOLEAN,
    ...(isStructured && !isStateless && { "structuredContent?": OBJECT }),
  };
  const problems = [
    ...misfits("The result", result, shape, { shown: typeOf }),
    ...(Array.isArray(result.content) ? result.content : []).flatMap((block) =>
      blockProblems(block, revision),
    ),
  ];
  if (problems.length > 0 || !isStructured || repeatsAsText(result)) return problems;
  return [
    {
      level: "warn",
      message: "structuredContent is not repeated as text, so older clients miss it",
      expected: "a text block with the same JSON",
      received: "no such block",
      fix: "Add a text block that holds JSON.stringify(structuredContent).",
    },
  ];
}

function capabilityErrorProblems(reply: Reply): Problem[] {
  const fix = "Answer 400, and name what the client lacks in data.requiredCapabilities.";
  const subject = "The missing capability error";
  const shape = { status: BAD_REQUEST, data: OBJECT, "data.requiredCapabilities": OBJECT };
  return misfits(subject, { ...errorOf(reply), status: reply.status }, shape, { reply, fix });
}

function judgeCall({ tool, reply }: MadeCall, revision: Revision): Judgement | Missing {
  const result = resultOf(reply);
  const flaws =
    revision === STATELESS_REVISION && hasCode(reply, CODES.missingCapability)
      ? capabilityErrorProblems(reply)
      : [];
  if (flaws.length > 0) return { problems: flaws.map((flaw) => ({ ...flaw, tool: tool.name })) };
  if (errorOf(reply) && !hasCode(reply, CODES.headerMismatch)) {
    return Missing.optional(
      `${tool.name} gave an error in place of a result (${answerOf(reply)}); give arguments that work with --call`,
    );
  }
  const problems = result
    ? resultProblems(result, revision)
    : [
        {
          message: "A proper call gets no result",
          expected: "a result",
          received: answerOf(reply),
        },
      ];
  return {
    problems: problems.map((problem) => ({ ...problem, tool: tool.name, reply })),
    measured: `${tool.name}: ${withheld(reply)}`,
  };
}

export const callResult: Rule<CallFacts & RevisionFacts> = {
  id: "call-result",
  topic: "calls",
  title: "A call's result has the shape that MCP gives it",
  fix: 'Return {"content":[{"type":"text","text":"…"}]}, with "isError":true if the tool failed, and leave unset fields out.',
  needs: ["calls"],
  judge: ({ calls: { made, refused, unmade }, revision }) =>
    merged(
      [
        ...made.map((call) => judgeCall(call, revision)),
        ...refused.map((problem) => ({ problems: [problem] })),
        ...unmade,
      ],
      "no tool was called",
    ),
};

export const unknownTool: Rule<TrialFacts> = {
  id: "unknown-tool",
  topic: "calls",
  title: "A call of an unknown tool gets a JSON-RPC error",
  fix: "Answer a name that you do not list with the error -32602. Keep isError for a tool that ran and failed.",
  needs: ["trials"],
  judge: ({ trials }) =>
    judgeTrials(trials, {
      unknownTool(reply) {
        if (hasCode(reply, CODES.headerMismatch)) return Missing.routine("its header was refused");
        if (errorOf(reply)) return undefined;
        const expected = `error ${CODES.invalidParams}`;
        return resultOf(reply)
          ? advised(wrong(reply, "gets a result", expected))
          : { ...wrong(reply, "gets no JSON-RPC response", expected), level: "fail" };
      },
    }),
};
