"""Methods that are only ever answered by distinct value."""

from typing import NoReturn

from kote.pandas.lowerings.text.accessor import text_method
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Decline


@text_method("casefold", "encode", "normalize", "repeat", "translate", "wrap")
@text_method("index", "rfind", "rindex")
@text_method("get_dummies", "partition", "rpartition", by_category=False)
def without_rule(texts: Texts, *args: object, **kwargs: object) -> NoReturn:
    raise Decline("the engine has no such function")
