import { catalogue } from "../../check/catalogue.ts";
import { unknown } from "../../check/suggest.ts";
import { UsageError } from "../../model/usage-error.ts";
import { renderCatalogue, renderRule } from "../../report/catalogue.ts";

export function explainCommand(id: string | undefined): void {
  const entries = catalogue();
  const entry = entries.find((each) => each.id === id);
  if (id !== undefined && !entry) {
    throw new UsageError(
      unknown(
        "rule",
        id,
        entries.map((each) => each.id),
        "mcp-dryrun explain lists the rules",
      ),
    );
  }
  process.stdout.write(entry ? renderRule(entry) : renderCatalogue(entries));
}
