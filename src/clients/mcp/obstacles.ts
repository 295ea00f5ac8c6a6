import type { Reply } from "../../model/reply.ts";
import { errorOf, isToolCall } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { failed, isFirewall, provesNothing, unprovenBy } from "../../rules/evidence/replies.ts";

export function needsCredentials({ status }: Reply): Missing {
  return Missing.essential(
    `the server asks for credentials (HTTP ${status}); give them with --header 'Authorization: Bearer \${TOKEN}', or check a URL that needs none`,
  );
}

/** A 403 may be the very refusal that a trial is after, and not a gate's verdict on who we are. */
function isGate(reply: Reply): boolean {
  const { headers, provocation } = reply.request;
  if (reply.status !== 403) return reply.status === 401;
  const answersTrial = provocation && errorOf(reply) && !isToolCall(reply);
  return !(headers.origin || answersTrial || isFirewall(reply));
}

/** With a handshake, a server may end a stream after an event id, and send the rest on a GET. */
function wantsResuming(reply: Reply): boolean {
  const endedEarly = reply.format === "stream" && failed(reply, "no-reply");
  return endedEarly && /^id:/m.test(reply.text) && !reply.request.headers["mcp-method"];
}

/** Why a reply says nothing about how well the server follows the specification, if so. */
export function obstacleIn(reply: Reply): Missing | undefined {
  if (isGate(reply)) return needsCredentials(reply);
  if (reply.status >= 400 && provesNothing(reply)) return Missing.essential(unprovenBy(reply));
  if (!wantsResuming(reply)) return undefined;
  return Missing.essential(
    "the server ends a stream for the client to resume, which this one cannot",
  );
}
