import { isObject, type JsonObject, show } from "../../model/json.ts";
import { STATELESS_REVISION } from "../../model/rpc.ts";
import type { Problem } from "../../model/rule.ts";

export interface Kind {
  name: string;
  holds(value: unknown): boolean;
}

/** By dotted path. A path that ends in "?" may be absent, though not null. */
export type Shape = Record<string, Kind>;

export const STRING: Kind = { name: "a string", holds: (value) => typeof value === "string" };
export const BOOLEAN: Kind = { name: "a boolean", holds: (value) => typeof value === "boolean" };
export const INTEGER: Kind = { name: "an integer", holds: Number.isInteger };
export const OBJECT: Kind = { name: "an object", holds: isObject };
export const ARRAY: Kind = { name: "an array", holds: Array.isArray };
export const STRINGS: Kind = {
  name: "an array of strings",
  holds: (value) => Array.isArray(value) && value.every(STRING.holds),
};

export const OWN_VERSIONS: Kind = {
  name: `${STRINGS.name} with ${STATELESS_REVISION} among them`,
  holds: (value) => STRINGS.holds(value) && (value as string[]).includes(STATELESS_REVISION),
};

export function oneOf(...values: string[]): Kind {
  return {
    name: values.map(show).join(" or "),
    holds: (value) => values.includes(value as string),
  };
}

/** What both eras demand of a server that has tools. */
export const CAPABILITIES: Shape = {
  capabilities: OBJECT,
  "capabilities.tools": OBJECT,
  "capabilities.tools.listChanged?": BOOLEAN,
  "instructions?": STRING,
};

/** For a value that must not be quoted. */
export function typeOf(value: unknown): string {
  if (value == null) return show(value);
  return [STRING, BOOLEAN, ARRAY, OBJECT].find((kind) => kind.holds(value))?.name ?? "a number";
}

/** A field is judged only where its parent is an object, so that one gap gives one problem. */
export function misfits(
  subject: string,
  root: JsonObject,
  shape: Shape,
  { shown = show, ...about }: Partial<Problem> & { shown?: (value: unknown) => string },
): Problem[] {
  return Object.entries(shape).flatMap(([entry, kind]) => {
    const path = entry.replace("?", "");
    const keys = path.split(".");
    const last = keys.pop() as string;
    const parent = keys.reduce<unknown>((node, key) => isObject(node) && node[key], root);
    if (!isObject(parent)) return [];
    const value = parent[last];
    if (kind.holds(value) || (value === undefined && path !== entry)) return [];
    return {
      message: `${subject} has ${value === undefined ? "no" : "an invalid"} ${path}`,
      expected: path === entry ? kind.name : `${kind.name}, or no such field`,
      received: shown(value),
      ...about,
    };
  });
}
