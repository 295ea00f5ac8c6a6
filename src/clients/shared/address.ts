import type { Headers, Reply } from "../../model/reply.ts";
import { Missing } from "../../model/rule.ts";
import type { Address } from "../../rules/address.ts";
import { telling } from "../../rules/evidence/replies.ts";
import type { Connection } from "../client.ts";

const NO_PUBLIC_ORIGIN = Missing.routine(
  "pass --public-origin to try the Host that will be registered",
);

export function addressOf({ url, settings, channel }: Connection): Address {
  return { url, publicOrigin: settings.publicOrigin, remoteAddress: channel.remoteAddress() };
}

/** Only the Host header names the public origin. The request goes where the others do. */
export async function tryPublicHost(
  { settings }: Connection,
  send: (headers: Headers) => Promise<Reply>,
): Promise<Reply | Missing> {
  return settings.publicOrigin
    ? telling(await send({ host: settings.publicOrigin.host }))
    : NO_PUBLIC_ORIGIN;
}
