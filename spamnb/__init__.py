"""A naive Bayes spam filter. docs/api.md describes the names below."""

__version__ = "0.2.0"

# Every delivery imports this file, so it imports nothing, not even `typing`, until a name is used.
TYPE_CHECKING = False
_HOMES = {
    "spamnb.api": ("Model", "open_model", "train", "vectorize"),
    "spamnb.errors": ("SpamnbError",),
    "spamnb.scoring.explanation": ("Explanation",),
    "spamnb.stores.texts.wrapping": ("text_message",),
    "spamnb.training.token_tables": ("TokenTables",),
    "spamnb.training.vectors": ("Vectors",),
    "spamnb.scoring.verdict": ("Verdict",),
}
__all__ = [
    "Explanation",
    "Model",
    "SpamnbError",
    "TokenTables",
    "Vectors",
    "Verdict",
    "open_model",
    "text_message",
    "train",
    "vectorize",
]

if TYPE_CHECKING:
    from spamnb.api import Model, open_model, train, vectorize
    from spamnb.errors import SpamnbError
    from spamnb.scoring.explanation import Explanation
    from spamnb.scoring.verdict import Verdict
    from spamnb.stores.texts.wrapping import text_message
    from spamnb.training.token_tables import TokenTables
    from spamnb.training.vectors import Vectors
else:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                from importlib import import_module

                return getattr(import_module(home), name)
        raise AttributeError(f"module 'spamnb' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
