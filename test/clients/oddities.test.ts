import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  changeReply,
  changeResult,
  event,
  intercept,
  isMethod,
  STREAM,
  schemaOfSize,
  streamed,
  withSchema,
  withTool,
} from "../../fixtures/faults/wrappers.ts";
import { SIGNED_PATH } from "../../fixtures/reference/app.ts";
import { failure } from "../../fixtures/reference/protocol.ts";
import { CLEAN, checkFault, findingsByClient, resultOf } from "../support/reports.ts";

const streaming = (text) => ({ wrap: streamed((message) => ({ body: text(message) })) });
const encoded = (encoding, encode) =>
  changeReply(
    (reply) => ({
      ...reply,
      headers: { "content-encoding": encoding },
      body: encode(JSON.stringify(reply.message)),
    }),
    "tools/list",
  );
const notifiedWith = (reply) => ({
  wrap: (app) => async (request) => ((await app(request)).status === 202 ? reply : app(request)),
});
const refusingWith = (refuse) => ({
  wrap: (app) => async (request) =>
    (await app(request)).status === 401 ? refuse(request) : app(request),
});
const looksLikeSchema = { $ref: "#/nowhere", pattern: "(", required: true };

const ODDITIES = {
  "a stream": streaming(event),
  "a stream with CRLF": streaming((message) => event(message).replaceAll("\n", "\r\n")),
  "a stream with CR": streaming((message) => event(message).replaceAll("\n", "\r")),
  "a stream with comments and an empty priming event": streaming(
    (message) => `: hello\n\nid: 0\ndata:\n\n${event(message)}`,
  ),
  "a stream with data over several lines": streaming(
    (message) => `${JSON.stringify(message, null, 1).replace(/^/gm, "data: ")}\n\n`,
  ),
  "a stream with a notification first": streaming(
    (message) =>
      event({ jsonrpc: "2.0", method: "notifications/message", params: {} }) + event(message),
  ),
  "a stream with a byte-order mark": streaming(
    (message) => `\ufeffdata: ${JSON.stringify(message)}\n\n`,
  ),
  "a character split between chunks": {
    parts: withTool({ description: "Météo 日本" }),
    wrap: streamed((message) => ({
      async write(response) {
        const bytes = Buffer.from(event(message));
        const cut = bytes.indexOf("日") + 1;
        response.write(bytes.subarray(0, cut));
        await sleep(5);
        response.end(bytes.subarray(cut));
      },
    })),
  },
  "a stream that ends a moment after its reply": {
    wrap: streamed((message) => ({
      write: (response) =>
        response.write(event(message), () => setTimeout(() => response.end(), 100)),
    })),
  },
  "a gzipped stream": {
    wrap: streamed((message) => ({
      headers: { ...STREAM, "content-encoding": "gzip" },
      body: gzipSync(event(message)),
    })),
  },
  "gzip on some replies": { wrap: encoded("gzip", gzipSync) },
  "br on some replies": { wrap: encoded("br", brotliCompressSync) },
  "a byte-order mark": {
    wrap: changeReply((reply) => ({ ...reply, body: `\ufeff${JSON.stringify(reply.message)}` })),
  },
  "a charset": {
    wrap: changeReply((reply) => ({
      ...reply,
      headers: { "content-type": "Application/JSON; charset=utf-8" },
    })),
  },
  "closing the connection after each reply": {
    wrap: changeReply((reply) => ({ ...reply, headers: { connection: "close" } })),
  },
  "200 for a notification": notifiedWith({ status: 200, body: "OK" }),
  "204 for a notification": notifiedWith({ status: 204 }),
  "an empty gzip body for a notification": notifiedWith({
    status: 202,
    headers: { "content-encoding": "gzip" },
  }),
  "nextCursor: null": {
    wrap: changeResult("tools/list", (result) => ({ ...result, nextCursor: null })),
  },
  "an empty nextCursor": {
    wrap: changeResult("tools/list", (result) => ({ ...result, nextCursor: "" })),
  },
  "annotations: null": { parts: withTool({ annotations: null }) },
  "an explicit readOnlyHint: false": {
    parts: withTool({ name: "get_ticket", annotations: { readOnlyHint: false } }),
  },
  "resources and prompts on offer": {
    wrap: changeResult("initialize", (result) => ({
      ...result,
      capabilities: { tools: {}, resources: {}, prompts: {} },
    })),
  },
  "refusing signatures with 403": refusingWith(() => ({ status: 403 })),
  "refusing signatures with 400": refusingWith(() => ({ status: 400 })),
  "refusing signatures with an error under 200": refusingWith((request) =>
    failure(request, 200, -32001, "No."),
  ),
  "a clock 200 s fast": {
    parts: { verifier: { isFresh: (t) => Math.abs(Date.now() / 1000 + 200 - t) <= 300 } },
    wrap: changeReply((reply) => ({
      ...reply,
      headers: { date: new Date(Date.now() + 200_000).toUTCString() },
    })),
  },
  "a Date header that is not the verifier's clock": {
    wrap: changeReply((reply) => ({ ...reply, headers: { date: new Date(0).toUTCString() } })),
  },
  "refusing string ids": {
    wrap: intercept(
      (request) =>
        typeof request.message?.id === "string" && failure(request, 400, -32600, "Numbers only."),
    ),
  },
  "refusing any params on tools/list": {
    wrap: intercept(
      (request) =>
        isMethod(request, "tools/list") &&
        request.message.params &&
        failure(request, 200, -32602, "None."),
    ),
  },
  "refusing strangers' calls with 401": {
    wrap: changeReply(
      (reply, request) =>
        request.path === SIGNED_PATH && reply.message.result.isError ? { status: 401 } : reply,
      "tools/call",
    ),
  },
  "unknown formats and keywords": {
    parts: withSchema({
      "x-order": 1,
      id: "x",
      properties: { n: { type: ["integer", "null"], format: "uint" }, s: { nullable: true } },
    }),
  },
  "recursive refs": {
    parts: withSchema({
      properties: { child: { $ref: "#" }, tree: { $ref: "#/$defs/t" } },
      $defs: { t: { items: { $ref: "#/$defs/t" } } },
    }),
  },
  "refs outside $defs": {
    parts: withSchema({
      properties: { a: { $ref: "#/components/a" }, b: { $ref: "#/properties/a" } },
      components: { a: { type: "string" } },
    }),
  },
  "properties named like keywords": {
    parts: withSchema({
      properties: {
        required: { type: "boolean" },
        pattern: { type: "string" },
        $ref: { type: "string" },
      },
    }),
  },
  "values that look like schemas": {
    parts: withSchema({
      properties: {
        a: {
          default: looksLikeSchema,
          const: looksLikeSchema,
          enum: [looksLikeSchema],
          examples: [looksLikeSchema],
        },
      },
    }),
  },
  "pretty-printed JSON around a schema near the limit": {
    parts: withSchema(schemaOfSize(16_000)),
    wrap: changeReply((reply) => ({ ...reply, body: JSON.stringify(reply.message, null, 8) })),
  },
};

test.each(Object.entries(ODDITIES))("%s passes", async (_, oddity) => {
  const { report } = await checkFault(oddity);
  expect(findingsByClient(report)).toEqual(CLEAN);
  expect(report.verdict).toBe("pass");
});

test.each([null, "server-error"])("an error with id %s is an error, not a wrong id", async (id) => {
  const wrap = changeReply(
    () => ({
      status: 200,
      message: { jsonrpc: "2.0", id, error: { code: -32603, message: "Offline." } },
    }),
    "tools/call",
  );
  const { report } = await checkFault({ wrap });
  expect(findingsByClient(report)).toEqual({
    construct: ["call-works?"],
    connect: ["call-works?"],
  });
  expect(resultOf(report, "connect", "call-gated").status).toBe("skip");
});
