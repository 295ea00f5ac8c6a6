import type { Tool } from "../../model/tool.ts";
import { compactSize } from "../../rules/schemas.ts";
import type { NamePrefix } from "../../rules/tool-names.ts";
import type { Settings } from "../client.ts";

export const LIMITS = {
  discoveryMs: 15_000,
  callMs: 20_000,
  tools: 100,
  toolsPerTurn: 12,
  nameLength: 64,
  schemaBytes: 16_384,
  toleranceSeconds: 300,
  signatures: 10,
  servers: 10,
};

export const ASKED_VERSION = "2025-06-18";
export const ACCEPTED_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

export function namePrefix({ connectApp, connectServer }: Settings): NamePrefix {
  const unknown = [!connectApp && "--connect-app", !connectServer && "--connect-server"].filter(
    Boolean,
  );
  return {
    text: `mcp_${connectApp || "a"}_${connectServer || "s"}_`,
    fixedLength: "mcp___".length,
    unknownKeys: unknown.join(" and ") || undefined,
  };
}

export function offeredTools(tools: Tool[], settings: Settings): Tool[] {
  const room = LIMITS.nameLength - namePrefix(settings).text.length;
  return tools.filter(
    ({ name, schema }) =>
      name.length <= room && schema && compactSize(schema) <= LIMITS.schemaBytes,
  );
}
