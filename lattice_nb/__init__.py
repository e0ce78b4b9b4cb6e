"""See how a language model organises concepts. The names in __init__.pyi are imported on first use."""

__version__ = "0.1.0"

import importlib

import lazy_loader

# `taxonomy` is a function and a folder. Python binds a folder's name on its first import, so that is got over with here.
importlib.import_module(".taxonomy", __name__)
del globals()["taxonomy"]

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
