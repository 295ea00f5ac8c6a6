import { bodyOf, type Headers, type Reply } from "../../model/reply.ts";
import type { Exchange } from "../../model/report.ts";
import type { Redactor } from "../../redact.ts";
import { holdsData, withheld } from "../../rules/evidence/replies.ts";

const BODY_LENGTH = 400;
const HEADER_LENGTH = 160;
const MOST_HEADERS = 30;

export function exchangeOf(reply: Reply, { text }: Redactor, extraHeaders: Headers): Exchange {
  const { id, request, status, failure } = reply;
  const shown = (headers: Headers, hidden: (name: string) => boolean): Headers =>
    Object.fromEntries(
      Object.entries(headers)
        .slice(0, MOST_HEADERS)
        .map(([name, value]) => [
          text(name, HEADER_LENGTH),
          hidden(name) ? "[redacted]" : text(value, HEADER_LENGTH),
        ]),
    );
  const body = bodyOf(request);
  return {
    id,
    step: text(request.step, HEADER_LENGTH),
    startMs: Math.round(reply.startMs),
    durationMs: Math.round(reply.durationMs),
    request: {
      method: request.method ?? "POST",
      url: text(request.url, BODY_LENGTH),
      headers: shown(reply.sentHeaders, (name) => Object.hasOwn(extraHeaders, name)),
      ...(body !== undefined && { body: text(body, BODY_LENGTH) }),
    },
    ...(status > 0 && {
      response: {
        status,
        headers: shown(reply.headers, (name) => name === "set-cookie"),
        body: holdsData(reply) ? `[withheld: ${withheld(reply)}]` : text(reply.text, BODY_LENGTH),
        bytes: reply.bytes,
      },
    }),
    ...(failure && { error: text(failure.detail, BODY_LENGTH) }),
  };
}
