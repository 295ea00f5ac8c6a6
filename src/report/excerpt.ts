import type { Finding, Result, Run } from "../model/report.ts";
import { grouped, plural } from "../model/words.ts";
import { inert, inertLines } from "./inert.ts";
import { type FixPart, fixParts, groupFindings } from "./summary.ts";

export const NAME_LENGTH = 120;
const LINE_LENGTH = 600;
const BLOCK_LENGTH = 6000;
const SHOWN_GROUPS = 5;
const SHOWN_REMARKS = 20;

function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/\p{Cs}$/u, "")}…`;
}

/** One inert line of readable length. It is cut twice because escapes lengthen it. */
export function line(text: string, length: number = LINE_LENGTH): string {
  return clip(inert(clip(text, length)), length);
}

/** The same for text whose line breaks matter. */
export function block(text: string): string {
  return clip(inertLines(clip(text, BLOCK_LENGTH)).join("\n"), BLOCK_LENGTH);
}

/** Notes or reasons, as many as anyone would read. */
export function remarks(texts: string[]): string[] {
  const shown = texts.slice(0, SHOWN_REMARKS).map((text) => line(text));
  const rest = texts.length - shown.length;
  return rest > 0 ? [...shown, `and ${grouped(rest)} more`] : shown;
}

export function runNotes(run: Run): string[] {
  const called = run.called.length > 0 ? [`Called: ${run.called.join(", ")}`] : [];
  return remarks([...called, ...run.notes]);
}

export function failsVerdict(result: Result, run: Run): boolean {
  return result.status === "fail" || (result.status === "warn" && run.strict);
}

/** The reference, if it is an address that any format can link to as it stands. */
export function referenceUrl({ reference = "" }: Result): string | undefined {
  return /^https:\/\/[\w./#%-]{1,300}$/.test(reference) ? reference : undefined;
}

export interface FindingExcerpt {
  message: string;
  facts: [label: string, value: string][];
  exchange?: number;
}

/** What a reader needs of a broken rule. Every string is inert and of bounded length. */
export interface Excerpt {
  findings: FindingExcerpt[];
  /** "and 40 more findings" */
  rest?: string;
  why?: string;
  fix: FixPart[];
  repeat?: string;
}

function qualifiers(finding: Finding, count: number, result: Result): string {
  const labels = [
    count > 1 && finding.tool === undefined && plural(count, "time"),
    finding.ignored && result.status !== "ignored" && "ignored",
    !finding.ignored && finding.level === "warn" && result.status === "fail" && "warning",
  ].filter(Boolean);
  return labels.length > 0 ? ` (${labels.join(", ")})` : "";
}

export function excerpt(result: Result): Excerpt {
  const groups = groupFindings(result).slice(0, SHOWN_GROUPS);
  const total = result.findings.length + (result.omittedFindings ?? 0);
  const rest = groups.reduce((left, group) => left - group.count, total);
  const findings = groups.map(({ example, count, tools }): FindingExcerpt => {
    const facts: FindingExcerpt["facts"] = [
      [count > 1 ? "Tools" : "Tool", line(tools)],
      ["Expected", line(example.expected)],
      ["Received", line(example.received)],
    ];
    return {
      message: line(example.message) + qualifiers(example, count, result),
      facts: facts.filter(([, value]) => value.trim() !== ""),
      exchange: example.exchange,
    };
  });
  // Half a command is worse than none: someone would paste it.
  const repeat = inertLines(result.repeat ?? "").join("\n");
  return {
    findings,
    rest: rest > 0 ? `and ${plural(rest, "more finding")}` : undefined,
    why: result.why && line(result.why),
    fix: fixParts(block(result.fix ?? "")),
    repeat: repeat.length <= BLOCK_LENGTH ? repeat : undefined,
  };
}

/** An excerpt as lines, for the formats that carry plain text. */
export function plainExcerpt(result: Result): string[] {
  const { findings, rest, why, fix, repeat } = excerpt(result);
  const indent = (text: string): string[] => text.split("\n").map((row) => `  ${row}`);
  const fixLines = fix.flatMap(({ kind, text }) => (kind === "code" ? indent(text) : [text]));
  const reference = referenceUrl(result);
  return [
    ...findings.flatMap(({ message, facts }) => [
      message,
      ...facts.map(([label, value]) => `  ${label}: ${value}`),
    ]),
    ...(rest ? [rest] : []),
    ...(why ? [`Why: ${why}`] : []),
    ...(fix.length > 0 ? ["Fix:", ...fixLines.flatMap(indent)] : []),
    ...(repeat ? ["Repeat:", ...indent(repeat)] : []),
    ...(reference ? [`Reference: ${reference}`] : []),
  ];
}
