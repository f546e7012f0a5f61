# The recipe for rattler-build. It builds the source tree that holds it.
package:
  name: ssrt
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    # ssrt needs an mpi.h of each family. They clash, so one is in each environment.
    - export OMPI_CC=$CC MPICH_CC=$CC
    - >
      cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=RelWithDebInfo
      -DCMAKE_Fortran_COMPILER=NOTFOUND
      -DSSRT_MPICC="$PREFIX/bin/mpicc;$BUILD_PREFIX/bin/mpicc" -DSSRT_UNWIND_FOLDER='$ORIGIN'
    - cmake --build build-conda --parallel $CPU_COUNT
    - cmake --install build-conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }} # for the demangler of the C++ runtime
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pkg-config
    - mpich 4.*
  host:
    - bzip2
    - elfutils
    - libdeflate
    - libunwind
    - openmpi 4.*
    - papi
    - xz
    - zlib
    - zstd
  run:
    - libunwind
    - papi
  # ssrt links with no MPI library, so the user can have any.
  ignore_run_exports:
    from_package: [mpich, openmpi, bzip2, xz]

tests:
  - script:
      - ssrun -usertime -interval 1ms bash -c 'for ((i = 0; i < 200000; i++)); do :; done'
      - prof -quit 0% | grep -w main
    requirements:
      run: [bash, grep]
  - package_contents:
      files: [lib/ssrt/ssrt_mpi_openmpi.so, lib/ssrt/ssrt_mpi_mpich.so, lib/ssrt/ssrt_hwc.so]

about:
  summary: SpeedShop-compatible performance experiments for Linux
