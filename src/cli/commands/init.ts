import { existsSync } from "node:fs";
import { parseUrl } from "../../check/urls.ts";
import { UsageError } from "../../model/usage-error.ts";
import { segmentsToHide } from "../../url/secret-segment.ts";
import { findConfig } from "../config/find.ts";
import { writeText } from "../files.ts";

const FILE = ".mcp-dryrunrc.yaml";
const SCHEMA = "node_modules/mcp-dryrun/config.schema.json";
const EXAMPLE_URL = "http://localhost:3000/mcp";

/** A config gets committed, so a secret in the URL is replaced by a variable. */
function withoutSecrets(url: URL): { text: string; advice?: string } {
  const [segment, ...more] = segmentsToHide(url);
  if (url.username || url.password || url.search || more.length > 0) {
    return {
      text: `\${MCP_URL}`,
      advice: "Set MCP_URL to the URL, which was left out for the secrets in it.",
    };
  }
  const text = url.href.replaceAll("${", () => "$${");
  if (!segment) return { text };
  return {
    text: text.replace(segment, () => `\${CONSTRUCT_SECRET}`),
    advice: "Set CONSTRUCT_SECRET to the secret part of the path, which was left out.",
  };
}

function template(url: string): string {
  const hasSchema = existsSync(SCHEMA);
  return `${hasSchema ? `# yaml-language-server: $schema=${SCHEMA}\n` : ""}# The keys mirror the flags, and \${VAR} reads the environment.
# CONNECT_API_KEY and CONNECT_MEMBER_TOKEN come from the environment too.

url: ${JSON.stringify(url)}

# To pass both clients a server needs two paths. Replace url with these, or choose one client:
# constructUrl: https://mcp.example.com/mcp/\${CONSTRUCT_SECRET}
# connectUrl: https://mcp.example.com/api/mcp
# client: construct

# To check a local copy:
# start: npm run dev
# publicOrigin: https://mcp.example.com

# The keys in Connect's mcp_<application>_<server>_<tool>:
# connectApp: crm
# connectServer: pipeline

# call: { get_deal: { id: D-1 } }
# ignore: [schema-dialect]
# snapshot: mcp-tools.snapshot.json
`;
}

export async function initCommand(url: string = EXAMPLE_URL): Promise<void> {
  const { text, advice } = withoutSecrets(parseUrl(url, "the URL"));
  const existing = existsSync(FILE) ? FILE : (await findConfig())?.name;
  if (existing) throw new UsageError(`${existing} already holds a config, and was left as it is`);
  writeText(FILE, template(text), "wx");
  process.stdout.write(
    `Wrote ${FILE}. Run mcp-dryrun to check the server.\n${advice ? `${advice}\n` : ""}`,
  );
}
