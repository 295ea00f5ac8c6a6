import type { Finding, Report, Result, Run, Status } from "../model/report.ts";

import { plural, someOf } from "../model/words.ts";

export function withStatus(run: Run, status: Status): Result[] {
  return run.results.filter((result) => result.status === status);
}

/** Failures first, then warnings, then what was ignored. */
export function problems(run: Run): Result[] {
  return (["fail", "warn", "ignored"] as const).flatMap((status) => withStatus(run, status));
}

/** "1 failed, 2 warnings, 21 passed, 3 skipped" */
export function tally(run: Run): string {
  const labels: [Status, (count: number) => string][] = [
    ["fail", (count) => `${count} failed`],
    ["warn", (count) => plural(count, "warning")],
    ["ignored", (count) => `${count} ignored`],
    ["pass", (count) => `${count} passed`],
    ["skip", (count) => `${count} skipped`],
  ];
  return labels
    .flatMap(([status, label]) => {
      const count = withStatus(run, status).length;
      return count > 0 ? [label(count)] : [];
    })
    .join(", ");
}

/** "Connect", or "pipeline / Connect" when the config names its servers. */
export function runLabel(run: Run): string {
  return run.server === "default" ? run.clientName : `${run.server} / ${run.clientName}`;
}

export function verdictLabel(run: Run): string {
  const label = run.verdict.toUpperCase();
  return run.verdict === "pass" && run.localTrial ? `${label} (local trial)` : label;
}

export function runsByServer(report: Report): Run[][] {
  const servers = [...new Set(report.runs.map((run) => run.server))];
  return servers.map((server) => report.runs.filter((run) => run.server === server));
}

/** Findings that say the same thing, with the first as their example. */
export interface FindingGroup {
  example: Finding;
  findings: Finding[];
  count: number;
  /** "a, b, c and 57 more"; empty when the findings name no tool. */
  tools: string;
}

/** Folds a result's findings so that sixty of a kind read as one. Failures come first. */
export function groupFindings(result: Result): FindingGroup[] {
  const groups = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of result.findings) {
    const key = `${finding.ignored ? 2 : finding.level === "warn" ? 1 : 0}${finding.message}`;
    const group = groups.get(key);
    if (group) group.push(finding);
    else groups.set(key, [finding]);
  }
  return [...groups]
    .sort(([a], [b]) => a.charCodeAt(0) - b.charCodeAt(0))
    .map(([, findings]) => {
      const omitted = groups.size === 1 ? (result.omittedFindings ?? 0) : 0;
      const names = [...new Set(findings.flatMap((finding) => finding.tool ?? []))];
      return {
        example: findings[0],
        findings,
        count: findings.length + omitted,
        tools: someOf(names, 5, names.length + omitted),
      };
    });
}

export interface FixPart {
  kind: "prose" | "code";
  text: string;
}

/** Splits a result's `fix` into paragraphs and blocks of code. */
export function fixParts(fix: string): FixPart[] {
  const parts: FixPart[] = [];
  for (const line of fix.split("\n")) {
    const last = parts.at(-1);
    const isCode = line.startsWith("  ") || (line === "" && last?.kind === "code");
    if (isCode && last?.kind === "code") last.text += `\n${line.slice(2)}`;
    else if (isCode) parts.push({ kind: "code", text: line.slice(2) });
    else if (line !== "") parts.push({ kind: "prose", text: line });
  }
  return parts;
}
