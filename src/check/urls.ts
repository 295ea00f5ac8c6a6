import { UsageError } from "../model/usage-error.ts";
import { createRedactor } from "../redact.ts";
import { hostKind } from "../url/host.ts";

/** `what` names the option. A URL that cannot be read is not quoted, as its secrets cannot be found. */
export function parseUrl(given: unknown, what: string): URL {
  if (typeof given !== "string" && !(given instanceof URL))
    throw new UsageError(`${what} must be a string`);
  const text = String(given).trim();
  if (text === "") throw new UsageError(`${what} is empty`);
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(text)?.[1];
  if (scheme && !/^https?$/i.test(scheme))
    throw new UsageError(
      `${what} has the scheme ${scheme}:, but only http: and https: can be checked`,
    );

  const full = scheme ? text : `https://${text.replace(/^https?:?\/+|^https?:|^\/\//i, "")}`;
  if (!URL.canParse(full) || /^[./]/.test(text.replace(/^\/\//, ""))) {
    throw new UsageError(
      `${what} is not a valid URL; it should look like https://mcp.example.com/mcp`,
    );
  }
  const url = new URL(full);
  url.hash = "";
  if (scheme) return url;
  const isLocal = hostKind(url.hostname) === "loopback";
  const corrected = `${isLocal ? "http" : "https"}${url.href.slice("https".length)}`;
  const shown = createRedactor([], [url]).text(
    text.includes("/") ? corrected : corrected.replace(/\/$/, ""),
  );
  throw new UsageError(`${what} has no scheme; did you mean ${shown}`);
}
