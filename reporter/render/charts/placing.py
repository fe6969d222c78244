"""Finding a free spot for each label, beside what it names. Everything is in points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # n x 2
DIRECTIONS = np.array([(0, 1), (1, 1), (1, 0), (-1, 1), (0, -1), (1, -1), (-1, 0), (-1, -1)], dtype=float)
CORNERS = 1.5 * DIRECTIONS * np.abs(DIRECTIONS[:, ::-1])  # a diagonal gap looks wider than it is
GAPS = (3.5, 9.0, 17.0)
ANCHORS = 17


class Box(NamedTuple):
    centre: Points
    half: Points


def trace(points: Points, size: Points) -> Points:
    """A line as close, even dots, within the plot."""
    points = np.clip(points[np.isfinite(points).all(axis=1)], -3 * size, 4 * size)
    if len(points) < 2:
        return points
    along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    steps = np.linspace(0, along[-1], int(min(along[-1] / 2, 1500)) + 2)
    dots = np.column_stack([np.interp(steps, along, points[:, axis]) for axis in (0, 1)])
    return dots[((dots >= -0.5) & (dots <= size + 0.5)).all(axis=1)]


def place(half: Points, own: Points, others: Points, taken: list[Box], size: Points) -> Box:
    """The box that covers least, stays inside, and is nearer to its own line than to another."""
    spots = np.linspace(0.08, 0.92, ANCHORS if len(own) > 1 else 1)
    anchors = own[(spots * (len(own) - 1)).round().astype(int)]
    offsets = np.concatenate([DIRECTIONS * (half + gap) - CORNERS for gap in GAPS])
    centres = (anchors[:, None] + offsets).reshape(-1, 2)

    def clearance(dots: Points) -> Points:
        if not len(dots):
            return np.full(len(centres), np.inf)
        across, up = (
            np.maximum(np.abs(centres[:, axis, None] - dots[:, axis]) - half[axis], 0) for axis in (0, 1)
        )
        return np.asarray(np.sqrt((across * across + up * up).min(axis=1)))

    to_own, to_others = clearance(own), clearance(others)
    outside = np.maximum(half + 1.5 - centres, 0) + np.maximum(centres + half - size - (6, 7), 0)
    cost = (
        200 * outside.sum(axis=1)
        + 0.8 * to_own
        + 12 * np.maximum(3 - to_own, 0)
        + 14 * np.maximum(3 - to_others, 0)
    )
    cost += 1.6 * np.maximum(8 - to_others, 0) + 2 * np.repeat(np.abs(spots - 0.5), len(offsets))
    for box in taken:
        cost += 300 * (np.abs(centres - box.centre) < half + box.half + (3, 1)).all(axis=1)
    return Box(centres[cost.argmin()], half)


def leader(box: Box, own: Points, others: Points) -> Points | None:
    """A line from a label to what it names, where another line is about as near or the gap is wide."""

    def gaps(dots: Points) -> Points:
        return np.asarray(np.hypot(*np.maximum(np.abs(dots - box.centre) - box.half, 0).T))

    nearest = gaps(own).argmin()
    gap = gaps(own)[nearest]
    if gap < 6 or (gap < 10 and gaps(others).min(initial=np.inf) > 1.5 * gap):
        return None
    return np.array(
        [np.clip(own[nearest], box.centre - box.half - 1, box.centre + box.half + 1), own[nearest]]
    )
