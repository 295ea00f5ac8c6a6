import { bodyOf, type Reply, type Request } from "../model/reply.ts";
import { isToolCall } from "../model/rpc.ts";
import { parseRememberingLists } from "./parse.ts";
import type { Job, Lane } from "./queue.ts";

const LONGEST_PAUSE_MS = 5000;
const ALL_PAUSES_MS = 15_000;
const SHORTEST_PATIENCE_MS = 2000;

/** What the run has learnt about one origin's health, which decides how it is treated from then on. */
export class Origin implements Lane {
  limit: number;
  readonly running = new Set<Job>();
  readonly parse = parseRememberingLists();
  /** It let a request time out, and then another that it should have answered at once. */
  silent = false;
  /** When a `Retry-After` ends, on the `performance` clock. */
  resumeAt = 0;
  private readonly replies: Reply[] = [];
  private readonly timeScale: number;
  private timedOutAt: number | undefined;
  private slowestMs = 0;
  private pausedMs = 0;

  constructor(limit: number, timeScale: number) {
    this.limit = limit;
    this.timeScale = timeScale;
  }

  /** After a timeout, deadlines are short until it answers again: silence costs one timeout in all. */
  deadlineFor(request: Request): number {
    if (this.timedOutAt === undefined || request.once) return request.timeoutMs;
    return Math.min(
      request.timeoutMs,
      Math.max(SHORTEST_PATIENCE_MS * this.timeScale, 2 * this.slowestMs),
    );
  }

  record(reply: Reply): void {
    this.replies.push(reply);
    const kind = reply.failure?.kind;
    if (kind === "timeout") this.timedOutAt ??= reply.startMs + reply.durationMs;
    else if (kind === "abandoned")
      this.silent ||= !reply.request.provocation && this.timedOutAt !== undefined;
    else if (reply.status > 0) {
      if (!isToolCall(reply)) {
        this.slowestMs = Math.max(this.slowestMs, reply.durationMs);
      }
      if (reply.startMs >= (this.timedOutAt ?? 0)) this.timedOutAt = undefined;
    }
  }

  /** A server may close an idle connection just as it is used again, which is no fault of the server. */
  mayHaveClosedIdle({ status, failure, overlapped }: Reply): boolean {
    return (
      status === 0 &&
      failure?.kind === "reset" &&
      !overlapped &&
      this.replies.some((reply) => reply.status > 0)
    );
  }

  /** Pauses the origin if the reply asks for a short wait, and says whether it did. */
  honourRetryAfter({ status, headers }: Reply): boolean {
    const value = headers["retry-after"];
    if ((status !== 429 && status !== 503) || value === undefined) return false;
    const waitMs = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
    if (!(waitMs <= LONGEST_PAUSE_MS)) return false;
    const now = performance.now();
    const added = Math.max(0, now + waitMs - Math.max(now, this.resumeAt));
    if (this.pausedMs + added > ALL_PAUSES_MS) return false;
    this.pausedMs += added;
    this.resumeAt = Math.max(this.resumeAt, now + waitMs);
    return true;
  }

  /** It answered its first request, and has met every one since, that one again too, with one error. */
  answeredOnlyOnce(): boolean {
    const [first, ...later] = this.replies;
    const error = later[0]?.status ?? 0;
    if (!first || first.status === 0 || first.status >= 500 || first.status === error) return false;
    if (error < 400 || [401, 403, 429].includes(error)) return false;
    const isFirstAgain = ({ request }: Reply): boolean =>
      request.url === first.request.url && bodyOf(request) === bodyOf(first.request);
    return later.some(isFirstAgain) && later.every((reply) => reply.status === error);
  }
}
