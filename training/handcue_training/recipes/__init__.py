"""One command for each thing that ships: `python -m handcue_training.recipes.NAME`."""
