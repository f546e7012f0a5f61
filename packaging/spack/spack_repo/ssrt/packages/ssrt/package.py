# mypy: ignore-errors
"""The recipe for Spack 1.0 or later. It builds the clone of ssrt that holds it."""

from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Ssrt(CMakePackage):
    """SpeedShop-compatible performance experiments for Linux. ssrt shows where an unmodified C,
    C++, Fortran, Python or MPI program spends its time, and why a job hangs."""

    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("otf2", default=True, description="Export traces in OTF2")

    conflicts("platform=darwin")
    conflicts("platform=freebsd")
    conflicts("platform=windows")

    depends_on("c", type="build")
    depends_on("fortran", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    # Only mpi.h is used: ssrt links with no MPI library.
    depends_on("mpi", type="build")

    depends_on("elfutils")
    depends_on("libdeflate")
    depends_on("libiberty+pic")
    depends_on("libunwind@1.6: libs=shared", when="target=x86_64:")
    depends_on("otf2@3:", when="+otf2")
    depends_on("papi")
    depends_on("zlib-api")
    depends_on("zstd")

    def cmake_args(self) -> "list[str]":
        return [
            self.define("SSRT_MPICC", self.spec["mpi"].mpicc),
            self.define_from_variant("SSRT_OTF2", "otf2"),
        ]
