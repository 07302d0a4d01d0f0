"""The survey: every method on one leaderboard, and experiments on the digits."""
