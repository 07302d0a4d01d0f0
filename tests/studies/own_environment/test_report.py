"""The table and the verdict of `explore`, from scores whose differences are known."""

from lapex.records import Record
from lapex.report import layout
from lapex.studies.own_environment.report import draw, findings

RESULTS = {
    ("random", ""): {"episode_length": [20, 21, 22], "planned_return": [5, 15, 13]},
    ("correlated", ""): {"episode_length": [10, 11.5, 12], "planned_return": [-41, -40, -39]},
    ("ensemble", "renyi"): {"episode_length": [60, 62, 61], "planned_return": [100, 111, 110]},
}


def runs(results=RESULTS, seeds=(0, 1, 2)):
    found = []
    for (method, utility), values in results.items():
        for seed in seeds:
            header = {"scale": "laptop", "problem": "env", "method": method, "utility": utility}
            header |= {"seeds": [seed], "diverged": [], "settings": {"checkpoints": [200]}}
            scores = {name: by_seed[seed] for name, by_seed in values.items()}
            scores |= {"model_error": 0.5, "coverage": 30, "random_return": 9 + seed}
            scores |= {"terminations": seed, "best_episode": 90 + seed, "idle_return": 3}
            if "planned_return" not in values:
                del scores["random_return"], scores["idle_return"]
            rows = [[name, 200, value] for name, value in scores.items()]
            found.append(Record("explored", header | {"scores": rows}))
    return found


def test_the_verdict_speaks_of_episode_length_and_of_return():
    _, _, length, against_random, by_model, _ = findings(runs()).verdicts
    assert "Longer than with random actions: Deep ensemble" in length
    assert "Shorter than with random actions: Correlated noise." in length
    # The half-width is t(2) / √3 = 2.48, since the standard deviation is 1.
    assert "Acting at random earns 10 [8, 12]. Doing nothing earns 3." in against_random
    assert "beats random actions in the model from: Deep ensemble" in against_random
    assert "loses to random actions in the model from: Correlated noise." in against_random
    assert "tied with random actions in the model from: Random actions." in against_random
    assert "Earns more than the model from random actions: Deep ensemble" in by_model


def test_episodes_of_one_length_are_not_called_a_tie():
    same = {key: values | {"episode_length": [50] * 3} for key, values in RESULTS.items()}
    assert findings(runs(same)).verdicts[2] == "Episode length. In every run it is 50 steps."


def test_two_seeds_give_no_verdict():
    (line,) = findings(runs(seeds=(0, 1))).verdicts
    assert line.startswith("No verdict: ")


def test_the_table_has_the_mean_return_and_length():
    found = findings(runs())
    models, exploring = (layout.text_table(g) for g in layout.grids(found.results, found.panels))
    assert models.rows[0][models.headings.index("Return of planning in it")].value == "107"
    assert str(exploring.rows[0][exploring.headings.index("Episode length")]) == "61 [59, 63]"
    assert str(exploring.rows[0][exploring.headings.index("Terminations")]) == "1.0 [0.0, 3.5]"
    assert exploring.rows[0][exploring.headings.index("Best episode")].value == "91.0"


def test_a_study_without_any_return_still_gets_its_report():
    lengths = {key: {"episode_length": values["episode_length"]} for key, values in RESULTS.items()}
    assert findings(runs(lengths)).verdicts[-1].startswith("No verdict on the rest")
    assert len(draw(runs(lengths))) == 2
