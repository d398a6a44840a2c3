"""DuckDB's dialect, and the way from text to statements."""

import functools
import re

from sqlglot import Dialect, ParseError, TokenError
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.parsers.duckdb import DuckDBParser
from sqlglot.tokenizer_core import TokenType

from kote.errors import ParserException
from kote.sql.syntax.grammar.commands import Commands
from kote.sql.syntax.grammar.words import syntax_error
from kote.sql.syntax.nesting import deep_stack, too_deep
from kote.sql.syntax.statement_reading import read_statement
from kote.sql.syntax.statements import Statement

_LONGEST_CACHED = 100_000


def mended(keywords: dict[str, TokenType]) -> dict[str, TokenType]:
    """A tokenizer's keywords, without templates' braces and with every operator as one token."""
    kept = {
        text: kind
        for text, kind in keywords.items()
        if kind != TokenType.COMMAND and not {"{", "}"} & set(text) and text not in ("?::", "??")
    }
    return kept | dict.fromkeys(("<<", ">>", "!~", "!~~", "!~~*"), TokenType.OPERATOR)


class KoteDuckDB(DuckDB):
    SUPPORTS_VALUES_DEFAULT = False  # DEFAULT is an operand.

    class Tokenizer(DuckDB.Tokenizer):
        KEYWORDS = mended(DuckDB.Tokenizer.KEYWORDS)
        COMMANDS = set()  # noqa: RUF012

    class Parser(Commands, DuckDBParser):
        pass


def parse(sql: str, dialect: type[Dialect] = KoteDuckDB) -> tuple[Statement, ...]:
    return (_remembered if len(sql) <= _LONGEST_CACHED else _parse)(sql, dialect)


def _parse(sql: str, dialect: type[Dialect]) -> tuple[Statement, ...]:
    try:
        with deep_stack:
            return tuple(read_statement(tree) for tree in dialect().parse(sql) if tree is not None)
    except RecursionError:
        raise too_deep() from None
    except TokenError as error:
        failure: BaseException = _unreadable(sql, error)
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            raise too_deep() from None
        failure = error.__cause__ or ParserException(f"Parser Error: {error}")
    # sqlglot's own error quotes the statement, which may hold a secret.
    failure.__context__ = None
    raise failure


def _unreadable(sql: str, error: TokenError) -> ParserException:
    """The tokenizer gives the start of an unclosed string only in its message."""
    unclosed = re.fullmatch(r"Missing (.+) from \d+:(\d+)", str(error.__cause__))
    if unclosed:
        return syntax_error(sql, int(unclosed[2]), f"the closing {unclosed[1]} is missing")
    return syntax_error(sql, error.start or 0, "the text from here on cannot be read")


_remembered = functools.lru_cache(maxsize=512)(_parse)
