import { errorOf, isSuccess, mediaType, resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import type { Problem } from "../../model/rule.ts";
import { describe, errorText, failed, isAuthRefusal, isFirewall, isHtml } from "./replies.ts";
import {
  asksForKey,
  asksForOAuth,
  isMislabelled,
  refusesHost,
  type Symptoms,
  speaksOnlyStateless,
} from "./symptoms.ts";

export type CauseId = (typeof CAUSES)[number]["id"];

interface Cause {
  id: string;
  matches(symptoms: Symptoms): unknown;
  message(symptoms: Symptoms): string;
  fix: string;
  fixedLike?: string;
}

const TWO_PATHS =
  "Give each client a path of its own: a long random one, such as /mcp/<32 hex digits>, for a client that has no credential to send, and a signed one for a client that signs. Pass them as --construct-url and --connect-url.";

/** The first that matches is the cause. */
const CAUSES = [
  {
    id: "user-agent",
    matches: ({ needsUserAgent }) => needsUserAgent,
    message: () => "The server or its firewall blocks requests with no User-Agent",
    fix: "Exempt this path from the rule that demands a User-Agent (in AWS WAF, NoUserAgent_HEADER).",
  },
  {
    id: "firewall",
    matches: ({ reply }) => isFirewall(reply),
    message: () => "A firewall or bot challenge answers in place of the server",
    fix: "Exempt this path from the firewall's bot protection and challenges. The client is a program, and cannot solve one.",
  },
  {
    id: "bound",
    matches: ({ reply }) => failed(reply, "too-large", "too-deep"),
    message: ({ reply }) =>
      failed(reply, "too-deep")
        ? "The reply is nested too deep to be read"
        : "The reply is too large to be read, or never ends",
    fix: "Send a reply of under 16 MiB, nested at most 256 levels deep, and end it. Look for a loop in the code that writes it.",
  },
  {
    id: "host",
    matches: ({ reply }) => refusesHost(reply),
    message: () => "The server refuses its own host name",
    fix: "Its DNS rebinding protection allows only localhost. Add the public host name to the allowed hosts.",
    fixedLike: "host-allowed",
  },
  {
    id: "old-transport",
    matches: ({ oldTransport }) => oldTransport,
    message: ({ oldTransport }) =>
      `The server speaks only the old HTTP+SSE transport (GET ${oldTransport && new URL(oldTransport.request.url).pathname})`,
    fix: "Serve Streamable HTTP: one URL that answers each POST with its reply. With supergateway, add --outputTransport streamableHttp.",
  },
  {
    id: "wrong-path",
    matches: ({ atDefaultPath }) => atDefaultPath,
    message: () => "Wrong path: the same origin answers on /mcp",
    fix: "Check and register the URL that ends in /mcp.",
  },
  {
    id: "stateless-only",
    matches: speaksOnlyStateless,
    message: () => `The server speaks only MCP ${STATELESS_REVISION}`,
    fix: "Accept older clients too: serve a request that has no version header, and answer initialize.",
  },
  {
    id: "oauth",
    matches: ({ reply }) => asksForOAuth(reply),
    message: () => "The server demands OAuth, which this client does not do",
    fix: `Leave OAuth on this path for other clients. ${TWO_PATHS}`,
  },
  {
    id: "bearer",
    matches: ({ refusesBearer }) => refusesBearer,
    message: () => "The server refuses the client's bearer, which no server can verify",
    fix: "Ignore the Authorization header on this path, and protect it with a long random segment instead.",
  },
  {
    id: "key",
    matches: ({ reply }) => !resultOf(reply) && asksForKey(reply),
    message: () => "The server demands an API key or password, which this client cannot send",
    fix: TWO_PATHS,
  },
  {
    id: "credentials",
    matches: ({ reply }) => isAuthRefusal(reply) && reply.status < 500,
    message: ({ reply }) =>
      `The server demands a ${/signature/i.test(errorText(reply)) ? "signature" : "key or other credential"} that this client cannot send`,
    fix: TWO_PATHS,
  },
  {
    id: "encoding",
    matches: ({ reply }) => failed(reply, "encoding"),
    message: ({ reply }) =>
      `The body is not what its header says: Content-Encoding: ${reply.headers["content-encoding"]}`,
    fix: "Send Content-Encoding only over a body that has it. A proxy that passes on the headers of a fetch() it has already decoded causes this.",
  },
  {
    id: "cut-short",
    matches: ({ reply }) => failed(reply, "reset"),
    message: () => "The connection was reset before the reply was whole",
    fix: "Look in the server's log for a crash, and check that Content-Length counts bytes, not characters.",
  },
  {
    id: "not-http",
    matches: ({ reply }) => failed(reply, "not-http"),
    message: () => "The reply is not valid HTTP",
    fix: "Check the port, and whether the URL should start with https.",
  },
  {
    id: "server-error",
    matches: ({ reply }) => reply.status >= 500,
    message: ({ reply }) => `The server fails with HTTP ${reply.status}`,
    fix: "Look in the server's log. 502 to 504 mean that a proxy cannot reach it. An empty 500 is often one transport shared by all requests: make one per request.",
  },
  {
    id: "not-found",
    matches: ({ reply }) => !errorOf(reply) && ([404, 405].includes(reply.status) || isHtml(reply)),
    message: ({ reply }) =>
      isSuccess(reply)
        ? "Wrong path: it serves an HTML page, not MCP"
        : "Wrong path: nothing takes an MCP POST here",
    fix: "Use the full URL of the MCP endpoint. If its path holds a secret, check that it is the server's.",
  },
  {
    id: "mislabelled",
    matches: ({ reply }) => isMislabelled(reply),
    message: ({ reply }) =>
      `The body is not what its header says: ${reply.format === "stream" ? "an event stream" : "JSON"} under Content-Type: ${mediaType(reply.headers) || "none"}`,
    fix: "Label JSON application/json, and an event stream text/event-stream.",
  },
  {
    id: "no-reply",
    matches: ({ reply }) => failed(reply, "no-reply"),
    message: ({ reply }) =>
      reply.format === "stream" ? "The stream ends before its reply" : "The response has no body",
    fix: "Put the JSON-RPC reply in the response to the POST itself. In a stream, end its event with a blank line before closing.",
  },
  {
    id: "broken-json",
    matches: ({ reply }) => failed(reply, "not-json"),
    message: () => "The reply is not valid JSON",
    fix: "Write one JSON value and nothing else. Look for log output in the response, or a body that is cut short.",
  },
  {
    id: "error-reply",
    matches: ({ reply }) => errorOf(reply) || !isSuccess(reply),
    message: ({ reply }) => `The server answers ${reply.request.message?.method} with an error`,
    fix: "Mend the error that the server names. The server must offer tools, and list them with no parameters given.",
  },
  {
    id: "not-json-rpc",
    matches: () => true,
    message: () => "The reply is not a JSON-RPC result",
    fix: 'Wrap the answer: { "jsonrpc": "2.0", "id": <the request\'s id>, "result": {…} }.',
  },
] as const satisfies Cause[];

export type Diagnosis = Problem & { cause: CauseId };

export function diagnosisOf(symptoms: Symptoms): Diagnosis {
  const { id, message, fix, fixedLike } = (CAUSES as readonly Cause[]).find((cause) =>
    cause.matches(symptoms),
  ) as Cause;
  const { reply } = symptoms;
  return {
    cause: id as CauseId,
    message: message(symptoms),
    expected: `a result for ${reply.request.message?.method}`,
    received: describe(reply),
    fix,
    fixedLike,
    reply,
  };
}
