import type { Result, Run } from "../../model/report.ts";
import { excerpt, type FindingExcerpt, referenceUrl } from "../excerpt.ts";
import { problems, withStatus } from "../summary.ts";
import { mark, STATUS_LABELS } from "./marks.ts";
import { type Content, type Html, html, preformatted } from "./markup.ts";
import { exchangeAnchor } from "./timeline.ts";
import { clientName } from "./verdicts.ts";

function finding({ message, facts, exchange }: FindingExcerpt, run: Run, runId: string): Html {
  const rows = facts.map(([label, value]) => html`<dt>${label}</dt><dd><code>${value}</code></dd>`);
  const evidence =
    exchange !== undefined &&
    run.exchanges.some(({ id }) => id === exchange) &&
    html`<dt>Seen in</dt><dd><a href="#${exchangeAnchor(runId, exchange)}">Request ${exchange}</a></dd>`;
  return html`<p class="message">${message}</p><dl>${rows}${evidence}</dl>`;
}

function problemCard(result: Result, run: Run, runId: string, sameFixAs?: string): Html {
  const { findings, rest, why, fix, repeat } = excerpt(result);
  const reference = referenceUrl(result);
  const link = reference && html` <a href="${reference}" rel="noreferrer">The requirement</a>`;
  const advice: Content = sameFixAs
    ? html`<p>The same as for <code>${sameFixAs}</code>, above.</p>`
    : fix.map(({ kind, text }) => (kind === "code" ? preformatted(text) : html`<p>${text}</p>`));
  return html`<article class="card problem ${result.status}">
    <h4>${mark(result.status, STATUS_LABELS[result.status])} <code>${result.rule}</code></h4>
    ${findings.map((each) => finding(each, run, runId))}
    ${rest && html`<p class="muted">${rest}</p>`}
    ${(why || link) && html`<p class="muted">${why}${link}</p>`}
    ${fix.length > 0 && html`<div class="fix"><h5>Fix</h5>${advice}</div>`}
    ${repeat && html`<details><summary>Repeat the request</summary>${preformatted(repeat)}</details>`}
  </article>`;
}

function skipCard(result: Result): Html {
  return html`<article class="card problem skip">
    <h4>${mark("skip", STATUS_LABELS.skip)} <code>${result.rule}</code></h4>
    <p class="muted">${result.reason}</p>
  </article>`;
}

/** What the reader can act on: broken rules, then the skips that a setting would enable. */
function problemCards(run: Run, runId: string): Html[] {
  const ruleByFix = new Map<string | undefined, string>();
  const cards = problems(run).map((result) => {
    const sameFixAs = ruleByFix.get(result.fix);
    if (sameFixAs === undefined) ruleByFix.set(result.fix, result.rule);
    return problemCard(result, run, runId, sameFixAs);
  });
  const skips = withStatus(run, "skip").filter((result) => !result.routine);
  return [...cards, ...skips.map(skipCard)];
}

export function problemsSection(runs: Run[], runId: (index: number) => string): Content {
  const columns = runs.flatMap((run, index) => {
    const cards = problemCards(run, runId(index));
    if (cards.length === 0) return [];
    return html`<div>
      <h3 class="topic">Findings for ${clientName(run)}</h3><div class="stack">${cards}</div>
    </div>`;
  });
  return columns.length > 0 && html`<div class="columns">${columns}</div>`;
}
