import { resolve } from "node:path";
import { DEFAULT_SERVER, targetsOf } from "../../check/targets.ts";
import {
  type CheckOptions,
  check,
  type Report,
  type ServerOptions,
  type Snapshot,
} from "../../index.ts";
import { UsageError } from "../../model/usage-error.ts";
import { environmentOptions } from "../environment.ts";
import type { Flags, Input, ServerInput } from "../flags.ts";
import { inputOf, URL_KEYS } from "../input.ts";
import { interruptible } from "../interrupt.ts";
import { assertDistinctOutputs, present } from "../present.ts";
import { withProgress } from "../progress.ts";
import { readSnapshots, type SnapshotFiles, updateSnapshots } from "../snapshot-files.ts";
import type { Start } from "../start.ts";

/** What is left once the keys that only the command line acts on are taken out. */
function libraryOptions(input: Input & { configPath?: string }): ServerOptions {
  const {
    format,
    output,
    verbose,
    color,
    updateSnapshot,
    servers,
    snapshot,
    start,
    configPath,
    ...options
  } = input;
  return options;
}

/** One for each distinct command. */
function startsOf(servers: [string, ServerInput][], options: CheckOptions): Start[] {
  const targets = targetsOf(options);
  const starts = new Map<string, Start>();
  for (const [name, { start }] of servers) {
    if (!start?.command.trim()) continue;
    const earlier = starts.get(start.command)?.targets ?? [];
    starts.set(start.command, {
      ...start,
      targets: [...earlier, ...targets.filter(({ server }) => server === name)],
    });
  }
  return [...starts.values()];
}

/** `fixed` holds options that neither flags nor the environment decide. */
export async function runCheck(
  input: Input & { configPath?: string },
  fixed: CheckOptions,
): Promise<void> {
  const servers = Object.entries(input.servers ?? { [DEFAULT_SERVER]: input });
  const files: SnapshotFiles = new Map(
    servers.flatMap(([name, { snapshot }]) => (snapshot ? [[name, resolve(snapshot)]] : [])),
  );
  assertDistinctOutputs(input, [input.configPath, ...files.values()]);
  const updating = input.updateSnapshot === true;
  const snapshots = await readSnapshots(files, updating);

  const byServer = servers.map(([name, server]): [string, ServerOptions] => [
    name,
    {
      ...libraryOptions(server),
      snapshot: updating ? undefined : snapshots.get(files.get(name) ?? ""),
    },
  ]);
  const { concurrency } = input;
  const options: CheckOptions = {
    ...(input.servers ? { concurrency, servers: Object.fromEntries(byServer) } : byServer[0]?.[1]),
    ...fixed,
  };
  const starts = startsOf(servers, options);

  let taken: Snapshot | undefined;
  const report = await interruptible((signal) =>
    withProgress(async (onStep): Promise<Report> => {
      const onSnapshot = (snapshot: Snapshot): void => {
        taken = snapshot;
      };
      const live = { ...options, signal, onStep, onSnapshot: updating ? onSnapshot : undefined };
      if (starts.length === 0) return check(live);
      return (await import("../start.ts")).withServers(starts, live, () => check(live));
    }),
  );
  try {
    if (taken) report.notes.push(...updateSnapshots(files, snapshots, taken, report));
  } finally {
    await present(report, input);
  }
}

export async function checkCommand(url: string | undefined, flags: Flags): Promise<void> {
  const input = await inputOf({ ...flags, url });
  if (!input.servers && !URL_KEYS.some((key) => input[key] !== undefined)) {
    throw new UsageError(
      "no URL; try mcp-dryrun https://mcp.example.com/mcp, or mcp-dryrun init to write .mcp-dryrunrc.yaml",
    );
  }
  await runCheck(input, environmentOptions());
}
