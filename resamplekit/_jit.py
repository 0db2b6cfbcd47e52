"""Numba settings for every kernel. Import this from ``_kernels`` modules only: Numba is slow to load.

A kernel may call kernels of its own file only, because Numba's cache does not notice that a
callee in another file has changed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def jit(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, without the GIL, and with NumPy's rules for 0/0."""
    compile_ = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_(cache=True)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return compile_()(function)


# Sums may be reordered, so that they vectorize; NaN and infinity keep their meaning.
jit_sums = partial(jit, fastmath={"reassoc", "contract"})
