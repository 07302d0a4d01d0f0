# The report's order, and what it says of each figure. A table's caption is in its module.

sections:
  - id: laplace
    title: The Laplace approximation
    stems: [figure_3_1, figure_3_2]
  - id: regression
    title: Regression
    stems: [figure_3_4, table_3_1, figure_3_5, figure_3_6, figure_b_1, figure_b_2, figure_s_1, table_s_1]
  - id: environments
    title: Exploration on MountainCar and AntMaze
    stems: [figure_4_4, table_4_1, table_4_2, figure_s_2, figure_4_5, table_4_3, figure_s_3, figure_4_6]
  - id: cheetah
    title: Exploration on HalfCheetah
    stems: [table_4_4, figure_4_8, figure_4_7, table_b_1, figure_b_3, table_s_2]

figures:
  figure_3_1:
    title: Laplace's method in one dimension
    caption: >-
      The logarithm of a density is replaced by the parabola that matches it at the peak. The
      result is a Gaussian, which fits there and misses the skew.
  figure_3_2:
    title: Three shapes of curvature
    caption: >-
      The posterior precision of a small network trained on the simulated data, with unit prior
      precision and noise. Lines divide the layers. Kronecker factors drop what links one layer to
      another, and the diagonal drops every link.
  figure_3_4:
    title: The simulated data
    caption: >-
      The noise varies with x. Both ends and one stretch in the middle have test points but no
      training points, and a good method is uncertain there.
  figure_3_5:
    title: Predictions on the simulated data
    caption: >-
      The first seed of each method. Look at whether the pale band, which adds the epistemic
      variance, widens enough to hold the test points where there were no training points.
  figure_3_6:
    title: Predictions on Boston
    caption: >-
      The first seed of each method. A black dot outside its bar is an overconfident prediction.
      One of this data set's features, B, encodes an assumption about race and house prices. It is
      kept only so that the results compare with the thesis's.
  figure_4_4:
    title: The environments
    caption: >-
      The robots are drawn from MuJoCo's kinematics, so rendering them needs no display and no
      OpenGL.
  figure_4_5:
    title: Uncertainty on MountainCar
    caption: >-
      Colour is the model's epistemic variance, averaged over actions. Dots are the states visited
      so far, and the dotted line is the flag. Look at whether the colour fades along the routes.
  figure_4_6:
    title: Routes through the maze
    caption: >-
      Every position of the torso so far, with the share of cells covered. Each episode starts at
      the lower left, and the maze ends at the lower right.
  figure_4_7:
    title: A flip
    caption: >-
      The first evaluation episode of a flipping policy, up to its first whole turn, or to its end
      if it makes none.
  figure_4_8:
    title: Learning curves on HalfCheetah
    caption: >-
      Thick lines are means, thin lines are single seeds, and bands span the seeds. The baselines on the right
      are run here, where the thesis copied them from the MAX paper. MAX is the ensemble with the
      Rényi utility.
  figure_b_1:
    title: Sparsification on the simulated data
    caption: &sparsification >-
      Means over seeds. The shaded gap is the AUSE: the smaller it is, the better a method's
      uncertainty ranks its errors.
  figure_b_2:
    title: Sparsification on Boston
    caption: *sparsification
  figure_b_3:
    title: Sparsification on HalfCheetah
    caption: *sparsification
  figure_s_1:
    title: Calibration and interval coverage
    caption: >-
      Not in the thesis. Above, how often the test points fall inside each method's central
      intervals: a curve under the diagonal is overconfident. Below, each seed's coverage at the
      widest of those levels, with a bar at the mean.
  figure_s_2:
    title: Learning curves on MountainCar
    caption: &curves >-
      Not in the thesis. Thick lines are means, thin lines are single seeds, and bands span the
      seeds. Look at how far the explorers are from random actions, and whether the gaps between
      them exceed those between seeds.
  figure_s_3:
    title: Coverage curves on AntMaze
    caption: *curves
  video_running:
    title: Running
    caption: The first evaluation episode of a running policy, at the last checkpoint.
  video_flipping:
    title: Flipping
    caption: The first evaluation episode of a flipping policy, at the last checkpoint.
  video_maze:
    title: The ant's route
    caption: The exploration episode of the first seed that covered the most cells.

departures: # at every scale; docs/methods.md gives the values and their sources
  - The simulated data are the smaller set that the author's notebook used for the table, not the larger one of the text.
  - AUSE ranks absolute errors, as the notebook does, where the text says RMSE.
  - The cheetah and the ant have the larger states of the MAX code.
  - The evaluator trains for as long as in both codebases, which is longer than the text says.
  - MountainCar's evaluation episodes are full length. Arrival within the text's shorter limit is reported too.
  - The maze's grid of cells is inferred from the values in the thesis's table.
  - The baselines are run, with the common evaluator. The thesis copied their curves from the MAX paper.

slips:
  - The evidence in section 3.1.1 omits the log prior. Section 4.4.2 says that it is minimised, and it is maximised.
  - Figure 3.4 labels the noise's standard deviation as its variance.
  - Table 4.2's two Laplace MC rows with entropy are identical, and Table B.1 has one value twice.
  - Table 4.4's average is the highest point of the averaged curve, not the mean of its two columns.
  - Scores at the best checkpoint flatter noisy methods, so the final ones stand beside them here.
  - The last layer's outputs have equal variance (section 4.3.1) only if they share one noise scale.
