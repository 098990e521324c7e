"""gRPC without its asyncio half, which is most of its loading time and which a bot's stream does not use."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

__all__ = ["grpc"]


@contextmanager
def _postponed(name: str) -> Iterator[None]:
    """Whoever imports that module meanwhile gets a stand-in, which loads it at first use."""

    def load(attribute: str) -> object:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    stand_in = ModuleType(name)
    vars(stand_in)["__getattr__"] = load
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]


with _postponed("asyncio"), _postponed("grpc.aio"):
    import grpc
