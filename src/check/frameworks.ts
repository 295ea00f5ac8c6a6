import type { Framework, Heard } from "../advice/index.ts";
import { USER_AGENT } from "../clients/shared/identity.ts";
import type { JsonObject } from "../model/json.ts";
import type { Reply } from "../model/reply.ts";
import { isRedirect } from "../model/rpc.ts";
import { Missing } from "../model/rule.ts";
import { failed, holdsData } from "../rules/evidence/replies.ts";
import type { Probed } from "./probe-all.ts";

const QUESTION_MS = 1000;

function asHeard(reply: Reply): Heard {
  return { status: reply.status, headers: reply.headers, text: holdsData(reply) ? "" : reply.text };
}

/** Names the framework behind runs that share a server and an origin, if it is certain. */
export async function frameworkOf(runs: [Probed, ...Probed[]]): Promise<Framework | undefined> {
  const replies = runs.flatMap(({ connection }) => connection.channel.replies);
  if (
    runs[0].connection.channel.origin.silent ||
    replies.every((reply) => reply.failure || reply.status === 429)
  )
    return undefined;

  const { connection, observation } =
    runs.find((run) => !(run.observation.list instanceof Missing)) ?? runs[0];
  const { channel, url } = connection;
  const endpoint = channel.replies.find((reply) => !isRedirect(reply))?.request.url ?? url.href;
  const slowest = Math.max(
    0,
    ...channel.replies.filter((reply) => !reply.failure).map((reply) => reply.durationMs),
  );
  let unanswered = false;

  async function ask(headers: Record<string, string>, message: object): Promise<Heard | undefined> {
    if (unanswered) return undefined;
    const reply = await channel.send({
      step: "recognise the framework",
      url: endpoint,
      headers: { "user-agent": USER_AGENT, ...headers },
      credentials: observation.credentials,
      message: message as JsonObject,
      timeoutMs: QUESTION_MS + Math.min(2 * slowest, 3 * QUESTION_MS),
      provocation: true,
      dropTools: true,
    });
    unanswered = reply.status === 0 || failed(reply, "timeout", "abandoned", "too-large");
    return unanswered ? undefined : asHeard(reply);
  }

  const { recogniseFramework } = await import("../advice/index.ts");
  return recogniseFramework(ask, replies.filter((reply) => reply.status > 0).map(asHeard));
}
