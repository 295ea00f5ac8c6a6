import * as yaml from "js-yaml";
import { UsageError } from "../../model/usage-error.ts";

/** Aliases can make a small file stand for a huge or endless value. */
const MOST_VALUES = 100_000;

// The default schema would turn an argument such as 2026-01-01 into a timestamp.
const SCHEMA = yaml.CORE_SCHEMA.extend({
  implicit: [(yaml as unknown as { types: { merge: yaml.Type } }).types.merge],
});

export function parseYaml(text: string, name: string): unknown {
  try {
    let values = 0;
    const json = JSON.stringify(yaml.load(text, { schema: SCHEMA }), (_, value) => {
      if (++values > MOST_VALUES) throw new Error();
      return value;
    });
    return json && JSON.parse(json);
  } catch (error) {
    // Its own message quotes the lines around the mistake, which may hold a secret.
    if (!(error instanceof yaml.YAMLException))
      throw new UsageError(`${name}: its aliases expand too far`);
    const line = error.mark ? `, on line ${error.mark.line + 1}` : "";
    throw new UsageError(`${name} is not valid YAML${line}: ${error.reason}`);
  }
}
