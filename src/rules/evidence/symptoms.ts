import { isObject } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { errorOf, resultOf, STATELESS_REVISION, saysStream } from "../../model/rpc.ts";
import { errorText } from "./replies.ts";

/** A failed discovery, and what further requests showed about it. */
export interface Symptoms {
  reply: Reply;
  /** A GET that opened the old transport's stream. */
  oldTransport?: Reply;
  /** The same request, answered on `/mcp`. */
  atDefaultPath?: Reply;
  /** `server/discover`, as a client of the stateless revision sends it. */
  stateless?: Reply;
  /** The same request was served once it had a User-Agent. */
  needsUserAgent?: boolean;
  /** The same request was served once it had no bearer. */
  refusesBearer?: boolean;
}

export function refusesHost(reply: Reply): boolean {
  const namesHost =
    /(invalid|disallowed|untrusted|blocked|unknown|bad) host|\bhost\b.{0,80}not allowed|host header/i;
  return (
    reply.status === 421 || ([400, 403].includes(reply.status) && namesHost.test(errorText(reply)))
  );
}

export function asksForOAuth({ status, headers, text }: Reply): boolean {
  const challenge = headers["www-authenticate"] ?? "";
  return (
    (status === 401 || status === 403) &&
    /resource_metadata|oauth|authorization_uri/i.test(challenge + text)
  );
}

export function asksForKey(reply: Reply): boolean {
  const words = errorText(reply);
  const namesKey =
    /api[ _-]?key|\bx-[\w-]+-(key|token|secret)\b/i.test(words) && !/signature/i.test(words);
  return (
    (reply.status < 500 && namesKey) ||
    /^(basic|digest|api-?key)/i.test(reply.headers["www-authenticate"] ?? "")
  );
}

export function speaksOnlyStateless({ reply, stateless }: Symptoms): boolean {
  const error = errorOf(reply);
  const offered =
    (isObject(error?.data) && error.data.supported) ||
    (stateless && resultOf(stateless)?.supportedVersions);
  if (!Array.isArray(offered))
    return error?.code === -32020 || (!!error && errorText(reply).includes(STATELESS_REVISION));
  return (
    offered.length > 0 &&
    offered.every((version) => typeof version === "string" && version >= STATELESS_REVISION)
  );
}

export function isMislabelled({ format, headers }: Reply): boolean {
  return format !== "other" && (format === "stream") !== saysStream(headers);
}
