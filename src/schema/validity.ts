import { isObject, type JsonObject, keysOf, pointerTo, show, valueAt } from "../model/json.ts";
import { oncePer } from "../model/once.ts";
import type { Dialect } from "./dialect.ts";
import meta2020 from "./generated/2020-12.cjs";
import meta07 from "./generated/draft-07.cjs";
import { type Outline, outline, type Place, pointerOf } from "./outline.ts";

export interface SchemaFlaw {
  /** "loose-pattern" compiles, but only without the `u` flag. */
  kind: "keyword" | "reference" | "loop" | "pattern" | "loose-pattern";
  pointer: string;
  detail: string;
}

function keywordFlaws(place: Place, dialect: Dialect): SchemaFlaw[] {
  const validate = dialect === "draft-07" ? meta07 : meta2020;
  if (validate(place.schema)) return [];
  // Of the alternatives that failed, the one that got deepest is what the author meant.
  const error = (validate.errors ?? []).reduce((best, next) =>
    next.instancePath.length > best.instancePath.length ? next : best,
  );
  const allowed = error.params.allowedValues ? ` (${error.params.allowedValues.join(", ")})` : "";
  const message = error.message?.replace("object,boolean", "a schema");
  const detail = `${message}${allowed}, not ${show(valueAt(place.schema, keysOf(error.instancePath)))}`;
  return [{ kind: "keyword", pointer: pointerOf(place) + error.instancePath, detail }];
}

function compiles(pattern: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

function patternFlaws(place: Place): SchemaFlaw[] {
  const { pattern, patternProperties } = place.schema;
  const flawOf = (source: unknown, keyword: string): SchemaFlaw[] => {
    if (typeof source !== "string" || compiles(source, "u")) return [];
    const kind = compiles(source, "") ? "loose-pattern" : "pattern";
    return [{ kind, pointer: pointerTo(pointerOf(place), keyword), detail: source }];
  };
  const keys = isObject(patternProperties) ? Object.keys(patternProperties) : [];
  return [
    ...flawOf(pattern, "pattern"),
    ...keys.flatMap((key) => flawOf(key, "patternProperties")),
  ];
}

/** Recursion through a property or an item is fine. A loop of parts that are always tried never ends. */
function loopFlaws({ references, places }: Outline): SchemaFlaw[] {
  const targets = new Map(references.map(({ from, target }) => [from.schema, target]));
  const next = (schema: JsonObject): JsonObject[] =>
    [targets.get(schema), schema.allOf, schema.oneOf, schema.not, [schema.anyOf].flat()[0]]
      .flat()
      .filter(isObject);
  const state = new Map<JsonObject, "open" | "done">();
  for (const start of targets.keys()) {
    const stack = [start];
    for (let schema = stack.at(-1); schema; schema = stack.at(-1)) {
      if (state.has(schema)) {
        state.set(schema, "done");
        stack.pop();
        continue;
      }
      state.set(schema, "open");
      for (const target of next(schema)) {
        if (!state.has(target)) stack.push(target);
        if (state.get(target) !== "open") continue;
        const pointer = pointerOf(places.get(schema) as Place);
        return [{ kind: "loop", pointer, detail: "its $ref leads back to itself" }];
      }
    }
  }
  return [];
}

function findFlaws(schema: JsonObject, dialect: Dialect): SchemaFlaw[] {
  const found = outline(schema, dialect);
  const roots = [found.places.get(schema) as Place, ...found.strays];
  const flaws = roots.flatMap((place) => keywordFlaws(place, dialect));
  for (const { from, keyword, target } of found.references) {
    if (target !== undefined) continue;
    flaws.push({
      kind: "reference",
      pointer: pointerTo(pointerOf(from), keyword),
      detail: show(from.schema[keyword]),
    });
  }
  for (const place of found.places.values()) {
    if (!("pattern" in place.schema || "patternProperties" in place.schema)) continue;
    for (const flaw of patternFlaws(place)) flaws.push(flaw);
  }
  return found.references.length > 0 ? flaws.concat(loopFlaws(found)) : flaws;
}

const flawsByDialect = oncePer((_: JsonObject): Partial<Record<Dialect, SchemaFlaw[]>> => ({}));

/** Why a validator could not use the schema. Unknown keywords and formats are no flaw. */
export function schemaFlaws(schema: JsonObject, dialect: Dialect): readonly SchemaFlaw[] {
  const known = flawsByDialect(schema);
  known[dialect] ??= findFlaws(schema, dialect);
  return known[dialect];
}
