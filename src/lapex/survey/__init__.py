"""Every method on one leaderboard, and the experiments of Nguyen's survey slides."""
