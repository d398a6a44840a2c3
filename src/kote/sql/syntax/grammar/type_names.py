"""Types, with the names that they were given."""

from sqlglot import exp

from kote.messages import refuse
from kote.sql.syntax.grammar.words import Words
from kote.sql.syntax.nesting import MAX_NESTING, too_deep
from kote.sql.syntax.nodes import TypeName
from kote.sql.syntax.trees import Parsed

_SHORT_NAMES = {
    "double precision": "double",
    "char varying": "varchar",
    "character varying": "varchar",
}


class TypeNames(Words):
    def _parse_types(self, *_: object, schema: bool = False, **__: object) -> exp.Expr | None:
        """Only a column's definition still asks sqlglot for a type."""
        return Parsed(this=self._type_name()) if schema and self._starts_type() else None

    def _starts_type(self) -> bool:
        return self._is_name() or self._word().endswith((" precision", " varying"))

    def _type_name(self, depth: int = 0) -> TypeName:
        named = self._element_type(depth)
        while self._word() == "[":
            if (depth := depth + 1) > MAX_NESTING:
                raise too_deep()
            self._advance()
            if self._accept("]"):
                named = TypeName("list", members=(named,))
            else:
                named = TypeName("array", (self._whole_number(),), (named,))
                self._expect("]")
        return named

    def _element_type(self, depth: int) -> TypeName:
        if depth > MAX_NESTING:
            raise too_deep()
        if not self._starts_type():
            self._fail("a type")
        name = self._curr.text.lower()
        self._advance()
        if name in ("map", "union"):
            refuse(f"the type {name.upper()}")
        if name in ("struct", "row") and self._accept("("):
            fields = self._until(")", lambda: (self._name(), self._type_name(depth + 1)))
            if not fields:
                self._fail("a field")
            names, members = zip(*fields, strict=True)
            return TypeName("struct", members=members, names=names)
        if name == "enum" and self._accept("("):
            return TypeName("enum", names=self._until(")", self._string))
        numbers = self._until(")", self._whole_number) if self._accept("(") else ()
        if self._accept("with", "time", "zone"):
            name += "tz"
        self._accept("without", "time", "zone")
        return TypeName(_SHORT_NAMES.get(name, name), numbers)
