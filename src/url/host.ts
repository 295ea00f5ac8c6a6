import ipaddr from "ipaddr.js";

export type HostKind = "loopback" | "private" | "public";

const PRIVATE_RANGES = new Set([
  "private",
  "linkLocal",
  "uniqueLocal",
  "deprecatedSiteLocal",
  "carrierGradeNat",
  "unspecified",
  "broadcast",
  "multicast",
]);

const PRIVATE_NAME = /^[^.]+$|\.(local|localdomain|internal|intranet|lan|home|corp|home\.arpa)$/;

/** Judges a host as it is written. Nothing is resolved. */
export function hostKind(hostname: string): HostKind {
  const host = hostname.replace(/^\[|\]$|\.$/g, "").toLowerCase();
  // Connecting to the unspecified address reaches this machine.
  if (/^(.+\.)?localhost$/.test(host) || host === "0.0.0.0" || host === "::") return "loopback";
  if (!ipaddr.isValid(host)) return PRIVATE_NAME.test(host) ? "private" : "public";
  const range = ipaddr.process(host).range();
  if (range === "loopback") return "loopback";
  return PRIVATE_RANGES.has(range) ? "private" : "public";
}

/** Anyone on the way could read what is sent to it. */
export function isExposed(url: URL): boolean {
  return url.protocol === "http:" && hostKind(url.hostname) === "public";
}
