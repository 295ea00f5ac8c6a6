import { inert } from "./inert.ts";

export const WIDTH = 80;

/** East Asian scripts and emoji take two columns. */
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{1f300}-\u{3ffff}]/gu;

export function columnsOf(text: string): number {
  return text.replace(WIDE, "..").length;
}

function pieces(word: string, width: number): string[] {
  if (columnsOf(word) <= width) return [word];
  const all = [""];
  for (const character of word) {
    if (columnsOf(all.at(-1) + character) > width) all.push(character);
    else all[all.length - 1] += character;
  }
  return all;
}

/** Inert lines of at most `width` columns. What does not fit `most` lines becomes an ellipsis. */
export function wrap(text: string, width: number, most = Infinity): string[] {
  // One column is kept for the space that defuses a line which starts like a workflow command.
  const room = width - 1;
  const lines: string[] = [];
  for (const word of inert(text)
    .split(/ +/)
    .filter(Boolean)
    .flatMap((each) => pieces(each, room))) {
    const last = lines.at(-1);
    if (last !== undefined && columnsOf(`${last} ${word}`) <= room)
      lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  const kept = lines.slice(0, most).map(inert);
  return lines.length > most
    ? [...kept.slice(0, -1), `${pieces(kept.at(-1) ?? "", room)[0]}…`]
    : kept;
}

/** Wraps `text` beside a lead, such as a label. `paint` colours the lead, which keeps its width. */
export function hanging(
  lead: string,
  text: string,
  { most = Infinity, paint = (plain: string): string => plain } = {},
): string[] {
  const indent = " ".repeat(lead.length);
  return wrap(text, WIDTH - lead.length, most).map(
    (line, index) => (index === 0 ? paint(lead) : indent) + line,
  );
}
