#!/usr/bin/env python3
"""Looks for parts of generated screens that are drawn anew at other densities, with `fngfx match --scales 0.5:2`.

The peer is the usual loop round OpenCV's matchTemplate, in steps of 2%, with alpha as its mask. A box is right within
3 pixels on each number. Needs NumPy, Pillow 10.1 and OpenCV for Python; prints a Markdown table.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

Picture = Any
Box = tuple[float, float, float, float]
# From a seed and a density: the screen, the template at that density, and its box.
Scene = Callable[[int, float], tuple[Picture, Picture, Box]]

SCREEN = (640, 400)
DENSITIES = (0.75, 1.0, 1.25, 1.5, 1.75)
WORDS = ("Open", "Save", "Close", "Print", "Share", "Help", "Undo", "Redo", "Copy", "Send", "Find", "Sort")


def blank(density: float, level: int) -> Picture:
    return Image.new("RGB", (round(SCREEN[0] * density), round(SCREEN[1] * density)), (level,) * 3)


def cut(screen: Picture, box: Box, density: float) -> tuple[Picture, Picture, Box]:
    x, y, w, h = (round(value * density) for value in box)
    return screen, screen.crop((x, y, x + w, y + h)), (x, y, w, h)


def buttons(seed: int, density: float) -> tuple[Picture, Picture, Box]:
    dice = random.Random(seed)
    screen = blank(density, 238)
    draw, font = ImageDraw.Draw(screen), ImageFont.load_default(14 * density)
    labels = dice.sample([f"{word} {number}" for word in WORDS for number in range(1, 6)], 60)
    boxes = [(10 + i % 6 * 104, 8 + i // 6 * 39, 88, 28) for i in range(60)]
    for label, (x, y, w, h) in zip(labels, boxes, strict=True):
        draw.rectangle([round(value * density) for value in (x, y, x + w, y + h)], (210, 214, 224), (90, 90, 90))
        draw.text((round((x + 12) * density), round((y + 5) * density)), label, (20, 20, 20), font)
    x, y, w, h = dice.choice(boxes)
    return cut(screen, (x - 2, y - 2, w + 5, h + 5), density)


def page(seed: int, density: float) -> Picture:
    dice = random.Random(seed)
    screen = blank(density, 255)
    draw, font = ImageDraw.Draw(screen), ImageFont.load_default(13 * density)
    for y in range(4, SCREEN[1] - 18, 18):
        for x in range(4, SCREEN[0] - 60, 62):
            word = "".join(dice.choices("etaoinshrdlucmfpg", k=dice.randint(5, 8)))
            draw.text((round(x * density), round(y * density)), word, (0, 0, 0), font)
    return screen


def word(seed: int, density: float) -> tuple[Picture, Picture, Box]:
    dice = random.Random(seed)
    return cut(page(seed, density), (2 + 62 * dice.randrange(9), 4 + 18 * dice.randrange(20), 60, 18), density)


def paragraph(seed: int, density: float) -> tuple[Picture, Picture, Box]:
    dice = random.Random(seed)
    return cut(page(seed, density), (dice.randrange(300), dice.randrange(200), 300, 160), density)


def icon(seed: int, side: int, shadowed: bool) -> Picture:
    """Strokes of one colour, or of white on a disc with a shadow. It is drawn large and reduced, for soft edges."""
    dice = random.Random(seed)
    large = Image.new("RGBA", (256, 256))
    if shadowed:
        ImageDraw.Draw(large).ellipse((40, 52, 216, 228), (0, 0, 0, 130))
        large = large.filter(ImageFilter.GaussianBlur(14))
        ImageDraw.Draw(large).ellipse((40, 36, 216, 212), (40, 110, 220, 255))
    reach = 56 if shadowed else 104
    points = [(128 + dice.randint(-reach, reach), 124 + dice.randint(-reach, reach)) for _ in range(5)]
    ImageDraw.Draw(large).line(points, "white" if shadowed else "black", 20, "curve")
    return large.resize((side, side), Image.Resampling.BOX)


def icons(seed: int, density: float, shadowed: bool) -> tuple[Picture, Picture, Box]:
    dice = random.Random(seed)
    screen = blank(density, dice.choice((90, 170, 240)))
    side = round((40 if shadowed else 24) * density)
    corners = [(round((9 + i % 12 * 52) * density), round((7 + i // 12 * 55) * density)) for i in range(84)]
    drawn = [icon(100 * seed + i, side, shadowed) for i in range(84)]
    for picture, corner in zip(drawn, corners, strict=True):
        screen.paste(picture, corner, picture)
    wanted = dice.randrange(84)
    return screen, drawn[wanted], (*corners[wanted], side, side)


SCENES: dict[str, Scene] = {
    "One of 60 buttons": buttons,
    "One of 210 words": word,
    "300x160 of a page": paragraph,
    "One of 84 icons with a shadow": lambda seed, density: icons(seed, density, True),
    "One of 84 icons of one colour": lambda seed, density: icons(seed, density, False),
}


def ours(program: Path, screen: Picture, pattern: Picture) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/screen.png", f"{folder}/template.png"]
        screen.save(files[0])
        pattern.save(files[1])
        command = [str(program), "match", *files, "--scales", "0.5:2"]
        table = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [float(value) for value in table.splitlines()[1].split(",")]


def theirs(screen: Picture, pattern: Picture) -> list[float]:
    image, best = np.asarray(screen.convert("L")), [0.0, 0.0, 0.0, 0.0, -2.0]
    for width in sorted({round(pattern.width * scale) for scale in np.geomspace(0.5, 2, 71)}):
        size = (width, round(width * pattern.height / pattern.width))
        if size[0] > screen.width or size[1] > screen.height:
            break
        method = cv2.INTER_AREA if width < pattern.width else cv2.INTER_LINEAR
        scaled = cv2.resize(np.asarray(pattern.convert("LA")), size, interpolation=method)
        mask = scaled[..., 1].astype(np.float32) / 255 if pattern.mode == "RGBA" else None
        scores = cv2.matchTemplate(image, scaled[..., 0].copy(), cv2.TM_CCOEFF_NORMED, mask=mask)
        _, score, _, corner = cv2.minMaxLoc(np.where(abs(scores) <= 1.001, scores, -1))
        if score > best[4]:
            best = [*corner, *size, score]
    return best


def is_right(found: list[float], truth: Box) -> bool:
    return all(abs(a - b) <= 3 for a, b in zip(found[:4], truth, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/fngfx")
    parser.add_argument("--screens", type=int, default=10, help="of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()

    print(f"| Template | fngfx | OpenCV {cv2.__version__} |\n|---|--:|--:|")
    for name, scene in SCENES.items():
        right = [0, 0]
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.screens):
            screen, _, truth = scene(seed, DENSITIES[seed % len(DENSITIES)])
            pattern = scene(seed, 1)[1]
            found = [ours(arguments.program, screen, pattern), theirs(screen, pattern)]
            right = [count + is_right(box, truth) for count, box in zip(right, found, strict=True)]
            if not is_right(found[0], truth):
                print(f"{name}, seed {seed}: {truth} was missed; fngfx {found[0]}, OpenCV {found[1]}", file=sys.stderr)
        print(f"| {name} | {right[0]} of {arguments.screens} | {right[1]} of {arguments.screens} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
