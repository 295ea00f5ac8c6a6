import { Missing } from "../../model/rule.ts";
import type { Tool } from "../../model/tool.ts";
import type { Calls } from "../../rules/calls.ts";
import type { Call } from "../../rules/evidence/call.ts";
import { describe, provesNothing } from "../../rules/evidence/replies.ts";
import { isHarmless, mayWrite } from "../../rules/evidence/verbs.ts";
import { mirrorProblems, mirrorsOf } from "../../rules/spec/mirrors.ts";
import { asLabelled } from "../../schema/dialect.ts";
import type { ProbeContext } from "../client.ts";
import {
  type CallPlan,
  isCall,
  madeCall,
  noCalls,
  planCalls,
  prepareCall,
} from "../shared/calls.ts";
import { callRequest } from "./call-request.ts";
import type { Line } from "./line.ts";
import { obstacleIn } from "./obstacles.ts";
import type { Opened } from "./opening.ts";

/** A client of the stateless revision must drop a tool whose `x-mcp-header` is invalid. */
export function callableTools(tools: Tool[]): Tool[] {
  return tools.filter((tool) => mirrorProblems(tool).every(({ level }) => level === "warn"));
}

/** The same tool, with its marked arguments required, so that they are generated. */
function withMarkedRequired(tool: Tool): Tool {
  const marked = mirrorsOf(tool).flatMap(({ path }) => path?.[0] ?? []);
  if (marked.length === 0) return tool;
  const required = [...new Set([tool.schema?.required ?? [], marked].flat())];
  return { ...tool, schema: { ...tool.schema, required } };
}

/** Beside other clients the sample is theirs. Alone, one with marked arguments shows more. */
export async function planAllCalls(
  context: ProbeContext,
  offered: Tool[],
  common: Set<string>,
): Promise<CallPlan> {
  const marked = offered.filter((tool) => isHarmless(tool) && mirrorsOf(tool).length > 0);
  const preferred =
    context.soleClient && marked.length > 0 ? new Set(marked.map(({ name }) => name)) : common;
  const plan = await planCalls(context.settings, offered, preferred, asLabelled);
  const { harmless } = plan;
  if (harmless instanceof Missing || !harmless.generated || mirrorsOf(harmless.tool).length === 0)
    return plan;
  const fuller = await prepareCall(
    { tool: harmless.tool.name },
    [withMarkedRequired(harmless.tool)],
    asLabelled,
  );
  if (!isCall(fuller)) return plan;
  const sample = { ...harmless, arguments: fuller.arguments };
  return {
    ...plan,
    harmless: sample,
    calls: plan.calls.map((call) => (call === harmless ? sample : call)),
  };
}

/** For a second era: the one call that may be sent again, if the tool is as harmless there. */
export function planRepeat({ harmless }: CallPlan, offered: Tool[]): CallPlan {
  if (harmless instanceof Missing) return noCalls(Missing.optional(harmless.reason));
  const namesakes = offered.filter(({ name }) => name === harmless.tool.name);
  const [tool] = namesakes;
  if (!tool || namesakes.some(mayWrite))
    return noCalls(Missing.optional(`${harmless.tool.name} cannot be called in both eras`));
  const call = { ...harmless, tool };
  return { calls: [call], refused: [], unmade: [], harmless: call };
}

async function send(line: Line, era: Opened, call: Call): Promise<Calls["made"][number] | Missing> {
  if (line.halted) return line.halted;
  const outline = { ...callRequest(era, call), once: call.mayWrite };
  const reply = await line.say(era, `call ${call.tool.name}`, outline);
  // The specification sets a call no time limit, so one that did not end is unjudged and no fault.
  const unanswered =
    provesNothing(reply) &&
    Missing.essential(`${call.tool.name} gave no result: ${describe(reply)}`);
  return obstacleIn(reply) ?? (unanswered || madeCall(call, reply));
}

export async function makeCalls(line: Line, era: Opened, plan: CallPlan): Promise<Calls> {
  // A call that was named wrongly is no fault of the server's.
  const unsent = plan.refused
    .filter(({ level }) => level !== "warn")
    .map(({ tool, message, received }) =>
      Missing.essential(`${tool} was not called. ${message}: ${received}`),
    );
  const refused = plan.refused.filter(({ level }) => level === "warn");
  const calls: Calls = { made: [], refused, unmade: [...unsent, ...plan.unmade] };
  for (const call of plan.calls) {
    const outcome = await send(line, era, call);
    if (outcome instanceof Missing) calls.unmade.push(outcome);
    else calls.made.push(outcome);
  }
  return calls;
}
