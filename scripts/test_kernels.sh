#!/bin/bash
# Runs `doctor`, the walls' tests and a rehearsal's tests on other kernels, as an ordinary user.
#
#   test_kernels.sh [KERNEL...] [-- PYTEST_ARGUMENT...]
#
# A KERNEL is a package of Debian's that depends on an image, or `docker` for this machine's own
# under a filter that answers as Docker's default profile does. An image boots under qemu, with no
# KVM and no network. It sees this machine's files read-only, and writes to a disk of its own.
# linux-image-arm64 sees a Debian of its own instead, and a CageCheck that is compiled for it.
# The cage's time limits count there too, so the machine must be idle.
set -euo pipefail
cd "$(dirname "$0")/.."

kernels=()
while (($#)) && [[ $1 != -- ]]; do
    kernels+=("$1")
    shift
done
((${#kernels[@]})) || kernels=(docker linux-image-amd64 linux-image-6.12-amd64 linux-image-arm64)
tests=("${@:2}")
((${#tests[@]})) || tests=(tests/engine/{sandbox,shadow,rehearsal,command} tests/cli/test_try.py
    tests/engine/check/cage/test_witness.py)
pytest=(/usr/bin/python3 -m pytest -q --tb=short "${tests[@]}")
modules=(virtio_pci virtio_blk 9pnet_virtio 9p crc32c_generic ext4)

unpack() {
    local image
    image=$(apt-cache depends "$1" | sed -n 's/^ *Depends: //p')
    [[ $image ]] || { echo "apt knows no kernel $1; run \`apt-get update\`." >&2 && return 1; }
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq "$image" && dpkg -x ./*.deb image && rm ./*.deb)
}

# Nothing of arm64 can run here, so this does the little that the packages' own scripts would.
# shellcheck disable=SC2016
unpack_arm64() {
    local suite mirror packages root=$folder/image
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $suite" | sed -n 1p)
    packages=$(awk '$1 ~ /^(build|run|test)/ { print $3 }' scripts/packages.txt | paste -sd,)
    mkdir -p "$folder"
    mmdebstrap -q --variant=extract --architectures=arm64 --skip=check/qemu \
        --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
        --include='?and(?essential,?architecture(arm64))' \
        --include="mawk,iproute2,busybox-static,$1,$packages" \
        "$suite" "$root" "$mirror"
    cp "$root"/usr/share/base-passwd/passwd.master "$root/etc/passwd"
    cp "$root"/usr/share/base-passwd/group.master "$root/etc/group"
    echo '127.0.0.1 localhost' >"$root/etc/hosts"
    for link in awk:mawk cc:gcc vi:vim.tiny which:which.debianutils; do
        ln -s "${link#*:}" "$root/usr/bin/${link%:*}"
    done
    mkdir -p "$root"/{mnt,proc,sys,dev,run,tmp,var/tmp}
    find "$root/usr/lib/aarch64-linux-gnu" -lname '/*' -exec sh -c \
        'ln -sfr "$0$(readlink "$1")" "$1"' "$root" {} \;
    /usr/bin/python3 -m compileall -qq -j0 -s "$root" -p / "$root"/usr/lib/python3{,.*} || true
}

build_arm64() {
    local root=$PWD/$folder/image
    local libraries=$root/usr/lib/aarch64-linux-gnu
    PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$root/usr/share/pkgconfig make -j"$(nproc)" BUILD="$build" \
        CC="aarch64-linux-gnu-gcc --sysroot=$root" FILTER_ARCH=aarch64 \
        CPPFLAGS="-isystem $root/usr/include/aarch64-linux-gnu" LDFLAGS="-Wl,-rpath-link=$libraries" \
        "$build"/{cagecheck,cagecheck-net,tests/engine/sandbox/{leaky,lacking}} >/dev/null
}

make_start() {
    local start=$folder/start module release
    release=$(ls "$folder/image/lib/modules")
    busybox depmod -b "$folder/image" "$release"
    rm -rf "$start"
    install -D "$system/bin/busybox" "$start/bin/busybox"
    for module in "${modules[@]}"; do
        grep -E "/${module//_/[-_]}\.ko" "$folder/image/lib/modules/$release/modules.dep" |
            grep -E "^[^ ]*/${module//_/[-_]}\.ko" | tr -d : | tr ' ' '\n' || true
    done | cat - <(echo modules.dep) | while read -r module; do
        install -D {"$folder/image","$start"}/lib/modules/"$release/$module"
    done
    cat >"$start/init" <<END
#!/bin/busybox sh
/bin/busybox --install /bin
for module in ${modules[*]}; do modprobe \$module; done
share='-t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000'
mkdir /host
mount \$share host /host
mount \$share project /host/mnt
cd /host
mount -t proc proc proc; mount -t sysfs sys sys; mount -t devtmpfs dev dev
mkdir dev/pts dev/shm; mount -t devpts pts dev/pts; ln -s /proc/self/fd dev/fd
for stream in 0:in 1:out 2:err; do ln -s /proc/self/fd/\${stream%:*} dev/std\${stream#*:}; done
for folder in dev/shm run var/tmp; do mount -t tmpfs tmp \$folder; done
mount -t ext4 dev/vda tmp; chmod 1777 tmp
echo 1 >proc/sys/kernel/yama/ptrace_scope
ip link set lo up
cp /bin/busybox /tests run
exec switch_root /host /bin/bash /run/tests
END
    cat >"$start/tests" <<END
export PATH=/usr/bin:/bin:/usr/sbin HOME=/tmp LANG=C.UTF-8 PYTHONDONTWRITEBYTECODE=1
export CAGECHECK_BUILD=$build CAGECHECK_TEST_SLOWNESS=50
cd /mnt && uname -r && install -d -o nobody /tmp/home && cp $build/cagecheck /tmp/home &&
    HOME=/tmp/home setpriv --reuid=nobody --regid=nogroup --clear-groups /tmp/home/cagecheck doctor &&
    ${pytest[*]@Q} -k '${left_out:+not ($left_out)}' </dev/null | cat
echo "The kernel's tests ended with \$((PIPESTATUS[0]))."
/run/busybox poweroff -f
END
    chmod +x "$start/init"
    (cd "$start" && find . | cpio --quiet -o -H newc -R 0:0) >"$folder/start.cpio"
}

boot() {
    local shared=local,security_model=none,readonly=on,multidevs=remap
    /usr/sbin/mke2fs -q -F -t ext4 "$folder/disk" 8G >/dev/null
    timeout --foreground 12h "${machine[@]}" -accel tcg -smp 2 -m 4G -nic none -no-reboot \
        -display none -serial stdio -kernel "$folder"/image/boot/vmlinuz-* \
        -initrd "$folder/start.cpio" -append "console=$serial quiet panic=-1 mitigations=off" \
        -virtfs "$shared,path=$system,mount_tag=host" -virtfs "$shared,path=.,mount_tag=project" \
        -drive "file=$folder/disk,format=raw,if=virtio,cache=unsafe" </dev/null | tee "$folder/log"
    rm "$folder/disk"
    grep -q "^The kernel's tests ended with 0\." "$folder/log"
}

failed=()
for kernel in "${kernels[@]}"; do
    echo "== $kernel"
    folder=build/kernels/$kernel
    if [[ $kernel == docker ]]; then
        # Under an outer filter a check traps its forbidden calls, and no test takes that wall away.
        build/tests/engine/sandbox/lacking docker -- "${pytest[@]}" --deselect \
            'tests/engine/sandbox/test_walls.py::test_a_call_fails_until_its_wall_is_taken_away[a forb' ||
            failed+=("$kernel")
        continue
    fi
    if [[ $kernel == *-arm64 ]]; then
        system=$folder/image build=$folder/build serial=ttyAMA0
        # These run the filter's generator, which is built for this machine.
        left_out='test_filter.py or table_builds_for or no_second_listener'
        machine=(qemu-system-aarch64 -machine virt -cpu cortex-a72)
        [[ -d $folder/image ]] || unpack_arm64 "$kernel"
        build_arm64
    else
        system=/ build=build serial=ttyS0 left_out='' machine=(qemu-system-x86_64 -cpu Westmere)
        [[ -d $folder/image ]] || unpack "$kernel"
    fi
    make_start
    boot || failed+=("$kernel")
done
((${#failed[@]} == 0)) || { echo "Tests failed on: ${failed[*]}" >&2 && exit 1; }
