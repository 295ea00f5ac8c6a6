import { unicodeEscape } from "../model/json.ts";
import type { Report } from "../model/report.ts";

/** What JSON allows raw, but a terminal or a CI log reader would act on. */
const ACTIVE = /[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|#(?=#[a-z]*\[)/gi;

export function renderJson(report: Report): string {
  return `${JSON.stringify(report, null, 2).replace(ACTIVE, unicodeEscape)}\n`;
}
