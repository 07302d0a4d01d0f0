# Snakemake reads this on every call, beside any other profile.
keep-going: true # one failed job doesn't stop the others
rerun-incomplete: true # after a kill, rerun what was cut short; long jobs resume
scheduler: greedy # follows the rules' priorities strictly
