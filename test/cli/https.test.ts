import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { listener } from "../../fixtures/http.ts";
import { createApp, SECRET_PATH, SIGNED_PATH } from "../../fixtures/reference/app.ts";
import { cliJson, folderWith, SECRETS } from "../support/cli.ts";
import { CLEAN, findingsByClient, resultOf, withServer } from "../support/reports.ts";

async function portOf(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return server.address().port;
}

/** The reference server under a certificate from an authority made for this test. */
async function serveHttps(names, days = 1) {
  const cwd = folderWith({ extensions: `subjectAltName=${names}` });
  const openssl = (args) => execFileSync("openssl", args.split(" "), { cwd, stdio: "pipe" });
  const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
  openssl(`req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /CN=test-authority`);
  openssl(`req ${newKey} -keyout key.pem -out request.pem -subj /CN=test-server`);
  openssl(
    `x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -days ${days} -extfile extensions -out cert.pem`,
  );
  // OpenSSL will not date a certificate in the past, so one for no days has to run out.
  if (days === 0) await sleep(1100);
  const [key, cert] = ["key.pem", "cert.pem"].map((file) => readFileSync(`${cwd}/${file}`));
  return {
    port: await portOf(createServer({ key, cert }, listener(createApp()))),
    trust: { NODE_EXTRA_CA_CERTS: `${cwd}/ca.pem` },
  };
}

async function checkAt(origin, env, ...flags) {
  const urls = ["--construct-url", origin + SECRET_PATH, "--connect-url", origin + SIGNED_PATH];
  return (await cliJson([...urls, ...flags], { env: { ...SECRETS, ...env } })).report;
}

const PUBLIC = ["--public-origin", "https://mcp.example.com"];

test.each([
  ["localhost", "DNS:localhost"],
  ["127.0.0.1", "IP:127.0.0.1"],
])("a trusted certificate for %s passes, under the public Host too", async (host, names) => {
  const { port, trust } = await serveHttps(names);
  const report = await checkAt(`https://${host}:${port}`, trust, ...PUBLIC);
  expect(findingsByClient(report)).toEqual(CLEAN);
  expect(report.runs.map((run) => resultOf(report, run.client, "host-allowed").status)).toEqual([
    "pass",
    "pass",
  ]);
});

test.each([
  ["an unknown authority", "IP:127.0.0.1", 1, false, /not trusted/],
  ["another name", "DNS:other.example.com", 1, true, /another host name/],
  ["no time left", "IP:127.0.0.1", 0, true, /expired/],
])("a certificate with %s is named", async (_, names, days, trusted, cause) => {
  const { port, trust } = await serveHttps(names, days);
  const report = await checkAt(`https://127.0.0.1:${port}`, trusted ? trust : {}, ...PUBLIC);
  expect(findingsByClient(report)).toEqual({ construct: ["reachable"], connect: ["reachable"] });
  expect(resultOf(report, "connect", "reachable").findings[0].message).toMatch(cause);
});

test("NODE_TLS_REJECT_UNAUTHORIZED does not buy a pass", async () => {
  const { port } = await serveHttps("IP:127.0.0.1");
  expect(
    (await checkAt(`https://127.0.0.1:${port}`, { NODE_TLS_REJECT_UNAUTHORIZED: "0" })).verdict,
  ).toBe("fail");
});

test("https to a plain port is named", () =>
  withServer({}, async ({ origin }) => {
    const report = await checkAt(origin.replace("http:", "https:"), {}, ...PUBLIC);
    expect(resultOf(report, "construct", "reachable").findings[0].message).toMatch(/TLS handshake/);
  }));

test("HTTPS_PROXY carries a check of a public name", async () => {
  const { port, trust } = await serveHttps("DNS:mcp.example.com");
  const proxy = createProxy().on("connect", (_, socket) => {
    const upstream = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    socket
      .on("error", () => {})
      .pipe(upstream.on("error", () => {}))
      .pipe(socket);
  });
  const report = await checkAt("https://mcp.example.com", {
    ...trust,
    HTTPS_PROXY: `http://127.0.0.1:${await portOf(proxy)}`,
  });
  expect(findingsByClient(report)).toEqual(CLEAN);
  expect(report).toMatchObject({
    verdict: "pass",
    runs: [{ localTrial: false }, { localTrial: false }],
  });
});
