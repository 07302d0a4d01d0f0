"""The data sets of chapter 3 and of the survey, and their training and test splits."""
