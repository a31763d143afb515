#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs a command, and stops it again:
#   sudo tests/cluster.sh ./run pytest tests/workflow/test_slurm.py
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
# Job steps lose SLURM_CONF, so the file has to be in the default place.
conf=/etc/slurm/slurm.conf
mark="# Written by retold's tests/cluster.sh"
if [ -e "$conf" ] && ! grep -qF "$mark" "$conf"; then
    echo "$conf exists, and this script does not replace a real cluster's configuration." >&2
    exit 1
fi

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
stop() {
    scancel --user root 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$conf" "$state"
}
trap stop EXIT

node=$(hostname -s)
mkdir -p "$state"/{controller,node} /etc/slurm
cat >"$conf" <<CONF
$mark
ClusterName=retold
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$node NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --foreground --force --socket "$state/munge.socket" --key-file "$state/munge.key" \
    --pid-file "$state/munged.pid" --seed-file "$state/munge.seed" >"$state/log" 2>&1 &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
    "$daemon" -D >>"$state/log" 2>&1 &
    daemons+=($!)
done

for _ in $(seq 60); do
    if [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; then
        # The command ends before the daemons do: Snakemake hangs if they go first.
        RETOLD_TEST_SLURM=1 "$@"
        exit
    fi
    sleep 0.5
done
cat "$state/log" >&2
echo "Slurm did not start." >&2
exit 1
