import { closest, distance } from "fastest-levenshtein";

/** A known word close enough to be what was meant. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.slice(0, 100);
  const best =
    known.find((each) => each.toLowerCase() === typed.toLowerCase().replace(/[-_]/g, "")) ??
    closest(typed, known);
  return distance(typed.toLowerCase(), best.toLowerCase()) <= Math.max(2, typed.length / 2.5)
    ? best
    : undefined;
}

/** `unknown client "conect"; did you mean "connect"?` */
export function unknown(
  what: string,
  word: string,
  known: readonly string[],
  otherwise = `use ${known.join(", ")}`,
): string {
  const guess = nearest(word, known);
  return `unknown ${what} ${JSON.stringify(word)}; ${guess ? `did you mean "${guess}"?` : otherwise}`;
}
