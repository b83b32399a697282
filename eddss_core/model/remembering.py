"""Results that are kept for as long as the forecast that they are about."""

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(function: Function) -> Function:
    """Keep the last few results for each forecast, the first argument. Callers must not change them.

    A result that refers to its forecast would keep both alive for good.
    """
    caches: weakref.WeakKeyDictionary[Any, Callable[..., Any]] = weakref.WeakKeyDictionary()

    @wraps(function)
    def recall(forecast: Any, *settings: Any) -> Any:
        if forecast not in caches:
            alive = weakref.ref(forecast)
            caches[forecast] = lru_cache(maxsize=3)(lambda *given: function(alive(), *given))
        return caches[forecast](*settings)

    return cast(Function, recall)
