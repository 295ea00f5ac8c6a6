import { STAGES, type Stage } from "../clients/client.ts";

export interface Walker {
  /** Resolves once every walker has come as far as `stage`, or has left. */
  enter(stage: Stage): Promise<void>;
  leave(): void;
  /** Resolves when this walker has finished the first stage. */
  discovered: Promise<void>;
}

/** Keeps `count` runs in step. `onStage` hears of each stage as it begins. */
export function createWalkers(count: number, onStage: (stage: Stage) => void): Walker[] {
  const positions = new Array<number>(count).fill(0);
  let waiting: { position: number; resume: () => void }[] = [];

  function moveTo(index: number, position: number): void {
    const before = Math.min(...positions);
    positions[index] = position;
    const slowest = Math.min(...positions);
    const begun = STAGES[slowest];
    if (slowest > before && begun) onStage(begun);
    for (const waiter of waiting) if (waiter.position <= slowest) waiter.resume();
    waiting = waiting.filter((waiter) => waiter.position > slowest);
  }

  onStage(STAGES[0]);
  return positions.map((_, index) => {
    let markDiscovered = (): void => {};
    return {
      discovered: new Promise((resolve) => {
        markDiscovered = resolve;
      }),
      enter: (stage) =>
        new Promise((resume) => {
          markDiscovered();
          waiting.push({ position: STAGES.indexOf(stage), resume });
          moveTo(index, STAGES.indexOf(stage));
        }),
      leave() {
        markDiscovered();
        moveTo(index, STAGES.length);
      },
    };
  });
}
