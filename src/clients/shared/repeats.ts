import type { Reply, Request } from "../../model/reply.ts";
import { isSuccess, resultOf } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { isPartOfOutage } from "../../rules/connection.ts";
import type { Relapse, RepeatFacts } from "../../rules/consistency.ts";
import {
  describe,
  failed,
  isBlock,
  servesTools,
  unprovenBy,
} from "../../rules/evidence/replies.ts";
import { type Timing, toolOf } from "../../rules/limits.ts";
import type { Connection } from "../client.ts";

/** Enough to show that a call which hung works alone, without a second full timeout. */
const SECOND_CHANCE_MS = 1500;

export type Again = Partial<Pick<Request, "alone" | "provocation" | "timeoutMs">>;

/** Keeps overlap faults out of every other rule's evidence, and collects them for `repeatable`. */
export class RepeatWatch {
  readonly relapses: Relapse[] = [];
  private readonly connection: Connection;
  private state: "untried" | "in turn" | "overlapped" | Missing = "untried";
  private outOfPatience = false;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** The server no longer serves even a request that is sent alone. */
  get spent(): boolean {
    return this.relapses.some(({ kind }) => kind === "again");
  }

  /** Runs two list exchanges at once, and gives those that worked. */
  async overlap<Sent extends { reply: Reply }>(
    exchange: (again: Again) => Promise<Sent>,
  ): Promise<Sent[]> {
    const works = ({ reply }: Sent): boolean => isSuccess(reply) && servesTools(reply);
    const both = await Promise.all([exchange({}), exchange({})]);
    const bad = both.find((sent) => !works(sent))?.reply;
    this.state = this.connection.channel.origin.limit > 1 ? "overlapped" : "in turn";
    if (!bad) return both;
    if (isBlock(bad) || failed(bad, "connect", "abandoned")) {
      // A server that lets only its first request through has not been shown to work.
      this.state =
        bad.status === 403
          ? Missing.essential(`a second exchange was blocked: ${describe(bad)}`)
          : Missing.optional(unprovenBy(bad));
      return both.filter(works);
    }
    const alone = await exchange({ alone: true });
    if (!works(alone)) this.relapses.push({ kind: "again", reply: bad });
    else this.blame(bad);
    return [...both, alone].filter(works);
  }

  /** Sends a harmless request again, alone, if it broke in company. */
  async patiently<Sent extends { reply: Reply }>(
    exchange: (again: Again) => Promise<Sent>,
  ): Promise<Sent> {
    const broke = (reply: Reply): boolean =>
      failed(reply, "timeout", "reset", "no-reply") ||
      reply.status >= 500 ||
      reply.status === 409 ||
      (resultOf(reply) !== undefined &&
        servesTools(reply) !== (reply.request.message?.method === "tools/list"));
    const first = await exchange({});
    if (!first.reply.overlapped || !broke(first.reply) || this.outOfPatience) return first;
    const hung = failed(first.reply, "timeout");
    this.outOfPatience = hung;
    const short = hung && {
      provocation: true,
      timeoutMs: this.connection.scaled(SECOND_CHANCE_MS),
    };
    const second = await exchange({ alone: true, ...short });
    if (broke(second.reply) || second.reply.failure || isBlock(second.reply)) return first;
    this.outOfPatience = false;
    this.blame(first.reply);
    return second;
  }

  private blame(reply: Reply): void {
    this.relapses.push({ kind: reply.overlapped ? "overlap" : "flaky", reply });
    this.connection.channel.origin.limit = 1;
  }

  fact(untried: Missing): RepeatFacts["repeats"] | Missing {
    const { state } = this;
    const { replies } = this.connection.channel;
    const relapses = this.relapses.filter(({ reply }) => !isPartOfOutage(reply, replies));
    if (relapses.length === 0 && this.relapses.length > 0)
      return Missing.routine("the server went down");
    if (relapses.length === 0 && state === "untried") return untried;
    if (relapses.length === 0 && state instanceof Missing) return state;
    return { relapses, overlapped: state === "overlapped" };
  }

  /** The timings that can be judged, if any can. */
  timings(measured: Timing[], replies: Reply[]): [Timing, ...Timing[]] | undefined {
    const judged = measured.filter(({ reply }) => !failed(reply, "abandoned"));
    const late = judged.some(({ reply }) => failed(reply, "timeout"));
    const [first, ...later] = late ? judged : [...judged, ...this.silence(replies)];
    return first && [first, ...later];
  }

  /** The request at which the server fell silent for good, unless `repeatable` tells of it. */
  private silence(replies: Reply[]): Timing[] {
    const reply = replies.find((each) => failed(each, "timeout", "abandoned"));
    // A client that was neither answered nor waited for in full has shown nothing.
    const wasTried = replies.some((each) => each.status > 0 || failed(each, "timeout"));
    if (!reply || !wasTried || !this.connection.channel.origin.silent || this.relapses.length > 0)
      return [];
    const { durationMs, request } = reply;
    return [
      {
        what: `The server stopped answering: ${request.message?.method}`,
        tool: toolOf(reply),
        durationMs,
        limitMs: request.timeoutMs,
        reply,
      },
    ];
  }
}
