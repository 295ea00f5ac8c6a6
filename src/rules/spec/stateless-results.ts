import { isObject, type JsonObject, show } from "../../model/json.ts";
import type { Reply } from "../../model/reply.ts";
import { isToolCall, resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing, type Problem, type Rule } from "../../model/rule.ts";
import type { Page } from "../../model/tool.ts";
import type { RepliesFacts } from "../connection.ts";
import type { StabilityFacts } from "../consistency.ts";
import type { ListFacts } from "../tool-list.ts";
import type { OpeningFacts } from "./era.ts";
import { CAPABILITIES, misfits, OWN_VERSIONS, oneOf, STRING } from "./shape.ts";
import { wrong } from "./trials.ts";

const SERVER_INFO = "io.modelcontextprotocol/serverInfo";

const CACHE_FIELDS = {
  ttlMs: {
    name: "an integer, 0 or more",
    holds: (value: unknown) => Number.isInteger(value) && (value as number) >= 0,
  },
  cacheScope: oneOf("public", "private"),
};

/** Leaves out the malformed requests, which a server may have served as an older revision. */
function properResults(replies: Reply[]): { result: JsonObject; reply: Reply; subject: string }[] {
  return replies.flatMap((reply) => {
    const { provocation, message } = reply.request;
    const result = resultOf(reply);
    if (!result || (provocation && message?.method !== "server/discover")) return [];
    return { result, reply, subject: `The ${message?.method} result` };
  });
}

export const serverDiscover: Rule<OpeningFacts> = {
  id: "server-discover",
  topic: "transport",
  title: "server/discover names the versions and capabilities",
  fix: `Answer server/discover with {"resultType":"complete","supportedVersions":["${STATELESS_REVISION}"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}.`,
  needs: ["opening"],
  judge({ opening: reply }) {
    const result = resultOf(reply);
    if (!result) return [wrong(reply, "gets no result", "a result")];
    const shape = { supportedVersions: OWN_VERSIONS, ...CAPABILITIES };
    return {
      problems: misfits("The server/discover result", result, shape, { reply }),
      measured: `lists ${show(result.supportedVersions)}`,
    };
  },
};

export const resultType: Rule<RepliesFacts> = {
  id: "result-type",
  topic: "transport",
  title: "Every result has a resultType",
  fix: 'Add "resultType":"complete" to every result. Only a call may be "input_required".',
  needs: ["replies"],
  judge({ replies }) {
    const results = properResults(replies);
    if (results.length === 0) return Missing.routine("there is no result to judge");
    return results.flatMap(({ result, reply, subject }) => {
      // An extension may add types, but only for a client that declares it, and this one does not.
      const isCall = isToolCall(reply);
      const kind = isCall ? oneOf("complete", "input_required") : oneOf("complete");
      return misfits(subject, result, { resultType: kind }, { reply });
    });
  },
};

export const serverIdentity: Rule<RepliesFacts> = {
  id: "server-identity",
  topic: "transport",
  title: "Every result names the server",
  fix: `Add "_meta":{"${SERVER_INFO}":{"name":"…","version":"…"}} to every result.`,
  needs: ["replies"],
  judge({ replies }) {
    const results = properResults(replies);
    if (results.length === 0) return Missing.routine("there is no result to judge");
    return results.flatMap(({ result: { _meta }, reply }): Problem[] => {
      const info = isObject(_meta) ? _meta[SERVER_INFO] : undefined;
      if (info === undefined) {
        const message = "A result does not name the server";
        return [{ message, expected: `${SERVER_INFO} in _meta`, received: "no such key", reply }];
      }
      const shape = { name: STRING, version: STRING };
      return misfits("serverInfo", isObject(info) ? info : {}, shape, { reply, level: "fail" });
    });
  },
};

function scopeProblems(pages: Page[]): Problem[] {
  const scopeOf = ({ reply }: Page): unknown => reply && resultOf(reply)?.cacheScope;
  const scopes = new Set(pages.map(scopeOf).filter(CACHE_FIELDS.cacheScope.holds));
  if (scopes.size < 2) return [];
  return [
    {
      message: "The pages of one list differ in cacheScope",
      expected: "one scope for all pages",
      received: '"public" and "private"',
      fix: "Give every page the same cacheScope.",
      reply: pages.at(-1)?.reply,
    },
  ];
}

function orderProblems([first, later]: Page[]): Problem[] {
  if (!first || !later) return [];
  const [before = [], after = []] = [first, later].map(({ tools }) =>
    tools.map(({ name }) => name),
  );
  if (show(before) === show(after) || show(before.toSorted()) !== show(after.toSorted())) return [];
  return [
    {
      level: "warn",
      message: "The tools change their order, which defeats caches",
      expected: "the same order each time",
      received: "another order in the second list",
      fix: "Sort the tools, or keep them in a list with a fixed order.",
      reply: later.reply,
    },
  ];
}

export const cacheFields: Rule<RepliesFacts & ListFacts & StabilityFacts> = {
  id: "cache-fields",
  topic: "transport",
  title: "Discovery and lists say how they may be cached",
  fix: 'Add "ttlMs" and "cacheScope" to the results of server/discover and tools/list. 0 and "private" are always safe.',
  needs: ["replies", "list", "firstPages"],
  judge: ({ replies, list, firstPages }) => [
    ...properResults(replies)
      .filter(({ reply }) => !isToolCall(reply))
      .flatMap(({ result, reply, subject }) => misfits(subject, result, CACHE_FIELDS, { reply })),
    ...scopeProblems(list.pages),
    ...orderProblems(firstPages),
  ],
};
