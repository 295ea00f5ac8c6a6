import { isObject, type JsonObject } from "../../model/json.ts";
import type { ToolCall } from "../../model/options.ts";
import type { Reply } from "../../model/reply.ts";
import { resultOf, rpc } from "../../model/rpc.ts";
import { Missing, type Problem } from "../../model/rule.ts";
import type { Tool } from "../../model/tool.ts";
import { someOf } from "../../model/words.ts";
import type { Calls } from "../../rules/calls.ts";
import type { Call, MadeCall } from "../../rules/evidence/call.ts";
import { isHarmless, mayWrite } from "../../rules/evidence/verbs.ts";
import { asLabelled, type Reading } from "../../schema/dialect.ts";
import { sampleArguments, sampleSurelyFits } from "../../schema/sample.ts";
import { mismatchOf } from "../../schema/validate.ts";
import { schemaFlaws } from "../../schema/validity.ts";
import type { Settings } from "../client.ts";

const SAMPLE_TRIES = 8;

export interface CallPlan extends Omit<Calls, "made"> {
  calls: Call[];
  /** The one among `calls` that may be sent several times, or why there is none. */
  harmless: Call | Missing;
}

export function callMessage(id: number, call: Call): JsonObject {
  return rpc(id, "tools/call", { name: call.tool.name, arguments: call.arguments });
}

export function notOffered(tool: string, offered: Tool[]): Problem {
  return {
    message: "The tool is not offered",
    tool,
    expected: "the tool among those the client keeps",
    received: offered.length > 0 ? `only ${someOf(offered.map(({ name }) => name))}` : "no tools",
    fix: "Check the tool's name, and any finding that says the client loses this tool.",
  };
}

/** Checks a call as the client would before sending it. */
export async function prepareCall(
  { tool: name, arguments: given }: ToolCall,
  offered: Tool[],
  reading: Reading,
): Promise<Call | Problem | Missing> {
  const namesakes = offered.filter((tool) => tool.name === name);
  const [tool] = namesakes;
  if (!tool?.schema) return notOffered(name, offered);
  const dialect = reading(tool.schema);
  if (schemaFlaws(tool.schema, dialect).some(({ kind }) => kind !== "loose-pattern")) {
    return Missing.essential(`${name} was not called, as its schema is not valid`);
  }

  const args = given ?? sampleArguments(tool.schema, dialect);
  if (!args) {
    return {
      level: "warn",
      message: "The schema demands arguments too large to generate, so nothing was sent",
      tool: name,
      expected: "required arguments of a few kilobytes at most",
      received: "a huge minItems or minLength, or a required property that contains itself",
      fix: "Lower the minimum, or give arguments with --call '<tool>={…}'.",
    };
  }
  const mismatch =
    !given && sampleSurelyFits(tool.schema)
      ? undefined
      : await mismatchOf(tool.schema, args, dialect);
  if (!mismatch)
    return {
      tool,
      arguments: args,
      named: true,
      generated: !given,
      mayWrite: namesakes.some(mayWrite),
    };
  const problem = {
    tool: name,
    expected: "arguments that match inputSchema",
    received: mismatch.detail,
  };
  if (mismatch.kind === "unusable") {
    const fix =
      "Simplify the tool's input schema. In a pattern, avoid a repeat inside a repeat, such as (a+)+.";
    return {
      ...problem,
      level: given ? undefined : "warn",
      message: "The arguments could not be validated, so nothing was sent",
      fix,
    };
  }
  if (!given) {
    return Missing.essential(
      `no arguments could be generated for ${name} (${mismatch.detail}); give them with --call '<tool>={…}'`,
    );
  }
  return {
    ...problem,
    message: "The arguments fail the tool's schema, so nothing was sent",
    fix: "Correct the arguments, or the schema.",
  };
}

export function isCall(prepared: Call | Problem | Missing): prepared is Call {
  return "arguments" in prepared;
}

async function chooseSample(
  offered: Tool[],
  common: Set<string>,
  reading: Reading,
  refused: Problem[],
): Promise<Call | Missing> {
  const needsArguments = ({ schema }: Tool): boolean =>
    Array.isArray(schema?.required) && schema.required.length > 0;
  const rank = (tool: Tool): number =>
    (common.has(tool.name) ? 0 : 2) + (needsArguments(tool) ? 1 : 0);
  const candidates = offered.filter(isHarmless).sort((a, b) => rank(a) - rank(b));
  let reason =
    "no tool is safe to call unasked (readOnlyHint, and a name like get_… or list_…); name one with --call";
  for (const { name } of candidates.slice(0, SAMPLE_TRIES)) {
    const prepared = await prepareCall({ tool: name }, offered, reading);
    if (prepared instanceof Missing) reason = prepared.reason;
    else if (!isCall(prepared)) {
      // Such a schema may cost a whole second, so one ends the search.
      refused.push(prepared);
      break;
    } else if (!prepared.mayWrite) return { ...prepared, named: false };
  }
  return Missing.optional(reason);
}

/** The named calls, and the sample unless a read-only tool is among them. */
export async function planCalls(
  settings: Settings,
  offered: Tool[],
  common: Set<string>,
  reading: Reading,
): Promise<CallPlan> {
  if (settings.noCall) return noCalls(Missing.optional("--no-call was given"));
  const prepared = await Promise.all(
    settings.call.map((call) => prepareCall(call, offered, reading)),
  );
  const calls = prepared.filter(isCall);
  const unmade = prepared.filter((each) => each instanceof Missing);
  const refused = prepared.filter((each) => "message" in each);
  for (const { tool, level } of refused) {
    if (level === "warn") unmade.push(Missing.essential(`${tool} was not called`));
  }

  const namesReadOnly = offered.some(
    (tool) => settings.call.some((call) => call.tool === tool.name) && !mayWrite(tool),
  );
  const harmless = namesReadOnly
    ? (calls.find((call) => !call.mayWrite) ??
      Missing.routine("the named read-only call could not be made"))
    : await chooseSample(offered, common, reading, refused);
  if (!(harmless instanceof Missing) && !harmless.named) calls.unshift(harmless);
  if (harmless instanceof Missing && calls.length === 0) unmade.push(harmless);
  return { calls, refused, unmade, harmless };
}

export function noCalls(why: Missing): CallPlan {
  return { calls: [], refused: [], unmade: [why], harmless: why };
}

/** A call that the user asked for must be made before the run can pass; the sample need not. */
export function notMade({ named, tool }: Call, reason: string): Missing {
  return named
    ? Missing.essential(`the call to ${tool.name} has no result to judge: ${reason}`)
    : Missing.optional(reason);
}

export async function madeCall(call: Call, reply: Reply): Promise<MadeCall> {
  const schema = call.tool.definition.outputSchema;
  const result = resultOf(reply);
  if (!isObject(schema) || !result || result.isError === true) return { ...call, reply };
  const outputMismatch =
    result.structuredContent === undefined
      ? ({ kind: "mismatch", detail: "no structuredContent" } as const)
      : await mismatchOf(schema, result.structuredContent, asLabelled(schema));
  return { ...call, reply, outputMismatch };
}
