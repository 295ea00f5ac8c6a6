import type { JsonObject } from "../../model/json.ts";
import { errorOf, resultOf, textOf } from "../../model/rpc.ts";
import { isReadOnly } from "../../model/tool.ts";
import { grouped } from "../../model/words.ts";
import { isWellFormed } from "../../rules/evidence/call.ts";
import { describe, failed } from "../../rules/evidence/replies.ts";
import { always2020 } from "../../schema/dialect.ts";
import type { Connection, Delivery } from "../client.ts";
import { callMessage, isCall, prepareCall } from "../shared/calls.ts";
import { undelivered } from "../shared/delivery.ts";
import { pageOf } from "../shared/pages.ts";
import { callableTools, HIDDEN_ERROR, LIMITS } from "./limits.ts";
import { createPoster, ID, type Sent } from "./request.ts";

/** Why Construct gets no result out of a reply, if it does not. */
function unreadable({ reply }: Sent): string | undefined {
  if (!resultOf(reply)) return describe(reply);
  if (reply.format !== "json")
    return `the reply is ${reply.format === "stream" ? "an event stream" : "an array"}, not one JSON object`;
  if (reply.bytes <= LIMITS.replyBytes) return undefined;
  return `the reply has ${grouped(reply.bytes)} bytes, over the limit of ${grouped(LIMITS.replyBytes)}`;
}

function isTransient({ reply }: Sent): boolean {
  return (
    failed(reply, "timeout", "abandoned", "reset", "connect") ||
    reply.status === 429 ||
    (reply.status >= 500 && (reply.status > 500 || !errorOf(reply)))
  );
}

function forAgent(result: JsonObject, notes: string[]): Delivery {
  const text = textOf(result);
  if (result.isError === true) {
    return {
      verdict: "fail",
      text: HIDDEN_ERROR,
      notes: [...notes, "The tool set isError, so Construct hides its message from the agent."],
    };
  }
  if (!isWellFormed(result)) return undelivered("The result has no content.", notes);
  const structured = result.structuredContent ?? undefined;
  if (text !== "") {
    const chosen =
      structured === undefined
        ? []
        : ["The result has text, so the agent does not get its structuredContent."];
    return { verdict: "pass", text, notes: [...notes, ...chosen] };
  }
  if (structured !== undefined) return { verdict: "pass", text: JSON.stringify(structured), notes };
  return {
    verdict: "pass",
    text: "",
    notes: [
      ...notes,
      "The result has neither text nor structuredContent, so the agent gets nothing.",
    ],
  };
}

export async function deliver(
  connection: Connection,
  tool: string,
  args: JsonObject | undefined,
): Promise<Delivery> {
  const { post } = createPoster(connection);
  const list = await post("tools/list");
  const listProblem = unreadable(list);
  if (listProblem) return undelivered(`Construct gets no tool list: ${listProblem}`);
  const call = await prepareCall(
    { tool, arguments: args },
    callableTools(pageOf(list.reply)),
    always2020,
  );
  if (!isCall(call)) return undelivered(call);

  const notes: string[] = [];
  for (let retries = 0; ; retries++) {
    const sent = await post(`call ${tool}`, { message: callMessage(ID, call), once: true });
    const problem = unreadable(sent);
    if (!problem) return forAgent(resultOf(sent.reply) as JsonObject, notes);
    if (!isTransient(sent) || retries === LIMITS.retries)
      return undelivered(`The call failed: ${problem}`, notes);
    if (call.mayWrite) {
      const why = isReadOnly(call.tool)
        ? "Construct would retry it for its readOnlyHint; it looks like a write, so it was sent once."
        : "Construct does not retry a tool without readOnlyHint.";
      return undelivered(`The call failed: ${problem}`, [...notes, why]);
    }
    notes.push(
      `Retry ${retries + 1} of ${LIMITS.retries}, as the tool is read-only, after: ${problem}`,
    );
  }
}
