import { resolve } from "node:path";
import type { Report, Verdict } from "../model/report.ts";
import { UsageError } from "../model/usage-error.ts";
import { render } from "../report/index.ts";
import { wantsColor } from "./environment.ts";
import { writeText } from "./files.ts";
import type { Presentation } from "./flags.ts";

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, inconclusive: 3 };

/** A report must not take the place of another, or of a file that the run reads. */
export function assertDistinctOutputs(
  { output = [] }: Presentation,
  inputs: (string | undefined)[],
): void {
  const taken = new Set(inputs.flatMap((file) => (file ? resolve(file) : [])));
  for (const { file } of output) {
    if (taken.has(resolve(file)))
      throw new UsageError(`--output would overwrite ${file}, which this run also uses`);
    taken.add(resolve(file));
  }
}

/** Prints the report, writes the files that were asked for, and sets the exit code. */
export async function present(
  report: Report,
  { format = "text", output = [], verbose, color }: Presentation,
): Promise<void> {
  process.exitCode = EXIT_CODES[report.verdict];
  process.stdout.write(await render(format, report, { verbose, color: wantsColor(color) }));

  const writes = output.map(async (each) =>
    writeText(each.file, await render(each.format, report, { verbose })),
  );
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary && [format, ...output.map((each) => each.format)].includes("github")) {
    writes.push(render("markdown", report).then((text) => writeText(summary, text, "a")));
  }
  await Promise.all(writes);
}
