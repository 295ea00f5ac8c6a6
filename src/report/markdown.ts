import { unicodeEscape } from "../model/json.ts";
import type { Report, Result, Run, Status, Verdict } from "../model/report.ts";
import { plural } from "../model/words.ts";
import { excerpt, line, NAME_LENGTH, referenceUrl, remarks, runNotes } from "./excerpt.ts";
import { type FixPart, runLabel, tally, verdictLabel, withStatus } from "./summary.ts";

// A GitHub comment holds 65,536 characters. The rest is for the last line and the poster's own.
const BUDGET = 64_000;
const TABLE_BUDGET = 16_000;

const VERDICT_ICONS: Record<Verdict, string> = { pass: "✅", fail: "❌", inconclusive: "❔" };
const PROBLEM_KINDS: { status: Status; noun: string; heading: string }[] = [
  { status: "fail", noun: "failure", heading: "❌ Failed" },
  { status: "warn", noun: "warning", heading: "⚠️ Warning" },
  { status: "ignored", noun: "ignored rule", heading: "Ignored" },
];

const WORD = /^["'(]*(?:[\p{L}\p{M}\d]+(?:[-'’]\p{L}+)*|\d[\d.,-]*\d|[/—])[.,;:!?"')…]*$/u;
// Words that GitHub links all the same: the start of a host name, and a commit hash.
const LINKED_WORD = /www\.|[\da-f]{7}/i;

/** GitHub's parser does not match very long runs of backticks, so they are shortened. */
function delimit(text: string, shortest: number): { content: string; ticks: string } {
  const content = text.replace(/(`{20})`+/g, "$1…");
  const longest = Math.max(0, ...(content.match(/`+/g) ?? []).map((run) => run.length));
  return { content, ticks: "`".repeat(Math.max(shortest, longest + 1)) };
}

function code(text: string): string {
  const { content, ticks } = delimit(text.trim(), 1);
  const padding = ticks.length > 1 ? " " : "";
  return content && `${ticks}${padding}${content}${padding}${ticks}`;
}

function fenced(text: string, language: string = ""): string {
  const { content, ticks } = delimit(text.trimEnd(), 3);
  return `${ticks}${language}\n${content}\n${ticks}`;
}

/**
 * Ordinary words stay as they are and all else becomes code. Backslashes would not do: GitHub
 * finds mentions, addresses and issue numbers after it has removed them.
 */
function prose(text: string): string {
  const stretches: { plain: boolean; words: string[] }[] = [];
  for (const word of text.split(/[ \t]+/).filter(Boolean)) {
    const plain = WORD.test(word) && !LINKED_WORD.test(word);
    const last = stretches.at(-1);
    if (last?.plain === plain) last.words.push(word);
    else stretches.push({ plain, words: [word] });
  }
  return stretches
    .map(({ plain, words }) => {
      const stretch = words.join(" ");
      if (plain) return stretch;
      return /[^ .,;:][.,;:]$/.test(stretch)
        ? code(stretch.slice(0, -1)) + stretch.at(-1)
        : code(stretch);
    })
    .join(" ")
    .trim()
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** Parsers disagree on escaped pipes in a cell, so none is written. */
function cell(text: string): string {
  return line(text, NAME_LENGTH).replaceAll("|", unicodeEscape);
}

function label(run: Run): string {
  return prose(line(runLabel(run), NAME_LENGTH));
}

function verdictRow(run: Run, withUrl: boolean): string {
  const verdict = `${VERDICT_ICONS[run.verdict]} **${verdictLabel(run)}**`;
  const url = withUrl ? [code(cell(run.url))] : [];
  return `| ${[prose(cell(runLabel(run))), verdict, tally(run), ...url].join(" | ")} |`;
}

function verdictTable(runs: Run[]): string {
  const withUrl = runs.some((run) => run.url !== "");
  const columns = ["Client", "Verdict", "Rules", ...(withUrl ? ["URL"] : [])];
  const rows = [`| ${columns.join(" | ")} |`, `|${" --- |".repeat(columns.length)}`];
  let room = TABLE_BUDGET;
  for (const [index, run] of runs.entries()) {
    const row = verdictRow(run, withUrl);
    room -= row.length + 1;
    if (room < 0) return `${rows.join("\n")}\n\nand ${plural(runs.length - index, "more run")}`;
    rows.push(row);
  }
  return rows.join("\n");
}

function fixBlocks(fix: FixPart[]): string[] {
  const blocks = fix.map(({ kind, text }) => (kind === "code" ? fenced(text) : prose(text)));
  if (fix[0]?.kind === "prose") return [`**Fix:** ${blocks[0]}`, ...blocks.slice(1)];
  return fix.length > 0 ? ["**Fix:**", ...blocks] : [];
}

/** `printedFixes` maps each fix that is already on the page to the place where it is. */
function problem(result: Result, run: Run, printedFixes: Map<string, string>): string[] {
  const { findings, rest, why, fix, repeat } = excerpt(result);
  const place = `${code(line(result.rule, NAME_LENGTH))} in ${label(run)}`;
  const list = findings.flatMap(({ message, facts }) => [
    `- ${prose(message) || "(no message)"}`,
    ...facts.map(([name, value]) => `  - ${name}: ${code(value)}`),
  ]);
  const blocks = [place, [...list, ...(rest ? [`- ${rest}`] : [])].join("\n")];
  if (result.status === "ignored") return blocks;

  const earlier = printedFixes.get(result.fix ?? "");
  if (result.fix && !earlier) printedFixes.set(result.fix, place);
  const reference = referenceUrl(result);
  return [
    ...blocks,
    why ? `**Why:** ${prose(why)}` : "",
    reference ? `[The requirement](${reference})` : "",
    ...(earlier ? [`**Fix:** the same as for ${earlier}, above.`] : fixBlocks(fix)),
    ...(repeat ? ["**Repeat:**", fenced(repeat, "sh")] : []),
  ];
}

/** Rendered on demand, so that what does not fit costs nothing. */
interface Section {
  noun: string;
  render: () => string[];
}

function listSection(noun: string, heading: string, items: string[]): Section[] {
  const list = (): string => items.map((item) => `- ${prose(item) || "(empty)"}`).join("\n");
  return items.length > 0 ? [{ noun, render: () => [`### ${heading}`, list()] }] : [];
}

function runRemarks(run: Run): string[] {
  const skips = withStatus(run, "skip").filter((result) => !result.routine);
  const reasons = skips.map(({ rule, reason = "" }) => `Skipped ${rule}: ${reason}`);
  return [...remarks(reasons), ...runNotes(run), line(`Basis: ${run.basis}`)];
}

function sections({ runs, notes }: Report): Section[] {
  const printedFixes = new Map<string, string>();
  const [failures = [], ...lesser] = PROBLEM_KINDS.map(({ status, noun, heading }) =>
    runs.flatMap((run) =>
      withStatus(run, status).map((result): Section => {
        const render = (): string[] => {
          const [place, ...blocks] = problem(result, run, printedFixes);
          return [`### ${heading}: ${place}`, ...blocks];
        };
        return { noun, render };
      }),
    ),
  );
  const unjudged = runs.flatMap((run) =>
    listSection("unjudged run", `❔ Not fully judged: ${label(run)}`, remarks(run.unjudged)),
  );
  const runNoteLists = runs.flatMap((run) =>
    listSection("note section", `Notes on ${label(run)}`, runRemarks(run)),
  );
  const reportNotes = listSection("note section", "Notes", remarks(notes));
  return [...failures, ...unjudged, ...lesser.flat(), ...reportNotes, ...runNoteLists];
}

function omission(omitted: Section[]): string {
  const counts = [...new Set(omitted.map(({ noun }) => noun))].map((noun) =>
    plural(omitted.filter((section) => section.noun === noun).length, noun),
  );
  return `**Left out to fit a comment:** ${counts.join(", ")}. See \`--format html\` or \`json\`.`;
}

export function renderMarkdown(report: Report): string {
  const title = `## ${VERDICT_ICONS[report.verdict]} mcp-dryrun: ${report.verdict.toUpperCase()}`;
  let page = `${title}\n\n${verdictTable(report.runs)}\n`;
  const all = sections(report);
  for (const [index, section] of all.entries()) {
    const text = `\n${section.render().filter(Boolean).join("\n\n")}\n`;
    if (page.length + text.length > BUDGET) return `${page}\n${omission(all.slice(index))}\n`;
    page += text;
  }
  return page;
}
