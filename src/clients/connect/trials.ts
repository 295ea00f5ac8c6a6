import type { Credentials, Reply, Request } from "../../model/reply.ts";
import { rpc } from "../../model/rpc.ts";
import { isRefusal, servesTools } from "../../rules/evidence/replies.ts";
import type { Trial, Trials } from "../../rules/evidence/trials.ts";
import type { Connection } from "../client.ts";
import { initializeMessage, type Session } from "../shared/handshake.ts";
import { NO_CREDENTIALS } from "../shared/identity.ts";
import { post } from "./exchange.ts";
import { withMadeUpBearer } from "./keys.ts";
import { ASKED_VERSION, LIMITS } from "./limits.ts";
import {
  randomKey,
  SIGN_IN_SHELL,
  signatureOf,
  signedBy,
  signedWith,
  signedWithWrongKey,
  unixNow,
  v1Of,
} from "./signer.ts";

/** Far enough from the edge of the window that slow requests and rounding cannot matter. */
const MARGIN_SECONDS = 60;
const NOTICEABLE_SKEW_SECONDS = 5;

export type ListIn = (
  step: string,
  credentials: Credentials,
  change?: (id: number) => Partial<Request>,
) => Promise<Reply>;

/** Sends `tools/list` within one session, with a new id each time. */
export function listerIn(connection: Connection, session: Session): ListIn {
  let nextId = 10;
  return (step, credentials, change) => {
    const id = nextId++;
    return post(connection, {
      ...session,
      step,
      credentials,
      message: rpc(id, "tools/list"),
      dropTools: true,
      ...change?.(id),
    });
  };
}

export function mustRefuse(
  list: ListIn,
): (what: string, credentials: Credentials) => Promise<Trial> {
  return async (what, credentials) => {
    const send = (alone: boolean): Promise<Reply> =>
      list(`a request ${what}`, credentials, () => ({ provocation: true, alone }));
    const reply = await send(false);
    // A busy server may fail a request that it would have served.
    return {
      what,
      reply: reply.overlapped && [409, 500].includes(reply.status) ? await send(true) : reply,
    };
  };
}

function rotatedTo(key: string, position: number): Credentials {
  const decoys = (count: number): string =>
    Array.from({ length: count }, () => `,v1=${randomKey()}`).join("");
  const [before, after] = [position - 1, LIMITS.signatures - position];
  const inShell = (count: number): string =>
    count === 0 ? "" : `$(printf ',v1=%064d' $(seq ${count}))`;
  return signedBy(
    (body) => signatureOf(key, unixNow(), body).replace(",", `${decoys(before)},`) + decoys(after),
    [
      SIGN_IN_SHELL,
      `before=${inShell(before)}`,
      `after=${inShell(after)}`,
      `sig="\${sig%%,*}$before,\${sig#*,}$after"`,
    ],
  );
}

/** Compact JSON of the same value is another string, whichever way it writes non-ASCII text. */
function oddBody(id: number, compact = false): Partial<Request> {
  const message = rpc(id, "tools/list", { _meta: { note: compact ? "plain" : "café ✓ 日本" } });
  return {
    message,
    body: compact ? undefined : JSON.stringify(message).replaceAll(",", " ,  ").replace("{", "{ "),
  };
}

/** `key` is the signing key, or nothing if a throwaway key was served. */
export async function runTrials(
  connection: Connection,
  list: ListIn,
  key: string | undefined,
  control: Reply,
): Promise<Omit<Trials, "uncontrolled">> {
  const refuse = mustRefuse(list);
  const serve = async (
    what: string,
    credentials: Credentials,
    change?: (id: number) => Partial<Request>,
  ): Promise<Trial> => {
    const reply = await list(`a request ${what}`, credentials, change);
    if (servesTools(reply) || !isRefusal(reply)) return { what, reply };
    return {
      what,
      reply: await list(`again, alone: a request ${what}`, credentials, (id) => ({
        ...change?.(id),
        alone: true,
      })),
    };
  };
  const all = (make: (key: string) => Promise<Trial>[]): Promise<Trial[]> =>
    Promise.all(key ? make(key) : []);

  // A Date outside the window cannot be the verifier's clock, since our own time was accepted.
  const date = control.clockSkew ?? 0;
  const skew =
    Math.abs(date) >= NOTICEABLE_SKEW_SECONDS && Math.abs(date) <= LIMITS.toleranceSeconds
      ? date
      : 0;
  const around =
    (seconds: number, send: typeof refuse) =>
    (signingKey: string): Promise<Trial>[] => [
      send(`signed ${seconds} s in the past`, signedWith(signingKey, skew - seconds)),
      send(`signed ${seconds} s in the future`, signedWith(signingKey, skew + seconds)),
    ];

  async function rawBodyTrial(signed: Credentials): Promise<Trial> {
    const trial = await serve(
      "whose signed body has odd spacing and non-ASCII text",
      signed,
      oddBody,
    );
    if (
      servesTools(trial.reply) ||
      servesTools(await list("the same body, compact", signed, (id) => oddBody(id, true)))
    )
      return trial;
    // The server dislikes the parameter that carried the text, so spacing alone must tell.
    return serve("whose signed body has odd spacing", signed, (id) => ({
      body: `{ "jsonrpc" : "2.0" ,  "id" : ${id} , "method" : "tools/list" }`,
    }));
  }

  const initialize = {
    step: "initialize with no signature",
    credentials: NO_CREDENTIALS,
    message: initializeMessage(ASKED_VERSION),
    provocation: true,
  };
  const [
    unsigned,
    wrongKey,
    bearerOnly,
    tampered,
    outsideWindow,
    insideWindow,
    rotated,
    rawBody,
    opened,
  ] = await Promise.all([
    refuse("with no signature", NO_CREDENTIALS),
    refuse("signed with a wrong key", signedWithWrongKey()),
    refuse("with a made-up bearer and no signature", withMadeUpBearer(NO_CREDENTIALS)),
    all((signingKey) => [
      refuse(
        "whose id was changed after signing",
        signedBy(
          (body) => signatureOf(signingKey, unixNow(), body.replace('"id":', '"id":9')),
          [`sig=$(echo "$body" | sed 's/"id":/&9/' | tr -d '\\n' | mcp-dryrun sign)`],
        ),
      ),
      refuse(
        "whose timestamp was changed after signing",
        signedBy(
          (body) => {
            const t = unixNow();
            return `t=${t + 1},v1=${v1Of(signingKey, t, body)}`;
          },
          [SIGN_IN_SHELL, `t=\${sig%%,*}`, `sig="t=$((\${t#t=} + 1)),\${sig#*,}"`],
        ),
      ),
    ]),
    all(around(LIMITS.toleranceSeconds + MARGIN_SECONDS, refuse)),
    all(around(LIMITS.toleranceSeconds - MARGIN_SECONDS, serve)),
    all((signingKey) =>
      Object.entries({ first: 1, "in the middle": 5, last: LIMITS.signatures }).map(
        ([place, position]) =>
          serve(
            `whose right v1 is ${place} of ${LIMITS.signatures}`,
            rotatedTo(signingKey, position),
          ),
      ),
    ),
    all((signingKey) => [rawBodyTrial(signedWith(signingKey))]),
    post(connection, initialize),
  ]);
  const unsignedInitialize = { what: "to initialize with no signature", reply: opened };
  return {
    unsigned,
    wrongKey,
    bearerOnly,
    tampered,
    outsideWindow,
    insideWindow,
    rotated,
    rawBody,
    keyless: !key,
    unsignedInitialize,
  };
}
