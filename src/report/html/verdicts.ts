import type { Run, Status } from "../../model/report.ts";
import { line, NAME_LENGTH, remarks, runNotes } from "../excerpt.ts";
import { tally, verdictLabel, withStatus } from "../summary.ts";
import { badge, bar, mark, type Segment } from "./marks.ts";
import { type Html, html, list } from "./markup.ts";

const STATUS_ORDER: Status[] = ["fail", "warn", "ignored", "pass", "skip"];

export function clientName(run: Run): string {
  return line(run.clientName, NAME_LENGTH);
}

function statusBar(run: Run): Html {
  const segments: Segment[] = [];
  let from = 0;
  for (const tone of STATUS_ORDER) {
    const length = withStatus(run, tone).length / run.results.length;
    if (length > 0) segments.push({ tone, from, length });
    from += length;
  }
  return bar(segments);
}

export function verdictCard(run: Run): Html {
  const unjudged = remarks(run.unjudged).map(
    (reason) => html`${mark("inconclusive", "Not fully judged:")} ${reason}`,
  );
  const strict = run.strict && ". Warnings fail the verdict.";
  return html`<div class="card verdict ${run.verdict}">
    <header><h3>${clientName(run)}</h3>${badge(run.verdict, verdictLabel(run))}</header>
    ${run.url && html`<p class="url"><code>${run.url}</code></p>`}
    ${statusBar(run)}
    <p class="tally">${tally(run)}${strict}</p>
    ${list("unjudged", unjudged)}
    ${list("notes", [
      ...(run.framework ? [`Framework: ${run.framework}`] : []),
      ...runNotes(run),
      `Basis: ${run.basis}`,
    ])}
  </div>`;
}
