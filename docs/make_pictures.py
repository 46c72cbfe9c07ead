"""Redraws the small pictures of lessons.md: python docs/make_pictures.py"""

from io import BytesIO
from pathlib import Path

from PIL import Image

import lab

FOLDER = Path(__file__).parent / "images" / "lessons"
SIZE, COLOURS, MAX_BYTES = (840, 560), 64, 48_000

# A lesson's picture is its first figure, unless another is named here.
CHOSEN = {
    "units": "centring",
    "low_rank": "images_2",
    "limits": "separation_2",
    "newton_basins": "basins_2",
}


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for path in sorted((Path(__file__).parents[1] / "experiments").glob("*.yaml")):
        if path.stem == "grad_vs_svd":  # the main experiment, and no lesson
            continue
        exhibits = lab.run_experiment(path).exhibits
        wanted = CHOSEN.get(path.stem, exhibits[0].name)
        (png,) = next(each for each in exhibits if each.name == wanted).images("png").values()
        picture = Image.open(BytesIO(png)).convert("RGB")
        picture.thumbnail(SIZE, Image.Resampling.LANCZOS)
        target = FOLDER / f"{path.stem}.png"
        for colours in (COLOURS, 32, 16):
            picture.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=100).save(
                target, optimize=True
            )
            if target.stat().st_size <= MAX_BYTES:
                break


if __name__ == "__main__":
    main()
