import type { Reply } from "../../model/reply.ts";
import { isSuccess } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { handshakeRevision } from "../../rules/spec/era.ts";
import { versionIn } from "../../rules/spec/lifecycle.ts";
import type { Trials } from "../../rules/spec/trials.ts";
import { initializeMessage } from "../shared/handshake.ts";
import type { Line } from "./line.ts";
import { obstacleIn } from "./obstacles.ts";
import type { OpenedSession } from "./opening.ts";
import {
  bodiless,
  listWith,
  malformedPlan,
  NO_SUCH_TOOL,
  type Plan,
  runTrials,
  sharedPlan,
} from "./trials.ts";

/** Older than every revision, so that no server takes it for one that has no handshake. */
const NO_SUCH_VERSION = "1999-01-01";

export function hasSessionId({ opening }: OpenedSession): boolean {
  return Boolean(opening.headers["mcp-session-id"]);
}

export function sessionPlan(era: OpenedSession, noCall: Missing | undefined): Plan {
  const hasVersionHeader = era.revision >= "2025-06-18";
  const pings = [era.request("ping"), era.request("ping")];
  const body = JSON.stringify(pings.map(({ message }) => message));
  return {
    ping: ["a ping with id 0", era.request("ping", undefined, 0)],
    ...sharedPlan(era),
    unknownTool: noCall ?? [
      "a call of an unknown tool",
      era.request("tools/call", { name: NO_SUCH_TOOL, arguments: {} }),
    ],
    unknownVersion: hasVersionHeader && [
      "an unknown version in the header",
      listWith(era, { "mcp-protocol-version": NO_SUCH_VERSION }),
    ],
    noVersionHeader: hasVersionHeader && [
      "a request with no version header",
      listWith(era, { "mcp-protocol-version": undefined }),
    ],
    noSession: hasSessionId(era) && [
      "a request with no session id",
      listWith(era, { "mcp-session-id": undefined }),
    ],
    batch: era.revision === "2025-03-26" && [
      "a batch of two pings",
      { ...pings[0], message: undefined, body },
    ],
    get: ["a GET", bodiless(era, "GET")],
  };
}

/** What may cost the session, and then its end. */
export async function closingTrials(line: Line, era: OpenedSession): Promise<Trials> {
  const trials = await runTrials(line, era, {
    ...malformedPlan(era),
    delete: hasSessionId(era) && ["the DELETE of a session", bodiless(era, "DELETE")],
  });
  if (hasSessionId(era)) line.witness = undefined;
  const ended = trials.delete && !(trials.delete instanceof Missing) && isSuccess(trials.delete);
  return {
    notification: obstacleIn(era.notification) ?? era.notification,
    ...trials,
    ...(await runTrials(line, era, {
      // Without its handshake, so that the curl line sends the ended id and not a fresh one.
      endedSession: ended && [
        "a request in an ended session",
        { ...listWith(era), handshake: undefined },
      ],
    })),
  };
}

/** Asks for a version that does not exist, then for each that the server offered, then for `others`. */
export async function negotiate(
  line: Line,
  era: OpenedSession,
  others: readonly string[],
): Promise<Map<string, Reply> | Missing> {
  const offers = new Map(era.offers);
  for (;;) {
    const offered = [...offers.values()].flatMap(
      (reply) => handshakeRevision(versionIn(reply)) ?? [],
    );
    const asked = [NO_SUCH_VERSION, ...offered, ...others].find((version) => !offers.has(version));
    if (!asked) return offers;
    const reply = await line.trial(era, "an initialize for another version", {
      message: initializeMessage(asked),
    });
    if (reply instanceof Missing) return reply;
    offers.set(asked, reply);
  }
}
