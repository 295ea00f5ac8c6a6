/** Bad input. Its message is one line that names the cause. */
export class UsageError extends Error {
  override name = "UsageError";
}
