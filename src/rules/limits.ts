import type { Reply } from "../model/reply.ts";
import type { Judgement, Problem, Rule } from "../model/rule.ts";
import { duration, grouped } from "../model/words.ts";
import { describe, failed } from "./evidence/replies.ts";

export interface Timing {
  /** Such as "tools/list". */
  what: string;
  tool?: string;
  durationMs: number;
  limitMs: number;
  /** The last reply. */
  reply: Reply;
}

function judgeTimings(timings: Timing[], message: (timing: Timing) => string): Judgement {
  const isLate = ({ reply, durationMs, limitMs }: Timing): boolean =>
    failed(reply, "timeout", "abandoned") || durationMs > limitMs;
  const problems = timings.filter(isLate).map(
    (timing): Problem => ({
      message: message(timing),
      tool: timing.tool,
      expected: `the whole reply within ${duration(timing.limitMs)}`,
      received: timing.reply.failure
        ? describe(timing.reply)
        : `the reply after ${duration(timing.durationMs)}`,
      reply: timing.reply,
    }),
  );
  const { durationMs, limitMs } = timings.reduce((worst, next) =>
    next.durationMs / next.limitMs > worst.durationMs / worst.limitMs ? next : worst,
  );
  const usage = { used: Math.round(durationMs), limit: limitMs, unit: "ms" };
  return { problems, usage, measured: `${duration(durationMs)} of ${duration(limitMs)}` };
}

export interface FirstListFacts {
  firstList: Timing;
  /** The client's own request, unrelaxed, was answered with a result. */
  answered: true;
}

export const firstListTime: Rule<FirstListFacts> = {
  id: "first-list-time",
  topic: "transport",
  title: "The very first list comes quickly",
  fix: "Keep an instance warm, or wake the server just before you add it. Build the tool list without network calls.",
  needs: ["firstList"],
  passNeeds: ["answered"],
  judge: ({ firstList }) => judgeTimings([firstList], () => "The first tools/list is slow"),
};

export interface TimingFacts {
  timings: [Timing, ...Timing[]];
  answered: true;
}

export const responseTime: Rule<TimingFacts> = {
  id: "response-time",
  topic: "transport",
  title: "Replies are whole within the time limit",
  fix: "Send the whole reply sooner, and end it. For long work, return a job id at once and offer a tool that reads its status.",
  needs: ["timings"],
  passNeeds: ["answered"],
  judge: ({ timings }) => judgeTimings(timings, ({ what }) => `${what} timed out`),
};

export interface PayloadFacts {
  /** The replies that carried, or began to carry, a list or a call's result. */
  payloads: Reply[];
  answered: true;
}

/** The tool that a request calls. */
export function toolOf({ request }: Reply): string | undefined {
  return request.message?.method === "tools/call"
    ? (request.message.params as { name: string }).name
    : undefined;
}

export const replySize: Rule<PayloadFacts, { maxBytes: number }> = {
  id: "reply-size",
  topic: "transport",
  title: "Replies fit the size limit",
  fix: "Send less: fewer tools, shorter schemas and compact JSON in the list; pages or a summary in a result. Compression does not help, as decoded bytes count.",
  needs: ["payloads"],
  passNeeds: ["answered"],
  judge({ payloads }, { maxBytes }) {
    const problems = payloads
      .filter((reply) => reply.bytes > maxBytes)
      .map((reply) => ({
        message: `The reply to ${reply.request.message?.method} is too large`,
        tool: toolOf(reply),
        expected: `at most ${grouped(maxBytes)} bytes`,
        received: failed(reply, "too-large") ? describe(reply) : `${grouped(reply.bytes)} bytes`,
        reply,
      }));
    const used = Math.max(0, ...payloads.map((reply) => reply.bytes));
    const measured = `${grouped(used)} of ${grouped(maxBytes)} bytes`;
    return { problems, measured, usage: { used, limit: maxBytes, unit: "bytes" } };
  },
};
