// npm run bench [-- peer install features scale bad]
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { medians, row, table, timed, WORK, withPeak, withServer } from "./measure.mjs";

const BIN = resolve("bin/mcp-dryrun.js");
const PEER = "@modelcontextprotocol/inspector@2.19";
const ROUNDS = Number(process.env.ROUNDS ?? 21);
const { realisticTools } = await import(pathToFileURL(`${WORK}/tools.mjs`));

const secretsOf = (server) => ({
  CONNECT_API_KEY: server.connectApiKey,
  CONNECT_MEMBER_TOKEN: server.connectMemberToken,
});
const checkFlags = (server) => [
  "--construct-url",
  server.constructUrl,
  "--connect-url",
  server.connectUrl,
  "--public-origin",
  server.publicOrigin,
];
const checking = (server, flags = [], codes = [0]) => ({
  args: [BIN, ...checkFlags(server), ...flags],
  env: secretsOf(server),
  codes,
});
const peerFlags = (server) => [
  "--cli",
  server.peerUrl,
  "--method",
  "tools/list",
  "--strict",
  "--stored-auth-only",
  "--transport",
  "http",
];
const times = (ours, theirs) => `${(theirs / ours).toFixed(2)}x`;

function installedPeer() {
  const bin = `${WORK}/peer/node_modules/.bin/mcp-inspector`;
  mkdirSync(`${WORK}/peer`, { recursive: true });
  if (!existsSync(bin))
    execSync(`npm install --prefix . --loglevel error ${PEER}`, {
      cwd: `${WORK}/peer`,
      stdio: ["ignore", 2, 2],
    });
  // It keeps its state in the home folder.
  return (server) => ({ args: [bin, ...peerFlags(server)], env: { HOME: `${WORK}/peer` } });
}

function linting(tools) {
  writeFileSync(`${WORK}/tools-${tools}.json`, JSON.stringify(realisticTools(tools)));
  return { args: [BIN, "lint", `tools-${tools}.json`], codes: [0, 1] };
}

async function inLibrary(name, ...args) {
  const library = await import("../../dist/index.js");
  const started = performance.now();
  await library[name](...args);
  return { ms: performance.now() - started };
}

const libraryOptions = ({ peerUrl, bytes, ...options }) => options;

const SECTIONS = {
  async peer() {
    const listing = installedPeer();
    table("Whole process", "Full check", "Inspector's listing", "Ratio");
    for (const tools of [10, 100]) {
      await withServer({ tools }, async (server) => {
        const [ours, theirs] = await medians([checking(server), listing(server)], ROUNDS);
        row(
          `${tools} tools, ${Math.round(server.bytes / 1000)} KB`,
          `${ours} ms`,
          `${theirs} ms`,
          times(ours, theirs),
        );
        if (tools !== 10) return;
        const peaks = [
          (await withPeak(checking(server))).megabytes,
          (await withPeak(listing(server))).megabytes,
        ];
        row("Peak memory, 10 tools", `${peaks[0]} MB`, `${peaks[1]} MB`, times(...peaks));
      });
    }
    const [near] = await withServer({}, (server) => medians([checking(server)], 3));
    await withServer({ latency: 200 }, async (server) => {
      const [far] = await medians([checking(server)], 3);
      const { runs } = JSON.parse((await timed(checking(server, ["--format", "json"]))).stdout);
      const requests = runs.flatMap(({ exchanges }) => exchanges).length;
      console.log(
        `\nWith 200 ms added to every reply: ${far} ms, ${Math.round((far - near) / 200)} round trips deep, ${requests} requests.`,
      );
    });
  },

  async install() {
    const tarball = join(
      WORK,
      execSync(`npm pack --silent --pack-destination "${WORK}"`, { encoding: "utf8" }).trim(),
    );
    const fresh = (spec, bin, args, env) => async () => {
      const cwd = mkdtempSync(join(tmpdir(), "bench-"));
      const npx = ["--yes", "--cache", `${cwd}/cache`, "--package", spec, "--", bin, ...args];
      return timed({ command: "npx", args: npx, env: { ...process.env, ...env }, cwd }).finally(
        () => rmSync(cwd, { recursive: true }),
      );
    };
    table("Empty cache", "Full check", "Inspector's listing", "Ratio");
    await withServer({}, async (server) => {
      const jobs = [
        fresh(tarball, "mcp-dryrun", checkFlags(server), secretsOf(server)),
        fresh(PEER, "mcp-inspector", peerFlags(server)),
      ];
      const [ours, theirs] = await medians(jobs, 3);
      row("Install, then run", `${ours} ms`, `${theirs} ms`, times(ours, theirs));
    });
  },

  async features() {
    table("Whole process, 10 tools", "Median");
    await withServer({}, async (server) => {
      const urls = { constructUrl: server.constructUrl, connectUrl: server.connectUrl };
      const servers = Object.fromEntries(
        Array.from({ length: 10 }, (_, index) => [`server${index}`, urls]),
      );
      writeFileSync(`${WORK}/ten.yaml`, JSON.stringify({ servers }));
      const calling = (client) => ({
        args: [BIN, "call", server[`${client}Url`], "list_orders", "--client", client],
        env: secretsOf(server),
      });
      const formats = ["text", "json", "junit", "markdown", "html", "github"];
      const jobs = {
        "`node -e 0`": { args: ["-e", "0"] },
        "`--help`": { args: [BIN, "--help"] },
        "`lint`": linting(10),
        "`call` as Construct": calling("construct"),
        "`call` as Connect": calling("connect"),
        ...Object.fromEntries(
          formats.map((format) => [
            `\`check --format ${format}\``,
            checking(server, ["--format", format]),
          ]),
        ),
        "`check`, three clients": checking(server, ["--client", "construct,connect,mcp"]),
        "`check`, a config of 10 servers": {
          args: [BIN, "--config", "ten.yaml"],
          env: secretsOf(server),
        },
      };
      const results = await medians(Object.values(jobs), ROUNDS);
      for (const [index, name] of Object.keys(jobs).entries()) row(name, `${results[index]} ms`);
    });
  },

  async scale() {
    table(
      "Tools",
      "List",
      "CLI `check`",
      "CLI `lint`",
      "Library `check`",
      "Library `lint`",
      "Peak memory of `check`",
    );
    for (const tools of [10, 100, 1000, 10_000]) {
      await withServer({ tools }, async (server) => {
        const list = realisticTools(tools);
        const job = checking(server, [], [0, 1]);
        const jobs = [
          job,
          linting(tools),
          () => inLibrary("check", libraryOptions(server)),
          () => inLibrary("lint", list),
        ];
        const results = await medians(jobs, tools > 100 ? 5 : ROUNDS);
        row(
          tools,
          `${Math.round(server.bytes / 1000)} KB`,
          ...results.map((ms) => `${ms} ms`),
          `${(await withPeak(job)).megabytes} MB`,
        );
      });
    }
  },

  async bad() {
    table("Fault, with all three clients", "Time", "Peak memory", "Report lines");
    const faults = `response-time byte-a-second endless-body endless-comments endless-keep-alive gzip-bomb deep-json
      endless-pages reset-mid-body ref-loop 5000-tools hostile-name hostile-error echo-headers backtracking-pattern
      backtracking-output huge-min-items huge-min-length invalid-utf8 dies-halfway hangs-halfway`;
    for (const fault of faults.split(/\s+/)) {
      await withServer({ fault }, async (server) => {
        const { ms, megabytes, stdout } = await withPeak(
          checking(server, ["--client", "construct,connect,mcp"], [0, 1, 3]),
        );
        row(
          `\`${fault}\``,
          `${(ms / 1000).toFixed(1)} s`,
          `${megabytes} MB`,
          stdout.split("\n").length - 1,
        );
      });
    }
  },
};

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS))
  await SECTIONS[name]();
