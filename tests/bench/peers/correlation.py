"""NPP's CrossCorrValid_NormLevel and its Advanced form, which come with the CUDA toolkit."""

from peers import Peer
from peers._cuda import run_cuda_peer


def measure() -> list[Peer]:
    return run_cuda_peer("npp_match", "NPP", ["-lnppist", "-lnppc"])
