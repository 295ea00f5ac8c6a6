import { isObject, unicodeEscape } from "./model/json.ts";
import { decoded, segmentsToHide } from "./url/secret-segment.ts";

const MASK = "[redacted]";
/** Anything shorter turns up everywhere, so it is hidden only where it stands in a URL. */
const SHORTEST_SECRET = 4;
/** Anything shorter is hidden only as a whole word. */
const SHORTEST_DISTINCT = 8;

// A server can echo a derived key, or the valid signature of a body that we never signed.
const DIGEST = "(?<![0-9a-f])(?=[0-9]{0,63}[a-f])(?=[a-f]{0,63}[0-9])[0-9a-f]{64,}";
const SIGNATURE = "(?<=v1=)[0-9a-f]{16,}";
const USER_INFO = "(?<=://)[^\\s/@\"']{1,512}(?=@)";

export interface Redactor {
  /** Hides secrets and then cuts, so that a cut never leaves half of one. */
  text(text: string, maxLength?: number): string;
  /** Hides known secrets and signatures in every string and key of a JSON value, but no other digest. */
  value(value: unknown): unknown;
}

/** The ways in which a server is likely to write a value back. */
function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const escaped = (pattern: RegExp): string => json.replace(pattern, unicodeEscape);
  const html = secret
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
  const form = new URLSearchParams({ _: secret }).toString().slice(2);
  const bytes = Buffer.from(secret);
  return [
    secret,
    json,
    JSON.stringify(json).slice(1, -1),
    json.replaceAll("/", "\\/"),
    escaped(/[^ -~]/g),
    escaped(/[<>&]/g),
    html,
    html.replaceAll("'", "&#39;"),
    secret.replaceAll("'", "'\\''"),
    form,
    encodeURI(bytes.toString()),
    encodeURIComponent(bytes.toString()),
    ...(secret.length >= SHORTEST_DISTINCT
      ? [bytes.toString("base64").replace(/=+$/, ""), bytes.toString("base64url")]
      : []),
  ];
}

function patternOf(literal: string): string {
  const escaped = literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return literal.length < SHORTEST_DISTINCT ? `(?<!\\w)${escaped}(?!\\w)` : escaped;
}

export function createRedactor(secrets: string[], urls: URL[]): Redactor {
  const masks = new Map<string, string>();
  const hide = (secret: string, mask = MASK): void => {
    if (secret.length < SHORTEST_SECRET) return;
    for (const spelling of spellings(secret)) masks.set(spelling.toLowerCase(), mask);
  };
  for (const secret of secrets) hide(secret.trim());
  for (const url of urls) {
    for (const part of [url.username, url.password])
      for (const form of [part, decoded(part)]) hide(form);
    for (const segment of segmentsToHide(url)) {
      for (const form of [segment, decoded(segment)]) hide(form, `${segment.slice(0, 4)}…`);
    }
    for (const pair of url.search.slice(1).split("&").filter(Boolean)) {
      const name = pair.slice(0, pair.indexOf("=") + 1);
      const value = pair.slice(name.length);
      for (const form of [value, decoded(value), decoded(value.replaceAll("+", " "))]) hide(form);
      if (name && value) masks.set(pair.toLowerCase(), name + MASK);
    }
  }

  const literals = [...masks.keys()].sort((a, b) => b.length - a.length);
  const known = literals.map(patternOf).join("|") || "(?!)";
  const [knownOnly, anySecret] = [
    new RegExp(`${known}|${SIGNATURE}`, "gi"),
    new RegExp(`${USER_INFO}|${known}|${DIGEST}|${SIGNATURE}`, "gi"),
  ];
  const reach = Math.max(600, literals[0]?.length ?? 0);
  const maskOf = (found: string): string => masks.get(found.toLowerCase()) ?? MASK;

  function text(whole: string, maxLength = whole.length): string {
    let shown = "";
    let end = 0;
    const window = whole.slice(0, maxLength + reach);
    anySecret.lastIndex = 0;
    for (
      let found = anySecret.exec(window);
      found && found.index < maxLength;
      found = anySecret.exec(window)
    ) {
      shown += whole.slice(end, found.index) + maskOf(found[0]);
      end = anySecret.lastIndex;
    }
    return (
      shown + whole.slice(end, maxLength) + (Math.max(end, maxLength) < whole.length ? "…" : "")
    );
  }

  function value(node: unknown): unknown {
    if (typeof node === "string") return node.replace(knownOnly, maskOf);
    if (Array.isArray(node)) return node.map(value);
    return isObject(node)
      ? Object.fromEntries(Object.entries(node).map(([key, item]) => [value(key), value(item)]))
      : node;
  }

  return { text, value };
}
