import type { JsonObject } from "../../model/json.ts";
import { contentBlocks, resultOf, textOf } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { isReadOnly } from "../../model/tool.ts";
import { plural } from "../../model/words.ts";
import { isWellFormed } from "../../rules/evidence/call.ts";
import { describe, isAuthRefusal } from "../../rules/evidence/replies.ts";
import { asLabelled } from "../../schema/dialect.ts";
import type { Connection, Delivery } from "../client.ts";
import { callMessage, isCall, prepareCall } from "../shared/calls.ts";
import { undelivered } from "../shared/delivery.ts";
import { allPages, exchange, LIST, REQUEST_ID, succeeded, unusable } from "./exchange.ts";
import { keysFor } from "./keys.ts";
import { LIMITS, offeredTools } from "./limits.ts";

function forAgent(result: JsonObject, approval: string): Delivery {
  if (!isWellFormed(result)) return undelivered("The result has no content.", [approval]);
  const others = contentBlocks(result).filter(({ type }) => type !== "text").length;
  const text =
    textOf(result) ||
    (result.structuredContent == null ? "" : JSON.stringify(result.structuredContent));
  const notes = [
    approval,
    ...(others > 0
      ? [`The result also has ${plural(others, "block")} of another type than text.`]
      : []),
    ...(result.isError === true ? ["The tool set isError."] : []),
  ];
  return { verdict: result.isError === true ? "fail" : "pass", text, notes };
}

export async function deliver(
  connection: Connection,
  tool: string,
  args: JsonObject | undefined,
): Promise<Delivery> {
  const { apiKey, signed, asMember } = keysFor(connection);
  if (asMember instanceof Missing) return undelivered(asMember);
  const manner = { credentials: signed };
  const discovery = await exchange(connection, "discovery", manner, LIST);
  if (apiKey instanceof Missing && isAuthRefusal(discovery.reply)) return undelivered(apiKey);
  const problem = succeeded(discovery) ? unusable(discovery) : describe(discovery.reply);
  if (problem) return undelivered(`Connect gets no tool list: ${problem}`);
  const { tools } = (await allPages(connection, discovery, manner)).list;
  if (tools.length > LIMITS.tools)
    return undelivered(`Connect's discovery fails on ${plural(tools.length, "tool")}.`);

  const call = await prepareCall(
    { tool, arguments: args },
    offeredTools(tools, connection.settings),
    asLabelled,
  );
  if (!isCall(call)) return undelivered(call);
  const approval = isReadOnly(call.tool)
    ? "Connect would run it at once, as it declares readOnlyHint."
    : "Connect would first ask the member for approval, as it does not declare readOnlyHint.";
  const sent = await exchange(
    connection,
    `call ${tool}`,
    { credentials: asMember(signed) },
    callMessage(REQUEST_ID, call),
    { once: true },
  );
  const failure = succeeded(sent) ? unusable(sent) : describe(sent.reply);
  return failure
    ? undelivered(`The call failed: ${failure}`, [approval])
    : forAgent(resultOf(sent.reply) as JsonObject, approval);
}
