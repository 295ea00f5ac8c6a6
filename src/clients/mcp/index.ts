import type { Client } from "../client.ts";
import { listFacts, type McpFacts, probe } from "./probe.ts";
import { rules } from "./rules.ts";

export const mcp: Client<McpFacts> = {
  id: "mcp",
  name: "MCP",
  basis: "the MCP specification, revisions 2024-11-05 to 2026-07-28",
  runsByDefault: false,
  ownHeaders: [],
  rules,
  probe,
  listFacts,
};
