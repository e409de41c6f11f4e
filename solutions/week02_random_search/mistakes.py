import math

import numpy as np
from week02 import acceptance_probability, random_search, random_step

from autograder import mistake


def unit(vector):
    return vector / np.linalg.norm(vector)


@mistake("random_step", "Your steps vary in length. Scale the direction to length 1 first.")
def not_normalised(point, radius, rng):
    return point + radius * rng.normal(size=len(point))


@mistake("random_step", "You return the step alone. Add it to the point.")
def step_alone(point, radius, rng):
    return radius * unit(rng.normal(size=len(point)))


@mistake("random_step", "Every coordinate only ever rises: rng.random() is never negative.")
def positive_directions(point, radius, rng):
    return point + radius * unit(rng.random(len(point)))


@mistake(
    "random_step",
    "Your steps favour the diagonals, as uniform coordinates fill a cube and its corners stick "
    "out. Which distribution looks the same in every direction?",
)
def direction_from_a_cube(point, radius, rng):
    return point + radius * unit(rng.uniform(-1, 1, len(point)))


@mistake("random_step", "Your steps follow the axes. Every direction should be possible.")
def along_one_axis(point, radius, rng):
    return point + radius * rng.choice([-1, 1]) * rng.permutation(np.eye(len(point))[0])


@mistake("random_step", "A step from an integer point loses its fractions. Check your dtype.")
def stored_as_integers(point, radius, rng):
    moved = point.copy()
    moved[:] = point + radius * unit(rng.normal(size=len(point)))
    return moved


@mistake("random_step", "The same seed gives different steps. Draw from rng, not from np.random.")
def global_generator(point, radius, rng):
    return point + radius * unit(np.random.randn(len(point)))


@mistake("random_search", "You move on an equal loss. Move only when it is strictly lower.")
def moves_on_a_tie(loss, start, radius, steps, rng):
    for _ in range(steps):
        start = min(random_step(start, radius, rng), start, key=loss)
    return start


@mistake("random_search", "Every proposal is a step from the start. Step from the current point.")
def always_from_the_start(loss, start, radius, steps, rng):
    return min([start, *(random_step(start, radius, rng) for _ in range(steps))], key=loss)


@mistake("random_search", "You compare with the start's loss. Update it whenever you move.")
def stale_loss(loss, start, radius, steps, rng):
    current, current_loss = start, loss(start)
    for _ in range(steps):
        proposal = random_step(current, radius, rng)
        if loss(proposal) < current_loss:
            current = proposal
    return current


@mistake("random_search", "You always take the first proposal. It has to beat the start's loss.")
def starts_from_infinity(loss, start, radius, steps, rng):
    current, current_loss = start, math.inf
    for _ in range(steps):
        proposal = random_step(current, radius, rng)
        if loss(proposal) < current_loss:
            current, current_loss = proposal, loss(proposal)
    return current


@mistake("random_search", "You stop once the loss is near 0, but a loss can be negative.")
def stops_near_zero(loss, start, radius, steps, rng):
    for _ in range(steps):
        start = min(start, random_step(start, radius, rng), key=loss)
        if loss(start) < 1e-6:
            break
    return start


@mistake("random_search", "You give up after a run of worse proposals. Make all `steps` of them.")
def loses_patience(loss, start, radius, steps, rng):
    failures = 0
    for _ in range(steps):
        proposal = random_step(start, radius, rng)
        start, failures = (proposal, 0) if loss(proposal) < loss(start) else (start, failures + 1)
        if failures == 20:
            break
    return start


@mistake(
    "random_search", "You make one proposal fewer than `steps`. The start does not use up a step."
)
def one_proposal_short(loss, start, radius, steps, rng):
    for _ in range(1, steps):
        start = min(start, random_step(start, radius, rng), key=loss)
    return start


@mistake(
    "acceptance_probability",
    "A better loss gives you more than 1, which is no probability. Treat that case separately.",
)
def not_capped(current_loss, new_loss, temperature):
    return np.exp((current_loss - new_loss) / temperature)


@mistake(
    "acceptance_probability",
    "You always accept a worse loss and doubt a better one. Lower is better: check your signs.",
)
def higher_is_better(current_loss, new_loss, temperature):
    return math.exp(min(new_loss - current_loss, 0) / temperature)


@mistake(
    "acceptance_probability",
    "The temperature divides your result. It belongs inside the exponential: check your brackets.",
)
def temperature_outside(current_loss, new_loss, temperature):
    return 1.0 if new_loss <= current_loss else math.exp(current_loss - new_loss) / temperature


@mistake(
    "acceptance_probability",
    "math.exp overflows on a large improvement, before you can cap it. Compare the losses first.",
)
def caps_too_late(current_loss, new_loss, temperature):
    return min(1.0, math.exp((current_loss - new_loss) / temperature))


@mistake(
    "acceptance_probability",
    "You multiply by the temperature. Divide by it: a hot search accepts more.",
)
def times_the_temperature(current_loss, new_loss, temperature):
    return math.exp(min(current_loss - new_loss, 0) * temperature)


@mistake("acceptance_probability", "A worse loss gives you more than 1. Check the sign inside exp.")
def exponent_of_the_wrong_sign(current_loss, new_loss, temperature):
    return 1.0 if new_loss <= current_loss else np.exp((new_loss - current_loss) / temperature)


@mistake(
    "acceptance_probability",
    "A worse loss gives you 0. It should have a chance, which falls as the loss rises.",
)
def worse_is_never_taken(current_loss, new_loss, temperature):
    return float(new_loss <= current_loss)


@mistake(
    "acceptance_probability",
    "A better loss gives you less than 1, as if it were worse by as much. It should give 1.",
)
def size_of_the_change(current_loss, new_loss, temperature):
    return math.exp(-abs(new_loss - current_loss) / temperature)


@mistake(
    "acceptance_probability",
    "The temperature divides only one of the two losses. Put brackets round their difference.",
)
def only_one_loss_divided(current_loss, new_loss, temperature):
    return 1.0 if new_loss <= current_loss else np.exp(-new_loss + current_loss / temperature)


@mistake("simulated_annealing", "You return the last point. Keep the best that you visit.")
def returns_the_last_point(loss, start, radius, temperatures, rng):
    for temperature in temperatures:
        proposal = random_step(start, radius, rng)
        if rng.random() < acceptance_probability(loss(start), loss(proposal), temperature):
            start = proposal
    return start


@mistake(
    "simulated_annealing",
    "A hopeless move passes half of the time. Compare the probability with a uniform number, not "
    "a normal one.",
)
def normal_draw(loss, start, radius, temperatures, rng):
    path = [start]
    for temperature in temperatures:
        proposal = random_step(path[-1], radius, rng)
        if rng.normal() < acceptance_probability(loss(path[-1]), loss(proposal), temperature):
            path.append(proposal)
    return min(path, key=loss)


@mistake(
    "simulated_annealing",
    "You accept whenever the probability is over a half. Draw a new random number for each step.",
)
def rounds_the_probability(loss, start, radius, temperatures, rng):
    path = [start]
    for temperature in temperatures:
        proposal = random_step(path[-1], radius, rng)
        if acceptance_probability(loss(path[-1]), loss(proposal), temperature) > 0.5:
            path.append(proposal)
    return min(path, key=loss)


@mistake(
    "simulated_annealing",
    "You judge a proposal against the best loss so far. Judge it against the current point's.",
)
def compares_with_the_best(loss, start, radius, temperatures, rng):
    current = best = start
    for temperature in temperatures:
        proposal = random_step(current, radius, rng)
        if rng.random() < acceptance_probability(loss(best), loss(proposal), temperature):
            current, best = proposal, min(best, proposal, key=loss)
    return best


@mistake("simulated_annealing", "You never return the start, even when nothing beats it.")
def forgets_the_start(loss, start, radius, temperatures, rng):
    path = [start]
    for temperature in temperatures:
        proposal = random_step(path[-1], radius, rng)
        if rng.random() < acceptance_probability(loss(path[-1]), loss(proposal), temperature):
            path.append(proposal)
    return min(path[1:] or path, key=loss)


@mistake(
    "simulated_annealing", "The same seed gives different runs. Accept with rng, not np.random."
)
def accepts_with_the_global_generator(loss, start, radius, temperatures, rng):
    path = [start]
    for temperature in temperatures:
        proposal = random_step(path[-1], radius, rng)
        if np.random.rand() < acceptance_probability(loss(path[-1]), loss(proposal), temperature):
            path.append(proposal)
    return min(path, key=loss)


@mistake("branching_search", "You move between branches. Make all of a step's proposals first.")
def moves_between_branches(loss, start, radius, branches, steps, rng):
    return random_search(loss, start, radius, branches * steps, rng)


@mistake("branching_search", "You move to the best branch even when staying put is better.")
def always_moves(loss, start, radius, branches, steps, rng):
    for _ in range(steps):
        start = min((random_step(start, radius, rng) for _ in range(branches)), key=loss)
    return start


@mistake("branching_search", "You take the last branch that beats the current point, not the best.")
def last_improvement(loss, start, radius, branches, steps, rng):
    for _ in range(steps):
        proposals = [random_step(start, radius, rng) for _ in range(branches)]
        start = [start, *(point for point in proposals if loss(point) < loss(start))][-1]
    return start


@mistake(
    "branching_search",
    "You stop after a step in which no branch is better. Stay put, and take the next step.",
)
def stops_when_stuck(loss, start, radius, branches, steps, rng):
    for _ in range(steps):
        best = min((random_step(start, radius, rng) for _ in range(branches)), key=loss)
        if loss(best) >= loss(start):
            break
        start = best
    return start


@mistake("parallel_search", "You search only from the best start. A worse one may end up lower.")
def best_start_only(loss, starts, radius, steps, rng):
    return random_search(loss, min(starts, key=loss), radius, steps, rng)


@mistake("parallel_search", "You share the steps among the searches. Each gets all of them.")
def shares_the_steps(loss, starts, radius, steps, rng):
    each = steps // len(starts)
    return min((random_search(loss, start, radius, each, rng) for start in starts), key=loss)


@mistake("parallel_search", "You return the last search's result. Return the one of lowest loss.")
def last_search(loss, starts, radius, steps, rng):
    return [random_search(loss, start, radius, steps, rng) for start in starts][-1]


@mistake(
    "evolutionary_search", "The children replace their parents. Parents compete for places too."
)
def parents_die(loss, population, radius, generations, rng):
    for _ in range(generations):
        children = [random_step(member, radius, rng) for member in population]
        population = sorted(children, key=loss)
    return population


@mistake(
    "evolutionary_search",
    "Each child competes only with its own parent. Rank all the parents and children together.",
)
def competes_with_its_parent(loss, population, radius, generations, rng):
    for _ in range(generations):
        population = [random_search(loss, member, radius, 1, rng) for member in population]
    return population


@mistake("evolutionary_search", "You keep the highest losses. Keep the lowest.")
def keeps_the_worst(loss, population, radius, generations, rng):
    for _ in range(generations):
        children = [random_step(member, radius, rng) for member in population]
        population = sorted([*population, *children], key=loss)[len(children) :]
    return population
