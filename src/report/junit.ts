import { escapeUTF8 } from "entities/escape";
import type { Report, Result, Run } from "../model/report.ts";
import { failsVerdict, line, NAME_LENGTH, plainExcerpt, remarks, runNotes } from "./excerpt.ts";
import { groupFindings, runLabel, tally, verdictLabel } from "./summary.ts";

type Attributes = Record<string, string | number>;

interface Case {
  name: string;
  /** Unset when the case passed. */
  outcome?: "failure" | "error" | "skipped";
  message: string;
  details: string[];
}

function element(name: string, attributes: Attributes, content: string = ""): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escapeUTF8(line(String(value)))}"`,
  );
  const opening = `<${name}${pairs.join("")}`;
  return content === "" ? `${opening}/>` : `${opening}>${content}</${name}>`;
}

function text(lines: string[]): string {
  return escapeUTF8(lines.join("\n"));
}

function children(elements: string[], depth: number): string {
  const indent = `\n${"  ".repeat(depth)}`;
  return elements.map((child) => `${indent}  ${child}`).join("") + indent;
}

function ruleCase(result: Result, run: Run): Case {
  const name = result.rule;
  const message = groupFindings(result)[0]?.example.message ?? result.title;
  const details = plainExcerpt(result);
  if (failsVerdict(result, run)) return { name, outcome: "failure", message, details };
  switch (result.status) {
    case "skip":
      return { name, outcome: "skipped", message: result.reason ?? "Skipped", details: [] };
    case "ignored":
      return { name, outcome: "skipped", message: `Ignored: ${message}`, details };
    case "warn":
      return { name, message, details: ["Warning:", ...details] };
    default:
      return { name, message, details: result.measured ? [line(result.measured)] : [] };
  }
}

/** Viewers show a suite of passes and skips as green, so such a verdict needs its own case. */
function casesOf(run: Run): Case[] {
  const cases = run.results.map((result) => ruleCase(result, run));
  const failureShows = run.verdict === "fail" && cases.some((c) => c.outcome === "failure");
  if (run.verdict === "pass" || failureShows) return cases;
  const details = remarks(run.unjudged);
  const message = [verdictLabel(run), ...details.slice(0, 1)].join(": ");
  const outcome = run.verdict === "fail" ? "failure" : "error";
  return [{ name: "verdict", outcome, message, details }, ...cases];
}

function counts(cases: Case[]): Attributes {
  const count = (outcome: Case["outcome"]): number =>
    cases.filter((c) => c.outcome === outcome).length;
  return {
    tests: cases.length,
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
  };
}

function caseContent({ outcome, message, details }: Case): string {
  if (outcome) return element(outcome, { message }, text(details));
  return details.length > 0 ? element("system-out", {}, text(details)) : "";
}

function suiteOutput(run: Run): string[] {
  const facts = [`${verdictLabel(run)}: ${tally(run)}`, run.url, run.framework ?? "", run.basis];
  return [...remarks([...facts.filter(Boolean), ...run.unjudged]), ...runNotes(run)];
}

/** Viewers merge cases that share a name, and names that were cut short can coincide. */
function uniqueNamer(): (name: string) => string {
  const uses = new Map<string, number>();
  return function unique(name: string): string {
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use === 1 ? name : unique(`${name} (${use})`);
  };
}

export function renderJunit(report: Report): string {
  const unique = uniqueNamer();
  const suites = report.runs.map((run) => ({ run, cases: casesOf(run) }));
  const suiteElements = suites.map(({ run, cases }) => {
    const suite = unique(line(runLabel(run), NAME_LENGTH));
    const caseElements = cases.map((testCase) => {
      const name = unique(line(`${suite}: ${testCase.name}`, 2 * NAME_LENGTH));
      return element("testcase", { name, classname: suite }, caseContent(testCase));
    });
    const output = element("system-out", {}, text(suiteOutput(run)));
    const content = children([...caseElements, output], 1);
    return element("testsuite", { name: suite, ...counts(cases) }, content);
  });
  const totals = counts(suites.flatMap(({ cases }) => cases));
  const time = (report.durationMs / 1000).toFixed(3);
  const root = element(
    "testsuites",
    { name: "mcp-dryrun", ...totals, time },
    children(suiteElements, 0),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}
