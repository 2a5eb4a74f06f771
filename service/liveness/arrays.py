"""Array names used across the package. Docstrings give shapes."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

Image: TypeAlias = NDArray[Any]
"""uint8 pixels of shape (height, width, 3), in RGB order."""
