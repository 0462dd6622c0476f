#!/usr/bin/env bash
# Start a one-node Slurm whose files are in the folder $1. It must run in new network, mount, process and
# host-name namespaces, so that it can reach no other Slurm and ends with this script.
set -euo pipefail
folder=$1
[[ $$ == 1 && $(ip -o link show up | wc -l) == 0 ]] || { echo "not in namespaces of its own" >&2; exit 1; }

hostname node
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # Slurm resolves no name while 127.0.0.1 is the only address
echo "127.0.0.1 localhost node" > "$folder/hosts"
mount --bind "$folder/hosts" /etc/hosts
for private in /run /etc/slurm /etc/munge /var/lib/munge /var/log/munge; do
    mount -t tmpfs -o mode=755 tmpfs $private
done
mkdir -p /run/munge "$folder"/{state,spool}

# The node claims more cores than it may have, and a GPU that it has not.
cat > /etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=node(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000 Gres=gpu:1
PartitionName=cpu Nodes=node Default=YES
PartitionName=accelerated Nodes=node
END
echo "Name=gpu File=/dev/null" > /etc/slurm/gres.conf
echo "CgroupPlugin=cgroup/v1" > /etc/slurm/cgroup.conf

mungekey --create
munged --force
slurmctld
slurmd
for _ in {1..60}; do
    [[ $(sinfo --noheader --partition cpu --format %t) == idle ]] && echo ready && sleep infinity
    sleep 1
done
exit 1
