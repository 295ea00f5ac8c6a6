import type { AnyClient, Settings } from "../clients/client.ts";
import type { Level, Status, Verdict } from "../model/report.ts";
import { type AppliedRule, type Judgement, Missing, type Problem } from "../model/rule.ts";

export interface Graded extends Problem {
  level: Level;
  /** The `ignore` entries that accept it. */
  ignoredBy: string[];
}

/** One rule's outcome, before it is worded and redacted. */
export interface Ruling extends Omit<Judgement, "problems"> {
  rule: AppliedRule<object>;
  status: Status;
  /** Failures first, then warnings, then what was ignored. */
  problems: Graded[];
}

export interface Judged {
  rulings: Ruling[];
  verdict: Verdict;
  unjudged: string[];
}

function ruling(
  rule: AppliedRule<object>,
  outcome: Judgement | Missing,
  ignore: Set<string>,
): Ruling {
  if (outcome instanceof Missing) return { rule, status: "skip", problems: [], unjudged: outcome };
  const graded = outcome.problems.map((problem): Graded => {
    const entries =
      problem.tool === undefined ? [rule.id] : [rule.id, `${rule.id}:${problem.tool}`];
    return {
      ...problem,
      level: problem.level ?? rule.level,
      ignoredBy: entries.filter((entry) => ignore.has(entry)),
    };
  });
  const rank = ({ ignoredBy, level }: Graded): number =>
    ignoredBy.length > 0 ? 2 : level === "warn" ? 1 : 0;
  const problems = graded.sort((a, b) => rank(a) - rank(b));
  const [worst] = problems;
  return {
    ...outcome,
    rule,
    problems,
    status: !worst ? "pass" : worst.ignoredBy.length > 0 ? "ignored" : worst.level,
  };
}

/** `listed` is missing when the client itself did not get the tool list, which no `ignore` can turn into a pass. */
export function judge(
  client: AnyClient,
  rules: AppliedRule<object>[],
  facts: object,
  listed: true | Missing,
  { ignore, strict }: Settings,
): Judged {
  const entries = new Set(ignore);
  const rulings = rules.map((rule) => ruling(rule, rule.apply(facts, client.name), entries));
  const gaps = [listed, ...rulings.map(({ unjudged }) => unjudged)]
    .filter((gap) => gap instanceof Missing)
    .filter((gap) => gap.inconclusive);

  const fails = rulings.some(({ status }) => status === "fail" || (strict && status === "warn"));
  // Beside a failure, a gap that it caused goes without saying.
  const unjudged = [
    ...new Set(gaps.filter((gap) => !(fails && gap.routine)).map(({ reason }) => reason)),
  ];
  return {
    rulings,
    unjudged,
    verdict: fails ? "fail" : unjudged.length > 0 ? "inconclusive" : "pass",
  };
}

export function worstOf(verdicts: Verdict[]): Verdict {
  return (
    (["fail", "inconclusive"] as const).find((verdict) => verdicts.includes(verdict)) ?? "pass"
  );
}

export function unusedIgnores(runs: { settings: Settings; judged: Judged }[]): string[] {
  const problems = runs.flatMap(({ judged }) => judged.rulings.flatMap((each) => each.problems));
  const used = new Set(problems.flatMap(({ ignoredBy }) => ignoredBy));
  const entries = new Set(runs.flatMap(({ settings }) => settings.ignore ?? []));
  return [...entries]
    .filter((entry) => !used.has(entry))
    .map((entry) => `--ignore ${entry} matched nothing, so it can be removed.`);
}
