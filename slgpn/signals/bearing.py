"""A rolling bearing's fault orders."""

import math
from dataclasses import dataclass
from typing import Self

from slgpn.errors import InvalidInput

MAX_ORDER = 1000.0


@dataclass(frozen=True)
class Bearing:
    """Fault frequencies in multiples of the shaft speed, not in Hz.

    `bsf` is the ball's spin. A ball defect meets both races, so it shows at twice that.
    """

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        if not all(0 < order <= MAX_ORDER for order in (self.bpfo, self.bpfi, self.bsf, self.ftf)):
            raise InvalidInput(
                f"bpfo, bpfi, bsf and ftf must be above 0 and at most {MAX_ORDER:g} shaft orders.",
                field="bearing",
            )
        if self.ftf >= 1:
            raise InvalidInput(
                f"ftf is {self.ftf:g}, but a cage turns slower than its shaft. Give the four "
                "values in shaft orders: divide frequencies in Hz by the shaft's turns a second.",
                field="bearing",
            )

    @classmethod
    def from_geometry(
        cls,
        *,
        elements: int,
        element_diameter: float,
        pitch_diameter: float,
        contact_angle: float = 0.0,
    ) -> Self:
        """The orders with a fixed outer ring. Diameters share any unit; the angle is in degrees."""
        if elements < 2 or not 0 < element_diameter < pitch_diameter:
            raise InvalidInput(
                "A bearing has at least 2 elements, with element_diameter above 0 and below "
                "pitch_diameter.",
                field="bearing",
            )
        if not 0 <= contact_angle <= 90:
            raise InvalidInput("contact_angle must be from 0 to 90 degrees.", field="bearing")
        ratio = element_diameter / pitch_diameter * math.cos(math.radians(contact_angle))
        return cls(
            bpfo=elements / 2 * (1 - ratio),
            bpfi=elements / 2 * (1 + ratio),
            bsf=pitch_diameter / (2 * element_diameter) * (1 - ratio**2),
            ftf=(1 - ratio) / 2,
        )
