"""A NATS operator, account and user, made as NATS documents its keys and JWTs."""
import base64
import binascii
import ctypes
import ctypes.util
import json
import os

SODIUM = ctypes.CDLL(ctypes.util.find_library("sodium"))
OPERATOR, ACCOUNT, USER, SEED = (ord(letter) - ord("A") << 3 for letter in "OAUS")


def encode(raw):
    checked = raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")
    return base64.b32encode(checked).decode().rstrip("=")


def url64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")


class Key:
    def __init__(self, kind):
        seed, public = os.urandom(32), ctypes.create_string_buffer(32)
        self._secret = ctypes.create_string_buffer(64)
        SODIUM.crypto_sign_seed_keypair(public, self._secret, seed)
        self.public = encode(bytes([kind]) + public.raw)
        self.seed = encode(bytes([SEED | kind >> 5, (kind & 31) << 3]) + seed)

    def issue_jwt(self, subject, kind, **claims):
        parts = ({"typ": "JWT", "alg": "ed25519-nkey"},
                 {"iss": self.public, "sub": subject.public,
                  "nats": {"type": kind, "version": 2, **claims}})
        signed = b".".join(url64(json.dumps(part).encode()) for part in parts)
        signature = ctypes.create_string_buffer(64)
        SODIUM.crypto_sign_detached(signature, None, signed, ctypes.c_ulonglong(len(signed)),
                                    self._secret)
        return (signed + b"." + url64(signature.raw)).decode()


def config_and_creds():
    """Returns a nats-server config, and the creds file of its only user."""
    operator, system, account, user = map(Key, (OPERATOR, ACCOUNT, ACCOUNT, USER))
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = {**unlimited, "conn": -1, "disk_storage": -1, "streams": -1, "consumer": -1}
    accounts = {system.public: operator.issue_jwt(system, "account"),
                account.public: operator.issue_jwt(account, "account", limits=limits)}
    config = (f'operator: "{operator.issue_jwt(operator, "operator")}"\nresolver: MEMORY\n'
              f"system_account: {system.public}\nresolver_preload: {json.dumps(accounts)}")
    blocks = {"NATS USER JWT": account.issue_jwt(user, "user", **unlimited),
              "USER NKEY SEED": user.seed}
    return config, "".join(f"-----BEGIN {name}-----\n{text}\n------END {name}------\n"
                           for name, text in blocks.items())
