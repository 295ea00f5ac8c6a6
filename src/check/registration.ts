import type { RegistrationFacts } from "../clients/client.ts";
import { Missing, type Observed } from "../model/rule.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { ToolList } from "../model/tool.ts";
import type { Redactor } from "../redact.ts";
import type { Probed } from "./probe-all.ts";
import { canonical, mergeSnapshots, pin, pinnedIn } from "./snapshot.ts";

function pinsTools({ client }: Probed): boolean {
  return client.rules.some(({ topic }) => topic === "registration");
}

/** The list, if the client's own discovery got all of it. */
function registrable({ observation: { list, listed } }: Probed): ToolList | Missing {
  if (listed instanceof Missing) return listed;
  return list instanceof Missing || Array.isArray(list.pages[0].entries)
    ? list
    : Missing.blocked("there is no tool list");
}

function pinnedFact(run: Probed, redactor: Redactor): Observed<RegistrationFacts>["pinned"] {
  const { server, client, settings } = run;
  if (!settings.snapshot)
    return Missing.routine("pass --snapshot to compare with the list that was registered");
  const list = registrable(run);
  if (list instanceof Missing) return list;
  const before = pinnedIn(settings.snapshot, server, client.id);
  if (!before)
    return Missing.essential(
      `the snapshot has no list of the server "${server}" for ${client.name}; run with --update-snapshot`,
    );
  return { before: before.map(canonical), now: pin(client, list, redactor) };
}

function serverKeysFact(
  { client, settings: { connectApp, connectServer } }: Probed,
  all: Probed[],
): string[] | Missing {
  const siblings = all.filter(
    (other) => other.client === client && other.settings.connectApp === connectApp,
  );
  const keys = [...new Set(siblings.flatMap(({ settings }) => settings.connectServer || []))];
  return connectApp && connectServer
    ? keys
    : Missing.routine("only a server with both connectApp and connectServer is counted");
}

export function registrationFacts(
  run: Probed,
  all: Probed[],
  redactor: Redactor,
): Observed<RegistrationFacts> {
  return {
    pinned: pinsTools(run)
      ? pinnedFact(run, redactor)
      : Missing.routine("this client pins nothing"),
    serverKeys: serverKeysFact(run, all),
  };
}

/** Leaves out every run whose discovery failed. */
export function snapshotOf(runs: Probed[], redactor: Redactor): Snapshot {
  const parts = runs.flatMap((run): Snapshot[] => {
    const list = registrable(run);
    if (!pinsTools(run) || list instanceof Missing || list.tools.length === 0) return [];
    return [
      {
        snapshotVersion: 1,
        servers: { [run.server]: { [run.client.id]: pin(run.client, list, redactor) } },
      },
    ];
  });
  return mergeSnapshots(...parts);
}
