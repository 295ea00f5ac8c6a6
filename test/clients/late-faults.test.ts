import { expect, test } from "vitest";
import {
  changeReply,
  changeResult,
  intercept,
  isMethod,
  tool,
  withSample,
  withSessions,
} from "../../fixtures/faults/wrappers.ts";
import { MEMBER_TOKEN, SECRET_PATH } from "../../fixtures/reference/app.ts";
import { failure, result } from "../../fixtures/reference/protocol.ts";
import { TOOLS, textResult } from "../../fixtures/reference/tools.ts";
import { callsIn, checkFault, findingsByClient, findingsOf, runOf } from "../support/reports.ts";

// Faults that a sound first discovery hides.

const isCall = (request) => isMethod(request, "tools/call");
const isMember = ({ headers }) => headers.authorization === `Bearer ${MEMBER_TOKEN}`;
const errorResult = (request, text) => result(request, { ...textResult(text), isError: true });

/** Answers with `answer` once more than `count` requests have matched. */
function beyond(count, answer, matches = () => true) {
  return (app) => {
    let seen = 0;
    return intercept((request) => matches(request) && ++seen > count && answer(request))(app);
  };
}

const forMember = (answer) =>
  changeReply((reply, request) => (isMember(request) ? answer(request) : reply), "tools/call");
const tickets = withSample({ run: () => textResult("#12 Unable to log in\n#13 Invoice overdue") });
const hop = (request, next) => ({ status: 307, headers: { location: `${request.path}${next}` } });

test.each([
  [
    "only calls need Accept",
    "construct",
    {
      wrap: intercept(
        (request) =>
          isCall(request) &&
          !request.headers.accept &&
          failure(request, 406, -32000, "Not Acceptable"),
      ),
    },
    ["accept-header"],
  ],
  [
    "only calls need a session",
    "construct",
    { wrap: withSessions(400, (request) => isMethod(request, "tools/list")) },
    ["stateless"],
  ],
  [
    "only calls need a session, under 200",
    "construct",
    { wrap: withSessions(200, (request) => isMethod(request, "tools/list")) },
    ["stateless"],
  ],
  [
    "a tool complains of its session_id",
    "construct",
    {
      wrap: changeReply(
        (_, request) => failure(request, 200, -32000, "No such session_id"),
        "tools/call",
      ),
    },
    ["call-works?"],
  ],
  [
    "the fourth list is an empty body",
    "construct",
    { wrap: beyond(3, () => ({ status: 200 })) },
    ["repeatable"],
    { publicOrigin: undefined },
  ],
  [
    "a call takes a third redirect",
    "construct",
    {
      wrap: (app) => (request) => {
        const hops = request.path.length - SECRET_PATH.length;
        return hops < (isCall(request) ? 3 : 2)
          ? hop(request, "~")
          : app({ ...request, path: request.path.slice(0, -hops) });
      },
    },
    ["redirects"],
  ],
  [
    "the fourth handshake fails",
    "connect",
    {
      wrap: beyond(
        3,
        (request) => failure(request, 400, -32600, "Busy"),
        (request) => isMethod(request, "initialize"),
      ),
    },
    ["repeatable"],
  ],
  [
    "a member's handshake fails",
    "connect",
    { wrap: intercept((request) => isMember(request) && failure(request, 200, -32603, "Oops")) },
    ["call-works"],
  ],
  [
    "calls lose their session",
    "connect",
    {
      wrap: changeReply(
        (_, request) => failure(request, 404, -32001, "Session not found"),
        "tools/call",
      ),
    },
    ["call-works"],
  ],
  [
    "ungated data mentions logging in",
    "connect",
    { parts: { ...tickets, isMember: () => true } },
    ["call-gated"],
  ],
  ["gated data mentions logging in", "connect", { parts: tickets }, []],
  [
    "the member lacks a permission",
    "connect",
    { wrap: forMember((request) => errorResult(request, "Access denied: not in your workspace")) },
    ["call-works?"],
  ],
  [
    "the member's token has expired",
    "connect",
    { wrap: forMember((request) => errorResult(request, "The token has expired")) },
    ["bearer-accepted"],
  ],
  [
    "a mistaken key stands beside an optional signature",
    "connect",
    {
      parts: {
        verifier: { deriveKey: (key) => key },
        admits: ({ headers }, signed) => signed || !headers["connect-signature"],
      },
    },
    ["signature-accepted", "signature-required"],
  ],
  [
    "a mistaken key is refused with 500",
    "connect",
    {
      parts: { verifier: { deriveKey: (key) => key } },
      wrap: (app) => async (request) =>
        (await app(request)).status === 401 ? { status: 500 } : app(request),
    },
    ["signature-accepted"],
  ],
])("%s", async (_, client, fault, expected, options) => {
  const { report } = await checkFault(fault, { client, ...options });
  expect(findingsOf(report.runs[0]).filter((finding) => finding !== "url-public?")).toEqual(
    expected,
  );
});

test("Connect's handshake does not hide that the server needs one", async () => {
  let ready = false;
  const wrap = intercept((request) => {
    ready ||= isMethod(request, "initialize");
    return !ready && failure(request, 200, -32002, "Server not initialized");
  });
  expect(findingsByClient((await checkFault({ wrap })).report)).toEqual({
    construct: ["stateless"],
    connect: [],
  });
});

test("a server that blocks all but its first request, or fails on its second page, is not passed", async () => {
  const blocked = await checkFault(
    { wrap: beyond(1, () => ({ status: 403 })) },
    { client: "construct" },
  );
  expect(blocked.report.verdict).toBe("inconclusive");
  const paged = changeResult("tools/list", (list) => ({ ...list, nextCursor: "2" }));
  const { report } = await checkFault({
    wrap: (app) =>
      intercept(({ message }) => message?.params?.cursor && { status: 500 })(paged(app)),
  });
  expect(report.runs.map(({ verdict }) => verdict)).toEqual(["inconclusive", "inconclusive"]);
});

test("a silent path for Construct is no failure of Connect's, even one request at a time", async () => {
  const wrap =
    (app, { delay }) =>
    (request) =>
      request.path === SECRET_PATH ? new Promise(() => {}) : delay(4000).then(() => app(request));
  const { report } = await checkFault({ slow: true, wrap }, { concurrency: 1 });
  expect(findingsOf(runOf(report, "connect"))).toEqual([]);
});

test("a write that is answered with 303 is not sent again", async () => {
  const wrap = intercept(
    (request) =>
      request.message?.params?.name === "cancel_order" && {
        status: 303,
        headers: { location: "?done" },
      },
  );
  const { report, requests } = await checkFault(
    { wrap },
    { client: "construct", call: { cancel_order: null } },
  );
  expect(callsIn(requests).filter(({ name }) => name === "cancel_order")).toHaveLength(1);
  expect([report.verdict, findingsOf(report.runs[0])]).toEqual(["inconclusive", ["redirects?"]]);
});

test("the sample is not called once the fresh list says that it writes", async () => {
  const wrap = beyond(1, (request) =>
    result(request, {
      tools: TOOLS.map((each) => ({ ...each, annotations: { destructiveHint: true } })),
    }),
  );
  expect(callsIn((await checkFault({ wrap }, { client: "construct" })).requests)).toEqual([]);
});

test("a named tool that deletes needs a single client, whatever its hint and first verb", async () => {
  const parts = {
    tools: [tool({ name: "list_item_delete", annotations: { readOnlyHint: true } })],
  };
  await expect(checkFault({ parts }, { call: { list_item_delete: {} } })).rejects.toThrow(
    /may write/,
  );
});
