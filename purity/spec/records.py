"""What the public records share: they open from an older pickle, and `show` prints them."""

from collections.abc import Mapping
from functools import singledispatch
from types import MappingProxyType
from typing import Any, cast

from attrs import fields

# Marks a field that format 1 lacks. A file holds it only when it is set.
LATER: Mapping[str, bool] = MappingProxyType({"later": True})


class Saved:
    """A record that a pickle from an earlier release opens as. Later fields take their defaults."""

    __slots__ = ()

    def __getstate__(self) -> dict[str, object]:
        return {f.name: getattr(self, f.name) for f in fields(cast("Any", type(self)))}

    def __setstate__(self, state: Mapping[str, object]) -> None:
        for f in fields(cast("Any", type(self))):
            object.__setattr__(self, f.name, state.get(f.name, f.default))


@singledispatch
def shown(record: object) -> str:
    """A record as text. `spec` knows nothing of printing, so `purity.show` registers each form.

    >>> shown(purity.fit(weather)).splitlines()[0]
    'outlook = sunny'
    """
    return repr(record)


@singledispatch
def shown_in_notebook(record: object) -> dict[str, str]:
    """The same for Jupyter, by media type.

    >>> "text/plain" in shown_in_notebook(purity.fit(weather))
    True
    """
    return {"text/plain": shown(record)}
