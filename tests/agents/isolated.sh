#!/bin/sh
# isolated.sh FOLDER_OF_AGENTS PYTEST_ARGUMENT...
#
# The agents call their makers' hosts. So pytest runs where there is only loopback, and where its
# own name server leads every name to its own model server.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ "$1" != --inside ]; then
    [ "$(id -u)" = 0 ] && user= || user=--map-root-user
    exec unshare ${user:+"$user"} --net --pid --kill-child --mount-proc "$0" --inside "$(id -u)" "$(id -g)" "$@"
fi
uid=$2 gid=$3
export CAGECHECK_TEST_AGENTS="$4"
shift 4

ip link set lo up
ip address add 203.0.113.1/32 dev lo
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start

replace() {
    file=$(mktemp)
    printf '%b\n' "$2" >"$file"
    chmod 644 "$file"
    mount --bind "$file" "$1"
    rm "$file"
}
replace /etc/resolv.conf 'nameserver 127.0.0.1'
replace /etc/nsswitch.conf 'passwd: files\ngroup: files\nhosts: files dns'
[ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd

set -- /usr/bin/python3 -m pytest "$@"
[ "$uid" = 0 ] || set -- unshare --map-user="$uid" --map-group="$gid" "$@"
# As the first process here, this shell reaps orphans, and its end ends the agents' servers.
"$@" || exit
