import type { Credentials } from "../../model/reply.ts";
import { Missing } from "../../model/rule.ts";
import { isExposed } from "../../url/host.ts";
import type { Connection } from "../client.ts";
import { throwawayToken } from "../shared/identity.ts";
import { signedWith, signedWithWrongKey, signingKeyOf, withBearer } from "./signer.ts";

/** The secrets that may be used on this connection. */
export interface Keys {
  apiKey: string | Missing;
  /** A proper signature, or one under a throwaway key when there is no API key. */
  signed: Credentials;
  /** Adds the member's bearer. */
  asMember: ((credentials: Credentials) => Credentials) | Missing;
}

export function keysFor({
  url,
  settings: { connectApiKey, connectMemberToken },
}: Connection): Keys {
  if (isExposed(url)) {
    const reason =
      "no real signature or token is sent over plain http to a public address; use https";
    return {
      apiKey: Missing.essential(reason),
      signed: signedWithWrongKey(),
      asMember: Missing.optional(reason),
    };
  }
  return {
    apiKey:
      connectApiKey ||
      Missing.essential("set CONNECT_API_KEY (connectApiKey in the library) to the server's key"),
    signed: connectApiKey ? signedWith(signingKeyOf(connectApiKey)) : signedWithWrongKey(),
    asMember: connectMemberToken
      ? (credentials) => withBearer(credentials, connectMemberToken, "$CONNECT_MEMBER_TOKEN")
      : Missing.optional(
          "set CONNECT_MEMBER_TOKEN (connectMemberToken in the library) to try a member's call",
        ),
  };
}

/** The token is a JWT, so that a server which decodes one without verifying it is caught too. */
export function withMadeUpBearer(credentials: Credentials): Credentials {
  return withBearer(credentials, throwawayToken({ sub: "nobody" }, 120), "made-up");
}
