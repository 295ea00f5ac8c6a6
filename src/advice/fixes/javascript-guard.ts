import { code, introduceGuard, RUN_AGAIN, steps } from "./compose.ts";

const CHECKS = code(`
import { createHash, createHmac, timingSafeEqual } from "node:crypto";

// Replace this with your own lookup of a member's session token.
const isMemberToken = async (token = "") =>
  token === process.env.CONNECT_MEMBER_TOKEN;

async function mayRun(body = "", authorization = "") {
  const messages = [JSON.parse(body || "{}")].flat();
  const calls = messages.some((each) => each?.method === "tools/call");
  const token = /^Bearer (.+)$/i.exec(authorization)?.[1];
  return !calls || (!!token && isMemberToken(token));
}

function isFromConnect(body = "", header = "") {
  const apiKey = process.env.CONNECT_API_KEY;
  if (!apiKey) return void console.error("CONNECT_API_KEY is not set");
  const hmac = (key = "", text = "") =>
    createHmac("sha256", key).update(text).digest("hex");
  const keyHash = createHash("sha256").update(apiKey).digest("hex");
  const key = hmac(keyHash, "connect-mcp-signature-v1");
  const fields = header.split(",").map((field) => field.trim());
  const time = fields.find((field) => /^t=\\d+$/.test(field))?.slice(2);
  if (!time || Math.abs(Date.now() / 1000 - +time) > 300) return false;
  const wanted = Buffer.from(\`v1=\${hmac(key, \`\${time}.\${body}\`)}\`);
  return fields
    .map((field) => Buffer.from(field))
    .filter((field) => field.length === wanted.length)
    .some((field) => timingSafeEqual(field, wanted));
}

const isAdmitted = async (body = "", headers = Object()) =>
  isFromConnect(body, headers["connect-signature"]) &&
  mayRun(body, headers.authorization).catch(console.error);`);

/** Connect's fix on any JavaScript framework. `wiring` puts isAdmitted on Connect's path. */
export const guardWith = (...wiring: string[]): string =>
  steps(`${introduceGuard("mayRun")} At the top of the file, add:`, CHECKS, ...wiring, RUN_AGAIN);
