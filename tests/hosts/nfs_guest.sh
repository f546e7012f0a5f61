#!/bin/sh
# Runs in the emulated machine of test_nfs.py. It mounts one export twice, with separate caches, as
# a compute node and a login node would. Programs are in /run/out, and results go there too.
set -eux
out=/run/out
export TMPDIR=/run
ip link set lo up
mkdir -p /run/export /run/node /run/login
mount -t tmpfs -o size=16m tmpfs /run/export
mount -t tmpfs tmpfs /var/lib
mkdir /var/lib/nfs
touch /var/lib/nfs/etab /var/lib/nfs/rmtab
mount -t nfsd nfsd /proc/fs/nfsd
# The server takes both mounts for one client, and would not recall a delegation between them.
echo 0 >/proc/sys/fs/leases-enable
echo 10 >/proc/fs/nfsd/nfsv4gracetime
exportfs -i -o rw,fsid=0,no_root_squash,no_subtree_check,insecure 127.0.0.1:/run/export
echo "_rpc:x:999:999::/run:/bin/false" | cat /etc/passwd - >/run/passwd
mount --bind /run/passwd /etc/passwd
mkdir /run/rpcbind
rpcbind
rpc.mountd --port 2050
echo "tcp 2049" >/proc/fs/nfsd/portlist
echo 2 >/proc/fs/nfsd/threads
echo another-boot >/run/boot_id

# prof runs on the login node, which has another boot id.
report() {
    name=$1
    shift
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare --mount sh -c 'mount --bind /run/boot_id /proc/sys/kernel/random/boot_id && exec "$@"' \
        sh prof -json "$@" "/run/login/${name%.*}" >"$out/$name" 2>"$out/$name.err" || true
}

for version in 4.2 3; do
    source=127.0.0.1:/ options=vers=$version,addr=127.0.0.1,nosharecache
    if [ $version = 3 ]; then
        source=127.0.0.1:/run/export options=$options,nolock,port=2049,mountport=2050,mountproto=tcp
    fi
    mount -i -t nfs -o "$options" "$source" /run/node
    mount -i -t nfs -o "$options,lookupcache=none" "$source" /run/login
    v=v${version%.*}

    ssrun -o "/run/node/$v-exit" -usertime -heap $out/steps first=.3 points=2000
    report "$v-exit.json"
    ssrun -o "/run/node/$v-term" -usertime $out/steps first=.3 raise=15 || true
    report "$v-term.json"
    ssrun -o "/run/node/$v-kill" -usertime $out/steps first=.3 points=10 raise=9 || true
    report "$v-kill.json"
    sleep 40 &
    written_back=$!

    mpirun.mpich -np 2 ssrun -o "/run/node/$v-hang" -mpi $out/hangs ring &
    for _ in $(seq 16); do
        sleep 5
        report "$v-hang.json" -stuck
        if grep -q Deadlock "$out/$v-hang.json"; then break; fi
    done
    kill $!
    wait $! $written_back || true
    report "$v-kill.later"

    head -c $(($(df -k --output=avail /run/export | tail -1) - 200))K /dev/zero >/run/export/filler
    ssrun -o "/run/node/$v-full" -usertime $out/steps first=.1 points=20000 say=done \
        >"$out/$v-full.out" 2>&1
    report "$v-full.json"
    rm /run/export/filler
    umount /run/node /run/login
done
touch $out/complete
