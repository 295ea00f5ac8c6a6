/** The requests to one origin. */
export interface Lane {
  limit: number;
  running: Set<Job>;
}

export interface Job {
  alone: boolean;
  /** Another job of its lane ran at the same time. */
  overlapped: boolean;
}

export type Queue = <T>(lane: Lane, alone: boolean, task: (job: Job) => Promise<T>) => Promise<T>;

/** Runs tasks in order, within one limit for all lanes and each lane's own. */
export function createQueue(limit: number): Queue {
  let waiting: { lane: Lane; job: Job; start: () => void }[] = [];
  let running = 0;

  function startWhatFits(): void {
    const held = new Set<Lane>();
    waiting = waiting.filter(({ lane, job, start }) => {
      const others = [...lane.running];
      const full = running >= limit || others.length >= lane.limit;
      if (full || held.has(lane) || others.some((other) => other.alone || job.alone)) {
        held.add(lane);
        return true;
      }
      for (const other of others) other.overlapped = job.overlapped = true;
      lane.running.add(job);
      running++;
      start();
      return false;
    });
  }

  return async (lane, alone, task) => {
    const job: Job = { alone, overlapped: false };
    await new Promise<void>((start) => {
      waiting.push({ lane, job, start });
      startWhatFits();
    });
    try {
      return await task(job);
    } finally {
      lane.running.delete(job);
      running--;
      startWhatFits();
    }
  };
}
