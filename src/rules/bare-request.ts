import type { Reply } from "../model/reply.ts";
import { mediaType } from "../model/rpc.ts";
import type { Problem, Rule } from "../model/rule.ts";
import { describe } from "./evidence/replies.ts";
import { type PayloadFacts, toolOf } from "./limits.ts";

/** What a server demands beyond a bare POST. */
export interface Demands {
  accept?: { refusal: Reply; workingForms: string[] };
  state?: {
    refusal: Reply;
    needs: "a handshake" | "a handshake and its session id" | "a protocol version header";
  };
}

export interface DemandFacts {
  demands: Demands;
  answered: true;
}

export const acceptHeader: Rule<DemandFacts> = {
  id: "accept-header",
  topic: "transport",
  title: "A request with no Accept header is served",
  fix: 'Treat a missing Accept as "anything": before the MCP handler runs, set the request\'s Accept header to "application/json, text/event-stream".',
  needs: ["demands"],
  passNeeds: ["answered"],
  judge: ({ demands: { accept } }) =>
    accept
      ? [
          {
            message: "The server refuses a request without an Accept header",
            expected: `the tool list; it gets through only with Accept: ${accept.workingForms.map((form) => `"${form}"`).join(" or ")}`,
            received: describe(accept.refusal),
            reply: accept.refusal,
          },
        ]
      : [],
};

export const stateless: Rule<DemandFacts> = {
  id: "stateless",
  topic: "transport",
  title: "A request with no handshake, session or version header is served",
  fix: "Run the server in stateless mode: answer tools/list and tools/call without initialize, a session id or a protocol version header.",
  needs: ["demands"],
  passNeeds: ["answered"],
  judge: ({ demands: { state } }) =>
    state
      ? [
          {
            message: `The server needs ${state.needs}`,
            expected: "the tool list, in reply to one bare POST",
            received: describe(state.refusal),
            reply: state.refusal,
          },
        ]
      : [],
};

function formatProblem(reply: Reply): Problem[] {
  const type = mediaType(reply.headers);
  const method = reply.request.message?.method;
  const common = { tool: toolOf(reply), expected: "one JSON object, as application/json", reply };
  const received = `Content-Type: ${type || "none"}`;
  if (reply.format === "stream") {
    return [
      {
        ...common,
        message: `The reply to ${method} is an event stream`,
        received: `a stream, ${received}`,
      },
    ];
  }
  if (reply.format === "array") {
    const fix = "Answer a single request with a single object, not an array that holds it.";
    return [
      { ...common, message: `The reply to ${method} is a JSON array`, received: "an array", fix },
    ];
  }
  if (reply.format !== "json" || type === "application/json") return [];
  const message = `The reply to ${method} is JSON under another content type; the guide does not say whether that is read`;
  return [
    { ...common, level: "warn", message, received, fix: "Send Content-Type: application/json." },
  ];
}

export const jsonReply: Rule<PayloadFacts> = {
  id: "json-reply",
  topic: "transport",
  title: "Each reply is one JSON object",
  fix: "Turn on the server's JSON response mode, so that it answers with application/json and not text/event-stream.",
  needs: ["payloads"],
  passNeeds: ["answered"],
  judge({ payloads }) {
    // A server that answers its lists one way answers its calls so too, which is no second finding.
    const problems = payloads.flatMap(formatProblem);
    return problems.filter(
      ({ received }, index) => problems.findIndex((other) => other.received === received) === index,
    );
  },
};
