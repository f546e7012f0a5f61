#!/bin/sh
# Runs in the emulated machine, whose CPU 0 and CPU 1 are on nodes 0 and 1. Each run of the program
# leaves a folder in /run/out. All run as an ordinary user.
mkdir -m 777 /run/work && cd /run/work && cp /run/out/stream . || exit
as_user() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }

# Takes the folder, the CPUs of the two threads, and the program's arguments.
measure() {
    as_user env OMP_NUM_THREADS=2 OMP_PLACES="$2" OMP_PROC_BIND=true \
        ssrun -o "$1" -numa ./stream "$3" "${4:-1000}"
}

as_user ssrun -numa true 2>forbidden
echo 2 >/proc/sys/kernel/perf_event_paranoid
echo 0 >/proc/sys/kernel/numa_balancing
measure huge '{0},{1}' serial 2000
echo never >/sys/kernel/mm/transparent_hugepage/enabled
measure serial '{0},{1}' serial 5000 # filling is slow here, and must not outweigh the work
for way in parallel reused private moved; do
    measure $way '{0},{1}' $way
done
measure one_node '{1},{1}' serial
echo 1 >/proc/sys/kernel/numa_balancing
measure balanced '{0},{1}' serial 4000
cp -r . /run/out && touch /run/out/complete
