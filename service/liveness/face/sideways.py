"""Whether a camera is mounted sideways or upside down."""

from liveness.face.sighting import Sighting

IN_A_ROW = 2


class Turning:
    def __init__(self) -> None:
        self._sideways = 0

    def has_found(self, seen: Sighting | None) -> bool:
        """True once, at the second sideways face in a row, and not again until an upright one has come."""
        if seen and seen.face.lies_sideways:
            self._sideways += 1
            return self._sideways == IN_A_ROW
        if seen or self._sideways < IN_A_ROW:
            self._sideways = 0
        return False
