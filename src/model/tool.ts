import { isObject, type JsonObject } from "./json.ts";
import { oncePer } from "./once.ts";
import type { Reply } from "./reply.ts";
import type { Problem } from "./rule.ts";

export interface Tool {
  name: string;
  /** The entry as the server listed it. */
  definition: JsonObject;
  /** `inputSchema`, if it is an object. */
  schema?: JsonObject;
  /** `annotations`, or nothing. */
  hints: JsonObject;
}

export interface Page {
  /** `tools` as the server sent it. */
  entries: unknown;
  /** The entries that have a name. */
  tools: Tool[];
  cursor?: unknown;
  reply?: Reply;
}

export interface ToolList {
  /** From the first on, without pages that only repeat earlier ones. */
  pages: [Page, ...Page[]];
  /** Of all pages. */
  tools: Tool[];
  /** A cursor led to nothing new. */
  deadEnd?: Problem;
  /** The pages outran a bound of ours. */
  cutOff?: Problem;
}

const toolsIn = oncePer((entries: unknown[]): Tool[] =>
  entries.filter(isNamed).map((definition) => ({
    name: definition.name,
    definition,
    schema: isObject(definition.inputSchema) ? definition.inputSchema : undefined,
    hints: isObject(definition.annotations) ? definition.annotations : {},
  })),
);

export function readPage(result: JsonObject, reply?: Reply): Page {
  const entries = result.tools;
  const tools = Array.isArray(entries) ? toolsIn(entries) : [];
  return { entries, tools, cursor: result.nextCursor ?? undefined, reply };
}

export function isNamed(entry: unknown): entry is JsonObject & { name: string } {
  return isObject(entry) && typeof entry.name === "string" && entry.name !== "";
}

export function isReadOnly(tool: Tool): boolean {
  return tool.hints.readOnlyHint === true;
}
