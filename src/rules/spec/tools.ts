import { isObject, type JsonObject } from "../../model/json.ts";
import { resultOf, STATELESS_REVISION } from "../../model/rpc.ts";
import type { Problem, Rule } from "../../model/rule.ts";
import type { Tool } from "../../model/tool.ts";
import { plural } from "../../model/words.ts";
import { asLabelled, isLabelled } from "../../schema/dialect.ts";
import { type SchemaFlaw, schemaFlaws } from "../../schema/validity.ts";
import { flawProblem } from "../schemas.ts";
import type { ListFacts, ToolFacts } from "../tool-list.ts";
import type { Revision, RevisionFacts } from "./era.ts";
import {
  ARRAY,
  BOOLEAN,
  type Kind,
  misfits,
  OBJECT,
  oneOf,
  type Shape,
  STRING,
  STRINGS,
} from "./shape.ts";
import { advised, CODES, judgeTrials, merged, refusedWith, type TrialFacts } from "./trials.ts";

const LONGEST_NAME = 128;

const SCHEMAS: Kind = {
  name: "an object whose values are objects",
  holds: (value) => isObject(value) && Object.values(value).every(isObject),
};

function toolShapeIn(revision: Revision): Shape {
  const hasHandshake = revision < STATELESS_REVISION;
  return {
    "description?": STRING,
    ...(hasHandshake && { "inputSchema.properties?": SCHEMAS, "inputSchema.required?": STRINGS }),
    ...(revision >= "2025-03-26" && {
      "annotations?": OBJECT,
      "annotations.title?": STRING,
      "annotations.readOnlyHint?": BOOLEAN,
      "annotations.destructiveHint?": BOOLEAN,
      "annotations.idempotentHint?": BOOLEAN,
      "annotations.openWorldHint?": BOOLEAN,
    }),
    ...(revision >= "2025-06-18" && {
      "title?": STRING,
      "_meta?": OBJECT,
      "outputSchema?": OBJECT,
      ...(hasHandshake && { "outputSchema.type": oneOf("object") }),
    }),
    ...(revision >= "2025-11-25" && { "icons?": ARRAY }),
  };
}

/** JSON Schema itself allows these, or the schema is in a dialect that cannot be read here. */
export function isDoubtful({ kind, detail }: SchemaFlaw, schema: JsonObject): boolean {
  const isForeign = typeof schema.$schema === "string" && !isLabelled(schema, asLabelled(schema));
  const isExternal = kind === "reference" && !detail.startsWith('"#');
  return isForeign || isExternal || kind.endsWith("pattern");
}

function outputSchemaProblems(
  { name, definition: { outputSchema } }: Tool,
  revision: Revision,
): Problem[] {
  if (!isObject(outputSchema) || revision < "2025-06-18") return [];
  const dialect = asLabelled(outputSchema);
  const flaws = schemaFlaws(outputSchema, dialect);
  const certain = flaws.find((flaw) => !isDoubtful(flaw, outputSchema));
  const flaw = certain ?? flaws[0];
  if (!flaw) return [];
  const { fix = "Correct outputSchema at the JSON pointer given.", ...problem } = flawProblem(
    flaw,
    dialect,
  );
  const level = certain && revision >= "2025-11-25" ? "fail" : "warn";
  return [{ ...problem, message: `outputSchema: ${problem.message}`, tool: name, level, fix }];
}

function lengthProblems({ name }: Tool, revision: Revision): Problem[] {
  if (name.length <= LONGEST_NAME || revision < "2025-11-25") return [];
  return [
    {
      level: "warn",
      message: "The name is too long",
      tool: name,
      expected: `at most ${LONGEST_NAME} characters`,
      received: plural(name.length, "character"),
      fix: "Shorten the name.",
    },
  ];
}

export const toolShape: Rule<ToolFacts & RevisionFacts> = {
  id: "tool-shape",
  topic: "tools",
  title: "Each field of a tool has the type that MCP gives it",
  fix: "Give the field the type shown, or leave it out. Have the serialiser drop unset fields, not write null.",
  needs: ["tools"],
  judge({ tools, revision }) {
    const shape = toolShapeIn(revision);
    return tools.flatMap((tool) => [
      ...misfits("The tool", tool.definition, shape, { tool: tool.name }),
      ...outputSchemaProblems(tool, revision),
      ...lengthProblems(tool, revision),
    ]);
  },
};

export const cursors: Rule<ListFacts & TrialFacts> = {
  id: "cursors",
  topic: "transport",
  title: "Cursors are strings that lead on, and a made-up one is refused",
  fix: "Make nextCursor a string, and leave it out of the last page.",
  needs: ["list", "trials"],
  judge({ list: { pages, deadEnd }, trials }) {
    const problems = pages.flatMap(({ reply }) =>
      misfits("The list", (reply && resultOf(reply)) ?? {}, { "nextCursor?": STRING }, { reply }),
    );
    if (deadEnd && problems.length === 0) problems.push({ ...deadEnd, level: "warn" });
    const madeUp = judgeTrials(trials, {
      invalidCursor: (reply) =>
        advised(
          refusedWith(undefined, CODES.invalidParams)(reply),
          "Answer a cursor that you did not issue with the error -32602. With a single page, that is any cursor.",
        ),
    });
    return merged(
      [{ problems, measured: plural(pages.length, "page") }, madeUp],
      "there is no list",
    );
  },
};
