import type { Status, Verdict } from "../../model/report.ts";
import { type Content, type Html, html } from "./markup.ts";

/** Each tone has a colour and a shape of its own, so that neither is needed alone. */
export type Tone = Status | Verdict | "approval";

const ICON_PATHS: Record<Tone, string> = {
  pass: "M3 8.5l3.3 3.3L13 4.7",
  fail: "M4 4l8 8M12 4l-8 8",
  warn: "M8 2l6.5 11.5h-13zM8 6.7v2.6M8 11.4v.01",
  inconclusive: "M5.2 5.6a2.8 2.8 0 1 1 4 2.5c-.8.4-1.2 1-1.2 1.9M8 13v.01",
  skip: "M4 8h8",
  ignored: "M8 2.5a5.5 5.5 0 1 0 .01 0M4.2 11.8l7.6-7.6",
  approval: "M8 2.5a2.5 2.5 0 1 0 .01 0M3 13.5a5 3.5 0 0 1 10 0",
};

export const STATUS_LABELS: Record<Status, string> = {
  fail: "Failed",
  warn: "Warning",
  ignored: "Ignored",
  pass: "Passed",
  skip: "Skipped",
};

export function iconDefinitions(): Html {
  const symbols = Object.entries(ICON_PATHS).map(
    ([tone, path]) =>
      html`<symbol id="icon-${tone}" viewBox="0 0 16 16"><path d="${path}"/></symbol>`,
  );
  return html`<svg class="definitions" aria-hidden="true">${symbols}</svg>`;
}

export function icon(tone: Tone): Html {
  return html`<svg class="icon" aria-hidden="true"><use href="#icon-${tone}"/></svg>`;
}

export function mark(tone: Tone, label: Content): Html {
  return html`<span class="mark ${tone}">${icon(tone)}${label}</span>`;
}

export function badge(tone: Tone, label: Content): Html {
  return html`<span class="mark badge ${tone}">${icon(tone)}${label}</span>`;
}

/** A stretch of a bar, in fractions of its length. */
export interface Segment {
  tone: Tone | "neutral";
  from: number;
  length: number;
}

const SHORTEST_SEGMENT = 0.006;

function percent(fraction: number): string {
  return `${(Math.min(1, Math.max(0, fraction || 0)) * 100).toFixed(2)}%`;
}

/** Drawn as SVG because the page's policy forbids style attributes. Its figures stand beside it. */
export function bar(segments: Segment[]): Html {
  const rectangles = segments.map(({ tone, from, length }) => {
    const x = percent(Math.min(from, 1 - SHORTEST_SEGMENT));
    const width = percent(Math.max(length, SHORTEST_SEGMENT));
    return html`<rect class="${tone}" x="${x}" width="${width}" height="100%"/>`;
  });
  return html`<svg class="bar" aria-hidden="true">${rectangles}</svg>`;
}
