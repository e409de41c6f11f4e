import math
import random

import numpy as np
from week02 import acceptance_probability, branching_search, random_step

from autograder import alternative


@alternative("random_step")
def step_in_loops(point, radius, rng):
    source = random.Random(int(rng.integers(2**62)))
    direction = [source.gauss(0, 1) for _ in point]
    length = math.sqrt(sum(value**2 for value in direction))
    return [point[j] + radius * direction[j] / length for j in range(len(point))]


@alternative("random_step")
def rejection_from_a_cube_in_float32(point, radius, rng):
    while True:
        direction = rng.uniform(-1, 1, len(point))
        length = np.linalg.norm(direction)
        if 0 < length <= 1:
            return (point + radius * direction / length).astype(np.float32)


@alternative("random_search")
def asks_again_at_every_step(loss, start, radius, steps, rng):
    current = [float(value) for value in start]
    for _ in range(steps):
        proposal = random_step(np.array(current), radius, rng)
        if loss(proposal) < loss(np.array(current)):
            for j in range(len(current)):
                current[j] = proposal[j]
    return current


@alternative("random_search")
def draws_every_step_first(loss, start, radius, steps, rng):
    moves = [random_step(np.zeros(len(start)), radius, rng) for _ in range(steps)]
    current = start.astype(np.float32)
    for move in reversed(moves):
        if loss(current) > loss(current + move):
            current += move
    return current


@alternative("acceptance_probability")
def plain_if(current_loss, new_loss, temperature):
    if new_loss <= current_loss:
        return 1
    return math.e ** (-(new_loss - current_loss) / temperature)


@alternative("acceptance_probability")
def caps_an_infinity(current_loss, new_loss, temperature):
    return np.minimum(1, np.exp(np.float32((current_loss - new_loss) / temperature)))


@alternative("simulated_annealing")
def draws_only_for_a_worse_move(loss, start, radius, temperatures, rng):
    current = best = start
    for i in range(len(temperatures)):
        proposal = random_step(current, radius, rng)
        rise = loss(proposal) - loss(current)
        if rise <= 0 or rng.uniform() > 1 - math.exp(-rise / temperatures[i]):
            current = proposal
            if loss(current) <= loss(best):
                best = current
    return list(best)


@alternative("simulated_annealing")
def draws_first_and_keeps_the_path(loss, start, radius, temperatures, rng):
    path, losses = [start.astype(np.float32)], [loss(start)]
    for draw, temperature in zip(rng.random(len(temperatures)), temperatures, strict=True):
        proposal = np.asarray(random_step(path[-1], radius, rng), dtype=np.float32)
        new_loss = loss(proposal)
        if draw <= acceptance_probability(losses[-1], new_loss, temperature):
            path.append(proposal)
            losses.append(new_loss)
    return path[np.argmin(losses)]


@alternative("branching_search")
def branches_in_loops(loss, start, radius, branches, steps, rng):
    best, best_loss = start, loss(start)
    for _ in range(steps):
        centre = best
        for _ in range(branches):
            proposal = random_step(centre, radius, rng)
            if loss(proposal) < best_loss:
                best, best_loss = proposal, loss(proposal)
    return tuple(best)


@alternative("branching_search")
def table_of_proposals(loss, start, radius, branches, steps, rng):
    for _ in range(steps):
        directions = rng.standard_normal((branches, len(start)))
        proposals = start + radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        losses = np.apply_along_axis(loss, 1, proposals)
        if losses.min() < loss(start):
            start = proposals[losses.argmin()].astype(np.float32)
    return start


@alternative("parallel_search")
def side_by_side_in_loops(loss, starts, radius, steps, rng):
    points = list(starts)
    for _ in range(steps):
        for i in range(len(points)):
            proposal = random_step(points[i], radius, rng)
            if loss(proposal) < loss(points[i]):
                points[i] = proposal
    best = points[0]
    for point in points:
        if loss(point) <= loss(best):
            best = point
    return list(best)


@alternative("parallel_search")
def a_generator_for_each_search(loss, starts, radius, steps, rng):
    ends = [
        branching_search(loss, start, radius, 1, steps, own)
        for start, own in zip(starts[::-1], rng.spawn(len(starts)), strict=True)
    ]
    return np.array(ends, dtype=np.float32)[np.argmin([loss(end) for end in ends])]


@alternative("evolutionary_search")
def removes_the_worst_in_loops(loss, population, radius, generations, rng):
    members = list(population)
    for _ in range(generations):
        for parent in members[::-1]:
            members.append(random_step(parent, radius, rng))
        losses = [loss(member) for member in members]
        while len(members) > len(population):
            worst = losses.index(max(losses))
            del members[worst], losses[worst]
    return [list(member) for member in members]


@alternative("evolutionary_search")
def partitions_a_table(loss, population, radius, generations, rng):
    size = len(population)
    for _ in range(generations):
        children = [random_step(member, radius, rng) for member in population]
        pool = np.vstack([children, population]).astype(np.float32)
        population = pool[np.argpartition([loss(row) for row in pool], size)[:size]]
    return population
