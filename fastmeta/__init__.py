"""Find metaphors and idioms in very large text collections. Each name loads its module when it is first used."""

import os

import lazy_loader

__version__ = "0.1.0"

# Python that is started in a checkout finds this folder first, and there kernels/ and data/ lie beside it.
if not os.path.isdir(os.path.join(__path__[0], "kernels")):
    __path__.append(os.path.dirname(__path__[0]))

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
