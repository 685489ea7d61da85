"""Scores a network on drawn lines that it has not seen."""

import itertools
from random import Random

import torch

from .batches import BLANK, lines
from .network import Network
from .recipes import Recipe

LINES_PER_MODEL = 400


@torch.no_grad()
def evaluate(network: Network, recipe: Recipe) -> None:
    """Prints each model's share of lines read exactly, and a few of its misses."""
    network.eval()
    classes = recipe.classes()
    for index, model in enumerate(recipe.models):
        labels = ["", *model.characters]
        rows = [BLANK, *(classes[character] for character in model.characters)]
        weight, bias = network.head.weight[rows], network.head.bias[rows]
        own_lines = (line for owner, line in lines(recipe, Random("evaluation")) if owner == index)
        misses = []
        for line in itertools.islice(own_lines, LINES_PER_MODEL):
            features = network(torch.from_numpy(line.ink)[None, None])[:, 0]
            best = torch.addmm(bias, features, weight.T).argmax(1).tolist()
            text = "".join(labels[label] for label, _ in itertools.groupby(best))
            if text != line.text:
                misses.append(f"{line.text!r} as {text!r}")
        exact = 1 - len(misses) / LINES_PER_MODEL
        print(f"{model.name}: {exact:.1%} of {LINES_PER_MODEL} damaged lines read exactly")
        if misses:
            print("  misread, for example:", ", ".join(misses[:4]))
