from __future__ import annotations

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lab.core.errors import InputError
from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import GREY, legend_beside, shorten
from lab.views.convergence.curves import curve_table
from lab.views.geometry.plane import Cloud, draw_points, frame, need_two_variables
from lab.views.geometry.surface import runs_by_objective
from lab.views.geometry.terrain import Flat
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import FigureBase

SIZE, DPI, FRAME_MS, PAUSE_MS = (11.5, 4.8), 85, 180, 1500


@view("The direction turning in the cloud, and moving on the surface")
def animation(study: Study, *, frames: Annotated[Count, Field(ge=2, le=300)] = 40) -> Drawing:
    need_two_variables(study, "animation")
    (name, (objective, runs)), *others = runs_by_objective(study).items()
    if not runs:
        raise InputError("The view animation needs an iterative solver, such as gradient_ascent.")
    seen, terrain = Cloud.of(study), Flat(study, objective, runs)
    left_out = ", ".join(dict.fromkeys(run.label for _, (_, more) in others for run in more))
    last = max(run.history["step"].iloc[-1] for run in runs)
    # Time speeds up, so that fast and slow solvers can both be followed.
    steps = np.unique(np.geomspace(1, last + 1, frames).round().astype(int) - 1)

    def stage(panel: FigureBase) -> Callable[[int], list[Artist]]:
        """Draw what stands still. The function returned moves the rest to a step."""
        left, right = panel.subplots(1, 2)
        frame(left, seen.points, seen.names, flattest=1)
        draw_points(left, seen.points, color=GREY)
        terrain.shading.draw(right, terrain.x, terrain.y)
        handles = terrain.draw_landmarks(right)
        right.set_title(shorten(name, 40))
        lines = [left.plot([], [], **run.style)[0] for run in runs]
        trails = [
            right.plot([], [], "o", label=run.name, markevery=[-1], **run.style)[0] for run in runs
        ]
        legend_beside(right, [*handles, *trails])
        clock = left.set_title("step 0")
        length = np.ptp(left.get_xlim())

        def move_to(step: int) -> list[Artist]:
            for run, path, line, trail in zip(runs, terrain.paths, lines, trails, strict=True):
                so_far = path[run.history["step"] <= step]
                direction = so_far[-1] / (np.hypot(*so_far[-1]) or 1)
                line.set_data(*(seen.mean + np.outer([-length, length], direction)).T)
                trail.set_data(*so_far.T)
            clock.set_text(f"step {step:,}")
            return [*lines, *trails, clock]

        return move_to

    def draw(panel: FigureBase) -> None:
        stage(panel)(last)

    def film() -> bytes:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from PIL import Image

        from lab.report.canvas import LabFigure, styled

        with styled():
            figure = LabFigure(figsize=SIZE, dpi=DPI)
            canvas, move_to = FigureCanvasAgg(figure), stage(figure)
            for artist in move_to(0):
                artist.set_animated(True)  # left out of the background, which is drawn once
            canvas.draw()
            background, pictures = canvas.copy_from_bbox(figure.bbox), []
            for step in steps:
                canvas.restore_region(background)
                for artist in move_to(step):
                    figure.draw_artist(artist)
                pictures.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
        palette = pictures[-1].quantize(method=Image.Quantize.MEDIANCUT)
        first, *rest = (
            each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures
        )
        gif, durations = io.BytesIO(), [FRAME_MS] * len(rest) + [PAUSE_MS]
        first.save(gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        return gif.getvalue()

    return Drawing(
        curve_table(runs, ["w1", "w2"] if study.problem.d == 2 else ["a", "b"]),
        draw,
        "On the left, each solver's direction turns through the cloud. On the right, the same "
        "direction is a point that moves down the objective's surface. Time speeds up as it goes.",
        f"These minimise another objective, and are left out: {left_out}." if left_out else "",
        size=SIZE,
        frames=film,
    )
