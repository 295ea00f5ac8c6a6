import { deliver } from "../../check/deliver.ts";
import { hanging } from "../../report/columns.ts";
import { inertLines } from "../../report/inert.ts";
import { environmentOptions } from "../environment.ts";
import { type Flags, parseArguments } from "../flags.ts";
import { inputOf } from "../input.ts";
import { interruptible } from "../interrupt.ts";
import { EXIT_CODES } from "../present.ts";

/** Standard output gets what the agent would, and standard error the remarks on it. */
export async function callCommand(
  url: string,
  tool: string,
  json: string | undefined,
  flags: Flags,
): Promise<void> {
  const call = [{ tool, arguments: json === undefined ? undefined : parseArguments(json, tool) }];
  const { client, header, connectApp, connectServer } = await inputOf(flags, [
    "connectApp",
    "connectServer",
  ]);
  const options = { url, call, client, header, connectApp, connectServer, ...environmentOptions() };
  const { verdict, text, notes } = await interruptible((signal) => deliver({ ...options, signal }));
  process.exitCode = EXIT_CODES[verdict];
  for (const line of notes.flatMap((note) => hanging("i ", note)))
    process.stderr.write(`${line}\n`);
  if (text) process.stdout.write(`${inertLines(text).join("\n")}\n`);
}
