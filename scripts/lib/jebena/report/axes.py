"""From values to places in a chart."""

from __future__ import annotations

import math
from typing import NamedTuple


class Axis(NamedTuple):
    low: float
    high: float
    start: float  # The place of `low`,
    end: float  # and that of `high`.

    def place(self, value: float) -> float:
        """A value beyond the axis lands on its end."""
        fraction = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return self.start + fraction * (self.end - self.start)

    def ticks(self, most: int, least_step: float = 0) -> list[float]:
        """The multiples of 1, 2 or 5 times a power of ten."""
        rough = max((self.high - self.low) / most, least_step)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [step * multiple for multiple in range(first, last + 1)]


def iteration_axis(count: int, start: float, end: float) -> Axis:
    return Axis(0.5, count + 0.5, start, end)


def iteration_ticks(axis: Axis) -> list[int]:
    return [round(tick) for tick in axis.ticks(7, least_step=1)]


def bulk_of(values: list[float]) -> tuple[float, float]:
    """The range without far outliers, which would flatten the rest."""
    ordered = sorted(values)
    margin = len(ordered) // 10
    low, high = ordered[margin], ordered[-1 - margin]
    reach = 4 * (high - low) or math.inf
    near = [value for value in ordered if low - reach <= value <= high + reach]
    return near[0], near[-1]


def padded(low: float, high: float) -> tuple[float, float]:
    room = max(0.06 * (high - low), 5e-3 * abs(high)) or 1
    return low - room, high + room
