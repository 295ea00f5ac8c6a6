import type { Reply } from "../model/reply.ts";
import { isRedirect, isToolCall } from "../model/rpc.ts";
import { Missing, type Problem, type Rule } from "../model/rule.ts";
import { plural } from "../model/words.ts";
import { describe, failed } from "./evidence/replies.ts";

export interface RepliesFacts {
  /** Every reply, from the first on, except to requests that were meant to crash the server. */
  replies: Reply[];
}

/** By error code; the first that matches. */
const CONNECTION_CAUSES: [code: RegExp, message: string, fix: string][] = [
  [
    /ENOTFOUND|EAI_/,
    "The host name does not resolve in DNS",
    "Check the spelling of the host, and its DNS record.",
  ],
  [
    /ECONNREFUSED/,
    "The connection was refused",
    "Start the server, and check the host and the port.",
  ],
  [/CERT_HAS_EXPIRED/, "The TLS certificate has expired", "Renew the certificate."],
  [
    /ALTNAME/,
    "The TLS certificate is for another host name",
    "Get a certificate that names this host.",
  ],
  [
    /UNABLE_TO_(VERIFY|GET)/,
    "The TLS certificate is not trusted: its issuer is unknown, or its chain is incomplete",
    "Serve the full chain (fullchain.pem) of a certificate from a public authority. For a staging copy under a private authority, set NODE_EXTRA_CA_CERTS.",
  ],
  [
    /CERT|SELF_SIGNED/,
    "The TLS certificate is not trusted",
    "Use a certificate from a public authority. For a staging copy under a private authority, set NODE_EXTRA_CA_CERTS.",
  ],
  [
    /SSL|TLS|EPROTO/,
    "The TLS handshake failed",
    "Check that this port serves https, not plain http, with TLS 1.2 or later.",
  ],
  [
    /UND_ERR_ABORTED|PRX/,
    "The proxy refused the connection",
    "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.",
  ],
];

/** No HTTP response came, and not for want of waiting. */
export function isUnreachable(reply: Reply): boolean {
  return reply.status === 0 && failed(reply, "connect", "reset");
}

/** Dropping one call or one provocation is not going down; dropping everything from some point on is. */
function wentDownAt(replies: Reply[]): Reply | undefined {
  const last = replies.slice(replies.findLastIndex((reply) => reply.status > 0) + 1);
  return (
    replies.find((reply) => failed(reply, "connect")) ??
    last.find((reply) => isUnreachable(reply) && !reply.request.provocation && !isToolCall(reply))
  );
}

/** `reachable` tells of this reply, so no other rule should. */
export function isPartOfOutage(reply: Reply | undefined, replies: Reply[]): boolean {
  return reply !== undefined && isUnreachable(reply) && wentDownAt(replies) !== undefined;
}

export const reachable: Rule<RepliesFacts> = {
  id: "reachable",
  topic: "transport",
  title: "The server can be reached",
  fix: "Check the scheme, the host and the port, and that no firewall drops the connection.",
  needs: ["replies"],
  judge({ replies }) {
    const [first] = replies;
    if (!first) return Missing.routine("nothing was sent");
    const expected = "an HTTP response";
    if (isUnreachable(first)) {
      const cause = CONNECTION_CAUSES.find(([code]) => code.test(first.failure?.code ?? ""));
      const [, message = "The connection failed", fix] = cause ?? [];
      return [{ message, fix, expected, received: describe(first), reply: first }];
    }
    const lost = wentDownAt(replies);
    if (!lost)
      return replies.some((reply) => reply.status > 0)
        ? []
        : Missing.routine("the server never answered");
    const answered = plural(replies.filter((reply) => reply.status > 0).length, "request");
    const message = `The server went down during the check, after it had answered ${answered}`;
    return [
      {
        message,
        fix: "Look in the server's log for a crash.",
        expected,
        received: describe(lost),
        reply: lost,
      },
    ];
  },
};

/** Where a redirect leads, if its Location can be read. */
export function redirectTarget({ headers, request }: Reply): URL | undefined {
  const location = headers.location ?? "";
  return URL.canParse(location, request.url) ? new URL(location, request.url) : undefined;
}

export interface RedirectFacts extends RepliesFacts {
  /** For each request that was redirected, its replies in order. */
  redirectChains: Reply[][];
}

function registerInstead(from: URL, target: URL | undefined): string {
  if (!target) return "Answer the POST itself. The Location header is not a URL.";
  const behindProxy =
    target.hostname === from.hostname &&
    target.origin !== from.origin &&
    target.protocol === "http:";
  if (!behindProxy)
    return `Register ${target.href} instead, or answer the POST without a redirect.`;
  const publicUrl = from.origin + target.pathname;
  return `The redirect is to plain http or an internal port, as from an app behind a proxy that does not trust its X-Forwarded headers. Register ${publicUrl} if that is answered directly, or answer the POST without a redirect.`;
}

export const redirects: Rule<RedirectFacts, { maxHops: number }> = {
  id: "redirects",
  topic: "transport",
  title: "The URL is answered where the client can follow",
  fix: "Register the URL that answers, or answer the POST without a redirect.",
  needs: ["redirectChains", "replies"],
  judge({ redirectChains, replies }, { maxHops }) {
    if (replies.every((reply) => reply.status === 0))
      return Missing.routine("the server never answered");
    const expected =
      maxHops === 0
        ? "no redirect"
        : `at most ${maxHops} redirects, 307 or 308, on the same origin`;
    const problemOf = (reply: Reply, message: string): Problem => {
      const fix = registerInstead(new URL(reply.request.url), redirectTarget(reply));
      return { message, expected, received: describe(reply), fix, reply };
    };
    const refused = redirectChains.find((chain) => {
      const last = chain.at(-1) as Reply;
      return (
        isRedirect(last) &&
        (chain.length > maxHops ||
          redirectTarget(last)?.origin !== new URL(last.request.url).origin)
      );
    });
    if (refused) {
      const tooMany = refused.length > maxHops;
      const how = tooMany
        ? maxHops === 0
          ? ""
          : ` more than ${maxHops} times`
        : " to another origin";
      return [
        { ...problemOf(refused.at(-1) as Reply, `The server redirects${how}`), reply: refused[0] },
      ];
    }
    const lossy = redirectChains.flat().find((reply) => [301, 302, 303].includes(reply.status));
    const unclear =
      "the guide does not say whether the POST is repeated, as here, or becomes a GET";
    if (lossy)
      return [
        {
          ...problemOf(lossy, `The server redirects with ${lossy.status}; ${unclear}`),
          level: "warn",
        },
      ];
    const used = Math.max(0, ...redirectChains.map((chain) => chain.length - 1));
    return {
      problems: [],
      measured: maxHops === 0 ? "no redirect" : `${used} of ${maxHops} redirects`,
    };
  },
};

export interface DiscoveryFacts {
  /** Why the client's own request got no tool list, when no other rule says so. */
  discoveryProblems: Problem[];
  /** The client's own request, unrelaxed, got a list that it can use. */
  listed: true;
}

export const discovery: Rule<DiscoveryFacts> = {
  id: "discovery",
  topic: "transport",
  title: "The client gets the tool list",
  fix: "Each finding names its cause and its own fix.",
  needs: ["discoveryProblems"],
  passNeeds: ["listed"],
  judge: ({ discoveryProblems }) => discoveryProblems,
};
