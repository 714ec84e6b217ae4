"""Simulators, neighbor search and estimators, compiled with Numba.

Everything here draws real points, finds real neighbors and counts. Nothing uses a closed form.
"""

import lazy_loader

# The public names are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
