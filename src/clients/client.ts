import type { JsonObject } from "../model/json.ts";
import type { ServerOptions, ToolCall } from "../model/options.ts";
import type { Credentials } from "../model/reply.ts";
import type { Verdict } from "../model/report.ts";
import type { AppliedRule, Missing, Observed } from "../model/rule.ts";
import type { PinnedTool } from "../model/snapshot.ts";
import type { Tool, ToolList } from "../model/tool.ts";
import type { ServerCountFacts, SnapshotFacts } from "../rules/registration.ts";
import type { Channel } from "../wire/wire.ts";

/**
 * All runs of a check go through these together, so that no probe disturbs a timed discovery and
 * nothing follows the requests that may crash a server. A probe starts in "discover". A client that
 * must not sway the others' verdicts does the rest of its work "afterwards".
 */
export const STAGES = [
  "discover",
  "explain",
  "repeat",
  "probe",
  "intrude",
  "conclude",
  "afterwards",
] as const;
export type Stage = (typeof STAGES)[number];

/** One server's options, checked and with defaults filled in. */
export interface Settings extends Omit<ServerOptions, "publicOrigin" | "call"> {
  publicOrigin?: URL;
  call: ToolCall[];
}

export interface Connection {
  url: URL;
  channel: Channel;
  settings: Settings;
  /** A time limit, shortened in tests. */
  scaled(ms: number): number;
}

export interface ProbeContext extends Connection {
  /** No other client probes this server. */
  soleClient: boolean;
  /** Waits until every other run has come this far, or has ended. */
  stage(stage: Stage): Promise<void>;
  /**
   * Enters the "probe" stage, the first in which a tool may be called. It rejects if a named tool may
   * write and several clients run. It gives the names that every client of this server has listed.
   */
  beginCalls(listed: Tool[]): Promise<Set<string>>;
}

export interface Observation<Facts> {
  facts: Observed<Facts>;
  /** The tools, however they were got. */
  list: ToolList | Missing;
  /** Whether the client itself gets the whole list. If not, the run cannot pass. */
  listed: true | Missing;
  /** For closing sessions, and for the requests that recognise a framework. */
  credentials: Credentials;
  notes?: string[];
}

/** What one call hands to the client's agent. */
export interface Delivery {
  verdict: Verdict;
  /** Absent when the agent gets nothing from the server. */
  text?: string;
  notes: string[];
}

export type RegistrationFacts = SnapshotFacts & ServerCountFacts;

export interface Client<Facts = never> {
  id: string;
  name: string;
  /** What its verdict rests on. */
  basis: string;
  runsByDefault: boolean;
  /** Headers that `--header` cannot set for it, beside those of the protocol. */
  ownHeaders: string[];
  rules: AppliedRule<Facts & RegistrationFacts>[];
  probe(context: ProbeContext): Promise<Observation<Facts>>;
  /** The facts that its "tools" rules need, from a list alone. */
  listFacts(list: ToolList | Missing, settings: Settings): Partial<Observed<Facts>>;
  /** Where it sends requests for a URL, if not there. */
  endpoint?(url: URL): URL;
  /** The tools that its limits leave less than fully offered. */
  places?(list: ToolList): Map<Tool, PinnedTool["place"]>;
  /** Rules whose failure costs every tool, not only those that the findings name. */
  losesAllOn?: string[];
  needsApproval?(tool: Tool): boolean;
  /** One call, exactly as the client makes it. */
  deliver?(connection: Connection, tool: string, args: JsonObject | undefined): Promise<Delivery>;
}

/** A client whose facts are its own business. */
// biome-ignore lint/suspicious/noExplicitAny: facts are both produced and consumed, so no other type fits all
export type AnyClient = Client<any>;
