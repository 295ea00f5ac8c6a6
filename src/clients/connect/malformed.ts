import type { Trial } from "../../rules/evidence/trials.ts";
import { signatureOf, signedBy, unixNow } from "./signer.ts";
import { type ListIn, mustRefuse } from "./trials.ts";

/** Headers that crash careless verifiers. All are ASCII. */
export function runMalformed(list: ListIn, key: string): Promise<Trial[]> {
  const refuse = mustRefuse(list);
  return Promise.all([
    refuse(
      "with an empty v1",
      signedBy(() => `t=${unixNow()},v1=`, ['sig="t=$(date +%s),v1="']),
    ),
    refuse(
      "with a truncated v1",
      signedBy(
        (body) => signatureOf(key, unixNow(), body).slice(0, -32),
        ['sig=$(mcp-dryrun sign "$body" | cut -c 1-48)'],
      ),
    ),
    refuse(
      "with no v1",
      signedBy(() => `t=${unixNow()}`, ['sig="t=$(date +%s)"']),
    ),
    // NaN is what a bad number prints as, so this matches whether `t` is signed as text or as parsed.
    refuse(
      "whose timestamp is not a number",
      signedBy(
        (body) => signatureOf(key, Number.NaN, body),
        ['sig=$(mcp-dryrun sign --timestamp NaN "$body")'],
      ),
    ),
  ]);
}
