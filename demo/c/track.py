"""Follows a square through a moderngl texture. Usage: python track.py [path of libfngfx.so.1]"""

import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_float, c_int32, c_uint32, c_uint64, sizeof

import moderngl

fngfx = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libfngfx.so.1")
fngfx.fngfx_message.restype = c_char_p
FNGFX_WAIT = 1


# Each struct travels with its size, so it may stop after the last field that is wanted.
class Picture(Structure):
    _fields_ = [("size", c_uint32), ("texture", c_uint32)]


class Result(Structure):
    _fields_ = [("size", c_uint32), ("count", c_uint32)]


class Track(Structure):
    _fields_ = [("box", c_float * 4), ("id", c_uint32), ("state", c_int32)]


def call(name: str, *arguments: object) -> None:
    if fngfx["fngfx_" + name](*arguments) != 0:
        raise RuntimeError(fngfx.fngfx_message().decode())


def paint(left: int, top: int) -> None:
    texture.write(bytes([40]) * (320 * 240))
    texture.write(bytes(100 + 3 * (x ^ y) // 2 for y in range(48) for x in range(48)), viewport=(left, top, 48, 48))


gl = moderngl.create_context(require=430, standalone=True, backend="egl")
texture = gl.texture((320, 240), components=1)
picture = Picture(sizeof(Picture), texture.glo)
context, tracker = c_uint64(), c_uint64()
call("context_create", CDLL("libEGL.so.1").eglGetProcAddress, None, byref(context))
call("tracker_create", None, byref(tracker))

paint(40, 60)
call("tracker_add", tracker, byref(picture), (c_float * 4)(40, 60, 48, 48), None, 1, None)
for frame in range(1, 31):
    paint(40 + 5 * frame, 60 + 2 * frame)
    call("tracker_update", tracker, byref(picture), None)

result = Result(sizeof(Result))
call("fetch", tracker, FNGFX_WAIT, byref(result))  # A render loop would poll.
tracks = (Track * result.count)()
call("get_tracks", tracker, tracks, len(tracks), sizeof(Track))
for track in tracks:
    print(f"The square is at 190, 120 and the box at {track.box[0]:.0f}, {track.box[1]:.0f}")

call("destroy", tracker)
call("destroy", context)
