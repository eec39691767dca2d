"""Finding each feature's tables and routes by the names of its modules."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import marutsuke

_NOT_FEATURES = ("cli", "demo", "engine", "sheets", "web")


def modules_ending_in(suffix: str) -> list[ModuleType]:
    """With "api", that is accounts.api, accounts.session_api, and so on."""
    return [
        import_module(module.name)
        for _, name, is_folder in iter_modules(marutsuke.__path__)
        if is_folder and name not in _NOT_FEATURES
        for module in iter_modules(
            import_module(f"marutsuke.{name}").__path__, f"marutsuke.{name}."
        )
        if module.name.endswith(suffix)
    ]
