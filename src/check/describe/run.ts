import type { Framework } from "../../advice/index.ts";
import type { AnyClient, Observation, Settings } from "../../clients/client.ts";
import { addressOf } from "../../clients/shared/address.ts";
import type { Run } from "../../model/report.ts";
import type { Redactor } from "../../redact.ts";
import { isLocalTrial } from "../../rules/address.ts";
import { toolOf } from "../../rules/limits.ts";
import { hostKind } from "../../url/host.ts";
import type { Judged } from "../judge.ts";
import type { Probed } from "../probe-all.ts";
import { headersFor } from "../settings.ts";
import { exchangeOf } from "./exchanges.ts";
import { fatesOf } from "./fates.ts";
import { NAME_LENGTH, resultOf, type Wording } from "./results.ts";

// Everything in a report that came from a server or a user passes through the redactor in this folder.

interface Subject {
  server: string;
  client: AnyClient;
  settings: Settings;
  judged: Judged;
  observation: Pick<Observation<object>, "list" | "listed">;
}

/** The part of a run that needs no server. */
export function offlineRun(
  { server, client, settings, judged, observation }: Subject,
  wording: Wording,
): Run {
  const { redactor } = wording;
  return {
    server,
    client: client.id,
    clientName: client.name,
    basis: client.basis,
    url: "",
    verdict: judged.verdict,
    unjudged: judged.unjudged.map((reason) => redactor.text(reason, 2 * NAME_LENGTH)),
    strict: settings.strict === true,
    localTrial: false,
    notes: [],
    called: [],
    results: judged.rulings.map((ruling) => resultOf(ruling, wording)),
    tools: fatesOf(client, observation.list, observation.listed, judged.rulings, redactor),
    exchanges: [],
  };
}

export function probedRun(
  run: Probed & Subject,
  redactor: Redactor,
  framework: Framework | undefined,
): Run {
  const { url, client, settings, connection, observation } = run;
  const extraHeaders = headersFor(client, settings);
  const extraNames = Object.keys(extraHeaders).join(", ");
  const headerNote = `Sent with --header ${extraNames}. Neither Construct nor Connect can send that, so a URL that you register with them must not need it.`;
  const replies = connection.channel.replies.toSorted((a, b) => a.id - b.id);
  // A provocation may name a tool that does not exist.
  const names = new Set(
    "tools" in observation.list ? observation.list.tools.map(({ name }) => name) : [],
  );
  const called = new Set(
    replies.flatMap((reply) => toolOf(reply) ?? []).filter((name) => names.has(name)),
  );
  const { hostname } = settings.publicOrigin ?? url;
  const publicHost = hostKind(hostname) === "loopback" ? undefined : hostname;
  return {
    ...offlineRun(run, { redactor, framework, publicHost, curl: { url, extraHeaders, redactor } }),
    url: redactor.text(url.href),
    localTrial: isLocalTrial(addressOf(connection)),
    ...(framework && { framework: framework.name }),
    notes: [...(extraNames ? [headerNote] : []), ...(observation.notes ?? [])].map((note) =>
      redactor.text(note, 2 * NAME_LENGTH),
    ),
    called: [...called].map((name) => redactor.text(name, NAME_LENGTH)),
    exchanges: replies.map((reply) => exchangeOf(reply, redactor, extraHeaders)),
  };
}
