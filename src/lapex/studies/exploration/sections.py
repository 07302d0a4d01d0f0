"""Chapter 4's sections of the report."""

from lapex.pipeline.study import Part, Section

SECTIONS = [
    Section(
        "exploration",
        "Chapter 4: exploration",
        Part.THESIS,
        introduction=[
            "An agent that is given no task can still prepare for one. It learns a model of its "
            "world, and then goes where that model is least sure. An explorer is a pair of a "
            "method for the model's uncertainty and a utility, which turns that uncertainty into a "
            "reward. The Rényi utility rewards disagreement among the model's predictions, and the "
            "entropy rewards their variance.",
            "The thesis has eight explorers: the ensemble, MC dropout and two kinds of sampled "
            "Laplace, each with either utility. The ensemble with the Rényi utility is MAX, the "
            "earlier method that the thesis builds on. We call the sampled subnetwork with entropy "
            "the thesis's favourite, since it scores best there on the cheetah. A ninth explorer, "
            "the linearised subnetwork, is in the thesis only on MountainCar. We add three for "
            "comparison. One takes random actions, and one takes correlated noise, which is random "
            "but smooth. The third is a planner of our own, which searches for the most "
            "informative actions.",
            "At regular intervals an explorer refits its model and learns a new policy in it, "
            "which is called a rebuild. The data that it has collected are its buffer. At a few "
            "checkpoints, a common evaluator fits a model to the buffer and learns a task in that "
            "model. The score is what the learned policy earns in the real simulator.",
            "The thesis's settings would take days on a GPU. The laptop scale is our smaller set "
            "of settings, which runs on a CPU.",
        ],
        lead="figure_4_4",
        shown="table_4_1",
        lists_departures=True,
    ),
    Section(
        "mountain-car",
        "MountainCar",
        Part.THESIS,
        introduction=[
            "The score is how often the evaluator's policy drives the car to the flag.",
        ],
        lead="figure_s_2",
        shown="table_4_2 figure_4_5",
    ),
    Section(
        "maze",
        "AntMaze",
        Part.THESIS,
        introduction=[
            "The score is the coverage, which is here the share of the maze that the ant has "
            "visited. It needs no evaluator, so it has none of an evaluator's noise. But the "
            "thesis warns that it measures only the ant's position, and not the rest of its state.",
            "No baseline here learns a policy without uncertainty. So a lead over random actions "
            "doesn't show how much comes from the uncertainty, and how much from moving faster.",
        ],
        lead="figure_s_25",
        shown="table_4_3 figure_4_6",
        folded="figure_s_3",
        videos=["video_maze"],
        claims_on=["ant_maze"],
    ),
    Section(
        "cheetah",
        "HalfCheetah",
        Part.THESIS,
        introduction=[
            "The score is the return, or total reward, of the evaluator's policies for running and "
            "for flipping. The thesis also compares its explorers with other kinds. One seeks "
            "variance among its imagined trajectories. A reactive explorer learns where to go from "
            "real steps only, where an active one imagines steps in its model. Model-free SAC is a "
            "standard learner that knows the task from the start, and has no model.",
        ],
        lead="figure_s_26",
        shown="table_4_4 figure_4_8 figure_4_7",
        folded="table_s_12",
        videos=["video_running", "video_flipping"],
        claims_on=["half_cheetah"],
    ),
    Section(
        "calibration",
        "Appendix B: calibration on HalfCheetah",
        Part.THESIS,
        introduction=[
            "The thesis also asks whether each explorer's model knows where it is wrong. The score "
            "is the AUSE, as in chapter 3. The verdict on its claim is in the list above.",
        ],
        lead="figure_s_27",
        shown="table_b_1",
        folded="figure_b_3",
    ),
    Section(
        "ablation",
        "Which settings matter in the maze?",
        Part.OURS,
        introduction=[
            "We start from small networks in the maze, and change one group of settings at a time, "
            "mostly toward the thesis's. The laptop scale takes one of these changes, the fresh "
            "networks. No change makes the networks larger. These runs have seeds of their own. "
            "They take hours, so the default call leaves them out.",
            "Two further tests are outside the maze. Table S.9 runs MountainCar at the thesis's "
            "full size, and Table S.10 measures the evaluator's noise on HalfCheetah.",
        ],
        lead="figure_s_23",
        folded="table_s_8 table_s_9 table_s_10",
        is_in_all=False,
    ),
    Section(
        "task-error",
        "Is there a steadier score than the return?",
        Part.OURS,
        introduction=[
            "The return varies so much between seeds that it can hardly rank the explorers. Our "
            "task error skips the policies. It is the error of a model that is trained on an "
            "explorer's data, on the movements that a task needs. It judges no claim of the "
            "thesis.",
        ],
        lead="figure_s_20",
        folded="table_s_11 table_s_2",
    ),
]
