# The functions that ../survey.smk uses for its inputs.

PART = "results/{scale}/parts/{problem}/{explorer}/{seeds}/{stage}.npz"


def parts_of(stage):
    return ask(stage, lambda job: [PART.format(**vars(part.file)) for part in job.parts()])
