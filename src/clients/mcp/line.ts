import type { JsonObject } from "../../model/json.ts";
import type { Reply, Request } from "../../model/reply.ts";
import { ACCEPT_BOTH, isRedirect, isToolCall, resultOf } from "../../model/rpc.ts";
import { Missing } from "../../model/rule.ts";
import { redirectTarget } from "../../rules/connection.ts";
import { failed, provesNothing } from "../../rules/evidence/replies.ts";
import type { Connection } from "../client.ts";
import { NO_CREDENTIALS, USER_AGENT } from "../shared/identity.ts";
import { obstacleIn } from "./obstacles.ts";

export const REQUEST_MS = 15_000;
const TRIAL_MS = 3000;
const MOST_REDIRECTS = 2;
/** Once timeouts have taken this long, no more is tried, so a bad server costs about one in all. */
const PATIENCE_MS = 10_000;

export type Outline = Partial<Request>;

/** How requests are written in one era, and what came of them. */
export interface Voice {
  request(method: string, params?: JsonObject, id?: string | number): Outline;
  replies: Reply[];
}

/** Sends one request at a time, so that each reply has one cause, and knows when to give up. */
export class Line {
  readonly connection: Connection;
  /** Why nothing more is sent. */
  halted?: Missing;
  /** An ordinary list that failed after one had worked. */
  relapse?: Reply;
  /** The era in which the server is asked whether it is still there. */
  witness?: Voice;
  private url: string;
  private lastId = 1;
  private lostMs = 0;

  constructor(connection: Connection) {
    this.connection = connection;
    this.url = connection.url.href;
  }

  nextId(): number {
    return ++this.lastId;
  }

  /** The first request follows redirects that keep its method and origin, and the rest go there. */
  async send(step: string, outline: Outline, hops = 0): Promise<Reply> {
    const { channel, url, scaled } = this.connection;
    const reply = await channel.send({
      step,
      url: this.url,
      credentials: NO_CREDENTIALS,
      timeoutMs: Math.max(scaled(TRIAL_MS), scaled(REQUEST_MS) - (outline.once ? 0 : this.lostMs)),
      ...outline,
      headers: { accept: ACCEPT_BOTH, "user-agent": USER_AGENT, ...outline.headers },
    });
    if (failed(reply, "timeout", "abandoned")) this.lostMs += reply.durationMs;
    if (this.lostMs >= scaled(PATIENCE_MS))
      this.halted ??= Missing.essential("requests timed out, so the rest were not sent");
    if (reply.status === 429) this.halted ??= obstacleIn(reply);

    const target = isRedirect(reply) && reply.status >= 307 && redirectTarget(reply);
    const isFirst = channel.replies.every(isRedirect);
    if (!target || !isFirst || target.origin !== url.origin || hops === MOST_REDIRECTS)
      return reply;
    this.url = target.href;
    return this.send(step, outline, hops + 1);
  }

  async say(voice: Voice, step: string, outline: Outline): Promise<Reply> {
    const reply = await this.send(step, outline);
    voice.replies.push(reply);
    return reply;
  }

  /** Halts unless this ordinary list was served, since no refusal would then mean anything. */
  rely(list: Reply): void {
    if (resultOf(list)) return;
    const obstacle = obstacleIn(list);
    this.halted = obstacle ?? Missing.blocked("the server stopped serving the tool list");
    if (!obstacle) this.relapse = list;
  }

  /** Silence or a crash counts against a trial only if the server then serves a list. */
  async trial(voice: Voice, step: string, outline: Outline): Promise<Reply | Missing> {
    if (this.halted) return this.halted;
    const reply = await this.say(voice, step, {
      ...outline,
      provocation: true,
      timeoutMs: this.trialMs(),
    });
    const obstacle = obstacleIn(reply);
    if (obstacle) return obstacle;
    if (!provesNothing(reply) && reply.status < 500) return reply;
    const { witness } = this;
    if (witness && !this.halted) {
      const list = { ...witness.request("tools/list"), dropTools: true };
      this.rely(await this.say(witness, `the tools/list after ${step}`, list));
    }
    return this.halted ?? reply;
  }

  private trialMs(): number {
    const { channel, scaled } = this.connection;
    const usual = channel.replies.filter((reply) => !reply.failure && !isToolCall(reply));
    const slowest = Math.max(0, ...usual.map(({ durationMs }) => durationMs));
    return Math.min(scaled(REQUEST_MS), scaled(TRIAL_MS) + 2 * slowest);
  }
}
