import { isObject, type JsonObject, show } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import {
  contentBlocks,
  errorOf,
  isRedirect,
  isSuccess,
  isToolCall,
  mediaType,
  resultOf,
  textOf,
} from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { grouped, someOf } from "../../model/words.ts";
import { isAboutSigningIn } from "./sign-in.ts";

export function isHtml(reply: Reply): boolean {
  return (
    !reply.message &&
    (mediaType(reply.headers) === "text/html" || /^\s*<(!doctype|html)/i.test(reply.text))
  );
}

const FIREWALL_WORDS =
  /just a moment|attention required|captcha|checking your browser|security checkpoint|request (was )?(blocked|rejected)|been blocked|web application firewall|incapsula|reference #|challenge-platform|verify(ing)? (that )?you are (a )?human/i;

export function isFirewall(reply: Reply): boolean {
  if (reply.message?.jsonrpc) return false;
  const marked = ["cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action"].some(
    (name) => name in reply.headers,
  );
  return marked || (isHtml(reply) && FIREWALL_WORDS.test(reply.text));
}

/** Something in front of the server may have started to keep us out. */
export function isBlock(reply: Reply): boolean {
  return reply.status === 429 || reply.status === 403 || isFirewall(reply);
}

export function failed(reply: Reply, ...kinds: NonNullable<Reply["failure"]>["kind"][]): boolean {
  return reply.failure !== undefined && kinds.includes(reply.failure.kind);
}

/** The reply came from something in front of the server, or did not come. */
export function provesNothing(reply: Reply): boolean {
  const unanswered = reply.status === 0 || failed(reply, "timeout", "abandoned");
  return unanswered || [408, 429, 502, 503, 504].includes(reply.status) || isFirewall(reply);
}

export function isRefusal(reply: Reply): boolean {
  return (
    !provesNothing(reply) &&
    (!isSuccess(reply) || (reply.message?.error != null && !resultOf(reply)))
  );
}

/** The tools came, even if under an error status. */
export function servesTools(reply: Reply): boolean {
  const result = reply.message?.result;
  return isObject(result) && Array.isArray(result.tools);
}

/** The words of an error: its message if it has one, else the body. */
export function errorText(reply: Reply): string {
  const result = resultOf(reply);
  if (result) return textOf(result);
  const error = errorOf(reply);
  if (error) return typeof error.message === "string" ? error.message : show(error);
  if (!isHtml(reply)) return reply.text;
  const title =
    /<pre>([^<]+)<\/pre>/i.exec(reply.text) ?? /<title>([^<]+)<\/title>/i.exec(reply.text);
  return title ? `an HTML page: ${title[1]}` : "an HTML page";
}

export function wantsSession(reply: Reply): boolean {
  const words = /session[ _-]?(id|not found)|not (yet )?initiali[sz]ed|before initiali[sz]ation/i;
  return reply.status !== 401 && !resultOf(reply) && words.test(errorText(reply));
}

/** Refused for who sent it, by its status or in so many words. */
export function isAuthRefusal(reply: Reply): boolean {
  if (!isRefusal(reply) || isRedirect(reply)) return false;
  const words = errorText(reply);
  return (
    reply.status === 401 ||
    reply.status === 403 ||
    /signature/i.test(words) ||
    isAboutSigningIn(words)
  );
}

/** A successful call's result is someone's data, and so may be whatever of one could not be read. */
export function holdsData(reply: Reply): boolean {
  const result = reply.message?.result;
  if (isObject(result) && result.isError === true) return false;
  if (isObject(result) && ("content" in result || "structuredContent" in result)) return true;
  if (!reply.message && /"result"\s*:\s*\{.*"(content|structuredContent)"/s.test(reply.text))
    return true;
  return isToolCall(reply) && (result != null || (isSuccess(reply) && !errorOf(reply)));
}

const BLOCK_TYPES = ["text", "image", "audio", "resource", "resource_link"];

function shapeOf(result: JsonObject): string {
  const types = contentBlocks(result).map(
    ({ type }) => BLOCK_TYPES.find((known) => known === type) ?? "unknown",
  );
  if (result.structuredContent != null) types.push("structuredContent");
  return someOf(types) || "no content";
}

/** The size and kind of a body that is not to be shown. */
export function withheld(reply: Reply): string {
  const result = reply.message?.result;
  return `${isObject(result) ? `a result (${shapeOf(result)})` : "a body"} of ${grouped(reply.bytes)} bytes`;
}

/** What came back, in one line. */
export function describe(reply: Reply): string {
  const { status, failure } = reply;
  if (status === 0) return failure?.detail ?? "no response";
  if (isRedirect(reply)) return `${status} to ${reply.headers.location}`;
  if (failure && !failed(reply, "not-json")) return `${status}, then ${failure.detail}`;
  if (holdsData(reply))
    return `${status}, ${withheld(reply)}${failure ? `, ${failure.detail}` : ""}`;
  if (servesTools(reply)) return `${status} with the tool list`;
  const result = resultOf(reply);
  if (result)
    return result.isError === true ? `isError: ${textOf(result)}` : `${status} ${show(result)}`;
  const code = errorOf(reply)?.code;
  const prefix =
    isSuccess(reply) && typeof code === "number" ? `${status}, error ${code}:` : status;
  return `${prefix} ${errorText(reply).trim() || "with an empty body"}`;
}

/** Why a reply that proves nothing leaves its rule unjudged. */
export function unprovenBy(reply: Reply): string {
  if (reply.status === 429) return "the server answered 429; wait, or lower --concurrency";
  if (isFirewall(reply))
    return `a firewall answered (${reply.status}); exempt this path from its challenges`;
  return `the reply proves nothing (${reply.failure?.detail ?? `HTTP ${reply.status}`})`;
}

/** The reply, unless it proves nothing. */
export function telling(reply: Reply): Reply | Missing {
  return provesNothing(reply) ? Missing.optional(unprovenBy(reply)) : reply;
}
