import { code, steps } from "./compose.ts";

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

export const REQUIRE_SIGNATURE = steps(
  "This middleware reads the raw body, verifies it and hands it on. Above the line that starts the server, add:",
  code(`
import hashlib
import hmac
import os
import re
import time

from starlette.middleware.base import BaseHTTPMiddleware
from starlette.responses import Response


def is_from_connect(body, header):
    def sign(key, data):
        return hmac.new(key.encode(), data, "sha256").hexdigest()

    key_hash = hashlib.sha256(os.environ["CONNECT_API_KEY"].encode())
    key = sign(key_hash.hexdigest(), b"connect-mcp-signature-v1")
    sent = re.search(r"(?:^|,) *t=([0-9]{1,12}) *(?:,|$)", header)
    if not sent or abs(time.time() - int(sent[1])) > 300:
        return False
    wanted = f"v1={sign(key, sent[1].encode() + b'.' + body)}".encode()
    fields = (field.strip().encode() for field in header.split(","))
    return any(hmac.compare_digest(field, wanted) for field in fields)


class RequireSignature(BaseHTTPMiddleware):
    async def dispatch(self, request, call_next):
        if request.scope["path"] == "/api/mcp":
            header = request.headers.get("connect-signature", "")
            if not is_from_connect(await request.body(), header):
                return Response("Unauthorized", 401)
        return await call_next(request)`),
);
