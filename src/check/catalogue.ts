import { CLIENTS } from "../clients/index.ts";
import type { RuleEntry } from "../model/catalogue.ts";
import { TOPICS } from "../model/rule.ts";

/** Every rule once, with its terms for each client that uses it, in the order of the tables. */
export function catalogue(): RuleEntry[] {
  const entries = new Map<string, RuleEntry>();
  for (const client of CLIENTS) {
    for (const { id, topic, title, fix, level, why, cases, reference } of client.rules) {
      const entry = entries.get(id) ?? { id, topic, title, fix, terms: [] };
      entry.terms.push({
        client: client.name,
        level,
        why: cases ? `${why} ${cases}` : why,
        reference,
      });
      entries.set(id, entry);
    }
  }
  return [...entries.values()].sort((a, b) => TOPICS.indexOf(a.topic) - TOPICS.indexOf(b.topic));
}
