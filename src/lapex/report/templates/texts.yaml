# What the report says of the thesis as a whole.

departures: # at every scale; docs/methods.md gives the values and their sources
  - The simulated data are the smaller set that the author's notebook used for the table, not the larger one of the text.
  - The subnetwork has the text's 200 weights and is tuned. The notebooks don't tune it, and have 250 weights on Boston.
  - AUSE ranks absolute errors, as the notebook does, where the text says RMSE.
  - The cheetah and the ant have the larger states of the MAX code.
  - The evaluator trains for as long as in both codebases, which is longer than the text says.
  - MountainCar's evaluation episodes are full length. Arrival within the text's shorter limit is reported too.
  - The maze's grid of cells is inferred from the values in the thesis's table.
  - The baselines are run, with the common evaluator. The thesis copied their curves from the MAX paper.

slips:
  - In the author's notebooks, the prior term of dropout's loss reads another network's weights, so dropout has no prior. Table 3.1 follows them.
  - The evidence in section 3.1.1 omits the log prior. Section 4.4.2 says that it is minimised, and it is maximised.
  - Figure 3.4 labels the noise's standard deviation as its variance.
  - Table 4.2's two Laplace MC rows with entropy are identical, and Table B.1 has one value twice.
  - Table 4.4's average is the highest point of the averaged curve, not the mean of its two columns.
  - Scores at the best checkpoint flatter noisy methods, so the final ones stand beside them here.
  - The last layer's outputs have equal variance (section 4.3.1) only if they share one noise scale.
