"""`storage_options`, in the spelling of s3fs, and AWS's own settings, as a botocore client."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import botocore.session
from botocore import UNSIGNED
from botocore.config import Config

from kote.settings import options

_CLIENT_KEYWORDS = {
    "key": "aws_access_key_id",
    "username": "aws_access_key_id",
    "secret": "aws_secret_access_key",
    "password": "aws_secret_access_key",
    "token": "aws_session_token",
    "endpoint_url": "endpoint_url",
    "use_ssl": "use_ssl",
}
# These tune caches that s3fs has and kote has not.
_WITHOUT_EFFECT = (
    "default_block_size",
    "default_cache_type",
    "default_fill_cache",
    "listings_expiry_time",
    "skip_instance_cache",
    "use_listings_cache",
)
KNOWN_OPTIONS = frozenset(
    {*_CLIENT_KEYWORDS, *_WITHOUT_EFFECT, "anon", "client_kwargs", "config_kwargs", "profile"}
)
_MAX_ACCOUNTS = 16


class Account(NamedTuple):
    client: Any
    credentials: Any
    """None for anonymous requests."""
    trust: bool | str
    bucket_urls: dict[str, str]

    def __repr__(self) -> str:
        return f"Account({self.client.meta.endpoint_url})"

    def url_of(self, bucket: str) -> str:
        """What the client would put before a key."""
        if bucket not in self.bucket_urls:
            try:
                self.client.head_object(Bucket=bucket, Key="k")
            except _Resolved as resolved:
                self.bucket_urls[bucket] = resolved.args[0].removesuffix("k")
        return self.bucket_urls[bucket]


class _Resolved(Exception):
    """Stops a request that was begun only to learn its URL."""


def _stop_at_url(params: dict[str, Any], **_: object) -> None:
    raise _Resolved(params["url"])


_accounts: dict[object, Account] = {}


def account_for(given: Mapping[str, Any], region: str | None) -> Account:
    """A client takes long to make, so it is kept for as long as the settings stay the same."""
    variables = sorted(item for item in os.environ.items() if item[0].startswith("AWS_"))
    patience = options.request_timeout, options.request_retries
    key = os.getpid(), repr(given), region, *variables, patience
    if (account := _accounts.get(key)) is None:
        if len(_accounts) >= _MAX_ACCOUNTS:
            forget_accounts()
        account = _accounts[key] = _new_account(given, region)
    return account


def forget_accounts() -> None:
    """The next client reads AWS's files again."""
    _accounts.clear()


def _new_account(given: Mapping[str, Any], region: str | None) -> Account:
    keywords = dict(given.get("client_kwargs") or {})
    for name, keyword in _CLIENT_KEYWORDS.items():
        if given.get(name) is not None:
            keywords[keyword] = given[name]
    tuning = dict(given.get("config_kwargs") or {})
    # botocore reads only AWS_DEFAULT_REGION, and most other tools prefer this.
    named = keywords.get("region_name") or tuning.get("region_name") or os.environ.get("AWS_REGION")
    keywords["region_name"] = region or named or None

    session = botocore.session.Session(profile=given.get("profile"))
    # Parsing the dates takes most of a listing's time, and nothing reads them.
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    keys = [keywords.get(f"aws_{name}") for name in ("access_key_id", "secret_access_key")]
    if all(keys):
        session.set_credentials(*keys, keywords.get("aws_session_token"))
    is_anonymous = given.get("anon") or tuning.get("signature_version") is UNSIGNED
    credentials = None if is_anonymous else session.get_credentials()
    defaults = {
        "connect_timeout": options.request_timeout,
        "read_timeout": options.request_timeout,
        "retries": {"mode": "standard", "max_attempts": options.request_retries},
        "max_pool_connections": 16,
    }
    signing = {"signature_version": UNSIGNED} if credentials is None else {}
    client = session.create_client("s3", config=Config(**defaults | tuning | signing), **keywords)
    client.meta.events.register("before-call.s3.HeadObject", _stop_at_url)
    trust = keywords.get("verify", True)
    if trust in (None, True):
        trust = session.get_config_variable("ca_bundle") or True
    return Account(client, credentials, trust, {})
