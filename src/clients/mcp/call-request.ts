import { isObject, show } from "../../model/json.ts";
import { STATELESS_REVISION } from "../../model/rpc.ts";
import type { Call } from "../../rules/evidence/call.ts";
import { mirrorsOf } from "../../rules/spec/mirrors.ts";
import type { Outline } from "./line.ts";
import type { Opened } from "./opening.ts";
import { withHeaders } from "./trials.ts";

export function inBase64(text: string): string {
  return `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

function headerValue(value: unknown): string {
  const text = typeof value === "string" ? value : show(value);
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : inBase64(text);
}

/** In the stateless revision, headers repeat the tool's name and its marked arguments. */
export function callRequest(era: Opened, { tool, arguments: args }: Call): Outline {
  const request = era.request("tools/call", { name: tool.name, arguments: args });
  if (era.revision !== STATELESS_REVISION) return request;
  const params = mirrorsOf(tool).flatMap(({ header, path = [] }) => {
    const value = path.reduce<unknown>(
      (node, key) => (isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined),
      args,
    );
    return value == null
      ? []
      : [[`mcp-param-${(header as string).toLowerCase()}`, headerValue(value)]];
  });
  return withHeaders(request, {
    "mcp-name": headerValue(tool.name),
    ...Object.fromEntries(params),
  });
}
