import { describe, expect, test } from "vitest";
import { FAULTS } from "../../fixtures/faults/index.ts";
import { intercept, tool, withTool } from "../../fixtures/faults/wrappers.ts";
import { TOOLS } from "../../fixtures/reference/tools.ts";
import { checkFault, findingsByClient, resultOf, runOf } from "../support/reports.ts";

const fault = (name) => FAULTS.find((each) => each.name === name);
const verdicts = (report) => report.runs.map(({ verdict }) => verdict);
const CONNECT = { client: "connect" };
const NO_KEY = { ...CONNECT, connectApiKey: "" };

describe("without an API key", () => {
  test("a server that verifies is inconclusive", async () => {
    const { report } = await checkFault({}, NO_KEY);
    expect(report.verdict).toBe("inconclusive");
    expect(findingsByClient(report)).toEqual({ connect: [] });
    expect(report.runs[0].unjudged).toEqual([expect.stringContaining("CONNECT_API_KEY")]);
  });

  test.each([
    ["signature-required", "signature-required"],
    ["signature-optional", "signature-required"],
    ["signature-verified", "signature-verified"],
  ])("%s fails %s, and the tools are judged", async (name, rule) => {
    const { report } = await checkFault(fault(name), NO_KEY);
    expect(findingsByClient(report)).toEqual({ connect: [rule] });
    expect(resultOf(report, "connect", "schema-valid").status).toBe("pass");
    expect(resultOf(report, "connect", "signature-accepted").status).toBe("skip");
  });
});

describe("a refusal proves nothing", () => {
  const replacing401 = (reply) => ({
    wrap: (app) => async (request) => ((await app(request)).status === 401 ? reply : app(request)),
  });

  test.each([429, 502, 503, 504])("when it is a %i", async (status) => {
    const { report } = await checkFault(replacing401({ status }), CONNECT);
    expect(report.verdict).toBe("inconclusive");
    expect(resultOf(report, "connect", "signature-required").status).toBe("skip");
  });

  test("when it is a firewall's page", async () => {
    const { report } = await checkFault(
      replacing401({ status: 403, headers: { "cf-mitigated": "challenge" } }),
      CONNECT,
    );
    expect(report.verdict).toBe("inconclusive");
  });

  test.each([4, 7, 10, 14, 20, 28])(
    "when everything is blocked after %i requests",
    async (allowed) => {
      let seen = 0;
      const { report } = await checkFault(
        { wrap: intercept(() => ++seen > allowed && { status: 403, body: "Forbidden" }) },
        CONNECT,
      );
      expect(findingsByClient(report)).toEqual({ connect: [] });
      expect(report.verdict).toBe("inconclusive");
      const passed = report.runs[0].results
        .filter(({ status }) => status === "pass")
        .map(({ rule }) => rule);
      expect(
        passed.filter((rule) =>
          /^(signature-(?!accepted)|bearer-(only|checked)|call-gated)/.test(rule),
        ),
      ).toEqual([]);
    },
  );

  test("but a 500 is one, and a warning", async () => {
    const { report } = await checkFault(replacing401({ status: 500 }), CONNECT);
    expect(findingsByClient(report)).toEqual({ connect: ["signature-malformed?"] });
    expect(report.verdict).toBe("pass");
  });

  test("and a valid trial that is refused once is tried again", async () => {
    let refused = false;
    const wrap = intercept(({ headers }) => {
      if (refused || !/v1=.*v1=/.test(headers["connect-signature"] ?? "")) return false;
      refused = true;
      return { status: 401 };
    });
    expect((await checkFault({ wrap }, CONNECT)).report.verdict).toBe("pass");
  });
});

test("a 429 at discovery is inconclusive for both", async () => {
  const { report, requests } = await checkFault({
    wrap: intercept(() => ({ status: 429, headers: { "retry-after": "3600" } })),
  });
  expect(verdicts(report)).toEqual(["inconclusive", "inconclusive"]);
  expect(requests).toHaveLength(2);
});

test("without a member token, only a named call makes Connect inconclusive", async () => {
  const tokenless = { ...CONNECT, connectMemberToken: undefined };
  expect((await checkFault({}, tokenless)).report.verdict).toBe("pass");
  expect((await checkFault({}, { ...tokenless, call: { list_orders: {} } })).report.verdict).toBe(
    "inconclusive",
  );
});

test("strict turns a warning into a failed verdict", async () => {
  const { report } = await checkFault(fault("schema-dialect"), { strict: true });
  expect(verdicts(report)).toEqual(["fail", "pass"]);
});

describe("ignore", () => {
  test("accepts a rule, and keeps its findings", async () => {
    const { report } = await checkFault(fault("schema-size"), {
      ignore: ["schema-size"],
      strict: true,
    });
    expect(report.verdict).toBe("pass");
    expect(resultOf(report, "connect", "schema-size")).toMatchObject({
      status: "ignored",
      findings: [{ tool: "weather", ignored: true }],
    });
    expect(report.notes).toEqual([]);
  });

  test("accepts one tool and not another", async () => {
    const parts = {
      tools: [
        ...TOOLS,
        tool({ name: "a:b", inputSchema: null }),
        tool({ name: "c", inputSchema: null }),
      ],
    };
    const one = await checkFault({ parts }, { client: "construct", ignore: ["schema-object:a:b"] });
    expect(resultOf(one.report, "construct", "schema-object").status).toBe("fail");
    const all = await checkFault(
      { parts },
      { client: "construct", ignore: ["schema-object:a:b", "schema-object:c"] },
    );
    expect(all.report.verdict).toBe("pass");
  });

  test("reports an entry that matches nothing", async () => {
    const { report } = await checkFault(
      { parts: withTool({ description: "" }) },
      { ignore: ["tool-description:other"] },
    );
    expect(report.notes).toEqual([expect.stringContaining("tool-description:other")]);
  });

  test.each([
    "accept-header",
    "stateless",
    "json-reply",
    "reply-size",
    "user-agent",
    "discovery",
    "redirects",
    "reachable",
    "tool-list",
    "handshake",
    "protocol-version",
    "raw-key",
  ])("never turns %s into a pass", async (name) => {
    const expected = fault(name).expect;
    const { report } = await checkFault(fault(name), { ignore: Object.values(expected).flat() });
    for (const client of Object.keys(expected))
      expect(runOf(report, client).verdict).toBe("inconclusive");
  });
});
