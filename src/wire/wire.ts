import { setTimeout as sleep } from "node:timers/promises";
import type { ProxyOptions } from "../model/options.ts";
import type { Headers, Reply, Request } from "../model/reply.ts";
import { errorOf, isSuccess } from "../model/rpc.ts";
import { exchange, noContent, type Outcome } from "./exchange.ts";
import { createHttp } from "./http.ts";
import { Origin } from "./origin.ts";
import { createQueue, type Job } from "./queue.ts";

const RETRY_AFTER_TRIES = 2;

export interface WireOptions {
  concurrency: number;
  timeScale: number;
  proxy?: ProxyOptions;
  signal?: AbortSignal;
}

/** One client's line to one server. */
export interface Channel {
  /** Resolves with a reply whatever the server does. It rejects only when the check is aborted. */
  send(request: Request): Promise<Reply>;
  /** Everything that was sent, in the order of the replies. */
  replies: Reply[];
  origin: Origin;
  remoteAddress(): string | undefined;
}

export interface Wire {
  channel(url: URL, extraHeaders: Headers, concurrency: number): Channel;
  elapsedMs(): number;
  close(): Promise<void>;
}

const ABANDONED = "the server had stopped answering";

export function createWire({ concurrency, timeScale, proxy, signal }: WireOptions): Wire {
  const http = createHttp(proxy);
  const queue = createQueue(concurrency);
  const origins = new Map<string, Origin>();
  const began = performance.now();
  const elapsedMs = (): number => performance.now() - began;
  const close = async (): Promise<void> => {
    signal?.removeEventListener("abort", close);
    await http.close();
  };
  signal?.addEventListener("abort", close);
  let nextId = 1;

  function channel(url: URL, extraHeaders: Headers, limit: number): Channel {
    const origin = origins.get(url.origin) ?? new Origin(limit, timeScale);
    origin.limit = Math.min(origin.limit, limit);
    origins.set(url.origin, origin);
    const replies: Reply[] = [];

    async function attempt(request: Request, job: Job): Promise<Reply> {
      while (origin.resumeAt > performance.now() && !signal?.aborted) {
        await sleep(Math.min(100, origin.resumeAt - performance.now()));
      }
      signal?.throwIfAborted();
      const start = { id: nextId++, request, startMs: elapsedMs() };
      if (origin.silent) return { ...start, ...unsent(), overlapped: false };
      const timeoutMs = origin.deadlineFor(request);
      const outcome = await exchange(http, request, extraHeaders, timeoutMs, origin.parse);
      signal?.throwIfAborted();
      if (outcome.failure?.kind === "timeout" && timeoutMs < request.timeoutMs) {
        outcome.failure = { kind: "abandoned", detail: ABANDONED };
      }
      const reply = { ...start, ...outcome, overlapped: job.overlapped };
      origin.record(reply);
      replies.push(reply);
      return reply;
    }

    async function send(request: Request): Promise<Reply> {
      if (new URL(request.url).origin !== url.origin) throw new Error("A request left its origin");
      const reply = await queue(origin, request.alone === true, async (job) => {
        for (let tries = 0; ; tries++) {
          const reply = await attempt(request, job);
          if (request.once || tries === RETRY_AFTER_TRIES) return reply;
          const stale = tries === 0 && origin.mayHaveClosedIdle(reply);
          if (!stale && !origin.honourRetryAfter(reply)) return reply;
          if (stale) replies.splice(replies.indexOf(reply), 1);
        }
      });
      const refused =
        reply.status > 0 && reply.status !== 429 && (!isSuccess(reply) || errorOf(reply));
      const again = request.retryAlone && !request.once && reply.overlapped && refused;
      return again ? send({ ...request, alone: true }) : reply;
    }

    return { send, replies, origin, remoteAddress: () => http.addressOf(url.hostname) };
  }

  return { channel, elapsedMs, close };
}

function unsent(): Outcome {
  const failure = { kind: "abandoned", detail: ABANDONED } as const;
  return { ...noContent(), failure, sentHeaders: {}, status: 0, headers: {}, durationMs: 0 };
}
