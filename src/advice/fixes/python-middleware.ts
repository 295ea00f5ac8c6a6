import { code, introduceGuard, steps } from "./compose.ts";

export const ACCEPT_JSON = steps(
  "The server demands an Accept header in every mode. Above the line that starts it, add:",
  code(`
from starlette.datastructures import MutableHeaders


def accept_json(app):
    async def wrapped(scope, receive, send):
        if scope["type"] == "http":
            headers = MutableHeaders(scope=scope)
            headers["accept"] = "application/json, text/event-stream"
        await app(scope, receive, send)

    return wrapped`),
);

export const CONNECT_GUARD = steps(
  `${introduceGuard("may_run")} Above the lines that build or start the server, add:`,
  code(`
import hashlib, hmac, json, logging, os, re, time

from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import Response


# Replace this with your own lookup of a member's session token.
async def is_member_token(token):
    return token == os.environ.get("CONNECT_MEMBER_TOKEN")


async def may_run(body, authorization):
    parsed = json.loads(body or "{}")
    messages = parsed if isinstance(parsed, list) else [parsed]
    if all(each.get("method") != "tools/call" for each in messages):
        return True
    bearer = re.fullmatch(r"(?i)Bearer (.+)", authorization)
    return bearer and await is_member_token(bearer[1])


def is_from_connect(body, header):
    def sign(key, data):
        return hmac.new(key.encode(), data, "sha256").hexdigest()

    if not (api_key := os.environ.get("CONNECT_API_KEY")):
        logging.error("CONNECT_API_KEY is not set")
        return False
    key_hash = hashlib.sha256(api_key.encode()).hexdigest()
    key = sign(key_hash, b"connect-mcp-signature-v1")
    sent = re.search(r"(?:^|,) *t=([0-9]{1,12}) *(?:,|$)", header)
    if not sent or abs(time.time() - int(sent[1])) > 300:
        return False
    wanted = f"v1={sign(key, sent[1].encode() + b'.' + body)}".encode()
    fields = (field.strip().encode() for field in header.split(","))
    return any(hmac.compare_digest(field, wanted) for field in fields)


class ConnectGuard(BaseHTTPMiddleware):
    async def dispatch(self, request, call_next):
        if request.scope["path"] == "/api/mcp":
            body, header = await request.body(), request.headers.get
            if not (
                is_from_connect(body, header("connect-signature", ""))
                and await may_run(body, header("authorization", ""))
            ):
                return Response("Unauthorized", 401)
            request.scope["path"] = "/mcp"
        return await call_next(request)`),
);
