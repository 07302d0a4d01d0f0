"""Reads a figure's data back from its artists, so that its CSV is exactly what it shows.

An artist is a series if it has a `gid`, which is then the series's name.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

COLUMNS = ["panel", "series", "x", "y", "value"]


def _points(artist: Any) -> np.ndarray:
    """An artist's x and y as an (n, 2) array. For an image, a third column has the values."""
    if isinstance(artist, Line2D):
        return np.asarray(artist.get_xydata())
    if isinstance(artist, Polygon):
        return artist.get_xy()
    if isinstance(artist, PathCollection):
        return np.asarray(artist.get_offsets())
    if isinstance(artist, AxesImage | QuadMesh):
        values = np.asarray(artist.get_array())
        y, x = np.indices(values.shape)
        if isinstance(artist, AxesImage):
            left, right, bottom, top = artist.get_extent()
            x, y = left + (right - left) * x / x.max(), bottom + (top - bottom) * y / y.max()
        return np.stack([x, y, values], -1).reshape(-1, 3)
    return np.concatenate([path.vertices for path in artist.get_paths()])  # bands and bars


def plotted(figure: Figure) -> pd.DataFrame:
    frames = [pd.DataFrame(columns=COLUMNS)]
    for number, axes in enumerate(figure.axes, 1):
        panel = f"{number}: {axes.get_title() or axes.get_ylabel()}".replace("\n", ", ")
        for artist in axes.get_children():
            if artist.get_gid():
                points = _points(artist).astype(float)
                frame = pd.DataFrame(points, columns=COLUMNS[2 : 2 + points.shape[1]])
                frames.append(frame.assign(panel=panel, series=artist.get_gid()))
    return pd.concat(frames[1:] or frames).reindex(columns=COLUMNS)
