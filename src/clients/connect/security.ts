import type { Reply } from "../../model/reply.ts";
import { isSuccess, rpc } from "../../model/rpc.ts";
import { Missing, type Observed } from "../../model/rule.ts";
import { describe, provesNothing, servesTools, unprovenBy } from "../../rules/evidence/replies.ts";
import { type Trials, verifiesNothing } from "../../rules/evidence/trials.ts";
import type { SignatureFacts } from "../../rules/signature.ts";
import { hostKind } from "../../url/host.ts";
import { secretSegments } from "../../url/secret-segment.ts";
import type { ProbeContext } from "../client.ts";
import { type CallPlan, callMessage } from "../shared/calls.ts";
import { NO_CREDENTIALS } from "../shared/identity.ts";
import type { Exchange } from "./exchange.ts";
import { type Keys, withMadeUpBearer } from "./keys.ts";
import { runMalformed } from "./malformed.ts";
import { signingKeyOf } from "./signer.ts";
import { type ListIn, listerIn, runTrials } from "./trials.ts";

export type SecurityFacts = Observed<
  Pick<SignatureFacts, "trials" | "malformed" | "bearerOnlyCall">
>;

const NOT_INTRUSIVE = Missing.optional(
  "pass --intrusive to send malformed signatures, which crash some servers",
);

export interface Security {
  /** Sends the trials. */
  attempt(): Promise<void>;
  /** Sends the proper request again, once everything else has been sent. Says why if it no longer works. */
  control(harmless: CallPlan["harmless"]): Promise<Missing | undefined>;
  /** Sends what may crash the server. */
  finish(): Promise<SecurityFacts>;
}

/** The signature trials around `before`, an exchange whose properly signed list was served. */
export function securityProbes(context: ProbeContext, keys: Keys, before: Exchange): Security {
  const list: ListIn = listerIn(context, before.session ?? { headers: {} });
  const key = keys.apiKey instanceof Missing ? undefined : signingKeyOf(keys.apiKey);
  let trials: Trials;
  let bearerOnlyCall: Reply | undefined;

  async function properList(step: string): Promise<Reply> {
    const reply = await list(step, keys.signed);
    return servesTools(reply) || reply.status === 0
      ? reply
      : list(`again, alone: ${step}`, keys.signed, () => ({ alone: true }));
  }

  return {
    async attempt() {
      [trials] = await Promise.all([
        runTrials(context, list, key, before.reply),
        list("a request with a string id", keys.signed, (id) => ({
          message: rpc(String(id), "tools/list"),
          provocation: true,
        })),
      ]);
    },

    async control(harmless) {
      const bearerSuffices =
        servesTools(trials.bearerOnly.reply) && !servesTools(trials.unsigned.reply);
      if (
        bearerSuffices &&
        !(harmless instanceof Missing) &&
        secretSegments(context.url).length === 0
      ) {
        const change = (id: number): object => ({
          message: callMessage(id, harmless),
          provocation: true,
        });
        bearerOnlyCall = await list(
          "a call with a made-up bearer and no signature",
          withMadeUpBearer(NO_CREDENTIALS),
          change,
        );
      }
      const after = await properList("control: a proper request after the trials");
      if (isSuccess(after) && servesTools(after)) return undefined;
      const why = provesNothing(after) ? unprovenBy(after) : `it got ${describe(after)}`;
      trials.uncontrolled = Missing.essential(
        `a proper request stopped working midway, so refusals prove nothing: ${why}`,
      );
      return trials.uncontrolled;
    },

    async finish() {
      const facts = { trials, bearerOnlyCall };
      if (!context.settings.intrusive && hostKind(context.url.hostname) !== "loopback")
        return { ...facts, malformed: NOT_INTRUSIVE };
      if (!key || verifiesNothing(trials))
        return { ...facts, malformed: Missing.routine("the server does not verify signatures") };
      if (trials.uncontrolled) return { ...facts, malformed: trials.uncontrolled };
      await context.stage("intrude");
      const malformed = await runMalformed(list, key);
      return {
        ...facts,
        malformed: {
          trials: malformed,
          after: await properList("control: a proper request after the malformed ones"),
        },
      };
    },
  };
}
