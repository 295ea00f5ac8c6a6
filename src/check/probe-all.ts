import type { Connection, Observation, ProbeContext, Stage } from "../clients/client.ts";
import type { Tool } from "../model/tool.ts";
import { UsageError } from "../model/usage-error.ts";
import { mayWrite } from "../rules/evidence/verbs.ts";
import { createWalkers, type Walker } from "./stages.ts";
import type { Target } from "./targets.ts";

/** A client waits this long for the discovery before its own, so that a silent server costs one timeout. */
const HEAD_START_MS = 3000;

const STEPS: Record<Stage, string> = {
  discover: "Asking for the tool list",
  explain: "Looking into the replies",
  repeat: "Repeating and overlapping exchanges",
  probe: "Trying signatures and calls",
  intrude: "Sending malformed requests",
  conclude: "Judging",
  afterwards: "Trying the remaining requests",
};

export interface Connected extends Target {
  connection: Connection;
}

export interface Probed extends Connected {
  observation: Observation<object>;
}

function assertWritesRunOnce(listed: Map<Connected, Tool[]>, targets: Connected[]): void {
  for (const [{ server, settings }, tools] of listed) {
    const clients = targets
      .filter((other) => other.server === server)
      .map(({ client }) => client.id);
    const write = settings.call.find((call) =>
      tools.some((tool) => tool.name === call.tool && mayWrite(tool)),
    );
    if (!write || clients.length === 1) continue;
    const choices = clients.map((id) => `--client ${id}`).join(" or ");
    throw new UsageError(
      `${write.tool} may write, so it is sent only once: choose ${choices}. Nothing was called`,
    );
  }
}

/** Probes every target side by side, stage by stage. */
export async function probeAll(
  targets: Connected[],
  onStep?: (step: string) => void,
): Promise<Probed[]> {
  const walkers = createWalkers(targets.length, (stage) => onStep?.(STEPS[stage]));
  const listed = new Map<Connected, Tool[]>();

  async function waitForTurn({ server, connection }: Connected, index: number): Promise<void> {
    const earlier = walkers.filter(
      (_, other) => other < index && targets[other]?.server === server,
    );
    let timer: NodeJS.Timeout | undefined;
    await new Promise((resume) => {
      timer = setTimeout(resume, connection.scaled(HEAD_START_MS));
      Promise.all(earlier.map(({ discovered }) => discovered)).then(resume);
    });
    clearTimeout(timer);
  }

  async function probe(target: Connected, index: number): Promise<Probed> {
    const walker = walkers[index] as Walker;
    const context: ProbeContext = {
      ...target.connection,
      soleClient: targets.every((other) => other === target || other.server !== target.server),
      stage: walker.enter,
      async beginCalls(tools) {
        listed.set(target, tools);
        await walker.enter("probe");
        assertWritesRunOnce(listed, targets);
        const lists = [...listed].filter(
          ([other, list]) => other.server === target.server && list.length > 0,
        );
        const names = lists.map(([, list]) => new Set(list.map(({ name }) => name)));
        return new Set(
          tools.map(({ name }) => name).filter((name) => names.every((set) => set.has(name))),
        );
      },
    };
    try {
      await waitForTurn(target, index);
      return { ...target, observation: await target.client.probe(context) };
    } finally {
      walker.leave();
    }
  }

  // Every probe ends before an error is passed on, so that nothing is still sending at clean-up.
  const probes = targets.map(probe);
  await Promise.allSettled(probes);
  return Promise.all(probes);
}
