import type { PinnedTool } from "../../model/snapshot.ts";
import type { Page, Tool } from "../../model/tool.ts";

export const LIMITS = {
  requestMs: 15_000,
  firstListMs: 3000,
  replyBytes: 512_000,
  redirects: 2,
  toolsInSearch: 80,
  toolsPerCall: 200,
  tokenSeconds: 120,
  retries: 2,
};

export const HIDDEN_ERROR = "MCP tool returned an error";

/** Construct reads one page, and drops tools whose schema is no object before it counts. */
export function keptTools(firstPage: Page): Tool[] {
  return firstPage.tools.filter((tool) => tool.schema);
}

export function callableTools(firstPage: Page): Tool[] {
  return keptTools(firstPage).slice(0, LIMITS.toolsPerCall);
}

export function placesOn(firstPage: Page): Map<Tool, PinnedTool["place"]> {
  const beyondSearch = keptTools(firstPage).slice(LIMITS.toolsInSearch);
  const stillCallable = LIMITS.toolsPerCall - LIMITS.toolsInSearch;
  return new Map(
    beyondSearch.map((tool, index) => [tool, index < stillCallable ? "not-searchable" : "dropped"]),
  );
}
