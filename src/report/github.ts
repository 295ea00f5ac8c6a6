import type { Report, Result, Run } from "../model/report.ts";
import { plural } from "../model/words.ts";
import { failsVerdict, line, NAME_LENGTH, plainExcerpt, remarks } from "./excerpt.ts";
import { runLabel, tally, verdictLabel } from "./summary.ts";

// GitHub shows ten annotations of each level for a step, and drops the others without a word.
const ANNOTATIONS_PER_LEVEL = 10;
const DETAILED_RUNS = 3;

interface Annotation {
  title: string;
  lines: string[];
}

interface Breach {
  run: Run;
  result: Result;
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return text.replace(/[%\r\n:,]/g, encodeURIComponent);
}

function labels(runs: Run[]): string {
  return line(runs.map(runLabel).join(", "));
}

/** Runs that break a rule in the same way share one description. */
function ruleAnnotation(rule: string, breaches: Breach[]): Annotation {
  const runsByDetails = new Map<string, Run[]>();
  for (const { run, result } of breaches) {
    append(runsByDetails, plainExcerpt(result).join("\n"), run);
  }
  const variants = [...runsByDetails];
  const lines = variants
    .slice(0, DETAILED_RUNS)
    .map(([details, runs]) => `${labels(runs)}: ${details}`);
  const others = variants.slice(DETAILED_RUNS).flatMap(([, runs]) => runs);
  if (others.length > 0) lines.push(`Also in ${labels(others)}`);
  return { title: `${rule} (${labels(breaches.map(({ run }) => run))})`, lines };
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

function ruleAnnotations(
  report: Report,
  matches: (result: Result, run: Run) => boolean,
): Annotation[] {
  const breachesByRule = new Map<string, Breach[]>();
  for (const run of report.runs) {
    for (const result of run.results) {
      if (matches(result, run)) append(breachesByRule, result.rule, { run, result });
    }
  }
  return [...breachesByRule].map(([rule, breaches]) => ruleAnnotation(rule, breaches));
}

function inconclusiveAnnotations(report: Report): Annotation[] {
  const runs = report.runs.filter((run) => run.verdict === "inconclusive");
  if (runs.length === 0) return [];
  const lines = runs.map((run) => `${runLabel(run)}: ${run.unjudged.join(" ")}`);
  return [{ title: `Inconclusive (${labels(runs)})`, lines: remarks(lines) }];
}

function withinLimit(annotations: Annotation[]): Annotation[] {
  if (annotations.length <= ANNOTATIONS_PER_LEVEL) return annotations;
  const rest = annotations.slice(ANNOTATIONS_PER_LEVEL - 1);
  const lines = remarks(rest.map(({ title }) => title));
  const overflow = { title: plural(rest.length, "more rule"), lines };
  return [...annotations.slice(0, ANNOTATIONS_PER_LEVEL - 1), overflow];
}

function commands(level: "error" | "warning", annotations: Annotation[]): string[] {
  return withinLimit(annotations).map(({ title, lines }) => {
    const property = escapeProperty(line(title, NAME_LENGTH));
    return `::${level} title=${property}::${escapeData(lines.join("\n"))}`;
  });
}

export function renderGithub(report: Report): string {
  const errors = [...inconclusiveAnnotations(report), ...ruleAnnotations(report, failsVerdict)];
  const warnings = ruleAnnotations(
    report,
    (result, run) => result.status === "warn" && !run.strict,
  );
  const verdicts = report.runs.map(
    (run) => `${line(runLabel(run), NAME_LENGTH)}  ${verdictLabel(run)}  ${tally(run)}`,
  );
  return [...commands("error", errors), ...commands("warning", warnings), ...verdicts, ""].join(
    "\n",
  );
}
