"""Settings for how jobs run. None of them changes a result, except through rounding."""

from lapex.support.settings import Count, Positive, Settings


class Compute(Settings):
    use_gpu: bool
    threads: Count
    compile: bool
    cuda_graphs: bool
    tf32: bool
    checkpoint_seconds: Positive
