import { runInThisContext } from "node:vm";
import type { ErrorObject } from "ajv";
import type { JsonObject } from "../model/json.ts";
import type { Dialect } from "./dialect.ts";
import { outline } from "./outline.ts";

const COMPILE_MS = 4000;
const VALIDATE_MS = 1000;

export interface Mismatch {
  /** "unusable": the schema did not compile, or did not finish in time. */
  kind: "mismatch" | "unusable";
  /** Holds no part of the value. */
  detail: string;
}

/** Without the words that Ajv acts on but JSON Schema treats as unknown, or that pick a dialect. */
function forAjv(schema: JsonObject, dialect: Dialect): JsonObject {
  const copy = structuredClone(schema);
  for (const subschema of outline(copy, dialect).places.keys()) {
    for (const keyword of ["$schema", "$async", "id", "nullable"]) delete subschema[keyword];
  }
  return copy;
}

function regExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}

function describe({ instancePath, message }: ErrorObject, schema: JsonObject): string {
  // The keys of a map are data too, so only those that the schema names are shown.
  const source = JSON.stringify(schema);
  const path = instancePath.replace(/[^/]+/g, (key) =>
    /^\d{1,4}$/.test(key) || source.includes(`"${key}"`) ? key : "*",
  );
  return `${path || "the value"} ${message}`;
}

/** Runs `task`, but stops it at the time limit, since a server's pattern can backtrack for hours. */
function within<T>(timeout: number, task: () => T): T {
  const key = Symbol.for("mcp-dryrun.task");
  Reflect.set(globalThis, key, task);
  try {
    return runInThisContext(`globalThis[Symbol.for("${key.description}")]()`, { timeout });
  } finally {
    Reflect.deleteProperty(globalThis, key);
  }
}

export async function mismatchOf(
  schema: JsonObject,
  value: unknown,
  dialect: Dialect,
): Promise<Mismatch | undefined> {
  const Ajv = (await import("./ajv.ts")).compilers[dialect];
  const ajv = new Ajv({
    strict: false,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    ownProperties: true,
    logger: false,
    code: { optimize: false, regExp: Object.assign(regExp, { code: "regExp" }) },
  });
  try {
    const validate = within(COMPILE_MS, () => ajv.compile(forAjv(schema, dialect)));
    const error = within(VALIDATE_MS, () => validate(value)) ? undefined : validate.errors?.at(-1);
    return error && { kind: "mismatch", detail: describe(error, schema) };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const detail =
      code === "ERR_SCRIPT_EXECUTION_TIMEOUT"
        ? "validation took too long and was stopped, as happens when a pattern backtracks"
        : `the schema cannot be used: ${message}`;
    return { kind: "unusable", detail };
  }
}
