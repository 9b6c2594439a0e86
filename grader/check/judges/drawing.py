"""What can be seen on a Matplotlib Axes, whichever calls put it there.

The artists draw themselves, back to front, on a renderer that takes notes. Every drawing call ends
in a few primitives, with colours, visibility and transforms already worked out.
"""

import itertools
import zlib
from typing import Any

import contourpy
import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import Collection, QuadMesh
from matplotlib.contour import ContourSet
from matplotlib.legend import Legend
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from scipy.spatial import KDTree

MARKER_REACH = 50  # Pixels. A shape that strays further from its anchor is not a marker.
OPAQUE = 0.97
MOST_SHAPES = 500  # A collection with more is a mosaic, and is read from its pixels.
MOST_SHADES = 12
NO_COLOUR = -1


def describe(ax: Any, points: np.ndarray) -> tuple[list[dict[str, Any]], list[np.ndarray]]:
    """The marks that sit on `points`, and all other lines and borders in data coordinates.

    A mark has `point` (a row number), `shape`, `size`, `face`, `edge`, `edge_width` and `hidden`.
    """
    ax.get_xlim()  # Settles any pending autoscaling.
    ax.apply_aspect()
    notes = _Notes(ax.transData.transform(points), ax.figure)
    content = {*ax.collections, *ax.lines, *ax.patches, *ax.images, *ax.artists}
    # A legend is no part of the plot, and Matplotlib may put it anywhere.
    artists = [a for a in ax.get_children() if a in content and not isinstance(a, Legend)]
    for artist in sorted(artists, key=lambda artist: artist.get_zorder()):
        if artist in ax.images or _is_mosaic(artist):
            notes.read_pixels(artist)
        else:
            notes.closed_shapes_are_marks = not isinstance(artist, ContourSet)
            artist.draw(notes)
    notes.hide(np.array([not ax.bbox.padded(1).contains(*point) for point in notes.points]))
    to_data = ax.transData.inverted().frozen().transform
    return notes.marks, [to_data(line) for line in [*notes.lines, *notes.dotted_lines()]]


def _is_mosaic(artist: Any) -> bool:
    if isinstance(artist, QuadMesh):
        return True
    many = isinstance(artist, Collection) and len(artist.get_paths()) > MOST_SHAPES
    return many and len(artist.get_facecolor()) > 0


def _colour_codes(rgba: np.ndarray) -> np.ndarray:
    """One integer for each colour, whatever its opacity, unless it is too faint to see."""
    codes = np.round(rgba[..., :3] * 255).astype(int) @ [1 << 16, 1 << 8, 1]
    return np.where(rgba[..., 3] > 0.02, codes, NO_COLOUR)


def _distinct(colours: np.ndarray) -> list[np.ndarray]:
    """Drop each colour that is an earlier one but for rounding, as resampling an image leaves."""
    kept: list[np.ndarray] = []
    for colour in colours:
        if all(np.abs(colour - other).max() > 1 for other in kept):
            kept.append(colour)
    return kept


def _cycled(values: Any, count: int, width: int) -> np.ndarray:
    """A collection repeats its styles over its members. No style at all gives zeros."""
    return np.resize(np.asarray(values, dtype=float), (count, width))


class _Notes(RendererBase):
    def __init__(self, points: np.ndarray, figure: Any) -> None:
        super().__init__()
        self.points, self.figure = points, figure
        self.marks: list[dict[str, Any]] = []
        self.lines: list[np.ndarray] = []
        self.closed_shapes_are_marks = True
        self._nearest = KDTree(points).query
        self._dots: list[tuple[np.ndarray, np.ndarray]] = []

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.figure.bbox.width, self.figure.bbox.height

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.figure.dpi / 72

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        face, edge, width = self._paint(gc, rgbFace)
        if (_colour_codes(np.array([face, edge])) == NO_COLOUR).all():
            return
        outlines = transform.transform_path(path).to_polygons(closed_only=False)
        inside = np.zeros(len(self.points), dtype=bool)
        for outline in map(np.asarray, outlines):
            size = np.ptp(outline, axis=0).max()
            centre = (outline.min(axis=0) + outline.max(axis=0)) / 2
            distance, point = self._nearest(centre)
            closed = len(outline) > 3 and np.hypot(*(outline[0] - outline[-1])) < size / 4
            centred = distance < 0.02 * size and size < 2 * MARKER_REACH
            if self.closed_shapes_are_marks and closed and centred:
                self._mark(point, len(outline), size, face, edge, width)
                continue
            self.lines.append(outline)
            if face[3] > OPAQUE:
                inside ^= Path(outline).contains_points(self.points)  # An inner outline is a hole.
        self.hide(inside)

    def draw_markers(
        self,
        gc: Any,
        marker_path: Any,
        marker_trans: Any,
        path: Any,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        shape = marker_trans.transform_path(marker_path)
        places = trans.transform(path.vertices)
        if np.abs(shape.vertices).max(initial=0) > MARKER_REACH:
            # Matplotlib sends a collection of one shape this way, even a whole contour line.
            for place in places:
                self.draw_path(gc, shape, Affine2D().translate(*place), rgbFace)
        else:
            self._stamp(shape, places, 1, *self._paint(gc, rgbFace))

    def draw_path_collection(self, gc: Any, *args: Any, **kwargs: Any) -> None:
        master, paths, scalings, offsets, to_pixels, faces, edges, widths = args[:8]
        if len(paths) == 1 and len(scalings):
            # A scatter plot. Taken dot by dot, a dense one would cost seconds.
            shape, places = master.transform_path(paths[0]), to_pixels.transform(offsets)
            self._stamp(shape, places, np.asarray(scalings)[:, 0, 0], faces, edges, widths)
        else:
            super().draw_path_collection(gc, *args, **kwargs)

    def read_pixels(self, artist: Any) -> None:
        """Note the outline of each flat shade in an image or a mesh. A gradient has none."""
        width, height = map(int, self.get_canvas_width_height())
        canvas = RendererAgg(width, height, self.figure.dpi)
        artist.draw(canvas)
        rgba = np.asarray(canvas.buffer_rgba())[::-1]
        columns, rows = np.clip(self.points, 0, [width - 1, height - 1]).astype(int).T
        self.hide(rgba[rows, columns, 3] > 255 * OPAQUE)

        codes = _colour_codes(rgba[::2, ::2] / 255)
        shades, areas = np.unique(codes[codes != NO_COLOUR], return_counts=True)
        flat = areas > 0.02 * areas.sum()
        if flat.sum() <= MOST_SHADES and areas[flat].sum() > 0.6 * areas.sum():
            # A smoothed border is a blend of two shades, and each pixel goes to the nearer one.
            channels = shades[:, None] >> [16, 8, 0] & 255
            distinct = _distinct(channels[flat][np.argsort(-areas[flat], kind="stable")])
            nearest = KDTree(distinct).query(channels)[1]
            for shade in range(len(distinct)):
                pixels = np.isin(codes, shades[nearest == shade])
                region = contourpy.contour_generator(z=pixels, line_type="Separate")
                self.lines += [2 * np.asarray(line) + 0.5 for line in region.lines(0.5)]

    def hide(self, covered: np.ndarray) -> None:
        for mark in self.marks:
            mark["hidden"] |= bool(covered[mark["point"]])

    def dotted_lines(self) -> list[np.ndarray]:
        """Lines made of dots: the dots of one colour, or the frontier between two colours."""
        if not self._dots:
            return []
        places, colours = (np.concatenate(part) for part in zip(*self._dots, strict=True))
        if len(shades := np.unique(colours[colours != NO_COLOUR])) > 4:
            return []
        groups = [places[colours == shade] for shade in shades]
        lines = [group for group in groups if len(group) > 5]
        for ours, theirs in list(itertools.combinations(lines, 2)):
            some = np.random.default_rng(0).permutation(ours)[:2000]
            facing = theirs[np.unique(KDTree(theirs).query(some)[1])]
            lines.append((facing + ours[KDTree(ours).query(facing)[1]]) / 2)
        # A row of NaN between dots lifts the pen.
        return [np.stack([dots, dots * np.nan], axis=1).reshape(-1, 2) for dots in lines]

    def _paint(self, gc: Any, fill: Any) -> tuple[np.ndarray, np.ndarray, float]:
        face = np.zeros(4) if fill is None else np.array([*fill, 1.0][:4])
        if gc.get_forced_alpha() and face[3]:
            face[3] = gc.get_alpha()
        return face, np.array(gc.get_rgb()) * (gc.get_linewidth() > 0), gc.get_linewidth()

    def _stamp(
        self, shape: Any, places: np.ndarray, scales: Any, faces: Any, edges: Any, widths: Any
    ) -> None:
        count, places = len(places), np.ma.filled(places, np.nan)
        if not count or not len(shape.vertices):
            return
        extent = np.ptp(shape.vertices, axis=0).max()
        sizes, widths = extent * _cycled(scales, count, 1)[:, 0], _cycled(widths, count, 1)[:, 0]
        has_inside = shape.codes is not None and Path.CLOSEPOLY in shape.codes
        faces = _cycled(faces, count, 4) * has_inside
        edges = _cycled(edges, count, 4) * (widths > 0)[:, None]
        colours = _colour_codes(np.where(faces[:, 3:] > 0, faces, edges))
        shown = np.isfinite(places).all(axis=1) & (sizes > 0) & (colours != NO_COLOUR)

        distances, nearest = self._nearest(np.nan_to_num(places))
        on_point = distances < 1e-3
        name = zlib.crc32(np.round(100 * shape.vertices / extent).astype(int).tobytes())
        for i in np.flatnonzero(shown & on_point):
            self._mark(nearest[i], name, sizes[i], faces[i], edges[i], widths[i])
        self._dots.append((places[shown & ~on_point], colours[shown & ~on_point]))

    def _mark(
        self, point: int, shape: int, size: float, face: np.ndarray, edge: np.ndarray, width: float
    ) -> None:
        face_code, edge_code = _colour_codes(np.array([face, edge])).tolist()
        width = 0.0 if edge_code == NO_COLOUR else round(float(width), 2)
        if face[3] > OPAQUE:
            for mark in self.marks:
                if mark["point"] == point and mark["size"] <= size + width + 1e-6:
                    mark["hidden"] = True
        self.marks.append(
            {
                "point": int(point),
                "shape": shape,
                "size": float(size + width),
                "face": face_code,
                "edge": edge_code,
                "edge_width": width,
                "hidden": False,
            }
        )
