#!/bin/bash
# Follows the README and docs/install.md as an ordinary user of a bare Debian, with the commit that
# is checked out here. It needs root, a Debian host, and `scripts/setup.sh install bare`.
#
#   bare_debian.sh FOLDER [STEP...]     without a STEP, all four in this order
#
#   run       `make run` installs what is missing, builds, and opens a console that works
#   clone     installed from a clone, which is then deleted, the console, a check and a rehearsal work
#   package   so they do from the package of `make deb`, on a second system that has nothing else
#   test      `make test` passes
#
# The systems are made in FOLDER and kept. Every mount and process lives in namespaces that end with
# this script, so FOLDER is safe to delete once it has ended, and not before.
set -euo pipefail

fail() {
    echo "$1" >&2
    exit 1
}

(($#)) || fail "usage: $0 FOLDER [run | clone | package | test]..."
((EUID == 0)) || fail "debootstrap and chroot need root."
project=$(realpath "$(dirname "$0")/..")
"$project/scripts/setup.sh" check bare
if [[ ${CAGECHECK_BARE_INSIDE-}:$$ != yes:1 ]]; then
    CAGECHECK_BARE_INSIDE=yes exec unshare --mount --propagation private --pid --kill-child \
        --mount-proc bash "$0" "$@"
fi
folder=$(realpath -m "$1")
shift
(($#)) || set -- run clone package test

# The host's release, from the mirror that its apt uses.
make_base() {
    local suite mirror proxy='' base=$folder/base
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $suite" | sed -n 1p)
    [[ $mirror ]] || fail "apt knows no mirror of Debian $suite; run \`apt-get update\`."
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    http_proxy=${proxy:-${http_proxy-}} debootstrap --variant=minbase "$suite" "$base" "$mirror"
    cp /etc/hosts "$base/etc/hosts"
    apt-config dump | sed -nE '/^Acquire::(Check-|https?::Proxy)/p' >"$base/etc/apt/apt.conf.d/99host"
    chroot "$base" useradd --create-home --shell /bin/bash dev
    touch "$folder/base.done"
}

# Makes NAME the system that `as` enters, starting it from the base if it is new.
use() {
    system=$folder/$1
    [[ -e $folder/base.done ]] || make_base
    [[ -d $system ]] || cp -a "$folder/base" "$system"
    mountpoint -q "$system/proc" && return
    mount -t proc proc "$system/proc"
    mount -t sysfs -o ro sysfs "$system/sys"
    mount -t tmpfs tmpfs "$system/dev/shm"
    mount --bind /dev/pts "$system/dev/pts"
}

# Sets `entry` to the command that runs a shell command as a user of the system.
entry_for() {
    entry=(env -i TERM=screen LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin chroot "$system"
        setpriv --reuid "$1" --regid "$1" --init-groups --reset-env
        env LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive sh -ec "cd; $2")
}

as() {
    entry_for "$@"
    "${entry[@]}" </dev/null
}

terminal() {
    tmux -u -f /dev/null -S "$folder/tmux" "$@"
}

# Waits for the screen to match, for at most so many seconds.
await() {
    local screen deadline=$((SECONDS + $2))
    until screen=$(terminal capture-pane -p) && [[ $screen =~ $1 ]]; do
        if ((SECONDS > deadline)) || [[ $screen == *"ended with"* ]]; then
            fail "$screen"$'\n'"The screen never showed: $1"
        fi
        sleep 0.2
    done
}

try_console() {
    entry_for dev "$1"
    # shellcheck disable=SC2016
    terminal new-session -d -x 100 -y 30 sh -c '"$@"; echo "ended with $?."; read -r _' sh "${entry[@]}"
    await 'Run this now|Verdict' 3600
    if [[ $(terminal capture-pane -p) != *Verdict* ]]; then terminal send-keys y Enter; fi
    await Verdict 3600
    terminal send-keys 'print(6 * 7000)' F5
    await 'PASSED.*42000' 60
    terminal capture-pane -p \; send-keys F10
    await 'ended with 0\.' 60
    terminal kill-server
}

try_installed() {
    try_console cagecheck
    as dev 'cagecheck-net --version
            cagecheck check --preset total
            cagecheck check --preset ssh-key || [ $? = 1 ]
            cagecheck doctor'
    # shellcheck disable=SC2016
    as dev 'rm -rf desk; mkdir desk; cd desk; echo kept >old
            id=$(cagecheck try --json -c "mv old new" |
                 python3 -c "import json, sys; print(json.load(sys.stdin)[\"id\"])")
            [ "$(ls)" = old ]
            cagecheck approve --yes "$id"; cagecheck apply "$id"; [ "$(ls)" = new ]
            cagecheck undo "$id"; [ "$(ls):$(cat old)" = old:kept ]'
}

# A developer's system: make, sudo and the sources.
use_workstation() {
    use workstation
    as root 'apt-get update -q; apt-get install -qy --no-install-recommends make sudo
             echo "dev ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/dev
             mkdir -p /home/dev/cagecheck; find /home/dev/cagecheck -mindepth 1 -maxdepth 1 \
                 ! -name build -exec rm -rf --one-file-system {} +'
    git -C "$project" archive HEAD | tar -x -C "$system/home/dev/cagecheck"
    as root 'chown -R dev: /home/dev/cagecheck'
}

step_run() {
    use_workstation
    try_console 'cd cagecheck; make run'
}

step_clone() {
    use_workstation
    git -C "$project" bundle create -q "$system/tmp/cagecheck.bundle" HEAD
    as dev "sudo apt-get install -qy --no-install-recommends git
            rm -rf origin.git clone
            git clone -q --bare /tmp/cagecheck.bundle origin.git
            git clone -q file:///home/dev/origin.git clone
            (cd clone; scripts/setup.sh install build run; make -j$(nproc); sudo make install)
            rm -rf origin.git clone"
    try_installed
    as dev 'sudo make -C cagecheck uninstall'
    local left
    left=$(as root 'find /usr/local -name "*cagecheck*"')
    [[ ! $left ]] || fail "make uninstall left: $left"
}

step_package() {
    use_workstation
    as dev 'cd cagecheck; scripts/setup.sh install build deb; make deb'
    local packages=("$system"/home/dev/cagecheck/build/cagecheck_*.deb)
    use customer
    cp "${packages[-1]}" "$system/tmp/cagecheck.deb"
    as root 'apt-get update -q; apt-get install -qy --reinstall --no-install-recommends /tmp/cagecheck.deb'
    try_installed
    as root 'apt-get purge -qy --autoremove cagecheck'
}

step_test() {
    use_workstation
    as dev 'cd cagecheck; make test'
}

for step; do
    declare -F "step_$step" >/dev/null || fail "There is no step '$step'."
done
mkdir -p "$folder"
for step; do
    echo "== $step"
    "step_$step"
    echo "== $step: passed"
done
