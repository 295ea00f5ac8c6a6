import { code, SERVE_SIGNED_PATH, steps } from "./compose.ts";

export const VERIFIER = steps(
  "At the top of your server's file, add:",
  code(`
import { createHash, createHmac, timingSafeEqual } from "node:crypto";

function isFromConnect(body = "", header = "") {
  const apiKey = process.env.CONNECT_API_KEY;
  if (!apiKey) throw new Error("CONNECT_API_KEY is not set");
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
}`),
);

export const HONO_GUARD = code(`
app.use("/api/mcp", async (c, next) => {
  const signature = c.req.header("connect-signature");
  if (isFromConnect(await c.req.text(), signature)) return next();
  return c.text("Unauthorized", 401);
});`);

const EXPRESS_SIGNATURE = steps(
  VERIFIER,
  "Unless you already import it, also:",
  code(`import express from "express";`),
  "express.json() and createMcpExpressApp() use up the signed text, so verify in front of them. Just before app.listen, add this, and call front.listen instead:",
  code(`
const front = express();
const asText = express.text({ type: "*/*" });
front.use("/api/mcp", asText, (req, res, next) => {
  if (!isFromConnect(req.body, req.get("connect-signature"))) {
    return void res.sendStatus(401);
  }
  if (req.body) req.body = JSON.parse(req.body);
  next();
});
front.use(app);`),
  SERVE_SIGNED_PATH,
);

const FETCH_SIGNATURE = steps(
  VERIFIER,
  "Start the function that serves Connect's path with this. It needs the body as it was sent: where you have Node's req and no Request, read the text from req before any JSON parser does.",
  code(`
const body = await request.clone().text();
const signature = request.headers.get("connect-signature") ?? "";
if (!isFromConnect(body, signature)) {
  return new Response("Unauthorized", { status: 401 });
}`),
  SERVE_SIGNED_PATH,
);

const EXPRESS_HOST = steps(
  "createMcpExpressApp() accepts only localhost by default. Replace that call with this, and set PUBLIC_HOST to your public host name:",
  code(`
const publicHost = process.env.PUBLIC_HOST ?? "mcp.example.com";
const app = createMcpExpressApp({
  allowedHosts: [publicHost, "localhost", "127.0.0.1"],
});`),
);

/** The fixes that depend on the web server under the official SDK, not on the SDK's version. */
export const webServerFixes = (onExpress: boolean) =>
  onExpress
    ? { signature: EXPRESS_SIGNATURE, "host-allowed": EXPRESS_HOST }
    : { signature: FETCH_SIGNATURE };
