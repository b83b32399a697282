"""A mock OpenID provider on loopback. It vouches for whatever `Provider.identity` holds."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(auto_kid=True)
        self.identity, self.codes = {}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        asked = dict(parse_qsl(address.query))
        if address.path == "/authorize":
            code, now = secrets.token_hex(), int(time.time())
            token = {
                "iss": provider.url,
                "sub": "someone",
                "aud": asked["client_id"],
                "nonce": asked["nonce"],
            }
            provider.codes[code] = token | {"iat": now, "exp": now + 3600} | provider.identity
            back = urlencode({"code": code, "state": asked["state"]})
            self.answer({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        elif address.path == "/keys":
            self.answer({"keys": [provider.key.as_dict(private=False)]})
        else:
            paths = {"issuer": "", "authorization_endpoint": "/authorize", "token_endpoint": "/token"}
            self.answer({name: provider.url + path for name, path in (paths | {"jwks_uri": "/keys"}).items()})

    def do_POST(self):
        provider, form = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        claims = provider.codes.pop(dict(parse_qsl(form))["code"])
        signed = jwt.encode({"alg": "RS256", "kid": provider.key.kid}, claims, provider.key)
        self.answer({"id_token": signed, "access_token": "unused", "token_type": "Bearer"})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@contextmanager
def providing():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()
