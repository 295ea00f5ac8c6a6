import { unicodeEscape } from "../model/json.ts";

// Controls, line and paragraph separators, bidirectional overrides, lone surrogates, non-characters.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\p{Cs}\ufffe\uffff]/gu;

// GitHub reads `::name` at the start of a line, and it and other CI systems read `##[` anywhere.
const WORKFLOW_COMMAND =
  /^(\s*:)(?=:)|(:)(?=:(?:error|warning|notice|debug|(?:end)?group|echo|(?:add|set|save|stop|remove)-[a-z]+)\b)|(#)(?=#[a-z]*\[)/gi;

/** One line that no terminal and no CI log reader takes as a command. */
export function inert(text: string): string {
  return text
    .replace(/[\t\r\n]+/g, " ")
    .replace(UNPRINTABLE, unicodeEscape)
    .replace(WORKFLOW_COMMAND, "$1$2$3 ");
}

/** The same for text whose line breaks and tabs matter. */
export function inertLines(text: string): string[] {
  return text.split(/\r?\n/).map((line) => line.split("\t").map(inert).join("\t"));
}
