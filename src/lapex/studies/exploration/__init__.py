"""Chapter 4 of the thesis: exploration in MountainCar, AntMaze and HalfCheetah."""
