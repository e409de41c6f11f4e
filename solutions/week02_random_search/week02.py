import math
from collections.abc import Callable, Sequence

import numpy as np

Loss = Callable[[np.ndarray], float]


def random_step(point: np.ndarray, radius: float, rng: np.random.Generator) -> np.ndarray:
    direction = rng.normal(size=len(point))
    return point + radius / math.hypot(*direction) * direction


def random_search(
    loss: Loss, start: np.ndarray, radius: float, steps: int, rng: np.random.Generator
) -> np.ndarray:
    current, current_loss = start, loss(start)
    for _ in range(steps):
        proposal = random_step(current, radius, rng)
        new_loss = loss(proposal)
        if new_loss < current_loss:
            current, current_loss = proposal, new_loss
    return current


def acceptance_probability(current_loss: float, new_loss: float, temperature: float) -> float:
    return math.exp(min(current_loss - new_loss, 0) / temperature)


def simulated_annealing(
    loss: Loss,
    start: np.ndarray,
    radius: float,
    temperatures: Sequence[float] | np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    current, current_loss = start, loss(start)
    best, best_loss = current, current_loss
    for temperature in temperatures:
        proposal = random_step(current, radius, rng)
        new_loss = loss(proposal)
        if rng.random() < acceptance_probability(current_loss, new_loss, temperature):
            current, current_loss = proposal, new_loss
        if current_loss < best_loss:
            best, best_loss = current, current_loss
    return best


def branching_search(
    loss: Loss,
    start: np.ndarray,
    radius: float,
    branches: int,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    current = start
    for _ in range(steps):
        proposals = [random_step(current, radius, rng) for _ in range(branches)]
        current = min([current, *proposals], key=loss)  # a tie goes to the first
    return current


def parallel_search(
    loss: Loss, starts: np.ndarray, radius: float, steps: int, rng: np.random.Generator
) -> np.ndarray:
    return min((random_search(loss, start, radius, steps, rng) for start in starts), key=loss)


def evolutionary_search(
    loss: Loss, population: np.ndarray, radius: float, generations: int, rng: np.random.Generator
) -> np.ndarray:
    members = list(population)
    for _ in range(generations):
        children = [random_step(member, radius, rng) for member in members]
        members = sorted(members + children, key=loss)[: len(members)]
    return np.array(members)
