"""What the tracker sees in a clip, recorded once by fngfx-record, and replayed through libfngfx-replay."""

import ctypes
import subprocess
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from people import CACHE, OSNET, Clip
from sequences import ROOT, Array

FOLLOWED_FOR = 10  # Frames: from one keyframe in five, past the next.
# llvmpipe takes 11 ms to follow a box through a frame. So of MANY detections only every fifth frame's are followed for
# long, and those that score under WORTHLESS not at all.
MANY, BRIEFLY, WORTHLESS = 2000, 3, 0.2
ARRAYS = ("camera", "detections", "truth", "sights", "colours", "network")


class Run(ctypes.Structure):
    _fields_ = [
        *(
            (name, ctypes.c_int)
            for name in ("width", "height", "frames", "count", "true", "followed", "every", "phase", "delay")
        ),
        ("top_score", ctypes.c_float),
        *((name, ctypes.c_void_p) for name in ARRAYS),
    ]


@cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(ROOT / "build/tests/libfngfx-replay.so"))
    loaded.replay.restype = ctypes.c_double
    return loaded


def set_constants(constants: dict[str, float]) -> None:
    for name, value in constants.items():
        library().set_constant(name.encode(), ctypes.c_double(value))


def describe(pictures: list[Array], detections: Array) -> Array:
    """OSNet's unit vector for each detection."""
    import onnxruntime

    session = onnxruntime.InferenceSession(str(OSNET))
    feed = session.get_inputs()[0]
    height, width = feed.shape[2:]
    looks = []
    for frame, _, x, y, w, h in detections:
        warp = np.array([[w / width, 0, x + w / width / 2 - 0.5], [0, h / height, y + h / height / 2 - 0.5]])
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        crop = cv2.warpAffine(pictures[int(frame)], warp, (width, height), flags=flags) / 255
        crop = (crop - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        look = session.run(None, {feed.name: crop.transpose(2, 0, 1)[None].astype(np.float32)})[0][0]
        looks.append(look / np.linalg.norm(look))
    return np.array(looks)


def follow(pictures: list[Array], detections: Array) -> dict[str, Array]:
    height, width, _ = pictures[0].shape
    command = [str(ROOT / "build/bin/fngfx-record"), "--size", f"{width},{height}"]
    camera, colours, sights = [], [], np.zeros((len(detections), FOLLOWED_FOR, 5))
    lengths = np.where((detections[:, 0] % 5 == 0) | (len(detections) < MANY), FOLLOWED_FOR, BRIEFLY)
    orders = np.column_stack([detections[:, 2:], lengths * (detections[:, 1] >= WORTHLESS)]).astype(np.float32)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def read(rows: int, columns: int) -> Array:
            assert process.stdout
            return np.frombuffer(process.stdout.read(4 * rows * columns), np.float32).reshape(rows, columns)

        assert process.stdin
        for frame, picture in enumerate(pictures):
            boxes = orders[detections[:, 0] == frame]
            process.stdin.write(np.int32(len(boxes)).tobytes() + boxes.tobytes() + picture.tobytes())
            process.stdin.flush()
            camera.append(read(1, 6))
            colours.append(read(len(boxes), 256))
            for serial, *sight in read(int(read(1, 1)[0, 0]), 6):
                sights[int(serial), frame - int(detections[int(serial), 0]) - 1] = sight
    return {
        "size": np.array([width, height]),
        "camera": np.vstack(camera),
        "colours": np.vstack(colours),
        "sights": sights,
    }


@dataclass
class Recording:
    clip: Clip
    source: str  # Of Clip.detections
    backwards: bool

    def record(self) -> dict[str, Array]:
        pictures = [cv2.cvtColor(each, cv2.COLOR_BGR2RGB) for each in self.clip.pictures()]
        detections, truth = self.clip.detections(self.source), self.clip.truth()
        far = detections[:, 2:4] + detections[:, 4:]
        inside = (far > 0) & (detections[:, 2:4] < pictures[0].shape[1::-1]) & (detections[:, 4:] >= 4)
        detections = detections[inside.all(1)]
        if self.backwards:
            pictures, detections = pictures[::-1], detections[::-1]
            for rows in (detections, truth):
                rows[:, 0] = len(pictures) - 1 - rows[:, 0]
        return {"detections": detections, "truth": truth, **follow(pictures, detections)}

    @cached_property
    def arrays(self) -> dict[str, Array]:
        path = CACHE / f"{self.clip.name}-{self.source}{'-backwards' * self.backwards}.npz"
        if not path.exists():
            recorded = self.record()
            CACHE.mkdir(exist_ok=True)
            np.savez(path, **recorded)
        return {name: np.ascontiguousarray(values, np.float32) for name, values in np.load(path).items()}

    @cached_property
    def network(self) -> Array:
        if self.backwards:
            return Recording(self.clip, self.source, False).network[::-1].copy()
        path = CACHE / f"{self.clip.name}-{self.source}-osnet.npy"
        if not path.exists():
            pictures = [cv2.cvtColor(each, cv2.COLOR_BGR2RGB) for each in self.clip.pictures()]
            np.save(path, describe(pictures, self.arrays["detections"]))
        return np.load(path)

    @cached_property
    def top_score(self) -> float:
        """As `fngfx track` takes it from a table."""
        rows = self.arrays["detections"]
        return float(np.quantile([rows[rows[:, 0] == frame, 1].max() for frame in np.unique(rows[:, 0])], 0.9))

    def phases(self, every: int) -> range:
        return range(every if every <= BRIEFLY or len(self.arrays["detections"]) < MANY else 1)

    def replay(self, every: int, phase: int, osnet: bool, delay: int) -> float:
        """Gives the HOTA, with the constants as they were last set. The delay is less than `every`."""
        arrays = self.arrays
        counts = [len(arrays[name]) for name in ("camera", "detections", "truth")]
        addresses = [arrays[name].ctypes.data for name in ARRAYS[:-1]] + [self.network.ctypes.data if osnet else None]
        run = Run(*map(int, arrays["size"]), *counts, FOLLOWED_FOR, every, phase, delay, self.top_score, *addresses)
        return float(library().replay(ctypes.byref(run)))
