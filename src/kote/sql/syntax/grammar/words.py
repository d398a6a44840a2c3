"""Names, keywords and lists, as strictly as DuckDB reads them."""

import re
from collections.abc import Callable
from typing import NoReturn, TypeVar

from sqlglot import ParseError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from kote.errors import ParserException

T = TypeVar("T")

RESERVED = frozenset(
    """all analyse analyze and any array as asc asymmetric both case cast check collate column
    constraint create default deferrable desc describe distinct do else end except false fetch for
    foreign from group having in initially intersect into lambda lateral leading limit not null
    offset on only or order pivot placing primary qualify references returning select show some
    summarize symmetric table then to trailing true union unique unpivot using variadic when where
    window with""".split()  # noqa: SIM905
)
ONLY_FUNCTIONS = frozenset(
    """anti asof at by cross full glob ilike inner is isnull join left like natural notnull outer
    positional right semi similar tablesample""".split()  # noqa: SIM905
)
"""These may name a function, but not a column."""

STRINGS = frozenset(
    {TokenType.STRING, TokenType.BYTE_STRING, TokenType.HEREDOC_STRING, TokenType.NATIONAL_STRING}
)
_NOT_WORDS = STRINGS | {TokenType.IDENTIFIER, TokenType.NUMBER}
_CONTEXT = 60
_QUOTED = re.compile(r"""(')([^']*)('?)|(")([^"]*)("?)""")


def without_secrets(sql: str) -> str:
    """Beside a URL or a database's address, any quoted text may be a password or a key."""

    def masked(quoted: re.Match[str]) -> str:
        opening, text, closing = (part for part in quoted.groups() if part is not None)
        is_name = opening == '"' and "://" not in text
        return quoted[0] if is_name else opening + re.sub(".", "*", text) + closing

    return _QUOTED.sub(masked, sql) if "://" in sql or "postgresql" in sql.lower() else sql


def syntax_error(sql: str, offset: int, problem: str) -> ParserException:
    """The error with its line, and a mark under `offset`."""
    sql = without_secrets(sql)
    start = sql.rfind("\n", 0, offset) + 1
    number = sql.count("\n", 0, offset) + 1
    before = sql[max(start, offset - _CONTEXT) : offset].replace("\t", " ")
    shown = f"LINE {number}: {'...' * (offset - start > _CONTEXT)}{before}"
    rest = sql[offset : offset + _CONTEXT].partition("\n")[0]
    return ParserException(
        f"Parser Error: {problem} (line {number}, column {offset - start + 1})\n\n"
        f"{shown}{rest}\n{' ' * len(shown)}^"
    )


class Words(Parser):
    def raise_error(self, message: str, token: Token | None = None) -> None:
        """sqlglot backtracks on its own kind of error, so ours travels as that one's cause."""
        raise ParseError(message) from self._error("", token or self._curr)

    def _fail(self, expected: str = "") -> NoReturn:
        raise self._error(expected and f": expected {expected}", self._curr)

    def _error(self, detail: str, token: Token) -> ParserException:
        if not token:
            end = self._tokens[-1].end + 1
            return syntax_error(self.sql, end, f"syntax error at end of input{detail}")
        near = without_secrets(self.sql)[token.start : token.end + 1][:_CONTEXT]
        return syntax_error(self.sql, token.start, f'syntax error at or near "{near}"{detail}')

    def _spelling(self) -> str:
        return self.sql[self._curr.start : self._curr.end + 1]

    def _word(self, ahead: int = 0) -> str:
        """A keyword, a bare name or a symbol in lower case. Quoted text and numbers give ""."""
        index = self._index + ahead
        if index >= len(self._tokens) or self._tokens[index].token_type in _NOT_WORDS:
            return ""
        return self._tokens[index].text.lower()

    def _accept(self, *words: str) -> bool:
        for ahead, word in enumerate(words):
            if self._word(ahead) != word:
                return False
        self._advance(len(words))
        return True

    def _expect(self, *words: str) -> None:
        if not self._accept(*words):
            self._fail(" ".join(words).upper())

    def _is_name(self, *, even_reserved: bool = False) -> bool:
        if self._curr.token_type == TokenType.IDENTIFIER:
            return True
        word = self._word()
        is_word = word.replace("$", "_").isidentifier() or not word.isascii()
        return is_word and (even_reserved or not (word in RESERVED or word in ONLY_FUNCTIONS))

    def _name(self, *, even_reserved: bool = False) -> str:
        if not self._is_name(even_reserved=even_reserved):
            self._fail("a name")
        is_quoted = self._curr.token_type == TokenType.IDENTIFIER
        name = self._curr.text if is_quoted else self._spelling()
        self._advance()
        return name

    def _string(self) -> str:
        if not self._match_set(STRINGS):
            self._fail("a string")
        return self._prev.text

    def _label(self) -> str:
        """What follows AS."""
        is_text = self._curr.token_type in STRINGS
        return self._string() if is_text else self._name(even_reserved=True)

    def _whole_number(self) -> int:
        if self._curr.token_type != TokenType.NUMBER or not self._curr.text.isdigit():
            self._fail("a whole number")
        self._advance()
        return int(self._prev.text)

    def _until(self, closing: str, member: Callable[[], T]) -> tuple[T, ...]:
        """Members between commas, and then `closing`. A last comma is allowed."""
        members = []
        while not self._accept(closing):
            members.append(member())
            if not self._accept(",") and self._word() != closing:
                self._fail(f'"," or "{closing}"')
        return tuple(members)

    def _parse_csv(
        self, parse_method: Callable[[], T | None], sep: TokenType = TokenType.COMMA
    ) -> list[T]:
        """sqlglot's own skips empty members, as in `select a,, b`."""
        members = []
        while (member := parse_method()) is not None:
            members.append(member)
            if not self._match(sep):
                return members
        if self._curr.token_type == sep:
            self.raise_error("Expected an expression")
        return members
