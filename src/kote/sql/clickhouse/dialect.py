"""sqlglot's ClickHouse parser under our grammar. A function's name stays as it was written."""

import functools
from dataclasses import replace
from typing import Any, NamedTuple

from sqlglot import TokenError, exp
from sqlglot.dialects.clickhouse import ClickHouse
from sqlglot.parsers.clickhouse import ClickHouseParser
from sqlglot.tokenizer_core import Token, TokenType

from kote.errors import ParserException
from kote.messages import refuse
from kote.sql.syntax.dialect import mended, parse
from kote.sql.syntax.grammar.commands import Commands
from kote.sql.syntax.nodes import Call, Describe, Expression, Item, Query, Select, TypeName
from kote.sql.syntax.trees import Parsed

PARAMETER = "parameter"
"""The name of each argument that came in parentheses of its own, as in `quantile(0.9)(x)`."""

NAMED_VALUE = ""
"""The name of the common table that stands for `WITH value AS name`."""

_RESERVED_FUNCTIONS = ("and", "any", "array", "extract", "or", "position")
_JOIN_KINDS = ("", "INNER", "OUTER", "CROSS", "SEMI", "ANTI")
_WRITING = (TokenType.CREATE, TokenType.INSERT, TokenType.ALTER)
_NO_QUERY = "in ClickHouse's dialect, anything but one SELECT"


class KoteClickHouse(ClickHouse):
    SUPPORTS_VALUES_DEFAULT = False

    class Tokenizer(ClickHouse.Tokenizer):
        KEYWORDS = mended(ClickHouse.Tokenizer.KEYWORDS)
        COMMANDS = set()  # noqa: RUF012

    class Parser(Commands, ClickHouseParser):
        def _primary(self) -> Expression | None:
            is_call = self._word(1) == "(" and self._word(3) != "from"
            if is_call and self._word() in _RESERVED_FUNCTIONS:
                return self._call(self._name(even_reserved=True).lower())
            return super()._primary()

        def _call(self, name: str, *receiver: Expression) -> Call:
            written = self._prev.text
            call = super()._call(name, *receiver)
            if self._word() == "(":
                parameters, call = call.arguments, super()._call(name)
                names = (*[None] * len(call.arguments), *[PARAMETER] * len(parameters))
                call = replace(call, arguments=call.arguments + parameters, names=names)
            return replace(call, name=written)

        def _element_type(self, depth: int) -> TypeName:
            wrapper = self._word()
            if wrapper not in ("nullable", "lowcardinality", "array") or self._word(1) != "(":
                written = self._curr.text
                return replace(super()._element_type(depth), names=(written,))
            self._advance(2)
            inner = self._type_name(depth + 1)
            self._expect(")")
            return inner if wrapper == "lowcardinality" else TypeName(wrapper, members=(inner,))

        def _parse_cte(self) -> exp.CTE:
            if self._word(1) == "as" and self._word(2) == "(":
                name = self._name()
                self._advance()
                query = self._subquery("scalar").query
            else:
                value = self._required()
                self._expect("as")
                name, query = NAMED_VALUE, Query(Select((Item(value, self._name()),)))
            return exp.CTE(
                this=Parsed(this=query), alias=exp.TableAlias(this=exp.Identifier(this=name))
            )

        def _parse_join(self, *arguments: Any, **options: Any) -> exp.Join | None:
            if "array" in (self._word(), self._word(1)) and "join" in map(self._word, (1, 2)):
                refuse("ARRAY JOIN")
            join = super()._parse_join(*arguments, **options)
            if join and (join.method or join.kind not in _JOIN_KINDS):
                refuse(f"{join.method or join.kind} JOIN")
            return join


class Request(NamedTuple):
    query: Query
    format: str
    """Empty unless the query names one."""
    settings: dict[str, str]


@functools.lru_cache(maxsize=256)
def parse_request(sql: str) -> Request:
    try:
        tokens = KoteClickHouse().tokenize(sql)
    except TokenError as error:
        raise ParserException(f"Parser Error: {error.__cause__ or error}") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    if tokens and tokens[0].token_type in _WRITING:
        refuse(_NO_QUERY)
    settings = _take_settings(tokens)
    format = ""
    if len(tokens) > 3 and tokens[-2].token_type == TokenType.FORMAT and tokens[-1].text.isalnum():
        format, tokens = tokens[-1].text, tokens[:-2]
    settings |= _take_settings(tokens)
    script = parse(sql[: tokens[-1].end + 1] if tokens else "", KoteClickHouse)
    if len(script) != 1 or not isinstance(script[0], Query) or isinstance(script[0].body, Describe):
        refuse(_NO_QUERY)
    return Request(script[0], format, settings)


def _take_settings(tokens: list[Token]) -> dict[str, str]:
    """Removes `SETTINGS a = 1, b = 2` from the end."""
    settings = {}
    for end in range(len(tokens), 4, -4):
        before, name, equals, value = tokens[end - 4 : end]
        settings[name.text] = value.text
        if equals.token_type != TokenType.EQ:
            break
        if before.token_type == TokenType.SETTINGS:
            del tokens[end - 4 :]
            return settings
        if before.token_type != TokenType.COMMA:
            break
    return {}
