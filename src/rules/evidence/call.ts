import type { JsonObject } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { contentBlocks, errorOf, resultOf, textOf } from "../../model/rpc.ts";
import type { Tool } from "../../model/tool.ts";
import type { Mismatch } from "../../schema/validate.ts";
import { errorText, isAboutSigningIn, isFirewall, isRefusal, provesNothing } from "./replies.ts";

const SHORT_MESSAGE = 200;

export interface Call {
  tool: Tool;
  arguments: JsonObject;
  /** The user named the tool. Otherwise it is the sample. */
  named: boolean;
  generated: boolean;
  mayWrite: boolean;
}

export interface MadeCall extends Call {
  /** The reply to the call, or to the step before it that failed. */
  reply: Reply;
  /** How its result departs from the tool's `outputSchema`. */
  outputMismatch?: Mismatch;
}

export type CallOutcome =
  | "result"
  /** A result that is only a short request to sign in. */
  | "sign-in-text"
  /** 401, 403, or an error worded about signing in. */
  | "turned-away"
  /** A JSON-RPC error or `isError`. */
  | "error"
  | "broken"
  | "unproven";

export function isWellFormed(result: JsonObject): boolean {
  return (
    Array.isArray(result.content) || (result.content == null && result.structuredContent != null)
  );
}

export function callOutcome(reply: Reply): CallOutcome {
  if (reply.status === 429 || isFirewall(reply)) return "unproven";
  if (reply.status === 401 || reply.status === 403) return "turned-away";
  const result = resultOf(reply);
  const aboutSigningIn = isAboutSigningIn(errorText(reply));
  if (errorOf(reply) || result?.isError === true) return aboutSigningIn ? "turned-away" : "error";
  if (!result) return isRefusal(reply) && aboutSigningIn ? "turned-away" : "broken";
  if (!isWellFormed(result)) return "broken";
  const text = textOf(result);
  const onlyText = contentBlocks(result).every(({ type }) => type === "text");
  return onlyText && text.length <= SHORT_MESSAGE && aboutSigningIn ? "sign-in-text" : "result";
}

export function isUnproven(reply: Reply): boolean {
  return (
    callOutcome(reply) === "unproven" || (callOutcome(reply) === "broken" && provesNothing(reply))
  );
}
