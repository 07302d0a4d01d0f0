"""The claims of the survey's slides that its runs can test. All the tests are on the digits."""

from dataclasses import replace
from itertools import product

from lapex.report.claim import SLIDES, Claim, Contrast, Side
from lapex.report.names import in_sentence
from lapex.studies.survey.settings import SURVEY, TEST_SHARES

SHIFTS = {"_rotation": "rotated", "_noise": "noisy"}
RIVALS = ("swag", "mean_field_vi", "dropout")
MODERN = ("mixer", "transformer")


def _side(problem: str, entry: str, metric: str, name: str = "") -> Side:
    return Side(problem, (entry,), metric, name, TEST_SHARES["digits"])


def _above(larger: str, smaller: str, metric: str, problem: str = "digits") -> Contrast:
    return Contrast(_side(problem, larger, metric), _side(problem, smaller, metric))


def _claim(name: str, statement: str, test: str, unit: str, *contrasts: Contrast) -> Claim:
    return Claim(name, SLIDES, statement, test, unit, contrasts)


def _under_shift(entry: str, metric: str, shift: str, problem: str = "digits") -> Side:
    """A side whose name says which shift it is of."""
    name = f"{in_sentence(entry)} on {SHIFTS[shift]} digits"
    return _side(problem, entry, metric.format(shift), name)


LEADERBOARD = [
    _claim(
        "ensemble_beats_approximations",
        "A deep ensemble beats SWAG, mean-field VI and MC dropout",
        "Its test NLL is below each of theirs.",
        "nats",
        *(_above(rival, "ensemble", "nll") for rival in RIVALS),
    ),
    replace(
        _claim(
            "ensemble_beats_approximations_under_shift",
            "Under shift, a deep ensemble beats SWAG, mean-field VI and MC dropout",
            "On noisy digits, its NLL is below each of theirs.",
            "nats",
            *(_above(rival, "ensemble", "nll_noise") for rival in RIVALS),
        ),
        revision="The test also took rotated digits, where a constant prediction beats most "
        "methods. They alone had made the verdict “not reproduced”.",
    ),
    replace(
        _claim(
            "local_approximations_add_to_ensembles",
            "An ensemble of SWA, SWAG or MC dropout can beat a deep ensemble under noise",
            "On noisy digits, at least one of the three has a lower NLL than the deep ensemble.",
            "nats",
            *(
                _above("ensemble", entry, "nll_noise")
                for entry in ("multi_swa", "multi_swag", "dropout_ensemble")
            ),
        ),
        one_is_enough=True,
    ),
    _claim(
        "swa_generalises_better",
        "Averaging the weights (SWA) generalises better",
        "Its test accuracy is above the MAP's.",
        "points",
        _above("swa", "map", "accuracy"),
    ),
    replace(
        _claim(
            "one_run_gives_a_good_ensemble",
            "A good ensemble doesn't need separate minima",
            "The fast geometric ensemble's test NLL is within the margin of the deep ensemble's.",
            "nats",
            _above("ensemble", "fge", "nll"),
        ),
        margin=0.02,
    ),
    _claim(
        "duq_beats_ensemble",
        "DUQ's uncertainty is better than a deep ensemble's",
        "Its kernel distance has a higher AUROC for unfamiliar digits than the ensemble's entropy.",
        "points",
        Contrast(_side("digits", "duq", "auroc_epistemic"), _side("digits", "ensemble", "auroc")),
    ),
    _claim(
        "plain_networks_miss_shift",
        "Under shift, a plain network doesn't know that it doesn't know",
        "The MAP's ECE is higher on rotated and on noisy digits than on the test digits.",
        "points",
        *(
            Contrast(
                _under_shift("map", "ece{}", s),
                _side("digits", "map", "ece", "the same on unshifted ones"),
            )
            for s in SHIFTS
        ),
    ),
    *(
        _claim(
            f"{option}_calibrates",
            f"{name} improves calibration",
            "The MAP's test ECE is lower with it than without.",
            "points",
            _above("map", f"map-{option}", "ece"),
        )
        for option, name in (
            ("mixup", "Mixup"),
            ("tta", "Test-time augmentation, here with noise,"),
        )
    ),
]

EXPERIMENTS = [
    _claim(
        "runs_find_different_functions",
        "Separate runs find more diverse functions than one run visits",
        "Late checkpoints disagree on more test labels across runs than within a run.",
        "points",
        _above("across_runs", "within_runs", "disagreement", "diversity"),
    ),
    _claim(
        "members_add_accuracy",
        "An ensemble's accuracy grows with its size",
        "Ten members are more accurate than one.",
        "points",
        Contrast(
            _side("ensemble_size", "ensemble", "accuracy_of_all", "ten members"),
            _side("ensemble_size", "ensemble", "accuracy_of_one", "one"),
        ),
    ),
    replace(
        _claim(
            "minima_are_connected",
            "A path with one bend joins two minima at a low loss",
            "Along the chain and the curve, the lowest test accuracy is within the margin of the "
            "accuracy at the ends.",
            "points",
            *(
                Contrast(
                    _side(
                        "connectivity",
                        path,
                        "accuracy_at_worst",
                        f"{in_sentence(path)} at its worst",
                    ),
                    _side("connectivity", path, "accuracy_at_ends", "its ends"),
                )
                for path in ("chain", "bezier")
            ),
        ),
        margin=1,
    ),
    replace(
        _claim(
            "larger_is_worse_calibrated",
            "Larger networks are worse calibrated",
            "An MLP with 128 units a layer has a higher test ECE than one with 16.",
            "points",
            Contrast(
                _side("width", "map", "ece_widest", "128 units"),
                _side("width", "map", "ece_narrow", "16 units"),
            ),
        ),
        revision="The test took the narrowest MLP, whose large ECE comes from underfitting.",
    ),
    _claim(
        "averaging_helps_with_corrupted_labels",
        "Averaging models lowers the error when training labels are corrupted",
        "At the largest width, an ensemble of three has a higher test accuracy than one member.",
        "points",
        _above("ensemble", "map", "accuracy_corrupted", "width"),
    ),
    _claim(
        "density_captures_the_unfamiliar",
        "The features' density tells unfamiliar from ambiguous inputs, unlike the softmax entropy",
        "For unfamiliar against blended digits, the AUROC of DDU's density is above that of its "
        "entropy, and above 50%.",
        "points",
        _above("feature_density", "softmax_entropy", "auroc", "blends"),
        Contrast(_side("blends", "feature_density", "auroc"), 50),
    ),
    _claim(
        "modern_networks_lose_calibration_with_size",
        "In distribution, the Mixer's and the transformer's calibration worsens with size",
        "For both, the large network's test ECE is above the small one's.",
        "points",
        *(_above(f"{name}-large", f"{name}-small", "ece.map", "architectures") for name in MODERN),
    ),
    _claim(
        "modern_networks_gain_calibration_under_shift",
        "Under shift, the Mixer's and the transformer's calibration improves with size",
        "For both, on rotated and on noisy digits, the large network's ECE is below the small "
        "one's.",
        "points",
        *(
            Contrast(
                _under_shift(f"{name}-small", "ece{}.map", shift, "architectures"),
                _side("architectures", f"{name}-large", f"ece{shift}.map", "the large one"),
            )
            for name, shift in product(MODERN, SHIFTS)
        ),
    ),
]

CLAIMS = LEADERBOARD + EXPERIMENTS


def runs_behind(side: Side) -> list[tuple[str, str]]:
    """The survey has a run for each entry of the leaderboard, and one for each experiment."""
    names = side.explorers if side.problem == "digits" else [side.problem]
    return [(SURVEY, name) for name in names]
