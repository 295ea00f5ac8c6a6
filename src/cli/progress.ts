export type Announce = (step: string) => void;

/** Names the current step on standard error, on a terminal only. */
export async function withProgress<T>(task: (announce: Announce) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb" || !process.stderr.columns)
    return task(() => {});
  const { default: ora } = await import("ora");
  // Hiding the cursor would add signal handlers that exit before a started server is stopped.
  const spinner = ora({ isEnabled: true, discardStdin: false, hideCursor: false, color: false });
  try {
    return await task((step) => spinner.start(step).render());
  } finally {
    spinner.stop();
  }
}
