import type { Credentials, Reply, Request } from "../../model/reply.ts";
import { isRedirect, rpc } from "../../model/rpc.ts";
import { redirectTarget } from "../../rules/connection.ts";
import type { Connection } from "../client.ts";
import { throwawayToken } from "../shared/identity.ts";
import { LIMITS } from "./limits.ts";

export const ID = 1;
export const LIST = rpc(ID, "tools/list");

function tokenHeaders(token: string): Record<string, string> {
  return { authorization: `Bearer ${token}`, "x-construct-call-token": token };
}

export const callToken: Credentials = {
  headers: () =>
    tokenHeaders(
      throwawayToken(
        { sub: "dry-run-user", workspace: "dry-run-workspace", aud: "dry-run-app" },
        LIMITS.tokenSeconds,
      ),
    ),
  // No server can verify the token, so a short one serves as well.
  shell: { setup: [], headers: tokenHeaders("dry-run") },
};

/** One request with the redirects that Construct follows. */
export interface Sent {
  chain: Reply[];
  /** The last of the chain. It is a redirect only if that was not followed. */
  reply: Reply;
  durationMs: number;
}

export type Post = (step: string, request?: Partial<Request>) => Promise<Sent>;

export interface Poster {
  /** Construct's bare `tools/list`, with any changes given. */
  post: Post;
  /** Everything but provocations. */
  sent: Sent[];
}

export function createPoster({ url, channel, scaled }: Connection): Poster {
  const sent: Sent[] = [];
  // Later requests skip the redirects that the first one met, which keeps the load down.
  let known: { url: string; hops: Reply[] } | undefined;

  const post: Post = async (step, change = {}) => {
    const limitMs = change.timeoutMs ?? scaled(LIMITS.requestMs);
    let request: Request = {
      step,
      url: known?.url ?? url.href,
      headers: {},
      credentials: callToken,
      message: LIST,
      ...change,
      timeoutMs: limitMs,
    };
    const chain = change.url ? [] : [...(known?.hops ?? [])];
    for (let durationMs = 0; ; ) {
      const reply = await channel.send(request);
      chain.push(reply);
      durationMs += reply.durationMs;
      const target = isRedirect(reply) ? redirectTarget(reply) : undefined;
      // A 301, 302 or 303 can come after the tool has run.
      const mayHaveRun = request.once && reply.status < 307;
      if (target?.origin !== url.origin || chain.length > LIMITS.redirects || mayHaveRun) {
        known ??= { url: request.url, hops: chain.slice(0, -1) };
        const result = { chain, reply, durationMs };
        if (!request.provocation) sent.push(result);
        return result;
      }
      request = { ...request, url: target.href, timeoutMs: Math.max(1, limitMs - durationMs) };
    }
  };
  return { post, sent };
}
