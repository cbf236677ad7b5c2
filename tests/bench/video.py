#!/usr/bin/env python3
"""Times `fngfx track` from a file to its rows, beside `ffmpeg -f null` and OpenCV's VideoCapture, which only decode.

The footage is encoded as H.264 at 1080p and repeated to a long file and to one a tenth as long. Each program runs on
both, in turn with the others, and the medians are printed as a Markdown table. The whole run includes the program's
start; the rate and the CPU time of a frame come from the difference between the two files.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

READ_WITH_OPENCV = """
import sys, cv2
video, count = cv2.VideoCapture(sys.argv[1]), 0
while video.read()[0]:
    count += 1
sys.exit(count != int(sys.argv[2]))
"""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{shlex.join(command)} ended with {process.returncode}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        statistics.median(cost.peak_mib for cost in costs),
    )


def make_videos(footage: Path, lengths: list[int], folder: Path) -> dict[int, str]:
    ffmpeg = ["ffmpeg", "-v", "error", "-nostdin"]
    piece = str(folder / "piece.mp4")
    encoding = ["-vf", "scale=1920:1080", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "medium", "-crf", "23"]
    subprocess.run([*ffmpeg, "-i", footage, "-an", "-frames:v", str(min(lengths)), *encoding, piece], check=True)
    videos = {frames: str(folder / f"{frames}.mp4") for frames in lengths}
    for frames, video in videos.items():
        repeat = ["-stream_loop", "-1", "-i", piece, "-c", "copy", "-frames:v", str(frames), video]
        subprocess.run([*ffmpeg, *repeat], check=True)
    return videos


def programs(arguments: argparse.Namespace, video: str, frames: int, folder: Path) -> dict[str, list[str]]:
    track = [*shlex.split(arguments.fngfx), "track", video, "--box", arguments.box]
    commands = {
        "ffmpeg": ["ffmpeg", "-v", "error", "-nostdin", "-i", video, "-f", "null", "-"],
        "opencv": [sys.executable, "-c", READ_WITH_OPENCV, video, str(frames)],
        "track": track,
        "model": [*track, "--model", arguments.model, "--every", "5"],
        "out": [*track, "--out", str(folder / "out.mp4")],
    }
    return {row: commands[row] for row in arguments.rows}


def main() -> None:
    rows = ["ffmpeg", "opencv", "track", "model", "out"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, help="any video")
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows[:4], help="by default all but 'out'")
    parser.add_argument("--frames", type=int, default=3000, help="of the long file")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--box", default="718,196,172,530", help="an object in the first frame, at 1080p")
    parser.add_argument("--model", default="yolox-nano", help="run on every fifth frame in the row 'model'")
    command = shlex.quote(str(Path(__file__).resolve().parents[2] / "build/bin/fngfx"))
    parser.add_argument("--fngfx", default=command, help="the command, after any program that should start it")
    arguments = parser.parse_args()

    short, long = arguments.frames // 10, arguments.frames
    costs: dict[tuple[str, int], list[Cost]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        videos = make_videos(arguments.footage, [short, long], folder)
        print(f"{Path(videos[long]).stat().st_size / long / 1000:.1f} KB a frame; {os.cpu_count()} cores\n")
        for row, warm_up in programs(arguments, videos[short], short, folder).items():
            measure([*warm_up, "--frames", "10"] if row in rows[2:] else warm_up)  # fills the caches
        for _ in range(arguments.runs):
            for frames, video in videos.items():
                for row, timed in programs(arguments, video, frames, folder).items():
                    cost = measure(timed)
                    costs.setdefault((row, frames), []).append(cost)
                    print(f"{row}, {frames} frames: {cost.seconds:.2f} s", file=sys.stderr)

    print(f"| Program | Frames/s, whole run | Frames/s | CPU ms a frame | MiB, {short} frames | MiB, {long} |")
    print("|---|--:|--:|--:|--:|--:|")
    for row in arguments.rows:
        few, many = median(costs[row, short]), median(costs[row, long])
        rate = (long - short) / (many.seconds - few.seconds)
        cpu_ms = 1000 * (many.cpu_seconds - few.cpu_seconds) / (long - short)
        print(
            f"| {row} | {long / many.seconds:.0f} | {rate:.0f} | {cpu_ms:.2f} "
            f"| {few.peak_mib:.0f} | {many.peak_mib:.0f} |"
        )


if __name__ == "__main__":
    main()
