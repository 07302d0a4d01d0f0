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
    introduction: >-
      The Rényi utility stops growing once a model's members no longer overlap, and a small
      ensemble reaches that ceiling in the maze. So the laptop scale widens every method's variances
      there. Correlated noise and the planner are this artifact's own, and not the thesis's.
    stems: [figure_4_4, table_4_1, table_4_2, figure_s_2, figure_4_5, table_4_3, figure_s_3, figure_4_6]
  - id: cheetah
    title: Exploration on HalfCheetah
    stems: [table_4_4, figure_4_8, figure_4_7, table_b_1, figure_b_3, table_s_2]
  - id: field
    title: Where Laplace stands among the other methods
    introduction: >-
      This chapter goes beyond the thesis, to the methods of Son Nguyen's survey Uncertainty in Deep
      Learning & The case of Bayesian Deep Learning. The digits are MNIST's, at 14×14. No network
      trains on an 8 or a 9, so those serve as unfamiliar inputs. The networks are small, and a
      ranking here needn't hold for large ones.
    stems: [survey, figure_s_4, figure_s_5, figure_s_6, figure_s_7, figure_s_8, figure_s_9, figure_s_10]
  - id: experiments
    title: The survey's experiments, on the digits
    stems: [figure_s_11, figure_s_12, figure_s_13, figure_s_14, figure_s_15, figure_s_16]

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
      Thick lines are means, thin lines are single seeds, and bands span the seeds. The baselines on
      the right are run here, where the thesis copied them from the MAX paper. MAX is the ensemble
      with the Rényi utility. Every point of a curve has the same evaluator. That is costly, so at
      the laptop scale only four explorers have curves of returns. The planner is ours.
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
  figure_s_4:
    title: Quality against cost
    caption: >-
      Means over seeds, coloured by family. The lower left is best. Training is one fit, without
      the tuning, and a prediction is of 250 rows. A triangle is off the top.
  figure_s_5:
    title: Every method's bands, beside HMC's
    caption: >-
      The first seed. The dark band is two aleatoric deviations, and the pale one adds the epistemic
      variance. The black line is the true mean, and the dotted ones bound HMC's band. The distance
      is the 2-Wasserstein one between Gaussians, as a mean along x and over seeds. Each method has
      the prior that validation chose for it, and HMC is only as good a standard as its mixing.
  figure_s_6:
    title: Bias and variance
    caption: >-
      On the simulated data, whose true mean and noise are known, as means along x and over seeds.
      A method that knows how wrong it is has about as much variance as squared bias.
  figure_s_7:
    title: Two moons
    caption: >-
      Colour is the probability of each class, and white is doubt. Look at whether it fades far
      from the data. DUQ's and DDU's probabilities aren't meant to, so theirs are faded by their
      epistemic scores.
  figure_s_8:
    title: Reliability on the digits
    caption: >-
      The seeds' test digits together, in bins of confidence. A larger dot holds more digits. Under
      the diagonal is overconfident.
  figure_s_9:
    title: Calibration as shift grows
    caption: >-
      Means over seeds. Every method loses accuracy, so look at which of them know it.
      One that is underconfident without shift can look well calibrated under it.
  figure_s_10:
    title: The two parts of the predictive entropy
    caption: >-
      Mutual information is the members' disagreement, and should grow on unfamiliar classes. DUQ
      and DDU are left out, since their epistemic scores are no part of the entropy.
  figure_s_11:
    title: Within and across training runs
    caption: >-
      Checkpoints of three runs, in the order of training, as means over seeds. A block on the
      diagonal compares a run with itself.
  figure_s_12:
    title: The size of an ensemble
    caption: >-
      A deep ensemble's members are separate trainings, and the others' all come from one. Lines
      are means over seeds, whose splits differ by more than the methods do.
  figure_s_13:
    title: Paths between two minima
    caption: >-
      The chain and the curve each have one bend, trained for a low loss along the whole path.
      Lines are means, and bands span the seeds.
  figure_s_14:
    title: Temperature and prior scale
    caption: >-
      The dotted line is the untempered posterior, or the untuned prior, which for Laplace is the
      evidence's. A minimum to its left in temperature is the cold posterior effect.
      These are test scores, and they choose nothing.
  figure_s_15:
    title: Calibration against width
    caption: >-
      Below, a fifth of the training labels are changed to another class, and the test labels are
      true. The ensemble has three members. Lines are means, and bands span the seeds.
  figure_s_16:
    title: Ambiguous or unfamiliar
    caption: >-
      DDU, trained on clean and on blended digits. A blend should have high entropy and ordinary
      density, and a digit of a held-out class low density. The dots are the first seed's, and the
      AUROCs are means over seeds. Look too at how far the density parts unfamiliar from clean.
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
