import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { knock } from "../check/knock.ts";
import { redactorFor, type Target } from "../check/targets.ts";
import type { CheckOptions } from "../model/options.ts";
import { UsageError } from "../model/usage-error.ts";
import { inert } from "../report/inert.ts";
import { type ServerProcess, startProcess } from "./server-process.ts";

const LONGEST_WAIT_MS = 60_000;
const POLL_MS = 50;
const SHOWN_LINES = 20;

/** A command, and the runs that need it. */
export interface Start {
  command: string;
  cwd: string;
  targets: Target[];
}

function distinctUrls(targets: Target[]): Target[] {
  return [...new Map(targets.map((target) => [target.url.href, target])).values()];
}

async function untilAnswering(
  server: ServerProcess,
  { targets }: Start,
  options: CheckOptions,
): Promise<string | undefined> {
  const deadline = Date.now() + LONGEST_WAIT_MS * (options.timeScale ?? 1);
  const giveUp = new AbortController();
  const abort = (): void => giveUp.abort();
  options.signal?.addEventListener("abort", abort);
  async function poll(): Promise<string | undefined> {
    for (const target of distinctUrls(targets)) {
      while (
        !(await knock(
          target,
          { ...options, signal: giveUp.signal },
          Math.max(1, deadline - Date.now()),
        ))
      ) {
        if (Date.now() >= deadline) return `gave no answer at ${target.url.origin} within 60 s`;
        await sleep(POLL_MS);
      }
    }
    return undefined;
  }
  try {
    return await Promise.race([server.ended.then((how) => `${how} before it answered`), poll()]);
  } finally {
    options.signal?.removeEventListener("abort", abort);
    abort();
  }
}

/** Runs `task` while the servers are up. No process outlives it, however it ends. */
export async function withServers<T>(
  starts: Start[],
  options: CheckOptions,
  task: () => Promise<T>,
): Promise<T> {
  const targets = starts.flatMap((start) => start.targets);
  const { text } = redactorFor(targets, options);
  const lastOutput = (server: ServerProcess): string[] =>
    stripVTControlCharacters(text(server.output()))
      .split(/\r?\n|\r/)
      .filter((line) => line.trim())
      .slice(-SHOWN_LINES)
      .map((line) => `| ${inert(text(line, 500))}\n`);

  // Otherwise the verdict would be about some other process.
  for (const target of distinctUrls(targets)) {
    if (await knock(target, options, 1000))
      throw new UsageError(
        `--start: something already answers at ${target.url.origin}; stop it, or pass --start '' to check it as it is`,
      );
  }
  options.onStep?.("Waiting for the server to answer");
  const servers = starts.map((start) => ({
    start,
    server: startProcess(start.command, start.cwd),
  }));
  const ended: ServerProcess[] = [];
  for (const { server } of servers) server.ended.then(() => ended.push(server));
  try {
    await Promise.all(
      servers.map(async ({ start, server }) => {
        const problem = await untilAnswering(server, start, options);
        if (!problem) return;
        process.stderr.write(lastOutput(server).join(""));
        throw new UsageError(`--start: the command ${problem}`);
      }),
    );
    const outcome = await task();
    for (const server of ended)
      process.stderr.write(
        `--start: the command ${await server.ended} during the check\n${lastOutput(server).join("")}`,
      );
    return outcome;
  } finally {
    await Promise.all(servers.map(({ server }) => server.stop()));
  }
}
