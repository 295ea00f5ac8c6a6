import { check as runCheck } from "./check/check.ts";
import { lint as runLint } from "./check/lint.ts";
import type { CheckOptions, LintOptions } from "./model/options.ts";
import type { Report } from "./model/report.ts";

export type * from "./model/options.ts";
export type * from "./model/report.ts";
export type * from "./model/snapshot.ts";
export { UsageError } from "./model/usage-error.ts";

// Typed here so that the published declarations need nothing but the model.

/**
 * Probes each server the way each client does. Whatever a server does is a finding in the report;
 * bad options reject with a `UsageError`. It prints nothing and reads no environment variable.
 */
export const check: (options: CheckOptions) => Promise<Report> = runCheck;

/** Applies the tool rules to `{ tools }`, a whole reply or an array, as a value or as JSON text. */
export const lint: (tools: unknown, options?: LintOptions) => Promise<Report> = runLint;
