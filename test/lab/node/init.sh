#!/bin/bash
# A lab's first process, in new namespaces: init.sh TREE MOUNT_POINT
# It makes a copy-on-write root in memory, prints its pid on the host, and lives until stdin closes.
set -euo pipefail
[[ $$ == 1 ]] || { echo "init.sh runs only as the first process of a lab" >&2 && exit 1; }
readonly tree=$1 scratch=$2 root=$2/root

read -r host_pid _ </proc/self/stat # /proc is still the host's
mount -t tmpfs lab "$scratch"
cd "$scratch" # mount options cannot hold every path
mkdir lower upper work root
mount --bind "$tree" lower
mount -t overlay lab -o lowerdir=lower,upperdir=upper,workdir=work "$root"
mount -t proc proc "$root/proc"
mount -t sysfs -o ro sys "$root/sys"
mount -t tmpfs -o mode=755 dev "$root/dev"
# The GPUs are harmless devices under other names.
for device in null:3 zero:5 full:7 random:8 urandom:9 nvidia0:3 nvidia1:5 nvidia2:7 nvidia3:9; do
	mknod -m 666 "$root/dev/${device%:*}" c 1 "${device#*:}"
done
ln -s /proc/self/fd "$root/dev/fd"
ln -s fd/0 "$root/dev/stdin"
ln -s fd/1 "$root/dev/stdout"
ln -s fd/2 "$root/dev/stderr"
mkdir -m 1777 "$root/dev/shm"
cp -r "${0%/*}" "$root/lab"
chmod -R a+rX "$root/lab"

mkdir "$root/.host"
cd "$root"
pivot_root . .host
cd /
hash -r
umount --lazy /.host

hostname head
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name without an address other than 127.0.0.1
rm -f /etc/hosts /etc/resolv.conf
echo '127.0.0.1 localhost head db' >/etc/hosts

echo "$host_pid"
cat >/dev/null # while bash waits for it, bash reaps every orphan
exit
