#!/usr/bin/env bash
# Runs a command beside a single-node Slurm cluster on loopback, and then stops the cluster.
# It needs root, and Debian's slurm-wlm and munge. It leaves /etc/slurm alone.
#
#     tests/slurm/cluster.sh ./run pytest -m slurm
set -euo pipefail

for program in munged mungekey slurmctld slurmd; do
    command -v "$program" >/dev/null || { echo "No $program: install slurm-wlm and munge." >&2; exit 1; }
done

state=$(mktemp -d)
chmod 755 "$state"
mkdir "$state/controller" "$state/node"
daemons=()
stop() {
    scancel --user "$(id -un)" 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap stop EXIT

export SLURM_CONF=$state/slurm.conf
# Snakemake clears SLURM_CONF for the job steps, so their srun needs it set again.
mkdir "$state/bin"
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$state/bin/srun"
chmod +x "$state/bin/srun"
export PATH=$state/bin:$PATH
cat >"$SLURM_CONF" <<CONF
ClusterName=lapex
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 Gres=gpu:a100:1 CPUs=$(nproc) RealMemory=$(free -m | awk 'NR == 2 {print $2}')
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
# The node declares one GPU, which is only an empty file.
touch "$state/gpu0"
echo "Name=gpu Type=a100 File=$state/gpu0" >"$state/gres.conf"

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" >"$state/munge.log" 2>&1 &
daemons+=($!)
sleep 1
slurmctld -D >"$state/controller.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$state/node.log" 2>&1 &
daemons+=($!)

for _ in $(seq 30); do
    if [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 1
done
echo "The cluster didn't start." >&2
tail "$state"/*.log >&2
exit 1
