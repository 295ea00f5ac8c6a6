import { createHash, createHmac, randomBytes } from "node:crypto";
import type { Credentials } from "../../model/reply.ts";

export const KEY_LABEL = "connect-mcp-signature-v1";

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

export function hmac(key: string | Buffer, text: string | Buffer): string {
  return createHmac("sha256", key).update(text).digest("hex");
}

/** Both steps are keyed with hex text, not with the bytes that it spells. */
export function signingKeyOf(apiKey: string): string {
  return hmac(sha256(apiKey), KEY_LABEL);
}

export function randomKey(): string {
  return randomBytes(32).toString("hex");
}

export function unixNow(): number {
  return Math.floor(Date.now() / 1000);
}

export function v1Of(key: string | Buffer, t: number, body: string | Buffer): string {
  return hmac(key, Buffer.concat([Buffer.from(`${t}.`), Buffer.from(body)]));
}

export function signatureOf(key: string | Buffer, t: number, body: string | Buffer): string {
  return `t=${t},v1=${v1Of(key, t, body)}`;
}

export const SIGN_IN_SHELL = 'sig=$(mcp-dryrun sign "$body")';

/** `shell` holds the lines that set `$sig` the way `header` does. */
export function signedBy(
  header: (body: string) => string,
  shell: string[] = [SIGN_IN_SHELL],
): Credentials {
  return {
    headers: (body) => ({ "connect-signature": header(body) }),
    shell: { setup: shell, headers: { "connect-signature": "$sig" } },
  };
}

export function signedWith(key: string | Buffer, offsetSeconds = 0): Credentials {
  const shell =
    offsetSeconds === 0
      ? SIGN_IN_SHELL
      : `sig=$(mcp-dryrun sign --offset=${offsetSeconds} "$body")`;
  return signedBy((body) => signatureOf(key, unixNow() + offsetSeconds, body), [shell]);
}

export function signedWithWrongKey(): Credentials {
  const key = randomKey();
  return signedBy(
    (body) => signatureOf(key, unixNow(), body),
    ['sig=$(CONNECT_API_KEY=wrong mcp-dryrun sign "$body")'],
  );
}

export function withBearer(
  { headers, shell }: Credentials,
  token: string,
  inShell: string,
): Credentials {
  return {
    headers: (body) => ({ ...headers(body), authorization: `Bearer ${token}` }),
    shell: {
      setup: shell.setup,
      headers: { ...shell.headers, authorization: `Bearer ${inShell}` },
    },
  };
}
