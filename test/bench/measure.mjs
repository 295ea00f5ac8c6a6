import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { buildSync } from "esbuild";

export const WORK = resolve(".cache/bench");
mkdirSync(WORK, { recursive: true });
buildSync({
  entryPoints: { server: "test/bench/server.ts", tools: "test/bench/tools.ts" },
  outdir: WORK,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  platform: "node",
  format: "esm",
});

// Every Node process of a command adds its peak, so a launcher's child counts too.
const PEAKS = `${WORK}/peaks`;
writeFileSync(
  `${WORK}/peak.cjs`,
  `process.on("exit", () => require("fs").appendFileSync(${JSON.stringify(PEAKS)}, process.resourceUsage().maxRSS + "\\n"));`,
);

/** Runs `use` against a server in another process. */
export async function withServer({ tools = 10, latency = 0, fault = "" }, use) {
  const child = spawn(process.execPath, [`${WORK}/server.mjs`, tools, latency, fault], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(createInterface(child.stdout), "line");
  try {
    return await use(JSON.parse(line));
  } finally {
    child.kill();
  }
}

/** One whole process. An exit code other than those expected would make the time meaningless. */
// Extra certificates are left out: reading them adds the same time to every Node process.
export async function timed({ command = process.execPath, args, env, cwd = WORK, codes = [0] }) {
  const started = performance.now();
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [[code], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  if (!codes.includes(code))
    throw new Error(`${args.join(" ")} exited ${code}\n${stdout.slice(-2000)}${stderr}`);
  return { ms: performance.now() - started, stdout };
}

export async function withPeak(job) {
  rmSync(PEAKS, { force: true });
  // A process inherits the peak of the one that forked it, so a small shell does the forking.
  const outcome = await timed({
    ...job,
    command: "sh",
    args: ["-c", '"$@"; exit $?', "sh", process.execPath, ...job.args],
    env: { ...job.env, NODE_OPTIONS: `--require ${JSON.stringify(`${WORK}/peak.cjs`)}` },
  });
  const peaks = readFileSync(PEAKS, "utf8").trim().split("\n").map(Number);
  return { ...outcome, megabytes: Math.round(Math.max(...peaks) / 1024) };
}

/** The median time of each job, run in turns so that a busy moment falls on all alike. */
export async function medians(jobs, rounds) {
  const times = jobs.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const { ms } = await (typeof job === "function" ? job() : timed(job));
      // The first round only warms the file cache.
      if (round > 0) times[index].push(ms);
    }
  }
  return times.map((each) => Math.round(each.sort((a, b) => a - b)[each.length >> 1]));
}

export function row(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function table(...headings) {
  console.log();
  row(...headings);
  row(...headings.map(() => "---"));
}
