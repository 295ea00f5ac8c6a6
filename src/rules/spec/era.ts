import type { Reply } from "../../model/reply.ts";
import { STATELESS_REVISION } from "../../model/rpc.ts";
import { type AppliedRule, Missing, type Observed } from "../../model/rule.ts";
import type { CallFacts } from "../calls.ts";
import type { RepliesFacts } from "../connection.ts";
import type { EnvelopeFacts, StabilityFacts } from "../consistency.ts";
import type { ListFacts, ToolFacts } from "../tool-list.ts";
import type { ExposureFacts } from "./transport.ts";
import { merged, type TrialFacts } from "./trials.ts";

/** Newest first. Revisions are dates, so they compare as text. */
export const HANDSHAKE_REVISIONS = [
  "2025-11-25",
  "2025-06-18",
  "2025-03-26",
  "2024-11-05",
] as const;
export type Revision = (typeof HANDSHAKE_REVISIONS)[number] | typeof STATELESS_REVISION;

export function handshakeRevision(version: unknown): Revision | undefined {
  return HANDSHAKE_REVISIONS.find((revision) => revision === version);
}

export interface RevisionFacts {
  revision: Revision;
}

export interface OpeningFacts {
  /** The reply to `initialize`, or to `server/discover`. */
  opening: Reply;
}

export interface OfferFacts {
  /** Every `initialize` that was answered, by the version that it asked for. */
  offers: Map<string, Reply>;
}

export type EraFacts = RevisionFacts &
  OpeningFacts &
  OfferFacts &
  TrialFacts &
  ExposureFacts &
  RepliesFacts &
  EnvelopeFacts &
  ListFacts &
  ToolFacts &
  StabilityFacts &
  CallFacts;

/** What a server did in one era: with a handshake, or without. */
export interface Era extends RevisionFacts, Partial<Observed<Omit<EraFacts, "revision">>> {
  /** Why it could not be found out whether the server speaks it. */
  unknown?: Missing;
}

export interface ErasFacts {
  /** Without one that the server is known not to speak. */
  eras: Era[];
}

export interface Span {
  since?: Revision;
  until?: Revision;
  /** Earlier revisions only recommend it. */
  mustSince?: Revision;
}

export const HANDSHAKE: Span = { until: "2025-11-25" };
export const STATELESS: Span = { since: STATELESS_REVISION };

/** Judges each era that the server speaks by its own revision, if the rule spans it. */
export function inEras(
  { since, until, mustSince }: Span,
  rule: AppliedRule<EraFacts>,
): AppliedRule<ErasFacts> {
  const apply: AppliedRule<ErasFacts>["apply"] = ({ eras }, client) => {
    if (eras instanceof Missing) return eras;
    const outcomes = eras.flatMap((era) => {
      const { revision } = era;
      if (revision < (since ?? revision) || revision > (until ?? revision)) return [];
      const outcome = era.unknown ?? rule.apply(era as Observed<EraFacts>, client);
      if (outcome instanceof Missing) return outcome;
      const problems =
        revision < (mustSince ?? revision)
          ? outcome.problems.map((problem) => ({ ...problem, level: "warn" as const }))
          : outcome.problems;
      const measured = outcome.measured ? `${revision}: ${outcome.measured}` : revision;
      return { ...outcome, problems, measured };
    });
    return merged(outcomes, "the server claims no revision that has this rule");
  };
  return { ...rule, apply };
}
