import { endOfNest, isObject, MAX_JSON_DEPTH, nestsTooDeep } from "../model/json.ts";
import type { Failure } from "../model/reply.ts";

export type Parse = (text: string) => { value: unknown } | Failure;

/** The parser's own error is not passed on: it quotes the body, cut where redaction cannot follow. */
export const parse: Parse = (text) => {
  if (nestsTooDeep(text)) {
    return { kind: "too-deep", detail: `JSON nested more than ${MAX_JSON_DEPTH} levels deep` };
  }
  try {
    return { value: JSON.parse(text) };
  } catch {
    return { kind: "not-json", detail: "not valid JSON" };
  }
};

/** `result.tools` lies two levels down, and near the start. */
const LIST_DEPTH = 2;
const LIST_OPENING = /"tools"\s*:\s*(?=\[)/;
const ENVELOPE_LENGTH = 1024;

/**
 * Like `parse`, but a tool list that is the last one again, to the letter, is not parsed again.
 * A check gets some twenty copies, which differ only in the id around them.
 */
export function parseRememberingLists(): Parse {
  const standIn = `tools ${Math.random()}`;
  let last: { source: string; tools: unknown } | undefined;

  return (text) => {
    const opening = LIST_OPENING.exec(text.slice(0, ENVELOPE_LENGTH));
    if (!opening) return parse(text);
    const start = opening.index + opening[0].length;
    const known =
      last?.source === text.slice(start, start + (last?.source.length ?? 0)) ? last : undefined;
    const end = known ? start + known.source.length : endOfNest(text, start, LIST_DEPTH);
    if (end === undefined) return parse(text);

    // Where the stand-in turns up proves that the text cut out was `result.tools`.
    const envelope = parse(`${text.slice(0, start)}"${standIn}"${text.slice(end)}`);
    const result = "value" in envelope && isObject(envelope.value) && envelope.value.result;
    if (!isObject(result) || result.tools !== standIn) return parse(text);
    try {
      const source = text.slice(start, end);
      last = known ?? { source, tools: JSON.parse(source) };
    } catch {
      return parse(text);
    }
    result.tools = last.tools;
    return envelope;
  };
}
