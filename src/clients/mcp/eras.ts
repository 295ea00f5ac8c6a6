import type { Reply } from "../../model/reply.ts";
import { STATELESS_REVISION } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import type { Tool } from "../../model/tool.ts";
import { type Era, handshakeRevision } from "../../rules/spec/era.ts";
import { wrong } from "../../rules/spec/trials.ts";
import type { ProbeContext } from "../client.ts";
import { callableTools, planAllCalls, planRepeat } from "./calls.ts";
import { examineSession, examineStateless } from "./examine.ts";
import type { Line } from "./line.ts";
import { explain, type Listing, readList, standstill, unlisted } from "./listing.ts";
import {
  claimedVersions,
  type Opened,
  type OpenedSession,
  openStateless,
  resume,
} from "./opening.ts";

export interface Examined {
  eras: Era[] | Missing;
  /** The first is the one whose tools are reported. */
  listings: [Listing, ...Listing[]];
}

function toolsIn(listing: Listing | undefined): Tool[] {
  return !listing || listing.list instanceof Missing ? [] : listing.list.tools;
}

/** Waits for the other clients to end, as nothing that follows may sway their verdicts. */
async function waitForTurn(context: ProbeContext, listing?: Listing): Promise<Set<string>> {
  const common = await context.beginCalls(toolsIn(listing));
  await context.stage("afterwards");
  return common;
}

/** Reads the list while the others are at work, and looks into a failure only after them. */
async function firstListing(
  context: ProbeContext,
  line: Line,
  era: Opened,
): Promise<{ listing: Listing; common: Set<string> }> {
  const read = await readList(line, era);
  const common = await waitForTurn(context, read);
  const listing = read ?? (await explain(line, era.listing));
  if (listing.listed instanceof Missing) line.halted ??= listing.listed;
  return { listing, common };
}

export async function withHandshake(
  context: ProbeContext,
  line: Line,
  opened: OpenedSession,
): Promise<Examined> {
  const { listing, common } = await firstListing(context, line, opened);
  const session = line.halted ? opened : await resume(line, opened);
  line.witness = session;
  const stateless = await openStateless(line);
  const plan = await planAllCalls(context, toolsIn(listing), common);
  if (!stateless || stateless instanceof Missing) {
    const era = await examineSession(line, session, listing, plan, false);
    const open: Era[] = stateless ? [{ revision: STATELESS_REVISION, unknown: stateless }] : [];
    return { eras: [era, ...open], listings: [listing] };
  }
  const second = (await readList(line, stateless)) ?? (await explain(line, stateless.listing));
  const repeat = planRepeat(plan, callableTools(toolsIn(second)));
  const newer = await examineStateless(line, stateless, second, repeat);
  const older = await examineSession(line, session, listing, plan, true);
  return { eras: [older, newer], listings: [listing, second] };
}

/** `refusal` is the reply to `initialize`. */
export async function withoutHandshake(
  context: ProbeContext,
  line: Line,
  refusal: Reply,
): Promise<Examined> {
  const era = standstill(refusal) ?? (await openStateless(line));
  if (!era || era instanceof Missing) {
    await waitForTurn(context);
    const listing = era && refusal.status < 500 ? unlisted(era) : await explain(line, refusal);
    return { eras: listing.list as Missing, listings: [listing] };
  }
  const { listing, common } = await firstListing(context, line, era);
  line.witness = era;
  const plan = await planAllCalls(context, callableTools(toolsIn(listing)), common);
  const revision = claimedVersions(era.opening)?.map(handshakeRevision).find(Boolean);
  if (!revision)
    return {
      eras: [await examineStateless(line, era, listing, plan, refusal)],
      listings: [listing],
    };

  const problem = {
    ...wrong(refusal, "fails, though the server lists a revision that has it", "a result"),
    fix: `Answer initialize, or list only ${STATELESS_REVISION} among the supported versions.`,
  };
  const broken = Missing.blocked("the handshake that the server claims fails");
  return {
    eras: [{ revision, unknown: broken }, await examineStateless(line, era, listing, plan)],
    listings: [listing, unlisted(broken, [problem])],
  };
}
