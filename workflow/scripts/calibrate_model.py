from lapex.jobs.calibration import calibrate
from lapex.jobs.harness import run

run(calibrate, snakemake)
