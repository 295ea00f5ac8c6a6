import type { Reply } from "../../model/reply.ts";
import { errorOf } from "../../model/rpc.ts";
import { Missing, type Problem } from "../../model/rule.ts";
import { type Diagnosis, diagnosisOf } from "../../rules/evidence/causes.ts";
import {
  describe,
  errorText,
  failed,
  isAuthRefusal,
  provesNothing,
  unprovenBy,
} from "../../rules/evidence/replies.ts";
import type { ProbeContext } from "../client.ts";
import { deadStop, diagnose, NO_LIST } from "../shared/diagnose.ts";
import { NO_CREDENTIALS } from "../shared/identity.ts";
import type { RepeatWatch } from "../shared/repeats.ts";
import {
  type Exchange,
  exchange,
  LIST,
  type Manner,
  mislabelledReply,
  succeeded,
  unusable,
} from "./exchange.ts";
import type { Keys } from "./keys.ts";
import { ANOTHER_KEY, BEARER_AT_DISCOVERY, usualMistakes } from "./mistakes.ts";

export interface Discovery {
  first: Exchange;
  /** The exchange that got a result, and what it took. */
  working?: { exchange: Exchange; manner: Manner };
  /** Connect's own exchange got a result. */
  answered: true | Missing;
  /** Connect can use that result. */
  listed: true | Missing;
  problems: Problem[];
  refusedSignature: Problem[] | Missing;
  /** A list that came unsigned although the signed request was refused. */
  unsignedList?: Reply;
  /** `initialize` got a JSON-RPC error for no other known cause. */
  failedHandshake?: boolean;
}

function served(first: Exchange, working: Exchange, { signed, apiKey }: Keys): Discovery {
  const mislabelled = mislabelledReply(working);
  return {
    first,
    working: { exchange: working, manner: { credentials: signed } },
    answered: true,
    listed: unusable(working) ? NO_LIST : true,
    problems: mislabelled ? [diagnosisOf({ reply: mislabelled })] : [],
    refusedSignature: apiKey instanceof Missing ? apiKey : [],
  };
}

function refused(first: Exchange, why: Missing = NO_LIST): Discovery {
  return { first, answered: why, listed: why, problems: [], refusedSignature: why };
}

function signatureProblem({ cause, fix }: { cause: string; fix: string }, reply: Reply): Problem {
  const message = `The server refuses a proper signature: ${cause}`;
  return { message, expected: "the tool list", received: describe(reply), fix, reply };
}

export async function discover(
  context: ProbeContext,
  keys: Keys,
  repeats: RepeatWatch,
): Promise<Discovery> {
  const proper = { credentials: keys.signed };
  const first = await exchange(context, "first discovery", proper, LIST, {
    watchClose: true,
    retryAlone: true,
  });
  await context.stage("explain");
  if (succeeded(first)) return served(first, first, keys);

  const { reply } = first;
  const stop = deadStop(reply);
  if (stop) return refused(first, stop);
  if (failed(reply, "too-large", "too-deep"))
    return { ...refused(first), problems: [diagnosisOf({ reply })] };

  const control = await exchange(context, "discovery again", proper, LIST, { alone: true });
  if (succeeded(control)) {
    repeats.relapses.push({ kind: "flaky", reply });
    return served(first, control, keys);
  }
  if (/already (initiali[sz]ed|connected)/i.test(errorText(reply))) {
    repeats.relapses.push({ kind: "again", reply });
    return refused(first);
  }

  const diagnosis = await diagnose(context, { reply });
  if (keys.apiKey instanceof Missing && ["server-error", "error-reply"].includes(diagnosis.cause)) {
    diagnosis.fix = `A throwaway key signed this request, which may be the cause: ${keys.apiKey.reason}. ${diagnosis.fix}`;
  }
  const aboutCredentials =
    ["oauth", "key", "credentials"].includes(diagnosis.cause) && isAuthRefusal(reply);
  if (aboutCredentials) return explainRefusal(context, keys, first, diagnosis);

  const ownsError =
    reply === first.initialize &&
    errorOf(reply) &&
    ["error-reply", "server-error"].includes(diagnosis.cause);
  if (ownsError) {
    const manner = { ...proper, skipHandshake: true };
    const bare = await exchange(context, "relaxed: without a handshake", manner, LIST, {
      alone: true,
      provocation: true,
    });
    if (succeeded(bare))
      return {
        ...served(first, bare, keys),
        answered: NO_LIST,
        working: { exchange: bare, manner },
        failedHandshake: true,
      };
  }
  // Some servers refuse a signature with a bare 400 or 500, or an error that does not say why.
  const mistaken =
    diagnosis.cause === "error-reply" || reply.status === 500
      ? await findMistake(context, keys, first)
      : undefined;
  if (mistaken?.working) return mistaken;
  return ownsError
    ? { ...refused(first), failedHandshake: true }
    : { ...refused(first), problems: [diagnosis] };
}

/** Signs the way that each usual mistake would expect. Nothing is returned if none is served. */
async function findMistake(
  context: ProbeContext,
  keys: Keys,
  first: Exchange,
): Promise<Discovery | undefined> {
  if (keys.apiKey instanceof Missing) return undefined;
  for (const mistake of usualMistakes(keys.apiKey, keys, first.reply)) {
    const manner = { credentials: mistake.credentials };
    const trial = await exchange(context, `relaxed: as if ${mistake.cause}`, manner, LIST, {
      alone: true,
      provocation: true,
    });
    if (succeeded(trial)) {
      return {
        ...refused(first),
        working: { exchange: trial, manner },
        refusedSignature: [signatureProblem(mistake, first.reply)],
      };
    }
    if (provesNothing(trial.reply)) {
      const unknown = {
        cause: `the search for the cause ended early, as ${unprovenBy(trial.reply)}`,
        fix: ANOTHER_KEY.fix,
      };
      return { ...refused(first), refusedSignature: [signatureProblem(unknown, first.reply)] };
    }
  }
  return undefined;
}

async function explainRefusal(
  context: ProbeContext,
  keys: Keys,
  first: Exchange,
  diagnosis: Diagnosis,
): Promise<Discovery> {
  const mistaken = await findMistake(context, keys, first);

  const manner = { credentials: NO_CREDENTIALS };
  const unsigned = await exchange(context, "discovery with no signature", manner, LIST, {
    alone: true,
    provocation: true,
  });
  const working = succeeded(unsigned) ? { exchange: unsigned, manner } : undefined;
  const unsignedList = working?.exchange.reply;
  if (mistaken) return { working, ...mistaken, unsignedList };
  const foreign = diagnosis.cause !== "credentials" && !working;
  if (keys.apiKey instanceof Missing) {
    const hint = foreign ? `. It may not help: ${diagnosis.message.replace(/^T/, "t")}` : "";
    return {
      ...refused(first, Missing.essential(keys.apiKey.reason + hint)),
      working,
      unsignedList,
    };
  }
  if (foreign) return { ...refused(first), problems: [diagnosis] };

  // A refusal that comes only after the handshake, or asks for a token, is not about the key.
  const words = errorText(first.reply);
  const wantsBearer =
    !/signature/i.test(words) &&
    (first.reply !== first.initialize || /bearer|token|(sign|log)[ -]?in/i.test(words));
  return {
    ...refused(first),
    working,
    unsignedList,
    refusedSignature: [
      signatureProblem(wantsBearer ? BEARER_AT_DISCOVERY : ANOTHER_KEY, first.reply),
    ],
  };
}
