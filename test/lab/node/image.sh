#!/bin/bash
# Turns a Debian tree into what a ParallelCluster image and its database are before any hook runs.
set -euo pipefail
[[ $0 == /lab/* ]] || { echo "image.sh runs only inside a lab" >&2 && exit 1; }

mkdir -p /opt/slurm/{bin,sbin,etc/pcluster} /opt/parallelcluster/shared /etc/parallelcluster/slurm_plugin /var/log/lab /run/lab /srv/s3
# Moved, not linked, so that a script which forgets /opt/slurm in its PATH fails here too.
mv /usr/bin/{sacct,sacctmgr,salloc,sbatch,scancel,scontrol,sdiag,sinfo,sprio,squeue,sreport,srun,sshare,sstat} /opt/slurm/bin
mv /usr/sbin/{slurmctld,slurmd,slurmdbd} /opt/slurm/sbin
rm -rf /etc/slurm /etc/logrotate.d/{slurm*,mariadb}
ln -s /opt/slurm/etc /etc/slurm
install -d -o slurm -g slurm -m 700 /var/spool/slurm.state
install -d /var/spool/slurmd

useradd --system pcluster-admin
uid=2000
for user in ec2-user alice bob carol; do
	useradd --create-home --shell /bin/bash --uid $((uid++)) "$user"
done

install /lab/standins/systemctl.sh /usr/bin/systemctl
install /lab/standins/aws.sh /usr/local/bin/aws
install -m 644 /lab/units/* /etc/systemd/system
systemctl daemon-reload

install -d -o munge -g munge /run/munge
systemctl start munge

install -d -o mysql -g mysql /run/mysqld
install -m 644 /lab/mariadb.cnf /etc/mysql/mariadb.conf.d/90-lab.cnf
systemctl start mariadb
timeout 120 bash -c 'until mariadb-admin ping &>/dev/null; do sleep 0.2; done'
mariadb -e "CREATE USER clusteradmin IDENTIFIED BY 'LabPassword1'; GRANT ALL ON *.* TO clusteradmin"
