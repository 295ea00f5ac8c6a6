import { show, sortKeys } from "../model/json.ts";
import type { Reply } from "../model/reply.ts";
import { errorOf, isSuccess, resultOf } from "../model/rpc.ts";
import { Missing, type Problem, type Rule } from "../model/rule.ts";
import type { Page } from "../model/tool.ts";
import { describe } from "./evidence/replies.ts";

export interface EnvelopeFacts {
  /** The replies to judge, without those that `repeatable` found to be another request's. */
  envelopes: Reply[];
  answered: true;
}

function envelopeFlaws(reply: Reply): Pick<Problem, "message" | "expected" | "received" | "fix">[] {
  const { message, request } = reply;
  const sentId = request.message?.id;
  const isError = errorOf(reply) !== undefined;
  if (!message || sentId === undefined || !isSuccess(reply) || !(isError || resultOf(reply)))
    return [];
  const flaws = [];
  // A server that could not read the id may put null, or a placeholder, in an error.
  const placeholder = isError && (message.id == null || message.id === "server-error");
  if (message.id !== sentId && !placeholder) {
    const retyped = show(message.id).replaceAll('"', "") === String(sentId);
    const flaw = retyped
      ? "The reply changes the type of the id"
      : "The reply carries the wrong id";
    flaws.push({
      message: flaw,
      expected: `id ${show(sentId)}`,
      received: `id ${show(message.id)}`,
    });
  }
  if (message.jsonrpc !== "2.0") {
    flaws.push({
      message: "The reply is not marked as JSON-RPC 2.0",
      expected: 'jsonrpc "2.0"',
      received: show(message.jsonrpc),
    });
  }
  if ("result" in message && "error" in message) {
    flaws.push({
      message: "The reply has both result and error",
      expected: "one of them",
      received: "both",
    });
  }
  if (reply.invalidUtf8) {
    const fix = "Encode the body as UTF-8.";
    flaws.push({
      message: "The reply is not valid UTF-8, so its text arrives garbled",
      expected: "UTF-8",
      received: "invalid bytes",
      fix,
    });
  }
  return flaws;
}

export const envelope: Rule<EnvelopeFacts, { readsArrays: boolean }> = {
  id: "envelope",
  topic: "transport",
  title: "Replies are well-formed JSON-RPC",
  fix: 'Reply with "jsonrpc":"2.0", the request\'s id unchanged, and either result or error.',
  needs: ["envelopes"],
  passNeeds: ["answered"],
  judge({ envelopes }, { readsArrays }) {
    const problems = new Map<string, Problem>();
    for (const reply of envelopes) {
      const flaws = envelopeFlaws(reply);
      if (readsArrays && reply.format === "array" && resultOf(reply)) {
        flaws.push({
          message: "The reply is wrapped in an array",
          expected: "one object",
          received: "an array",
        });
      }
      for (const flaw of flaws)
        if (!problems.has(flaw.message)) problems.set(flaw.message, { ...flaw, reply });
    }
    return [...problems.values()];
  },
};

export interface Relapse {
  kind: "again" | "overlap" | "crossed" | "flaky";
  reply: Reply;
}

export interface RepeatFacts {
  /** Requests that failed although the same one had worked. */
  repeats: { relapses: Relapse[]; overlapped: boolean };
  answered: true;
}

const RELAPSES: Record<Relapse["kind"], string> = {
  again: "The server answers once, and fails the next exchange",
  overlap: "The server fails when exchanges overlap",
  crossed: "Overlapping requests get each other's replies",
  flaky: "The same request fails at one time and works at another",
};

export const repeatable: Rule<RepeatFacts> = {
  id: "repeatable",
  topic: "transport",
  title: "Exchanges can be repeated and can overlap",
  fix: "Make a new MCP server and transport for each request or session, and share no per-request state between them.",
  needs: ["repeats"],
  passNeeds: ["answered"],
  judge({ repeats: { relapses, overlapped } }) {
    const problems = relapses.slice(0, 1).map(({ kind, reply }) => ({
      message: RELAPSES[kind],
      expected: `its own result for each ${reply.request.message?.method}`,
      received:
        kind === "crossed"
          ? `the reply to id ${show(reply.message?.id)}: ${describe(reply)}`
          : describe(reply),
      reply,
    }));
    return {
      problems,
      measured: overlapped ? "repeated and overlapping" : "repeated; overlap needs --concurrency 2",
    };
  },
};

export interface StabilityFacts {
  /** The first page of each list, from the first list on. */
  firstPages: Page[];
  answered: true;
}

function differences(first: Page, later: Page): Problem[] {
  if (first.tools === later.tools) return [];
  const schemasOf = (page: Page): Map<string, unknown> =>
    new Map(page.tools.map((tool) => [tool.name, tool.definition.inputSchema]));
  const [before, after] = [schemasOf(first), schemasOf(later)];
  const same = (a: unknown, b: unknown): boolean =>
    show(a) === show(b) || show(sortKeys(a)) === show(sortKeys(b));
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((tool) => {
    const inBoth = before.has(tool) && after.has(tool);
    if (inBoth && same(before.get(tool), after.get(tool))) return [];
    const message = `Two lists differ in ${inBoth ? "a tool's schema" : "their tools"}`;
    const received = inBoth
      ? "another input schema"
      : `the tool in the ${before.has(tool) ? "first" : "later"} list only`;
    return { message, tool, expected: "the same tools each time", received, reply: later.reply };
  });
}

export const stableList: Rule<StabilityFacts> = {
  id: "stable-list",
  topic: "transport",
  title: "The tool list is the same each time",
  fix: "Keep times, random values and per-instance state out of tool names and schemas.",
  needs: ["firstPages"],
  passNeeds: ["answered"],
  judge({ firstPages: [first, ...later] }) {
    if (!first || later.length === 0) return Missing.routine("there is no second list to compare");
    for (const page of later) {
      const problems = differences(first, page);
      if (problems.length > 0) return problems;
    }
    return [];
  },
};
