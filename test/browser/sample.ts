import { exchange, finding, report, result, run, times } from "../report/reports.ts";

const tool = (name, fate = "offered", needsApproval = false) => ({ name, fate, needsApproval });
const lookups = times(20, (index) => tool(`get_record_${index}`));

const alpha = run(
  [
    result("tools-offered", "warn", { usage: { used: 23, limit: 12, unit: "tools" } }),
    result("accept-header", "fail", {
      findings: [finding({ message: "The request was refused", exchange: 2 })],
      why: "Agents would find no tools.",
      fix: "Before the handler, add:\n  if (!accept) {\n    accept = 'application/json';\n  }",
      repeat: 'curl -i "$MCP_URL"',
      reference: "https://spec.example/transports",
    }),
    result("tool-count", "pass", { usage: { used: 23, limit: 92, unit: "tools" } }),
    result("schema-dialect", "ignored"),
    result("call-works", "skip", { reason: "Name a tool with --call" }),
  ],
  {
    tools: [...lookups, tool("late", "not-searchable"), tool("broken", "dropped"), tool("delete")],
    exchanges: [exchange(1), exchange(2, { response: undefined, error: "Connection reset" })],
  },
);

const beta = run([result("tool-count", "pass")], {
  clientName: "Beta",
  verdict: "inconclusive",
  unjudged: ["The key is not set"],
  tools: [...lookups, tool("late"), tool("delete", "offered", true)],
  exchanges: [exchange(3), exchange(4)],
});

/** Shows every status, verdict but pass, and fate of a tool. */
export const sample = report(alpha, beta);
