import type { AnyClient } from "../../clients/client.ts";
import type { ToolFate } from "../../model/report.ts";
import { Missing } from "../../model/rule.ts";
import type { ToolList } from "../../model/tool.ts";
import type { Redactor } from "../../redact.ts";
import type { Ruling } from "../judge.ts";
import { NAME_LENGTH } from "./results.ts";

const PLACE_REASONS = {
  "not-searchable": "past the tools that search covers",
  dropped: "past the tools that can be called",
};

/** Why the client loses every tool, if it does. Ignoring a finding does not change what the client does. */
export function totalLoss(client: AnyClient, rulings: Ruling[]): string | undefined {
  const lost = rulings.find(
    ({ rule, problems }) => client.losesAllOn?.includes(rule.id) && problems.length > 0,
  );
  return lost?.problems[0]?.message;
}

export function fatesOf(
  client: AnyClient,
  list: ToolList | Missing,
  listed: true | Missing,
  rulings: Ruling[],
  { text }: Redactor,
): ToolFate[] {
  if (list instanceof Missing) return [];
  const lostAll = listed instanceof Missing ? listed.reason : totalLoss(client, rulings);
  const failures = rulings
    .filter(({ rule }) => rule.topic === "tools")
    .flatMap(({ problems }) => problems)
    .filter(({ level }) => level === "fail");
  const lost = new Map(failures.map(({ tool, message }) => [tool, message]));
  const places = client.places?.(list);
  return list.tools.map((tool) => {
    const loss = lost.get(tool.name) ?? lostAll;
    const place = places?.get(tool);
    const reason = loss === undefined ? place && PLACE_REASONS[place] : text(loss, NAME_LENGTH);
    return {
      name: text(tool.name, NAME_LENGTH),
      fate: loss === undefined ? (place ?? "offered") : "dropped",
      needsApproval: client.needsApproval?.(tool) ?? false,
      ...(reason && { reason }),
    };
  });
}
