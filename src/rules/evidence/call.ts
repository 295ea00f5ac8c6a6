import type { JsonObject } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { contentBlocks, errorOf, isToolCall, resultOf, textOf } from "../../model/rpc.ts";
import type { Tool } from "../../model/tool.ts";
import type { Mismatch } from "../../schema/validate.ts";
import { errorText, isFirewall, isRefusal, provesNothing, wantsSession } from "./replies.ts";
import { isAboutSigningIn, isOnlySignInMessage } from "./sign-in.ts";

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

/** An error to the handshake, or about the transport, has nothing to do with the arguments. */
function reachedTool(reply: Reply): boolean {
  const aboutTransport =
    [405, 406, 415].includes(reply.status) ||
    ([400, 404].includes(reply.status) && wantsSession(reply));
  return isToolCall(reply) && !aboutTransport;
}

export function callOutcome(reply: Reply): CallOutcome {
  if (reply.status === 429 || isFirewall(reply)) return "unproven";
  if (reply.status === 401 || reply.status === 403) return "turned-away";
  const result = resultOf(reply);
  if (!result || result.isError === true) {
    if (!result && !errorOf(reply) && !isRefusal(reply)) return "broken";
    if (isAboutSigningIn(errorText(reply))) return "turned-away";
    return result || (errorOf(reply) && reachedTool(reply)) ? "error" : "broken";
  }
  if (!isWellFormed(result)) return "broken";
  const onlyText = contentBlocks(result).every(({ type }) => type === "text");
  return onlyText && isOnlySignInMessage(textOf(result)) ? "sign-in-text" : "result";
}

export function isUnproven(reply: Reply): boolean {
  return (
    callOutcome(reply) === "unproven" || (callOutcome(reply) === "broken" && provesNothing(reply))
  );
}
