import type { ChalkInstance } from "chalk";
import type { Finding, Result } from "../model/report.ts";
import { plural } from "../model/words.ts";
import { columnsOf, hanging, WIDTH, wrap } from "./columns.ts";
import { inert } from "./inert.ts";
import { type FindingGroup, fixParts, groupFindings } from "./summary.ts";

const MOST_GROUPS = 4;
const MOST_EXAMPLES = 3;
const LONGEST_REPEAT = 16;

export interface Style {
  chalk: ChalkInstance;
  /** The rule under which each fix and each command has been printed. */
  printed: Map<string, string>;
}

function field(label: string, text: string, { chalk }: Style, most?: number): string[] {
  return hanging(`    ${label.padEnd(10)}`, text, { most, paint: chalk.dim });
}

/** Code is never wrapped, so that it can be pasted. */
export function codeLines(code: string): string[] {
  return code.split("\n").map((line) => (line === "" ? "" : `      ${inert(line)}`));
}

function headline({ level, ignored, message }: Finding, rule: string, { chalk }: Style): string[] {
  const mark = ignored ? chalk.dim("~") : level === "fail" ? chalk.red("✖") : chalk.yellow("!");
  const [first = "", ...rest] = wrap(
    ignored ? `Ignored: ${message}` : message,
    WIDTH - rule.length - 5,
    4,
  );
  const gap = " ".repeat(Math.max(1, WIDTH - 4 - columnsOf(first) - rule.length));
  return [
    `  ${mark} ${chalk.bold(first)}${gap}${chalk.dim(rule)}`,
    ...rest.map((line) => `    ${chalk.bold(line)}`),
  ];
}

function evidence({ example, findings, count, tools }: FindingGroup, style: Style): string[] {
  const differ = findings.some(({ received }) => received !== example.received);
  const examples = differ
    ? findings.slice(0, count > MOST_EXAMPLES ? 1 : MOST_EXAMPLES)
    : [example];
  const ofTool = ({ tool }: Finding, text: string): string =>
    differ && tool !== undefined ? `${tool}: ${text}` : text;
  const sameExpectation = examples.every(({ expected }) => expected === example.expected);
  return [
    ...field(count === 1 ? "tool" : "tools", tools, style, 3),
    ...examples.flatMap((finding, index) => [
      ...(index === 0 || !sameExpectation ? field("expected", finding.expected, style, 3) : []),
      ...field("received", ofTool(finding, finding.received), style, 3),
    ]),
  ];
}

/** Gives the earlier rule if `text` has been printed, and otherwise remembers it. */
function printedUnder(text: string, rule: string, { printed }: Style): string | undefined {
  const earlier = printed.get(text);
  if (!earlier) printed.set(text, rule);
  return earlier;
}

function fixLines({ fix, rule }: Result, style: Style): string[] {
  if (!fix) return [];
  const parts = fixParts(fix);
  const earlier = (parts.length > 1 || fix.length > WIDTH) && printedUnder(fix, rule, style);
  if (earlier) return field("fix", `The same change as for ${earlier}, above.`, style);
  return parts.flatMap(({ kind, text }, index) => {
    if (kind === "prose") return field(index === 0 ? "fix" : "", text, style);
    const code = codeLines(text).map((line) => style.chalk.cyan(line));
    return code.length > 1 ? ["", ...code, ""] : code;
  });
}

function repeatLines({ repeat, rule }: Result, style: Style, verbose: boolean): string[] {
  if (!repeat) return [];
  if (!verbose && repeat.split("\n").length > LONGEST_REPEAT) {
    return field("repeat", "It takes a session; --verbose prints the commands.", style);
  }
  const earlier = printedUnder(repeat, rule, style);
  if (earlier) return field("repeat", `As for ${earlier}, above.`, style);
  const variables = new Set(repeat.match(/(?<=\$)[A-Z_][A-Z\d_]+/g));
  if (/(?<!wrong )mcp-dryrun sign/.test(repeat)) variables.add("CONNECT_API_KEY");
  const lead =
    variables.size > 0
      ? `In a shell, with ${[...variables].join(" and ")} exported:`
      : "In a shell:";
  return [
    ...field("repeat", lead, style),
    ...codeLines(repeat).map((line) => style.chalk.dim(line)),
  ];
}

/** A rule with findings, as one block. */
export function resultLines(result: Result, style: Style, verbose: boolean): string[] {
  const groups = groupFindings(result);
  const shown = groups
    .slice(0, MOST_GROUPS)
    .flatMap((group, index) => [
      ...headline(group.example, result.rule, style),
      ...(index === 0 && result.status !== "ignored" ? hanging("    ", result.why ?? "") : []),
      ...(group.example.ignored ? field("tools", group.tools, style, 2) : evidence(group, style)),
    ]);
  const more = groups.length - MOST_GROUPS;
  if (more > 0) shown.push(`    …and ${plural(more, "more kind")} of finding; see --format json`);
  if (result.status === "ignored") return shown;
  const lines = [
    ...shown,
    ...fixLines(result, style),
    // A link is not wrapped, so that it can be followed.
    ...(result.reference ? [`    ${style.chalk.dim(inert(result.reference))}`] : []),
    ...(result.status === "fail" || verbose ? repeatLines(result, style, verbose) : []),
  ];
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
