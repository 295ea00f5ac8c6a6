import { isObject, type JsonObject } from "../model/json.ts";
import type { Dialect } from "./dialect.ts";
import { outline } from "./outline.ts";

/** Roughly the characters that arguments may take, whatever `minItems` or `minLength` ask for. */
const BUDGET = 4096;
const DEEPEST = 24;

const FORMAT_SAMPLES = new Map([
  ["date", "2026-01-01"],
  ["date-time", "2026-01-01T00:00:00Z"],
  ["time", "00:00:00Z"],
  ["duration", "P1D"],
  ["email", "someone@example.com"],
  ["hostname", "example.com"],
  ["ipv4", "192.0.2.1"],
  ["ipv6", "2001:db8::1"],
  ["uri", "https://example.com/"],
  ["url", "https://example.com/"],
  ["uuid", "00000000-0000-4000-8000-000000000000"],
]);

function numberOr(value: unknown, fallback: number): number {
  return typeof value === "number" ? value : fallback;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function merged(whole: JsonObject, part: JsonObject): JsonObject {
  return {
    ...part,
    ...whole,
    properties: { ...(part.properties as object), ...(whole.properties as object) },
    required: [...listOf(whole.required), ...listOf(part.required)].slice(0, BUDGET),
  };
}

function sampleNumber(schema: JsonObject, step: number): number {
  const above = numberOr(schema.exclusiveMinimum, -Infinity);
  const below = numberOr(schema.exclusiveMaximum, Infinity);
  const low = Math.max(
    Math.ceil(numberOr(schema.minimum, -Infinity) / step),
    Math.floor(above / step) + 1,
  );
  const high = Math.min(
    Math.floor(numberOr(schema.maximum, Infinity) / step),
    Math.ceil(below / step) - 1,
  );
  if (low <= high) return Math.min(Math.max(1, low), high) * step;
  return (numberOr(schema.minimum, above) + numberOr(schema.maximum, below)) / 2;
}

/**
 * The smallest arguments that are likely to fit: required properties only. The caller validates them.
 * Nothing is returned when the schema asks for more than the budget.
 */
export function sampleArguments(root: JsonObject, dialect: Dialect): JsonObject | undefined {
  const targets = new Map(
    outline(root, dialect).references.map(({ from, target }) => [from.schema, target]),
  );
  let left = BUDGET;
  const spend = (amount: number): boolean => {
    left -= Math.max(1, amount);
    return left >= 0;
  };

  /** The schema with its reference, its `allOf` and its first alternative folded in. */
  function flatten(schema: unknown, depth: number): JsonObject {
    if (!isObject(schema) || !spend(depth > DEEPEST ? Infinity : 1)) return {};
    const alternatives = listOf(schema.anyOf ?? schema.oneOf);
    const alternative = alternatives.find((option) => isObject(option) && option.type !== "null");
    return [targets.get(schema), ...listOf(schema.allOf).slice(0, DEEPEST), alternative]
      .filter(isObject)
      .map((part) => flatten(part, depth + 1))
      .reduce(merged, schema);
  }

  function sampleObject(schema: JsonObject, depth: number): JsonObject {
    const properties = isObject(schema.properties) ? schema.properties : {};
    const names = listOf(schema.required).filter((name) => typeof name === "string");
    return Object.fromEntries(names.map((name) => [name, sample(properties[name], depth + 1)]));
  }

  function sample(source: unknown, depth: number): unknown {
    if (!spend(1)) return null;
    const schema = flatten(source, depth);
    const given = [
      schema.const,
      schema.default ?? undefined,
      listOf(schema.examples)[0],
      listOf(schema.enum)[0],
    ];
    const value = given.find((candidate) => candidate !== undefined);
    if (value !== undefined) return spend(JSON.stringify(value).length) ? value : null;

    const implied = listOf(schema.required).length > 0 ? "object" : "string";
    const type = [schema.type ?? implied].flat().find((name) => name !== "null");
    if (type === "object") return sampleObject(schema, depth);
    if (type === "boolean") return false;
    if (type === "integer" || type === "number")
      return sampleNumber(schema, numberOr(schema.multipleOf, 1));
    if (type === "array") {
      const tuple = listOf(schema.prefixItems ?? schema.items);
      const length = spend(numberOr(schema.minItems, 0)) ? numberOr(schema.minItems, 0) : 0;
      return Array.from({ length }, (_, index) => sample(tuple[index] ?? schema.items, depth + 1));
    }
    if (type !== "string" || !spend(numberOr(schema.minLength, 0))) return null;
    const text = FORMAT_SAMPLES.get(schema.format as string) ?? "test";
    return text
      .padEnd(numberOr(schema.minLength, 0), "x")
      .slice(0, numberOr(schema.maxLength, Infinity));
  }

  const value = sampleObject(flatten(root, 0), 0);
  return left >= 0 ? value : undefined;
}

const WORDS = ["title", "description"];
const PLAIN_ROOT = new Set([
  ...WORDS,
  "$schema",
  "type",
  "properties",
  "required",
  "additionalProperties",
]);
const PLAIN_PROPERTY = new Set([...WORDS, "type"]);

/** The schema asks so little that its sample is sure to fit, which spares loading a validator. */
export function sampleSurelyFits(root: JsonObject): boolean {
  const usesOnly = (keywords: Set<string>, schema: unknown): schema is JsonObject =>
    isObject(schema) && Object.keys(schema).every((keyword) => keywords.has(keyword));
  const properties = new Map(Object.entries(isObject(root.properties) ? root.properties : {}));
  const isPlain = (name: unknown): boolean =>
    usesOnly(PLAIN_PROPERTY, properties.get(name as string));
  return (
    root.type === "object" && usesOnly(PLAIN_ROOT, root) && listOf(root.required).every(isPlain)
  );
}
