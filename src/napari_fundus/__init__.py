"""Find, correct and measure the blood vessels in photographs of the retina.

The public names are listed in __init__.pyi. Each loads its module when it is first used.
"""

import lazy_loader

from ._version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
