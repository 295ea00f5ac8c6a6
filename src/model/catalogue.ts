import type { Description, Terms } from "./rule.ts";

export interface RuleEntry extends Description {
  terms: (Terms & { client: string })[];
}
