"""s3://. botocore lists and writes. It signs reads, and urllib3 sends them: that is quicker."""

import contextlib
import errno
import functools
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, quote, unquote

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import BotoCoreError, ClientError
from urllib3 import BaseHTTPResponse

from kote.sources.redaction import redacted, shown
from kote.sources.remote import connections, workers
from kote.sources.remote.connections import Route
from kote.sources.remote.objects import RemoteObject
from kote.sources.remote.ranges import HttpObject
from kote.sources.remote.s3_accounts import Account, account_for, forget_accounts

_Result = TypeVar("_Result")

# pyarrow's form of URL, which pandas accepts, may have keys and settings.
_URL = re.compile(
    r"\w+://(?:(?P<key>[^/:@]*):(?P<secret>[^@]*)@)?(?P<bucket>[^/?]*)/?(?P<path>.*?)"
    r"(?:\?(?P<query>[\w-]+=.*))?",
    re.DOTALL,
)
_ERROR_CODE = re.compile(rb"<Code>(\w+)</Code>")
_ERROR_BYTES = 4096
# S3 takes one for 15 minutes, and botocore renews temporary keys 10 minutes before they end.
_SIGNATURE_SECONDS = 60
_WRONG_REGION = (301, 307, 400)
_ERRNOS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT}

PART_BYTES = 16 << 20
_MAX_PARTS = 10_000
_UPLOADS_AT_ONCE = 8


def s3_store(url: str, given: Mapping[str, Any]) -> "tuple[S3Store, str]":
    """The bucket, and the key in it."""
    parts = _URL.fullmatch(url)
    if parts is None or not parts["bucket"]:
        raise ValueError(f"{shown(url)} names no bucket")
    settings = dict(parse_qsl(parts["query"] or ""))
    from_url: dict[str, Any] = {}
    if parts["key"]:
        from_url |= {"key": unquote(parts["key"]), "secret": unquote(parts["secret"])}
    if host := settings.get("endpoint_override"):
        scheme = "" if "://" in host else f"{settings.get('scheme', 'https')}://"
        from_url["endpoint_url"] = scheme + host
    if settings.keys() - {"endpoint_override", "scheme", "region"}:
        raise ValueError(
            f"{shown(url)}: its query may set only endpoint_override, scheme and region"
        )
    return S3Store(parts["bucket"], {**from_url, **given}, settings.get("region")), parts["path"]


class _Target(NamedTuple):
    account: Account
    url: str
    route: Route
    region: str
    process: int


class _Signature:
    """One object's. It covers no range, so it serves all requests while it is fresh."""

    _latest: tuple[_Target, float, dict[str, str]] | None = None

    def headers_for(self, target: _Target, url: str) -> dict[str, str]:
        if target.account.credentials is None:
            return {}
        latest, now = self._latest, time.time()
        if latest is None or latest[0] is not target or abs(now - latest[1]) > _SIGNATURE_SECONDS:
            request = AWSRequest("GET", url)
            keys = target.account.credentials.get_frozen_credentials()
            S3SigV4Auth(keys, "s3", target.region).add_auth(request)
            latest = self._latest = target, now, dict(request.headers.items())
        return latest[2]


class S3Store:
    def __init__(self, bucket: str, given: Mapping[str, Any], region: str | None) -> None:
        self._bucket, self._given = bucket, given
        self._known = self._connect(region)

    def name_of(self, key: str) -> str:
        return f"s3://{self._bucket}/{key}"

    def object_at(self, key: str) -> RemoteObject:
        name = self.name_of(key)
        return HttpObject(
            name, functools.partial(self._get, key, _Signature()), functools.partial(_refusal, name)
        )

    def keys(self, prefix: str, *, is_deep: bool) -> list[str]:
        def list_all() -> list[str]:
            depth = {} if is_deep else {"Delimiter": "/"}
            lister = self._target.account.client.get_paginator("list_objects_v2")
            pages = lister.paginate(Bucket=self._bucket, Prefix=prefix, **depth)
            return [entry["Key"] for page in pages for entry in page.get("Contents", ())]

        # A key that ends in a slash only marks a folder.
        return [key for key in self._reporting(prefix, list_all) if not key.endswith("/")]

    def put(self, files: Sequence[tuple[str, str]]) -> None:
        """Each object appears whole or not at all."""
        small = [file for file in files if os.path.getsize(file[0]) <= PART_BYTES]
        for _ in workers.in_order(lambda file: self._put_whole(*file), small, _UPLOADS_AT_ONCE):
            pass
        for path, key in files:
            if os.path.getsize(path) > PART_BYTES:
                self._reporting(key, functools.partial(self._put_in_parts, path, key))

    @property
    def _target(self) -> _Target:
        if self._known.process != os.getpid():
            self._known = self._connect(self._known.region)
        return self._known

    def _connect(self, region: str | None) -> _Target:
        def connect() -> _Target:
            account = account_for(self._given, region)
            url, named = account.url_of(self._bucket), account.client.meta.region_name
            signed_for = "us-east-1" if named == "aws-global" else named
            return _Target(account, url, Route.to(url, account.trust), signed_for, os.getpid())

        return self._reporting("", connect)

    def _get(self, key: str, signature: _Signature, headers: Mapping[str, str]) -> BaseHTTPResponse:
        target = self._target
        response = self._send(target, key, signature, headers)
        region = response.headers.get("x-amz-bucket-region", target.region)
        if response.status in _WRONG_REGION and region != target.region:
            with connections.closing(response):
                self._known = self._connect(region)
            response = self._send(self._known, key, signature, headers)
        return response

    def _send(
        self, target: _Target, key: str, signature: _Signature, headers: Mapping[str, str]
    ) -> BaseHTTPResponse:
        url = target.url + quote(key, safe="/~")
        signed = self._reporting(key, lambda: signature.headers_for(target, url))
        return connections.get(target.route, url, {**signed, **headers})

    def _put_whole(self, path: str, key: str) -> None:
        with open(path, "rb") as file:
            body = file.read()
        put = self._target.account.client.put_object
        self._reporting(key, lambda: put(Bucket=self._bucket, Key=key, Body=body))

    def _put_in_parts(self, path: str, key: str) -> None:
        client, size = self._target.account.client, os.path.getsize(path)
        step = max(PART_BYTES, -(-size // _MAX_PARTS))
        upload = {"Bucket": self._bucket, "Key": key}
        upload["UploadId"] = client.create_multipart_upload(**upload)["UploadId"]

        def put_part(number: int) -> dict[str, object]:
            with open(path, "rb") as file:
                file.seek((number - 1) * step)
                answer = client.upload_part(**upload, PartNumber=number, Body=file.read(step))
            return {"PartNumber": number, "ETag": answer["ETag"]}

        try:
            numbers = range(1, -(-size // step) + 1)
            parts = list(workers.in_order(put_part, numbers, _UPLOADS_AT_ONCE))
            client.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})
        except BaseException:
            with contextlib.suppress(BotoCoreError, ClientError):
                client.abort_multipart_upload(**upload)
            raise

    def _reporting(self, key: str, action: Callable[[], _Result]) -> _Result:
        """botocore's errors may hold keys and signatures, so none is passed on, even as a cause."""
        name = self.name_of(key)
        try:
            return action()
        except ClientError as refused:
            status = refused.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
            error = _error(name, status, refused.response.get("Error", {}).get("Code", ""))
        except (BotoCoreError, ValueError) as failure:
            # Its message for a key that cannot be put in a header has the header.
            has_header = "header" in str(failure).lower()
            reason = "a key is not valid" if has_header else redacted(str(failure))
            error = OSError(f"cannot reach {name}: {reason}")
        raise error


def _refusal(name: str, response: BaseHTTPResponse) -> OSError:
    code = _ERROR_CODE.search(response.read(_ERROR_BYTES))
    return _error(name, response.status, code[1].decode() if code else "")


def _error(name: str, status: int, code: str) -> OSError:
    if status in (400, 401, 403):
        forget_accounts()
    return OSError(_ERRNOS.get(status, errno.EIO), f"S3 answered {status} {code}".strip(), name)
