"""What the bundled notebooks' demos keep out of sight: a module for each, imported as `_kit`.

Students receive this package, so it holds no answer. Drawing a model is an exercise, and hence
nothing here takes a model, rings a point or fits a grid to data: a demo passes in values that it
has worked out, on one of the fixed windows.
"""
