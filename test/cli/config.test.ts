import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { API_KEY, SECRET_PATH } from "../../fixtures/reference/app.ts";
import { FORMATS } from "../../src/report/index.ts";
import { cli, cliJson, folderWith, SECRETS } from "../support/cli.ts";
import { callsIn, resultOf, withServer } from "../support/reports.ts";

const SECRET = SECRET_PATH.slice("/mcp/".length);
const env = { ...SECRETS, CONSTRUCT_SECRET: SECRET };

const yamlFor = (origin) => `connectApp: crm
publicOrigin: https://mcp.example.com
servers:
  pipeline:
    constructUrl: ${origin}/mcp/\${CONSTRUCT_SECRET}
    connectUrl: ${origin}/api/mcp
    connectServer: pipeline
    call: { get_order: { order_id: 2026-01-01 } }
    ignore: [schema-dialect]
  billing:
    connectUrl: ${origin}/api/mcp
    noCall: true
`;

const summary = ({ runs }) =>
  runs.map(({ server, client, verdict, called }) => [server, client, verdict, called]);

test.each([
  ["as written", (text) => text],
  ["with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  [
    "with other spacing",
    (text) => `\n\n${text.replace(/^ +/gm, "$&$&").replaceAll("\n", "  \n\n")}`,
  ],
])("several servers in YAML %s", (_, save) =>
  withServer({}, async ({ origin, requests }) => {
    const { report, stdout, code } = await cliJson([], {
      env,
      cwd: folderWith({ ".mcp-dryrunrc.yaml": save(yamlFor(origin)) }),
    });
    expect(code).toBe(0);
    expect(summary(report)).toEqual([
      ["pipeline", "construct", "pass", ["get_order"]],
      ["pipeline", "connect", "pass", ["get_order"]],
      ["billing", "connect", "pass", []],
    ]);
    expect(callsIn(requests)[0].arguments).toEqual({ order_id: "2026-01-01" });
    expect(stdout).not.toContain(SECRET);
  }),
);

test.each([
  [".mcp-dryrunrc", (config) => JSON.stringify(config)],
  [
    ".mcp-dryrunrc.json",
    (config) => `\ufeff${JSON.stringify(config, null, "\t").replaceAll("\n", "\r\n")}`,
  ],
  ["package.json", (config) => `\ufeff${JSON.stringify({ name: "shop", "mcp-dryrun": config })}`],
])("%s is found", (name, save) =>
  withServer({}, async ({ options }) => {
    const { stdout } = await cli([], {
      cwd: folderWith({ [name]: save({ constructUrl: options.constructUrl, format: "json" }) }),
    });
    expect(summary(JSON.parse(stdout))).toEqual([
      ["default", "construct", "pass", ["list_orders"]],
    ]);
  }),
);

test("flags beat the file, and a URL replaces its servers without needing their variables", () =>
  withServer({}, async ({ origin, options }) => {
    const cwd = folderWith({ "ci/check.yaml": yamlFor(origin) });
    const overridden = await cliJson(
      [
        "--config",
        "ci/check.yaml",
        "--client",
        "connect",
        "--no-call",
        "--connect-app",
        "x".repeat(60),
      ],
      { cwd, env },
    );
    expect(summary(overridden.report)).toEqual([
      ["pipeline", "connect", "fail", []],
      ["billing", "connect", "fail", []],
    ]);
    const { report } = await cliJson(
      ["--config", "ci/check.yaml", options.constructUrl, "--client", "construct"],
      { cwd },
    );
    expect(report.runs).toHaveLength(1);
    expect(resultOf(report, "construct", "url-public").status).toBe("pass");
  }));

test("--dotenv fills what the environment leaves unset", () =>
  withServer({}, async ({ origin }) => {
    const dotenv = `\ufeffCONSTRUCT_SECRET = "${SECRET}"\r\n  \r\n# keys\r\nexport CONNECT_API_KEY=${API_KEY}\r\nCONNECT_MEMBER_TOKEN=stale\r\n`;
    const cwd = folderWith({ ".mcp-dryrunrc.yml": yamlFor(origin), ".env": dotenv });
    const { report, stderr } = await cliJson(["--dotenv", ".env"], {
      cwd,
      env: { CONNECT_MEMBER_TOKEN: SECRETS.CONNECT_MEMBER_TOKEN },
    });
    expect([report.verdict, stderr]).toEqual(["pass", ""]);
  }));

test.each([
  ["conectApp: crm", /: unknown key "conectApp"; did you mean "connectApp"\?/],
  ["connect-app: crm", /did you mean "connectApp"/],
  ["servers: { a: { ulr: x } }", /servers\.a: unknown key "ulr"; did you mean "url"/],
  ["servers: { a: { format: json } }", /move it to the top/],
  ["servers: { a: { connectServer: a } }", /servers\.a has no URL/],
  ["servers: [a]", /servers must be a map/],
  ["strict: yes please", /strict must be true or false/],
  ["connectApp: 7", /connectApp must be a string/],
  ["concurrency: 0", /concurrency must be >= 1/],
  ["format: xml", new RegExp(`format must be one of ${FORMATS.join(", ")}`)],
  ["connectApiKey: hunter2-hunter2", /set CONNECT_API_KEY/],
  [`url: https://x.example/\${NOPE}`, /: url: the environment variable NOPE is not set/],
  ["url: x.example/mcp", /: url: .*did you mean https:\/\/x\.example\/mcp/],
  ["ignore: [tool-cuont]", /: ignore: .*did you mean "tool-count"/],
  ["header: { X-Key: hunter2-hunter2\nurl: a", /not valid YAML, on line 2/],
  ["url: https://x.example/$SECRET", /write \$\{SECRET\} to read/],
  ['connectApp: ""', /connectApp is empty/],
  ["- a", /the config must be a map/],
  ["a: &a [*a]", /aliases expand too far/],
])("%j exits 2 and says what to change", async (text, cause) => {
  const { code, stderr } = await cli([], { cwd: folderWith({ ".mcp-dryrunrc.yaml": text }) });
  expect(code).toBe(2);
  expect(stderr).toMatch(/^mcp-dryrun: \.mcp-dryrunrc\.yaml.*\n$/);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toContain("hunter2");
});

test("--output adds to the file's outputs, --start '' skips its start, and sign reads its dotenv", () =>
  withServer({}, async ({ options }) => {
    const config = {
      constructUrl: options.constructUrl,
      start: "exit 1",
      dotenv: "keys.env",
      output: { junit: "a.xml", html: "a.html" },
    };
    const cwd = folderWith({
      ".mcp-dryrunrc.json": config,
      "keys.env": `CONNECT_API_KEY=${API_KEY}`,
    });
    expect((await cli(["--start", "", "--output", "html=b.html"], { cwd })).code).toBe(0);
    expect(["a.xml", "a.html", "b.html"].map((file) => existsSync(`${cwd}/${file}`))).toEqual([
      true,
      false,
      true,
    ]);
    expect((await cli(["sign", "{}"], { cwd })).stdout).toMatch(/^t=\d+,v1=/);
  }));

test("no JavaScript is ever run as a config, and a broken package.json is none of our business", async () => {
  const planting = 'require("node:fs").writeFileSync("planted", "")';
  const cwd = folderWith({
    ".config/config.js": planting,
    "mcp-dryrun.config.js": planting,
    "package.json": "{",
  });
  expect((await cli([], { cwd })).stderr).toMatch(/no URL/);
  expect((await cli(["--config", "mcp-dryrun.config.js"], { cwd })).stderr).toMatch(/not code/);
  expect(existsSync(`${cwd}/planted`)).toBe(false);
});

test("init writes a config that works, leaves the secret out, and never overwrites", () =>
  withServer({}, async ({ options }) => {
    const cwd = folderWith();
    expect((await cli(["init", options.constructUrl], { cwd })).code).toBe(0);
    const written = readFileSync(`${cwd}/.mcp-dryrunrc.yaml`, "utf8");
    expect(written).not.toContain(SECRET);
    expect((await cli(["--client", "construct"], { cwd, env })).code).toBe(0);
    expect((await cli(["init"], { cwd })).code).toBe(2);
    expect(readFileSync(`${cwd}/.mcp-dryrunrc.yaml`, "utf8")).toBe(written);
    expect(
      (
        await cli(["init"], {
          cwd: folderWith({ "package.json": { "mcp-dryrun": { strict: true } } }),
        })
      ).code,
    ).toBe(2);
  }));
