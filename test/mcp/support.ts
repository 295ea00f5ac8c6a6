import { checkFault, runOf } from "../support/reports.ts";

/** Checks the reference server as the MCP client alone. */
export async function checkMcp(fault = {}, options = {}) {
  const { report, requests } = await checkFault(fault, { client: "mcp", ...options });
  const run = runOf(report, "mcp");
  const result = (rule) => run.results.find((each) => each.rule === rule);
  return { report, run, requests, result };
}
