#!/usr/bin/env bash
# Spreads one config over four GPUs, and merges the shards once all have ended:
#   job=$(sbatch --parsable array.sbatch large)
#   sbatch --dependency="afterany:$job" --wrap "kerf merge run-$job-*-of-4.json -o run.json"
#SBATCH --job-name=kerf
#SBATCH --array=0-3
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --time=00:30:00
#SBATCH --requeue
set -euo pipefail

# Each task saves run-JOB-I-of-4.json, and one that is started again goes on where it stopped.
exec kerf run "$@" --shard auto --resume "run-$SLURM_ARRAY_JOB_ID.json"
