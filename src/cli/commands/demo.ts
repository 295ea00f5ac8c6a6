import { FAULTS } from "../../../fixtures/faults/index.ts";
import { startServer } from "../../../fixtures/server.ts";
import { unknown } from "../../check/suggest.ts";
import { UsageError } from "../../model/usage-error.ts";
import { hanging } from "../../report/columns.ts";
import type { Flags } from "../flags.ts";
import { inputOfFlags } from "../input.ts";
import { runCheck } from "./check.ts";

function listFaults(): string {
  const width = Math.max(...FAULTS.map(({ name }) => name.length)) + 2;
  return FAULTS.flatMap(({ name, summary }) => hanging(name.padEnd(width), summary))
    .map((line) => `${line}\n`)
    .join("");
}

/** Reads no config and no secret: the reference server brings its own. */
export async function demoCommand({
  fault: name,
  list,
  ...flags
}: Flags & { fault?: string; list?: boolean }): Promise<void> {
  if (list) {
    process.stdout.write(listFaults());
    return;
  }
  const fault = FAULTS.find((each) => each.name === name);
  if (name !== undefined && !fault) {
    throw new UsageError(
      unknown(
        "fault",
        name,
        FAULTS.map((each) => each.name),
        "mcp-dryrun demo --list shows them",
      ),
    );
  }
  const input = inputOfFlags(flags);
  const server = await startServer(fault);
  try {
    const overridable = Object.entries(server.options).filter(([key]) => !(key in input));
    await runCheck(input, Object.fromEntries(overridable));
  } finally {
    await server.close();
  }
}
