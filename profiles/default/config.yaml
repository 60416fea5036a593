# Snakemake applies this profile to every run of the Snakefile.
rerun-incomplete: true
keep-going: true
scheduler: greedy
